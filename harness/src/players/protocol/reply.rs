//! What an XBoard engine's line means, in today's words and in the older ones that the protocol still allows.

use assay_common::protocol::Tokens;
use assay_rules::{Color, Outcome};

use crate::game::search_info::{Score, SearchInfo};

/// The protocol writes a mate in n moves as this plus n.
const MATE_SCORE: i64 = 100_000;
/// A score that is further beyond it is just a large one.
const LONGEST_MATE: i64 = 1000;
/// Commands that an engine may lack. Old ones answer any command that they do not know with "Illegal move".
const OPTIONAL_COMMANDS: [&str; 14] = [
    "xboard", "protover", "accepted", "rejected", "post", "hard", "easy", "st", "sd", "time", "otim", "level",
    "result", "nps",
];
/// Commands without which the engine would not be the player, or have the position, that it is taken for.
const SETUP_COMMANDS: [&str; 6] = ["option", "memory", "cores", "egtpath", "variant", "setboard"];

pub(super) enum Reply<'a> {
    Move(&'a str),
    Resignation,
    /// It says that the game is won or drawn.
    Claim(Outcome),
    IllegalMove,
    /// It could not take an option or the position.
    SetupError,
    /// With whether the score is exact, and not a bound.
    Thinking(SearchInfo, bool),
    Other,
}

/// Reads `ply score centiseconds nodes pv`.
fn thinking(line: &str) -> Option<Reply<'static>> {
    let mut tokens = Tokens::new(line);
    let ply = tokens.next()?;
    let depth = ply.trim_end_matches(|c: char| !c.is_ascii_digit()).parse().ok()?;
    let score = tokens.number()?.clamp(-10 * MATE_SCORE, 10 * MATE_SCORE);
    tokens.number()?;
    let nodes = tokens.number()?.try_into().ok();

    let score = match score.abs() - MATE_SCORE {
        moves @ 1..=LONGEST_MATE => Score::Mate((score.signum() * moves) as i32),
        _ => Score::Centipawns(score as i32),
    };
    let is_bound = line.ends_with(['?', '!']) || ply.ends_with(['+', '-']);
    Some(Reply::Thinking(SearchInfo { score: Some(score), depth, nodes, ..SearchInfo::default() }, !is_bound))
}

impl Reply<'_> {
    /// `own` is the side that the engine plays.
    pub(super) fn read(line: &str, own: Color) -> Reply<'_> {
        let mut tokens = Tokens::new(line);
        let first = tokens.next().unwrap_or_default();
        let mentions = |commands: &[&str]| {
            line.split(':').skip(1).any(|rest| Tokens::new(rest).next().is_some_and(|word| commands.contains(&word)))
        };
        let wins = |winner: Color| if winner == own { Reply::Claim(Outcome::Win(own)) } else { Reply::Resignation };

        match (first, tokens.next().unwrap_or_default()) {
            ("move", word) => Reply::Move(word),
            (number, "...") if number.trim_end_matches('.').parse::<u32>().is_ok() => {
                tokens.next().map_or(Reply::Other, Reply::Move)
            }
            ("resign", _) | ("computer", "resigns") => Reply::Resignation,
            ("1-0", _) | ("Black", "resigns") | ("White", "mates") => wins(Color::White),
            ("0-1", _) | ("White", "resigns") | ("Black", "mates") => wins(Color::Black),
            ("1/2-1/2", _) => Reply::Claim(Outcome::Draw),
            ("Illegal" | "illegal" | "Error", _) if mentions(&SETUP_COMMANDS) => Reply::SetupError,
            ("tellusererror", "Illegal") => Reply::SetupError,
            ("Illegal" | "illegal", word) if word.starts_with("move") && !mentions(&OPTIONAL_COMMANDS) => {
                Reply::IllegalMove
            }
            _ => thinking(line).unwrap_or(Reply::Other),
        }
    }
}

#[test]
fn a_large_score_keeps_its_sign() {
    let score = |number: i64| match thinking(&format!("5 {number} 0 9 e2e4")) {
        Some(Reply::Thinking(search_info, _)) => search_info.score.unwrap(),
        _ => panic!("no thinking"),
    };
    assert_eq!([100_003, -100_003].map(score), [Score::Mate(3), Score::Mate(-3)]);
    for number in [100_000, 200_000, 999_999, 1_000_000, 2_000_000_000] {
        assert_eq!([number, -number].map(|number| score(number).centipawns()), [10_000, -10_000]);
    }
}
