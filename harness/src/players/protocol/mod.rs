//! A player: an engine process behind one of the protocols.

mod offer;
mod probe;
mod reply;
mod uci;
mod unsupported;
mod xboard;
mod xshogi;

use std::sync::Arc;
use std::time::{Duration, Instant};

use assay_common::text;
use assay_rules::{Game, Move, MoveFormat, Position};
pub use offer::{Kind, Offer};
use uci::Uci;
pub use unsupported::Unsupported;
use xboard::XBoard;
use xshogi::XShogi;

use crate::game::clock::Clock;
use crate::game::search_info::{Score, SearchInfo};
use crate::game::verdict::{Fault, Verdict};
use crate::players::log::Log;
use crate::players::process::Process;
use crate::players::spec::{EngineSpec, Options, Protocol, is_threads};

/// What a player is told when it is to move.
pub struct Turn<'a> {
    pub game: &'a Game,
    /// Black's and White's.
    pub clocks: &'a [Option<Clock<'a>>; 2],
    pub nodes: Option<u64>,
    pub deadline: Instant,
}

/// What became of a search under a tiny limit.
pub enum Trial {
    Ended,
    /// The engine went far beyond the limit, or moved only when it was told to stop.
    Ignored,
    /// It had a fault of another kind, which is left for the games to record.
    Failed,
}

enum Dialect {
    Uci(Uci),
    XBoard(Box<XBoard>),
    XShogi(XShogi),
}

/// What both protocols work with.
struct Line {
    process: Process,
    spec: Arc<EngineSpec>,
    offer: Offer,
}

impl Line {
    /// The deadline of something that no clock limits.
    fn patience(&self) -> Instant {
        Instant::now() + self.spec.stall
    }

    fn new_game_deadline(&self) -> Instant {
        Instant::now() + self.spec.quirks.new_game.unwrap_or(self.spec.stall)
    }
}

pub struct RunningEngine {
    line: Line,
    dialect: Dialect,
    /// The options that have been set, so that only changes are sent.
    applied: Options,
    /// The rules that the engine has been told to read, for a variant that is not built in.
    rule_file: Option<tempfile::TempPath>,
}

fn legal_move(position: &Position, word: &str) -> Result<Move, Fault> {
    position.parse_move(word).map_err(|_| Fault::IllegalMove(text::excerpt(word)))
}

impl RunningEngine {
    /// Starts an engine. An error here is ours or the user's, and not the engine's.
    pub fn spawn(spec: &Arc<EngineSpec>, log: Option<&Arc<Log>>) -> anyhow::Result<RunningEngine> {
        let kin = match spec.protocol {
            Protocol::Usi => assay_rules::Dialect::Usi,
            Protocol::Ucci => assay_rules::Dialect::Ucci,
            Protocol::Uci | Protocol::Xboard => assay_rules::Dialect::Uci,
        };
        let offer = Offer { takes_fractions: spec.quirks.skips_bad_options, dialect: kin, ..Offer::default() };
        let line = Line { process: Process::spawn(spec, log)?, spec: spec.clone(), offer };
        let dialect = if spec.protocol == Protocol::Xboard {
            Dialect::XBoard(Box::default())
        } else {
            Dialect::Uci(Uci::new(kin))
        };
        Ok(RunningEngine { line, dialect, applied: Vec::new(), rule_file: None })
    }

    /// Hears its introduction.
    pub async fn greet(&mut self) -> Result<(), Fault> {
        let Line { process, spec, .. } = &mut self.line;
        for init in &spec.quirks.init {
            process.send(&format!("{init}\n"), Instant::now() + spec.startup).await?;
        }

        let greeted = match &mut self.dialect {
            Dialect::Uci(_) => uci::greet(&mut self.line).await,
            Dialect::XBoard(xboard) => xboard.greet(&mut self.line).await,
            Dialect::XShogi(_) => Ok(()),
        };
        if self.line.offer.name.starts_with(xshogi::BANNER) && self.line.offer.variants.is_empty() {
            self.dialect = Dialect::XShogi(XShogi::default());
        }
        greeted.inspect_err(|_| self.line.offer.name = "?".into())
    }

    pub fn spec(&self) -> &Arc<EngineSpec> {
        &self.line.spec
    }

    /// The process, for what no game would ask of it.
    pub fn process(&mut self) -> &mut Process {
        &mut self.line.process
    }

