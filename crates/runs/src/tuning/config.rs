//! A tuning's settings as people write them, and as its folder stores them.

use std::path::{Path, PathBuf};

use anyhow::Result;
use assay_harness::builds::Repository;
use assay_harness::plan::MAX_GAMES;
use serde::{Deserialize, Serialize};

use super::listing::{self, Listing};
use super::parameters::{self, Parameter, ParameterConfig};
use crate::settings::{self, Catalogue, Config, HasCommon, SettingError, run_config, within};

const USUAL_GAMES: u64 = 20_000;
/// Without `final_games`, the confirmation has this share of the search's games.
const FINAL_SHARE: u64 = 5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Method {
    #[default]
    Model,
    Spsa,
}

run_config! {
    /// The settings of `assay optimize`.
    pub struct TuningConfig {
        pub(super) method: Option<Method>,
        pub(super) games: Option<u64>,
        pub(super) final_games: Option<u64>,
        /// For SPSA: the games after which its steps are `c_end` and `r_end`.
        pub(super) planned_games: Option<u64>,
        pub(super) round_games: Option<u64>,
        adjudicate: Option<bool>,
        /// The engine is built from it, and from this commit once the run has begun.
        pub(super) revision: Option<String>,
        pub(super) commit: Option<String>,
        /// Names and patterns: a short way to write `parameters`.
        tune: Option<Vec<String>>,
        /// Another tuner's input, and its format once it has been read.
        pub(super) parameter_file: Option<PathBuf>,
        pub(super) listing: Option<Listing>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub(super) parameters: Vec<ParameterConfig>,
    }
}

impl Config for TuningConfig {
    fn anchor(&mut self, file: &Path) {
        if let Some(listing) = &mut self.parameter_file {
            settings::anchor(listing, file);
        }
    }

    fn give_way(keys: &mut toml::Table, new: &toml::Table) {
        if new.contains_key("revision") {
            keys.remove("commit");
        }
    }

    fn is_stored(&self) -> bool {
        let has_more = self.tune.is_some() || self.parameter_file.is_some();
        !has_more && self.stored_parameters().is_ok_and(|parameters| parameters.is_some())
    }
}

impl TuningConfig {
    /// Checks the settings and fills in every default but those that the engine has.
    pub(super) fn resolve(mut self, catalogue: &Catalogue) -> Result<TuningConfig> {
        let common = self
            .common()
            .with_stored_rules(<super::Tuning as crate::Kind>::ABOUT.settings)
            .with_match_defaults()
            .resolved(None)?;
        let common = common.with_adjudication(self.adjudicate, catalogue)?;
        self = self.with_common(common);

        let games = *self.games.get_or_insert(USUAL_GAMES);
        self.final_games.get_or_insert(games / FINAL_SHARE);
        self.planned_games = match self.method.get_or_insert_default() {
            Method::Model => None,
            Method::Spsa => Some(self.planned_games.unwrap_or(games)),
        };
        within("games", self.games, 2, MAX_GAMES)?;
        within("final_games", self.final_games, 0, MAX_GAMES)?;
        within("planned_games", self.planned_games, 2, MAX_GAMES)?;
        within("round_games", self.round_games, 2, 1_000_000)?;

        self.parameters.extend(self.tune.take().into_iter().flatten().map(ParameterConfig::named));
        if let Some(path) = self.parameter_file.take() {
            let (listing, parameters) = listing::read(&path)?;
            self.listing = Some(listing);
            self.parameters.extend(parameters);
        }
        if self.parameters.is_empty() {
            let problem = "name the options to tune: with --tune 'PATTERN', --parameters FILE or [[parameters]]";
            return Err(SettingError::invalid("parameters", problem).into());
        }

        self.pin_revision()?;
        Ok(self)
    }

    fn pin_revision(&mut self) -> Result<()> {
        let Some(revision) = &self.revision else { return Ok(()) };
        if self.engine.as_ref().is_some_and(|engine| engine.cmd.is_some()) {
            return Err(SettingError::invalid("revision", "give either a revision to build or an engine's cmd").into());
        } else if self.commit.is_some() {
            return Ok(());
        }

        let repository = Repository::open(self.repo.as_deref().unwrap_or(Path::new(".")))?;
        let project = crate::project::build_of(&repository)?;
        self.build = self.build.take().or(project.build);
        self.binary = self.binary.take().or(project.binary);
        self.commit = Some(repository.resolve(revision)?);
        self.repo = Some(repository.root);
        Ok(())
    }

    /// The parameters of a folder's settings, which were checked against the engine when the run began.
    pub(super) fn stored_parameters(&self) -> Result<Option<Vec<Parameter>>> {
        if self.id.is_none() { Ok(None) } else { parameters::of_stored(&self.parameters) }
    }
}
