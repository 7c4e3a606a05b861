//! The flags and values that several commands take.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
pub(crate) use assay_harness::record::parse_shard as shard;
use assay_invent::Model;
use assay_rules::Variant;
use serde_json::json;

/// The flags that limit each move. At most one may be given.
#[derive(clap::Args, serde::Serialize)]
pub(crate) struct Limit {
    /// Plies for each move
    #[arg(long, value_name = "N", group = "limit")]
    pub(crate) depth: Option<u32>,
    /// Nodes for each move
    #[arg(long, value_name = "N", group = "limit")]
    pub(crate) nodes: Option<u64>,
    /// A time control, such as 1+0.01
    #[arg(long, value_name = "T", group = "limit")]
    pub(crate) tc: Option<String>,
}

/// The flags that choose a variant.
#[derive(clap::Args, serde::Serialize)]
pub(crate) struct Rules {
    /// See `assay variants`. Where one is needed, it is chess or the rule file's only variant unless given
    #[arg(long)]
    variant: Option<String>,
    /// A rule file, in the format of Fairy-Stockfish's variants.ini
    #[arg(long, value_name = "FILE")]
    variant_file: Option<PathBuf>,
}

impl Rules {
    pub(crate) fn variant(&self) -> anyhow::Result<&'static Variant> {
        Ok(assay_runs::settings::choose_variant(self.variant.as_deref(), self.variant_file.as_deref())?)
    }

    /// Every variant of the rule file, unless a flag picks one.
    pub(crate) fn sections(&self) -> anyhow::Result<Vec<&'static Variant>> {
        let Some(path) = self.variant_file.as_ref().filter(|_| self.variant.is_none()) else { return Ok(Vec::new()) };
        Ok(assay_rules::RuleFile::load(path)?.playable())
    }

    /// The variant, if a flag names one.
    pub(crate) fn given(&self) -> anyhow::Result<Option<&'static Variant>> {
        (self.variant.is_some() || self.variant_file.is_some()).then(|| self.variant()).transpose()
    }
}

/// The flags that every run with a config takes. Each field is the config's key of the same name.
#[derive(clap::Args, serde::Serialize)]
pub(crate) struct RunFlags {
    /// A book of openings: EPD, PGN or Polyglot
    #[arg(long, value_name = "FILE")]
    #[serde(serialize_with = "as_openings", skip_serializing_if = "Option::is_none")]
    openings: Option<PathBuf>,
    /// Refuse a book that has an unusable opening
    #[arg(long)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    strict: bool,
    /// [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// The run's folder [default: one named after the settings]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Games at once [default: as many as the cores hold, or 1 in each Slurm job]
    #[arg(long, value_name = "N", value_parser = workers)]
    workers: Option<usize>,
    /// Do not keep each worker and its engines on one core
    #[arg(long = "no-affinity", action = clap::ArgAction::SetFalse)]
    #[serde(skip_serializing_if = "Clone::clone")]
    affinity: bool,
    /// Resume although an engine or one of its files has changed, and pool the games
    #[arg(long)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    accept_changes: bool,
}

impl RunFlags {
    /// Takes `--out` away if it names a file with one of some extensions, and not a folder.
    pub(crate) fn take_out_file(&mut self, extensions: &[&str]) -> Option<PathBuf> {
        let is_file = |path: &mut PathBuf| {
            path.extension().is_some_and(|own| extensions.iter().any(|other| own.eq_ignore_ascii_case(other)))
        };
        self.out.take_if(is_file)
    }
}

/// The flags of a run in which one engine plays itself. Each field but the first two is the config's key of its name.
#[derive(clap::Args, serde::Serialize)]
pub(crate) struct SelfPlayFlags {
    /// The engine's program [default: assay's own]
    #[arg(long, value_name = "PROGRAM")]
    #[serde(skip)]
    engine: Option<PathBuf>,
    /// One of its options, such as Hash=16
    #[arg(long = "option", value_name = "NAME=VALUE", value_parser = option)]
    #[serde(skip)]
    options: Vec<(String, String)>,
    #[command(flatten)]
    #[serde(flatten)]
    rules: Rules,
    #[command(flatten)]
    #[serde(flatten)]
    limit: Limit,
    /// Longer games are cut off as draws [default: 5000]
    #[arg(long, value_name = "N")]
    max_plies: Option<usize>,
    #[command(flatten)]
    #[serde(flatten)]
    pub(crate) run: RunFlags,
}

impl SelfPlayFlags {
    pub(crate) fn engine_keys(&self) -> serde_json::Value {
        engine_keys(self.engine.as_deref(), &self.options)
    }
}

/// A variant as a command's first word.
#[derive(clap::Args)]
pub(crate) struct NamedRules {
    /// A variant's name, or a rule file
    #[arg(value_name = "VARIANT|FILE")]
    name: String,
    /// Which of the rule file's variants
    #[arg(long, value_name = "NAME", conflicts_with = "variant_file")]
    variant: Option<String>,
    /// A rule file that has the variant
    #[arg(long, value_name = "FILE")]
    variant_file: Option<PathBuf>,
}

