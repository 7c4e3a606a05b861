//! The search of `assay optimize` against SPSA, in worlds whose truth is known.

use std::path::Path;
use std::time::Instant;

use assay_stats::tuning::{self, Climb, Search, Spsa, SpsaStep};

use crate::measure::{Target, amount, peak_memory, ratio};
use crate::worlds::{Kind, World};

const WORLDS: u64 = 40;
/// The games of the search and of its confirmation: 20,000 in all.
const GAMES: [u64; 2] = [17_000, 3_000];
const SPSA_GAMES: u64 = 80_000;
const KINDS: [(&str, Kind, usize); 5] = [
    ("6 parameters", Kind::Plain, 6),
    ("18 parameters", Kind::Plain, 18),
    ("100 parameters", Kind::Plain, 100),
    ("9 coupled parameters", Kind::Coupled, 9),
    ("12 parameters, some narrow", Kind::Narrow, 12),
];

struct Outcome {
    /// The Elo that the recommendation loses against the best values, and against the start.
    left: f64,
    harm: f64,
    /// Whether the gain's interval has the truth, if there was a confirmation.
    is_covered: Option<bool>,
}

fn optimize(world: &World, seed: u64) -> Outcome {
    let mut random = fastrand::Rng::with_seed(!seed);
    let mut search = Climb::new(&world.dimensions, seed, None);
    world.search(&mut search, GAMES[0], &mut random);

    let found = search.values();
    let start_loss = world.loss(&world.start());
    let gain = world.confirm(&found, GAMES[1], &mut random).estimate().unwrap();
    let left = if tuning::is_borne_out(gain) { world.loss(&found) } else { start_loss };
    let is_covered = (gain.elo() - (start_loss - world.loss(&found))).abs() <= gain.margin();
    Outcome { left, harm: left - start_loss, is_covered: (found != world.start()).then_some(is_covered) }
}

fn spsa_leaves(world: &World, seed: u64) -> f64 {
    let steps: Vec<_> = world.dimensions.iter().map(|dimension| (*dimension, SpsaStep::advised(dimension))).collect();
    let mut search = Spsa::new(&steps, seed, SPSA_GAMES / 2, None);
    world.search(&mut search, SPSA_GAMES, &mut fastrand::Rng::with_seed(!seed));
    world.loss(&search.values())
}

pub(crate) fn run(_: &Path) {
    // The simulated games and the curves are timed too, and memory is this process's peak from here on.
    std::fs::write("/proc/self/clear_refs", "5").unwrap();
    let world = World::new(Kind::Plain, 100, 0);
    let started = Instant::now();
    let mut search = Climb::new(&world.dimensions, 0, None);
    world.search(&mut search, 20_000, &mut fastrand::Rng::with_seed(1));
    std::hint::black_box((search.profiles(), search.couplings()));
    let share = 100.0 * started.elapsed().as_secs_f64() / (20_000.0 / 100.0);
    amount("Fitting 100 parameters, of a run at 100 games a second", share, "%", Target::AtMost(5.0));
    amount("Memory for that", peak_memory("self").unwrap(), " MB", Target::AtMost(200.0));

    let mut outcomes = Vec::new();
    let mut tuned_harm = f64::MIN;
    for (name, kind, parameters) in KINDS {
        let mut left = [0.0; 2];
        for seed in 1..=WORLDS {
            let world = World::new(kind, parameters, seed);
            let outcome = optimize(&world, seed);
            left[0] += outcome.left / WORLDS as f64;
            left[1] += spsa_leaves(&world, seed) / WORLDS as f64;
            outcomes.push(outcome);
            tuned_harm = tuned_harm.max(optimize(&world.already_tuned(), seed).harm);
        }
        ratio(
            &format!("Elo left after 20,000 games, {name}"),
            left[0],
            "SPSA, 80,000",
            left[1],
            "Elo",
            Target::AtMost(1.0),
        );
    }

    let harm = outcomes.iter().map(|outcome| outcome.harm).fold(0.0, f64::max);
    amount("The most that a recommendation loses against its start", harm, " Elo", Target::AtMost(2.0));
    amount("The same where the start is already the best", tuned_harm, " Elo", Target::AtMost(2.0));
    let covered: Vec<bool> = outcomes.iter().filter_map(|outcome| outcome.is_covered).collect();
    let coverage = 100.0 * covered.iter().filter(|&&is_covered| is_covered).count() as f64 / covered.len() as f64;
    amount("Intervals of the gain that cover the truth", coverage, "%", Target::Between(92.0, 98.0));
}
