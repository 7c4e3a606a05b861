//! The match that decides whether a candidate replaces the champion.

use anyhow::{Result, anyhow};
use assay_rules::Color;
use assay_stats::{EloModel, Scores, Sprt};
use rayon::prelude::*;

use crate::games::Table;

/// The test is of no gain against this many Elo, with errors of 5% either way.
const WANTED_GAIN: f64 = 25.0;
/// Pairs between two looks at the test. It is fixed, so that the verdict does not depend on the number of cores.
const PAIRS_PER_LOOK: u32 = 32;
/// A candidate that has not passed after this many pairs has failed.
const MAX_PAIRS: u32 = 512;

/// Plays pairs until the SPRT ends. Gives the candidate's pentanomial counts and whether it passed.
pub(crate) fn run(table: &Table, [candidate, champion]: [&[(String, String)]; 2]) -> Result<([u64; 5], bool)> {
    let test = Sprt::new([0.0, WANTED_GAIN], 0.05, 0.05, EloModel::Logistic).map_err(|error| anyhow!(error))?;
    let pool = rayon::ThreadPoolBuilder::new().stack_size(assay_engine::STACK_BYTES).build()?;
    let play_pair = |number: u32| {
        let mut engines = [table.engine(champion)?, table.engine(candidate)?];
        let as_white = table.play(&mut engines, number).outcome.half_points(Color::White);
        engines.reverse();
        anyhow::Ok(as_white + table.play(&mut engines, number).outcome.half_points(Color::Black))
    };

    let mut counts = [0; 5];
    for first in (0..MAX_PAIRS).step_by(PAIRS_PER_LOOK as usize) {
        let pairs: Result<Vec<u8>> =
            pool.install(|| (first..first + PAIRS_PER_LOOK).into_par_iter().map(play_pair).collect());
        pairs?.into_iter().for_each(|half_points| counts[usize::from(half_points)] += 1);
        if let Some(passed) = test.verdict(&Scores::pairs(counts)) {
            return Ok((counts, passed));
        }
    }

    Ok((counts, false))
}