    /// All that it said in its last search, if it is overheard.
    pub fn transcript(&self) -> &[u8] {
        self.line.process.transcript.as_deref().unwrap_or_default()
    }

    /// The `info` line that its last score is from, if it speaks UCI.
    pub fn main_line(&self) -> Option<&[u8]> {
        if let Dialect::Uci(uci) = &self.dialect { Some(&uci.info) } else { None }
    }

    /// How it writes moves.
    pub fn move_format(&self, position: &Position) -> MoveFormat {
        if let Dialect::Uci(uci) = &self.dialect { uci.move_format(position) } else { MoveFormat::Coordinates }
    }

    /// The name that the engine gave itself.
    pub fn name(&self) -> &str {
        &self.line.offer.name
    }

    pub fn offer(&self) -> &Offer {
        &self.line.offer
    }

    /// Whether the engine can play from a position under its limits. If it needs the rules, a file is made for it.
    pub async fn check_game(&mut self, start: &Position) -> Result<(), Unsupported> {
        self.probe_variant(start).await;
        self.check_rules(start)?;
        self.probe_increment(start).await;
        Ok(())
    }

    fn check_rules(&mut self, start: &Position) -> Result<(), Unsupported> {
        if let Dialect::XShogi(_) = self.dialect {
            return xshogi::check_game(&self.line, start);
        }
        if let Some(rules) = self.line.offer.rules_needed(start.variant()) {
            self.line.offer.learn_variant(start.variant())?;
            let write = |file: tempfile::NamedTempFile| std::fs::write(&file, rules).map(|()| file.into_temp_path());
            let file = tempfile::Builder::new().prefix("assay-").suffix(".ini").tempfile().and_then(write);
            self.rule_file = Some(file.map_err(Unsupported::RuleFile)?);
        }

        match &self.dialect {
            Dialect::Uci(_) => uci::variant_options(&self.line.offer, start).map(drop),
            Dialect::XBoard(xboard) => xboard.check_game(&self.line, start),
            Dialect::XShogi(_) => Ok(()),
        }
    }

    /// Whether it can be given a position with all its rights.
    pub fn takes_any_position(&self) -> bool {
        match &self.dialect {
            Dialect::Uci(_) => true,
            Dialect::XBoard(xboard) => xboard.has_setboard(),
            Dialect::XShogi(_) => false,
        }
    }

    /// Whether a position can be conveyed to it.
    pub fn check_position(&self, start: &Position) -> Result<(), Unsupported> {
        if self.takes_any_position() { Ok(()) } else { xboard::check_editable(start) }
    }

    /// The number of legal moves by the engine's own perft, if it has one.
    pub async fn count_moves(&mut self, game: &Game) -> Option<u64> {
        match &mut self.dialect {
            // An engine of one variant was not given its rules, and may exit on a word that it does not know.
            Dialect::Uci(uci) if self.line.offer.only_variant.is_none() => uci.count_moves(&mut self.line, game).await,
            _ => None,
        }
    }

    /// Has it search under the words of a tiny limit. An XBoard engine announces its limits, and is not asked.
    pub async fn try_limit(&mut self, start: &Position, limit: &str, patience: Duration) -> Trial {
        match &mut self.dialect {
            Dialect::Uci(uci) => uci.try_limit(&mut self.line, start, limit, patience).await,
            _ => Trial::Ended,
        }
    }

    fn option_command(&self, name: &str, value: &str) -> Result<String, Fault> {
        let value = self.line.process.identity.locate(value);
        let (name, value) = self.line.offer.accept(name, value)?;
        Ok(match self.dialect {
            Dialect::Uci(_) => uci::option_command(self.line.offer.dialect, name, value),
            _ => xboard::option_command(name, value),
        })
    }

    /// A shell command that sets up a new process as this one was, and asks it for the game's next move.
    pub fn replay_command(&self, game: &Game) -> Option<String> {
        let options: String =
            self.applied.iter().filter_map(|(name, value)| self.option_command(name, value).ok()).collect();
        let script = match &self.dialect {
            Dialect::Uci(uci) => uci.replay_script(&self.line.offer, &options),
            Dialect::XShogi(_) => return None,
            Dialect::XBoard(xboard) => xboard.replay_script(&self.line, game, &options)?,
        };

        let identity = &self.line.process.identity;
        let arguments = self.line.spec.args.iter().map(|word| identity.locate(word));
        let engine = shlex::try_join([identity.program().to_str()?].into_iter().chain(arguments)).ok()?;
        let enter = match &identity.dir {
            Some(dir) => format!("cd {} && ", shlex::try_quote(dir.to_str()?).ok()?),
            None => String::new(),
        };
        Some(format!("{enter}(printf '%s\\n' {}; sleep 5) | {engine}", shlex::try_join(script.lines()).ok()?))
    }

