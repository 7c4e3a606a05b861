//! What the games say about one dimension: a posterior over hills of many tops, widths, slants and tails.
//!
//! A parabola would put the top of a lopsided hill on its gentle side, and a free curve would follow the noise. An
//! average over many hills does neither, and includes the flat one of a number that does not matter.

use super::Dimension;
use crate::{Estimate, Z95};

/// The tops that are tried lie this many to each side of the centre, closer together near it.
const TOPS: i32 = 30;
/// How much narrower a hill is above its top than on average, each with its prior chance.
const SLANTS: [(f64, f64); 5] = [(0.5, 0.1), (0.71, 0.22), (1.0, 0.36), (1.41, 0.22), (2.0, 0.1)];
const TAILS: [(Tail, f64); 3] = [(Tail::Square, 0.5), (Tail::Straight, 0.25), (Tail::Level, 0.25)];
/// The steepnesses that are tried for each shape.
const STEEPNESSES: u32 = 8;
/// The prior density of the logarithm of the steepness: even over six powers of ten.
const STEEPNESS_DENSITY: f64 = 1.0 / 14.0;
/// The prior odds that a dimension does not matter.
const IDLE_ODDS: f64 = 0.4;
/// Comparisons from more steps away than this say nothing about the top.
const FARTHEST: f64 = 10.0;
/// How far, in Elo, the true curve may stray from any hill at one step from the centre. It grows with the cube.
const MISFIT: f64 = 0.1;
const CURVE_POINTS: u32 = 48;

/// How much better one coordinate did than another, in Elo.
#[derive(Clone, Copy)]
pub(super) struct Comparison {
    pub(super) ends: [f64; 2],
    pub(super) elo: f64,
    pub(super) variance: f64,
}

#[derive(Clone, Copy)]
enum Tail {
    Square,
    Straight,
    Level,
}

/// A hill of steepness 1, in steps from the centre.
#[derive(Clone, Copy)]
struct Shape {
    top: f64,
    slant: f64,
    tail: Tail,
}

impl Shape {
    fn loss(&self, place: f64) -> f64 {
        let distance = place - self.top;
        let square = (if distance > 0.0 { distance * self.slant } else { distance / self.slant }).powi(2);
        match self.tail {
            Tail::Square => square,
            Tail::Straight => (1.0 + 2.0 * square).sqrt() - 1.0,
            Tail::Level => square / (1.0 + square / 6.0),
        }
    }

    /// The root of the loss at a place if the top were at `top`, with the sign of the way there.
    fn root_loss(&self, top: f64, place: f64) -> f64 {
        Shape { top, ..*self }.loss(place).sqrt().copysign(top - place)
    }
}

/// A shape with the posterior's sums over its steepnesses: of the chance times the steepness, and times its square.
struct Weighed {
    shape: Shape,
    steepness: f64,
    square: f64,
}

/// Where a search stands in one dimension, in coordinates.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub(super) start: f64,
    pub(super) centre: f64,
    pub(super) step: f64,
}

impl Frame {
    fn place(&self, coordinate: f64) -> f64 {
        (coordinate - self.centre) / self.step
    }
}

pub(super) struct Hill {
    frame: Frame,
    shapes: Vec<Weighed>,
    /// The chance that the dimension does not matter.
    pub(super) idle: f64,
    /// What it says about the prior's `start_loss`: the sum, in the EM step for the scale of Student's t.
    pub(super) start_loss: f64,
}

/// What is known about one dimension, in its own values.
pub struct Profile {
    /// The ends of the values that the games cannot tell from the best.
    pub as_good: [f64; 2],
    /// What the best value gains over the start.
    pub worth: Estimate,
    /// Whether it seems to matter at all.
    pub matters: bool,
    /// Values over the range that was tried, each with its Elo against the best.
    pub curve: Vec<(f64, Estimate)>,
}

fn top_at(index: f64) -> f64 {
    0.4 * libm::sinh(0.14 * index)
}

/// The prior's distribution function of the signed root of the start's loss: Student's t with two degrees of freedom.
fn start_prior(root: f64, start_loss: f64) -> f64 {
    root / (2.0 * (2.0 * start_loss + root * root).sqrt())
}

