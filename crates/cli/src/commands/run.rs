//! `assay run`.

use std::path::PathBuf;

use anyhow::Result;
use assay_runs::Config;
use assay_runs::experiment::{Experiment, ExperimentConfig};

use super::session::{self, Part};
use crate::output::say;
use crate::values;

/// The flags that override a config. Each field is the config's key of the same name.
#[derive(clap::Args, serde::Serialize)]
pub(super) struct Settings {
    /// An experiment's TOML file; see configs/
    #[serde(skip)]
    pub(super) config: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    rules: values::Rules,
    /// A comma list, `classic` or `all`; see `assay features`. `-NAME` leaves one out [default: those that mean something]
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    features: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    feature_file: values::FeatureFile,
    /// `fitted` to each agent, `equal`, `tuned` or a weights file [default: fitted]
    #[arg(long)]
    weights: Option<String>,
    /// [default: full]
    #[arg(long, value_parser = ["plain", "full"])]
    search: Option<String>,
    /// [default: factorial]
    #[arg(long, value_parser = ["factorial", "mirror", "round-robin"])]
    design: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    limit: values::Limit,
    /// A factorial's screening games [default: 4000, or 10000 unless weights are fitted], or a round robin's games per pairing [default: 2]
    #[arg(long, value_name = "N")]
    games: Option<u64>,
    /// The self-play games that weights are fitted to [default: 400]
    #[arg(long, value_name = "N")]
    fit_games: Option<u32>,
    /// The games of the stronger player who checks the effects [default with fitted weights: an eighth of the screen's, up to 500]
    #[arg(long, value_name = "N")]
    check_games: Option<u64>,
    /// Screen on until every effect's 95% margin is this small
    #[arg(long, value_name = "ELO")]
    precision: Option<f64>,
    /// The most agents in a round robin [default: 64]
    #[arg(long, value_name = "N")]
    max_agents: Option<usize>,
    /// Longer games are cut off as draws [default: 5000]
    #[arg(long, value_name = "N")]
    max_plies: Option<usize>,
    /// How many of the best agents `top_k_frequency` counts in [default: 10]
    #[arg(long, value_name = "N")]
    top_k: Option<usize>,
    #[command(flatten)]
    #[serde(flatten)]
    run: values::RunFlags,
}

impl Settings {
    pub(super) fn experiment(&self) -> Result<Experiment> {
        let config = self.config.as_deref().map(ExperimentConfig::load).transpose()?.unwrap_or_default();
        session::open(config.overridden(self)?)
    }
}

/// Run an experiment, from schedule to report. The same command resumes it
#[derive(clap::Args)]
#[command(
    after_help = "Without a limit, each move is searched for 400 nodes.\n\nExamples:\n  assay run configs/atomic.toml\n  assay run --variant horde --features material,mobility --design round-robin --games 100"
)]
pub(crate) struct Args {
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    part: Part,
    /// Only forecast the time and the precision
    #[arg(long, conflicts_with = "shard")]
    estimate: bool,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let experiment = args.settings.experiment()?;
    if args.estimate {
        return Ok(say(experiment.estimate()?)?);
    }

    session::play(experiment, &args.part)
}
