//! `assay setup play`: one game of our drafter and engine, move by move.

use std::collections::VecDeque;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use assay_common::Rng;
use assay_engine::{Engine, Limits, Silent};
use assay_rules::{Color, Game, Move, Position};
use assay_runs::campaign::Side;

use crate::input;
use crate::output::{self, note, say};

/// Play one game against an army or a bot, or relay one from a site
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  assay setup play --opponent bot --movetime 50\n  assay setup play --opponent stdin --color black\n\n\
    With stdin, type the opponent's moves (@Qd1, P to pass, then Nf3 or g1f3), or undo. Ours come on standard output."
)]
pub(crate) struct Args {
    /// A side, `bot` for one of the bots, or `stdin`
    #[arg(long, value_name = "NAME")]
    opponent: String,
    /// Who drafts for us
    #[arg(long, value_name = "SIDE", default_value = "drafter")]
    side: String,
    /// Our colour
    #[arg(long, alias = "colour", default_value = "white", value_parser = ["white", "black"])]
    color: String,
    /// The time for each move
    #[arg(long, value_name = "MS", default_value_t = 500)]
    movetime: u32,
    /// Add the game to this file
    #[arg(long, value_name = "FILE")]
    pgn: Option<PathBuf>,
    /// [default: from the clock]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

/// A move as the site writes it.
fn token(position: &Position, m: Move) -> String {
    match m.placement() {
        Some((role, square)) => format!("@{}{square}", role.upper_char()),
        None if m == Move::PASS => "P".into(),
        None => position.san(m).to_string(),
    }
}

/// Plays the opponent's next move from standard input, or takes back their last. Says whether there was any input left.
fn relay(ours: &mut Engine, words: &mut VecDeque<String>) -> Result<bool> {
    let position = *ours.game().position();
    if position.legal_moves()[..] == [Move::PASS] {
        ours.play(Move::PASS);
        return Ok(true);
    }

    while words.is_empty() {
        let Some(line) = input::line()? else { return Ok(false) };
        // A forced pass has been played unasked.
        let is_move =
            |word: &&str| !["p", "pass", "0000"].contains(&word.to_lowercase().as_str()) && !word.ends_with('.');
        words.extend(line.split_whitespace().filter(is_move).map(String::from));
    }

    let word = words.pop_front().unwrap_or_default();
    if word.eq_ignore_ascii_case("undo") {
        let theirs = ours
            .game()
            .steps()
            .enumerate()
            .filter(|(_, (before, m))| before.turn() == position.turn() && *m != Move::PASS);
        ours.truncate(theirs.last().map_or(ours.game().moves().len(), |step| step.0));
        return Ok(true);
    }

    match position.parse_move(&word) {
        Ok(m) => ours.play(m),
        Err(error) if std::io::stdin().is_terminal() => note(error),
        Err(error) => bail!("standard input: {error} in {}", position.fen()),
    }

    Ok(true)
}

pub(crate) fn run(args: Args) -> Result<()> {
    let mut rng = Rng::new(args.seed.unwrap_or_else(Rng::fresh_seed));
    let us = Color::from_white(args.color == "white");
    let opponent = match args.opponent.to_lowercase().as_str() {
        "stdin" => None,
        "bot" => Some(Side::bot(&mut rng)?),
        _ => Some(Side::parse(&args.opponent)?),
    };

    let side = Side::parse(&args.side)?;
    let name = opponent.as_ref().map_or("Opponent", Side::name);
    let mut ours = side.engine(rng.next_u64())?;
    let mut theirs = opponent.as_ref().map(|side| side.engine(rng.next_u64())).transpose()?;
    let limits = Limits::time(Duration::from_millis(args.movetime.into()));
    let mut words = VecDeque::new();
    note(format_args!("{} has {us} against {name}.", side.name()));
    let mut play = || {
        while ours.game().ending().is_none() {
            let (position, game): (Position, Game) = (*ours.game().position(), ours.game().clone());
            let (engine, prefix) = match &mut theirs {
                _ if position.turn() == us => (&mut ours, String::new()),
                Some(theirs) => (theirs, format!("{name}: ")),
                None if relay(&mut ours, &mut words)? => continue,
                None => break,
            };
            engine.set_game(game);
            let m = engine.think(&limits, &mut Silent).best.context("there is no legal move")?;
            say(format_args!("{prefix}{}", token(&position, m)))?;
            ours.play(m);
            let next = ours.game().position();
            if (position.is_drafting() && !next.is_drafting()) || (theirs.is_none() && std::io::stdin().is_terminal()) {
                note(format_args!("\n{}\n", next.diagram(us)));
            }
        }

        anyhow::Ok(())
    };
    // The game so far is saved even if a move could not be read.
    let played = play();
    let ending = ours.game().ending();
    let players = us.fold_wb([side.name(), name], [name, side.name()]);
    args.pgn.map(|path| output::append_game(&path, ours.game(), players, ending.map(|ending| ending.0))).transpose()?;
    played?;
    Ok(ending.map_or(Ok(()), |(outcome, ending)| say(format_args!("{} ({})", outcome.as_str(), ending.as_str())))?)
}