/// The log-likelihood of a shape is `steepness * agreement - steepness² * information / 2`.
struct Likelihood {
    agreement: f64,
    information: f64,
}

impl Likelihood {
    /// Each comparison has its ends in steps, its Elo and its weight.
    fn of(shape: &Shape, comparisons: &[([f64; 2], f64, f64)]) -> Likelihood {
        let mut sums = Likelihood { agreement: 0.0, information: 1e-9 };
        for &([first, second], elo, weight) in comparisons {
            let expected = shape.loss(second) - shape.loss(first);
            sums.agreement += weight * expected * elo;
            sums.information += weight * expected * expected;
        }
        sums
    }

    fn best_steepness(&self) -> f64 {
        (self.agreement / self.information).max(0.0)
    }

    fn log_at(&self, steepness: f64) -> f64 {
        steepness * (self.agreement - steepness * self.information / 2.0)
    }

    /// Steepnesses that cover the likely ones, and the logarithm of the ratio between neighbours.
    fn steepnesses(&self) -> (impl Iterator<Item = f64>, f64) {
        let reach = 3.0 / self.information.sqrt();
        let most = self.best_steepness() + reach;
        let least = (self.best_steepness() - reach).max(most / 200.0);

        let spacing = libm::log(most / least) / f64::from(STEEPNESSES);
        let ratio = libm::exp(spacing);
        let all = std::iter::successors(Some(least * ratio.sqrt()), move |steepness| Some(steepness * ratio));
        (all.take(STEEPNESSES as usize), spacing)
    }
}

impl Hill {
    pub(super) fn flat(frame: Frame) -> Hill {
        Hill { frame, shapes: Vec::new(), idle: 1.0, start_loss: 0.0 }
    }

    /// `start_loss` is the Elo that a dimension's start is expected to cost.
    pub(super) fn fit(frame: Frame, comparisons: impl Iterator<Item = Comparison>, start_loss: f64) -> Hill {
        let near = comparisons.filter_map(|Comparison { ends, elo, variance }| {
            let ends = ends.map(|end| frame.place(end));
            let distance = ends[0].abs().max(ends[1].abs());
            (distance <= FARTHEST).then(|| (ends, elo, 1.0 / (variance + (MISFIT * distance.powi(3)).powi(2))))
        });
        let near: Vec<_> = near.collect();
        if near.is_empty() {
            return Hill::flat(frame);
        }

        let mut candidates = Vec::new();
        for index in (-TOPS..=TOPS).map(f64::from) {
            let [below, top, above] = [index - 0.5, index, index + 0.5].map(top_at);
            for (slant, slant_chance) in SLANTS {
                for (tail, tail_chance) in TAILS {
                    let shape = Shape { top, slant, tail };
                    candidates.push((shape, [below, above], slant_chance * tail_chance, Likelihood::of(&shape, &near)));
                }
            }
        }
        let peak = |likelihood: &Likelihood| likelihood.log_at(likelihood.best_steepness());
        let highest = candidates.iter().map(|candidate| peak(&candidate.3)).fold(0.0, f64::max);
        candidates.retain(|candidate| peak(&candidate.3) > highest - 15.0);

        let mut hill = Hill { idle: IDLE_ODDS * libm::exp(-highest), ..Hill::flat(frame) };
        let mut total = hill.idle;
        let start = frame.place(frame.start);
        for (shape, tops, shape_chance, likelihood) in candidates {
            let roots = tops.map(|top| shape.root_loss(top, start));
            let (steepnesses, spacing) = likelihood.steepnesses();
            let mut weighed = Weighed { shape, steepness: 0.0, square: 0.0 };

            for steepness in steepnesses {
                let [below, above] = roots.map(|root| start_prior(root * steepness.sqrt(), start_loss));
                let prior = shape_chance * (above - below).abs() * spacing * STEEPNESS_DENSITY;
                let chance = prior * libm::exp(likelihood.log_at(steepness) - highest);
                let loss = steepness * shape.loss(start);

                total += chance;
                weighed.steepness += chance * steepness;
                weighed.square += chance * steepness * steepness;
                hill.start_loss += chance * 3.0 * loss / (2.0 + loss / start_loss);
            }
            hill.shapes.push(weighed);
        }
        hill.normalised(total.max(f64::MIN_POSITIVE))
    }

