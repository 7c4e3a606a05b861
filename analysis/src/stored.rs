//! A `results.json`, read back as far as reports on several runs need it.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use assay_common::text;
use assay_stats::Estimate;
use serde::Deserialize;

use crate::model::{Direction, Elo, FORMAT, Finding, Marginal, Synergy, Worth};

#[derive(Default, Deserialize)]
struct Conditions {
    variant: String,
    limits: Vec<String>,
    #[serde(default)]
    screening_games: u64,
    #[serde(default)]
    apart_games: u64,
    #[serde(default)]
    check_games: u64,
}

#[derive(Deserialize)]
pub(crate) struct Finalist {
    name: String,
    pub(crate) features: Vec<String>,
}

#[derive(Deserialize)]
struct Meeting {
    a: String,
    b: String,
    #[serde(flatten)]
    elo: Elo,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Stored {
    format: u32,
    summary: Conditions,
    pub(crate) games: u64,
    pub(crate) marginals: Vec<Marginal>,
    pub(crate) synergies: Vec<Synergy>,
    leaderboard: Vec<Finalist>,
    head_to_head: Vec<Meeting>,
    pub(crate) positions: Vec<Worth>,
}

/// What the `results.json` in a folder is about.
pub fn stored_title(folder: &Path) -> Option<String> {
    let run = Stored::read(&folder.join("results.json")).ok()?;
    let subject = if run.marginals.is_empty() { "Ratings" } else { "What wins" };
    let games = text::counted(run.games, "game");
    Some(match run.variant() {
        "" => format!("Results by variant: {games}"),
        variant => format!("{subject} in {variant}: {games}"),
    })
}

/// Whether the results in a folder can be compared with others.
pub fn has_effects(folder: &Path) -> bool {
    Stored::load(folder).is_ok()
}

impl Stored {
    fn read(file: &Path) -> Result<Stored> {
        Ok(serde_json::from_reader(std::io::BufReader::new(std::fs::File::open(file)?))?)
    }

    /// Reads the file, or the one in a folder.
    pub(crate) fn load(path: &Path) -> Result<Stored> {
        let file = if path.is_dir() { path.join("results.json") } else { path.into() };
        let run = Stored::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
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

    /// Whether a feature has a real effect, and a player should want less of it.
    pub(crate) fn wants_less(&self, feature: &str) -> bool {
        let is_so = |row: &Marginal| row.finding.significant && row.direction == Some(Direction::Less);
        self.marginals.iter().any(|row| row.feature == feature && is_so(row))
    }

    pub(crate) fn synergy(&self, a: &str, b: &str) -> Option<Finding> {
        self.synergies.iter().find(|row| row.a == a && row.b == b).map(|row| row.finding)
    }

    /// A feature's effect here, less that in another run.
    pub(crate) fn change_from(&self, other: &Stored, feature: &str) -> Option<Estimate> {
        Some(self.effect(feature)?.elo.estimate()?.minus(other.effect(feature)?.elo.estimate()?))
    }

    /// The agents of the final, if there was one.
    pub(crate) fn finalists(&self) -> &[Finalist] {
        let Conditions { screening_games, apart_games, check_games, .. } = self.summary;
        if screening_games > 0 && screening_games + apart_games + check_games < self.games {
            &self.leaderboard
        } else {
            &[]
        }
    }

    /// An agent's strength, in Elo, by the screen's model alone.
    pub(crate) fn predicted(&self, agent: &Finalist) -> f64 {
        let level = |feature: &String| if agent.features.contains(feature) { 0.5 } else { -0.5 };
        let effects = self.marginals.iter().filter_map(|row| Some(row.finding.elo.elo? * level(&row.feature)));
        let synergies =
            self.synergies.iter().filter_map(|row| Some(row.finding.elo.elo? * level(&row.a) * level(&row.b)));
        effects.chain(synergies).sum()
    }

    /// How much stronger one agent was than another in the final.
    pub(crate) fn lead(&self, a: &Finalist, b: &Finalist) -> Option<Estimate> {
        let lead = |a: &Finalist, b: &Finalist| {
            self.head_to_head.iter().find(|row| row.a == a.name && row.b == b.name)?.elo.estimate()
        };
        lead(a, b).or_else(|| Some(Estimate::new(0.0, 0.0).minus(lead(b, a)?)))
    }
}
