//! What a tournament prints and copies out as it goes.

use std::fs::File;
use std::io::{ErrorKind, Write};

use anyhow::{Context, Result, anyhow};

use super::Tournament;
use super::config::Dialect;
use super::plan::End;
use super::standings::Standings;
use crate::plan::{Fixture, Played};

pub(super) struct Commentary<'a> {
    pub(super) out: &'a mut (dyn Write + Send),
    /// Whether `out` gets the games, and not the reports.
    pub(super) prints_pgn: bool,
    /// Whether a file keeps the games, so that they are worth playing when nobody reads `out`.
    pub(super) is_recorded: bool,
    /// A copy of the games, beside those in a run's folder.
    pub(super) pgn_copy: Option<File>,
    pub(super) epd: Option<File>,
    /// The number of games at the last report of ratings.
    pub(super) reported: u64,
    pub(super) has_begun: bool,
}

impl Commentary<'_> {
    fn print(&mut self, text: &str) -> Result<()> {
        match self.out.write_all(text.as_bytes()) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe && self.is_recorded => Ok(()),
            printed => printed.map_err(|error| anyhow!("the tournament is abandoned, since it cannot print: {error}")),
        }
    }

    pub(super) fn say(&mut self, text: &str) -> Result<()> {
        if self.prints_pgn { Ok(()) } else { self.print(&format!("{text}\n")) }
    }

    pub(super) fn started(&mut self, tournament: &Tournament, number: u64, fixture: &Fixture) -> Result<()> {
        let [white, black] = &fixture.seats;
        let schedule = &tournament.schedule;
        let of = if schedule.is_open_ended { String::new() } else { format!(" of {}", schedule.total()) };
        self.say(&format!("Started game {number}{of} ({} vs {})", white.name, black.name))
    }

    fn copy_out(&mut self, played: &Played) -> Result<()> {
        if self.prints_pgn {
            self.print(&played.pgn)?;
        }
        if let Some(file) = &mut self.pgn_copy {
            file.write_all(played.pgn.as_bytes()).context("cannot write the -pgnout file")?;
        }

        if let Some(file) = &mut self.epd {
            let position = played.game.position();
            let fen = position.fen();
            let fields = fen.rsplitn(3, ' ').last().unwrap_or_default();
            let line = format!("{fields} hmvc {}; fmvn {};\n", position.halfmoves(), position.fullmoves());
            file.write_all(line.as_bytes()).context("cannot write the -epdout file")?;
        }
        Ok(())
    }

    pub(super) fn finished(&mut self, tournament: &Tournament, played: &Played, standings: &Standings) -> Result<()> {
        self.copy_out(played)?;

        let Played { number, verdict, .. } = played;
        let [white, black] = &played.fixture.seats;
        let result = verdict.outcome.as_str();
        let mut lines = vec![format!(
            "Finished game {number} ({} vs {}): {result} {{{}}}",
            white.name,
            black.name,
            verdict.describe()
        )];

        let config = &tournament.config;
        let has_score = tournament.conditions.engines.len() == 2 && tournament.speaks(Dialect::Cutechess);
        if has_score && standings.games.is_multiple_of(config.scoreinterval.unwrap_or(1)) {
            lines.push(tournament.score_line(standings));
        }

        let usual_interval = if config.dialect == Some(Dialect::Cutechess) { 0 } else { 10 };
        if standings.games.is_multiple_of(config.ratinginterval.unwrap_or(usual_interval)) {
            self.reported = standings.games;
            lines.push(tournament.rating_report(standings));
        }
        self.say(&lines.join("\n"))
    }

    /// The last ratings, the summary, and how it ended if it has.
    pub(super) fn conclude(&mut self, tournament: &Tournament, standings: &Standings, end: Option<End>) -> Result<()> {
        if standings.games > self.reported {
            self.say(&tournament.rating_report(standings))?;
        }
        self.say(&tournament.summary(standings))?;

        if let (Some(test), Some(End::Verdict(is_better))) = (tournament.sprt, end) {
            let [elo0, elo1] = test.hypotheses();
            self.say(&format!("SPRT ([{elo0:.2}, {elo1:.2}]) completed - H{} was accepted", u8::from(is_better)))?;
        }
        if end.is_some_and(|end| end != End::Stale) {
            self.say("Finished match")?;
        }
        Ok(())
    }
}
