//! An experiment's settings as people write them, and as its folder stores them with every default filled in.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use assay_rules::Variant;
use assay_stats::MAX_FACTORS;
use assay_text as text;
use serde::{Deserialize, Serialize};

use crate::openings::OpeningsConfig;
use crate::settings::{self, Scalar};
use crate::spec::Protocol;
use crate::store::MAX_GAMES;

const FORMAT: u32 = 1;
const LIMIT_KEYS: [&str; 3] = ["depth", "nodes", "tc"];

/// What the harness is told about assay's own engine. It reaches that engine through options like any other.
pub struct Catalogue {
    /// The program and its arguments.
    pub command: (PathBuf, Vec<String>),
    /// Turns a comma list into feature names, or says why it cannot be used in the variant.
    pub features: fn(&str, &Variant) -> Result<Vec<String>, String>,
    /// The options that, all switched off, leave plain alpha-beta.
    pub search_options: Vec<String>,
}

impl Catalogue {
    /// The options that make the engine an agent with just these features, if any are given, and with plain search.
    pub fn agent_options(&self, features: Option<&[String]>, is_plain: bool) -> Vec<(String, String)> {
        let list = features.map(|names| if names.is_empty() { "none".into() } else { names.join(",") });
        // The agent that has every feature must not turn into the network.
        let evaluation =
            list.into_iter().flat_map(|list| [("Features".into(), list), ("UseNN".into(), "false".into())]);
        let search = self.search_options.iter().filter(|_| is_plain).map(|option| (option.clone(), "false".into()));
        evaluation.chain(search).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Design {
    Factorial,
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
pub(super) enum Names {
    Many(Vec<String>),
    One(String),
}

/// An engine option with two levels. Without any, it is a check option.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Factor {
    pub(super) name: Option<String>,
    pub(super) option: String,
    pub(super) off: Option<Scalar>,
    pub(super) on: Option<Scalar>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct EngineConfig {
    /// Without one, the engine is assay's own.
    pub(super) cmd: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) args: Vec<String>,
    pub(super) dir: Option<PathBuf>,
    pub(super) proto: Option<Protocol>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) options: BTreeMap<String, Scalar>,
}

/// The settings of `assay run`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExperimentConfig {
    format: Option<u32>,
    /// The name of the run in its games' tags.
    pub(super) id: Option<String>,
    /// A name; once resolved, a [`Variant::definition`], which needs no file.
    pub(super) variant: Option<String>,
    variant_file: Option<PathBuf>,
    pub(super) features: Option<Names>,
    pub(super) weights: Option<String>,
    pub(super) search: Option<Search>,
    pub(super) design: Option<Design>,
    pub(super) depth: Option<u32>,
    pub(super) nodes: Option<u64>,
    pub(super) tc: Option<Scalar>,
    pub(super) games: Option<u64>,
    pub(super) precision: Option<f64>,
    pub(super) finalists: Option<usize>,
    pub(super) final_games: Option<u64>,
    pub(super) max_agents: Option<usize>,
    pub(super) max_plies: Option<usize>,
    pub(super) seed: Option<u32>,
    /// A fingerprint of the weights and openings files, so that a run is not resumed with others.
    inputs: Option<String>,
    pub(super) top_k: Option<usize>,
    pub(super) out: Option<PathBuf>,
    pub(super) workers: Option<usize>,
    pub(super) affinity: Option<bool>,
    pub(super) startup_seconds: Option<f64>,
    pub(super) stall_seconds: Option<f64>,
    pub(super) openings: Option<OpeningsConfig>,
    pub(super) engine: Option<EngineConfig>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) factors: Vec<Factor>,
}

fn within<T: PartialOrd + std::fmt::Display>(key: &str, value: Option<T>, low: T, high: T) -> Result<()> {
    match value {
        Some(value) if !(low <= value && value <= high) => bail!("{key} must be from {low} to {high}, not {value}"),
        _ => Ok(()),
    }
}

impl ExperimentConfig {
    /// Reads a config file. Its paths, but for `out`, count from its own folder.
    pub fn load(path: &Path) -> Result<ExperimentConfig> {
        let mut config: ExperimentConfig = settings::load(path)?;
        ensure!(
            config.format.is_none_or(|format| format == FORMAT),
            "{} is not of format {FORMAT}, the one that this version reads",
            path.display()
        );
        config.anchor_paths(path);
        Ok(config)
    }

