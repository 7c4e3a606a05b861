//! The games behind a guide's model game and its puzzles.

use std::ops::ControlFlow;

use anyhow::Result;
use assay_common::Rng;
use assay_engine::{Engine, Limits, STACK_BYTES, Score, play_out};
use assay_rules::{Game, Outcome, Position};

use super::puzzles::{self, Puzzle};
use super::{Guide, SHOWN_GAMES, USUAL_PLIES};
use crate::study::OpeningTheory;

/// The model game is the best of so many, and should be about so long.
const CANDIDATES: u64 = 4;
const GOOD_PLIES: usize = 60;
const MOST_PLIES: usize = 240;
/// Puzzles are looked for at the ends of quicker games, in which more is overlooked.
const QUICK_NODES: u64 = 600;
const MOST_QUICK_GAMES: u64 = 60;
const PUZZLES: usize = 4;

pub(super) struct ModelGame {
    pub(super) game: Game,
    /// White's, before each move that the engine chose.
    pub(super) scores: Vec<Option<Score>>,
    pub(super) nodes: u64,
}

pub(super) struct Shown {
    pub(super) model: ModelGame,
    pub(super) puzzles: Vec<Puzzle>,
}

fn play_game(engine: &mut Engine, opening: Game, nodes: u64) -> ModelGame {
    let mut scores = vec![None; opening.moves().len()];
    engine.set_game(opening);
    engine.forget();

    play_out(
        std::slice::from_mut(engine),
        || Limits::nodes(nodes),
        |game, _, score| {
            if game.moves().len() >= MOST_PLIES {
                return ControlFlow::Break(());
            }

            let sign = game.position().turn().fold_wb(1, -1);
            scores.push(score.map(|score| match score {
                Score::Centipawns(score) => Score::Centipawns(sign * score),
                Score::Mate(moves) => Score::Mate(sign * moves),
            }));
            ControlFlow::Continue(())
        },
    );
    ModelGame { game: engine.game().clone(), scores, nodes }
}

fn play_all(guide: &Guide, options: &[(String, String)], theory: Option<&OpeningTheory>) -> Result<Shown> {
    let mut rng = Rng::new(guide.seed.into());
    let mut engine = Engine::default();
    engine.set_game(Game::new(Position::start(guide.variant)));
    for (name, value) in options {
        engine.set_option(name, value)?;
    }

    let budget = guide.nodes(SHOWN_GAMES) / USUAL_PLIES;
    let nodes = ((0.8 * budget) as u64 / CANDIDATES).clamp(QUICK_NODES, 500_000);
    let candidates = (0..CANDIDATES).map(|place| {
        let line = theory.and_then(|theory| theory.replies.get(place as usize));
        let opening =
            line.map_or_else(|| Game::new(Position::random_start(guide.variant, &mut rng)), |line| line.game.clone());
        play_game(&mut engine, opening, nodes + place)
    });
    let shortfall = |model: &ModelGame| {
        let is_won = matches!(model.game.ending(), Some((Outcome::Win(_), _)));
        (!is_won, model.game.moves().len().abs_diff(GOOD_PLIES))
    };
    let model = candidates.min_by_key(shortfall).expect("there are candidates");

    let mut puzzles = Vec::new();
    for _ in 0..((0.2 * budget) as u64 / QUICK_NODES).clamp(12, MOST_QUICK_GAMES) {
        let opening = Game::random_opening(guide.variant, 4, &mut rng);
        puzzles.extend(puzzles::at_the_end_of(&play_game(&mut engine, opening, QUICK_NODES).game));
    }
    Ok(Shown { model, puzzles: puzzles::best(puzzles, PUZZLES) })
}

pub(super) fn play(guide: &Guide, options: &[(String, String)], theory: Option<&OpeningTheory>) -> Result<Shown> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, || play_all(guide, options, theory))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
