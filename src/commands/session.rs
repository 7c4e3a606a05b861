//! Playing a plan that has a folder, from the shell.

use anyhow::Result;
use assay_harness::Stop;
use assay_harness::lab::{Runner, Session, Stored};

use crate::interrupt::Interrupted;
use crate::output::say;
use crate::progress::Stages;
use crate::values;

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

impl Part {
    pub(super) fn is_whole(&self) -> bool {
        self.shard.is_none() && self.last_round.is_none()
    }
}

/// Plays what a plan's folder lacks, and gives the findings, unless only a part was asked for. It fails if it is
/// interrupted.
pub(super) fn play<P: Stored>(plan: &P, part: &Part, stop: &Stop) -> Result<Option<P::Findings>> {
    let mut session: Session = plan.session(stop);
    session.shard = part.shard;
    session.last_round = part.last_round;

    let folder = plan.job().folder;
    let mut stages = Stages::default();
    let ran = Runner::new(plan.conditions(), &session, &mut |event| stages.follow(event)).run_in(plan, folder);
    drop(stages);
    if stop.is_requested() && !ran.as_ref().is_ok_and(|ran| ran.findings.is_some()) {
        return Err(Interrupted("The finished games are kept, and the same command resumes the run.").into());
    }

    let findings = ran?.findings;
    let Some((index, count)) = part.shard else { return Ok(findings) };
    say(format_args!(
        "Shard {index}/{count} is complete in {}. Once all are, run the command without --shard to finish.",
        folder.path.display()
    ))?;
    Ok(None)
}
