//! The front of UCI, and of its dialects USI and UCCI.

use std::fmt::Display;
use std::time::{Duration, Instant};

use assay_common::protocol::Tokens;
use assay_common::text;
use assay_rules::{Color, Dialect, Game, Move, MoveFormat, Position, Variant};

use super::genfens;
use super::go::{self, Go};
use super::link::Link;
use crate::options::{self, EngineOption, Kind, OPTIONS};
use crate::search::{Iteration, Observer, Score, Signal};
use crate::{Chances, Engine, EngineError, NAME, bench, builtin};

const MAX_PERFT_DEPTH: i64 = 64;
/// Subtrees this shallow are counted without listening for `stop`.
const PERFT_BATCH_DEPTH: u32 = 2;
/// UCCI has only numbers for scores. A mate is this, less its plies.
const UCCI_MATE: i32 = 30_000;
const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);

struct Uci<'a> {
    link: &'a mut Link,
    engine: Engine,
    /// The arguments of the last `position`. The next one usually adds two moves, and only those are then read.
    position_text: String,
    dialect: Dialect,
    /// In UCCI: the milliseconds in a unit of time, and the moves that the next search may not choose.
    time_unit: i64,
    banned: Vec<Move>,
}

/// Serves until the client leaves, or turns to the other protocol with the line that is then given.
pub(super) fn serve(link: &mut Link) -> Option<String> {
    let mut uci = Uci {
        link,
        engine: Engine::default(),
        position_text: String::new(),
        dialect: Dialect::Uci,
        time_unit: 1,
        banned: Vec::new(),
    };
    while let Some(line) = uci.link.next_line() {
        if Tokens::new(&line).next() == Some("xboard") {
            return Some(line);
        }

        match uci.obey(&line) {
            Ok(true) => {}
            Ok(false) => break,
            Err(error) => writeln!(uci.link, "info string error: {}", text::one_line(&error.to_string())),
        }
        uci.pass_on_notes();
    }
    None
}

