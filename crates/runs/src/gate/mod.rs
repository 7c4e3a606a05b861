//! A candidate against a champion: a gate, which ends at a verdict, and a measurement of so many pairs.

use std::path::PathBuf;

use anyhow::Result;
use assay_harness::plan::{Conditions, Halt, PairTally, Plan, Player, Rounds, Stage};
use assay_harness::record::{Manifest, RunFolder};
use assay_stats::Sprt;

use crate::settings;

/// Whether a candidate is stronger than a champion, by SPRT.
pub struct Gate {
    /// With the candidate and the champion as its engines.
    pub conditions: Conditions,
    pub test: Sprt,
    pub most_pairs: u64,
}

impl Plan for Gate {
    /// The candidate's results, and the verdict.
    type Findings = (PairTally, Option<bool>);

    fn conditions(&self) -> &Conditions {
        &self.conditions
    }

    fn play(&self, rounds: &mut dyn Rounds) -> Result<Self::Findings, Halt> {
        let players = [0, 1].map(|index| Player::of(&self.conditions.engines[index]));
        Stage::first("gate").play_sprt(rounds, &players, &self.test, self.most_pairs)
    }
}

/// By how much a candidate is stronger than a champion. Unlike a gate's, its figure owes nothing to when it stopped.
pub struct Measurement {
    /// With the candidate and the champion as its engines.
    pub conditions: Conditions,
    pub pairs: u64,
}

impl Plan for Measurement {
    /// The candidate's results.
    type Findings = PairTally;

    fn conditions(&self) -> &Conditions {
        &self.conditions
    }

    fn play(&self, rounds: &mut dyn Rounds) -> Result<PairTally, Halt> {
        let players = [0, 1].map(|index| Player::of(&self.conditions.engines[index]));
        let mut tally = PairTally::default();
        Stage::first("measurement").play_match(rounds, &players, self.pairs, &mut tally)?;
        Ok(tally)
    }
}

/// The folder at `path` as that of a gate or a measurement under these conditions.
pub fn gate_folder(conditions: &Conditions, path: PathBuf) -> Result<RunFolder> {
    let mut keys = toml::Table::new();
    keys.insert("format".into(), 1.into());
    keys.insert("variant".into(), conditions.variant.definition().into());
    keys.insert("limits".into(), conditions.engines[0].limits.to_string().into());
    keys.insert("seed".into(), conditions.openings.seed().to_string().into());
    keys.insert("id".into(), settings::fingerprint(&keys)?.into());

    let manifest = Manifest {
        file: "gate.toml",
        noun: "gate",
        settings: keys,
        decisive: Clone::clone,
        growing: &[],
        outputs: &[],
    };
    Ok(RunFolder { path, manifest })
}
