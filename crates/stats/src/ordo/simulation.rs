//! Errors, from how far the ratings move when all games are drawn again from the fit.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::{Belief, Fit, Meeting, Model, Standing, root};
use crate::normal_cdf;

/// How often the games are drawn for one simulation, until they connect the players.
const TRIES: usize = 100;

/// The fits of the simulations. Each method gives a standard deviation among them.
pub struct Spread(Vec<Fit>);

/// The standard errors in half of an interval that has this chance to hold.
pub fn errors_in(confidence: f64) -> f64 {
    root([0.0, 10.0], |errors| 2.0 * normal_cdf(errors) - 1.0 - confidence)
}

fn normal(rng: &mut Xoshiro256PlusPlus) -> f64 {
    (-2.0 * (1.0 - rng.random::<f64>()).ln()).sqrt() * (std::f64::consts::TAU * rng.random::<f64>()).cos()
}

impl Spread {
    fn of(&self, figure: impl Fn(&Fit) -> f64) -> f64 {
        let count = self.0.len() as f64;
        let mean = self.0.iter().map(&figure).sum::<f64>() / count;
        (self.0.iter().map(|fit| (figure(fit) - mean).powi(2)).sum::<f64>() / count).sqrt()
    }

    pub fn rating(&self, player: usize) -> f64 {
        self.of(|fit| fit.ratings[player])
    }

    pub fn lead(&self, player: usize, other: usize) -> f64 {
        self.of(|fit| fit.ratings[player] - fit.ratings[other])
    }

    pub fn advantage(&self) -> f64 {
        self.of(|fit| fit.advantage)
    }

    pub fn draw_rate(&self) -> f64 {
        self.of(|fit| fit.draw_rate)
    }

    /// Measures each rating from the pool's mean, and not from the anchors.
    pub fn centre(&mut self) {
        for fit in self.0.iter_mut() {
            fit.shift(-fit.mean(|standing| standing != Standing::NoGames));
        }
    }
}

impl Model {
    /// The model with each uncertain rating and lead drawn anew.
    fn redrawn(&self, rng: &mut Xoshiro256PlusPlus) -> Model {
        let mut model = self.clone();
        for belief in &mut model.ratings {
            if let Belief::About(mean, deviation) = belief {
                *mean += *deviation * normal(rng);
            }
        }
        for relation in model.relations.iter_mut() {
            relation.lead += relation.deviation * normal(rng);
        }
        model
    }

    fn replayed(&self, fit: &Fit, meetings: &[Meeting], rng: &mut Xoshiro256PlusPlus) -> Vec<Meeting> {
        let replay = |meeting: &Meeting| {
            let [loss, draw, _] = self.chances(fit.lead(meeting), fit.draw_rate);
            let mut results = [0; 3];
            for _ in 0..meeting.results.iter().sum::<u64>() {
                let luck: f64 = rng.random();
                results[usize::from(luck >= loss) + usize::from(luck >= loss + draw)] += 1;
            }
            Meeting { results, ..*meeting }
        };
        meetings.iter().map(replay).collect()
    }

    /// The same games and count give the same errors, on any number of threads.
    pub fn simulate(&self, fit: &Fit, meetings: &[Meeting], count: usize) -> Spread {
        let tries = if self.is_connected(meetings) { TRIES } else { 1 };
        let simulate = |number: usize| {
            let mut rng = Xoshiro256PlusPlus::seed_from_u64(number as u64);
            let mut games = self.replayed(fit, meetings, &mut rng);
            for _ in 1..tries {
                if self.is_connected(&games) {
                    break;
                }
                games = self.replayed(fit, meetings, &mut rng);
            }
            self.redrawn(&mut rng).fit(&games)
        };
        Spread((0..count).into_par_iter().map(simulate).collect())
    }
}