impl Uci<'_> {
    /// Carries out a command, and says whether to go on.
    fn obey(&mut self, line: &str) -> Result<bool, EngineError> {
        let mut tokens = Tokens::new(line);
        // The protocol says to pass over unknown words at the start of a line.
        while let Some(command) = tokens.next() {
            match command {
                "uci" => self.introduce(Dialect::Uci),
                "usi" => self.introduce(Dialect::Usi),
                "ucci" => self.introduce(Dialect::Ucci),
                "isready" => self.get_ready(),
                "setoption" => self.set_option(tokens)?,
                "ucinewgame" | "usinewgame" | "uccinewgame" => self.engine.forget(),
                "position" => self.set_position(tokens)?,
                "banmoves" => {
                    self.banned =
                        tokens.map(|word| self.read_move(self.engine.game(), word)).collect::<Result<_, _>>()?
                }
                "go" if self.dialect == Dialect::Usi && tokens.peek() == Some("mate") => {
                    writeln!(self.link, "checkmate notimplemented")
                }
                "go" => self.go(go::parse(tokens, self.engine.game().position(), self.dialect, self.time_unit))?,
                "stop" | "ponderhit" | "debug" | "register" | "gameover" => {}
                "eval" => self.explain(),
                "d" => self.draw(),
                "bench" => self.bench(tokens.number()),
                "genfens" => genfens::run(tokens, &mut self.engine, self.link)?,
                "quit" if self.dialect == Dialect::Ucci => {
                    writeln!(self.link, "bye");
                    return Ok(false);
                }
                "quit" => return Ok(false),
                _ => continue,
            }
            return Ok(true);
        }

        Err(EngineError::Unknown(format!("unknown command '{}'", text::excerpt(line.trim()))))
    }

    /// Options that do not fit together are reported now, when a client can still act on it.
    fn get_ready(&mut self) {
        self.engine.prepare_files();
        self.pass_on_notes();
        writeln!(self.link, "readyok");
    }

    fn pass_on_notes(&mut self) {
        for note in self.engine.take_notes() {
            writeln!(self.link, "info string {}", text::one_line(&note));
        }
    }

    fn read_move(&self, game: &Game, word: &str) -> Result<Move, EngineError> {
        self.dialect.move_format(game.start().variant()).read(game.position(), word).map_err(EngineError::Move)
    }

    fn introduce(&mut self, dialect: Dialect) {
        if std::mem::replace(&mut self.dialect, dialect) != dialect {
            self.engine.set_game(Game::new(Position::start(dialect.usual_variant())));
            self.position_text.clear();
        }

        writeln!(self.link, "id name {NAME}\nid author the assay contributors");
        if dialect == Dialect::Ucci {
            writeln!(self.link, "option usemillisec type check default true");
        }
        for option in options::advertised() {
            self.advertise(option);
        }
        writeln!(self.link, "{}ok", dialect.greeting());
    }

    fn advertise(&mut self, option: &EngineOption) {
        let label = if self.dialect == Dialect::Ucci { "" } else { "name " };
        write!(self.link, "option {label}{} type ", self.dialect.option_name(&option.name));
        match &option.kind {
            Kind::Check { default, .. } => writeln!(self.link, "check default {default}"),
            Kind::Spin { default, min, max, .. } => writeln!(self.link, "spin default {default} min {min} max {max}"),
            Kind::Variants { built_in } => {
                let choices = [built_in.clone(), self.engine.file_variants()].concat();
                writeln!(
                    self.link,
                    "combo default {} var {}",
                    self.dialect.usual_variant().uci_name(),
                    choices.join(" var ")
                )
            }
            Kind::Text { default: "", .. } => writeln!(self.link, "string default <empty>"),
            Kind::Text { default, .. } => writeln!(self.link, "string default {default}"),
            Kind::Button(_) => writeln!(self.link, "button"),
        }
    }

    fn set_option(&mut self, mut tokens: Tokens) -> Result<(), EngineError> {
        let spelled = if tokens.peek() == Some("name") {
            tokens.next();
            let name = tokens.until(&["value"]);
            tokens.next();
            name
        } else {
            let name = tokens.next().filter(|_| self.dialect == Dialect::Ucci);
            name.ok_or(EngineError::Usage("setoption needs 'name NAME value VALUE'"))?
        };
        if self.dialect == Dialect::Ucci && spelled == "usemillisec" {
            self.time_unit = if ["false", "off"].contains(&tokens.rest()) { 1000 } else { 1 };
            return Ok(());
        }

        let is_meant = |option: &&EngineOption| {
            self.dialect != Dialect::Uci && self.dialect.option_name(&option.name).eq_ignore_ascii_case(spelled)
        };
        let name = OPTIONS.iter().find(is_meant).map_or(spelled, |option| &option.name);
        self.position_text.clear();
        self.engine.set_option(name, tokens.rest())?;
        if name.eq_ignore_ascii_case("FeatureFile") || name.eq_ignore_ascii_case("Weights") {
            for option in self.engine.further_options() {
                self.advertise(&option);
            }
        }

        // As Fairy-Stockfish does, it tells the GUI of the variants that it now has.
        let lists = OPTIONS.iter().filter(|option| matches!(option.kind, Kind::Variants { .. }));
        for option in lists.filter(|_| name.eq_ignore_ascii_case("VariantPath")) {
            self.advertise(option);
        }
        Ok(())
    }

    /// Sets the position, or keeps the old one if anything in the command is wrong.
    fn set_position(&mut self, mut tokens: Tokens) -> Result<(), EngineError> {
        self.banned.clear();
        let text = tokens.rest();
        let added = text
            .strip_prefix(&self.position_text)
            .filter(|added| added.starts_with(' ') && self.position_text.contains(" moves"));
        if let Some(added) = added {
            let plies = self.engine.game().moves().len();

            for word in Tokens::new(added) {
                match self.read_move(self.engine.game(), word) {
                    Ok(m) => self.engine.play(m),
                    Err(error) => {
                        self.engine.truncate(plies);
                        return Err(error);
                    }
                }
            }
        } else {
            let variant = self.engine.variant();
            let mut game = Game::new(match (tokens.next(), tokens.until(&["moves"])) {
                (Some("startpos"), "") => Position::start(variant),
                (Some("fen"), fen) => Position::from_fen(variant, fen)?,
                (Some("sfen"), sfen) => Position::from_fen(variant, &format!("sfen {sfen}"))?,
                _ => {
                    return Err(EngineError::Usage("position needs 'startpos' or 'fen FEN', and then 'moves MOVE...'"));
                }
            });

            for word in tokens.skip(1) {
                game.play(self.read_move(&game, word)?);
            }

            self.engine.set_game(game);
        }
        text.clone_into(&mut self.position_text);
        Ok(())
    }

    fn watch(&mut self, go: &Go) -> (Watch<'_>, &mut Engine) {
        let chess960 = self.engine.settings.chess960 || self.engine.game().start().needs_chess960();
        let watch = Watch {
            link: self.link,
            speech: Speech { dialect: self.dialect, variant: self.engine.variant(), chess960 },
            chances: self.engine.settings.shows_chances.then(|| builtin::chances(self.engine.variant())),
            infinite: go.infinite,
            pondering: go.limits.ponder,
            stopped: false,
            silent: false,
            next_progress: PROGRESS_INTERVAL,
        };

        (watch, &mut self.engine)
    }

    fn go(&mut self, mut go: Go) -> Result<(), EngineError> {
        for problem in go.problems.iter() {
            writeln!(self.link, "info string error: {problem}");
        }
        if let Some(depth) = go.perft {
            return self.perft(depth);
        }

        let position = *self.engine.game().position();
        if !self.banned.is_empty() {
            go.limits.moves = position.legal_moves().into_iter().filter(|m| !self.banned.contains(m)).collect();
        }

        self.engine.prepare();
        self.pass_on_notes();
        let (mut watch, engine) = self.watch(&go);
        let result = engine.think(&go.limits, &mut watch);
        if result.best.is_none()
            && let Some((outcome, _)) = engine.game().position().ending()
        {
            let score = ["mate 0", "cp 0", "mate 1"][usize::from(outcome.half_points(engine.game().position().turn()))];
            writeln!(watch.link, "info depth 0 score {score}");
        }

        watch.wait_for_leave_to_answer();
        let speech = watch.speech;
        self.pass_on_notes();
        match (self.dialect, result.best, result.ponder) {
            (Dialect::Usi, Some(_), _) if position.may_declare_win() => writeln!(self.link, "bestmove win"),
            (Dialect::Usi, None, _) => writeln!(self.link, "bestmove resign"),
            (Dialect::Ucci, None, _) => writeln!(self.link, "nobestmove"),
            (_, Some(best), Some(reply)) => {
                writeln!(self.link, "bestmove {} ponder {}", speech.of_move(best), speech.of_move(reply))
            }
            (_, best, _) => writeln!(self.link, "bestmove {}", speech.of_move(best.unwrap_or_default())),
        }
        Ok(())
    }

    fn perft(&mut self, depth: i64) -> Result<(), EngineError> {
        fn count(position: &Position, depth: u32, watch: &mut Watch) -> Option<u64> {
            if depth <= PERFT_BATCH_DEPTH {
                return Some(position.perft(depth));
            }
            watch.poll(Duration::ZERO, 0);
            let moves = Some(position.legal_moves()).filter(|_| !watch.stopped)?;
            moves.iter().map(|&m| count(&position.after(m), depth - 1, watch)).sum()
        }

        if !(0..=MAX_PERFT_DEPTH).contains(&depth) {
            return Err(EngineError::Limit {
                command: "go perft takes a depth from 0 to",
                most: MAX_PERFT_DEPTH as usize,
            });
        }

        let (mut watch, engine) = self.watch(&Go::default());
        let position = engine.game().position();
        let mut total = u64::from(depth == 0);
        for &m in position.legal_moves().iter().filter(|_| depth > 0) {
            let nodes = count(&position.after(m), depth as u32 - 1, &mut watch)
                .ok_or(EngineError::Usage("perft was stopped"))?;
            writeln!(watch.link, "{}: {nodes}", watch.speech.of_move(m));
            total += nodes;
        }

        writeln!(self.link, "\nNodes searched: {total}");
        Ok(())
    }

    fn explain(&mut self) {
        let (rows, total) = self.engine.explain();
        self.pass_on_notes();
        for (name, raw, contribution) in rows {
            writeln!(self.link, "{name} {raw:.3} {contribution:.1}");
        }
        writeln!(self.link, "total {total}");
    }

    fn draw(&mut self) {
        let position = self.engine.game().position();
        writeln!(
            self.link,
            "{}\nFen: {}\nKey: {:016X}",
            position.diagram(Color::White),
            position.fen(),
            position.key()
        );
    }

    fn bench(&mut self, depth: Option<i64>) {
        let started = Instant::now();
        let (mut watch, engine) = self.watch(&Go::default());
        watch.silent = true;
        let (nodes, time) =
            bench::run(engine, depth.map_or(bench::DEFAULT_DEPTH, |depth| depth.clamp(1, 100) as u32), &mut watch);
        if watch.stopped {
            writeln!(self.link, "info string error: bench was stopped after {} ms", started.elapsed().as_millis());
        } else {
            self.pass_on_notes();
            writeln!(self.link, "{nodes} nodes {} nps", per_second(nodes, time));
        }
    }
}

