//! The one loop of games that are played inside a process: data sets, playtests and drafts.

use std::ops::ControlFlow;

use assay_rules::{Ending, Game, Move, Outcome};

use crate::{Engine, Limits, Score, Silent};

/// Why a game stopped.
pub enum GameEnd<T> {
    Rules(Outcome, Ending),
    /// The caller's judge ended it.
    Judged(T),
}

/// Plays on from the game that the engines have. They are Black's and White's, or one for both. `limits` gives each
/// search its own, and `judge` sees each move with its score before it is played.
pub fn play_out<T>(
    engines: &mut [Engine],
    mut limits: impl FnMut() -> Limits,
    mut judge: impl FnMut(&Game, Move, Option<Score>) -> ControlFlow<T>,
) -> GameEnd<T> {
    loop {
        let position = *engines[0].game().position();
        if let Some((outcome, ending)) = engines[0].game().ending() {
            return GameEnd::Rules(outcome, ending);
        }

        let result = engines[position.turn() as usize % engines.len()].think(&limits(), &mut Silent);
        let Some(m) = result.best else {
            let (outcome, ending) = position.ending_without_moves();
            return GameEnd::Rules(outcome, ending);
        };

        if let ControlFlow::Break(verdict) = judge(engines[0].game(), m, result.score) {
            return GameEnd::Judged(verdict);
        }
        for engine in engines.iter_mut() {
            engine.play(m);
        }
    }
}
