//! `assay tournament`.

use anyhow::{Result, ensure};
use assay_harness::{Tournament, TournamentConfig};

use crate::interrupt::{self, Interrupted};

/// Play any engines against each other, with the flags of fastchess and cutechess-cli
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub(crate) struct Args {
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    words: Vec<String>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    if args.words.iter().any(|word| ["--help", "-help", "-h"].contains(&word.as_str())) {
        return Ok(crate::output::say(include_str!("tournament-help.txt").trim_end())?);
    }
    play(&args.words)
}

pub(super) fn play(words: &[String]) -> Result<()> {
    let tournament = Tournament::new(TournamentConfig::from_args(words)?)?;
    let is_finished = tournament.run(&interrupt::on_signal()?, &mut std::io::stdout())?;
    ensure!(is_finished, Interrupted("With -pgnout, the same command resumes a tournament."));
    Ok(())
}