fn per_second(nodes: u64, time: Duration) -> u128 {
    u128::from(nodes) * 1_000_000 / time.as_micros().max(1)
}

/// How moves and scores are written.
#[derive(Clone, Copy)]
struct Speech {
    dialect: Dialect,
    variant: &'static Variant,
    chess960: bool,
}

impl Speech {
    fn of_move(self, m: Move) -> impl Display {
        std::fmt::from_fn(move |f| match self.dialect.move_format(self.variant) {
            MoveFormat::Coordinates => f.write_str(&m.uci(self.chess960)),
            format => f.write_str(&format.coordinates(self.variant, m, self.chess960)),
        })
    }

    /// The unit with its space, and the number. USI counts a mate in plies.
    fn of_score(self, score: Score) -> (&'static str, i32) {
        let plies = |moves: i32| 2 * moves - i32::from(moves > 0);
        match (self.dialect, score) {
            (Dialect::Ucci, Score::Centipawns(score)) => ("", score),
            (Dialect::Ucci, Score::Mate(moves)) => ("", UCCI_MATE * moves.signum() - plies(moves)),
            (_, Score::Centipawns(score)) => ("cp ", score),
            (Dialect::Usi, Score::Mate(moves)) => ("mate ", plies(moves)),
            (Dialect::Uci, Score::Mate(moves)) => ("mate ", moves),
        }
    }
}

