//! Fairy pieces and other boards: known counts and endings, and input that must be refused without a panic.

#[path = "../../../tests/support/outside.rs"]
mod outside;

use assay_common::Rng;
use assay_rules::{Game, Position, RuleFile, Variant};
use proptest::prelude::*;

fn read(settings: &str) -> Result<&'static Variant, assay_rules::RuleError> {
    RuleFile::parse("my.ini", &format!("[mine:chess]\n{settings}"))?.variant(None)
}

fn game(variant: &str, fen: &str, moves: &str) -> Game {
    let mut game = Game::new(Position::from_fen(Variant::find(variant).unwrap(), fen).unwrap());
    for text in moves.split_whitespace() {
        assert_eq!(game.ending(), None, "before {text}");
        game.play(game.position().parse_move(text).unwrap());
    }
    game
}

/// The counts are those of Fairy-Stockfish's `go perft`.
#[test]
fn the_start_positions_have_their_perft() {
    for (name, depth, count) in [
        ("capablanca", 4, 805_128),
        ("shogi", 4, 719_731),
        ("xiangqi", 3, 79_666),
        ("makruk", 4, 273_026),
        ("shatranj", 4, 68_122),
        ("knightmate", 4, 139_774),
        ("losalamos", 4, 14_332),
        ("seirawan", 3, 24_830),
        ("grand", 3, 259_514),
        ("minishogi", 4, 35_401),
    ] {
        assert_eq!(Position::start(Variant::find(name).unwrap()).perft(depth), count, "{name}");
    }
}

#[test]
fn betza_strings_mean_their_moves() {
    // White's piece is on d4, with pieces of its own on d5 and b2, and Black's on d7, f4 and f6.
    let start = "startFen = k7/3p4/5p2/3P4/3X1p2/8/1P6/7K w - - 0 1\ndoubleStepRegionWhite = *4";
    for (betza, targets) in [
        ("W", "c4 d3 e4"),
        ("fN", "c6 e6"),
        ("fhN", "b5 c6 e6 f5"),
        ("nN", "b3 b5 c2 e2 f3 f5"),
        ("sR2", "b4 c4 e4 f4"),
        ("mWcA", "c4 d3 e4 f6"),
        ("fNN", "b8 c6 e6 f8"),
        ("pR", "d6 d7 g4 h4"),
        ("gQ", "a1 d6 g4 g7"),
        ("bWifmD", "d3 d6"),
    ] {
        let position = Position::start(read(&format!("customPiece1 = x:{betza}\n{start}")).unwrap());
        let moves = position.legal_moves().into_iter().map(|m| m.uci(false));
        let mut found: Vec<String> = moves.filter_map(|m| Some(m.strip_prefix("d4")?.to_owned())).collect();
        found.sort();
        assert_eq!(found.join(" "), targets, "{betza}");
    }
}

#[test]
fn games_end_by_their_own_rules() {
    let checks = "a1a10 e10e9 a10a9 e9e10 a9a10 e10e9 a10a9 e9e10 a9a10";
    let chase = "a1a6 c6c7 a6a7 c7c6 a7a6 c6c7 a6a7 c7c6 a7a6";
    for (variant, fen, moves, expected) in [
        ("xiangqi", "4k4/9/9/9/9/9/9/9/9/R2K5 w - - 0 1", checks, "0-1 by perpetual check"),
        ("xiangqi", "4k4/9/9/9/2c6/9/9/9/9/R2K5 w - - 0 1", chase, "0-1 by perpetual chase"),
        ("shogi", "kl7/1l7/G8/9/9/9/9/9/8K[P] w - - 0 1", "P@a8", "0-1 by forbidden mate"),
        ("makruk", "4k3/8/8/8/8/8/8/R3K2R b - 16 16 60", "e8e7", "1/2-1/2 by counting rule"),
        ("shatranj", "k7/8/8/8/7n/8/8/K2R3R w - - 0 1", "h1h4", "1-0 by extinction"),
        ("knightmate", "k7/8/8/2R5/8/8/8/1R2K2Q b - - 0 1", "", "1-0 by checkmate"),
    ] {
        let (outcome, ending) = game(variant, fen, moves).ending().unwrap_or_else(|| panic!("{variant} goes on"));
        assert_eq!(format!("{} by {}", outcome.as_str(), ending.as_str()), expected);
    }
}

#[test]
fn a_piece_gets_its_value_from_its_moves_unless_it_is_given() {
    let value = |settings: &str| read(settings).unwrap().pieces().find(|piece| piece.letter == 'x').unwrap().value;
    for (betza, usual) in [("N", 300), ("B", 300), ("R", 500), ("Q", 900), ("BN", 800), ("RN", 900), ("F", 150)] {
        let value = value(&format!("customPiece1 = x:{betza}"));
        assert!((value - usual).abs() <= usual / 5, "{betza} is worth {value}");
    }

    assert_eq!(value("customPiece1 = x:N\npieceValueMg = x:2700\npieceValueEg = x:2700"), 1000);
}

