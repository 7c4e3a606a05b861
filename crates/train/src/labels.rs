//! What each position of a game is taught to be worth.

use assay_engine::SCORE_SCALE;
use assay_rules::Color;

use crate::dataset::{Record, SKIP, UNSCORED};
use crate::samples::sigmoid;

/// How a game's scores and its result are mixed into labels.
#[derive(Clone, Copy, Debug)]
pub struct Labels {
    /// The scores' share of a label; the rest is the game's result.
    pub score_weight: f32,
    /// How much of the scores' share each position hands on to the next scored one: the λ of TD(λ). Later scores know
    /// more than a position's own, and hold less luck than the result.
    pub lookahead: f32,
}

impl Labels {
    /// Each position's own score, mixed with the result.
    pub fn mixed(score_weight: f32) -> Labels {
        Labels { score_weight, lookahead: 0.0 }
    }

    /// For a short self-play. A network's scores are trusted. Other scores mostly repeat the weights that made them, so
    /// there the labels look far ahead.
    pub fn of_self_play(has_network: bool) -> Labels {
        let (score_weight, lookahead) = if has_network { (0.9, 0.4) } else { (0.7, 0.8) };
        Labels { score_weight, lookahead }
    }

    pub(crate) fn check(self) -> anyhow::Result<()> {
        anyhow::ensure!((0.0..=1.0).contains(&self.score_weight), "--score-weight must be from 0 to 1");
        anyhow::ensure!((0.0..=1.0).contains(&self.lookahead), "--lookahead must be from 0 to 1");
        Ok(())
    }

    /// The settings in words, by which checkpoints know their plan.
    pub fn describe(self) -> String {
        match self.lookahead {
            0.0 => self.score_weight.to_string(),
            lookahead => format!("{}, lookahead {lookahead}", self.score_weight),
        }
    }

    /// For each ply, the score from 0 to 1 that its side should expect, unless it is not to be learned from.
    pub(crate) fn of(self, record: &Record, turns: &[Color]) -> Vec<Option<f32>> {
        let mut labels = vec![None; turns.len()];
        let mut later_for_white = f32::from(record.outcome.half_points(Color::White)) / 2.0;

        for ((label, &(_, score)), &turn) in labels.iter_mut().zip(&record.plies).zip(turns).rev() {
            let result = f32::from(record.outcome.half_points(turn)) / 2.0;
            let turned = |expected: f32| turn.fold_wb(expected, 1.0 - expected);
            *label = match score {
                SKIP => None,
                UNSCORED => Some(result),
                _ => {
                    let own = sigmoid(f32::from(score) / SCORE_SCALE);
                    let expected = own + self.lookahead * (turned(later_for_white) - own);
                    later_for_white = turned(expected);
                    Some(result + self.score_weight * (expected - result))
                }
            };
        }

        labels
    }
}

#[test]
fn labels_look_ahead_for_their_own_side_and_past_skipped_plies() {
    use assay_rules::{Move, Outcome, Position, Variant};

    let record = Record {
        number: 0,
        outcome: Outcome::Win(Color::White),
        start: Position::start(Variant::standard()),
        plies: [0, SKIP, 0, 0].map(|score| (Move::NONE, score)).into(),
    };
    let turns = [Color::White, Color::Black, Color::White, Color::Black];
    let labels = |score_weight, lookahead| Labels { score_weight, lookahead }.of(&record, &turns);

    assert_eq!(labels(0.5, 0.0), [Some(0.75), None, Some(0.75), Some(0.25)]);
    assert_eq!(labels(1.0, 0.5), [Some(0.5625), None, Some(0.625), Some(0.25)]);
    assert_eq!(labels(1.0, 1.0), labels(0.0, 0.0));
}