    fn normalised(mut self, total: f64) -> Hill {
        self.idle /= total;
        self.start_loss /= total;
        for weighed in &mut self.shapes {
            weighed.steepness /= total;
            weighed.square /= total;
        }

        let sum: f64 = self.shapes.iter().map(|weighed| weighed.steepness).sum();
        self.shapes.retain(|weighed| weighed.steepness > 1e-5 * sum);
        self
    }

    /// The Elo that a coordinate is expected to lose against the top.
    pub(super) fn loss(&self, coordinate: f64) -> f64 {
        let place = self.frame.place(coordinate);
        self.shapes.iter().map(|weighed| weighed.steepness * weighed.shape.loss(place)).sum()
    }

    /// What a step to either side of a coordinate costs on average.
    pub(super) fn step_loss(&self, coordinate: f64, step: f64) -> f64 {
        self.loss(coordinate - step).midpoint(self.loss(coordinate + step)) - self.loss(coordinate)
    }

    /// How much better one coordinate is than another.
    pub(super) fn gain(&self, coordinate: f64, against: f64) -> Estimate {
        let [place, other] = [coordinate, against].map(|coordinate| self.frame.place(coordinate));
        let mut mean = 0.0;
        let mut square = 0.0;
        for weighed in &self.shapes {
            let gain = weighed.shape.loss(other) - weighed.shape.loss(place);
            mean += weighed.steepness * gain;
            square += weighed.square * gain * gain;
        }
        Estimate::new(mean, (square - mean * mean).max(0.0).sqrt())
    }

    /// The allowed coordinate with the least expected loss, at most `reach` steps from the centre.
    pub(super) fn best(&self, dimension: &Dimension, reach: f64) -> f64 {
        let Frame { centre, step, .. } = self.frame;
        let mut best = (self.loss(centre), centre);
        let mut spacing = reach * step / 4.0;
        for _ in 0..4 {
            let around = best.1;
            for offset in -4..=4 {
                let tried = (around + f64::from(offset) * spacing).clamp(centre - reach * step, centre + reach * step);
                let tried = dimension.snap(tried, step);
                let loss = self.loss(tried);
                if loss < best.0 {
                    best = (loss, tried);
                }
            }
            spacing /= 4.0;
        }
        best.1
    }

    /// `tried` has the ends of the coordinates that were played.
    pub(super) fn profile(&self, dimension: &Dimension, best: f64, tried: [f64; 2]) -> Profile {
        let Frame { start, step, .. } = self.frame;
        let low = tried[0].max(best - 4.0 * step).min(start).min(best);
        let high = tried[1].min(best + 4.0 * step).max(start).max(best);
        let between = |from: f64, to: f64, points: u32| {
            (0..=points).map(move |point| from + (to - from) * f64::from(point) / f64::from(points))
        };
        let value = |coordinate: f64| dimension.value(coordinate, step);
        let against_best = |coordinate: f64| self.gain(dimension.snap(coordinate, step), best);

        let last_as_good = |end: f64| {
            let is_as_good =
                |&coordinate: &f64| against_best(coordinate).elo() + against_best(coordinate).margin() >= 0.0;
            between(best, end, 4 * CURVE_POINTS).take_while(is_as_good).last().unwrap_or(best)
        };
        let mut curve: Vec<_> = between(low, high, CURVE_POINTS).map(|at| (value(at), against_best(at))).collect();
        curve.dedup_by_key(|point| point.0);

        let is_worse = |point: &(f64, Estimate)| point.1.elo() < -point.1.margin() / Z95;
        Profile {
            as_good: [low, high].map(|end| value(last_as_good(end))),
            worth: self.gain(best, start),
            matters: self.idle < 0.5 && curve.iter().any(is_worse),
            curve,
        }
    }
}
