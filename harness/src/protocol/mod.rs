//! A player: an engine process behind one of the two protocols.

mod offer;
mod uci;
mod xboard;

use std::sync::Arc;
use std::time::{Duration, Instant};

use assay_rules::{Game, Move, Position};
use assay_text as text;
use offer::Offer;
use uci::Uci;
use xboard::XBoard;

use crate::clock::Clock;
use crate::log::Log;
use crate::process::Process;
use crate::spec::{EngineSpec, Options, Protocol};
use crate::verdict::{Fault, Verdict};

/// An engine's view of the position, from its own side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Score {
    Centipawns(i32),
    /// Moves to mate; negative if it is being mated.
    Mate(i32),
}

/// What an engine reported about its search.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Thought {
    pub(crate) score: Option<Score>,
    pub(crate) depth: u32,
    pub(crate) nodes: Option<u64>,
    pub(crate) time: Duration,
}

/// What a player is told when it is to move.
pub(crate) struct Turn<'a> {
    pub(crate) game: &'a Game,
    /// Black's and White's.
    pub(crate) clocks: &'a [Option<Clock<'a>>; 2],
    pub(crate) nodes: Option<u64>,
    pub(crate) deadline: Instant,
}

enum Dialect {
    Uci(Uci),
    XBoard(XBoard),
}

/// What both protocols work with.
struct Line<'a> {
    process: Process,
    spec: &'a EngineSpec,
    offer: Offer,
}

impl Line<'_> {
    /// The deadline of something that no clock limits.
    fn patience(&self) -> Instant {
        Instant::now() + self.spec.stall
    }
}

pub(crate) struct Player<'a> {
    line: Line<'a>,
    dialect: Dialect,
    /// The options that have been set, so that only changes are sent.
    applied: Options,
    /// The rules that the engine has been told to read, for a variant that is not built in.
    rule_file: Option<tempfile::TempPath>,
}

fn legal_move(position: &Position, word: &str) -> Result<Move, Fault> {
    position.parse_move(word).map_err(|_| Fault::IllegalMove(text::excerpt(word)))
}

impl<'a> Player<'a> {
    /// Starts an engine and hears its introduction. The outer error is ours or the user's, the inner the engine's.
    pub(crate) async fn start(
        spec: &'a EngineSpec,
        log: Option<&Arc<Log>>,
    ) -> anyhow::Result<Result<Player<'a>, Fault>> {
        let mut line = Line { process: Process::spawn(spec, log)?, spec, offer: Offer::default() };
        let dialect = match spec.protocol {
            Protocol::Uci => Uci::greet(&mut line).await.map(Dialect::Uci),
            Protocol::Xboard => XBoard::greet(&mut line).await.map(Dialect::XBoard),
        };
        Ok(dialect.map(|dialect| Player { line, dialect, applied: Vec::new(), rule_file: None }))
    }

    pub(crate) fn spec(&self) -> &'a EngineSpec {
        self.line.spec
    }

    pub(crate) fn offer(&self) -> &Offer {
        &self.line.offer
    }

    /// Whether the engine can play from a position under its limits. For a variant from a rule file, that file is made.
    pub(crate) fn check_game(&mut self, start: &Position) -> Result<(), String> {
        if let Some(rules) = start.variant().rule_file() {
            self.line.offer.learn_variant(start.variant())?;
            let write = |file: tempfile::NamedTempFile| std::fs::write(&file, rules).map(|()| file.into_temp_path());
            let file = tempfile::Builder::new().prefix("assay-").suffix(".ini").tempfile().and_then(write);
            self.rule_file = Some(file.map_err(|error| format!("cannot be given the rules: {error}"))?);
        }

        match &self.dialect {
            Dialect::Uci(_) => uci::variant_options(&self.line.offer, start).map(drop),
            Dialect::XBoard(xboard) => xboard.check_game(&self.line, start),
        }
    }

    /// Sets the engine up for a game with some options beyond its own, and waits until it is ready.
    pub(crate) async fn new_game(&mut self, start: &Position, extra: &Options) -> Result<(), Fault> {
        let implied = match self.dialect {
            Dialect::Uci(_) => uci::implied_options(&self.line, start).map_err(Fault::Refused)?,
            Dialect::XBoard(_) => Vec::new(),
        };

        let mut commands = String::new();
        let rules =
            self.rule_file.as_ref().map(|path| (offer::RULE_FILE.to_owned(), path.to_string_lossy().into_owned()));
        for (name, value) in rules.iter().chain(&implied).chain(&self.line.spec.options).chain(extra) {
            match self.applied.iter_mut().find(|known| known.0 == *name) {
                Some(known) if known.1 == *value => continue,
                Some(known) => known.1.clone_from(value),
                None => self.applied.push((name.clone(), value.clone())),
            }

            let (name, value) = self.line.offer.accept(name, value).map_err(Fault::Refused)?;
            commands += &match self.dialect {
                Dialect::Uci(_) => uci::option_command(name, value),
                Dialect::XBoard(_) => xboard::option_command(name, value),
            };
        }

        match &mut self.dialect {
            Dialect::Uci(uci) => uci.new_game(&mut self.line, start, commands).await,
            Dialect::XBoard(xboard) => xboard.new_game(&mut self.line, start, commands).await,
        }
    }

    /// Asks for a move. `None` is a resignation.
    pub(crate) async fn think(&mut self, turn: &Turn<'_>) -> Result<(Option<Move>, Thought), Fault> {
        let (m, mut thought) = match &mut self.dialect {
            Dialect::Uci(uci) => uci.think(&mut self.line, turn).await.map(|(m, thought)| (Some(m), thought)),
            Dialect::XBoard(xboard) => xboard.think(&mut self.line, turn).await,
        }?;
        if self.line.spec.white_pov && turn.game.position().turn().is_black() {
            thought.score = thought.score.map(|score| match score {
                Score::Centipawns(value) => Score::Centipawns(-value),
                Score::Mate(moves) => Score::Mate(-moves),
            });
        }

        Ok((m, thought))
    }

    /// Lets the engine think in its opponent's time, if it is set to. An XBoard engine does so by itself.
    pub(crate) async fn ponder(&mut self, turn: &Turn<'_>) -> Result<(), Fault> {
        match &mut self.dialect {
            Dialect::Uci(uci) if self.line.spec.ponder => uci.ponder(&mut self.line, turn).await,
            _ => Ok(()),
        }
    }

    /// Ends a game, and gives the player back if it can play another.
    pub(crate) async fn end_game(mut self, verdict: &Verdict) -> Option<Player<'a>> {
        let is_reusable = match &mut self.dialect {
            Dialect::Uci(uci) => uci.end_game(&mut self.line).await.is_ok(),
            Dialect::XBoard(xboard) => xboard.end_game(&mut self.line, verdict).await,
        };
        if is_reusable && !self.line.spec.restart {
            return Some(self);
        }
        self.quit().await;
        None
    }

    pub(crate) async fn quit(self) {
        self.line.process.quit().await;
    }

    pub(crate) async fn kill(self) {
        self.line.process.kill().await;
    }
}
