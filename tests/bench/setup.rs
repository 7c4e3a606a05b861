//! What a Setup Chess campaign spends outside its engines.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use assay_common::Rng;
use assay_stats::Equilibrium;

use crate::measure::{ASSAY, Target, amount};

const LARGE_POOL: usize = 200;
/// The default number of games for two armies.
const GAMES_PER_CELL: usize = 8;

/// The clock ticks of a process that has ended and not yet been waited for: its own, and its children's.
fn ticks_at_exit(pid: u32) -> [f64; 2] {
    loop {
        let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
        let fields: Vec<&str> = stat.rsplit(") ").next().unwrap().split(' ').collect();
        if fields[0] == "Z" {
            return [11, 13]
                .map(|first| fields[first..first + 2].iter().map(|ticks| ticks.parse::<f64>().unwrap()).sum());
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub(crate) fn run(folder: &Path) {
    let line =
        "setup solve --pool champions classic wall --pairs 1 --rounds 1 --challengers 5 --screen-pairs 1 --out run";
    let started = Instant::now();
    let mut child = Command::new(ASSAY)
        .args(line.split(' '))
        .current_dir(folder)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let [own, engines] = ticks_at_exit(child.id());
    let seconds = started.elapsed().as_secs_f64();
    assert!(child.wait().unwrap().success());
    amount(
        "Engines' share of a campaign's CPU time",
        (1000.0 * engines / (own + engines)).floor() / 10.0,
        "%",
        Target::AtLeast(90.0),
    );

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
