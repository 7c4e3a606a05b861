//! A bisection's settings as people write them, and as its folder stores them.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use assay_harness::builds::Repository;
use assay_harness::plan::MAX_GAMES;
use serde::{Deserialize, Serialize};

use super::plan::Method;
use crate::patches::{Bounds, TestConfig};
use crate::settings::{Catalogue, Config, HasCommon, SettingError, run_config, within};

const USUAL_LOSS: f64 = 5.0;
const USUAL_ALPHA: f64 = 0.05;
const MOST_COMMITS: usize = 2000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Commit {
    pub(super) commit: String,
    pub(super) subject: String,
    /// The commits just before it that are left out, and so cannot be told from it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) skipped: Vec<String>,
}

run_config! {
    /// The settings of `assay test --bisect`.
    pub struct BisectionConfig {
        /// `GOOD..BAD`.
        pub(super) bisect: Option<String>,
        /// Revisions that are not built. They are stored in `commits`.
        skip: Option<Vec<String>>,
        /// The least Elo that count as a loss.
        pub(super) loss: Option<f64>,
        /// A test's way to say that: the width of its bounds.
        bounds: Option<Bounds>,
        elo0: Option<f64>,
        elo1: Option<f64>,
        pub(super) alpha: Option<f64>,
        max_games: Option<u64>,
        round_games: Option<u64>,
        adjudicate: Option<bool>,
        /// From the good one to the bad one.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub(super) commits: Vec<Commit>,
    }
}

impl Config for BisectionConfig {
    fn give_way(keys: &mut toml::Table, new: &toml::Table) {
        if new.contains_key("bisect") || new.contains_key("skip") {
            keys.remove("commits");
        }
    }

    fn is_stored(&self) -> bool {
        !self.commits.is_empty()
    }
}

impl BisectionConfig {
    /// The builds and the games of a repository's tests.
    pub fn like(test: &TestConfig) -> BisectionConfig {
        BisectionConfig { adjudicate: test.adjudicate, ..BisectionConfig::default() }.with_common(test.common())
    }

    pub(super) fn repository(&self) -> &Path {
        self.repo.as_deref().unwrap_or(Path::new("."))
    }

    /// Checks the settings and fills in every default that decides the games.
    pub(super) fn resolve(mut self, catalogue: &Catalogue) -> Result<BisectionConfig> {
        if self.engine.as_ref().is_some_and(|engine| engine.cmd.is_some()) {
            return Err(
                SettingError::invalid("engine", "a bisection builds its engines, so it takes no engine.cmd").into()
            );
        }
        let common = self.common().with_match_defaults().resolved(None)?;
        let common = common.with_adjudication(self.adjudicate, catalogue)?;
        self = self.with_common(common);

        let [elo0, elo1] = self.bounds.take().map_or(Ok([0.0, USUAL_LOSS]), |bounds| bounds.hypotheses())?;
        let width = self.elo1.take().unwrap_or(elo1) - self.elo0.take().unwrap_or(elo0);
        self.loss.get_or_insert(width);
        self.alpha.get_or_insert(USUAL_ALPHA);
        within("loss", self.loss, 0.5, 150.0)?;
        within("alpha", self.alpha, 1e-9, 0.4)?;
        within("max_games", self.max_games, 2, MAX_GAMES)?;
        within("round_games", self.round_games, 2, 1_000_000)?;

        if self.commits.is_empty() {
            self.pin_commits()?;
        }
        ensure!(
            (2..=MOST_COMMITS).contains(&self.commits.len()),
            "a bisection takes from 2 to {MOST_COMMITS} commits that differ, and not {}",
            self.commits.len()
        );
        Ok(self)
    }

    fn pin_commits(&mut self) -> Result<()> {
        let ends = self
            .bisect
            .as_deref()
            .and_then(|range| range.split_once(".."))
            .filter(|(good, bad)| !good.is_empty() && !bad.starts_with('.'));
        let (good, bad) = ends.context("--bisect takes GOOD..BAD, such as v2..main")?;
        let bad = if bad.is_empty() { "HEAD" } else { bad };

        let repository = Repository::open(self.repository())?;
        let [first, last] = [repository.resolve(good)?, repository.resolve(bad)?];
        repository.connect(&last, &first)?;
        ensure!(repository.contains(&last, &first), "{good} is not in the history of {bad}; the older one comes first");
        let skips = self.skip.iter().flatten().map(|name| repository.resolve(name)).collect::<Result<Vec<_>>>()?;
        ensure!(!skips.contains(&first) && !skips.contains(&last), "the ends of a bisection cannot be skipped");

        let line = repository.line_of_commits(&first, &last)?;
        ensure!(line.len() <= MOST_COMMITS, "a bisection takes at most {MOST_COMMITS} commits, and not {}", line.len());
        let mut skipped = Vec::new();
        for (commit, subject) in line {
            if skips.contains(&commit) {
                skipped.push(commit);
            } else {
                self.commits.push(Commit { commit, subject, skipped: std::mem::take(&mut skipped) });
            }
        }

        self.skip = None;
        self.repo = Some(repository.root);
        Ok(())
    }

    pub(super) fn method(&self) -> Method {
        Method {
            commits: self.commits.len(),
            least_loss: self.loss.unwrap_or(USUAL_LOSS),
            alpha: self.alpha.unwrap_or(USUAL_ALPHA),
            most_games: self.max_games.unwrap_or(MAX_GAMES),
            round_games: self.round_games,
        }
    }
}
