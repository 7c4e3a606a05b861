//! From a score to the chances of a win, a draw and a loss.

use crate::Score;

/// A logistic model of the results of the engine's games against itself. `assay tune` fits it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Chances {
    /// The score, in centipawns, at which half of the games are won.
    pub even_win: f64,
    /// The centipawns that multiply the odds of a win by e.
    pub scale: f64,
}

impl Chances {
    /// Of a loss, a draw and a win.
    pub fn at(&self, centipawns: f64) -> [f64; 3] {
        let wins = |lead: f64| 1.0 / (1.0 + ((self.even_win - lead) / self.scale).exp());
        let loss = wins(-centipawns);
        let win = wins(centipawns);
        [loss, 1.0 - loss - win, win]
    }

    /// Of a win, a draw and a loss, in thousandths that add up, as UCI's `wdl` has them.
    pub(crate) fn permille(&self, score: Score) -> [u32; 3] {
        let [loss, _, win] = match score {
            Score::Centipawns(score) => self.at(score.into()).map(|chance| (1000.0 * chance).round() as u32),
            Score::Mate(1..) => [0, 0, 1000],
            Score::Mate(_) => [1000, 0, 0],
        };
        let loss = loss.min(1000 - win);
        [win, 1000 - win - loss, loss]
    }
}
