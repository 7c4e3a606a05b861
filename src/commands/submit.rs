//! `assay submit`.

use anyhow::Result;
use assay_harness::{Experiment, Submission};

use super::run::Settings;
use crate::catalogue;
use crate::output::say;

/// Send an experiment to Slurm as a job array. Submitting again redoes only what is missing
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  assay submit configs/atomic.toml --games 1000000 --shards 50 --workers 4 --sbatch=--time=30"
)]
pub(crate) struct Args {
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    slurm: SlurmFlags,
}

#[derive(clap::Args)]
pub(super) struct SlurmFlags {
    /// Jobs in the array
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    shards: u32,
    /// An argument for sbatch, such as --sbatch=--partition=short
    #[arg(long, value_name = "ARG", allow_hyphen_values = true)]
    sbatch: Vec<String>,
    /// Write the job scripts, and submit nothing
    #[arg(long)]
    pub(super) dry_run: bool,
}

impl SlurmFlags {
    pub(super) fn submit(&self, experiment: &Experiment) -> Result<()> {
        let shards = self.shards;
        let sbatch_args = self.sbatch.clone();
        let dry_run = self.dry_run;
        Ok(say(experiment
            .submit(&Submission { program: catalogue::own_program()?, shards, sbatch_args, dry_run })?
            .join("\n"))?)
    }
}

pub(crate) fn run(args: Args) -> Result<()> {
    args.slurm.submit(&args.settings.experiment()?)
}
