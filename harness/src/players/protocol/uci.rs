//! The client's side of UCI, and of its dialects USI and UCCI.

use std::time::{Duration, Instant};

use assay_common::protocol::{Info, Tokens};
use assay_common::text;
use assay_rules::{Color, Dialect, Game, Move, MoveFormat, Outcome, Position};

use super::offer::{Kind, Offer, Value};
use super::{Line, Score, SearchInfo, Trial, Turn, Unsupported};
use crate::game::verdict::Fault;
use crate::players::spec::Options;

/// How long an engine has to count the moves of a position. One without perft starts a search instead.
const PERFT_WAIT: Duration = Duration::from_secs(2);
/// No engine that heeds the limit of a trial searches so many.
const FAR_TOO_MANY_NODES: i64 = 500_000;
/// UCI has no error message. These are the ways in which engines begin one about an option.
const COMPLAINTS: [&str; 10] = [
    "error",
    "fatal",
    "no such option",
    "unknown option",
    "invalid",
    "illegal",
    "failed",
    "cannot",
    "could not",
    "unable",
];

#[derive(Default)]
pub(super) struct Uci {
    pub(super) dialect: Dialect,
    /// It counts ten ranks from 0, as xiangqi's engines do in UCI too.
    pub(super) counts_from_zero: bool,
    /// It knows USI's byoyomi, and no increment.
    pub(super) lacks_increment: bool,
    chess960: bool,
    /// The `position` command so far, and the plies that it holds.
    position: (String, usize),
    /// The reply that the engine expects to its last move.
    expected: String,
    /// The reply that it is pondering on.
    pondering: Option<Move>,
    /// Buffers that are kept from move to move.
    commands: String,
    /// The line that the last score is from.
    pub(super) info: Vec<u8>,
}

/// The options that select a position's variant, or why the engine cannot play it.
pub(super) fn variant_options(offer: &Offer, start: &Position) -> Result<Options, Unsupported> {
    let variant = start.variant();
    let mut options = Options::new();
    match offer.variant_name(variant, variant.uci_name()) {
        Some(name) => options.push(("UCI_Variant".into(), name.into())),
        None if offer.only_variant == Some(variant) || (offer.dialect == Dialect::Uci && start.is_plain_chess()) => {}
        None => return Err(Unsupported::Variant(variant.name())),
    }

    if offer.option("UCI_Chess960").is_some() {
        options.push(("UCI_Chess960".into(), start.needs_chess960().to_string()));
    } else if start.needs_chess960() {
        return Err(Unsupported::Variant("Chess960"));
    }

    Ok(options)
}

/// The options that follow from the game and the engine's settings, unless the user has set them.
pub(super) fn implied_options(line: &Line, start: &Position) -> Result<Options, Unsupported> {
    let mut options = variant_options(&line.offer, start)?;
    if line.offer.option("usemillisec").is_some() {
        options.push(("usemillisec".into(), "true".into()));
    }
    if line.spec.ponder && line.offer.option("Ponder").is_some() {
        options.push(("Ponder".into(), "true".into()));
    }
    options.retain(|implied| !line.spec.options.iter().any(|own| own.0.eq_ignore_ascii_case(&implied.0)));
    Ok(options)
}

pub(super) fn option_command(dialect: Dialect, name: &str, value: Value) -> String {
    match value {
        Value::Check(on) if dialect == Dialect::Ucci => format!("setoption {name} {on}\n"),
        Value::Text(text) if dialect == Dialect::Ucci => format!("setoption {name} {text}\n"),
        Value::Button(true) if dialect == Dialect::Ucci => format!("setoption {name}\n"),
        Value::Check(on) => format!("setoption name {name} value {on}\n"),
        // `<empty>` is for an engine's list of defaults, and some would take it for the name of a file.
        Value::Text(text) => format!("setoption name {name} value {text}\n"),
        Value::Button(true) => format!("setoption name {name}\n"),
        Value::Button(false) => String::new(),
    }
}

