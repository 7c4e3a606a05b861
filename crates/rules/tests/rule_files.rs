//! Rule files: what they mean, and how bad ones are refused.

#[path = "../../../tests/support/outside.rs"]
mod outside;

use assay_common::Rng;
use assay_rules::{Game, KeyKind, Position, RULE_KEYS, RuleFile, Variant};
use proptest::prelude::*;

fn read(source: &str, name: &str) -> Result<&'static Variant, assay_rules::RuleError> {
    RuleFile::parse("my.ini", source)?.variant(Some(name))
}

#[test]
fn each_built_in_variant_as_a_rule_file_has_its_perft() {
    for built_in in Variant::all().iter().filter(|variant| !variant.is_shuffled() && !variant.has_draft()) {
        let restated = read(&format!("[again:{}]", built_in.name()), "again").unwrap();
        assert_eq!(Position::start(restated).perft(4), Position::start(built_in).perft(4));
        for seed in 0..100 {
            let position = *Game::random_opening(built_in, seed % 70, &mut Rng::new(seed as u64)).position();
            assert_eq!(
                Position::from_fen(restated, &position.fen()).unwrap().perft(2),
                position.perft(2),
                "{position:?}"
            );
        }
    }
}

#[test]
fn every_parent_can_be_played_and_is_known_again_by_its_definition() {
    for parent in RuleFile::parents() {
        let variant = read(&format!("[child:{parent}]"), "child").unwrap();
        assert!(std::ptr::eq(Variant::find(variant.definition()).unwrap(), variant), "{parent}");
    }
}

#[test]
fn the_manual_lists_every_key_and_parent() {
    let manual = include_str!("../../../docs/variants.md");
    for name in RULE_KEYS
        .iter()
        .filter(|key| !key.name.starts_with("customPiece") && !key.name.starts_with("mobilityRegion"))
        .map(|key| key.name.trim_end_matches("White").trim_end_matches("Black"))
        .chain(RuleFile::parents())
    {
        assert!(manual.contains(&format!("`{name}")), "{name}");
    }
}

#[test]
fn a_bad_section_is_refused_by_name_and_line_and_blocks_no_other() {
    for (section, problem) in [
        ("[bad:chess]\n\nunicorn = u", "my.ini:4: the key 'unicorn' is not supported"),
        ("[bad:chess]\nmustCaptur = true", "did you mean 'mustCapture'?"),
        ("[bad:chess]\nmaxRank = 11", "my.ini:3: maxRank takes"),
        ("[bad:chess]\nflagRegion = d9", "my.ini:3: flagRegionWhite takes squares"),
        ("[bad:chess]\ncastling", "my.ini:3: expected key = value"),
        ("[bad:chess]\ncastling = true\ncastling = false", "my.ini:4: castling contradicts line 3"),
        ("[bad:go]", "my.ini:2: unknown parent 'go'"),
        ("[bad:worse]\n[worse:bad]", "a cycle: bad inherits from worse inherits from bad"),
        ("[bad:worse]\n[worse:chess]\ntwoBoards = true", "my.ini:4: the rule 'twoBoards'"),
        ("[bad:chess]\n[bad:atomic]", "my.ini:3: bad is defined twice"),
        ("[bad:3check]\nchecking = false", "my.ini:3: checkCounting contradicts"),
        ("[bad:chess]\npromotionPieceTypes = qk", "my.ini:3: pawns cannot promote to a king"),
        ("[bad:chess]\ncapturesToHand = true", "needs pieceDrops"),
        ("[bad:seirawan]\ncastlingRookPieces = rn", "my.ini:3: a piece of castlingRookPieces has a gate"),
        ("[bad:chess]\nqueen = -", "the start position has a queen"),
        ("[bad]\nking = k", "the start position has a pawn"),
        ("[bad:chess]\nflagRegionWhite = *1", "my.ini:3: the start position is already over: 1-0"),
        ("[bad:chess]\nstartFen = k7/1Q6/1K6/8/8/8/8/8 b - - 0 1", "already over: 1-0 by checkmate"),
        ("[bad:chess]\nstartFen = 9/8 w", "my.ini:3: bad FEN"),
    ] {
        let source = format!("[good:atomic]\n{section}");
        let error = read(&source, "bad").unwrap_err().to_string();
        assert!(error.contains(problem) && read(&source, "good").is_ok(), "{error}");
    }

    assert!(read("[atomic:chess]", "atomic").unwrap_err().to_string().contains("belongs to a built-in variant"));
    let chain: String = (0..200).map(|number| format!("[v{number}:v{}]\n", number + 1)).collect();
    assert!(read(&chain, "v0").unwrap_err().to_string().contains("100 ancestors"));
}

