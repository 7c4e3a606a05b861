//! The model-based search.
//!
//! In every pair, each dimension compares two values two steps apart, around a middle that is the centre or a step to
//! either side of it. The directions are random, so every pair tells of every dimension's slope, and the middles tell
//! of its curvature. After a round each dimension's hill is fitted to all its comparisons. The centre moves to its top,
//! and the step becomes one that costs a few Elo: wide enough to be felt, and narrow enough for the games to stay even.

use rand::Rng;

use super::coupling::Couplings;
use super::hill::{Comparison, Frame, Hill, Profile};
use super::{Coupling, Dimension, PairPoints, Search, generator, linear_elo};
use crate::discoveries;

/// The Elo that a step should cost. A wider one is felt sooner, but leans harder on the shape of the hill.
const STEP_LOSS: f64 = 4.0;
/// The most that a step shrinks and grows by in one round.
const STEP_RATIOS: [f64; 2] = [0.25, 1.8];
/// The most steps that a centre moves in one round.
const REACH: f64 = 1.5;
/// A round adds this share of the pairs so far.
const ROUND_SHARE: u64 = 7;
/// A value leaves its start only for at least this much Elo.
const LEAST_GAIN: f64 = 0.03;
/// What a dimension's start is thought to cost before the games have said, in Elo.
const USUAL_START_LOSS: f64 = 1.5;
/// The standard deviation, in Elo, of a pair between equals that never draw.
const PAIR_DEVIATION: f64 = 246.0;

/// The search in one dimension.
struct Axis {
    dimension: Dimension,
    frame: Frame,
    hill: Hill,
    /// The ends of the coordinates that have been played.
    tried: [f64; 2],
    /// For each round, its centre and its comparisons.
    rounds: Vec<(f64, Vec<Comparison>)>,
}

impl Axis {
    fn new(dimension: Dimension) -> Axis {
        let start = dimension.coordinate(dimension.start);
        let frame = Frame { start, centre: start, step: dimension.first_step() };
        Axis { dimension, frame, hill: Hill::flat(frame), tried: [start; 2], rounds: Vec::new() }
    }

    /// The five values that a round plays, from two steps below the centre to two above.
    fn levels(&self) -> [f64; 5] {
        let Frame { centre, step, .. } = self.frame;
        [-2.0, -1.0, 0.0, 1.0, 2.0].map(|steps| self.dimension.value(centre + steps * step, step))
    }

    fn step_loss(&self) -> f64 {
        self.hill.step_loss(self.frame.centre, self.frame.step).max(0.0)
    }

    /// The best coordinate, or the start if leaving it gains nothing to speak of.
    fn choice(&self) -> f64 {
        let best = self.hill.best(&self.dimension, REACH);
        let start = self.frame.start;
        if self.hill.idle > 0.5 || self.hill.gain(best, start).elo() < LEAST_GAIN { start } else { best }
    }
}

pub struct Climb {
    axes: Vec<Axis>,
    /// Each axis's [`Axis::levels`].
    levels: Vec<[f64; 5]>,
    couplings: Couplings,
    start_loss: f64,
    seed: u64,
    pairs: u64,
    least_pairs: u64,
}

/// How much less a round's results show than the Elo between its players, since a score cannot pass 100%. The two
/// games of a pair agree only as far as the players differ.
fn damping(pairs: &[(u64, PairPoints)]) -> f64 {
    let agreement = |(_, points): &(u64, PairPoints)| (f64::from(points[0]) - 1.0) * (f64::from(points[1]) - 1.0);
    (1.0 - pairs.iter().map(agreement).sum::<f64>() / (pairs.len() as f64 + 10.0)).clamp(0.2, 1.0)
}

impl Climb {
    /// `least_pairs` is the size of the first rounds, if the usual one will not do.
    pub fn new(dimensions: &[Dimension], seed: u64, least_pairs: Option<u64>) -> Climb {
        let axes: Vec<Axis> = dimensions.iter().copied().map(Axis::new).collect();
        Climb {
            levels: axes.iter().map(Axis::levels).collect(),
            couplings: Couplings::new(axes.len()),
            start_loss: USUAL_START_LOSS,
            least_pairs: least_pairs.unwrap_or(32 + axes.len() as u64),
            pairs: 0,
            seed,
            axes,
        }
    }

