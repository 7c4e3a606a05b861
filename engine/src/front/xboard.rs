//! The XBoard front, protocol version 2.

use std::time::{Duration, Instant};

use assay_common::protocol::Tokens;
use assay_common::text;
use assay_rules::{Color, Ending, Game, Move, MoveError, Position, Variant};

use super::link::Link;
use super::xboard_clock::TimeControl;
use crate::options::{self, Kind};
use crate::search::{Iteration, Limits, Observer, Score, Signal};
use crate::{Engine, EngineError, NAME};

/// The variants of ours that the protocol defines. For any other, the engine describes the board and the pieces.
const PROTOCOL_VARIANTS: [&str; 21] = [
    "normal",
    "fischerandom",
    "nocastle",
    "atomic",
    "giveaway",
    "suicide",
    "losers",
    "3check",
    "crazyhouse",
    "knightmate",
    "shatranj",
    "makruk",
    "asean",
    "seirawan",
    "capablanca",
    "caparandom",
    "gothic",
    "janus",
    "grand",
    "shogi",
    "xiangqi",
];
/// The commands after which a move is no longer wanted.
const CANCELLING: [&str; 9] = ["new", "force", "result", "quit", "setboard", "edit", "undo", "remove", "analyze"];
/// How long a client gets to answer the features, if it answers them at all.
const ANSWER_TIME: Duration = Duration::from_millis(300);
/// Options that the protocol has commands of its own for, or no use.
const HAS_OWN_COMMAND: [&str; 6] = ["UCI_Chess960", "UCI_ShowWDL", "Hash", "Threads", "Ponder", "SyzygyPath"];
/// The bytes that XBoard believes it has for an option's name and value.
const LONGEST_XBOARD_TEXT: usize = 512;
/// The protocol writes a mate in n moves as this plus n.
const MATE_SCORE: i32 = 100_000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Task {
    Move,
    Analyse,
    Ponder,
}

struct XBoard<'a> {
    link: &'a mut Link,
    engine: Engine,
    control: TimeControl,
    /// The side that the engine plays; `None` in force mode.
    plays: Option<Color>,
    analysing: bool,
    posts: bool,
    ponders: bool,
    /// After a bad `setboard` every move is refused.
    has_position: bool,
    hint: Option<Move>,
    /// The pieces placed so far and the colour being placed, between `edit` and its closing dot.
    editing: Option<([Option<char>; 64], Color)>,
}

/// Serves until the client leaves, or turns to the other protocol with the line that is then given.
pub(super) fn serve(link: &mut Link) -> Option<String> {
    let engine = Engine::default();
    let control = TimeControl::default();
    let plays = Some(Color::Black);
    let mut front = XBoard {
        link,
        engine,
        control,
        plays,
        analysing: false,
        posts: false,
        ponders: false,
        has_position: true,
        hint: None,
        editing: None,
    };

    while let Some(line) = front.link.next_line() {
        match Tokens::new(&line).next() {
            Some("quit") => break,
            Some("uci") => return Some(line),
            Some(word) if front.editing.is_some() => front.edit(word),
            Some(_) => front.obey_line(&line),
            None => {}
        }

        front.work();
    }
    None
}

/// A move as the protocol writes it: in coordinates, but for castling in Chess960.
fn move_text(m: Move, start: &Position) -> String {
    match (start.needs_chess960() && m.is_castle(), m.is_kingside()) {
        (true, true) => "O-O".into(),
        (true, false) => "O-O-O".into(),
        (false, _) => start.variant().move_for_xboard(&m.uci(false)).into_owned(),
    }
}

/// A variant's own name in the protocol. Its `xboard_name` may be that of a stand-in, which other engines know.
fn protocol_name(variant: &Variant) -> &'static str {
    if variant.is_called(variant.xboard_name()) { variant.xboard_name() } else { variant.name() }
}

