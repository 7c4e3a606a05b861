//! `assay tournament`.

use std::path::Path;

use anyhow::{Result, ensure};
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

/// The command of a program that goes by the name of fastchess or cutechess-cli, if this one does.
pub(crate) fn as_peer() -> Option<Result<()>> {
    let mut words = std::env::args_os().map(|word| word.to_string_lossy().into_owned());
    let name = Path::new(&words.next()?).file_stem()?.to_string_lossy().to_lowercase();
    let is_cutechess = name == "cutechess-cli";
    if !is_cutechess && !name.starts_with("fastchess") {
        return None;
    }

    let words: Vec<String> = words.collect();
    Some(play(&words, |words| TournamentConfig::from_peer_args(is_cutechess, words)))
}

pub(crate) fn run(args: Args) -> Result<()> {
    play(&args.words, TournamentConfig::from_args)
}

fn play(words: &[String], read: impl Fn(&[String]) -> Result<TournamentConfig>) -> Result<()> {
    if words.iter().any(|word| ["--help", "-help", "-h"].contains(&word.as_str())) {
        return Ok(say(include_str!("tournament-help.txt").trim_end())?);
    }

    let tournament = Tournament::new(read(words)?)?;
    let folder = if tournament.is_shard() { None } else { tournament.folder().map(Path::to_owned) };
    let mut listener = |event: RunEvent| match event {
        RunEvent::Note(warning) => note(format_args!("warning: {warning}")),
        RunEvent::Step(step) => note(step),
        _ => {}
    };
    let is_finished = tournament.run_with(&interrupt::on_signal()?, &mut std::io::stdout(), &mut listener)?;
    ensure!(is_finished, Interrupted("With -pgnout or -out, the same command resumes a tournament."));

    if let Some(folder) = folder {
        assay_reports::report_tournament(&folder)?;
        note(format_args!("The full report: {}", folder.join("report.html").display()));
    }
    Ok(())
}
