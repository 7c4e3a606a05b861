//! A view of one worker's game while it is being played.

use std::sync::{Arc, Mutex};

use assay_common::lock;
use assay_rules::{Game, Move};

use crate::game::search_info::{Score, SearchInfo};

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
    pub fn look(&self) -> Option<GameInProgress> {
        lock(&self.0).clone()
    }

    pub(super) fn begin(&self, game: &Game, players: [String; 2]) {
        *lock(&self.0) = Some(GameInProgress { game: game.clone(), players, scores: [None, None] });
    }

    pub(super) fn play(&self, m: Move, search_info: &SearchInfo) {
        let Some(shown) = &mut *lock(&self.0) else { return };
        let side = shown.game.position().turn();

        shown.scores[side.fold_wb(0, 1)] = search_info.score.map(|score| match score.for_white(side) {
            Score::Centipawns(value) => format!("{:+.2}", f64::from(value) / 100.0),
            Score::Mate(moves) => format!("{}M{}", if moves > 0 { '+' } else { '-' }, moves.unsigned_abs()),
        });
        shown.game.play(m);
    }
}
