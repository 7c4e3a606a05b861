//! Setup Chess: the draft, its FEN and PGN, and armies.

#[path = "../../../tests/support/outside.rs"]
mod outside;

use assay_common::Rng;
use assay_pgn::{Games, Writer};
use assay_rules::{Army, Color, Ending, Game, Position, Variant};
use proptest::prelude::*;

fn setup() -> &'static Variant {
    Variant::find("Setup Chess").unwrap()
}

#[test]
fn the_published_cases() {
    let mut cases = 0;
    for line in include_str!("../../../tests/data/setup-chess.jsonl").lines() {
        let case = serde_json::from_str::<serde_json::Value>(line).unwrap();
        let mut game = Game::new(Position::start(setup()));
        for word in case["moves"].as_str().unwrap().split_whitespace() {
            game.play(game.position().parse_move(word).unwrap());
        }
        let in_setup = game.ending().filter(|ending| matches!(ending.1, Ending::SetupMate | Ending::Lockout));
        assert_eq!(in_setup.map_or("*", |ending| ending.0.as_str()), case["result"], "{line}");
        let position = game.position();
        assert_eq!((!position.is_drafting()).then(|| position.fen()).as_deref(), case["fen"].as_str(), "{line}");
        for (count, depth) in case["perft"].as_array().unwrap().iter().zip(1..) {
            assert_eq!(position.perft(depth), count.as_u64().unwrap(), "{line}");
        }
        cases += 1;
    }

    assert_eq!(cases, 93);
}

#[test]
fn random_games_survive_fen_and_pgn() {
    let mut movers = std::collections::HashSet::new();
    let mut passes = 0;
    for seed in 0..200 {
        let mut rng = Rng::new(seed);
        let mut game = Game::new(Position::start(setup()));
        while game.moves().len() < 60 && game.ending().is_none() {
            let before = *game.position();
            let read = Position::from_fen(setup(), &before.fen()).unwrap();
            assert_eq!((read.key(), read.legal_moves()), (before.key(), before.legal_moves()), "{before:?}");
            game.play(*rng.choose(&before.legal_moves()).unwrap());
            if before.is_drafting() && !game.position().is_drafting() {
                movers.insert(game.position().turn());
            }
        }
        let pgn = Writer::casual(&game, ["a", "b"], None);
        assert_eq!(Games::new(pgn.as_bytes()).next_game().unwrap().replay(setup(), 100).unwrap().moves(), game.moves());
        assert!(game.moves().len() < 60 || pgn.contains("30. "), "{pgn}");
        passes += pgn.matches("0000").count();
    }

    assert!(movers.len() == 2 && passes > 100);
}

#[test]
fn a_pass_is_legal_only_without_a_placement_and_a_fen_keeps_the_budget() {
    let position = Position::from_fen(setup(), "k7/8/8/8/8/8/8/K7 w - - 0+3 0 9").unwrap();
    assert!(
        ["0000", "P", "pass"].iter().all(|word| position.parse_move(word).is_ok())
            && position.parse_move("P@a2").is_err()
    );
    let start = Position::start(setup());
    assert!(start.parse_move("0000").is_err() && start.parse_move("@Qd1").unwrap() == start.parse_move("Qd1").unwrap());

    for (fen, problem) in [
        ("8/8/8/8/8/8/8/Q7 b - - 31+39 0 1", "more than 39 points"),
        ("8/8/8/8/Q7/8/8/8 b - -", "outside white's zone"),
    ] {
        assert!(Position::from_fen(setup(), fen).unwrap_err().to_string().to_string().contains(problem), "{fen}");
    }
}

#[test]
fn forty_eight_pieces_can_stand() {
    let wall = Army::parse("PPPPPPPP/PPPPPPPP/KNNNNNNN").unwrap();
    let position = Army::stamp(setup(), [&wall, &wall], Color::White).unwrap();
    assert_eq!((position.pieces_on_board(), Position::from_fen(setup(), &position.fen()).unwrap().perft(2)), (48, 64));
}

#[test]
fn a_bad_army_is_refused_with_the_reason() {
    for (army, reason) in [
        ("......../......../QQQQRK..", "over budget: it costs 41"),
        ("Ke1 Qd4", "d4 is outside white's zone"),
        ("Ke8 Qd1", "d1 is outside black's zone"),
        ("Ke1 Pa1", "a pawn is outside its zone"),
        ("......../......../QQ......", "no king"),
        ("Ke1 Kd1", "2 kings"),
        ("Ke1 Qe1", "two pieces stand on e1"),
        ("K", "three ranks"),
    ] {
        assert!(Army::parse(army).unwrap_err().to_string().contains(reason), "{army}");
    }

    assert_eq!(Army::parse("@Ka8 Q@b7 pa6").unwrap().to_string(), "Ka1 Qb2 Pa3");
}

proptest! {
    #![proptest_config(outside::seeded(300))]

    #[test]
    fn no_text_panics_the_reader_of_armies(text in "[KQPp@.a-h1-9 /é]{0,40}") {
        let _ = Army::parse(&text);
    }
}
