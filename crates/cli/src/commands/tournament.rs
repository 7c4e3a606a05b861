//! `assay tournament`, and the links named `fastchess` and `cutechess-cli`.

use anyhow::{Result, ensure};
use assay_dropin::tournament::{self, HELP, configured_engines, read_flags, version};
use assay_harness::plan::RunEvent;
use assay_runs::StoredRun;
use assay_runs::tournament::Peer;

use super::session;
use crate::interrupt::Interrupted;
use crate::output::{note, say};

/// Play any engines against each other, with the flags of fastchess and cutechess-cli
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub(crate) struct Args {
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    words: Vec<String>,
}

pub(super) fn as_peer(peer: Peer) -> Result<()> {
    play(std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect(), Some(peer))
}

pub(crate) fn run(args: Args) -> Result<()> {
    play(args.words, None)
}

fn play(mut words: Vec<String>, peer: Option<Peer>) -> Result<()> {
    let place =
        |flag: &str| words.iter().position(|word| word.starts_with('-') && word.trim_start_matches('-') == flag);
    if let Some(place) = place("compliance") {
        words.remove(place);
        return super::compliance::run(words);
    } else if place("help").or(place("h")).is_some() || (words.is_empty() && peer == Some(Peer::Fastchess)) {
        return Ok(say(format_args!("{}\n{}", version(peer), HELP.trim_end()))?);
    } else if place("version").or(place("v")).is_some() {
        return Ok(say(version(peer))?);
    } else if place("engines").is_some() {
        return Ok(configured_engines()?.into_iter().try_for_each(say)?);
    }

    let mut listener = |event: RunEvent| match event {
        RunEvent::Note(warning) => note(format_args!("warning: {warning}")),
        RunEvent::Step(step) => note(step),
        _ => {}
    };
    let played =
        tournament::play(read_flags(peer, &words)?, &session::sitting()?, &mut std::io::stdout(), &mut listener)?;
    // cutechess-cli exits with 0 when it is stopped.
    ensure!(
        played.is_some() || peer == Some(Peer::Cutechess),
        Interrupted("With -pgnout or -out, the same command resumes a tournament.")
    );

    let Some(tournament) = played.filter(|tournament| !tournament.is_shard()) else { return Ok(()) };
    if let Some(folder) = tournament.folder() {
        tournament.report()?;
        note(format_args!("The full report: {}", folder.join("report.html").display()));
    }
    Ok(())
}
