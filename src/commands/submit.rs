//! `assay submit`.

use anyhow::{Result, ensure};
use assay_harness::lab::{self, Book, BookConfig, PatchTest, Stored, StudyConfig, TestConfig, TuningConfig};
use assay_harness::{Stop, Submission};

use super::{book, optimize, run, session, study, test};
use crate::output::say;
use crate::{catalogue, interrupt};

/// Send an experiment, a test, a tuning, a study or a book to Slurm as job arrays. Submitting again redoes only what is missing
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
    pub(super) fn submit(&self, plan: &impl Stored, stop: &Stop) -> Result<()> {
        let submission = Submission {
            program: catalogue::own_program()?,
            shards: self.shards,
            sbatch_args: self.sbatch.clone(),
            dry_run: self.dry_run,
        };

        let session = plan.session(stop);
        let said = session::following(stop, |listener| {
            plan.prepare(&session, listener)?;
            lab::submit(plan, &plan.job(), &session, &submission, &mut |event| listener(event))
        })?;
        Ok(say(said.join("\n"))?)
    }
}

pub(crate) fn run(Args { kind, settings, slurm }: Args) -> Result<()> {
    let stop = interrupt::on_signal()?;
    match kind.map(|kind| *kind) {
        Some(Kind::Test { settings, slurm }) => return slurm.submit(&settings.test()?, &stop),
        Some(Kind::Optimize { settings, slurm }) => return slurm.submit(&settings.tuning(&stop)?, &stop),
        Some(Kind::Study { settings, slurm }) => return slurm.submit(&settings.study(&stop)?, &stop),
        Some(Kind::Book { mut settings, slurm }) => {
            ensure!(settings.take_out_file().is_none(), "on Slurm, --out must be a folder; the book will be in it");
            return slurm.submit(&settings.book()?, &stop);
        }
        None => {}
    }

    if let Some(path) = &settings.config {
        let keys = lab::load(path)?;
        if TestConfig::describes(&keys) {
            return slurm.submit(
                &PatchTest::new(TestConfig::load(path)?.overridden(&settings)?, &catalogue::catalogue()?)?,
                &stop,
            );
        } else if TuningConfig::describes(&keys) {
            return slurm.submit(&optimize::tuning(TuningConfig::load(path)?.overridden(&settings)?, &stop)?, &stop);
        } else if StudyConfig::describes(&keys) {
            return slurm.submit(&study::study(StudyConfig::load(path)?.overridden(&settings)?, &stop)?, &stop);
        } else if BookConfig::describes(&keys) {
            let config = BookConfig::load(path)?.overridden(&settings)?;
            return slurm.submit(&Book::new(config, &catalogue::catalogue()?)?, &stop);
        }
    }
    slurm.submit(&settings.experiment()?, &stop)
}
