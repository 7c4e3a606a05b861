//! Playing a plan that has a folder, from the shell.

use std::path::Path;

use anyhow::Result;
use assay_harness::plan::Listener;
use assay_harness::runner::Hosts;
use assay_runs::{Kind, Report, Run, Site, Sitting, USUAL_RUNS};

use crate::interrupt::{self, Interrupted};
use crate::output::say;
use crate::progress::Stages;
use crate::{catalogue, values};

pub(super) const RESUMES: Interrupted =
    Interrupted("The finished games are kept, and the same command resumes the run.");

/// The flags that ask for a part of a run.
#[derive(clap::Args, Default)]
pub(super) struct Part {
    /// Play only this share of the games, into a file of its own
    #[arg(long, value_name = "I/N", value_parser = values::shard)]
    pub(super) shard: Option<(u32, u32)>,
    /// Play no round after this one. Slurm's jobs use it
    #[arg(long, value_name = "N", hide = true)]
    last_round: Option<u64>,
}

/// One that a signal stops.
pub(super) fn sitting() -> Result<Sitting> {
    Ok(Sitting { stop: interrupt::on_signal()?, ..Sitting::default() })
}

/// Does some work in the working folder, and shows its news. If it fails after a signal, that is the cause.
pub(super) fn following<T>(work: impl FnOnce(Site, &mut Listener) -> Result<T>) -> Result<T> {
    let stop = interrupt::on_signal()?;
    let site = Site { catalogue: &catalogue::catalogue()?, runs: Path::new(USUAL_RUNS), stop: &stop };
    let mut stages = Stages::default();
    match work(site, &mut |event| stages.follow(event)) {
        Err(_) if stop.is_requested() => Err(RESUMES.into()),
        other => other,
    }
}

pub(super) fn open<K: Kind>(config: K::Config) -> Result<K> {
    following(|site, listener| K::new(config, site, listener))
}

/// Plays what a run's folder lacks, and gives its report, unless only a part was asked for.
pub(super) fn play_quietly(run: impl Run, part: &Part) -> Result<Option<Report>> {
    play_any(Box::new(run), part, None)
}

/// The same for a run of any kind, here or on other computers.
pub(super) fn play_any(run: Box<dyn Run + '_>, part: &Part, hosts: Option<Hosts>) -> Result<Option<Report>> {
    let sitting = Sitting { shard: part.shard, last_round: part.last_round, hosts, ..sitting()? };
    let folder = run.path().to_owned();
    let report = following(|_, listener| run.play(&sitting, listener))?;
    if sitting.stop.is_requested() && report.is_none() {
        return Err(RESUMES.into());
    }

    if let Some((index, count)) = part.shard {
        say(format_args!(
            "Shard {index}/{count} is complete in {}. Once all are, run the command without --shard to finish.",
            folder.display()
        ))?;
    }
    Ok(report)
}

/// Does that, and prints the report.
pub(super) fn play(run: impl Run, part: &Part) -> Result<()> {
    if let Some(report) = play_quietly(run, part)? {
        say(report.summary)?;
    }
    Ok(())
}
