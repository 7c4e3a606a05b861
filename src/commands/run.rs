//! `assay run`.

use std::path::PathBuf;

use anyhow::Result;
use assay_harness::{Experiment, ExperimentConfig, Stop};

use crate::interrupt::{self, Interrupted};
use crate::output::say;
use crate::progress::Stages;
use crate::{catalogue, values};

/// The flags that override a config. Each field is the config's key of the same name.
#[derive(clap::Args, serde::Serialize)]
pub(super) struct Settings {
    /// An experiment's TOML file; see configs/
    #[serde(skip)]
    config: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    rules: values::Rules,
    /// A comma list, `classic` or `all`; see `assay features` [default: classic]
    #[arg(long, value_name = "LIST")]
    features: Option<String>,
    /// `equal`, `tuned` or a weights file [default: equal]
    #[arg(long)]
    weights: Option<String>,
    /// [default: plain]
    #[arg(long, value_parser = ["plain", "full"])]
    search: Option<String>,
    /// [default: factorial]
    #[arg(long, value_parser = ["factorial", "round-robin"])]
    design: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    limit: values::Limit,
    /// A factorial's screening games [default: 10000], or a round robin's games per pairing [default: 2]
    #[arg(long, value_name = "N")]
    games: Option<u64>,
    /// Screen on until every effect's 95% margin is this small
    #[arg(long, value_name = "ELO")]
    precision: Option<f64>,
    /// The most agents in a round robin [default: 64]
    #[arg(long, value_name = "N")]
    max_agents: Option<usize>,
    /// Longer games are cut off as draws [default: 300]
    #[arg(long, value_name = "N")]
    max_plies: Option<usize>,
    /// How many of the best agents `top_k_frequency` counts in [default: 10]
    #[arg(long, value_name = "N")]
    top_k: Option<usize>,
    /// [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// The run's folder [default: runs/VARIANT-ID]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Games at once [default: every core, or 1 in each Slurm job]
    #[arg(long, value_name = "N", value_parser = values::workers)]
    workers: Option<usize>,
    /// Do not keep each worker and its engines on one core
    #[arg(long = "no-affinity", action = clap::ArgAction::SetFalse)]
    #[serde(skip_serializing_if = "Clone::clone")]
    affinity: bool,
}

impl Settings {
    pub(super) fn experiment(&self) -> Result<Experiment> {
        let config = self.config.as_deref().map(ExperimentConfig::load).transpose()?.unwrap_or_default();
        Experiment::new(config.overridden(self)?, &catalogue::catalogue()?)
    }
}

/// Run an experiment, from schedule to report. The same command resumes it
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  assay run configs/atomic.toml\n  assay run --variant horde --features material,mobility --design round-robin --games 100"
)]
pub(crate) struct Args {
    #[command(flatten)]
    settings: Settings,
    /// Play only this share of the games, into a file of its own
    #[arg(long, value_name = "I/N", value_parser = values::shard)]
    shard: Option<(u32, u32)>,
    /// Only forecast the time and the precision
    #[arg(long, conflicts_with = "shard")]
    estimate: bool,
}

/// Plays what a run or a shard of it lacks, and fails if that is interrupted.
pub(super) fn play(experiment: &Experiment, shard: Option<(u32, u32)>, stop: &Stop) -> Result<()> {
    let mut stages = Stages::default();
    let summary = experiment.run(shard, stop, &mut |event| stages.follow(event))?;
    anyhow::ensure!(
        summary.is_complete,
        Interrupted("The finished games are kept, and the same command resumes the run.")
    );
    Ok(())
}

pub(crate) fn run(args: Args) -> Result<()> {
    let experiment = args.settings.experiment()?;
    if args.estimate {
        return Ok(say(experiment.estimate()?)?);
    }

    play(&experiment, args.shard, &interrupt::on_signal()?)?;
    let folder = experiment.folder();
    if let Some((index, count)) = args.shard {
        return Ok(say(format_args!(
            "Shard {index}/{count} is complete in {}. Once all are, run the command without --shard to finish.",
            folder.display()
        ))?);
    }

    let options = assay_analysis::Options::of_run(experiment.top_k(), experiment.precision());
    super::analyze::report(&[experiment.games_file()], &options, Some(folder), false)
}
