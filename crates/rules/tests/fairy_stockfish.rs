//! Seeded games, held against pyffish: legal moves, FEN, SAN and results.
//!
//! `ASSAY_GAMES` sets the games for each variant and `ASSAY_RULE_MIXES` the random rule files, for a longer check.

#[path = "../../../tests/support/outside.rs"]
mod outside;

use std::io::Write;
use std::process::{Command, Stdio};

use assay_common::Rng;
use assay_rules::{Color, Game, Move, Position, RuleFile, Variant};
use serde_json::{Value, json};

/// Rules that go with any parent, and those that need a king that Fairy-Stockfish counts checks on.
const RULES: [&str; 20] = [
    "mustCapture = true",
    "castling = false",
    "doubleStep = false",
    "doubleStepRegionWhite = *2 *3 *4\ndoubleStepRegionBlack = *7 *6",
    "enPassantRegion = -",
    "promotionPieceTypesWhite = nr",
    "promotionRegionWhite = *6 *7 *8\npromotionRegionBlack = *2 *1",
    "pieceDrops = true\ncapturesToHand = true",
    "pieceDrops = true\ncapturesToHand = true\ndropLoop = true\nfirstRankPawnDrops = true\ndropRegionWhite = *1 *2 *3 *4",
    "flagPiece = k\nflagRegion = d4 e4 d5 e5 c3 f6",
    "flagPiece = n\nflagRegionWhite = *7\nflagRegionBlack = *2\nflagMove = true",
    "flagPiece = p\nflagRegionWhite = *5 *6\nflagRegionBlack = *4 *3\nflagPieceCount = 4",
    "stalemateValue = loss",
    "checkmateValue = win",
    "nMoveRule = 4",
    "nFoldRule = 2\nnFoldValue = loss",
    "nFoldRule = 2\nnFoldValue = win\nnFoldValueAbsolute = true",
    "checkCounting = true\nstartFen = rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 4+2 0 1",
    "checking = false",
    "extinctionValue = loss\nextinctionPieceTypes = nq",
];
const FOR_ANY_PARENT: usize = 17;

fn random_sections(count: usize, rng: &mut Rng) -> String {
    let classic = ["chess", "chess", "chess", "atomic", "nocheckatomic", "giveaway", "extinction", "horde", "losers"];
    let parents = [&classic[..], &["capablanca", "berolina", "hoppelpoppel", "grasshopper", "spartan"]].concat();
    let section = |number: usize| {
        let parent = *rng.choose(&parents).unwrap();
        let rules = &RULES[..if parent == "chess" { RULES.len() } else { FOR_ANY_PARENT }];
        let section = format!("[mix{number}:{parent}]\n{}\n", [(); 3].map(|()| *rng.choose(rules).unwrap()).join("\n"));
        RuleFile::parse("", &section).unwrap().variant(None).is_ok().then_some(section)
    };
    (0..).filter_map(section).take(count).collect()
}

fn setting(name: &str, usual: usize) -> usize {
    std::env::var(name).map_or(usual, |count| count.parse().unwrap())
}

/// Plain random moves seldom reach endings or repeat. So some games prefer captures and checks, and some go back and
/// forth after a while.
fn choose(game: &Game, style: usize, rng: &mut Rng) -> Move {
    let position = game.position();
    let moves = position.legal_moves();
    let plies = game.moves().len();
    if style == 2 && plies > 30 && rng.below(8) > 0 {
        let repeats = |m: &&Move| game.earlier_keys().contains(&position.after(**m).key());
        let squares = |m: Move| {
            let text = m.uci(true);
            let cut = text.rfind(|c: char| c.is_ascii_lowercase()).unwrap_or(0);
            (text[..cut].to_owned(), text[cut..].to_owned())
        };
        let (from, to) = squares(game.moves()[plies - 2]);
        let goes_back = |m: &&Move| squares(**m) == (to.clone(), from.clone());
        if let Some(&m) = moves.iter().find(repeats).or(moves.iter().find(goes_back)) {
            return m;
        }
    }

    let weight = |m: Move| match style {
        _ if m.is_castle() || m.is_en_passant() => 30,
        1 if position.victim(m).is_some() => 15,
        1 | 2 if position.after(m).in_check() => 8,
        _ => 1,
    };
    rng.choose_weighted(&moves.iter().map(|&m| (m, weight(m))).collect::<Vec<_>>()).unwrap()
}

fn record(variant: &'static Variant, name: &str, number: usize) -> Value {
    let mut rng = Rng::derive(&[number as u64, Position::start(variant).key()]);
    let mut game = Game::new(Position::random_start(variant, &mut rng));
    let chess960 = variant.is_shuffled();
    let mut samples = Vec::new();
    while game.moves().len() < 300 && game.ending().is_none() {
        let position = *game.position();
        let moves = position.legal_moves();
        let is_special = position.in_check() || moves.iter().any(|m| m.is_castle() || m.is_en_passant());
        if rng.below(if is_special { 8 } else { 30 }) == 0 {
            let legal: Vec<String> = moves.iter().map(|m| m.uci(chess960).to_string()).collect();
            samples.push(json!({ "ply": game.moves().len(), "fen": position.fen(), "legal": legal }));
        }
        game.play(choose(&game, number % 3, &mut rng));
    }

    json!({
        "variant": name,
        "fairy": variant.is_fairy(),
        "explosions": variant.has_explosions(),
        "chess960": chess960,
        "usual": Position::start(variant).fen(),
        "start": game.start().fen(),
        "moves": game.moves().iter().map(|m| m.uci(chess960).to_string()).collect::<Vec<_>>(),
        "san": game.steps().map(|(position, m)| position.san(m).to_string()).collect::<Vec<_>>(),
        "samples": samples,
        "end": game.position().fen(),
        "ending": game.ending().map(|ending| ending.1.as_str()),
        "score": game.ending().map(|ending| f64::from(ending.0.half_points(Color::White)) / 2.0),
    })
}