/// Speaks and listens while the engine searches.
struct Watch<'a> {
    link: &'a mut Link,
    speech: Speech,
    chances: Option<Chances>,
    infinite: bool,
    pondering: bool,
    stopped: bool,
    silent: bool,
    next_progress: Duration,
}

impl Watch<'_> {
    /// Deals with a command that cannot wait, and keeps any other for afterwards.
    fn hear(&mut self, line: String) {
        let starts_search = |line: &str| Tokens::new(line).any(|word| word == "go" || word == "bench");
        match Tokens::new(&line).next() {
            Some("isready") => writeln!(self.link, "readyok"),
            Some("ponderhit") => self.pondering = false,
            Some("stop" | "quit" | "gameover") => {
                self.stopped = true;
                // It is meant for the searches that wait behind this one too.
                if line.contains("quit") || self.link.waiting().any(starts_search) {
                    self.link.put_back(line);
                }
            }
            Some("position") => self.link.put_back_over("position ", line),
            _ => self.link.put_back(line),
        }
    }

    /// A `stop` or `quit` that came in before this search could begin also ends it.
    fn was_stopped_in_advance(&self) -> bool {
        self.link.waiting().any(|line| matches!(Tokens::new(line).next(), Some("stop" | "quit")))
    }

    /// A pondering or infinite search may not answer until it is told to, even when it has nothing left to do.
    fn wait_for_leave_to_answer(&mut self) {
        while !self.stopped && (self.infinite || self.pondering) && !self.was_stopped_in_advance() {
            match self.link.wait_for_new_line() {
                Some(line) => self.hear(line),
                None => self.stopped = true,
            }
        }
    }
}

impl Observer for Watch<'_> {
    fn poll(&mut self, elapsed: Duration, nodes: u64) -> Signal {
        let was_pondering = self.pondering;
        self.stopped |= self.was_stopped_in_advance();
        while !self.stopped
            && let Some(line) = self.link.poll_new_line(self.infinite || self.pondering)
        {
            self.hear(line);
        }

        if elapsed >= self.next_progress && !self.silent {
            self.next_progress = elapsed + PROGRESS_INTERVAL;
            writeln!(self.link, "info nodes {nodes} nps {} time {}", per_second(nodes, elapsed), elapsed.as_millis());
        }

        self.link.flush();
        self.stopped |= self.link.is_abandoned(self.infinite || self.pondering);
        match self.stopped {
            true => Signal::Stop,
            false if was_pondering && !self.pondering => Signal::PonderHit,
            false => Signal::Continue,
        }
    }

    fn iteration(&mut self, done: &Iteration) {
        for (index, line) in done.lines().take(if self.silent { 0 } else { done.multi_pv }).enumerate() {
            let (unit, score) = self.speech.of_score(line.score);
            let chances = self.chances.map(|chances| chances.permille(line.score));
            let chances = chances.map_or(String::new(), |[win, draw, loss]| format!(" wdl {win} {draw} {loss}"));
            write!(
                self.link,
                "info depth {} seldepth {} multipv {} score {unit}{score}{}{chances} nodes {} nps {} hashfull {} tbhits {} time {} pv",
                done.depth,
                done.selective_depth,
                index + 1,
                if line.is_exact { "" } else { " upperbound" },
                done.nodes,
                per_second(done.nodes, done.elapsed),
                done.table_permille,
                done.tablebase_hits,
                done.elapsed.as_millis(),
            );
            for m in line.pv.iter() {
                write!(self.link, " {}", self.speech.of_move(*m));
            }
            writeln!(self.link);
        }
    }
}