impl NamedRules {
    pub(crate) fn file(&self) -> Option<&Path> {
        let path = Path::new(&self.name);
        let is_file =
            path.is_file() || path.extension().is_some_and(|extension| extension == "ini") || self.variant.is_some();
        self.variant_file.as_deref().or(is_file.then_some(path))
    }

    pub(crate) fn variant(&self) -> anyhow::Result<&'static assay_rules::Variant> {
        let name = if self.file().is_some() && self.variant_file.is_none() {
            self.variant.as_deref()
        } else {
            Some(&*self.name)
        };
        Ok(assay_runs::settings::choose_variant(name, self.file())?)
    }
}

/// Whether a word of a command line is a config, and not a name.
pub(crate) fn is_config(word: &str) -> bool {
    Path::new(word).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

/// The flags that patch tests and tunings share. Each field is the config's key of the same name.
#[derive(clap::Args, serde::Serialize)]
pub(crate) struct MatchFlags {
    #[command(flatten)]
    #[serde(flatten)]
    rules: Rules,
    #[command(flatten)]
    #[serde(flatten)]
    limit: Limit,
    /// The least games in a round. Raise it for many workers, and on Slurm
    #[arg(long, value_name = "N")]
    round_games: Option<u64>,
    /// Longer games are cut off as draws [default: 5000]
    #[arg(long, value_name = "N")]
    max_plies: Option<usize>,
    /// Play every game to its end
    #[arg(long = "no-adjudication", action = clap::ArgAction::SetFalse)]
    #[serde(skip_serializing_if = "Clone::clone")]
    adjudicate: bool,
    #[command(flatten)]
    #[serde(flatten)]
    run: RunFlags,
}

/// A config's `engine` table for a program and options that flags give; no key at all without them.
pub(crate) fn engine_keys(program: Option<&Path>, options: &[(String, String)]) -> serde_json::Value {
    let options: serde_json::Map<_, _> = options.iter().map(|(name, value)| (name.clone(), json!(value))).collect();
    match program {
        Some(program) => json!({ "engine": { "cmd": program.to_string_lossy(), "options": options } }),
        None if options.is_empty() => json!({}),
        None => json!({ "engine": { "options": options } }),
    }
}

fn as_openings<S: serde::Serializer>(file: &Option<PathBuf>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map([("file", file)])
}

/// The flags that choose the language model that writes rule files.
#[derive(clap::Args)]
pub(crate) struct ModelFlags {
    /// The language model that writes rule files
    #[arg(long, value_name = "NAME", default_value = Model::DEFAULT)]
    model: String,
    /// How long to wait for each of its answers
    #[arg(long, value_name = "SECONDS", default_value_t = 120, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
}

impl ModelFlags {
    pub(crate) fn model(&self) -> anyhow::Result<Model> {
        Model::from_environment(&self.model, std::time::Duration::from_secs(self.timeout))
    }
}

/// `NAME=VALUE`.
pub(crate) fn option(text: &str) -> Result<(String, String)> {
    text.split_once('=').map(|(name, value)| (name.trim().into(), value.trim().into())).context("expected NAME=VALUE")
}

pub(crate) fn protocol(name: &str) -> Result<assay_harness::players::spec::Protocol> {
    serde_json::from_value(json!(name.to_lowercase())).ok().context("expected uci, usi, ucci or xboard")
}

pub(crate) fn minutes(text: &str) -> Result<std::time::Duration> {
    const MOST: f64 = 1e6;
    let minutes = text.parse::<f64>().ok().filter(|&minutes| minutes > 0.0 && minutes <= MOST);
    minutes
        .map(|minutes| std::time::Duration::from_secs_f64(60.0 * minutes))
        .with_context(|| format!("give a number of minutes above 0, up to {MOST}"))
}

pub(crate) fn workers(text: &str) -> Result<usize> {
    text.parse().ok().filter(|workers| (1..=1024).contains(workers)).context("expected a number from 1 to 1024")
}

/// The flag that adds features. It is a config's key too.
#[derive(clap::Args, serde::Serialize)]
pub(crate) struct FeatureFile {
    /// A TOML file of your own features, or `library` for those that come with assay
    #[arg(long, value_name = "FILE")]
    feature_file: Option<std::path::PathBuf>,
}

impl FeatureFile {
    /// Its features, which are checked against the variant if there is one.
    pub(crate) fn definitions(
        &self,
        variant: Option<&'static assay_rules::Variant>,
    ) -> Result<assay_engine::Definitions> {
        assay_runs::features::definitions(self.feature_file.as_deref(), variant)
    }

    pub(crate) fn path(&self) -> Option<&std::path::Path> {
        self.feature_file.as_deref()
    }
}

/// The config's key for an argument that is a variant's name or a rule file.
pub(crate) fn variant_key(name: &str) -> &'static str {
    if std::path::Path::new(name).is_file() || name.contains('.') { "variant_file" } else { "variant" }
}
