//! What a tournament prints and copies out as it goes.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use assay_common::files;
use assay_common::text::counted;
use assay_harness::game::scrutiny::{Flaw, Remark};
use assay_harness::game::verdict::{Cause, Fault};
use assay_harness::plan::{Pairing, Played};
use assay_rules::Position;
use assay_runs::tournament::{Commentator, End, Peer, Standings, System};

use super::Printer;

/// The games between two saves of fastchess's file.
const USUAL_SAVE_INTERVAL: u64 = 20;
const LEAST_SAVE_PAUSE: Duration = Duration::from_secs(1);

pub(crate) struct Commentary<'a> {
    tournament: &'a Printer<'a>,
    out: &'a mut (dyn Write + Send),
    /// Whether `out` gets the games, and not the reports.
    prints_pgn: bool,
    /// Whether a file keeps the games, so that they are worth playing when nobody reads `out`.
    is_recorded: bool,
    /// A copy of the games, beside those in a run's folder.
    pgn_copy: Option<File>,
    epd: Option<File>,
    /// The CRC-32 of the `-pgnout` file, if it is asked for.
    checksum: Option<crc32fast::Hasher>,
    began: Instant,
    saved: Instant,
    /// The number of games at the last report of ratings.
    reported: u64,
    has_begun: bool,
}

impl<'a> Commentary<'a> {
    pub(crate) fn new(tournament: &'a Printer<'a>, out: &'a mut (dyn Write + Send)) -> Commentary<'a> {
        Commentary {
            prints_pgn: tournament.config.pgnout.is_some() && tournament.pgn_file().is_none(),
            is_recorded: tournament.folder().or(tournament.pgn_file()).is_some(),
            pgn_copy: None,
            epd: None,
            checksum: None,
            began: Instant::now(),
            saved: Instant::now(),
            reported: 0,
            has_begun: false,
            tournament,
            out,
        }
    }

    fn print(&mut self, text: &str) -> Result<()> {
        match self.out.write_all(text.as_bytes()) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe && self.is_recorded => Ok(()),
            printed => printed.map_err(|error| anyhow!("the tournament is abandoned, since it cannot print: {error}")),
        }
    }

    pub(crate) fn say(&mut self, text: &str) -> Result<()> {
        if self.prints_pgn { Ok(()) } else { self.print(&format!("{text}\n")) }
    }

    /// Each peer has its own mark for a warning, and its own stream.
    pub(crate) fn warn(&mut self, tournament: &Printer, warning: &str) -> Result<()> {
        if tournament.config.peer == Some(Peer::Cutechess) {
            let _ = writeln!(std::io::stderr(), "Warning: {warning}");
            return Ok(());
        }

        if let Some(log) = &tournament.session.log {
            log.write("tournament", "warns:", warning.as_bytes());
        }
        self.say(&format!("Warning; {warning}"))
    }

    fn copy_out(&mut self, tournament: &Printer, played: &Played) -> Result<()> {
        if self.prints_pgn {
            self.print(&played.pgn)?;
        }
        if let Some(file) = &mut self.pgn_copy {
            file.write_all(played.pgn.as_bytes()).context("cannot write the -pgnout file")?;
        }

        if let Some((checksum, pgnout)) = self.checksum.as_mut().zip(tournament.config.pgnout.as_ref()) {
            checksum.update(played.pgn.as_bytes());
            let line = format!("File {} has CRC32: {:#x}", pgnout.file.display(), checksum.clone().finalize());
            self.say(&line)?;
        }

        if let Some(file) = &mut self.epd {
            let position = played.game.position();
            let fen = position.fen();
            let fields = fen.rsplitn(3, ' ').last().unwrap_or_default();
            let line = match tournament.config.peer {
                Some(Peer::Cutechess) => format!("{fen}\n"),
                _ => format!("{fields} hmvc {}; fmvn {};\n", position.halfmoves(), position.fullmoves()),
            };
            file.write_all(line.as_bytes()).context("cannot write the -epdout file")?;
        }
        Ok(())
    }

    fn warn_of_game(&mut self, tournament: &Printer, played: &Played) -> Result<()> {
        for remark in &played.remarks {
            self.warn(tournament, &describe_remark(tournament, played, remark))?;
        }

        if let (Some(Peer::Fastchess), Cause::Fault(color, Fault::IllegalMove(word))) =
            (tournament.config.peer, &played.verdict.cause)
        {
            self.warn(
                tournament,
                &format!("Illegal move {word} played by {}", played.pairing.players[color.fold_wb(0, 1)].name),
            )?;
        }
        Ok(())
    }

    /// Latencies go into the log, if there is one.
    fn show_latencies(&mut self, tournament: &Printer, played: &Played) -> Result<()> {
        let steps = played.game.steps().skip(played.book_plies);
        for ((position, _), search_info) in
            steps.zip(&played.search_infos).filter(|(_, search_info)| !search_info.is_book)
        {
            let name = &played.pairing.players[position.turn().fold_wb(0, 1)].name;
            let [elapsed, reported] = [search_info.time, search_info.reported_time].map(|time| time.as_millis());
            let times = format!("{}ms (elapsed: {elapsed}, reported: {reported})", search_info.latency());
            match (&tournament.session.log, tournament.config.peer) {
                (Some(log), _) => log.write(&format!("Engine {name}"), "latency:", times.as_bytes()),
                (None, None) => self.say(&format!("Engine {name} latency: {times}"))?,
                (None, Some(_)) => {}
            }
        }
        Ok(())
    }

