//! The logistic model of factor effects and their synergies, with intervals clustered by game pair.

use std::collections::{BinaryHeap, HashSet};

use nalgebra::{DMatrix, DVector};

use crate::dense::{ridged, sandwich, separable};
use crate::encounter::{Fit, maximise};
use crate::{Encounter, Estimate, WEAK_PRIOR, precision};

/// The most factors in one model.
pub const MAX_FACTORS: usize = 40;
/// The most terms. It allows all pairs of 40 factors, and all triples of 18.
const MAX_TERMS: usize = 1000;
/// A random design needs this many encounters for each term before its intervals can be trusted.
const ENCOUNTERS_PER_TERM: u64 = 5;
/// How much a margin grows with the terms for each pair.
const OVERFIT: f64 = 1.3;
/// Encounters that are multiplied out at once.
const BLOCK: usize = 256;
/// The subsets that the search for the best ones looks at: all of them, up to 14 factors.
const SEARCHED_SUBSETS: usize = 1 << 14;

/// Games between agents whose factor levels are known.
#[derive(Clone, Copy)]
pub struct FactorData<'a> {
    pub factors: usize,
    /// For each player, a bit for each factor that is on.
    pub levels: &'a [u64],
    pub encounters: &'a [Encounter],
}

/// An effect, a synergy or a three-way term.
#[derive(Clone, Copy, Debug)]
pub struct Term {
    /// A bit for each of its factors.
    pub factors: u64,
    /// `None` if the games cannot separate it from other terms.
    pub estimate: Option<Estimate>,
}

/// A fitted model.
pub struct FactorModel {
    design: Design,
    /// Log-odds: the terms, then White's advantage.
    values: Vec<f64>,
    estimates: Vec<Option<Estimate>>,
}

/// The usual margin of an effect, for any number of pairs.
pub struct Forecast {
    margin_of_one_pair: f64,
    /// Of the model of effects alone, and of the whole one.
    terms: [usize; 2],
}

impl Forecast {
    pub fn margin(&self, pairs: u64) -> f64 {
        let has_synergies = self.terms[1] as u64 * ENCOUNTERS_PER_TERM <= pairs;
        let pairs = pairs.max(1) as f64;
        // A fit to few pairs makes the effects look larger, and the games more one-sided, than they are.
        let overfit = 1.0 + OVERFIT * self.terms[usize::from(has_synergies)] as f64 / pairs;
        self.margin_of_one_pair / pairs.sqrt() * overfit
    }
}

/// The terms of a model.
struct Design {
    factors: usize,
    /// The bits of each factor that has more than two levels. An agent has at most one of them, and they have no synergies.
    groups: Vec<u64>,
    terms: Vec<u64>,
}

/// The product of a term's factors, each coded as +½ when on and −½ when off.
#[inline]
fn code(term: u64, levels: u64) -> f64 {
    let size = 1.0 / (1u32 << term.count_ones()) as f64;
    if (term & !levels).count_ones().is_multiple_of(2) { size } else { -size }
}

impl Design {
    fn new(factors: usize, order: usize) -> Design {
        let mut terms = Vec::new();
        let mut newest = vec![0u64];
        for _ in 0..order {
            let wider =
                |&term: &u64| (64 - term.leading_zeros() as usize..factors).map(move |factor| term | 1 << factor);
            newest = newest.iter().flat_map(wider).collect();
            terms.extend(&newest);
        }
        Design { factors, groups: Vec::new(), terms }
    }

    fn with_groups(mut self, groups: &[u64]) -> Design {
        let grouped: u64 = groups.iter().sum();
        self.terms.retain(|term| term.count_ones() == 1 || term & grouped == 0);
        Design { groups: groups.into(), ..self }
    }

    /// A subset with one factor switched, and so without the other levels of that factor.
    fn switched(&self, levels: u64, factor: usize) -> u64 {
        let bit = 1 << factor;
        let rivals = self.groups.iter().find(|&group| group & bit != 0).map_or(0, |group| group & !bit);
        (levels ^ bit) & !rivals
    }

    fn strength(&self, values: &[f64], levels: u64) -> f64 {
        self.terms.iter().zip(values).map(|(&term, value)| code(term, levels) * value).sum()
    }

    fn fits(&self, data: FactorData, values: &[f64]) -> Vec<Fit> {
        let strengths: Vec<f64> = data.levels.iter().map(|&levels| self.strength(values, levels)).collect();
        let gap = |game: &Encounter| strengths[game.white as usize] - strengths[game.black as usize];
        data.encounters.iter().map(|game| game.fit(gap(game), values[self.terms.len()])).collect()
    }

