//! `assay optimize`.

use std::path::PathBuf;

use anyhow::Result;
use assay_runs::Config;
use assay_runs::tuning::{Tuning, TuningConfig};

use super::session::{self, Part};
use crate::values;

/// The flags that override a config. Each field is the config's key of the same name.
#[derive(clap::Args, serde::Serialize)]
pub(super) struct Settings {
    /// A tuning's TOML file
    #[serde(skip)]
    config: Option<PathBuf>,
    /// Options to tune: names or patterns with `*`, parted by commas
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tune: Vec<String>,
    /// Or a file of them, as OpenBench, fishtest or weather-factory takes it
    #[arg(long = "parameters", value_name = "FILE")]
    parameter_file: Option<PathBuf>,
    /// The engine's program [default: assay's own, whose search constants are Tune_*]
    #[arg(long, value_name = "PROGRAM")]
    #[serde(skip)]
    engine: Option<PathBuf>,
    /// Or build it from this git revision; `.` is the uncommitted work
    #[arg(long, value_name = "REV", conflicts_with = "engine")]
    revision: Option<String>,
    /// The git repository [default: the one that you are in]
    #[arg(long, value_name = "DIR")]
    repo: Option<PathBuf>,
    /// An option that is not tuned, such as Hash=16
    #[arg(long = "option", value_name = "NAME=VALUE", value_parser = values::option)]
    #[serde(skip)]
    options: Vec<(String, String)>,
    /// [default: model]
    #[arg(long, value_parser = ["model", "spsa"])]
    method: Option<String>,
    /// The games of the search. More extend a finished run [default: 20000]
    #[arg(long, value_name = "N")]
    games: Option<u64>,
    /// The games that confirm its result [default: a fifth of those]
    #[arg(long, value_name = "N")]
    final_games: Option<u64>,
    #[command(flatten)]
    #[serde(flatten)]
    play: values::MatchFlags,
}

impl Settings {
    pub(super) fn tuning(&self) -> Result<Tuning> {
        let config = self.config.as_deref().map(TuningConfig::load).transpose()?.unwrap_or_default();
        session::open(config.overridden(self)?.overridden(&values::engine_keys(self.engine.as_deref(), &self.options))?)
    }
}

/// Find the best values of any engine's numeric options by playing games. The same command resumes it
#[derive(clap::Args)]
#[command(after_help = "Without a limit, games are at 8+0.08.\n\nExamples:\n  \
    assay optimize --engine ./my-engine --tune 'Lmr*,RazorMargin' --tc 2+0.02\n  \
    assay optimize --revision . --parameters spsa.txt\n  assay optimize --variant atomic --tune 'Tune_*' --nodes 5000")]
pub(crate) struct Args {
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    part: Part,
}

pub(crate) fn run(args: Args) -> Result<()> {
    session::play(args.settings.tuning()?, &args.part)
}
