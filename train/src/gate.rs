//! The match that decides whether a candidate replaces the champion.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use assay_harness::lab::{Adjudication, Conditions, DrawRule, EngineSpec, Gate, Limits, Openings, Options, ResignRule};
use assay_rules::Variant;
use assay_stats::{EloModel, Sprt};

/// The test is of no gain against this many Elo, with errors of 5% either way.
const WANTED_GAIN: f64 = 25.0;
/// A candidate that has not passed after this many pairs has failed.
const MAX_PAIRS: u64 = 512;
const OPENING_PLIES: usize = 8;
/// A search that is cut off sooner than this may not have seen every move.
const LEAST_NODES: u64 = 300;
const ADJUDICATION: Adjudication = Adjudication {
    draw: Some(DrawRule { movenumber: 40, movecount: 5, score: 8 }),
    resign: Some(ResignRule { movecount: 3, score: 1000, twosided: true }),
    max_plies: Some(400),
    tablebases: None,
};

/// The gate between the `engine` with the candidate's options and with the champion's.
pub(crate) fn plan(
    engine: &(PathBuf, Vec<String>),
    variant: &'static Variant,
    [candidate, champion]: [Options; 2],
    nodes: u64,
    seed: u64,
) -> Result<Gate> {
    let limits = Limits::new(None, Some(nodes.max(LEAST_NODES)), None)?;
    let player = |name: &str, mut options: Options| {
        options.push(("Hash".into(), "1".into()));
        Arc::new(EngineSpec::new(name, engine.clone(), options, limits.clone()))
    };

    let players = vec![player("candidate", candidate), player("champion", champion)];
    let mut conditions = Conditions::new("assay gate", players, Openings::random(variant, OPENING_PLIES, seed)?);
    conditions.adjudication = ADJUDICATION;
    let test = Sprt::new([0.0, WANTED_GAIN], 0.05, 0.05, EloModel::Logistic).map_err(|error| anyhow!(error))?;
    Ok(Gate { conditions, test, most_pairs: MAX_PAIRS })
}
