//! Joint maximum-likelihood ratings.

use nalgebra::DMatrix;

use crate::encounter::{Fit, maximise};
use crate::links::{advantage_is_separable, circle_sizes, groups, sweeps};
use crate::sketch::Sketch;
use crate::solver::Solver;
use crate::sparse::{Pairings, Sparse};
use crate::{ELO_PER_LOGIT, Encounter, Estimate, WEAK_PRIOR, precision};

/// In a circle of more players than this, the usual prior weakens with the square of their number. Otherwise all their
/// priors together would outweigh the games that link the circle's far ends, and draw those towards each other.
const SMALL_CIRCLE: usize = 20;
/// Up to this many players the covariance is worked out exactly, and beyond that sampled.
const MAX_EXACT_PLAYERS: usize = 1000;
/// Games' worth of variance that is added to what each player's results show, so that a few lucky ones prove nothing.
const DOUBT: f64 = 2.0;
/// The prior on White's advantage, in Elo. It is tighter than the players', or a small sample would be spent on it.
const ADVANTAGE_PRIOR: f64 = 200.0;

/// How ratings are fitted.
#[derive(Clone, Debug)]
pub struct RatingOptions {
    /// Players whose ratings are given, in Elo.
    pub anchors: Vec<(u32, f64)>,
    /// White's advantage in Elo; `None` to estimate it.
    pub advantage: Option<f64>,
    /// The standard deviation, in Elo, of the prior that keeps a clean sweep finite.
    pub prior: f64,
}

impl Default for RatingOptions {
    fn default() -> RatingOptions {
        RatingOptions { anchors: Vec::new(), advantage: None, prior: WEAK_PRIOR }
    }
}

/// The fit's parameters are each player's log-odds, and then White's advantage.
struct Problem<'a> {
    encounters: &'a [Encounter],
    /// The prior's centre, which is also the value of a parameter that is not free.
    centre: Vec<f64>,
    prior: Vec<f64>,
    is_free: Vec<bool>,
    pairings: Pairings,
    /// The players, with opponents near each other.
    order: Vec<u32>,
}

/// The precision of each player's prior.
fn priors(players: usize, encounters: &[Encounter], width: f64) -> Vec<f64> {
    if width != WEAK_PRIOR || players <= SMALL_CIRCLE {
        return vec![precision(width); players];
    }
    let weakened = |size: usize| precision(width * (size as f64 / SMALL_CIRCLE as f64).max(1.0));
    circle_sizes(players, encounters).into_iter().map(weakened).collect()
}

