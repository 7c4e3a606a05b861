//! `assay discover`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use assay_runs::Config;
use assay_runs::discovery::{Discovery, DiscoveryConfig};
use serde_json::json;

use super::session::{self, Part};
use crate::values;

/// The flags that override a config. Each field but the first is the config's key of the same name.
#[derive(clap::Args, serde::Serialize)]
pub(super) struct Settings {
    /// A variant, a rule file, or a discovery's TOML file [default: chess]
    #[arg(value_name = "VARIANT")]
    #[serde(skip)]
    name: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    rules: values::Rules,
    /// The time for self-play and the search. The games that prove its result come on top [default: 10]
    #[arg(long, value_name = "N")]
    minutes: Option<f64>,
    /// Learn from these archives, in place of self-play
    #[arg(long, value_name = "FILE", num_args = 1..)]
    pgn: Option<Vec<PathBuf>>,
    /// Of both players in an archive's game
    #[arg(long, value_name = "N", requires = "pgn")]
    min_rating: Option<u32>,
    /// The baseline's features, as in `assay run`
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    features: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    feature_file: values::FeatureFile,
    /// The most that are kept [default: 20]
    #[arg(long, value_name = "N")]
    max_features: Option<usize>,
    #[command(flatten)]
    #[serde(flatten)]
    limit: values::Limit,
    /// Of the match against the baseline [default: 400]
    #[arg(long, value_name = "N")]
    games: Option<u64>,
    /// Of the experiment that gives each feature its Elo [default: 4000]
    #[arg(long, value_name = "N")]
    effect_games: Option<u64>,
    /// Longer games are cut off as draws [default: 5000]
    #[arg(long, value_name = "N")]
    max_plies: Option<usize>,
    #[command(flatten)]
    #[serde(flatten)]
    run: values::RunFlags,
}

impl Settings {
    pub(super) fn discovery(&self) -> Result<Discovery> {
        let config = match self.name.as_deref() {
            None => DiscoveryConfig::default(),
            Some(path) if values::is_config(path) => DiscoveryConfig::load(Path::new(path))?,
            Some(name) => DiscoveryConfig::default().overridden(&json!({ values::variant_key(name): name }))?,
        };
        session::open(config.overridden(self)?)
    }
}

/// Find new features that win under some rules, say them in words, and prove them in games. The same command resumes it
#[derive(clap::Args)]
#[command(
    after_help = "Without a limit, the match is played at 0.2+0.002, so keep the machine quiet.\n\nExamples:\n  \
    assay discover atomic --minutes 10 --out runs/found\n  assay discover --pgn archive.pgn --min-rating 2000"
)]
pub(crate) struct Args {
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    part: Part,
}

pub(crate) fn run(args: Args) -> Result<()> {
    session::play(args.settings.discovery()?, &args.part)
}