    pub(super) fn anchor_paths(&mut self, path: &Path) {
        if let Some(mut file) = self.weights_file() {
            settings::anchor(&mut file, path);
            self.weights = Some(file.to_string_lossy().into());
        }

        let engine = self.engine.iter_mut().flat_map(|engine| {
            // A bare name is left for the search path, and a path with a `dir` counts from that.
            let command =
                engine.cmd.as_mut().filter(|command| command.components().count() > 1 && engine.dir.is_none());
            [command, engine.dir.as_mut()]
        });

        engine
            .chain(self.openings.iter_mut().map(|openings| openings.file.as_mut()))
            .chain([self.variant_file.as_mut()])
            .flatten()
            .for_each(|file| settings::anchor(file, path));
    }

    /// The config with some keys replaced, as flags do. One search limit replaces all the others.
    pub fn overridden(self, keys: &impl Serialize) -> Result<ExperimentConfig> {
        let mut table = toml::Table::try_from(self)?;
        let keys = toml::Table::try_from(keys)?;
        if LIMIT_KEYS.iter().any(|key| keys.contains_key(*key)) {
            table.retain(|key, _| !LIMIT_KEYS.contains(&key));
        }

        // `games` means another thing in the other design.
        if keys
            .get("design")
            .is_some_and(|design| table.get("design").map_or(design.as_str() != Some("factorial"), |old| old != design))
        {
            table.remove("games");
        }

        if keys.contains_key("variant_file") {
            table.remove("variant");
        }

        table.extend(keys);
        table.try_into().map_err(|error| anyhow!(settings::explain(&error)))
    }

    /// Whether it runs a program other than assay's own engine.
    pub fn names_an_engine(&self) -> bool {
        self.engine.as_ref().is_some_and(|engine| engine.cmd.is_some())
    }

    fn weights_file(&self) -> Option<PathBuf> {
        self.weights.as_deref().filter(|weights| !["equal", "tuned"].contains(weights)).map(PathBuf::from)
    }

    /// Checks the settings and fills in every default that decides the games.
    pub(super) fn resolve(mut self, catalogue: &Catalogue) -> Result<ExperimentConfig> {
        let variant = crate::choose_variant(self.variant.as_deref(), self.variant_file.take().as_deref())?;
        self.format = Some(FORMAT);
        self.variant = Some(variant.definition().into());
        self.resolve_factors(variant, catalogue)?;
        let design = *self.design.get_or_insert(Design::Factorial);

        match [self.depth.is_some(), self.nodes.is_some(), self.tc.is_some()]
            .into_iter()
            .filter(|&is_set| is_set)
            .count()
        {
            0 => self.depth = Some(2),
            1 => self.tc = self.tc.map(|tc| Scalar::Text(tc.to_string())),
            _ => bail!("only one of depth, nodes and tc may be set"),
        }

        let games = *self.games.get_or_insert(if design == Design::Factorial { 10_000 } else { 2 });
        if design == Design::Factorial {
            self.max_agents = None;
            self.finalists.get_or_insert(4);
            self.final_games.get_or_insert((games / 100).clamp(1, 100) * 2);
        } else {
            ensure!(self.precision.is_none(), "precision needs the factorial design");
            self.finalists = None;
            self.final_games = None;
            self.max_agents.get_or_insert(64);
        }

        self.max_plies.get_or_insert(300);
        self.seed.get_or_insert(1);
        self.top_k.get_or_insert(10);
        within("games", self.games, 1, MAX_GAMES)?;
        within("depth", self.depth, 1, 100)?;
        within("nodes", self.nodes, 1, 1 << 50)?;
        within("precision", self.precision, 0.5, 1000.0)?;
        within("finalists", self.finalists, 1, 100)?;
        within("final_games", self.final_games, 0, 10_000)?;
        within("max_agents", self.max_agents, 2, 4096)?;
        within("max_plies", self.max_plies, 1, 100_000)?;
        within("top_k", self.top_k, 1, 1_000_000)?;
        within("workers", self.workers, 1, crate::pool::MAX_WORKERS)?;
        self.resolve_files()?;
        Ok(self)
    }

