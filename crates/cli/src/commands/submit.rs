//! `assay submit`.

use anyhow::{Result, ensure};
use assay_harness::runner::Submission;
use assay_runs::Run;

use super::{book, discover, optimize, run, session, study, test};
use crate::catalogue;
use crate::output::say;

/// Send an experiment, a test, a tuning, a study, a book or a discovery to Slurm as job arrays. Submitting again redoes only what is missing
#[derive(clap::Args)]
#[command(
    args_conflicts_with_subcommands = true,
    disable_help_subcommand = true,
    after_help = "A config's keys tell which of them it is.\n\nExamples:\n  \
        assay submit configs/atomic.toml --games 1000000 --shards 50 --workers 4 --sbatch=--time=30\n  \
        assay submit test my-branch --round-games 2000 --shards 20 --workers 8"
)]
pub(crate) struct Args {
    #[command(subcommand)]
    kind: Option<Box<Kind>>,
    #[command(flatten)]
    settings: run::Settings,
    #[command(flatten)]
    slurm: SlurmFlags,
}

#[derive(clap::Subcommand)]
enum Kind {
    /// A patch test, with the flags of `assay test`
    Test {
        #[command(flatten)]
        settings: test::Settings,
        #[command(flatten)]
        slurm: SlurmFlags,
    },
    /// A tuning, with the flags of `assay optimize`
    Optimize {
        #[command(flatten)]
        settings: optimize::Settings,
        #[command(flatten)]
        slurm: SlurmFlags,
    },
    /// A study, with the flags of `assay variants study`
    Study {
        #[command(flatten)]
        settings: study::Settings,
        #[command(flatten)]
        slurm: SlurmFlags,
    },
    /// A discovery, with the flags of `assay discover`. Its search runs here, and its games on Slurm
    Discover {
        #[command(flatten)]
        settings: discover::Settings,
        #[command(flatten)]
        slurm: SlurmFlags,
    },
    /// A book, with the flags of `assay book`
    Book {
        #[command(flatten)]
        settings: book::Settings,
        #[command(flatten)]
        slurm: SlurmFlags,
    },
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
    pub(super) fn submit(&self, run: &dyn Run) -> Result<()> {
        let submission = Submission {
            program: catalogue::own_program()?,
            shards: self.shards,
            sbatch_args: self.sbatch.clone(),
            dry_run: self.dry_run,
        };

        let said = session::following(|site, listener| run.submit(&submission, site.stop, listener))?;
        Ok(say(said.join("\n"))?)
    }
}

pub(crate) fn run(Args { kind, settings, slurm }: Args) -> Result<()> {
    match (kind.map(|kind| *kind), &settings.config) {
        (Some(Kind::Test { settings, slurm }), _) => slurm.submit(&settings.test()?),
        (Some(Kind::Optimize { settings, slurm }), _) => slurm.submit(&settings.tuning()?),
        (Some(Kind::Study { settings, slurm }), _) => slurm.submit(&settings.study()?),
        (Some(Kind::Discover { settings, slurm }), _) => slurm.submit(&settings.discovery()?),
        (Some(Kind::Book { mut settings, slurm }), _) => {
            ensure!(settings.take_out_file().is_none(), "on Slurm, --out must be a folder; the book will be in it");
            slurm.submit(&settings.book()?)
        }
        (None, Some(file)) => {
            let keys = toml::Table::try_from(&settings)?;
            slurm.submit(&*session::following(|site, listener| assay_runs::open_config(file, keys, site, listener))?)
        }
        (None, None) => slurm.submit(&settings.experiment()?),
    }
}