fn read_option(mut tokens: Tokens, offer: &mut Offer) {
    if tokens.peek() == Some("name") {
        tokens.next();
    }
    let name = tokens.until(&["type"]);
    let kind = tokens.nth(1);
    let mut after_type = tokens.clone();
    let default = after_type.find(|&word| word == "default").and_then(|_| after_type.next());

    let kind = match kind {
        Some("check") => Kind::Check,
        Some("button") => Kind::Button,
        Some("spin") => {
            let bound = |word: &str| {
                let mut rest = tokens.clone();
                rest.find(|&found| found == word).and_then(|_| rest.number())
            };
            Kind::Spin(bound("min").unwrap_or(i64::MIN), bound("max").unwrap_or(i64::MAX))
        }
        Some("combo") => {
            tokens.until(&["var"]);
            Kind::Combo(std::iter::from_fn(|| tokens.next().map(|_| tokens.until(&["var"]).to_owned())).collect())
        }
        _ => Kind::Text,
    };

    if let (true, Kind::Combo(variants)) =
        (["UCI_Variant", "USI_Variant"].iter().any(|known| name.eq_ignore_ascii_case(known)), &kind)
    {
        offer.variants.clone_from(variants);
    }

    offer.add_option(name, kind, default);
}

/// The complaint in a line that an engine has sent in answer to its options, if it is one.
fn complaint(said: &str) -> Option<&str> {
    let said = said.strip_prefix("info string").unwrap_or(said).trim_start_matches([' ', '[']);
    let small = said.to_ascii_lowercase();
    // Some engines do not know `ucinewgame`, which is no reason to refuse them.
    let is_one = COMPLAINTS.iter().any(|start| small.starts_with(start)) && !small.contains("ucinewgame");
    is_one.then(|| said.strip_prefix("error: ").unwrap_or(said))
}

pub(super) async fn greet(line: &mut Line) -> Result<(), Fault> {
    let deadline = Instant::now() + line.spec.startup;
    let greeting = line.offer.dialect.greeting();
    line.process.send(&format!("{greeting}\n"), deadline).await?;
    loop {
        let said = text::decode(line.process.line(deadline).await?);
        let mut tokens = Tokens::new(&said);
        match tokens.next() {
            Some(word) if word.strip_suffix("ok") == Some(greeting) => break,
            Some("id") if tokens.next() == Some("name") => line.offer.name = text::excerpt(tokens.rest()),
            Some("option") => read_option(tokens, &mut line.offer),
            _ => {}
        }
    }

    // An engine of USI need not list these.
    for (name, kind) in [("Hash", Kind::Spin(1, i64::MAX)), ("Ponder", Kind::Check)] {
        if line.offer.dialect == Dialect::Usi && line.offer.option(name).is_none() {
            line.offer.add_option(&Dialect::Usi.option_name(name), kind, None);
        }
    }
    if line.spec.quirks.debug {
        line.process.send("debug on\n", deadline).await?;
    }
    Ok(())
}

fn search_info_of(info: &Info, dialect: Dialect) -> SearchInfo {
    let small = |number: i64| number.clamp(-1_000_000, 1_000_000) as i32;
    let centipawns = info.centipawns.map(small).map(Score::Centipawns);
    // USI counts a mate in plies.
    let moves = |count: i32| if dialect == Dialect::Usi { (count + count.signum()) / 2 } else { count };
    SearchInfo {
        score: info.mate.map(small).map(moves).map(Score::Mate).or(centipawns),
        depth: info.depth.map_or(0, |depth| small(depth).max(0) as u32),
        nodes: info.nodes.and_then(|nodes| nodes.try_into().ok()),
        reported_time: Duration::from_millis(info.milliseconds.unwrap_or(0).max(0) as u64),
        ..SearchInfo::default()
    }
}

/// Whether a search has gone so far past its depth that the engine cannot know that limit.
fn is_far_beyond(search_info: &SearchInfo, depth: u32) -> bool {
    const SPARE_PLIES: u32 = 8;
    search_info.depth > depth.saturating_add(SPARE_PLIES) && search_info.nodes > Some(FAR_TOO_MANY_NODES as u64)
}

impl Uci {
    pub(super) fn new(dialect: Dialect) -> Uci {
        Uci { dialect, ..Uci::default() }
    }

    pub(super) fn move_format(&self, position: &Position) -> MoveFormat {
        if self.counts_from_zero { MoveFormat::Ucci } else { self.dialect.move_format(position.variant()) }
    }

