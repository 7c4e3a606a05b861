//! Playing below full strength, with the errors that people make: a short sight, misjudged positions, and now and then an
//! overlooked reply.

use std::ops::RangeInclusive;

use assay_common::Rng;
use assay_rules::Variant;

use crate::Limits;
use crate::options::FULL_SKILL;

/// The ratings that the engine can be set to. At the last it holds nothing back.
pub const RATINGS: RangeInclusive<i64> = 600..=3000;
/// The evaluation error that each step down in `Skill Level` adds, in centipawns.
const NOISE_PER_LEVEL: i64 = 20;

/// For some ratings: the doublings of one node that a move may take, the largest error of an evaluation, and the share of
/// moves at which the replies are overlooked. Each counts for more where pieces are dropped, which the second rating is for.
/// docs/strength.md has the matches behind them.
const RUNGS: [([f64; 2], [f64; 3]); 7] = [
    ([600.0, 600.0], [5.5, 300.0, 0.40]),
    ([1050.0, 1020.0], [6.5, 220.0, 0.20]),
    ([1490.0, 1440.0], [7.5, 150.0, 0.08]),
    ([1730.0, 2260.0], [9.5, 60.0, 0.01]),
    ([2000.0, 2800.0], [10.8, 33.0, 0.005]),
    ([2500.0, 2900.0], [12.5, 0.0, 0.0]),
    ([3000.0, 3000.0], [17.0, 0.0, 0.0]),
];

/// How one move is chosen.
pub(crate) struct Handicap {
    depth: Option<u32>,
    nodes: Option<u64>,
    /// In centipawns. It is the same whenever a position comes up.
    pub(crate) noise: i32,
    /// Whether it looks no further than its own move.
    pub(crate) is_careless: bool,
}

impl Handicap {
    pub(crate) fn of_skill(level: i64) -> Option<Handicap> {
        let noise = ((FULL_SKILL - level) * NOISE_PER_LEVEL) as i32;
        (noise > 0).then_some(Handicap { depth: Some(1 + level as u32 / 2), nodes: None, noise, is_careless: false })
    }

    pub(crate) fn of_rating(rating: i64, variant: &Variant, rng: &mut Rng) -> Option<Handicap> {
        let rating = rating as f64;
        let rungs = RUNGS.map(|(ratings, parts)| (ratings[usize::from(variant.captures_go_to_hand())], parts));
        let above = rungs.iter().position(|rung| rating < rung.0)?.max(1);
        let [(low, weaker), (high, stronger)] = [rungs[above - 1], rungs[above]];
        let [doublings, noise, carelessness] =
            [0, 1, 2].map(|part| weaker[part] + (stronger[part] - weaker[part]) * (rating - low) / (high - low));

        let is_careless = rng.unit() < carelessness;
        Some(Handicap {
            depth: is_careless.then_some(1),
            nodes: Some(doublings.exp2() as u64),
            noise: noise as i32,
            is_careless,
        })
    }

    /// The limits that were asked for, as far as it allows them.
    pub(crate) fn within(&self, limits: &Limits) -> Limits {
        Limits {
            depth: limits.depth.into_iter().chain(self.depth).min(),
            soft_nodes: limits.soft_nodes.into_iter().chain(self.nodes).min(),
            ..limits.clone()
        }
    }
}
