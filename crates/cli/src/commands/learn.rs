//! `assay learn`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use assay_common::files;
use assay_harness::runner::{Submission, every_core};
use assay_runs::learning::{Course, Learned, Learning, News};

use crate::output::say;
use crate::progress::Stages;
use crate::{catalogue, values};

/// Make the engine stronger at any rules: piece values, weights and then a network, from its own games
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  assay learn knightmate --minutes 30\n  assay learn my-rules.ini --minutes 120 --shards 20 --workers 8"
)]
pub(crate) struct Args {
    #[command(flatten)]
    rules: values::NamedRules,
    /// About how long to take. The same command resumes a run, and more minutes extend it
    #[arg(long, default_value = "30", value_parser = values::minutes)]
    minutes: Duration,
    /// The result, for the engine's Weights option. Its games go into FILE.steps/ [default: VARIANT-learned.toml]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Games at once, here and in each job [default: every core]
    #[arg(long, value_name = "N", value_parser = values::workers)]
    workers: Option<usize>,
    /// Send the self-play to Slurm, in this many jobs for each step
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=500))]
    shards: Option<u32>,
    /// An argument for sbatch, such as --sbatch=--partition=short
    #[arg(long, value_name = "ARG", allow_hyphen_values = true, requires = "shards")]
    sbatch: Vec<String>,
    #[command(flatten)]
    feature_file: crate::values::FeatureFile,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let variant = args.rules.variant()?;
    let out = args.out.unwrap_or_else(|| format!("{}-learned.toml", variant.name()).into());
    files::check_apart(&[&out], args.rules.file().as_slice())?;
    let program = catalogue::own_program()?;
    let plan = Learning {
        engine: catalogue::catalogue()?.command,
        variant,
        course: Course::Timed(args.minutes),
        defined: args.feature_file.definitions(Some(variant))?,
        seed: args.seed,
        workers: args.workers.unwrap_or_else(every_core),
        cluster: args.shards.map(|shards| Submission { program, shards, sbatch_args: args.sbatch, dry_run: false }),
        stop: Default::default(),
    };

    let learned = follow(&plan, &out)?;
    let shown = out.display();
    let gain = learned.gain.with_context(|| {
        format!("no step beat the engine as it comes, so {shown} was not written; go on with more --minutes")
    })?;
    let contents =
        if learned.has_network { "weights and a network" } else { "weights; no network has beaten them yet" };
    say(format_args!("Wrote {shown}, with {contents}."))?;
    Ok(say(format_args!("Against the engine as it comes, at {}: {gain}.", learned.time_control))?)
}

/// Runs a plan, and shows how it goes.
pub(super) fn follow(plan: &Learning, out: &Path) -> Result<Learned> {
    let mut stages = Stages::default();
    plan.run(out, &mut |news| match news {
        News::Progress { stage, unit, done, total } => stages.update(stage, unit, done, total),
        News::Remark(text) => stages.note(text),
    })
}
