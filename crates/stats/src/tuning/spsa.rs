//! Classic SPSA, with its constants as OpenBench and fishtest mean them.

use rand::Rng;

use super::hill::{Comparison, Frame, Hill, Profile};
use super::{Dimension, PairPoints, Search, generator, linear_elo};

/// The exponents by which the learning rate and the perturbation decay.
const ALPHA: f64 = 0.602;
const GAMMA: f64 = 0.101;
/// The share of the iterations that is added to each, to calm the first.
const A_RATIO: f64 = 0.1;
const USUAL_PAIRS: u64 = 8;
/// The comparisons that are kept of each dimension, for its curve.
const BLOCKS: u64 = 60;

/// One dimension's constants.
#[derive(Clone, Copy, Debug)]
pub struct SpsaStep {
    /// The perturbation in the last iteration.
    pub c_end: f64,
    /// The share of it that one game's win then moves the value by.
    pub r_end: f64,
    /// The perturbation in the first iteration. If it is given, `c_end` is what that decays to.
    pub c_first: Option<f64>,
}

impl SpsaStep {
    /// What OpenBench advises.
    pub fn advised(dimension: &Dimension) -> SpsaStep {
        SpsaStep { c_end: (dimension.max - dimension.min) / 20.0, r_end: 0.002, c_first: None }
    }
}

/// Sums over some pairs of the upper value, the lower, the upper one's Elo and its square; and their number.
#[derive(Clone, Copy, Default)]
struct Block {
    ends: [f64; 2],
    elo: f64,
    square: f64,
    pairs: f64,
}

struct Axis {
    dimension: Dimension,
    step: SpsaStep,
    value: f64,
    blocks: Vec<Block>,
}

pub struct Spsa {
    axes: Vec<Axis>,
    seed: u64,
    pairs: u64,
    /// The pairs after which the constants are those of the end.
    planned_pairs: u64,
    round_pairs: u64,
}

impl Spsa {
    /// It steps on the values themselves, whatever their scale.
    pub fn new(dimensions: &[(Dimension, SpsaStep)], seed: u64, planned_pairs: u64, round_pairs: Option<u64>) -> Spsa {
        let round_pairs = round_pairs.unwrap_or(USUAL_PAIRS);
        let decay = libm::pow(planned_pairs as f64 / round_pairs as f64, GAMMA);
        let axis = |&(dimension, step): &(Dimension, SpsaStep)| Axis {
            dimension: Dimension { is_logarithmic: false, ..dimension },
            value: dimension.start,
            blocks: Vec::new(),
            step: SpsaStep { c_end: step.c_first.map_or(step.c_end, |first| first / decay), ..step },
        };
        let axes = dimensions.iter().map(axis).collect();
        Spsa { axes, seed, pairs: 0, planned_pairs, round_pairs }
    }

    /// How many times larger than at the end the perturbation is now, and the learning rate.
    fn decays(&self) -> [f64; 2] {
        let iterations = self.planned_pairs as f64 / self.round_pairs as f64;
        let iteration = 1.0 + self.pairs as f64 / self.round_pairs as f64;
        let calm = A_RATIO * iterations;
        [libm::pow(iterations / iteration, GAMMA), libm::pow((calm + iterations) / (calm + iteration), ALPHA)]
    }

    /// For each dimension: how far the first set lies above the value, and a fraction by which whole numbers round.
    fn perturbations(&self, pair: u64) -> Vec<(f64, f64)> {
        let [growth, _] = self.decays();
        let mut random = generator(self.seed, pair);
        let perturb = |axis: &Axis| {
            let bits = random.next_u64();
            let size = (axis.step.c_end * growth).max(if axis.dimension.is_whole { 0.5 } else { 0.0 });
            (if bits & 1 == 1 { size } else { -size }, (bits >> 32) as f64 / 2f64.powi(32) - 0.5)
        };
        self.axes.iter().map(perturb).collect()
    }
}

impl Search for Spsa {
    fn round_pairs(&self) -> u64 {
        self.round_pairs
    }

