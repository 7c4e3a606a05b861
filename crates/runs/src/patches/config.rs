//! A patch test's settings as people write them, and as its folder stores them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use assay_common::text;
use assay_harness::builds::Repository;
use assay_harness::plan::MAX_GAMES;
use assay_stats::{EloModel, Sprt};
use serde::{Deserialize, Serialize};

use super::design::Set;
use super::method::Method;
use super::revisions::{self, Candidate, Patch};
use super::sides::{self, Network, SideOptions};
use crate::settings::{self, Catalogue, Common, Config, HasCommon, Scalar, SettingError, run_config, within};

/// With one of these keys, a file's top is an experiment's.
const EXPERIMENT_KEYS: [&str; 4] = ["test", "features", "factors", "design"];
const USUAL_ERROR_RATE: f64 = 0.05;
/// Options that take more letters than this do not serve as a name.
const LONGEST_NAME: usize = 40;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected gain, simplify or two numbers")]
pub(crate) enum Bounds {
    Numbers([f64; 2]),
    Text(String),
}

impl Bounds {
    pub(crate) fn hypotheses(&self) -> Result<[f64; 2], SettingError> {
        let text = match self {
            Bounds::Numbers(numbers) => return Ok(*numbers),
            Bounds::Text(text) => text.trim().to_lowercase(),
        };
        let numbers =
            text.trim_matches(['[', ']', '<', '>', '{', '}']).split(',').map(|number| number.trim().parse().ok());

        match (text.as_str(), &Vec::from_iter(numbers)[..]) {
            ("gain", _) => Ok([0.0, 5.0]),
            ("simplify", _) => Ok([-5.0, 0.0]),
            (_, &[Some(elo0), Some(elo1)]) => Ok([elo0, elo1]),
            _ => {
                let problem =
                    format!("bounds must be gain, simplify or two numbers such as 0,3, not '{}'", text::excerpt(&text));
                Err(SettingError::invalid("bounds", problem))
            }
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Model {
    #[default]
    Logistic,
    #[serde(alias = "normalised")]
    Normalized,
}

run_config! {
    /// The settings of `assay test`.
    pub struct TestConfig {
        /// As they were typed. They are stored as `patches`.
        revisions: Option<Vec<String>>,
        pub(super) base: Option<String>,
        pub(super) base_commit: Option<String>,
        bounds: Option<Bounds>,
        elo0: Option<f64>,
        elo1: Option<f64>,
        model: Option<Model>,
        alpha: Option<f64>,
        beta: Option<f64>,
        /// For each stage.
        max_games: Option<u64>,
        round_games: Option<u64>,
        second_tc: Option<Scalar>,
        second_nodes: Option<u64>,
        pub(crate) adjudicate: Option<bool>,
        merge: Option<bool>,
        pub(super) bench: Option<bool>,
        /// As they were typed. They are stored in `patches`, and as `network_of_base`.
        networks: Option<Vec<PathBuf>>,
        base_network: Option<PathBuf>,
        pub(super) network_of_base: Option<Network>,
        #[serde(default, skip_serializing_if = "SideOptions::is_empty")]
        pub(super) patch_options: SideOptions,
        #[serde(default, skip_serializing_if = "SideOptions::is_empty")]
        pub(super) base_options: SideOptions,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub(super) patches: Vec<Patch>,
    }
}

/// What a test takes from a file that also describes an experiment.
#[derive(Deserialize)]
struct SharedFile {
    format: Option<u32>,
    build: Option<String>,
    binary: Option<PathBuf>,
    build_seconds: Option<f64>,
    #[serde(default)]
    test: TestConfig,
}

impl Config for TestConfig {
    fn read(file: &Path) -> Result<TestConfig> {
        let keys: toml::Table = settings::load(file)?;
        if !EXPERIMENT_KEYS.iter().any(|key| keys.contains_key(*key)) {
            return settings::load(file);
        }

        let SharedFile { format, build, binary, build_seconds, test } = settings::load(file)?;
        Ok(TestConfig {
            format: test.format.or(format),
            build: test.build.or(build),
            binary: test.binary.or(binary),
            build_seconds: test.build_seconds.or(build_seconds),
            ..test
        })
    }

    fn anchor(&mut self, file: &Path) {
        for network in self.networks.iter_mut().flatten().chain(&mut self.base_network) {
            settings::anchor(network, file);
        }
    }

    fn give_way(keys: &mut toml::Table, new: &toml::Table) {
        let replaced = [
            ("bounds", "elo0"),
            ("bounds", "elo1"),
            ("second_tc", "second_nodes"),
            ("second_nodes", "second_tc"),
            ("revisions", "patches"),
            ("base", "base_commit"),
        ];
        for (key, old) in replaced {
            if new.contains_key(key) {
                keys.remove(old);
            }
        }
    }

    fn is_stored(&self) -> bool {
        !self.patches.is_empty()
    }
}

impl TestConfig {
    /// The settings that the repository around a folder keeps, if it has any.
    pub fn of_project(folder: &Path) -> Result<TestConfig> {
        let path = Repository::open(folder)?.root.join(crate::project::FILE);
        if path.is_file() { TestConfig::load(&path) } else { Ok(TestConfig::default()) }
    }

    pub fn repository(&self) -> &Path {
        self.repo.as_deref().unwrap_or(Path::new("."))
    }

    /// Checks the settings and fills in every default that decides the games.
    pub(super) fn resolve(mut self, catalogue: &Catalogue) -> Result<TestConfig> {
        if self.engine.as_ref().is_some_and(|engine| engine.cmd.is_some()) {
            let problem = "a test builds its engines, so it takes no engine.cmd; `binary` names what a build makes";
            return Err(SettingError::invalid("engine", problem).into());
        }
        let common = self
            .common()
            .with_stored_rules(<super::PatchTest as crate::Kind>::ABOUT.settings)
            .with_match_defaults()
            .resolved(None)?;
        let common = common.with_adjudication(self.adjudicate, catalogue)?;
        self = self.with_common(common);

        let [elo0, elo1] = self.bounds.take().unwrap_or(Bounds::Text("gain".into())).hypotheses()?;
        self.elo0.get_or_insert(elo0);
        self.elo1.get_or_insert(elo1);
        self.model.get_or_insert_default();
        self.alpha.get_or_insert(USUAL_ERROR_RATE);
        self.beta.get_or_insert(USUAL_ERROR_RATE);

        within("alpha", self.alpha, 1e-9, 0.4)?;
        within("beta", self.beta, 1e-9, 0.4)?;
        within("max_games", self.max_games, 2, MAX_GAMES)?;
        within("round_games", self.round_games, 2, 1_000_000)?;
        self.second_tc = self.second_tc.map(|tc| Scalar::Text(tc.to_string()));
        self.method()?;
        self.pin_revisions()?;
        Ok(self)
    }

    /// Whether the sides differ in more than their revisions.
    pub(super) fn has_sides(&self) -> bool {
        let has_network = self.networks.is_some() || self.patches.iter().any(|patch| patch.network.is_some());
        has_network
            || self.base_network.is_some()
            || self.network_of_base.is_some()
            || !self.patch_options.is_empty()
            || !self.base_options.is_empty()
    }

    /// Each revision, or the one revision with each network.
    fn candidates(&mut self, revisions: &[String], base: &str) -> Result<Vec<Candidate>, SettingError> {
        let networks = self.networks.take().unwrap_or_default();
        if networks.len() > 1 && revisions.len() > 1 {
            return Err(SettingError::invalid(
                "networks",
                "several networks are raced on one revision, and not on several",
            ));
        }

        let mut candidates = Vec::new();
        for revision in revisions {
            let candidate = |name: String, network| Candidate { name, revision: revision.clone(), network };
            for (file, name) in networks.iter().zip(sides::names(&networks)) {
                let name = if revision == base { name } else { format!("{revision} with {name}") };
                candidates.push(candidate(name.replace(" + ", "+"), Some(file.clone())));
            }

            let options = sides::in_words(&self.patch_options).replace(" + ", "+");
            let is_named_by_options = revision == base && (1..=LONGEST_NAME).contains(&options.len());
            if networks.is_empty() {
                candidates.push(candidate(if is_named_by_options { options } else { revision.clone() }, None));
            }
        }
        Ok(candidates)
    }

    /// Fails if a patch has the files, the network and the options of the base.
    fn check_sides_differ(&self, repository: &Repository) -> Result<()> {
        let shared = self.common().built_engine()?.options;
        let side = |commit: &str, own: &SideOptions, network: &Option<Network>| {
            let options =
                sides::options(&shared, own, None).into_iter().map(|(name, value)| (name.to_lowercase(), value));
            anyhow::Ok((
                repository.tree(commit)?,
                BTreeMap::from_iter(options),
                network.clone().map(|network| network.hash),
            ))
        };

        let [base_name, base_commit] = self.base();
        let base = side(base_commit, &self.base_options, &self.network_of_base)?;
        for Patch { name, commit, network, .. } in &self.patches {
            let is_base = side(commit, &self.patch_options, network)? == base;
            ensure!(
                !is_base,
                "{name} has the same files, options and network as the base, {base_name}, so it would play itself"
            );
        }
        Ok(())
    }

    /// Finds the commits of the base and the revisions, unless the settings are a folder's, which has them.
    fn pin_revisions(&mut self) -> Result<()> {
        let has_sides = self.has_sides();
        let typed = self.revisions.take();
        let stored = Vec::from_iter(self.patches.iter().map(|patch| patch.name.clone()));
        if typed.is_none() && self.base_commit.is_some() && self.networks.is_none() && self.base_network.is_none() {
            return Ok(revisions::check_names(&stored)?);
        }

        // With options or networks and no revision, both sides are the base, or else what is checked out.
        let mut names = typed.unwrap_or(if has_sides { Vec::new() } else { stored });
        if names.is_empty() && has_sides {
            names.push(self.base.get_or_insert("HEAD".into()).clone());
        }
        revisions::check_names(&names)?;

        let repository = Repository::open(self.repository())?;
        let base = repository.base(self.base.as_deref(), &names)?;
        let candidates = self.candidates(&names, &base.name)?;
        revisions::check_names(&Vec::from_iter(candidates.iter().map(|candidate| candidate.name.clone())))?;

        let merges = self.merge.take() != Some(false);
        self.patches = match has_sides {
            true => revisions::pin_rivals(&repository, &base, &candidates, merges, self.build.as_deref())?,
            false => revisions::pin(&repository, &base, &names, merges)?,
        };
        if let Some(file) = self.base_network.take() {
            self.network_of_base = Some(Network::pin(&file, &repository, &base.commit, self.build.as_deref())?);
        }

        self.base = Some(base.name);
        self.base_commit = Some(base.commit);
        self.repo = Some(repository.root.clone());
        if has_sides { self.check_sides_differ(&repository) } else { Ok(()) }
    }

    /// The common keys of each stage, which differ in their limit.
    pub(super) fn stages(&self) -> Result<Vec<Common>> {
        let mut stages = vec![self.common()];
        if self.second_tc.is_some() || self.second_nodes.is_some() {
            let second = Common { depth: None, nodes: self.second_nodes, tc: self.second_tc.clone(), ..self.common() };
            second.check_limit().context("second_tc and second_nodes")?;
            stages.push(second);
        }
        Ok(stages)
    }

    pub(super) fn method(&self) -> Result<Method> {
        let model = if self.is_normalized() { EloModel::Normalised } else { EloModel::Logistic };
        let [alpha, beta] = self.error_rates();
        Sprt::new(self.hypotheses(), alpha, beta, model).map_err(|error| SettingError::invalid("elo0", error))?;

        let place_of = |name: &String| self.patches.iter().position(|patch| patch.name == *name);
        let rivals = |patch: &Patch| Set::from_iter(patch.conflicts.iter().filter_map(place_of));
        Ok(Method {
            names: self.patches.iter().map(|patch| patch.name.clone()).collect(),
            conflicts: self.patches.iter().map(rivals).collect(),
            past: (0..self.patches.len()).filter(|&patch| self.patches[patch].is_past).collect(),
            hypotheses: self.hypotheses(),
            alpha,
            beta,
            model,
            stages: self.stages()?.len(),
            most_pairs: self.max_games.unwrap_or(MAX_GAMES).div_ceil(2),
            round_games: self.round_games,
        })
    }

    /// The start of the name of a folder that no setting names.
    pub(super) fn usual_name(&self) -> String {
        let names = Vec::from_iter(self.patches.iter().map(|patch| patch.name.as_str())).join("+");
        let plain = names.chars().map(|c| if c.is_ascii_alphanumeric() || c == '+' { c } else { '-' });
        let plain: String = plain.take(40).collect();
        let plain = Some(plain.trim_matches(['-', '+'])).filter(|plain| !plain.is_empty());
        plain.unwrap_or("work").into()
    }

    pub fn patches(&self) -> &[Patch] {
        &self.patches
    }

    /// The base's name and its commit.
    pub fn base(&self) -> [&str; 2] {
        [&self.base, &self.base_commit].map(|text| text.as_deref().unwrap_or_default())
    }

    pub fn hypotheses(&self) -> [f64; 2] {
        [self.elo0, self.elo1].map(Option::unwrap_or_default)
    }

    pub fn is_normalized(&self) -> bool {
        self.model == Some(Model::Normalized)
    }

    /// The chances of a wrong pass and of a wrong failure.
    pub fn error_rates(&self) -> [f64; 2] {
        [self.alpha, self.beta].map(|rate| rate.unwrap_or(USUAL_ERROR_RATE))
    }
}