    /// Sums a quadratic form over the encounters. `weights` gives each one's coefficients of gap × gap,
    /// gap × advantage and advantage × advantage, and of gap and advantage in a vector that is summed alongside.
    fn gather(&self, data: FactorData, weights: impl Fn(usize) -> [f64; 5]) -> (DMatrix<f64>, DVector<f64>) {
        let last = self.terms.len();
        let mut square = DMatrix::zeros(last, last);
        let mut cross = DVector::zeros(last);
        let mut linear = DVector::zeros(last);
        let mut corner = 0.0;
        let mut last_linear = 0.0;

        for (block, games) in data.encounters.chunks(BLOCK).enumerate() {
            let gaps = DMatrix::from_fn(last, games.len(), |term, game| {
                let side = |player: u32| code(self.terms[term], data.levels[player as usize]);
                side(games[game].white) - side(games[game].black)
            });

            let mut weighted = gaps.clone();
            for (index, game) in games.iter().enumerate() {
                let [gap_gap, gap_advantage, advantage_advantage, gap, advantage] =
                    weights(block * BLOCK + index).map(|weight| weight * f64::from(game.count));
                weighted.column_mut(index).scale_mut(gap_gap);
                cross.axpy(gap_advantage, &gaps.column(index), 1.0);
                linear.axpy(gap, &gaps.column(index), 1.0);
                corner += advantage_advantage;
                last_linear += advantage;
            }

            square.gemm(1.0, &weighted, &gaps.transpose(), 1.0);
        }
        let whole = DMatrix::from_fn(last + 1, last + 1, |row, column| match (row == last, column == last) {
            (false, false) => square[(row, column)],
            (true, true) => corner,
            _ => cross[row.min(column)],
        });

        (whole, linear.push(last_linear))
    }

    /// The information matrix and the gradient of the log-posterior.
    fn curvature(&self, data: FactorData, values: &[f64]) -> (DMatrix<f64>, DVector<f64>) {
        let fits = self.fits(data, values);
        let prior = precision(WEAK_PRIOR);
        let (information, gradient) = self.gather(data, |i| {
            [fits[i].weight, fits[i].cross_weight, fits[i].weight, fits[i].by_gap, fits[i].by_advantage]
        });
        (ridged(information, prior), gradient - DVector::from_column_slice(values) * prior)
    }

    fn solve(&self, data: FactorData) -> Vec<f64> {
        let log_posterior = |values: &[f64]| {
            let likelihood = self
                .fits(data, values)
                .into_iter()
                .zip(data.encounters)
                .map(|(fit, game)| fit.log_likelihood * f64::from(game.count));
            likelihood.sum::<f64>()
                - precision(WEAK_PRIOR) / 2.0 * values.iter().map(|value| value * value).sum::<f64>()
        };

        let mut values = vec![0.0; self.terms.len() + 1];
        maximise(&mut values, log_posterior, |values| {
            let (information, gradient) = self.curvature(data, values);
            information.cholesky().map_or_else(Vec::new, |factor| factor.solve(&gradient).data.into())
        });

        values
    }

    /// Which parameters the design determines.
    fn separable(&self, data: FactorData) -> Vec<bool> {
        let (gram, _) = self.gather(data, |index| {
            let game = &data.encounters[index];
            let (games, lopsided) = if game.second.is_some() { (2.0, 0.0) } else { (1.0, 1.0) };
            [games, lopsided, games, 0.0, 0.0].map(|weight| weight / f64::from(game.count))
        });
        separable(gram)
    }

    /// The sandwich estimate of each parameter's variance. Each encounter is one cluster, and a draw adds only as
    /// much variance as it really has.
    fn variances(&self, data: FactorData, values: &[f64]) -> Option<DVector<f64>> {
        let fits = self.fits(data, values);
        let information = self.curvature(data, values).0;
        let (spread, _) = self.gather(data, |i| {
            let Fit { by_gap, by_advantage, .. } = fits[i];
            [by_gap * by_gap, by_gap * by_advantage, by_advantage * by_advantage, 0.0, 0.0]
        });
        Some(sandwich(information, spread, data.clusters())?.diagonal())
    }
}