    /// The reports that are due after a game, where no peer is followed.
    fn own_reports(&mut self, tournament: &Printer, standings: &Standings) -> Vec<String> {
        let config = &tournament.config;
        let mut lines = Vec::new();
        let has_score = tournament.conditions.engines.len() == 2 && tournament.speaks(Peer::Cutechess);
        if has_score && standings.games.is_multiple_of(config.scoreinterval.unwrap_or(1)) {
            lines.push(tournament.score_line(standings));
        }

        let usual_interval = if config.dialect == Some(Peer::Cutechess) { 0 } else { 10 };
        if standings.games.is_multiple_of(config.ratinginterval.unwrap_or(usual_interval)) {
            self.reported = standings.games;
            lines.push(tournament.rating_report(standings));
        }
        lines
    }

    /// fastchess plays on where its file cannot be written.
    fn save(&mut self, tournament: &Printer, standings: &Standings) {
        if let Err(error) = tournament.save_state(standings) {
            let _ = writeln!(std::io::stderr(), "warning: {error:#}");
        }
    }
}

impl Commentator for Commentary<'_> {
    fn begin(&mut self) -> Result<()> {
        let tournament = self.tournament;
        if let Some(path) = tournament.folder().and(tournament.pgn_file()) {
            self.pgn_copy = Some(files::open_to_append(path, tournament.empties_pgn())?);
        }
        if let Some(epd) = &tournament.config.epdout {
            self.epd = Some(files::open_to_append(&epd.file, tournament.empties(epd.append))?);
        }
        self.checksum = tournament.checksum()?;

        let warnings = tournament.option_warnings();
        for warning in &warnings {
            self.warn(tournament, warning)?;
        }
        ensure!(warnings.is_empty() || !tournament.is_strict(), "-strict: {}", warnings[0]);
        Ok(())
    }

    fn started(&mut self, number: u64, pairing: &Pairing, standings: &Standings) -> Result<()> {
        let tournament = self.tournament;
        if !std::mem::replace(&mut self.has_begun, true) && standings.games > 0 {
            self.say(&format!("Resuming: the PGN file has {} of this tournament", counted(standings.games, "game")))?;
        }

        let [white, black] = &pairing.players;
        let schedule = &tournament.schedule;
        let of = if schedule.is_open_ended { String::new() } else { format!(" of {}", schedule.total().max(number)) };
        self.say(&format!("Started game {number}{of} ({} vs {})", white.name, black.name))
    }

    fn finished(&mut self, played: &Played, players: [usize; 2], standings: &Standings) -> Result<()> {
        let tournament = self.tournament;
        let config = &tournament.config;
        self.warn_of_game(tournament, played)?;
        self.copy_out(tournament, played)?;
        if config.show_latency == Some(true) {
            self.show_latencies(tournament, played)?;
        }

        let Played { number, verdict, .. } = played;
        let mut lines = Vec::new();
        if config.peer == Some(Peer::Fastchess) && standings.halt == Some(End::Crash) {
            lines.push(format!(
                "Game {number} stalled / disconnected and no recover option set for engine, stopping tournament."
            ));
        }

        let [white, black] = players.map(|player| tournament.name(player));
        let result = verdict.outcome.as_str();
        lines.push(format!(
            "Finished game {number} ({white} vs {black}): {result} {{{}}}",
            tournament.conditions.style.describe(verdict)
        ));
        lines.extend(match config.peer {
            None => self.own_reports(tournament, standings),
            Some(Peer::Fastchess) => tournament.fastchess_after_game(standings, *number, players),
            Some(Peer::Cutechess) => tournament.cutechess_after_game(standings),
        });
        if standings.games.is_multiple_of(config.outcomeinterval.unwrap_or(0)) {
            lines.push(tournament.outcomes(standings));
        }
        self.say(&lines.join("\n"))?;

        let is_due = standings.games.is_multiple_of(config.autosaveinterval.unwrap_or(USUAL_SAVE_INTERVAL));
        if config.peer == Some(Peer::Fastchess) && is_due && self.saved.elapsed() >= LEAST_SAVE_PAUSE {
            self.saved = Instant::now();
            self.save(tournament, standings);
        }
        Ok(())
    }

    fn conclude(&mut self, standings: &Standings, end: Option<End>) -> Result<()> {
        let tournament = self.tournament;
        match tournament.config.peer {
            Some(Peer::Fastchess) => {
                self.save(tournament, standings);
                return self.say(&tournament.fastchess_conclusion(standings, end, self.began.elapsed()).join("\n"));
            }
            Some(Peer::Cutechess) => return self.say(&tournament.cutechess_conclusion(standings).join("\n")),
            None => {}
        }

        if standings.games > self.reported || tournament.schedule.system == System::Knockout {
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

/// A flaw, with all that it takes to see it again.
fn describe_remark(tournament: &Printer, played: &Played, remark: &Remark) -> String {
    let [mover, other] = [remark.mover, !remark.mover].map(|color| &played.pairing.players[color.fold_wb(0, 1)].name);
    if let (Some(Peer::Cutechess), Flaw::IllegalMove(word)) = (tournament.config.peer, &remark.flaw) {
        return format!("Illegal PV move {word} from {mover}\nWarning: PV: {}", remark.line);
    }

    let start = played.game.start();
    let is_usual = start.fen() == Position::start(start.variant()).fen();
    let moves =
        Vec::from_iter(played.game.moves()[..remark.plies].iter().map(|m| m.uci(start.needs_chess960()).to_string()));
    let parts = [
        remark.flaw.describe(mover, other),
        format!("Info; {}", remark.line),
        if is_usual { "Position; startpos".into() } else { format!("Position; fen {}", start.fen()) },
        format!("Moves; {}", moves.join(" ")),
    ];
    parts.join(if tournament.config.test_env == Some(true) { " :: " } else { "\n" })
}