    /// For each dimension, which of its levels the two sets of a pair have.
    fn design(&self, pair: u64) -> Vec<[usize; 2]> {
        let mut random = generator(self.seed, pair);
        let mut draw = || [[0, 2], [2, 0], [1, 3], [3, 1], [2, 4], [4, 2]][(random.next_u64() % 6) as usize];
        self.axes.iter().map(|_| draw()).collect()
    }

    /// Turns a round's results into comparisons in each dimension, and adds them to the couplings.
    fn measure(&mut self, pairs: &[(u64, PairPoints)]) {
        let coordinates = |(axis, levels): (&Axis, &[f64; 5])| levels.map(|value| axis.dimension.coordinate(value));
        let coordinates: Vec<[f64; 5]> = self.axes.iter().zip(&self.levels).map(coordinates).collect();
        let losses = |(axis, levels): (&Axis, &[f64; 5])| levels.map(|coordinate| axis.hill.loss(coordinate));
        let losses: Vec<[f64; 5]> = self.axes.iter().zip(&coordinates).map(losses).collect();

        // What the hills already explain is taken out, so that no dimension is noise to the others.
        let damping = damping(pairs);
        let surprise = |&(pair, points): &(u64, PairPoints)| {
            let design = self.design(pair);
            let expected = design.iter().zip(&losses).map(|(&[first, second], loss)| loss[second] - loss[first]);
            linear_elo(points) / damping - expected.sum::<f64>()
        };
        let surprises: Vec<f64> = pairs.iter().map(surprise).collect();
        let squares: f64 = surprises.iter().map(|surprise| surprise * surprise).sum();
        let variance = (squares + 10.0 * PAIR_DEVIATION.powi(2)) / (pairs.len() as f64 + 10.0);

        // For each dimension and middle: the pairs, and their surprises as the upper value saw them.
        let mut cells = vec![[(0.0, 0.0); 3]; self.axes.len()];
        for (&(pair, _), surprise) in pairs.iter().zip(surprises) {
            let design = self.design(pair);
            for (&[first, second], cells) in design.iter().zip(&mut cells) {
                let cell = &mut cells[first.min(second)];
                *cell = (cell.0 + 1.0, cell.1 + if first > second { surprise } else { -surprise });
            }

            let place = |index: usize, set: usize| {
                let Frame { centre, step, .. } = self.axes[index].frame;
                (coordinates[index][design[index][set]] - centre) / step
            };
            let places = [0, 1].map(|set| (0..design.len()).map(|index| place(index, set)).collect());
            self.couplings.add(&places, surprise, 1.0 / variance);
        }

        for (index, axis) in self.axes.iter_mut().enumerate() {
            let comparison = |(lower, &(count, sum)): (usize, &(f64, f64))| Comparison {
                ends: [coordinates[index][lower + 2], coordinates[index][lower]],
                elo: sum / count + losses[index][lower] - losses[index][lower + 2],
                variance: variance / count,
            };
            let played = cells[index].iter().enumerate().filter(|cell| cell.1.0 > 0.0).map(comparison);
            axis.rounds.push((axis.frame.centre, played.filter(|found| found.ends[0] != found.ends[1]).collect()));
            axis.tried = [axis.tried[0].min(coordinates[index][0]), axis.tried[1].max(coordinates[index][4])];
        }
    }

    /// Fits one dimension's hill where the others stand now. Earlier rounds saw it from where they stood then.
    fn fit(&self, index: usize, step_losses: &[f64]) -> Hill {
        let axis = &self.axes[index];
        let mut shifts = vec![(0.0, 0.0); axis.rounds.len()];
        for (other, neighbour) in self.axes.iter().enumerate().filter(|other| other.0 != index) {
            let (mean, variance) = self.couplings.believed(index, other, [step_losses[index], step_losses[other]]);
            for (shift, (centre, _)) in shifts.iter_mut().zip(&neighbour.rounds) {
                let moved = (neighbour.frame.centre - centre) / neighbour.frame.step;
                *shift = (shift.0 + mean * moved, shift.1 + variance * moved * moved);
            }
        }

        let comparisons = axis.rounds.iter().zip(shifts).flat_map(|((_, comparisons), (slope, doubt))| {
            comparisons.iter().map(move |&Comparison { ends, elo, variance }| {
                let steps = (ends[0] - ends[1]) / axis.frame.step;
                Comparison { ends, elo: elo + slope * steps, variance: variance + 3.0 * doubt * steps * steps }
            })
        });
        Hill::fit(axis.frame, comparisons, self.start_loss)
    }