impl FactorData<'_> {
    fn clusters(&self) -> u64 {
        self.encounters.iter().map(|game| u64::from(game.count)).sum()
    }

    /// The highest order of terms, up to `wanted`, that fits within the limit on terms.
    pub fn possible_order(&self, wanted: usize) -> usize {
        (2..=wanted.min(3)).rev().find(|&order| Design::new(self.factors, order).terms.len() <= MAX_TERMS).unwrap_or(1)
    }

    /// The highest order, up to `wanted`, that a random design has games enough for. Leaving terms out of such a
    /// design does not bias the others.
    pub fn supported_order(&self, wanted: usize) -> usize {
        let is_supported = |&order: &usize| {
            Design::new(self.factors, order).terms.len() as u64 * ENCOUNTERS_PER_TERM <= self.clusters()
        };
        (2..=self.possible_order(wanted)).rev().find(is_supported).unwrap_or(1)
    }

    /// Fits terms of up to `order` factors: 1 for effects alone, 2 with synergies, 3 with three-way terms.
    pub fn fit(self, order: usize) -> FactorModel {
        self.fit_levels(order, &[])
    }

    /// From a trial, how precise the effects will be after more pairs, in a model of up to `order`.
    pub fn forecast(self, order: usize, groups: &[u64]) -> Option<Forecast> {
        let model = self.fit_levels(self.supported_order(order), groups);
        let margins = model.terms(1).map(|term| Some(term.estimate?.margin())).collect::<Option<Vec<f64>>>()?;

        let terms = [1, self.possible_order(order)]
            .map(|order| Design::new(self.factors, order).with_groups(groups).terms.len());
        let mut forecast = Forecast { margin_of_one_pair: 1.0, terms };
        forecast.margin_of_one_pair =
            margins.iter().sum::<f64>() / margins.len() as f64 / forecast.margin(self.clusters());
        Some(forecast)
    }

    /// Like [`FactorData::fit`], where each of the `groups` has the bits of one factor's further levels. Their effects
    /// are against its first level.
    pub fn fit_levels(self, order: usize, groups: &[u64]) -> FactorModel {
        let design = Design::new(self.factors, order).with_groups(groups);
        let values = design.solve(self);
        let variances = design.variances(self, &values);
        let estimate = |(index, separable): (usize, bool)| {
            Some(Estimate::from_logits(values[index], variances.as_ref().filter(|_| separable)?[index]))
        };
        let estimates = design.separable(self).into_iter().enumerate().map(estimate).collect();
        FactorModel { design, values, estimates }
    }

    /// The share of the variance of results that a model explains in a fifth of the pairings, after being fitted to
    /// the rest. The baseline knows only White's advantage.
    pub fn held_out_fit(self, order: usize) -> Option<f64> {
        let is_held_out = |game: &Encounter| {
            let a = self.levels[game.white as usize];
            let b = self.levels[game.black as usize];
            (a.min(b).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(a.max(b)).wrapping_mul(0xbf58_476d_1ce4_e5b9)
                >> 40)
                .is_multiple_of(5)
        };

        let (held_out, kept): (Vec<Encounter>, Vec<Encounter>) = self.encounters.iter().copied().partition(is_held_out);
        let held_out = FactorData { encounters: &held_out, ..self };
        let kept = FactorData { encounters: &kept, ..self };
        let squared_error = |order: usize| {
            let design = Design::new(self.factors, order);
            let fits = design.fits(held_out, &design.solve(kept));

            // Both derivatives are sums of the games' residuals, with and without a change of sign.
            let squares = |(fit, game): (Fit, &Encounter)| {
                (fit.by_gap.powi(2) + fit.by_advantage.powi(2)) / 2.0 * f64::from(game.count)
            };

            fits.into_iter().zip(held_out.encounters).map(squares).sum::<f64>()
        };
        (held_out.clusters().min(kept.clusters()) >= 20)
            .then(|| 1.0 - squared_error(order) / squared_error(0))
            .filter(|fit| fit.is_finite())
    }
}

impl FactorModel {
    /// The terms of this many factors.
    pub fn terms(&self, order: u32) -> impl Iterator<Item = Term> {
        let all = self.design.terms.iter().zip(&self.estimates).map(|(&factors, &estimate)| Term { factors, estimate });
        all.filter(move |term| term.factors.count_ones() == order)
    }

    /// White's advantage.
    pub fn advantage(&self) -> Option<Estimate> {
        self.estimates[self.design.terms.len()]
    }

    /// The least precise effect; `None` if any is undetermined.
    pub fn widest_effect(&self) -> Option<Estimate> {
        let effects = self.terms(1).map(|term| term.estimate).collect::<Option<Vec<_>>>()?;
        effects.into_iter().max_by(|a, b| a.margin().total_cmp(&b.margin()))
    }

    /// The predicted strength of a subset, in thousandths of an Elo, so that rounding errors decide no ranking.
    pub fn rank(&self, levels: u64) -> i64 {
        (self.design.strength(&self.values, levels) * crate::ELO_PER_LOGIT * 1000.0).round() as i64
    }

    /// The subsets that the model likes best, the best first.
    pub fn best_subsets(&self, count: usize) -> Vec<u64> {
        let gains = (0..self.design.factors).filter(|&factor| self.values[factor] > 0.0);
        let greedy = gains.fold(0, |levels, factor| self.design.switched(levels, factor));
        let mut seen = HashSet::from([greedy]);
        let mut frontier = BinaryHeap::from([(self.rank(greedy), greedy)]);
        let mut ranked = Vec::new();

        while let Some((rank, levels)) = frontier.pop() {
            ranked.push((rank, levels));
            for neighbour in (0..self.design.factors).map(|factor| self.design.switched(levels, factor)) {
                if seen.len() < SEARCHED_SUBSETS && seen.insert(neighbour) {
                    frontier.push((self.rank(neighbour), neighbour));
                }
            }
        }

        ranked.sort_unstable_by(|a, b| b.cmp(a));
        ranked.into_iter().take(count).map(|(_, levels)| levels).collect()
    }
}