    /// The commands around `isready` that begin a game.
    fn new_game_commands(&self, offer: &Offer) -> [&'static str; 2] {
        match self.dialect {
            Dialect::Uci => ["ucinewgame\n", ""],
            Dialect::Usi => ["", "usinewgame\n"],
            Dialect::Ucci if offer.option("newgame").is_some() => ["setoption newgame\n", ""],
            Dialect::Ucci => ["", ""],
        }
    }

    pub(super) async fn new_game(&mut self, line: &mut Line, start: &Position, options: String) -> Result<(), Fault> {
        let deadline = line.new_game_deadline();
        let heeds_complaints = !options.is_empty() && !line.spec.quirks.skips_bad_options;
        self.commands.clear();
        let [before, after] = self.new_game_commands(&line.offer);
        line.process.send(&format!("{options}{before}isready\n"), deadline).await?;
        self.chess960 = start.needs_chess960()
            || line
                .spec
                .options
                .iter()
                .any(|(name, value)| name.eq_ignore_ascii_case("UCI_Chess960") && value == "true");
        let is_usual = !self.chess960 && start.fen() == Position::start(start.variant()).fen();
        self.position =
            (format!("position {}", if is_usual { "startpos".into() } else { self.dialect.position(start) }), 0);

        loop {
            let said = text::decode(line.process.line(deadline).await?);
            if said == "readyok" {
                return if after.is_empty() { Ok(()) } else { line.process.send(after, deadline).await };
            } else if heeds_complaints && let Some(error) = complaint(&said) {
                return Err(Fault::Refused(format!("reports: {}", text::one_line(error))));
            }
        }
    }

    /// Adds the `position` command, without its line end.
    fn write_position(&mut self, game: &Game) {
        let format = self.move_format(game.start());
        for &m in &game.moves()[self.position.1..] {
            self.position.0.push_str(if self.position.1 == 0 { " moves " } else { " " });
            match format {
                MoveFormat::Coordinates => self.position.0.push_str(&m.uci(self.chess960)),
                _ => self.position.0.push_str(&format.coordinates(game.start().variant(), m, self.chess960)),
            }
            self.position.1 += 1;
        }
        self.commands.push_str(&self.position.0);
    }

    pub(super) async fn count_moves(&mut self, line: &mut Line, game: &Game) -> Option<u64> {
        let deadline = Instant::now() + PERFT_WAIT;
        self.commands.clear();
        self.write_position(game);
        self.commands.push_str("\ngo perft 1\n");
        line.process.send(&self.commands, deadline).await.ok()?;

        loop {
            let said = text::decode(line.process.line(deadline).await.ok()?);
            if let Some(count) = said.strip_prefix("Nodes searched:") {
                return count.trim().parse().ok();
            } else if said.starts_with("bestmove") {
                return None;
            }
        }
    }

    /// Its move after a search that must be over at once; `None` if that is no legal move.
    pub(super) async fn glance(&mut self, line: &mut Line, game: &Game, limit: &str) -> Result<Option<Move>, Fault> {
        let deadline = Instant::now() + PERFT_WAIT;
        self.commands.clear();
        self.write_position(game);
        line.process.send(&format!("{}\ngo {limit}\n", self.commands), deadline).await?;

        loop {
            let said = text::decode(line.process.line(deadline).await?);
            if let Some(answer) = said.strip_prefix("bestmove") {
                let word = Tokens::new(answer).next().unwrap_or_default();
                return Ok(self.move_format(game.start()).read(game.position(), word).ok());
            }
        }
    }

    pub(super) async fn try_limit(
        &mut self,
        line: &mut Line,
        start: &Position,
        limit: &str,
        patience: Duration,
    ) -> Trial {
        self.commands.clear();
        self.write_position(&Game::new(*start));
        self.commands += &format!("\ngo {limit}\n");

        let mut deadline = Instant::now() + patience;
        let mut is_stopped = false;
        let mut is_searching = false;
        let mut sent = line.process.send(&self.commands, deadline).await;
        while sent.is_ok() {
            match line.process.line(deadline).await {
                Ok(said) if said.starts_with(b"bestmove") => {
                    return if is_stopped { Trial::Ignored } else { Trial::Ended };
                }
                Ok(said) => {
                    let said = text::decode_verbatim(said);
                    let Some(info) = Info::read(&said) else { continue };
                    is_searching = true;
                    if info.nodes.is_some_and(|nodes| nodes > FAR_TOO_MANY_NODES) {
                        return Trial::Ignored;
                    }
                }
                Err(Fault::Stalled) if !is_stopped => {
                    is_stopped = true;
                    deadline = Instant::now() + patience.min(PERFT_WAIT);
                    sent = line.process.send("stop\n", deadline).await;
                }
                Err(Fault::Stalled) if is_searching => return Trial::Ignored,
                // USI has no such limit, and some of its engines exit on a word that they do not know.
                Err(Fault::Exited) if self.dialect == Dialect::Usi => return Trial::Ignored,
                Err(_) => break,
            }
        }
        Trial::Failed
    }