impl XBoard<'_> {
    fn obey_line(&mut self, line: &str) {
        let mut tokens = Tokens::new(line);
        if let Err(error) = self.obey(tokens.next().unwrap_or_default(), tokens) {
            writeln!(self.link, "Error ({}): {}", text::one_line(&error.to_string()), text::excerpt(line.trim()));
        }
    }

    fn obey(&mut self, command: &str, mut tokens: Tokens) -> Result<(), EngineError> {
        let turn = self.engine.game().position().turn();
        match command {
            "xboard" | "accepted" | "rejected" | "random" | "computer" | "name" | "rating" | "ics" | "otim"
            | "draw" | "?" | "." => {}
            "protover" => self.introduce(),
            "new" => {
                self.set_position(Position::start(Variant::standard()));
                self.engine.forget();
                self.control.new_game();
                self.plays = (!self.analysing).then_some(Color::Black);
            }
            "variant" => self.set_variant(tokens.rest())?,
            "setboard" => self.set_board(tokens.rest()),
            "edit" if self.engine.variant().is_fairy() => {
                return Err(EngineError::Usage("this variant needs setboard"));
            }
            "edit" => self.editing = Some((std::array::from_fn(|square| self.letter_on(square)), Color::White)),
            "force" | "result" => self.plays = None,
            "go" => (self.plays, self.analysing) = (Some(turn), false),
            "playother" => self.plays = Some(!turn),
            "white" | "black" => self.plays = Some(Color::from_black(command == "white")),
            "analyze" => (self.plays, self.analysing) = (None, true),
            "exit" => self.analysing = false,
            "level" | "st" | "sd" | "nps" | "time" => {
                self.control.obey(command, tokens, self.moves_made()).ok_or(EngineError::Usage("bad arguments"))?
            }
            "ping" => writeln!(self.link, "pong {}", text::excerpt(tokens.rest())),
            "post" | "nopost" => self.posts = command == "post",
            "hard" | "easy" => self.ponders = command == "hard",
            "undo" | "remove" => {
                let plies = self.engine.game().moves().len().checked_sub(if command == "undo" { 1 } else { 2 });
                self.engine.truncate(plies.ok_or(EngineError::Usage("no move to take back"))?);
                self.hint = None;
            }
            "hint" => self.give_hint(),
            "bk" => self.list_book(),
            "memory" => self.engine.set_option("Hash", tokens.rest())?,
            "cores" => self.engine.set_option("Threads", tokens.rest())?,
            "egtpath" if tokens.next() == Some("syzygy") => self.engine.set_option("SyzygyPath", tokens.rest())?,
            "option" => {
                let (name, value) = tokens.rest().split_once('=').unwrap_or((tokens.rest(), ""));
                self.engine.set_option(name.trim(), value.trim())?;
                if name.trim().eq_ignore_ascii_case("VariantPath") {
                    self.list_variants();
                }
            }
            "usermove" => self.user_move(tokens.rest()),
            _ => match self.parse_move(command) {
                Err(MoveError::Unreadable(_)) => return Err(EngineError::Usage("unknown command")),
                _ => self.user_move(command),
            },
        }

        Ok(())
    }

    fn introduce(&mut self) {
        writeln!(self.link, "feature done=0 myname=\"{NAME}\"");
        for option in options::advertised().filter(|option| !HAS_OWN_COMMAND.contains(&option.name.as_str())) {
            let control = match &option.kind {
                Kind::Check { default, .. } => format!("check {}", u8::from(*default)),
                Kind::Spin { default, min, max, .. } => format!("spin {default} {min} {max}"),
                Kind::Variants { .. } => continue,
                Kind::Text { default, .. } => format!("string {default}"),
                Kind::Button(_) => "button".into(),
            };

            // XBoard 4.9 keeps a text's value in a buffer as long as this line, and overruns it with a longer one.
            let width = if matches!(option.kind, Kind::Text { .. }) { LONGEST_XBOARD_TEXT } else { 0 };
            let feature = format!("feature option=\"{} -{control}\"", option.name);
            writeln!(self.link, "{feature:width$}");
        }

        writeln!(self.link, "feature ping=1 setboard=1 playother=1 usermove=1 analyze=1 colors=0 sigint=0 sigterm=0");
        writeln!(self.link, "feature debug=1 nps=1 memory=1 egt=\"syzygy\" smp=1");
        self.hear_first_options();
        self.list_variants();
        writeln!(self.link, "feature done=1");
    }

    /// XBoard sets its `-firstOptions` as it reads the features, and wants to know the variants by the end of them.
    /// So a rule file has to be heard of in between.
    fn hear_first_options(&mut self) {
        let started = Instant::now();
        self.link.flush();
        while started.elapsed() < ANSWER_TIME && !self.link.is_abandoned(true) {
            let Some(line) = self.link.poll_new_line(false) else {
                std::thread::sleep(Duration::from_millis(1));
                continue;
            };

            let mut tokens = Tokens::new(&line);
            match tokens.next().unwrap_or_default() {
                "accepted" | "rejected" if tokens.next() == Some("smp") => return,
                "accepted" | "rejected" => {}
                "option" => self.obey_line(&line),
                _ => return self.link.put_back(line),
            }
        }
    }

    fn list_variants(&mut self) {
        let library = Variant::names().skip(Variant::built_in().count());
        let names: Vec<&str> =
            Variant::built_in().map(protocol_name).chain(library).chain(self.engine.file_variants()).collect();
        writeln!(self.link, "feature variants=\"{}\"", names.join(","));
    }

    fn set_position(&mut self, position: Position) {
        self.engine.set_game(Game::new(position));
        self.has_position = true;
        self.hint = None;
    }

    fn set_variant(&mut self, name: &str) -> Result<(), EngineError> {
        let variant = self.engine.find_variant(name)?;
        if !PROTOCOL_VARIANTS.contains(&protocol_name(variant)) || variant.rule_file().is_some() {
            for line in variant.xboard_description().iter() {
                writeln!(self.link, "{line}");
            }
        }
        self.set_position(Position::start(variant));
        Ok(())
    }

    fn set_board(&mut self, fen: &str) {
        let variant = self.engine.variant();
        match Position::from_fen(variant, &variant.fen_of_xboard(fen)) {
            Ok(position) => self.set_position(position),
            Err(error) => {
                self.has_position = false;
                writeln!(self.link, "tellusererror Illegal position: {error}");
            }
        }
    }

    /// The letter of the piece on a square, counted from a8 as FEN does.
    fn letter_on(&self, index: usize) -> Option<char> {
        let board = self.engine.game().position().orthodox_pieces()?;
        board.piece_at(assay_rules::Square::new(index as u32 ^ 56)).map(assay_rules::Piece::char)
    }

    fn edit(&mut self, word: &str) {
        let Some((board, color)) = &mut self.editing else { return };
        match *word.as_bytes() {
            [b'#'] => board.fill(None),
            [b'c'] => *color = !*color,
            [letter, file @ b'a'..=b'h', rank @ b'1'..=b'8'] => {
                let piece = assay_rules::Role::from_char(letter.into()).map(|role| role.of(*color).char());
                board[usize::from(b'8' - rank) * 8 + usize::from(file - b'a')] = piece;
            }
            [b'.'] => {
                let ranks: Vec<String> =
                    board.chunks(8).map(|rank| rank.iter().map(|piece| piece.unwrap_or('1')).collect()).collect();
                // A king and rook on their home squares may castle.
                let rights =
                    [(60, 63, 'K', 'R', 'K'), (60, 56, 'K', 'R', 'Q'), (4, 7, 'k', 'r', 'k'), (4, 0, 'k', 'r', 'q')];
                let rights: String =
                    rights.iter().filter(|r| board[r.0] == Some(r.2) && board[r.1] == Some(r.3)).map(|r| r.4).collect();
                let turn = self.engine.game().position().turn().char();
                self.editing = None;
                self.set_board(&format!(
                    "{} {turn} {} -",
                    ranks.join("/"),
                    if rights.is_empty() { "-" } else { &rights }
                ));
            }
            _ => writeln!(self.link, "Error (unknown command in edit mode): {}", text::excerpt(word)),
        }
    }

    fn parse_move(&self, text: &str) -> Result<Move, MoveError> {
        self.engine.game().position().parse_move(&*self.engine.variant().move_of_xboard(text))
    }

    fn user_move(&mut self, text: &str) {
        match self.parse_move(text) {
            Ok(m) if self.has_position => self.play(m),
            // CuteChess sends this dummy move in any variant, before a position with Black to move.
            Err(_) if text == "b2b3" && self.plays.is_none() && self.engine.game().moves().is_empty() => {}
            _ => writeln!(self.link, "Illegal move: {}", text::excerpt(text)),
        }
    }

    fn play(&mut self, m: Move) {
        self.engine.play(m);
        self.hint = None;
    }

    /// By the side to move.
    fn moves_made(&self) -> u32 {
        self.engine.game().moves().len() as u32 / 2
    }

    fn give_hint(&mut self) {
        let hint =
            self.hint.or_else(|| self.engine.think(&Limits::time(Duration::from_millis(100)), &mut crate::Silent).best);
        if let Some(m) = hint {
            writeln!(self.link, "Hint: {}", move_text(m, self.engine.game().start()));
        }
    }

    fn list_book(&mut self) {
        for (m, weight, name) in self.engine.book_moves() {
            writeln!(self.link, " {} {weight} {name}", self.engine.game().position().san(m));
        }
        writeln!(self.link, " ");
        writeln!(self.link);
    }

    /// Claims the result if the game is over, and says whether it is.
    fn claim_result(&mut self) -> bool {
        let Some((outcome, ending)) = self.engine.game().ending() else { return false };
        // A claim that the client does not grant forfeits the game. Clients agree on what cannot mate only in chess, and on
        // repetitions and limits of moves only among its near relatives.
        let variant = self.engine.variant();
        let is_disputed = match ending {
            Ending::InsufficientMaterial => !variant.is_orthodox(),
            _ => ending.is_claimed() && variant.is_fairy(),
        };
        if is_disputed {
            return false;
        }

        writeln!(self.link, "{} {{{}}}", outcome.as_str(), ending.as_str());
        self.plays = None;
        true
    }

    /// Does what the state calls for: a move, analysis, or thinking in the opponent's time.
    fn work(&mut self) {
        if self.has_position && self.editing.is_none() && self.plays == Some(self.engine.game().position().turn()) {
            self.make_move();
        }

        for note in self.engine.take_notes() {
            writeln!(self.link, "# {}", text::one_line(&note));
        }

        if self.has_position && self.editing.is_none() && self.link.waiting().next().is_none() {
            if self.analysing {
                self.think(Task::Analyse, &Limits::default());
            } else if self.ponders && self.plays.is_some() && self.hint.is_some() {
                // Searching the opponent's position fills the table for whichever move comes.
                self.think(Task::Ponder, &Limits::default());
            }
        }
    }

    fn think(&mut self, task: Task, limits: &Limits) -> Option<crate::SearchResult> {
        let root = *self.engine.game().position();
        let posts = task == Task::Analyse || (task == Task::Move && self.posts);
        let mut watch = Watch { link: self.link, task, root, posts, depth: 0, cancelled: false };
        let result = self.engine.think(limits, &mut watch);
        (!watch.cancelled).then_some(result)
    }

    fn make_move(&mut self) {
        // A draw that the opponent has not claimed is played on, in case the client has no such rule.
        if self.engine.game().ending().is_some_and(|(_, ending)| !ending.is_claimed()) && self.claim_result() {
            return;
        }

        let started = Instant::now();
        let moves_made = self.moves_made();
        let Some(result) = self.think(Task::Move, &self.control.limits(moves_made)) else {
            self.plays = None;
            return;
        };

        if let Some(m) = result.best {
            self.control.charge(started.elapsed(), moves_made + 1);
            writeln!(self.link, "move {}", move_text(m, self.engine.game().start()));
            self.play(m);
            self.hint = result.ponder;
        }

        self.claim_result();
    }
}

