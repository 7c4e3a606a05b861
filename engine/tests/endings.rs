//! Bare kings: what cannot win scores near zero, and what can win does.

use std::ops::ControlFlow;

use assay_common::Rng;
use assay_engine::{Engine, GameEnd, Limits, STACK_BYTES, Score, Silent, play_out};
use assay_rules::{Color, Game, Outcome, Position, Variant};

/// White has a king and these pieces, and Black a bare king. Two bishops stand on opposite colours.
fn random_start(variant: &'static Variant, pieces: &str, rng: &mut Rng) -> Position {
    let shape = variant.shape();
    let (files, ranks) = (usize::from(shape.files), usize::from(shape.ranks));
    loop {
        let mut squares = Vec::from_iter(0..files * ranks);
        rng.shuffle(&mut squares);
        let colour = |place: usize| (squares[place] / files + squares[place] % files) % 2;
        let mut rows = vec![vec!['.'; files]; ranks];
        for (letter, square) in format!("{pieces}Kk").chars().zip(&squares) {
            rows[square / files][square % files] = letter;
        }

        let row = |row: &Vec<char>| -> String {
            let runs = row.chunk_by(|a, b| *a == '.' && *b == '.');
            runs.map(|run| if run[0] == '.' { run.len().to_string() } else { run[0].into() }).collect()
        };
        let board = Vec::from_iter(rows.iter().map(row)).join("/");
        let positions = ["w", "b"].map(|turn| Position::from_fen(variant, &format!("{board} {turn} - - 0 1")));
        if let [Ok(position), Ok(passed)] = positions
            && (pieces != "BB" || colour(0) != colour(1))
            && passed.legal_moves().iter().all(|&m| passed.victim(m).is_none())
        {
            return position;
        }
    }
}

fn mates(variant: &str, pieces: &'static str, starts: u64) -> usize {
    let variant = Variant::find(variant).unwrap();
    let wins = move |&seed: &u64| {
        let mut engines = [Engine::default()];
        engines[0].set_game(Game::new(random_start(variant, pieces, &mut Rng::new(seed))));
        let limits = || Limits::nodes(30_000);
        let end = play_out(&mut engines, limits, |_, _, _| ControlFlow::<()>::Continue(()));
        matches!(end, GameEnd::Rules(Outcome::Win(Color::White), _))
    };
    std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || (0..starts).filter(wins).count())
        .unwrap()
        .join()
        .unwrap()
}

const ARMIES: [(&str, &str); 3] = [("chess", "BN"), ("chess", "BB"), ("capablanca", "A")];

#[test]
fn hard_mates_are_found() {
    for (variant, pieces) in ARMIES {
        assert!(mates(variant, pieces, 3) >= 2, "{pieces}");
    }
}

#[test]
#[ignore = "takes a minute"]
fn hard_mates_are_found_from_nineteen_of_twenty_starts() {
    let counts = ARMIES.map(|(variant, pieces)| mates(variant, pieces, 20));
    println!("{counts:?}");
    assert!(counts.iter().all(|&count| count >= 19));
}

#[test]
fn what_cannot_force_mate_scores_near_zero() {
    for (variant, fen, is_drawn) in [
        ("chess", "4k3/8/8/8/8/8/8/1N2K1N1 w - -", true),
        ("chess", "4k3/8/8/8/8/4B3/8/2B1K3 w - -", true),
        ("chess", "4k3/7p/8/8/8/8/8/2B1K3 w - -", true),
        ("chess", "4k3/8/8/8/8/8/8/2B1KB2 w - -", false),
        ("chess", "4k3/8/8/8/8/8/4P3/1N2K3 w - -", false),
        ("capablanca", "5k4/10/10/10/10/10/10/1N3K2N1 w - -", true),
        ("sittuyin", "4k3/8/8/8/8/8/8/1N2K1N1[] w - -", true),
        ("seirawan", "4k3/8/8/8/8/8/8/1N2K1N1[] w - -", true),
        ("seirawan", "4k3/8/8/8/8/8/8/1N2K1N1[E] w BG -", false),
    ] {
        let mut engine = Engine::default();
        engine.set_game(Game::new(Position::from_fen(Variant::find(variant).unwrap(), fen).unwrap()));
        let Some(Score::Centipawns(score)) = engine.think(&Limits::depth(5), &mut Silent).score else {
            panic!("{fen}")
        };
        assert_eq!(score.abs() < 70, is_drawn, "{score} in {fen}");
    }
}