    /// The lines that bring a new process to the last thing that this one was asked.
    pub(super) fn replay_script(&self, offer: &Offer, options: &str) -> String {
        let [before, after] = self.new_game_commands(offer);
        format!("{}\n{options}{before}isready\n{after}{}", self.dialect.greeting(), self.commands)
    }

    /// The fields of `go` for the clocks, each with a space on both sides of its name.
    fn clock_fields(&self, turn: &Turn, us: Color, write: &mut dyn FnMut(&str, u64)) {
        let Some(own) = &turn.clocks[us as usize] else { return };
        let clock = |color: Color| turn.clocks[color as usize].as_ref().unwrap_or(own);
        let byoyomi = if self.lacks_increment { own.period().increment.min(own.left) } else { Duration::ZERO };

        for color in if self.dialect == Dialect::Uci { Color::ALL } else { [us, !us] } {
            let [time, increment] = match (self.dialect, self.dialect.side(color)) {
                (Dialect::Ucci, _) if color == us => [" time ", " increment "],
                (Dialect::Ucci, _) => [" opptime ", " oppincrement "],
                (_, 'w') => [" wtime ", " winc "],
                _ => [" btime ", " binc "],
            };
            // Some engines take a time of zero for no limit.
            write(time, clock(color).left.saturating_sub(byoyomi).as_millis().max(1) as u64);
            if !clock(color).period().increment.is_zero() && !self.lacks_increment {
                write(increment, clock(color).period().increment.as_millis() as u64);
            }
        }

        if self.lacks_increment {
            write(" byoyomi ", byoyomi.as_millis() as u64);
        }
    }

    /// Adds `position` and `go` to the commands. `guess` is a reply to ponder on.
    fn write_go(&mut self, line: &Line, turn: &Turn, guess: Option<Move>) {
        let game = turn.game;
        self.write_position(game);

        let mut out = std::mem::take(&mut self.commands);
        match guess {
            Some(m) => {
                let text = self.move_format(game.start()).coordinates(game.start().variant(), m, self.chess960);
                out.extend([" ", &text, "\ngo ponder"]);
            }
            None => out.push_str("\ngo"),
        }

        let mut write_field = |name: &str, number: u64| {
            out.push_str(name);
            out.push_str(itoa::Buffer::new().format(number));
        };

        let limits = &line.spec.limits;
        let us = game.position().turn() ^ guess.is_some();
        self.clock_fields(turn, us, &mut write_field);

        let moves_to_go = turn.clocks[us as usize].as_ref().and_then(|clock| clock.moves_to_go);
        let move_time = match self.dialect {
            Dialect::Uci => " movetime ",
            Dialect::Usi => " btime 0 wtime 0 byoyomi ",
            Dialect::Ucci => " movestogo 1 time ",
        };
        let numbers = [
            (" movestogo ", moves_to_go.filter(|_| self.dialect != Dialect::Usi).map(u64::from)),
            (move_time, limits.move_time.map(|time| time.as_millis().max(1) as u64)),
            (" depth ", limits.depth.map(u64::from)),
            (" nodes ", turn.nodes),
        ];

        for (name, number) in numbers {
            if let Some(number) = number {
                write_field(name, number);
            }
        }

        self.commands = out + "\n";
    }

    /// What a line that ends a search says. `None` is a resignation.
    fn read_answer(&mut self, position: &Position, answer: &str) -> Result<Option<Move>, Fault> {
        let mut tokens = Tokens::new(answer);
        let word = tokens.next().unwrap_or_default();
        let has_resigned =
            self.dialect != Dialect::Uci && (word.is_empty() || Tokens::new(answer).any(|word| word == "resign"));
        if has_resigned {
            return Ok(None);
        } else if word == "win" && position.variant().has_impasse() {
            return Err(Fault::FalseClaim(Outcome::Win(position.turn()), format!("bestmove {word}")));
        }

        let m = self.move_format(position).read(position, word).map_err(|_| Fault::IllegalMove(text::excerpt(word)))?;
        tokens.nth(1).unwrap_or_default().clone_into(&mut self.expected);
        Ok(Some(m))
    }

