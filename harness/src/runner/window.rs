//! A view of one worker's game while it is being played.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use assay_rules::{Game, Move};

use crate::game::thought::{Score, Thought};

#[derive(Clone)]
pub struct GameInProgress {
    pub game: Game,
    /// White and Black.
    pub players: [String; 2],
    /// What each last made of the position, from White's side: `+0.25`, or `-M3`.
    pub scores: [Option<String>; 2],
}

/// Its clones show the same game.
#[derive(Clone, Default)]
pub struct Window(Arc<Mutex<Option<GameInProgress>>>);

impl Window {
    fn lock(&self) -> MutexGuard<'_, Option<GameInProgress>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn look(&self) -> Option<GameInProgress> {
        self.lock().clone()
    }

    pub(super) fn begin(&self, game: &Game, players: [String; 2]) {
        *self.lock() = Some(GameInProgress { game: game.clone(), players, scores: [None, None] });
    }

    pub(super) fn play(&self, m: Move, thought: &Thought) {
        let Some(shown) = &mut *self.lock() else { return };
        let side = shown.game.position().turn();

        shown.scores[side.fold_wb(0, 1)] = thought.score.map(|score| match score.for_white(side) {
            Score::Centipawns(value) => format!("{:+.2}", f64::from(value) / 100.0),
            Score::Mate(moves) => format!("{}M{}", if moves > 0 { '+' } else { '-' }, moves.unsigned_abs()),
        });
        shown.game.play(m);
    }
}
