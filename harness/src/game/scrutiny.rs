//! A close reading of what an engine said while it searched: fields for the move's comment, and flaws in its lines.

use std::fmt::Write;
use std::time::Duration;

use assay_common::protocol::{Info, Tokens};
use assay_common::text;
use assay_rules::{Color, Ending, Game, Move, Outcome};
use regex_lite::Regex;

use super::search_info::{Score, SearchInfo};

/// The most remarks that are kept of one game.
const MAX_REMARKS: usize = 200;

/// A field of a move's comment.
#[derive(Clone, Copy)]
pub enum Field {
    TimeLeft,
    Latency,
    /// Its name in the comment, and in UCI.
    Number(&'static str, &'static str),
    Pv,
}

/// What is asked of each principal variation. Each level includes the ones before it.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Rigour {
    #[default]
    None,
    Legal,
    /// It stops where the game ends, and the last one starts with the move that is played.
    Sound,
    /// With a mate score it leads to that mate.
    Mates,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Flaw {
    IllegalMove(String),
    AfterEnd(Ending, String),
    ShortMate,
    LongMate,
    NoMate,
    /// The move that was played, with which the last variation does not start.
    OtherMove(String),
    NoScore,
    /// The other side's mate score and the mover's, which cannot both hold.
    Contradiction(i32, i32),
}

pub struct Remark {
    pub flaw: Flaw,
    pub mover: Color,
    /// The plies that had been played.
    pub plies: usize,
    pub line: String,
}

/// A search that has ended in a legal move.
pub struct Search<'a> {
    pub game: &'a Game,
    pub best: Move,
    /// Everything that the engine said.
    pub transcript: &'a [u8],
    /// The line that the score is from, where the protocol is UCI.
    pub main_line: Option<&'a [u8]>,
    /// How the engine writes moves.
    pub format: assay_rules::MoveFormat,
    pub time_left: Duration,
    /// The other side's last score.
    pub earlier: Option<Score>,
}

#[derive(Default)]
pub struct Scrutiny {
    pub fields: Vec<Field>,
    /// The last line that matches each goes into the comment.
    pub patterns: Vec<Regex>,
    pub rigour: Rigour,
}

fn seconds(milliseconds: i64) -> String {
    format!("{:.3}s", milliseconds as f64 / 1000.0)
}

impl Scrutiny {
    pub fn is_needed(&self) -> bool {
        !self.fields.is_empty() || !self.patterns.is_empty() || self.rigour > Rigour::None
    }

    /// Adds the fields to a search's thought, and its flaws to the game's remarks.
    pub fn examine(&self, search: &Search, search_info: &mut SearchInfo, remarks: &mut Vec<Remark>) {
        let transcript = text::decode_verbatim(search.transcript);
        self.write_details(search, &transcript, search_info);

        if self.rigour > Rigour::None && search.main_line.is_some() {
            let mover = search.game.position().turn();
            let plies = search.game.moves().len();
            self.find_flaws(search, &transcript, search_info, &mut |flaw, line| {
                if remarks.len() < MAX_REMARKS {
                    remarks.push(Remark { flaw, mover, plies, line: text::one_line(line) });
                }
            });
        }
    }

    fn write_details(&self, search: &Search, transcript: &str, search_info: &mut SearchInfo) {
        let latency = search_info.latency();
        let out = &mut search_info.details;
        for field in &self.fields {
            let main_line = text::decode_verbatim(search.main_line.unwrap_or_default());
            let _ = match *field {
                Field::TimeLeft => write!(out, ", tl={}", seconds(search.time_left.as_millis() as i64)),
                Field::Latency => write!(out, ", latency={}", seconds(latency)),
                Field::Number(label, "nodes") => write!(out, ", {label}={}", search_info.nodes.unwrap_or(0)),
                Field::Number(label, key) => {
                    let mut tokens = Tokens::new(&main_line);
                    let value = tokens.find(|&word| word == key).and_then(|_| tokens.number());
                    write!(out, ", {label}={}", value.unwrap_or(0))
                }
                Field::Pv => {
                    let moves = Info::read(&main_line).map(|info| info.pv()).unwrap_or_default();
                    write!(out, ", pv=\"{}\"", moves.join(" "))
                }
            };
        }

        for pattern in &self.patterns {
            if let Some(line) = transcript.lines().rfind(|line| pattern.is_match(line)) {
                let _ = write!(out, ", line=\"{line}\"");
            }
        }
    }

    fn find_flaws(
        &self,
        search: &Search,
        transcript: &str,
        search_info: &SearchInfo,
        note: &mut dyn FnMut(Flaw, &str),
    ) {
        let position = search.game.position();
        let mut last = None;
        for (line, info) in transcript.lines().filter_map(|line| Some((line, Info::read(line)?))) {
            if let Some(flaw) = self.flaw_of(search, &info) {
                note(flaw, line);
            }
            if !info.is_alternative {
                last = Some((line, info));
            }
        }
        if self.rigour < Rigour::Sound {
            return;
        }

        let Some((line, info)) = last else {
            // An engine may give a move without a word, as from a book.
            if transcript.lines().count() > 1 {
                note(Flaw::NoScore, "");
            }
            return;
        };
        if !info.is_bound
            && info.pv().first().is_some_and(|first| search.format.read(position, first).ok() != Some(search.best))
        {
            note(Flaw::OtherMove(search.best.uci(search.game.start().needs_chess960()).to_string()), line);
        }
        if let (Some(Score::Mate(theirs)), Some(Score::Mate(ours))) = (search.earlier, search_info.score)
            && theirs.signum() * ours.signum() > 0
        {
            note(Flaw::Contradiction(theirs, ours), line);
        }
    }