    pub(super) async fn think(
        &mut self,
        line: &mut Line,
        turn: &Turn<'_>,
    ) -> Result<(Option<Move>, SearchInfo), Fault> {
        self.commands.clear();
        if self.pondering.is_some_and(|guess| turn.game.moves()[self.position.1..] == [guess]) {
            self.pondering = None;
            self.commands.push_str("ponderhit\n");
        } else {
            self.stop_pondering(line, turn.deadline).await?;
            self.write_go(line, turn, None);
        }

        line.process.send(&self.commands, turn.deadline).await?;
        self.info.clear();
        let mut search_info = SearchInfo::default();
        let mut has_exact_score = false;
        let depth_limit =
            line.spec.limits.depth.filter(|_| !line.spec.limits.is_timed() && !line.spec.quirks.skips_bad_options);
        loop {
            let bytes = line.process.line(turn.deadline).await?;
            let said = text::decode_verbatim(bytes);
            if let Some(answer) = said.strip_prefix("bestmove").or(said.strip_prefix("nobestmove")) {
                return Ok((self.read_answer(turn.game.position(), answer)?, search_info));
            } else if let Some(info) = Info::read(&said)
                && !info.is_alternative
                && !(info.is_bound && has_exact_score)
            {
                has_exact_score = !info.is_bound;
                search_info = search_info_of(&info, self.dialect);
                bytes.clone_into(&mut self.info);
                if let Some(depth) = depth_limit.filter(|&depth| is_far_beyond(&search_info, depth)) {
                    return Err(Fault::Refused(format!("does not obey `go depth {depth}`")));
                }
            }
        }
    }

    pub(super) async fn ponder(&mut self, line: &mut Line, turn: &Turn<'_>) -> Result<(), Fault> {
        let position = turn.game.position();
        self.pondering = self
            .move_format(position)
            .read(position, &self.expected)
            .ok()
            .filter(|&guess| position.after(guess).ending().is_none());
        if self.pondering.is_some() {
            self.commands.clear();
            self.write_go(line, turn, self.pondering);
            line.process.send(&self.commands, line.patience()).await?;
        }
        Ok(())
    }

    async fn stop_pondering(&mut self, line: &mut Line, deadline: Instant) -> Result<(), Fault> {
        if self.pondering.take().is_some() {
            line.process.send("stop\n", deadline).await?;
            while !line
                .process
                .line(deadline)
                .await
                .map(|said| said.starts_with(b"bestmove") || said == b"nobestmove")?
            {}
        }
        Ok(())
    }

    pub(super) async fn end_game(&mut self, line: &mut Line) -> Result<(), Fault> {
        self.stop_pondering(line, Instant::now() + line.spec.startup).await
    }
}

#[test]
fn lines_that_strict_parsers_refuse() {
    let mut offer = Offer::default();
    read_option(Tokens::new("name Time  style type combo default 1 min var 1 min var 5 min blitz"), &mut offer);
    read_option(Tokens::new("name Contempt type spin default 0 min -100 max 100"), &mut offer);
    assert_eq!(offer.accept("time  STYLE", "5 MIN blitz").unwrap(), ("Time  style", Value::Text("5 min blitz".into())));
    assert!(offer.check("Contempt", "-100").is_ok() && offer.check("Contempt", "101").is_err());

    let line = "info depth 7 multipv 1 score mate -2 wdl 0 0 1000 nodes 9 pv N@e4 0000";
    let info = Info::read(line).unwrap();
    let search_info = search_info_of(&info, Dialect::Uci);
    assert_eq!((search_info.depth, search_info.score, search_info.nodes), (7, Some(Score::Mate(-2)), Some(9)));
    assert!(!info.is_bound && !info.is_alternative && info.pv() == ["N@e4"]);
    assert!(Info::read("info score mate 9 lowerbound").unwrap().is_bound);
    assert!(Info::read("info multipv 12 score cp 1").unwrap().is_alternative);
    assert!(Info::read("info string score cp 1").is_none());
}
