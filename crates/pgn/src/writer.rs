//! Writing a game as PGN.

use std::fmt::{Display, Write};

use assay_rules::{Color, Game, Move, Outcome, Position};

const LINE_WIDTH: usize = 79;

/// Writes a ply's comment.
type Commentator<'a> = dyn FnMut(usize, &mut String) + 'a;

/// How moves are written.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Notation {
    #[default]
    Standard,
    /// With the square that the piece leaves, as in `Nf3xe5+`.
    Long,
    Uci,
}

fn write_long(position: &Position, m: Move, out: &mut String) {
    let standard = position.san(m);
    let coordinates = m.uci(false);
    let second_file = coordinates.match_indices(|c: char| c.is_ascii_lowercase()).nth(1);
    let (origin, rest) = coordinates.split_at(second_file.map_or(0, |found| found.0));
    let target = rest.trim_end_matches(|c: char| !c.is_ascii_digit());

    // Castling and drops have no longer form.
    let Some(at) = standard.rfind(target).filter(|_| !origin.is_empty()) else { return out.push_str(&standard) };
    out.extend(standard.chars().take_while(|&c| c.is_ascii_uppercase() || c == '+'));
    out.extend([origin, if standard[..at].ends_with('x') { "x" } else { "" }, &standard[at..]]);
}

/// Builds the text of one game: tags, then moves.
#[derive(Default)]
pub struct Writer {
    notation: Notation,
    text: String,
    line_start: usize,
    scratch: String,
}

impl Writer {
    /// Starts a game with the seven tags that every game has, dated today.
    pub fn new(
        event: &str,
        site: &str,
        round: impl Display,
        [white, black]: [&str; 2],
        result: Option<Outcome>,
    ) -> Writer {
        let mut writer = Writer { text: String::with_capacity(4096), ..Writer::default() };
        writer.tag("Event", event).tag("Site", site).tag("Date", today()).tag("Round", round);
        writer.tag("White", white).tag("Black", black).tag("Result", result.map_or("*", Outcome::as_str));
        writer
    }

    /// The whole text of a game that belongs to no event.
    pub fn casual(game: &Game, players: [&str; 2], result: Option<Outcome>) -> String {
        let mut writer = Writer::new("Casual game", "?", "-", players, result);
        writer.start_tags(game.start());
        writer.finish(game, result, |_, _| ())
    }

    /// Adds a tag. Whatever the value holds stays inside it.
    pub fn tag(&mut self, name: &str, value: impl Display) -> &mut Writer {
        self.write_tag(name, &value)
    }

    fn write_tag(&mut self, name: &str, value: &dyn Display) -> &mut Writer {
        self.scratch.clear();
        let _ = write!(self.scratch, "{value}");
        self.text.extend(["[", name, " \""]);
        for c in self.scratch.chars() {
            if matches!(c, '"' | '\\') {
                self.text.push('\\');
            }
            self.text.push(if c.is_control() { ' ' } else { c });
        }

        self.text.push_str("\"]\n");
        self
    }

    /// Adds `Variant` with any rules of its own, and `FEN` and `SetUp` unless the game starts from the usual position.
    pub fn start_tags(&mut self, start: &Position) -> &mut Writer {
        self.tag("Variant", start.variant().pgn_name());
        if start.variant().definition() != start.variant().name() {
            self.tag(super::tags::RULES, start.variant().definition());
        }
        self.position_tags(start)
    }

    pub fn set_notation(&mut self, notation: Notation) {
        self.notation = notation;
    }

    /// Adds `FEN` and `SetUp` unless the game starts from the usual position.
    pub fn position_tags(&mut self, start: &Position) -> &mut Writer {
        let fen = start.fen();
        if start.variant().is_shuffled() || fen != Position::start(start.variant()).fen() {
            self.tag("FEN", fen).tag("SetUp", 1);
        }
        self
    }

    /// Adds the moves and the result. `comment` may write a comment for each ply, and is then asked once more if
    /// the game has no moves.
    pub fn finish(self, game: &Game, result: Option<Outcome>, mut comment: impl FnMut(usize, &mut String)) -> String {
        self.write_moves(game, result, &mut comment)
    }

    fn write_moves(mut self, game: &Game, result: Option<Outcome>, comment: &mut Commentator) -> String {
        self.text.push('\n');
        self.line_start = self.text.len();
        let mut word = String::new();

        let mut follows_move = false;

        for (ply, (position, m)) in game.steps().enumerate() {
            word.clear();
            if position.turn() == Color::White || !follows_move {
                // The chess phase after a draft counts from 1 again, and the game's numbers do not.
                let number =
                    u64::from(game.start().fullmoves()) + (ply as u64 + u64::from(game.start().turn().is_black())) / 2;
                let _ = write!(word, "{number}{} ", position.turn().fold_wb(".", "..."));
            }

            match self.notation {
                Notation::Standard => word.push_str(&position.san(m)),
                Notation::Long => write_long(&position, m, &mut word),
                Notation::Uci => word.push_str(&m.uci(game.start().needs_chess960())),
            }
            self.word(&word);
            self.comment(ply, comment, &mut word);
            follows_move = self.scratch.is_empty();
        }

        if game.moves().is_empty() {
            self.comment(0, comment, &mut word);
        }

        self.word(result.map_or("*", Outcome::as_str));
        self.text + "\n\n"
    }

    fn comment(&mut self, ply: usize, comment: &mut Commentator, word: &mut String) {
        self.scratch.clear();
        comment(ply, &mut self.scratch);
        if !self.scratch.is_empty() {
            word.clear();
            word.push('{');
            word.extend(self.scratch.chars().map(|c| if c.is_control() || matches!(c, '{' | '}') { ' ' } else { c }));
            word.push('}');
            self.word(word);
        }
    }

    fn word(&mut self, word: &str) {
        let used = self.text.len() - self.line_start;
        if used > 0 && used + 1 + word.len() > LINE_WIDTH {
            self.text.push('\n');
            self.line_start = self.text.len();
        } else if used > 0 {
            self.text.push(' ');
        }
        self.text.push_str(word);
    }
}

/// Today's date in UTC.
fn today() -> String {
    let now = time::UtcDateTime::now();
    format!("{}.{:02}.{:02}", now.year(), u8::from(now.month()), now.day())
}