/// Has pyffish, which has read `rules`, judge some games. Gives the variants in which it found no fault.
fn agreeing(rules: &str, games: impl Iterator<Item = Value>, meant_to_differ: &[&str]) -> Option<Vec<String>> {
    let mut referee = Command::new(outside::python("pyffish")?);
    referee.arg(outside::peer_script("fairy_rules.py")).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut referee = referee.spawn().unwrap();
    let mut input = referee.stdin.take().unwrap();
    for line in std::iter::once(json!(rules)).chain(games) {
        writeln!(input, "{line}").unwrap();
    }
    drop(input);

    let output = referee.wait_with_output().unwrap();
    assert!(output.status.success());
    let faults: serde_json::Map<String, Value> = serde_json::from_slice(&output.stdout).unwrap();
    let unmeant = faults.iter().filter(|(name, fault)| !fault.is_null() && !meant_to_differ.contains(&name.as_str()));
    let unmeant: Vec<String> = unmeant.map(|(name, fault)| format!("{name}: {fault}")).collect();
    assert!(unmeant.is_empty(), "{}", unmeant.join("\n"));
    Some(faults.into_iter().filter(|(_, fault)| fault.is_null()).map(|(name, _)| name).collect())
}

fn games_of<'a>(variants: &'a [(&'static Variant, &str)]) -> impl Iterator<Item = Value> + 'a {
    let count = setting("ASSAY_GAMES", 3);
    variants.iter().flat_map(move |&(variant, name)| (0..count).map(move |number| record(variant, name, number)))
}

#[test]
fn the_library_and_the_public_rule_file_agree_with_pyffish() {
    let Some(path) = outside::shared("data/public/variants.ini") else { return };
    let file = RuleFile::load(&path).unwrap();
    let public = file.playable().into_iter().map(|variant| (variant, variant.name()));
    // The parents have Fairy-Stockfish's rules where a built-in variant has those of Lichess.
    let heir = |name: &str| RuleFile::parse("", &format!("[heir:{name}]")).unwrap().variant(None).unwrap();
    let (twice, once): (Vec<&str>, Vec<&str>) =
        RuleFile::parents().into_iter().partition(|name| file.names().contains(name));
    let library =
        once.iter().map(|&name| (if name == "crazyhouse" { heir(name) } else { Variant::find(name).unwrap() }, name));
    let restated = twice.iter().map(|&name| (Variant::find(name).unwrap(), name));

    let variants: Vec<(&'static Variant, &str)> = library.chain(public).chain(restated).collect();
    let Some(agreeing) = agreeing(&std::fs::read_to_string(path).unwrap(), games_of(&variants), &["atomiczh"]) else {
        return;
    };
    println!("{} variants agree", agreeing.len());
    assert!(agreeing.len() >= 220, "{agreeing:?}");
}

/// Other engines are given a variant as the one section that stored files keep.
#[test]
fn the_stored_form_of_a_variant_means_the_same_to_pyffish() {
    // Second letters are our own key, and change only how SAN is written.
    let parents = RuleFile::parents()
        .into_iter()
        .filter(|name| !name.contains("xiangqi") && !name.contains("janggi") && *name != "manchu");
    let heirs: String = parents.map(|parent| format!("[my-{parent}:{parent}]\n")).collect();
    let heirs = RuleFile::parse("heirs", &heirs).unwrap().playable();
    let rules: String = heirs.iter().map(|variant| variant.rule_file().unwrap()).collect();
    let games = heirs.iter().map(|variant| record(variant, variant.name(), 1));
    if let Some(agreeing) = agreeing(&rules, games, &[]) {
        assert_eq!(agreeing.len() + 6, RuleFile::parents().len());
    }
}

#[test]
fn the_examples_and_random_mixes_of_rules_agree_with_pyffish() {
    let examples = std::fs::read_dir(outside::repository().join("configs/variants")).unwrap();
    let examples: String = examples.map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap()).collect();
    let count = setting("ASSAY_RULE_MIXES", 30);
    let last_piece = "\n[lastman:chess]\nking = -\ncommoner = k\ncastling = false\nextinctionValue = loss\n\
                    extinctionPieceTypes = *\nextinctionPseudoRoyal = true\nstartFen = 1nb1k3/3p4/8/8/8/8/3P4/1NB1K3 w - - 0 1\n\
                    [lastthree:lastman]\nextinctionPieceCount = 2\n";
    let source = examples + last_piece + &random_sections(count, &mut Rng::new(1));
    let file = RuleFile::parse("rules", &source).unwrap();
    let variants: Vec<(&'static Variant, &str)> =
        file.names().into_iter().map(|name| (file.variant(Some(name)).unwrap(), name)).collect();
    if let Some(agreeing) = agreeing(&source, games_of(&variants), &[]) {
        assert!(agreeing.len() > count);
    }
}
