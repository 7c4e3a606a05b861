//! `assay tournament`, and the links named `fastchess` and `cutechess-cli`.

use std::path::Path;

use anyhow::{Result, ensure};
use assay_harness::lab::{Peer, configured_engines};
use assay_harness::{RunEvent, Tournament, TournamentConfig};

use crate::interrupt::{self, Interrupted};
use crate::output::{note, say};

/// Play any engines against each other, with the flags of fastchess and cutechess-cli
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub(crate) struct Args {
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    words: Vec<String>,
}

/// What a link says to `--version`: the version that it follows, which the peer's callers look for, and its own.
fn version(peer: Option<Peer>) -> String {
    let own = concat!("assay ", env!("CARGO_PKG_VERSION"));
    match peer {
        None => own.into(),
        Some(Peer::Fastchess) => format!("fastchess alpha 1.8.2 ({own})"),
        Some(Peer::Cutechess) => format!("cutechess-cli 1.5.1 ({own})"),
    }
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
        return Ok(say(format_args!("{}\n{}", version(peer), include_str!("tournament-help.txt").trim_end()))?);
    } else if place("version").or(place("v")).is_some() {
        return Ok(say(version(peer))?);
    } else if place("engines").is_some() {
        return Ok(configured_engines()?.into_iter().try_for_each(say)?);
    }

    let config = match peer {
        Some(peer) => TournamentConfig::from_peer_args(peer, &words)?,
        None => TournamentConfig::from_args(&words)?,
    };
    let tournament = Tournament::new(config)?;
    let folder = if tournament.is_shard() { None } else { tournament.folder().map(Path::to_owned) };
    let mut listener = |event: RunEvent| match event {
        RunEvent::Note(warning) => note(format_args!("warning: {warning}")),
        RunEvent::Step(step) => note(step),
        _ => {}
    };
    let is_finished = tournament.run_with(&interrupt::on_signal()?, &mut std::io::stdout(), &mut listener)?;
    // cutechess-cli exits with 0 when it is stopped.
    ensure!(
        is_finished || peer == Some(Peer::Cutechess),
        Interrupted("With -pgnout or -out, the same command resumes a tournament.")
    );

    if let Some(folder) = folder {
        assay_reports::report_tournament(&folder)?;
        note(format_args!("The full report: {}", folder.join("report.html").display()));
    }
    Ok(())
}
