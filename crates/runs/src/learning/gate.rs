//! The matches that decide whether a candidate replaces the champion, and by how much it is better.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use assay_harness::Stop;
use assay_harness::game::adjudication::{Adjudication, DrawRule, ResignRule};
use assay_harness::game::clock::Limits;
use assay_harness::game::openings::Openings;
use assay_harness::plan::{Conditions, Plan, RunEvent};
use assay_harness::players::spec::{EngineSpec, Options};
use assay_harness::runner::{Runner, Session};
use assay_rules::Variant;
use assay_stats::{EloModel, Sprt};

use crate::gate::{Gate, gate_folder};

/// The test is of no gain against this many Elo, with errors of 5% either way.
pub(super) const WANTED_GAIN: f64 = 25.0;
/// No gate plays more pairs than this.
pub(super) const MAX_PAIRS: u64 = 512;
const OPENING_PLIES: usize = 8;
/// A busy machine keeps a process waiting for longer than a fast clock has left, and that says nothing of the player.
const TIME_MARGIN: Duration = Duration::from_millis(250);

/// Games between the `engine` with the candidate's options and with the champion's.
pub(super) fn conditions(
    engine: &(PathBuf, Vec<String>),
    variant: &'static Variant,
    [candidate, champion]: [Options; 2],
    limits: Limits,
    seed: u64,
) -> Result<Conditions> {
    let player = |name: &str, mut options: Options| {
        options.push(("Hash".into(), "1".into()));
        Arc::new(EngineSpec::new(name, engine.clone(), options, limits.clone()).with_margin(TIME_MARGIN))
    };

    let players = vec![player("candidate", candidate), player("champion", champion)];
    let mut conditions = Conditions::new("assay gate", players, Openings::random(variant, OPENING_PLIES, seed)?);
    conditions.adjudication = Adjudication {
        draw: Some(DrawRule { movenumber: 40, movecount: 5, score: 8 }),
        resign: Some(ResignRule { movecount: 3, score: 1000, twosided: true }),
        max_plies: Some(400),
        ..Adjudication::default()
    };
    Ok(conditions)
}

pub(super) fn plan(conditions: Conditions, most_pairs: u64) -> Result<Gate> {
    let test = Sprt::new([0.0, WANTED_GAIN], 0.05, 0.05, EloModel::Logistic)?;
    Ok(Gate { conditions, test, most_pairs })
}

/// Plays the games that a folder lacks.
pub(super) fn play<P: Plan>(
    plan: &P,
    folder: PathBuf,
    workers: usize,
    mut listener: impl FnMut(RunEvent) + Send,
) -> Result<P::Findings> {
    let conditions = plan.conditions();
    let ran = Runner::new(conditions, &Session::new(Some(workers), &Stop::default()), &mut listener)
        .run_in(plan, &gate_folder(conditions, folder)?)?;
    ran.findings.context("the gate did not come to its end")
}
