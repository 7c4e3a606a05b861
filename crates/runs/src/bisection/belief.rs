//! Which commit of a line lost Elo, and how much, as far as the games say.
//!
//! The model: one commit loses, by one of some sizes, and the others change nothing. A match between two commits then shows the
//! loss just if the culprit is after the first and no later than the second.

use std::collections::BTreeMap;

use assay_harness::plan::PairTally;

/// The sizes of a loss, in units of the least that is looked for.
const SIZES: [f64; 10] = [1.0, 1.4, 2.0, 2.8, 4.0, 5.6, 8.0, 16.0, 32.0, 64.0];
/// The chance, before any game, that nothing was lost.
const NO_LOSS: f64 = 0.2;
/// A pair's variance is taken to be this, as if from so many pairs, beside those that are played.
const USUAL_VARIANCE: (f64, f64) = (0.08, 20.0);

/// The results of the later of each two commits that have met, by their places in the line.
pub(super) type Matches = BTreeMap<[usize; 2], PairTally>;

/// How far below a half a commit scores that has lost so much.
fn shortfall(elo: f64) -> f64 {
    0.5 - 1.0 / (1.0 + 10f64.powf(elo / 400.0))
}

pub(super) struct Belief {
    losses: [f64; SIZES.len()],
    /// For each commit, the chance that it lost each of them. The first commit has none.
    chances: Vec<[f64; SIZES.len()]>,
    pub(super) no_loss: f64,
    /// Of a pair's mean score.
    variance: f64,
}

impl Belief {
    pub(super) fn new(commits: usize, least_loss: f64, matches: &Matches) -> Belief {
        // For each commit: the pairs that would show its loss, and the sum of their shortfalls.
        let mut shown = vec![[0.0; 2]; commits];
        let (mut squares, mut freedom) = (USUAL_VARIANCE.0 * USUAL_VARIANCE.1, USUAL_VARIANCE.1);
        for (&[first, last], tally) in matches.iter().filter(|(_, tally)| tally.pairs() > 0) {
            let moment = |power: i32| {
                (0..5)
                    .map(|points| tally.pentanomial[points] as f64 * (0.5 - points as f64 / 4.0).powi(power))
                    .sum::<f64>()
            };
            squares += moment(2) - moment(1).powi(2) / moment(0);
            freedom += moment(0) - 1.0;
            for [pairs, sum] in &mut shown[first + 1..=last] {
                *pairs += moment(0);
                *sum += moment(1);
            }
        }

        let variance = squares / freedom;
        let losses = SIZES.map(|size| size * least_loss);
        let prior = ((1.0 - NO_LOSS) / NO_LOSS / ((commits - 1) * SIZES.len()) as f64).ln();
        let log_odds = |[pairs, sum]: [f64; 2]| {
            losses.map(shortfall).map(|mean| prior + (mean * sum - pairs * mean * mean / 2.0) / variance)
        };
        let mut chances = Vec::from_iter(shown.into_iter().map(log_odds));
        chances[0] = [f64::NEG_INFINITY; SIZES.len()];

        let top = chances.as_flattened().iter().copied().fold(0.0, f64::max);
        let total = (-top).exp() + chances.as_flattened().iter().map(|odds| (odds - top).exp()).sum::<f64>();
        for odds in chances.as_flattened_mut() {
            *odds = (*odds - top).exp() / total;
        }
        Belief { losses, chances, no_loss: (-top).exp() / total, variance }
    }

    /// The chance that a commit is the culprit.
    pub(super) fn chance(&self, commit: usize) -> f64 {
        self.chances[commit].iter().sum()
    }

    pub(super) fn suspect(&self) -> usize {
        (1..self.chances.len()).max_by(|&a, &b| self.chance(a).total_cmp(&self.chance(b))).unwrap_or(1)
    }

    /// What a commit is expected to have lost, if it is the culprit.
    pub(super) fn loss(&self, commit: usize) -> f64 {
        self.chances[commit].iter().zip(self.losses).map(|(chance, loss)| chance * loss).sum::<f64>()
            / self.chance(commit)
    }

    /// The two commits whose match is hardest to foretell, and so tells most; and the pairs after which it has told about
    /// as much as a coin's toss.
    pub(super) fn best_match(&self) -> ([usize; 2], u64) {
        let means = self.losses.map(shortfall);
        let mut sums = Vec::new();
        let mut sum = [0.0; 2];
        for chances in &self.chances {
            for (chance, mean) in chances.iter().zip(means) {
                sum = [sum[0] + chance * mean, sum[1] + chance * mean * mean];
            }
            sums.push(sum);
        }

        let mut best = ([0, sums.len() - 1], f64::MIN_POSITIVE);
        for (first, before) in sums.iter().enumerate() {
            for (last, after) in sums.iter().enumerate().skip(first + 1) {
                let doubt = (after[1] - before[1]) - (after[0] - before[0]).powi(2);
                if doubt > best.1 {
                    best = ([first, last], doubt);
                }
            }
        }
        (best.0, (self.variance / best.1) as u64)
    }
}
