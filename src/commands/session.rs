//! Playing a plan that has a folder, from the shell.

use anyhow::Result;
use assay_harness::Stop;
use assay_harness::lab::{Listener, Runner, Session, Stored};

use crate::interrupt::Interrupted;
use crate::output::say;
use crate::progress::Stages;
use crate::values;

const RESUMES: Interrupted = Interrupted("The finished games are kept, and the same command resumes the run.");

/// The flags that ask for a part of a run.
#[derive(clap::Args, Default)]
pub(super) struct Part {
    /// Play only this share of the games, into a file of its own
    #[arg(long, value_name = "I/N", value_parser = values::shard)]
    shard: Option<(u32, u32)>,
    /// Play no round after this one. Slurm's jobs use it
    #[arg(long, value_name = "N", hide = true)]
    last_round: Option<u64>,
}

/// Shows the news of some work. If that fails after a stop, the stop is the cause.
pub(super) fn following<T>(stop: &Stop, work: impl FnOnce(&mut Listener) -> Result<T>) -> Result<T> {
    let mut stages = Stages::default();
    match work(&mut |event| stages.follow(event)) {
        Err(_) if stop.is_requested() => Err(RESUMES.into()),
        other => other,
    }
}

/// Plays what a plan's folder lacks, and gives the findings, unless only a part was asked for. It fails if it is
/// interrupted.
pub(super) fn play<P: Stored>(plan: &P, part: &Part, stop: &Stop) -> Result<Option<P::Findings>> {
    let mut session: Session = plan.session(stop);
    session.shard = part.shard;
    session.last_round = part.last_round;

    let folder = plan.job().folder;
    let ran = following(stop, |listener| {
        plan.prepare(&session, listener)?;
        Runner::new(plan.conditions(), &session, &mut |event| listener(event)).run_in(plan, folder)
    })?;
    if stop.is_requested() && ran.findings.is_none() {
        return Err(RESUMES.into());
    }

    let Some((index, count)) = part.shard else { return Ok(ran.findings) };
    say(format_args!(
        "Shard {index}/{count} is complete in {}. Once all are, run the command without --shard to finish.",
        folder.path.display()
    ))?;
    Ok(None)
}
