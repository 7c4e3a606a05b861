//! Training data for other trainers.

use std::collections::BTreeSet;

use crate::outside;
use crate::sandbox::{Sandbox, assert_has};

#[test]
fn an_engines_own_openings_are_played_and_a_longer_run_keeps_the_games() {
    let sandbox = Sandbox::new();
    let command = "datagen --engine ENGINE --nodes 30 --workers 1 --out data.txt";
    sandbox.run(&format!("{command} --games 2"));
    let first = sandbox.read("data.txt");
    sandbox.run(&format!("{command} --games 3"));
    assert!(sandbox.read("data.txt").starts_with(&first) && sandbox.read("data.txt").len() > first.len());

    let openings = sandbox.read("data.txt.games/genfens.epd");
    let games = sandbox.games("data.txt.games/games.pgn");
    assert!(games.iter().zip(openings.lines()).all(|(game, fen)| game["FEN"] == fen));

    assert_has(&sandbox.run("datagen --pgn data.txt.games/games.pgn --format bullet --out data.bin"), "3 games");
    assert_eq!(
        sandbox.path("data.bin").metadata().unwrap().len(),
        32 * sandbox.read("data.txt").lines().count() as u64
    );
}

#[test]
fn another_engine_gives_text_in_a_variant_with_scores_from_whites_side() {
    let Some(fairy) = outside::program("fairy-stockfish") else { return };
    let sandbox = Sandbox::new();
    let command = format!("datagen --engine '{}' --variant crazyhouse --depth 2 --games 20", fairy.display());
    sandbox.refuses(&format!("{command} --format viri --out data"), "use --format text");
    sandbox.run(&format!("{command} --out data"));

    let text = sandbox.read("data");
    let rows = Vec::from_iter(text.lines().map(|line| Vec::from_iter(line.split(" | "))));
    assert!(BTreeSet::from_iter(rows.iter().map(|row| row[2])).is_subset(&BTreeSet::from(["0.0", "0.5", "1.0"])));
    for turn in [" w ", " b "] {
        let clear = Vec::from_iter(
            rows.iter().filter(|row| row[0].contains(turn) && row[1].parse::<i32>().unwrap().abs() > 500),
        );
        let agreeing = clear.iter().filter(|row| row[1].starts_with('-') == (row[2] == "0.0")).count();
        assert!(3 * agreeing > 2 * clear.len(), "{agreeing} of {}", clear.len());
    }
}

#[test]
fn an_evaluation_belongs_to_the_position_after_its_move_and_a_users_file_stays() {
    let sandbox = Sandbox::new();
    sandbox.write("games.pgn", "[Result \"0-1\"]\n\n1. e4 { [%eval 0.3] } e5 { [%eval -0.12] } 2. Nf3 0-1\n");
    sandbox.run("datagen --pgn games.pgn --format text --out data");
    assert_eq!(
        sandbox.read("data"),
        "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1 | 30 | 0.0\n\
         rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 2 | -12 | 0.0\n"
    );

    sandbox.write("bare.pgn", "1. e4 e5 1-0\n");
    sandbox.refuses("datagen --pgn bare.pgn --format text --out other", "has scores");
    sandbox.refuses("datagen --pgn games.pgn --format text --out bare.pgn", "bare.pgn");
    assert!(!sandbox.path("other").exists() && sandbox.read("bare.pgn") == "1. e4 e5 1-0\n");
}
