//! An experiment's settings as people write them, and as its folder stores them with every default filled in.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use assay_engine::{Definitions, Selection, Weights};
use assay_harness::builds::{Relation, Repository};
use assay_harness::plan::MAX_GAMES;
use assay_rules::Variant;
use serde::{Deserialize, Serialize};

use super::factors::FactorConfig;
use crate::features;
use crate::settings::{self, Common, Config, HasCommon, SettingError, run_config, within};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Design {
    #[default]
    Factorial,
    Mirror,
    #[serde(alias = "round_robin", alias = "roundrobin")]
    RoundRobin,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Search {
    Plain,
    Full,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a list of names, or one text with commas")]
enum Names {
    Many(Vec<String>),
    One(String),
}

/// The weights with which each agent's suit its own features.
const FITTED: &str = "fitted";
const USUAL_NODES: u64 = 400;
const USUAL_FIT_GAMES: u32 = 400;

/// How far a run goes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Extent {
    pub(super) games: u64,
    pub(super) precision: Option<f64>,
    pub(super) final_games: Option<u64>,
}

run_config! {
    /// The settings of `assay run`.
    pub struct ExperimentConfig {
        features: Option<Names>,
        feature_file: Option<PathBuf>,
        /// What that file and the weights define, on one line, so that the run needs neither's definitions again.
        pub(super) definitions: Option<String>,
        /// The features of a set that say nothing in the variant, each with the reason.
        pub(super) left_out: Option<BTreeMap<String, String>>,
        /// Of the self-play that the weights are fitted to, and of the stronger player.
        pub(super) fit_games: Option<u32>,
        pub(super) check_games: Option<u64>,
        pub(super) weights: Option<String>,
        pub(super) search: Option<Search>,
        pub(super) design: Option<Design>,
        games: Option<u64>,
        pub(super) precision: Option<f64>,
        pub(super) finalists: Option<usize>,
        final_games: Option<u64>,
        pub(super) max_agents: Option<usize>,
        pub(super) top_k: Option<usize>,
        /// The games that it was told to end at, if it had begun later pairs.
        pub(super) ended_at: Option<u64>,
        /// What revisions are changes to, and its commit when the run began.
        base: Option<String>,
        pub(super) base_commit: Option<String>,
        /// The settings of `assay test`, which may share the file.
        test: Option<toml::Table>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub(super) factors: Vec<FactorConfig>,
        /// How far the run went before each time that it was extended.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub(super) earlier: Vec<Extent>,
    }
}

impl Config for ExperimentConfig {
    fn anchor(&mut self, file: &Path) {
        if let Some(path) = self.feature_file.as_mut().filter(|path| *path != Path::new(Definitions::LIBRARY)) {
            settings::anchor(path, file);
        }
        if let Some(mut weights) = self.weights_file() {
            Common::relocate(self.origin.as_deref(), &mut weights, file);
            self.weights = Some(weights.to_string_lossy().into());
        }
    }

    /// `games` means another thing in a round robin.
    fn give_way(keys: &mut toml::Table, new: &toml::Table) {
        let is_round_robin = |keys: &toml::Table| {
            keys.get("design").is_some_and(|design| design.clone().try_into() == Ok(Design::RoundRobin))
        };
        if new.contains_key("design") && is_round_robin(new) != is_round_robin(keys) {
            keys.remove("games");
        }
    }
}

impl ExperimentConfig {
    pub(super) fn anchored(mut self, file: &Path) -> ExperimentConfig {
        self.anchor(file);
        let common = self.common().anchored(file);
        self.with_common(common)
    }

    /// Whether it runs a program other than assay's own engine.
    pub fn names_an_engine(&self) -> bool {
        self.has_revisions() || self.engine.as_ref().is_some_and(|engine| engine.cmd.is_some())
    }

    fn has_revisions(&self) -> bool {
        self.factors.iter().any(|factor| factor.revision.is_some())
    }

    fn weights_file(&self) -> Option<PathBuf> {
        self.weights.as_deref().filter(|weights| !["equal", "tuned", FITTED].contains(weights)).map(PathBuf::from)
    }

    /// Whether our engine may find a network that goes with the weights.
    pub(super) fn weights_have_a_network(&self) -> bool {
        let has_one =
            |path: PathBuf| crate::settings::load::<toml::Table>(&path).is_ok_and(|keys| keys.contains_key("network"));
        self.weights.as_deref() == Some("tuned") || self.weights_file().is_some_and(has_one)
    }

    /// Whether it measures features of our engine, and not only factors.
    fn asks_for_features(&self) -> bool {
        match &self.features {
            Some(Names::Many(names)) => !names.is_empty(),
            Some(Names::One(list)) => !["", "none"].contains(&list.trim()),
            None => self.factors.is_empty() || self.feature_file.is_some(),
        }
    }

    pub(super) fn is_fitted(&self) -> bool {
        self.weights.as_deref() == Some(FITTED)
    }

    /// The keys with what their defaults were before weights were fitted, by which a run from then is known.
    pub(super) fn with_former_defaults(mut self) -> ExperimentConfig {
        if self.asks_for_features() && !self.names_an_engine() {
            self.features.get_or_insert(Names::One("classic".into()));
            self.weights.get_or_insert("equal".into());
            self.search.get_or_insert(Search::Plain);
            if !self.common().has_limit() {
                self.depth = Some(2);
            }
        }
        self
    }

    fn defined(&self) -> Result<Definitions> {
        Ok(self.definitions.as_deref().map(Definitions::load).transpose()?.unwrap_or_default())
    }

    /// The features of a resolved config, with their definitions.
    pub(super) fn selection(&self) -> Result<Selection> {
        Ok(Selection::parse(&self.feature_names().join(","), &self.defined()?)?)
    }

    /// The features of a resolved config.
    pub(super) fn feature_names(&self) -> &[String] {
        if let Some(Names::Many(names)) = &self.features { names } else { &[] }
    }

    pub(super) fn extent(&self) -> Extent {
        Extent { games: self.games.unwrap_or_default(), precision: self.precision, final_games: self.final_games }
    }

    pub(super) fn set_extent(&mut self, extent: Extent) {
        self.games = Some(extent.games);
        self.precision = extent.precision;
        self.final_games = extent.final_games;
    }

    /// Checks the settings and fills in every default that decides the games.
    pub(super) fn resolve(mut self) -> Result<ExperimentConfig> {
        if self.asks_for_features() && !self.names_an_engine() && !self.is_stored() {
            let has_own_weights =
                self.common().option("Weights").is_some() || self.factors.iter().any(FactorConfig::sets_weights);
            self.weights.get_or_insert(if has_own_weights { "tuned" } else { FITTED }.into());
            if *self.search.get_or_insert(Search::Full) == Search::Full {
                self = self.clone().with_common(self.common().with_short_searches(USUAL_NODES));
            }
            self.features.get_or_insert(Names::One(features::DEFAULT.into()));
        }
        if !self.common().has_limit() {
            self.depth = Some(2);
        }
        self.test = None;

        let mut weights = self.weights_file();
        let common = self
            .common()
            .with_stored_rules(<super::Experiment as crate::Kind>::ABOUT.settings)
            .resolved(weights.as_mut())?
            .with_judge();
        let variant = common.rules()?;
        self = self.with_common(common);
        if let Some(path) = weights {
            self.weights = Some(path.to_string_lossy().into());
        }

        self.resolve_definitions(variant).map_err(|error| SettingError::invalid("feature_file", error))?;
        self.resolve_features(variant)?;
        self.factors.iter_mut().try_for_each(FactorConfig::resolve)?;
        self.resolve_revisions()?;
        self.resolve_design()?;
        Ok(self)
    }

    fn resolve_design(&mut self) -> Result<(), SettingError> {
        let design = *self.design.get_or_insert_default();
        let games = *self.games.get_or_insert(match design {
            Design::Factorial if self.weights.as_deref() == Some(FITTED) => 4_000,
            Design::Factorial => 10_000,
            Design::Mirror if self.weights.as_deref() == Some(FITTED) => 2_000,
            Design::Mirror => 5_000,
            Design::RoundRobin => 2,
        });

        if design != Design::RoundRobin {
            self.max_agents = None;
            self.finalists.get_or_insert(4);
            self.final_games.get_or_insert((games / 100).clamp(1, 100) * 2);
            within("check_games", self.check_games, 0, MAX_GAMES)?;
        } else if self.precision.is_some() {
            return Err(SettingError::invalid(
                "precision",
                "precision needs the factorial design, or the mirrored one",
            ));
        } else {
            self.finalists = None;
            self.final_games = None;
            self.max_agents.get_or_insert(64);
        }
        self.top_k.get_or_insert(10);

        for extent in self.earlier.iter().chain([&self.extent()]) {
            within("games", Some(extent.games), 1, MAX_GAMES)?;
            within("precision", extent.precision, 0.5, 1000.0)?;
            within("final_games", extent.final_games, 0, 10_000)?;
        }
        within("finalists", self.finalists, 1, 100)?;
        within("max_agents", self.max_agents, 2, 4096)?;
        within("top_k", self.top_k, 1, 1_000_000)
    }

    fn resolve_definitions(&mut self, variant: &'static Variant) -> Result<()> {
        let mut defined = match self.feature_file.take() {
            Some(file) => features::definitions(Some(&file), Some(variant))?,
            None => self.defined()?.in_variant(variant)?,
        };

        // The engine names what is wrong with a weights file.
        if let Some(Ok(weights)) = self.weights_file().map(|path| Weights::load(&path)) {
            for definition in weights.definitions().iter() {
                defined.add(definition.clone())?;
            }
        }
        self.definitions = (!defined.is_empty()).then(|| defined.to_line());
        Ok(())
    }

    fn resolve_features(&mut self, variant: &'static Variant) -> Result<(), SettingError> {
        let is_foreign = self.names_an_engine();
        let list = match self.features.take() {
            Some(Names::Many(names)) => names.join(","),
            Some(Names::One(list)) => list,
            None if self.factors.is_empty() && !is_foreign => "classic".into(),
            None => String::new(),
        };

        let selected =
            self.defined().and_then(|defined| features::select_telling(&list, variant, &defined, self.is_fitted()));
        let (selection, left_out) = selected.map_err(|error| SettingError::invalid("features", error))?;
        let features = selection.names();
        if !left_out.is_empty() {
            self.left_out = Some(left_out);
        }

        if !self.is_fitted() {
            self.fit_games = None;
        } else if features.is_empty()
            || self.common().option("Weights").is_some()
            || self.factors.iter().any(FactorConfig::sets_weights)
        {
            return Err(SettingError::invalid(
                "weights",
                "fitted weights need features, and no other setting of Weights",
            ));
        } else {
            within("fit_games", Some(*self.fit_games.get_or_insert(USUAL_FIT_GAMES)), 4, 20_000)?;
        }

        if !is_foreign || !features.is_empty() {
            self.weights.get_or_insert("equal".into());
            self.search.get_or_insert(Search::Plain);
        } else if self.search == Some(Search::Plain) {
            return Err(SettingError::invalid("search", "search = \"plain\" is only for assay's own engine"));
        }
        self.features = Some(Names::Many(features));
        Ok(())
    }

    /// Pins each revision to its commit, unless that has been done.
    fn resolve_revisions(&mut self) -> Result<()> {
        if !self.has_revisions() {
            // These keys are then for `assay test` alone.
            self.build = None;
            self.binary = None;
            self.base = None;
            return Ok(());
        } else if self.base_commit.is_some()
            && self.factors.iter().all(|factor| factor.revision.is_some() == factor.commit.is_some())
        {
            return Ok(());
        }

        let repository = Repository::open(self.repo.as_deref().unwrap_or(Path::new(".")))?;
        let names = Vec::from_iter(self.factors.iter().filter_map(|factor| factor.revision.clone()));
        let base = repository.base(self.base.as_deref(), &names)?;
        let mut pinned: Vec<(&String, String)> = Vec::new();
        for (factor, name) in self.factors.iter_mut().filter(|factor| factor.revision.is_some()).zip(&names) {
            let commit = repository.resolve(name)?;
            if matches!(repository.relation(&base, name, &commit)?, Relation::Past(_)) {
                ensure!(
                    names.len() == 1,
                    "{name} is from the past of {}, so no other revision can be merged with it",
                    base.name
                );
            } else {
                repository.merged_alone(&base, name, &commit)?;
            }
            for (other, other_commit) in &pinned {
                let is_nested = repository.share_work(&base.commit, &commit, other_commit);
                ensure!(
                    !is_nested,
                    "{name} and {other} share commits, so they cannot be switched apart; `assay test` takes them"
                );
            }
            factor.commit = Some(commit.clone());
            pinned.push((name, commit));
        }

        self.base_commit = Some(base.commit);
        self.base = Some(base.name);
        self.repo = Some(repository.root);
        Ok(())
    }

    /// The name of a new run. It names the usual folder too, so for the same settings it may never change.
    pub(super) fn fresh_id(&self) -> Result<String> {
        let common = self.common().for_folder(Path::new(""));
        let common = Common {
            id: None,
            origin: None,
            startup_seconds: None,
            stall_seconds: None,
            build_seconds: None,
            ..common
        };
        let plan = ExperimentConfig { top_k: None, ..self.clone() }.with_common(common);
        settings::fingerprint(&toml::Table::try_from(plan)?)
    }
}