    /// Moves each centre in turn to the top of its hill, and gives it a step of the right cost.
    fn advance(&mut self) {
        let step_losses: Vec<f64> = self.axes.iter().map(|axis| axis.step_loss().min(2.0 * STEP_LOSS)).collect();

        for index in 0..self.axes.len() {
            let hill = self.fit(index, &step_losses);
            let axis = &mut self.axes[index];
            axis.hill = hill;

            // A step that is far too wide cannot place the top.
            let choice = axis.choice();
            let Frame { centre, step, .. } = axis.frame;
            let ratio = (STEP_LOSS / axis.hill.step_loss(choice, step).max(1e-9)).sqrt();
            let centre = if ratio < 0.5 { centre } else { choice };

            let wider = step * ratio.clamp(STEP_RATIOS[0], STEP_RATIOS[1]);
            let next = wider.min(axis.dimension.width() / 3.0).max(axis.dimension.least_step(centre));
            axis.frame = Frame { centre, step: next, ..axis.frame };
            self.couplings.rescale(index, next / step);
        }

        // The dimensions tell each other how well the start was chosen.
        let losses: f64 = self.axes.iter().map(|axis| axis.hill.start_loss).sum();
        let active: f64 = self.axes.iter().map(|axis| 1.0 - axis.hill.idle).sum();
        self.start_loss = (losses + 0.5 * USUAL_START_LOSS) / (active + 0.5);
        self.levels = self.axes.iter().map(Axis::levels).collect();
    }
}

impl Search for Climb {
    fn round_pairs(&self) -> u64 {
        self.least_pairs.max(self.pairs / ROUND_SHARE)
    }

    fn trial(&self, pair: u64) -> [Vec<f64>; 2] {
        let design = self.design(pair);
        [0, 1].map(|set| design.iter().zip(&self.levels).map(|(chosen, levels)| levels[chosen[set]]).collect())
    }

    fn learn(&mut self, pairs: &[(u64, Option<PairPoints>)]) {
        self.pairs += pairs.len() as u64;
        let scored: Vec<_> = pairs.iter().filter_map(|&(pair, points)| Some((pair, points?))).collect();
        if !scored.is_empty() {
            self.measure(&scored);
            self.advance();
        }
    }

    fn narrow(&mut self, dimension: usize, [min, max]: [f64; 2]) {
        let axis = &mut self.axes[dimension];
        axis.dimension = Dimension { min, max, ..axis.dimension };
        axis.frame.centre = axis.dimension.snap(axis.frame.centre, axis.frame.step);
        self.levels[dimension] = axis.levels();
    }

    fn values(&self) -> Vec<f64> {
        let value = |Axis { dimension, frame, .. }: &Axis| {
            if frame.centre == frame.start { dimension.start } else { dimension.value(frame.centre, frame.step) }
        };
        self.axes.iter().map(value).collect()
    }

    fn profiles(&self) -> Vec<Profile> {
        self.axes.iter().map(|axis| axis.hill.profile(&axis.dimension, axis.frame.centre, axis.tried)).collect()
    }

    fn couplings(&self) -> Vec<Coupling> {
        let count = self.axes.len();
        let all: Vec<[usize; 2]> = (0..count).flat_map(|a| (a + 1..count).map(move |b| [a, b])).collect();
        let measured: Vec<_> = all.iter().map(|&[a, b]| Some(self.couplings.measured(a, b))).collect();

        let real = all.into_iter().zip(discoveries(&measured)).filter(|found| found.1);
        real.map(|([a, b], _)| Coupling { dimensions: [a, b], synergy: self.couplings.measured(a, b) }).collect()
    }
}