impl Problem<'_> {
    fn fit(&self, game: &Encounter, values: &[f64]) -> Fit {
        game.fit(values[game.white as usize] - values[game.black as usize], values[values.len() - 1])
    }

    fn log_posterior(&self, values: &[f64]) -> f64 {
        let penalty: f64 =
            (0..values.len()).map(|index| self.prior[index] * (values[index] - self.centre[index]).powi(2) / 2.0).sum();
        self.encounters.iter().map(|game| self.fit(game, values).log_likelihood * f64::from(game.count)).sum::<f64>()
            - penalty
    }

    fn gather(&self, products: impl FnMut(&Encounter) -> [f64; 3]) -> Sparse<'_> {
        Sparse::gather(&self.pairings, self.encounters, self.prior.clone(), products)
    }

    /// The information matrix and the gradient of the log-posterior.
    fn curvature(&self, values: &[f64]) -> (Sparse<'_>, Vec<f64>) {
        let mut gradient: Vec<f64> =
            (0..values.len()).map(|index| self.prior[index] * (self.centre[index] - values[index])).collect();
        let information = self.gather(|game| {
            let fit = self.fit(game, values);
            let count = f64::from(game.count);
            gradient[game.white as usize] += count * fit.by_gap;
            gradient[game.black as usize] -= count * fit.by_gap;
            gradient[values.len() - 1] += count * fit.by_advantage;
            [fit.weight, fit.cross_weight, fit.weight]
        });

        (information, gradient)
    }

    /// Solves for Newton's step by conjugate gradients, which needs no dense matrix.
    fn newton_step(&self, values: &[f64]) -> Vec<f64> {
        let (information, gradient) = self.curvature(values);
        let solver = Solver::new(&information, &self.order, &self.is_free);
        solver.solve(gradient.into_iter().map(|slope| [slope]).collect(), 1e-3).into_flattened()
    }

    /// The meat of the sandwich: the spread of the residuals, each made up for its `leverage`, and some doubt.
    fn spread(
        &self,
        values: &[f64],
        information: &Sparse,
        is_sweep: &[bool],
        leverage: impl Fn(usize, usize) -> f64,
    ) -> Sparse<'_> {
        let mut clusters = vec![0.0; values.len()];
        let mut spread = self.gather(|game| {
            let white = game.white as usize;
            let black = game.black as usize;
            for index in [white, black, values.len() - 1] {
                clusters[index] += f64::from(game.count);
            }
            let Fit { by_gap, by_advantage, weight, .. } = self.fit(game, values);
            let absorbed = (weight * leverage(white, black)).min(0.9);
            [by_gap * by_gap, by_gap * by_advantage, by_advantage * by_advantage]
                .map(|product| product / (1.0 - absorbed))
        });

        // A sweep leaves no residuals to learn the variance from.
        let share =
            |index: usize| if is_sweep.get(index) == Some(&true) { 1.0 } else { (DOUBT / clusters[index]).min(1.0) };
        for (index, ends) in self.pairings.ends.iter().enumerate() {
            let [first, second] = ends.map(|player| share(player as usize));
            spread.weights[index] += first.max(second) * information.weights[index];
        }
        let last = values.len() - 1;
        spread.own[last] += share(last) * (information.own[last] - self.prior[last]);
        spread
    }
}

enum Covariance {
    Exact(DMatrix<f64>),
    Sampled(Sketch),
}

/// Fitted ratings. A group without an anchor is centred on zero.
pub struct Ratings {
    values: Vec<f64>,
    covariance: Covariance,
    groups: Vec<usize>,
    is_anchored: Vec<bool>,
    is_sweep: Vec<bool>,
    has_advantage: bool,
}

impl Ratings {
    /// Rates `players` players. An encounter's two players must differ.
    pub fn fit(players: usize, encounters: &[Encounter], options: &RatingOptions) -> Ratings {
        let groups = groups(players, encounters);
        let mut anchor_sums = vec![(0.0, 0.0); players];
        for &(player, elo) in &options.anchors {
            let sum = &mut anchor_sums[groups[player as usize]];
            *sum = (sum.0 + elo / ELO_PER_LOGIT, sum.1 + 1.0);
        }

        let is_anchored: Vec<bool> = anchor_sums.iter().map(|sum| sum.1 > 0.0).collect();
        let has_advantage =
            options.advantage.is_none() && advantage_is_separable(players, encounters, &options.anchors);
        let centres = groups.iter().map(|&group| anchor_sums[group].0 / f64::max(anchor_sums[group].1, 1.0));
        let pairings = Pairings::new(players, encounters);
        let mut problem = Problem {
            encounters,
            order: pairings.order(),
            pairings,
            centre: centres.chain([options.advantage.unwrap_or(0.0) / ELO_PER_LOGIT]).collect(),
            prior: priors(players, encounters, options.prior).into_iter().chain([precision(ADVANTAGE_PRIOR)]).collect(),
            is_free: std::iter::repeat_n(true, players).chain([has_advantage]).collect(),
        };

        for &(player, elo) in &options.anchors {
            problem.centre[player as usize] = elo / ELO_PER_LOGIT;
            problem.is_free[player as usize] = false;
        }

        let mut values = problem.centre.clone();
        maximise(&mut values, |values| problem.log_posterior(values), |values| problem.newton_step(values));
        let covariance = Covariance::Exact(DMatrix::zeros(0, 0));
        let mut ratings =
            Ratings { values, covariance, groups, is_anchored, is_sweep: sweeps(players, encounters), has_advantage };
        ratings.covariance = ratings.sandwich(&problem);
        let mut values = std::mem::take(&mut ratings.values);
        ratings.centre(&mut values);
        Ratings { values, ..ratings }
    }

