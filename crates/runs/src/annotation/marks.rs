//! What a move lost in winning chances, and what a player's moves come to. The curves and the thresholds are those of Lichess.

use assay_harness::game::search_info::Score;
use assay_harness::runner::Opinion;
use assay_rules::{Color, Game, Move};
use serde::Serialize;

/// The winning chances' logit for each centipawn.
const SLOPE: f64 = 0.003_682_08;
/// A score counts as at most this in the mean loss of centipawns.
const MOST_CENTIPAWNS: i32 = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    Inaccuracy,
    Mistake,
    Blunder,
}

impl Mark {
    /// By the points of percent that a move has lost.
    fn of(loss: f64) -> Option<Mark> {
        [(15.0, Mark::Blunder), (10.0, Mark::Mistake), (5.0, Mark::Inaccuracy)]
            .into_iter()
            .find(|step| loss >= step.0)
            .map(|step| step.1)
    }

    /// As it stands after a move.
    pub fn sign(self) -> &'static str {
        match self {
            Mark::Inaccuracy => "?!",
            Mark::Mistake => "?",
            Mark::Blunder => "??",
        }
    }

    pub(super) fn glyph(self) -> &'static str {
        match self {
            Mark::Inaccuracy => "$6",
            Mark::Mistake => "$2",
            Mark::Blunder => "$4",
        }
    }
}

/// In percent.
fn chances(score: Score) -> f64 {
    100.0 / (1.0 + (-SLOPE * f64::from(score.centipawns())).exp())
}

/// What there is to say of one move.
#[derive(Clone, Default)]
pub struct Remark {
    /// White's, after the move; `None` once the game is over.
    pub score: Option<Score>,
    pub mark: Option<Mark>,
    /// The engine's line, if the move has a mark.
    pub better: Vec<Move>,
    /// In points of percent and in centipawns; `None` without both scores.
    loss: Option<(f64, i32)>,
}

/// `opinions` has one for each position, the last too.
pub(super) fn remarks(game: &Game, opinions: &[Option<Opinion>]) -> Vec<Remark> {
    let mut remarks = Vec::new();
    for (ply, (position, m)) in game.steps().enumerate().take(opinions.len() - 1) {
        let us = position.turn();
        let ending = game.ending().filter(|_| ply + 1 == game.moves().len());
        let by_rules = ending.map(|(outcome, _)| {
            [Score::Mate(-1), Score::Centipawns(0), Score::Mate(1)][usize::from(outcome.half_points(us))]
        });
        let after = by_rules.or(opinions[ply + 1].as_ref().map(|opinion| opinion.score.negated()));
        let mut remark =
            Remark { score: after.filter(|_| ending.is_none()).map(|score| score.for_white(us)), ..Remark::default() };

        if let Some((before, after)) = opinions[ply].as_ref().zip(after) {
            // A longer look may think less of the engine's own move, and that is no fault of the player's.
            let after = if before.line[0] == m { before.score } else { after };
            let clamped = |score: Score| score.centipawns().clamp(-MOST_CENTIPAWNS, MOST_CENTIPAWNS);
            let loss = (chances(before.score) - chances(after)).max(0.0);

            remark.loss = Some((loss, (clamped(before.score) - clamped(after)).max(0)));
            remark.mark = Mark::of(loss);
            remark.better = remark.mark.map(|_| before.line.clone()).unwrap_or_default();
        }
        remarks.push(remark);
    }
    remarks
}

/// A player's moves, summed up.
#[derive(Clone, Default, Serialize)]
pub struct Accuracy {
    pub games: u64,
    /// Those that were judged.
    pub moves: u64,
    pub inaccuracies: u64,
    pub mistakes: u64,
    pub blunders: u64,
    #[serde(skip)]
    percents: f64,
    #[serde(skip)]
    centipawns: f64,
}

impl Accuracy {
    pub fn add(&mut self, game: &Game, remarks: &[Remark], side: Color) {
        self.games += 1;
        for (_, remark) in game.steps().zip(remarks).filter(|((position, _), _)| position.turn() == side) {
            let Some((loss, centipawns)) = remark.loss else { continue };
            self.moves += 1;
            self.percents += (103.1668 * (-0.04354 * loss).exp() - 3.1669).clamp(0.0, 100.0);
            self.centipawns += f64::from(centipawns);
            self.inaccuracies += u64::from(remark.mark == Some(Mark::Inaccuracy));
            self.mistakes += u64::from(remark.mark == Some(Mark::Mistake));
            self.blunders += u64::from(remark.mark == Some(Mark::Blunder));
        }
    }

    /// The mean accuracy of its moves, from 0 to 100.
    pub fn percent(&self) -> Option<f64> {
        (self.moves > 0).then(|| self.percents / self.moves as f64)
    }

    pub fn centipawn_loss(&self) -> Option<f64> {
        (self.moves > 0).then(|| self.centipawns / self.moves as f64)
    }
}
