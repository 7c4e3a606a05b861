//! `assay submit`.

use anyhow::{Result, ensure};
use assay_common::text::counted;
use assay_harness::runner::{Host, Hosts, Submission};
use assay_runs::Run;

use super::{book, datagen, discover, optimize, run, session, study, test};
use crate::catalogue;
use crate::output::say;

/// Send a run to other computers over SSH, or to Slurm as job arrays. Submitting again plays only what is missing
#[derive(clap::Args)]
#[command(
    args_conflicts_with_subcommands = true,
    disable_help_subcommand = true,
    after_help = "A config's keys tell which of them it is.\n\nExamples:\n  \
        assay submit test my-branch --hosts desktop,4/laptop,:\n  \
        assay submit configs/atomic.toml --games 1000000 --shards 50 --workers 4 --sbatch=--time=30\n  \
        assay submit test my-branch --round-games 2000 --shards 20 --workers 8"
)]
pub(crate) struct Args {
    #[command(subcommand)]
    kind: Option<Box<Kind>>,
    #[command(flatten)]
    settings: run::Settings,
    #[command(flatten)]
    elsewhere: Elsewhere,
}

#[derive(clap::Subcommand)]
enum Kind {
    /// A patch test, with the flags of `assay test`
    Test {
        #[command(flatten)]
        settings: Box<test::Settings>,
        #[command(flatten)]
        elsewhere: Elsewhere,
    },
    /// A tuning, with the flags of `assay optimize`
    Optimize {
        #[command(flatten)]
        settings: optimize::Settings,
        #[command(flatten)]
        elsewhere: Elsewhere,
    },
    /// A study, with the flags of `assay variants study`
    Study {
        #[command(flatten)]
        settings: study::Settings,
        #[command(flatten)]
        elsewhere: Elsewhere,
    },
    /// A discovery, with the flags of `assay discover`. Its search runs here, and only its games elsewhere
    Discover {
        #[command(flatten)]
        settings: discover::Settings,
        #[command(flatten)]
        elsewhere: Elsewhere,
    },
    /// Training data, with the flags of `assay datagen --engine`
    Datagen {
        #[command(flatten)]
        settings: datagen::Settings,
        #[command(flatten)]
        elsewhere: Elsewhere,
    },
    /// A book, with the flags of `assay book`
    Book {
        #[command(flatten)]
        settings: book::Settings,
        #[command(flatten)]
        elsewhere: Elsewhere,
    },
}

#[derive(clap::Args)]
pub(super) struct Elsewhere {
    /// Play on these computers, over SSH: a comma list or a file of [GAMES/][USER@]MACHINE[:PORT][:FOLDER], with `:` for this one
    #[arg(long, value_name = "LIST", conflicts_with_all = ["shards", "sbatch"])]
    pub(super) hosts: Vec<String>,
    /// Jobs in Slurm's array
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    shards: u32,
    /// An argument for sbatch, such as --sbatch=--partition=short
    #[arg(long, value_name = "ARG", allow_hyphen_values = true)]
    sbatch: Vec<String>,
    /// Check the settings and write any job scripts, and submit nothing
    #[arg(long)]
    pub(super) dry_run: bool,
}

impl Elsewhere {
    /// Gives whether the run is complete, as it is once hosts have played it.
    fn send(&self, run: Box<dyn Run>) -> Result<bool> {
        if self.hosts.is_empty() {
            let Elsewhere { shards, dry_run, .. } = *self;
            let submission =
                Submission { program: catalogue::own_program()?, sbatch_args: self.sbatch.clone(), shards, dry_run };
            say(session::following(|site, listener| run.submit(&submission, site.stop, listener))?.join("\n"))?;
            return Ok(false);
        }

        let hosts = Hosts { hosts: Host::list(&self.hosts)?, yardstick: catalogue::yardstick()? };
        if self.dry_run {
            say(format_args!(
                "{} would play the run in {}",
                counted(hosts.hosts.len() as u64, "host"),
                run.path().display()
            ))?;
            return Ok(false);
        }

        let report = session::play_any(run, &session::Part::default(), Some(hosts))?;
        Ok(report.map(|report| say(report.summary)).transpose()?.is_some())
    }

    pub(super) fn submit(&self, run: impl Run + 'static) -> Result<()> {
        self.send(Box::new(run)).map(drop)
    }
}

pub(crate) fn run(Args { kind, settings, elsewhere }: Args) -> Result<()> {
    match (kind.map(|kind| *kind), &settings.config) {
        (Some(Kind::Test { settings, elsewhere }), _) => elsewhere.send(settings.test()?).map(drop),
        (Some(Kind::Optimize { settings, elsewhere }), _) => elsewhere.submit(settings.tuning()?),
        (Some(Kind::Study { settings, elsewhere }), _) => elsewhere.submit(settings.study()?),
        (Some(Kind::Discover { settings, elsewhere }), _) => elsewhere.submit(settings.discovery()?),
        (Some(Kind::Datagen { settings, elsewhere }), _) => settings.harvest(|run| elsewhere.send(Box::new(run))),
        (Some(Kind::Book { mut settings, elsewhere }), _) => {
            ensure!(settings.take_out_file().is_none(), "--out must be a folder here; the book will be in it");
            elsewhere.submit(settings.book()?)
        }
        (None, Some(file)) => {
            let keys = toml::Table::try_from(&settings)?;
            elsewhere
                .send(session::following(|site, listener| assay_runs::open_config(file, keys, site, listener))?)
                .map(drop)
        }
        (None, None) => elsewhere.submit(settings.experiment()?),
    }
}
