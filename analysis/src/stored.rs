//! A `results.json`, read back as far as reports on several runs need it.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use assay_stats::Estimate;
use serde::Deserialize;

use crate::model::{Elo, FORMAT, Finding, Marginal, Synergy, Worth};

#[derive(Default, Deserialize)]
struct Conditions {
    variant: String,
    limits: Vec<String>,
}

#[derive(Deserialize)]
pub(crate) struct StoredStanding {
    pub(crate) features: Vec<String>,
    #[serde(flatten)]
    pub(crate) elo: Elo,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Stored {
    format: u32,
    summary: Conditions,
    pub(crate) games: u64,
    pub(crate) marginals: Vec<Marginal>,
    pub(crate) synergies: Vec<Synergy>,
    pub(crate) leaderboard: Vec<StoredStanding>,
    pub(crate) positions: Vec<Worth>,
}

impl Stored {
    /// Reads the file, or the one in a folder.
    pub(crate) fn load(path: &Path) -> Result<Stored> {
        let file = if path.is_dir() { path.join("results.json") } else { path.into() };
        let read =
            || anyhow::Ok(serde_json::from_reader::<_, Stored>(std::io::BufReader::new(std::fs::File::open(&file)?))?);
        let run = read().with_context(|| format!("cannot read {}", file.display()))?;
        ensure!(run.format <= FORMAT, "{} was written by a later version of assay", file.display());
        ensure!(!run.marginals.is_empty(), "{} has no effects to compare", file.display());
        Ok(run)
    }

    pub(crate) fn variant(&self) -> &str {
        &self.summary.variant
    }

    pub(crate) fn limits(&self) -> String {
        self.summary.limits.join(" ")
    }

    /// Every feature of some runs, once.
    pub(crate) fn features<'a>(runs: &[&'a Stored]) -> Vec<&'a str> {
        let mut seen = std::collections::HashSet::new();
        runs.iter()
            .flat_map(|run| &run.marginals)
            .map(|row| row.feature.as_str())
            .filter(|&feature| seen.insert(feature))
            .collect()
    }

    pub(crate) fn effect(&self, feature: &str) -> Option<Finding> {
        let row = self.marginals.iter().find(|row| row.feature == feature);
        row.map(|row| row.finding).filter(|finding| finding.elo.parts().is_some())
    }

    pub(crate) fn estimate(&self, feature: &str) -> Option<Estimate> {
        let (elo, margin) = self.effect(feature)?.elo.parts()?;
        Some(Estimate::new(elo, margin / Estimate::new(0.0, 1.0).margin()))
    }
}
