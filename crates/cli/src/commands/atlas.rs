//! `assay atlas`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use assay_analysis::AtlasRuns;
use assay_common::files;
use assay_harness::record::Invocation;
use assay_runs::experiment::{AtlasConfig, Purpose};
use assay_runs::{Kind, Run};

use super::session::{self, Part};
use super::submit::Elsewhere;
use crate::output::{note, say};
use crate::values;

/// Measure every feature in every variant. The same command resumes it
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  assay atlas\n  assay atlas configs/atlas/atlas.toml --submit --shards 20")]
pub(crate) struct Args {
    /// [default: configs/atlas/atlas.toml, which is built in]
    config: Option<PathBuf>,
    /// The folder for the runs and the report [default: runs/atlas]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Games at once [default: every core, or 1 in each Slurm job]
    #[arg(long, value_name = "N", value_parser = values::workers)]
    workers: Option<usize>,
    /// Send the runs to Slurm or to --hosts. Once they are done, the command without this flag writes the report
    #[arg(long)]
    submit: bool,
    #[command(flatten, next_help_heading = "With --submit")]
    elsewhere: Elsewhere,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let config = AtlasConfig::load(args.config.as_deref())?;
    let out = args.out.unwrap_or_else(|| config.out());
    let runs = session::following(|site, _| config.runs(&out, args.workers, site))?;
    let outputs = files::Outputs::of_result(&out, "atlas");
    outputs.check(&["atlas.html", "atlas.md", "atlas.json", "atlas.svg", "effects.csv"])?;
    for (_, experiment) in &runs {
        experiment.folder().check()?;
    }

    if args.submit || args.elsewhere.dry_run || !args.elsewhere.hosts.is_empty() {
        return runs.into_iter().try_for_each(|(_, experiment)| args.elsewhere.submit(experiment));
    }

    std::fs::create_dir_all(&out).with_context(|| format!("cannot create the folder {}", out.display()))?;
    Invocation::note_in(&out);

    let mut folders = AtlasRuns::default();
    let count = runs.len();
    for ((purpose, mut experiment), number) in runs.into_iter().zip(1..) {
        let folder = experiment.path().to_owned();
        note(format_args!("run {number} of {count}: {}", folder.display()));
        experiment.positions = (purpose == Purpose::Pieces).then(|| assay_runs::features::probe(Default::default()));
        session::play_quietly(experiment, &Part::default())?;
        match purpose {
            Purpose::Repeat => folders.repeat = Some(folder),
            Purpose::Pieces => folders.pieces.push(folder),
            _ => folders.effects.push(folder),
        }
    }

    let _lock = files::Lock::of_folder(&out)?;
    let summary = outputs.publish(&[], |draft| assay_analysis::atlas(&folders, draft))?;
    Ok(say(format_args!("{summary}\nThe full report: {}", out.join("atlas.html").display()))?)
}