    /// Subtracts its mean from each group that has no anchor.
    fn centre(&self, values: &mut [f64]) {
        let mut sums = vec![(0.0, 0.0); self.groups.len()];
        for (&group, value) in self.groups.iter().zip(&*values) {
            sums[group] = (sums[group].0 + value, sums[group].1 + 1.0);
        }
        for (&group, value) in self.groups.iter().zip(values).filter(|(group, _)| !self.is_anchored[**group]) {
            *value -= sums[group].0 / sums[group].1;
        }
    }

    fn sandwich(&self, problem: &Problem) -> Covariance {
        let (information, _) = problem.curvature(&self.values);
        let size = self.values.len();
        let free = |index: usize| problem.is_free[index].then_some(index);
        let dense = || {
            let mut matrix = information.dense(size, free);
            for index in (0..size).filter(|&index| free(index).is_none()) {
                matrix[(index, index)] = 1.0;
            }
            matrix.cholesky().map(|factor| factor.inverse())
        };

        let Some(mut bread) = (self.groups.len() <= MAX_EXACT_PLAYERS).then(dense).flatten() else {
            let diagonal = information.diagonal();
            let inverse = |index: usize| free(index).map_or(0.0, |index| 1.0 / diagonal[index]);
            let spread = problem.spread(&self.values, &information, &self.is_sweep, |a, b| inverse(a) + inverse(b));
            let solver = Solver::new(&information, &problem.order, &problem.is_free);
            return Covariance::Sampled(Sketch::new(&solver, &spread, |errors| self.centre(errors)));
        };

        for index in (0..bread.nrows()).filter(|&index| !problem.is_free[index]) {
            bread[(index, index)] = 0.0;
        }
        let spread = problem.spread(&self.values, &information, &self.is_sweep, |a, b| {
            bread[(a, a)] + bread[(b, b)] - 2.0 * bread[(a, b)]
        });

        for column in bread.as_mut_slice().chunks_mut(self.values.len()) {
            self.centre(column);
        }
        Covariance::Exact(&bread * spread.dense(size, free) * bread.transpose())
    }

    /// The variance of one parameter, less another if that is given.
    fn variance(&self, a: usize, other: Option<usize>) -> f64 {
        match &self.covariance {
            Covariance::Exact(matrix) => matrix[(a, a)] + other.map_or(0.0, |b| matrix[(b, b)] - 2.0 * matrix[(a, b)]),
            Covariance::Sampled(sketch) => sketch.variance(a, other),
        }
    }

    /// A player's rating.
    pub fn rating(&self, player: usize) -> Estimate {
        Estimate::from_logits(self.values[player], self.variance(player, None))
    }

    /// How much stronger `a` is than `b`; `None` if neither games nor anchors link them.
    pub fn difference(&self, a: usize, b: usize) -> Option<Estimate> {
        let group_a = self.groups[a];
        let group_b = self.groups[b];
        let variance = self.variance(a, Some(b));
        let are_linked = group_a == group_b || (self.is_anchored[group_a] && self.is_anchored[group_b]);
        are_linked.then(|| Estimate::from_logits(self.values[a] - self.values[b], variance))
    }

    /// White's advantage, if it was estimated.
    pub fn advantage(&self) -> Option<Estimate> {
        self.has_advantage.then(|| self.rating(self.groups.len()))
    }

    /// A player's group of those that a chain of games links. Groups count from 0, largest first.
    pub fn group(&self, player: usize) -> usize {
        self.groups[player]
    }

    /// Whether a player won every game or lost every game, so that only the prior keeps the rating finite.
    pub fn is_sweep(&self, player: usize) -> bool {
        self.is_sweep[player]
    }

    /// Whether the covariance was sampled, because of the number of players. That leaves each margin a few percent off.
    pub fn is_approximate(&self) -> bool {
        matches!(self.covariance, Covariance::Sampled(_))
    }
}