    fn resolve_factors(&mut self, variant: &Variant, catalogue: &Catalogue) -> Result<()> {
        let is_foreign = self.names_an_engine();
        let list = match self.features.take() {
            Some(Names::Many(names)) => names.join(","),
            Some(Names::One(list)) => list,
            None if self.factors.is_empty() && !is_foreign => "classic".into(),
            None => String::new(),
        };

        let features = (catalogue.features)(&list, variant).map_err(|error| anyhow!(error))?;
        if !is_foreign || !features.is_empty() {
            self.weights.get_or_insert("equal".into());
            self.search.get_or_insert(Search::Plain);
        }

        let mut names = features.clone();
        let mut options: Vec<String> = features.iter().map(|feature| format!("Eval_{feature}")).collect();
        for factor in &mut self.factors {
            let words = factor
                .option
                .trim_start_matches("Search_")
                .trim_start_matches("Eval_")
                .split(|c: char| !c.is_ascii_alphanumeric());
            let name = factor.name.get_or_insert_with(|| {
                words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_").to_lowercase()
            });

            let is_plain = name.split('_').all(|word| {
                !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '.')
            });

            ensure!(
                is_plain && name.len() <= 60,
                "the factor name '{}' must be letters and digits, with single underscores between",
                text::excerpt(name)
            );
            if factor.off.is_none() && factor.on.is_none() {
                factor.off = Some(Scalar::Bool(false));
                factor.on = Some(Scalar::Bool(true));
            }

            ensure!(
                factor.off.is_some() && factor.on.is_some() && factor.off != factor.on,
                "factor {name} needs two different levels, off and on"
            );
            ensure!(
                !names.contains(name) && !options.iter().any(|option| option.eq_ignore_ascii_case(&factor.option)),
                "factor {name} is listed twice"
            );
            names.push(name.clone());
            options.push(factor.option.clone());
        }

        ensure!(
            (1..=MAX_FACTORS).contains(&names.len()),
            "an experiment needs from 1 to {MAX_FACTORS} features and factors, not {}",
            names.len()
        );
        self.features = Some(Names::Many(features));
        Ok(())
    }

    /// Makes paths absolute, so that the stored config works from anywhere, and fingerprints the files that it reads.
    fn resolve_files(&mut self) -> Result<()> {
        let mut weights = self.weights_file();
        let mut fingerprint = None;
        for path in [weights.as_mut(), self.openings.get_or_insert_default().file.as_mut()].into_iter().flatten() {
            let mut read = || {
                *path = path.canonicalize()?;
                let mut file = std::fs::File::open(&path)?;
                let mut block = Vec::new();
                while std::io::Read::read_to_end(&mut std::io::Read::take(&mut file, 1 << 20), &mut block)? > 0 {
                    fingerprint = Some(
                        fingerprint.unwrap_or(0u64).rotate_left(1)
                            ^ assay_files::fingerprint(&std::mem::take(&mut block)),
                    );
                }
                std::io::Result::Ok(())
            };

            read().with_context(|| format!("cannot read {}", path.display()))?;
        }
        self.inputs = fingerprint.map(|fingerprint| format!("{fingerprint:016x}"));
        self.weights = weights.map(|path| path.to_string_lossy().into()).or(self.weights.take());
        if let Some(engine) = &mut self.engine {
            let command = engine.cmd.as_mut().filter(|command| command.is_file() && engine.dir.is_none());

            for path in [command, engine.dir.as_mut()].into_iter().flatten() {
                *path = std::path::absolute(&path)?;
            }
        }

        Ok(())
    }

    /// The keys that decide the games. The rest may change when a run is resumed.
    pub(super) fn plan_keys(&self) -> Result<toml::Table> {
        let plan =
            ExperimentConfig { id: None, top_k: None, startup_seconds: None, stall_seconds: None, ..self.for_folder() };
        Ok(toml::Table::try_from(plan)?)
    }

    /// The config without what belongs to one machine.
    pub(super) fn for_folder(&self) -> ExperimentConfig {
        ExperimentConfig { out: None, workers: None, affinity: None, ..self.clone() }
    }
}
