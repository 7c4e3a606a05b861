//! Openings that the engine makes itself, by OpenBench's `genfens`.

use std::time::Duration;

use anyhow::Result;
use assay_harness::Stop;
use assay_harness::builds::output_of;
use assay_harness::players::spec::EngineSpec;

/// They are asked for so many at a time, so that a longer run begins with the same ones.
pub(super) const LOT: u64 = 500;
/// The time for a call, and for each of its openings.
const PATIENCE: [Duration; 2] = [Duration::from_secs(10), Duration::from_secs(2)];

/// The FENs of one call. An engine that lacks the command gives none.
pub(super) fn ask(engine: &EngineSpec, count: u64, seed: u64, stop: &Stop) -> Result<Vec<String>> {
    let mut command = engine.identify(stop, &mut drop)?.command(&engine.args);
    command.args([&format!("genfens {count} seed {seed} book None"), "quit"]);

    let output = output_of(&mut command, PATIENCE[0] + PATIENCE[1] * count as u32, stop)?;
    let fens = output.lines().filter_map(|line| line.trim().strip_prefix("info string genfens "));
    Ok(fens.take(count as usize).map(|fen| fen.trim().to_owned()).collect())
}
