//! Simulated players whose strength is a known function of their numbers, for tests and the benchmark.
#![allow(dead_code)]

use assay_stats::Scores;
use assay_stats::tuning::{Dimension, Search};

/// The Elo that the start of a world loses.
pub(crate) const START_LOSS: f64 = 37.0;

/// The half points of a player who is `elo` stronger. Between equals half of the games are drawn, which gives the
/// ±4.9 Elo in 10,000 games of real matches.
pub(crate) fn half_points(elo: f64, random: &mut fastrand::Rng) -> u8 {
    let score = 1.0 / (1.0 + 10f64.powf(-elo / 400.0));
    let draw = 2.0 * score * (1.0 - score);
    let luck = random.f64();
    u8::from(luck < score + draw / 2.0) + u8::from(luck < score - draw / 2.0)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    /// A third of the parameters are idle, as in all kinds.
    Plain,
    /// Neighbours' best values depend on each other.
    Coupled,
    /// A quarter of the hills are ten times narrower.
    Narrow,
}

/// One parameter's hill: an exponential wall on one side and a straight slope on the other, or two parabolas.
struct Hill {
    top: f64,
    width: f64,
    slant: f64,
    is_smooth: bool,
}

impl Hill {
    /// The root of the loss, with the sign of the side.
    fn root_loss(&self, value: f64) -> f64 {
        let distance = (value - self.top) / self.width;
        if !self.is_smooth {
            return distance * (self.slant * distance.signum()).exp();
        }
        let bend = (self.slant * distance / 2.0).min(30.0);
        distance * if bend.abs() < 1e-6 { 1.0 } else { (2.0 * (bend.exp_m1() - bend)).sqrt() / bend.abs() }
    }
}

pub(crate) struct World {
    pub(crate) dimensions: Vec<Dimension>,
    hills: Vec<Option<Hill>>,
    coupling: f64,
    scale: f64,
}

impl World {
    /// Ranges of 1,000, with every start in the middle.
    pub(crate) fn new(kind: Kind, parameters: usize, seed: u64) -> World {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut between = |low: f64, high: f64| low + (high - low) * random.f64();
        let hill = |index: usize| {
            let narrowing = if kind == Kind::Narrow && index.is_multiple_of(4) { 10.0 } else { 1.0 };
            let top = 500.0 + between(-300.0, 300.0) / narrowing;
            let width = between(60.0, 140.0) / narrowing;
            let hill = Hill { top, width, slant: between(-0.6, 0.6), is_smooth: between(0.0, 1.0) < 0.5 };
            (index % 3 != 2).then_some(hill)
        };

        let dimension = Dimension { start: 500.0, min: 0.0, max: 1000.0, is_whole: true, is_logarithmic: false };
        let mut world = World {
            dimensions: vec![dimension; parameters],
            hills: (0..parameters).map(hill).collect(),
            coupling: if kind == Kind::Coupled { 0.7 } else { 0.0 },
            scale: 1.0,
        };
        world.scale = START_LOSS / world.loss(&world.start());
        world
    }

    /// The same world, started at its best.
    pub(crate) fn already_tuned(mut self) -> World {
        for (dimension, hill) in self.dimensions.iter_mut().zip(&self.hills) {
            dimension.start = hill.as_ref().map_or(dimension.start, |hill| hill.top.round());
        }
        self
    }

    pub(crate) fn start(&self) -> Vec<f64> {
        self.dimensions.iter().map(|dimension| dimension.start).collect()
    }

    /// The Elo that some values lose against the best.
    pub(crate) fn loss(&self, values: &[f64]) -> f64 {
        let root = |(hill, &value): (&Option<Hill>, &f64)| hill.as_ref().map_or(0.0, |hill| hill.root_loss(value));
        let roots: Vec<f64> = self.hills.iter().zip(values).map(root).collect();
        let alone: f64 = roots.iter().map(|root| root * root).sum();
        let together: f64 = roots.chunks_exact(3).map(|three| 2.0 * self.coupling * three[0] * three[1]).sum();
        self.scale * (alone + together)
    }

    fn pair(&self, [first, second]: &[Vec<f64>; 2], random: &mut fastrand::Rng) -> [u8; 2] {
        let lead = self.loss(second) - self.loss(first);
        [half_points(lead, random), half_points(lead, random)]
    }

    /// Runs a search for so many games.
    pub(crate) fn search(&self, search: &mut dyn Search, games: u64, random: &mut fastrand::Rng) {
        let mut done = 0;
        while done < games / 2 {
            let end = (done + search.round_pairs()).min(games / 2);
            let results: Vec<_> =
                (done..end).map(|pair| (pair, Some(self.pair(&search.trial(pair), random)))).collect();
            search.learn(&results);
            done = end;
        }
    }

    /// The results of some values against the start.
    pub(crate) fn confirm(&self, values: &[f64], games: u64, random: &mut fastrand::Rng) -> Scores {
        let sets = [values.to_vec(), self.start()];
        let mut pentanomial = [0; 5];
        for _ in 0..games / 2 {
            pentanomial[usize::from(self.pair(&sets, random).iter().sum::<u8>())] += 1;
        }
        Scores::pairs(pentanomial)
    }
}