    fn flaw_of(&self, &Search { game, best, format, .. }: &Search, info: &Info) -> Option<Flaw> {
        let mate = info.mate.filter(|_| self.rigour == Rigour::Mates && !info.is_bound);
        let pv = info.pv();
        if pv.is_empty() || (mate.is_none() && pv == [best.uci(false).as_str()]) {
            return None;
        }

        let mut game = game.clone();
        for word in &pv {
            if self.rigour >= Rigour::Sound
                && let Some((_, ending)) = game.ending()
                && ending != Ending::InsufficientMaterial
            {
                return Some(Flaw::AfterEnd(ending, text::excerpt(word)));
            }
            let Ok(m) = format.read(game.position(), word) else { return Some(Flaw::IllegalMove(text::excerpt(word))) };
            game.play(m);
        }

        let plies = mate?.unsigned_abs().saturating_mul(2) - u64::from(mate? > 0);
        match (pv.len() as u64).cmp(&plies) {
            std::cmp::Ordering::Less => Some(Flaw::ShortMate),
            std::cmp::Ordering::Greater => Some(Flaw::LongMate),
            std::cmp::Ordering::Equal => (!matches!(game.ending(), Some((Outcome::Win(_), _)))).then_some(Flaw::NoMate),
        }
    }
}

impl Flaw {
    /// In fastchess's words, which fishtest looks for. `from` is the engine, and `other` its opponent.
    pub fn describe(&self, from: &str, other: &str) -> String {
        match self {
            Flaw::IllegalMove(word) => format!("Illegal PV move - move {word} from {from}"),
            Flaw::AfterEnd(ending, word) => {
                let end = match ending {
                    Ending::Repetition => "threefold repetition",
                    Ending::FiftyMoves => "fifty-move rule",
                    other => other.as_str(),
                };
                format!("PV continues after {end} - move {word} from {from}")
            }
            Flaw::ShortMate => format!("Incomplete mating PV - from {from}"),
            Flaw::LongMate => format!("Too long mating PV - from {from}"),
            Flaw::NoMate => format!("Mating PV does not end with checkmate - from {from}"),
            Flaw::OtherMove(word) => format!("Bestmove does not match beginning of last PV - move {word} from {from}"),
            Flaw::NoScore => format!("No info line available to extract score from engine {from}"),
            Flaw::Contradiction(theirs, ours) => {
                format!("Sign mismatch in mate scores {theirs} and {ours} from {other} and {from}")
            }
        }
    }
}

#[test]
fn each_flaw_of_a_variation_is_found() {
    let start =
        assay_rules::Position::from_fen(assay_rules::Variant::standard(), "7k/8/6K1/8/8/8/8/R7 w - - 0 1").unwrap();
    let game = Game::new(start);
    let shuffle = "a1b1 h8g8 b1a1 g8h8";
    for (said, expected) in [
        ("info score mate 1 pv a1a8".into(), None),
        ("info score mate 3 lowerbound pv a1a8".into(), None),
        ("info score cp 1 pv a1a8 nodes 5\ninfo multipv 2 score cp 0 pv a1a2".into(), None),
        ("info score cp 1 pv a1a2 a2a3\ninfo score cp 1 pv a1a8".into(), Some(Flaw::IllegalMove("a2a3".into()))),
        ("info score cp 1 pv a1a8 h8g8".into(), Some(Flaw::AfterEnd(Ending::Checkmate, "h8g8".into()))),
        (
            format!("info score cp 0 upperbound pv {shuffle} {shuffle} a1a8"),
            Some(Flaw::AfterEnd(Ending::Repetition, "a1a8".into())),
        ),
        ("info score mate 2 pv a1a8".into(), Some(Flaw::ShortMate)),
        ("info score mate 1 pv a1a2 h8g8 a2a8\ninfo score cp 1 pv a1a8".into(), Some(Flaw::LongMate)),
        ("info score mate 1 pv a1a2\ninfo score cp 1 pv a1a8".into(), Some(Flaw::NoMate)),
        ("info score cp 1 pv a1a2".into(), Some(Flaw::OtherMove("a1a8".into()))),
        ("info string score cp 1".into(), Some(Flaw::NoScore)),
    ] {
        let transcript = said + "\nbestmove a1a8\n";
        let search = Search {
            game: &game,
            best: start.parse_move("a1a8").unwrap(),
            format: assay_rules::MoveFormat::Coordinates,
            transcript: transcript.as_bytes(),
            main_line: Some(b""),
            time_left: Duration::ZERO,
            earlier: None,
        };

        let mut remarks = Vec::new();
        Scrutiny { rigour: Rigour::Mates, ..Scrutiny::default() }.examine(
            &search,
            &mut SearchInfo::default(),
            &mut remarks,
        );
        assert_eq!(
            Vec::from_iter(remarks.into_iter().map(|remark| remark.flaw)),
            Vec::from_iter(expected),
            "{transcript}"
        );
    }
}