/// Speaks and listens while the engine searches.
struct Watch<'a> {
    link: &'a mut Link,
    task: Task,
    root: Position,
    posts: bool,
    depth: u32,
    /// The move is no longer wanted.
    cancelled: bool,
}

impl Observer for Watch<'_> {
    fn poll(&mut self, elapsed: Duration, nodes: u64) -> Signal {
        // One that waits behind a second `go` is meant for this search too.
        let cancels = |line: &str| Tokens::new(line).next().is_some_and(|command| CANCELLING.contains(&command));
        if self.task == Task::Move && self.link.waiting().any(cancels) {
            self.cancelled = true;
            return Signal::Stop;
        }

        while let Some(line) = self.link.poll_new_line(self.task != Task::Move) {
            let mut tokens = Tokens::new(&line);
            match (tokens.next().unwrap_or_default(), self.task) {
                ("?", Task::Move) => return Signal::Stop,
                (_, Task::Move) if cancels(&line) => {
                    self.cancelled = true;
                    self.link.put_back(line);
                    return Signal::Stop;
                }
                // A `ping` too has to wait for the move.
                (_, Task::Move) => self.link.put_back(line),
                (".", _) => writeln!(
                    self.link,
                    "stat01: {} {nodes} {} 0 {}",
                    elapsed.as_millis() / 10,
                    self.depth,
                    self.root.legal_moves().len()
                ),
                ("ping", _) => writeln!(self.link, "pong {}", text::excerpt(tokens.rest())),
                _ => {
                    self.link.put_back(line);
                    return Signal::Stop;
                }
            }
        }

        self.link.flush();
        if self.link.is_abandoned(self.task != Task::Move) { Signal::Stop } else { Signal::Continue }
    }

    fn iteration(&mut self, done: &Iteration) {
        self.depth = done.depth;
        for line in done.lines().take(if self.posts { done.multi_pv } else { 0 }) {
            let score = match line.score {
                Score::Centipawns(score) => score,
                Score::Mate(moves) => moves.signum() * MATE_SCORE + moves,
            };
            write!(self.link, "{} {score} {} {}", done.depth, done.elapsed.as_millis() / 10, done.nodes);
            line.pv.iter().fold(self.root, |position, &m| {
                write!(self.link, " {}", position.variant().move_for_xboard(&position.san(m)));
                position.after(m)
            });
            writeln!(self.link);
        }
    }
}