#[test]
fn case_spaces_order_and_older_keys_change_nothing() {
    let plain = read(
        "[v:chess]\nflagRegionWhite = a4\nflagRegionBlack = h5\npromotionRegionWhite = *7 *8\npromotionRegionBlack = *1 *2",
        "v",
    );
    let untidy = "\u{feff}; a comment\r\n [ V : Base ] \r\n\r\nWHITEFLAG=A4\r\n[base:CHESS]\nflagRegionBlack = h5\nflagRegion = b5\n\tpromotionRank =  7";
    assert_eq!(read(untidy, "v").unwrap(), plain.unwrap());
}

#[test]
fn the_words_say_what_was_changed() {
    let words =
        read("[v:atomic]\nflagPiece = k\nflagRegion = d4 *5\nstalemateValue = loss\npromotionPieceTypesWhite = n", "v")
            .unwrap()
            .in_words();
    for sentence in [
        "Bringing a king to rank 5 or d4 wins.",
        "A side that is stalemated loses.",
        "White: A pawn promotes to a knight.",
    ] {
        assert!(words.iter().any(|said| said == sentence), "{words:?}");
    }
}

fn any_line() -> impl Strategy<Value = String> {
    let keys = RULE_KEYS.iter().filter(|key| !key.is_rare || key.name.ends_with("Pawn") || key.name.ends_with("King"));
    proptest::sample::select(keys.collect::<Vec<_>>()).prop_flat_map(|key| {
        let value = match key.kind {
            KeyKind::Choice(words) => proptest::sample::select(words).prop_map(String::from).boxed(),
            KeyKind::Number(..) => "[0-4]".boxed(),
            KeyKind::File => "[a-l]".boxed(),
            KeyKind::Letter => "[kqrbnpx-]".boxed(),
            KeyKind::Piece => "[kqrbnpx]:([mcfbsinpg]?[WFDNARBK]){1,2}".boxed(),
            KeyKind::PieceLetter => "[kqrbnp*]".boxed(),
            KeyKind::PieceLetters => "[kqrbnp*]{1,3}".boxed(),
            KeyKind::Pairs => "[kqrbnp]:[kqrbnp]".boxed(),
            KeyKind::Amounts => "[kqrbnp]:[0-9]{1,5}".boxed(),
            KeyKind::Names => "[kqrbnp]:[a-z_]{1,5}".boxed(),
            KeyKind::Squares => "([a-h*][1-8] ){1,4}".boxed(),
            _ => "(r3k2r|4k3|kk6)/p6p/8/8/8/8/P6P/(R3K2R|4K3|8)(\\[[Kq]\\])? [wb] KQkq - (2\\+1 )?0 1".boxed(),
        };
        value.prop_map(move |value| format!("{} = {value}\n", key.name))
    })
}

proptest! {
    #![proptest_config(outside::seeded(5000))]

    #[test]
    fn any_rules_are_refused_or_play_soundly(parent in proptest::sample::select(RuleFile::parents()), lines in proptest::collection::vec(any_line(), 0..6), seed: u64) {
        let Ok(variant) = read(&format!("[v:{parent}]\n{}", lines.concat()), "v") else { return Ok(()) };
        prop_assert!(!variant.in_words().is_empty());
        let mut rng = Rng::new(seed);
        let mut game = Game::new(Position::start(variant));

        while game.moves().len() < 120 && game.ending().is_none() {
            let position = *game.position();
            let read = Position::from_fen(variant, &position.fen()).unwrap();
            prop_assert_eq!((read.key(), read.legal_moves()), (position.key(), position.legal_moves()), "{:?}", position);
            let m = *rng.choose(&position.legal_moves()).unwrap();
            prop_assert_eq!(position.parse_move(position.san(m).as_str()).unwrap(), m);
            game.play(m);
        }
    }

    #[test]
    fn no_text_panics_the_reader(source in "(\\[[a:é\\]]{0,6}|\\[a:chess\\]|(startFen|flagRegion|nFoldRule|é| )=?[*a1é+ -]{0,5}|\n){0,12}") {
        let _ = read(&source, "a");
    }
}
