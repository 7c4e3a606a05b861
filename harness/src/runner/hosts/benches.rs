//! What `bench` says of the players on one machine: whether a build is the same as another machine's, and how fast it is.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::builds::run_bench;
use crate::players::spec::EngineSpec;
use crate::stop::Stop;

/// A speed is the mean of up to so many turns, as far as the time allows.
const TURNS: usize = 3;
const SPEED_TIME: Duration = Duration::from_secs(5);

/// The counts of the programs that have been asked.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Counts(BTreeMap<PathBuf, Option<u64>>);

impl Counts {
    /// A build's count, if it gives the same one so many times.
    pub(super) fn of(&mut self, engine: &EngineSpec, times: usize, stop: &Stop) -> Result<Option<u64>> {
        let program = engine.identify(stop, &mut drop)?.program().to_owned();
        if let Some(&count) = self.0.get(&program) {
            return Ok(count);
        }

        let mut counts = Vec::new();
        for _ in 0..times {
            counts.push(run_bench(engine, stop)?.ok().map(|bench| bench.nodes));
        }
        let count = counts[0].filter(|_| counts.iter().all(|other| *other == counts[0]));
        self.0.insert(program, count);
        Ok(count)
    }
}

/// The nodes a second of a bench while so many run at once, as games will.
pub(super) fn speed(engine: &EngineSpec, at_once: usize, stop: &Stop) -> Result<Option<f64>> {
    let started = Instant::now();
    let mut speeds = Vec::new();
    while speeds.is_empty() || (speeds.len() < TURNS * at_once && started.elapsed() < SPEED_TIME) {
        let benches = std::thread::scope(|scope| {
            let threads = Vec::from_iter((0..at_once).map(|_| scope.spawn(|| run_bench(engine, stop))));
            Vec::from_iter(threads.into_iter().filter_map(|thread| thread.join().ok()))
        });
        for bench in benches {
            let Some(speed) = bench?.ok().and_then(|bench| bench.nodes_per_second) else { return Ok(None) };
            speeds.push(speed as f64);
        }
    }
    Ok(Some(speeds.iter().sum::<f64>() / speeds.len() as f64))
}
