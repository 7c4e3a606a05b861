//! What a Setup Chess campaign spends outside its engines.

use std::path::Path;
use std::time::Instant;

use assay_common::Rng;
use assay_stats::Equilibrium;

use crate::measure::{Target, amount, engines_share};

const LARGE_POOL: usize = 200;
/// The default number of games for two armies.
const GAMES_PER_CELL: usize = 8;

pub(crate) fn run(folder: &Path) {
    let line =
        "setup solve --pool champions classic wall --pairs 1 --rounds 1 --challengers 5 --screen-pairs 1 --out run";
    let (seconds, share) = engines_share(folder, line);
    amount("Engines' share of a campaign's CPU time", share, "%", Target::AtLeast(90.0));

    // Random scores give a mix of half the pool, which is the hardest kind to solve.
    let mut rng = Rng::new(1);
    let mut scores = vec![vec![0.5; LARGE_POOL]; LARGE_POOL];
    for (a, b) in (0..LARGE_POOL).flat_map(|a| (0..a).map(move |b| (a, b))) {
        scores[a][b] = rng.below(17) as f64 / 16.0;
        scores[b][a] = 1.0 - scores[a][b];
    }

    let started = Instant::now();
    Equilibrium::of(&scores)
        .unwrap()
        .doubt(&scores, &vec![vec![0.1; LARGE_POOL]; LARGE_POOL], 40, || rng.unit())
        .unwrap();
    let games = std::fs::read_to_string(folder.join("run/games.pgn")).unwrap().matches("[Event ").count();
    let filling = seconds / games as f64 * (LARGE_POOL * (LARGE_POOL - 1) / 2 * GAMES_PER_CELL) as f64;
    let share = (1000.0 * started.elapsed().as_secs_f64() / filling).ceil() / 10.0;
    amount(
        "Solving 200 armies with their intervals, of the time to fill their matrix",
        share,
        "%",
        Target::AtMost(1.0),
    );
}