    fn trial(&self, pair: u64) -> [Vec<f64>; 2] {
        let perturbations = self.perturbations(pair);
        [1.0, -1.0].map(|sign| {
            let value = |(axis, (offset, fraction)): (&Axis, &(f64, f64))| {
                let rounding = if axis.dimension.is_whole { *fraction } else { 0.0 };
                axis.dimension.value(axis.value + sign * offset + rounding, axis.step.c_end)
            };
            self.axes.iter().zip(&perturbations).map(value).collect()
        })
    }

    fn learn(&mut self, pairs: &[(u64, Option<PairPoints>)]) {
        let [_, rate] = self.decays();
        let block = (self.pairs * BLOCKS / self.planned_pairs.max(1)) as usize;
        let mut moves = vec![0.0; self.axes.len()];

        for (pair, points) in pairs.iter().filter_map(|&(pair, points)| Some((pair, points?))) {
            let net_wins = f64::from(points[0] + points[1]) - 2.0;
            for (index, (offset, _)) in self.perturbations(pair).into_iter().enumerate() {
                let Axis { dimension, step, value, blocks } = &mut self.axes[index];
                moves[index] += step.r_end * step.c_end.powi(2) * rate * net_wins / offset;

                blocks.resize(blocks.len().max(block + 1), Block::default());
                let sums = &mut blocks[block];
                sums.ends[0] += (*value + offset.abs()).min(dimension.max);
                sums.ends[1] += (*value - offset.abs()).max(dimension.min);
                sums.elo += linear_elo(points) * offset.signum();
                sums.square += linear_elo(points).powi(2);
                sums.pairs += 1.0;
            }
        }

        for (axis, change) in self.axes.iter_mut().zip(moves) {
            axis.value = (axis.value + change).clamp(axis.dimension.min, axis.dimension.max);
        }
        self.pairs += pairs.len() as u64;
    }

    fn narrow(&mut self, dimension: usize, [min, max]: [f64; 2]) {
        let axis = &mut self.axes[dimension];
        axis.dimension = Dimension { min, max, ..axis.dimension };
        axis.value = axis.value.clamp(min, max);
    }

    fn values(&self) -> Vec<f64> {
        self.axes.iter().map(|axis| axis.dimension.value(axis.value, axis.step.c_end)).collect()
    }

    fn profiles(&self) -> Vec<Profile> {
        let profile = |(axis, best): (&Axis, f64)| {
            let played = axis.blocks.iter().filter(|block| block.pairs > 0.0);
            let comparisons = played.map(|block| Comparison {
                ends: block.ends.map(|sum| sum / block.pairs),
                elo: block.elo / block.pairs,
                variance: (block.square + linear_elo([2, 2]).powi(2)) / (block.pairs + 1.0) / block.pairs,
            });
            let tried = comparisons
                .clone()
                .fold([best; 2], |ends, seen| [ends[0].min(seen.ends[1]), ends[1].max(seen.ends[0])]);

            let step = axis.step.c_end.max((tried[1] - tried[0]) / 4.0);
            let frame = Frame { start: axis.dimension.start, centre: best, step };
            Hill::fit(frame, comparisons, 1.0).profile(&axis.dimension, best, tried)
        };
        self.axes.iter().zip(self.values()).map(profile).collect()
    }
}

#[test]
fn a_first_perturbation_is_played_first_and_then_decays() {
    let dimension = Dimension { start: 500.0, min: 0.0, max: 1000.0, is_whole: false, is_logarithmic: false };
    let step = SpsaStep { c_first: Some(100.0), ..SpsaStep::advised(&dimension) };
    let mut spsa = Spsa::new(&[(dimension, step)], 1, 8000, None);
    assert!((spsa.perturbations(0)[0].0.abs() - 100.0).abs() < 1e-9);

    spsa.pairs = 7992;
    assert!((spsa.perturbations(0)[0].0.abs() - 100.0 / 1000f64.powf(GAMMA)).abs() < 1e-9);
}