    /// Ends the process, and says what it left behind.
    pub async fn last_words(self) -> String {
        self.line.process.last_words().await
    }

    /// Sets the engine up for a game with some options beyond its own, and waits until it is ready.
    pub async fn new_game(&mut self, start: &Position, extra: &Options) -> Result<(), Fault> {
        let implied = match self.dialect {
            Dialect::Uci(_) => uci::implied_options(&self.line, start)?,
            _ => Vec::new(),
        };

        let mut commands = String::new();
        let rules =
            self.rule_file.as_ref().map(|path| (offer::RULE_FILE.to_owned(), path.to_string_lossy().into_owned()));
        // An engine may use its threads to clear its hash, and may make a new one when they change.
        let mut options = Vec::from_iter(rules.iter().chain(&implied).chain(&self.line.spec.options).chain(extra));
        options.sort_by_key(|option| !is_threads(&option.0));

        for (name, value) in options {
            match self.applied.iter_mut().find(|known| known.0 == *name) {
                Some(known) if known.1 == *value => continue,
                Some(known) => known.1.clone_from(value),
                None => self.applied.push((name.clone(), value.clone())),
            }

            match self.option_command(name, value) {
                Err(_) if self.line.spec.quirks.skips_bad_options => {}
                command => commands += &command?,
            }
        }

        self.line.process.forget_stderr();
        match &mut self.dialect {
            Dialect::Uci(uci) => uci.new_game(&mut self.line, start, commands).await,
            Dialect::XBoard(xboard) => xboard.new_game(&mut self.line, start, commands).await,
            Dialect::XShogi(xshogi) => {
                *xshogi = XShogi::default();
                self.line.process.send("new\n", self.line.new_game_deadline()).await
            }
        }
    }

    /// Asks for a move. `None` is a resignation.
    pub async fn think(&mut self, turn: &Turn<'_>) -> Result<(Option<Move>, SearchInfo), Fault> {
        self.line.process.transcript.iter_mut().for_each(Vec::clear);
        let (m, mut search_info) = match &mut self.dialect {
            Dialect::Uci(uci) => uci.think(&mut self.line, turn).await,
            Dialect::XShogi(xshogi) => xshogi.think(&mut self.line, turn).await,
            Dialect::XBoard(xboard) => xboard.think(&mut self.line, turn).await,
        }?;
        if self.line.spec.white_pov {
            search_info.score = search_info.score.map(|score| score.for_white(turn.game.position().turn()));
        }

        Ok((m, search_info))
    }

    /// Whether an engine whose time has run out still moves before a later deadline.
    pub async fn is_only_late(&mut self, deadline: Instant) -> bool {
        while let Ok(line) = self.line.process.line(deadline).await {
            if line.starts_with(b"bestmove") || line.starts_with(b"move") {
                return true;
            }
        }
        false
    }

    /// Lets the engine think in its opponent's time, if it is set to. An XBoard engine does so by itself.
    pub async fn ponder(&mut self, turn: &Turn<'_>) -> Result<(), Fault> {
        match &mut self.dialect {
            Dialect::Uci(uci) if self.line.spec.ponder => uci.ponder(&mut self.line, turn).await,
            _ => Ok(()),
        }
    }

    /// Ends a game, and gives the player back if it can play another.
    pub async fn end_game(mut self, verdict: &Verdict) -> Option<RunningEngine> {
        let is_reusable = match &mut self.dialect {
            Dialect::Uci(uci) => uci.end_game(&mut self.line).await.is_ok(),
            Dialect::XBoard(xboard) => xboard.end_game(&mut self.line, verdict).await,
            Dialect::XShogi(_) => false,
        };
        if is_reusable && !self.line.spec.restart {
            return Some(self);
        }
        self.quit().await;
        None
    }

    pub async fn quit(self) {
        self.line.process.quit().await;
    }

    pub async fn kill(self) {
        self.line.process.kill().await;
    }
}