#[test]
fn bad_pieces_and_boards_are_refused_by_line() {
    let many: String =
        "acdefghijlmostuvwxyz".chars().zip(1..).map(|(c, n)| format!("customPiece{n} = {c}:W\n")).collect();

    for (settings, problem) in [
        (
            "customPiece1 = x:Wq",
            "my.ini:2: customPiece1 has bad Betza notation 'Wq': 'q' is neither a modifier nor an atom",
        ),
        (
            "\ncustomPiece1 = x:Wfm",
            "my.ini:3: customPiece1 has bad Betza notation 'Wfm': its last modifiers have no atom",
        ),
        ("customPiece1 = x:nR", "my.ini:2: customPiece1 has bad Betza notation 'nR': n is for leapers"),
        ("customPiece1 = x", "my.ini:2: customPiece1 takes"),
        ("archbishop = a\nchancellor = a", "my.ini:3: the letter a is used twice"),
        ("promotionPieceTypes = qx", "my.ini:2: promotionPieceTypesWhite names 'x', which is no piece's letter"),
        ("pieceSynonyms = n:b", "my.ini:2: a second letter is used twice"),
        ("promotedPieceType = p:r", "my.ini:2: a pawn's promoted form cannot also be"),
        ("promotedPieceType = b:k", "my.ini:2: no piece can turn into a king"),
        ("maxFile = 13", "my.ini:2: maxFile takes"),
        ("maxRank = 11", "my.ini:2: maxRank takes"),
        ("maxFile = 10", "my.ini:2: bad FEN"),
        ("maxRank = 9\nstartFen = k7/8/8/8/8/8/8/K6R w", "it has 8 ranks, and the board has 9"),
        ("king = k:nN", "my.ini:2: a king that hops, is lame or rides by leaps is not supported"),
        ("twoBoards = true", "my.ini:2: the rule 'twoBoards' is not supported"),
        (&format!("{many}pawn = -\ncustomPiece21 = p:W"), "20 kinds of pieces beside the orthodox ones"),
    ] {
        let error = read(settings).unwrap_err().to_string();
        assert!(error.contains(problem), "{settings}: {error}");
    }

    assert!(RuleFile::parse("", "[heir:xiangqi]\nwazir = e").unwrap().variant(None).is_ok());
    assert!(read("variantTemplate = shogi\npieceToCharTable = PNBRQKpnbrqk\npocketSize = 6").is_ok());
    assert!(
        Variant::find("duck").unwrap_err().to_string().to_string().contains("the rule 'wallingRule' is not supported")
    );
}

/// Plays at random, and checks that each position and move reads back from its text.
fn assert_plays_soundly(start: Position, plies: usize, seed: u64) {
    let mut rng = Rng::new(seed);
    let mut game = Game::new(start);
    while game.moves().len() < plies && game.ending().is_none() {
        let position = *game.position();
        let moves = position.legal_moves();
        let read = Position::from_fen(position.variant(), &position.fen()).unwrap();
        assert_eq!((read.fen(), read.legal_moves()), (position.fen(), moves.clone()));

        let m = *rng.choose(&moves).unwrap();
        assert!(position.is_candidate(m), "{position:?}");
        for text in [position.san(m), m.uci(true), m.uci(position.needs_chess960())] {
            assert_eq!(position.parse_move(text.as_str()).ok(), Some(m), "{text} in {position:?}");
        }
        game.play(m);
    }
}

#[test]
fn every_variant_of_the_library_reads_what_it_writes() {
    for variant in Variant::names().map(|name| Variant::find(name).unwrap()).filter(|variant| variant.is_fairy()) {
        assert!(!variant.in_words().is_empty());
        for seed in 0..3 {
            assert_plays_soundly(Position::random_start(variant, &mut Rng::new(seed)), 150, seed);
        }
    }
}

proptest! {
    #![proptest_config(outside::seeded(1000))]

    #[test]
    fn any_betza_string_is_refused_or_plays_soundly(
        betza in "([mcfblrsvhinpge]{0,3}[WFDNAHCZGLJKRBQ][0-9NW]?){1,3}|[a-zA-Z0-9é]{0,6}",
        seed: u64,
    ) {
        match read(&format!("customPiece1 = n:{betza}")) {
            Ok(variant) => assert_plays_soundly(Position::start(variant), 30, seed),
            Err(error) => prop_assert!(error.to_string().starts_with("my.ini:"), "{error}"),
        }
    }
}

proptest! {
    #![proptest_config(outside::seeded(20_000))]

    #[test]
    fn any_damaged_fen_is_refused_or_can_be_played_from(
        name in proptest::sample::select(Variant::names().collect::<Vec<_>>()),
        edits in proptest::collection::vec((any::<proptest::sample::Index>(), 0..2usize, "[a-lA-LkKqQpPrR0-9+~*/\\[\\] é-]{0,2}"), 1..4),
        text in "\\PC{0,6}|[a-lA-Z+O0@x=/-]{1,3}[a-l](10|[0-9])[a-z+=/-]{0,2}",
        seed: u64,
    ) {
        let variant = Variant::find(name).unwrap();
        let mut fen: Vec<char> = Game::random_opening(variant, seed as usize % 20, &mut Rng::new(seed)).position().fen().chars().collect();
        for (place, cut, put) in edits {
            let place = place.index(fen.len());
            fen.splice(place..place + cut, put.chars());
        }

        if let Ok(position) = Position::from_fen(variant, &String::from_iter(fen)) {
            prop_assert!(position.parse_move(&text).map_or(true, |m| position.legal_moves().contains(&m)));
            assert_plays_soundly(position, if variant.is_fairy() { 8 } else { 0 }, seed);
        }
    }
}

#[test]
fn open_rows_are_counted_by_the_pieces_that_they_lack() {
    let start = "startFen = 3/3/3[PPPPPpppp] w - - 0 1";
    let rules = format!("maxRank = 3\nmaxFile = 3\nking = -\nimmobile = p\npieceDrops = true\nconnectN = 3\n{start}");
    let position = Position::from_fen(read(&rules).unwrap(), "p2/1P1/1P1[PPPppp] b - - 0 1").unwrap();
    let rows = assay_rules::with_board!(&position, |board| {
        assay_rules::Color::ALL.map(|color| board.fairy().unwrap().open_rows(color))
    });

    // Of the eight rows, White has begun four and lacks one piece in the b-file. Black has begun two.
    assert_eq!(rows, [[1, 4, 5], [0, 2, 3]]);
}
