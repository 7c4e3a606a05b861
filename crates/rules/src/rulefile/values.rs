//! The values of a rule file's keys: checking them, and reading them.

use assay_common::text;

use super::section::LineError;
use super::{KeyKind, RuleKey};
use crate::fairy::{MAX_FILES, MAX_RANKS};
use crate::pieces::parse_betza;
use crate::variant::{Region, Shape};

const MAX_BYTES: usize = 600;
const MAX_LETTERS: usize = 60;
const MAX_NOUN_BYTES: usize = 24;

/// The index of a file that is given as a letter or as a number.
pub(super) fn file(value: &str) -> Option<u8> {
    let number = match *value.as_bytes() {
        [letter @ b'a'..=b'z'] => letter - b'a' + 1,
        _ => value.parse().ok()?,
    };
    (1..=MAX_FILES).contains(&number).then(|| number - 1)
}

/// The file and the rank of a word such as `d4`, `*8` or `a*`, where `None` stands for all.
fn coordinates(word: &str) -> Option<[Option<u8>; 2]> {
    let rank = |text: &str| text.parse::<u8>().ok().filter(|rank| (1..=MAX_RANKS).contains(rank)).map(|rank| rank - 1);
    match word.split_at_checked(1)? {
        ("*", number) => Some([None, Some(rank(number)?)]),
        (letter, _) if !letter.starts_with(char::is_alphabetic) => None,
        (letter, "*") => Some([Some(file(letter)?), None]),
        (letter, number) => Some([Some(file(letter)?), Some(rank(number)?)]),
    }
}

fn words(value: &str) -> impl Iterator<Item = &str> {
    value.split_whitespace().filter(|&word| word != "-")
}

/// Those of some squares that a board has.
pub(super) fn squares(value: &str, shape: Shape) -> Region {
    let parts: Vec<[Option<u8>; 2]> = words(value).filter_map(coordinates).collect();
    let fits = |wanted: Option<u8>, found: u8| wanted.is_none_or(|wanted| wanted == found);
    shape.region(|file, rank| parts.iter().any(|part| fits(part[0], file) && fits(part[1], rank)))
}

/// Each letter of a value such as `n:g q:1`, with what it is given.
pub(super) fn pairs(value: &str) -> impl Iterator<Item = (char, &str)> {
    words(value).filter_map(|word| Some((word.chars().next()?, word.get(2..)?)))
}

/// The value that [`pairs`] reads.
pub(super) fn join_pairs<'a>(pairs: impl IntoIterator<Item = (char, &'a str)>) -> String {
    or_dash(pairs.into_iter().map(|(letter, given)| format!("{letter}:{given}")).collect::<Vec<_>>().join(" "))
}

pub(super) fn or_dash(value: String) -> String {
    if value.trim().is_empty() { "-".into() } else { value }
}

/// The letter of a piece that is in the game.
pub(super) fn letter(value: &str) -> Option<char> {
    value.chars().next().filter(char::is_ascii_lowercase)
}

impl RuleKey {
    /// The value as it is stored, or why it is none. `name` is what the line called the key.
    pub(super) fn tidy(&self, name: &str, value: &str) -> Result<String, LineError> {
        let spaced = value.split_whitespace().collect::<Vec<_>>().join(" ");
        let small = spaced.to_lowercase();
        let is_letter = |text: &str| text.len() == 1 && letter(text).is_some();
        let are_pairs = |is_given: &dyn Fn(&str) -> bool| {
            let is_pair =
                |word: &str| word.split_once(':').is_some_and(|(piece, given)| is_letter(piece) && is_given(given));
            words(&small).all(is_pair)
        };

        if let (KeyKind::Piece, Some((piece, betza))) = (self.kind, spaced.split_once(':'))
            && is_letter(&piece.to_lowercase())
        {
            parse_betza(betza.trim()).map_err(|reason| LineError::Betza {
                key: name.into(),
                betza: text::excerpt(betza.trim()),
                reason,
            })?;
            return Ok(format!("{}:{}", piece.to_lowercase(), betza.trim()));
        }

        let (is_valid, wanted) = match self.kind {
            KeyKind::Fen if !spaced.contains([';', '"', '\\']) && spaced.len() < MAX_BYTES => return Ok(spaced),
            KeyKind::Fen => (false, "a FEN".into()),
            KeyKind::Choice(words) => (words.contains(&small.as_str()), words.join(" or ")),
            KeyKind::Number(low, high) => (
                small.parse().is_ok_and(|number| (low..=high).contains(&number)),
                format!("a number from {low} to {high}"),
            ),
            KeyKind::File => (file(&small).is_some(), format!("a file from a to l, or its number up to {MAX_FILES}")),
            KeyKind::Letter => (small == "-" || is_letter(&small), "a letter or -".into()),
            KeyKind::Piece => (
                small == "-" || (self.name == "king" && is_letter(&small)),
                "a letter with its moves, as in g:gQ, or -".into(),
            ),
            KeyKind::PieceLetter => {
                (["-", "*"].contains(&small.as_str()) || is_letter(&small), "a letter, * or -".into())
            }
            KeyKind::PieceLetters => {
                let is_piece = |letter: char| letter.is_ascii_lowercase() || "* ".contains(letter);
                (
                    small == "-" || (small.len() < MAX_LETTERS && small.chars().all(is_piece)),
                    "letters of pieces, * or -".into(),
                )
            }
            KeyKind::Pairs => {
                (are_pairs(&|given| given == "-" || is_letter(given)), "pairs of letters, such as n:g b:h".into())
            }
            KeyKind::Amounts => {
                (are_pairs(&|given| given.parse::<i16>().is_ok()), "letters with numbers, such as q:1 r:2".into())
            }
            KeyKind::Names => {
                let is_word = |given: &str| {
                    given.starts_with(|c: char| c.is_ascii_lowercase())
                        && (2..=MAX_NOUN_BYTES).contains(&given.len())
                        && given.chars().all(|c| c.is_ascii_lowercase() || "_-".contains(c))
                };
                let wanted = format!(
                    "letters with names of 2 to {MAX_NOUN_BYTES} letters, such as g:grasshopper e:war_elephant"
                );
                (are_pairs(&|given| given == "-" || is_word(given)), wanted)
            }
            KeyKind::Squares => {
                (words(&small).all(|word| coordinates(word).is_some()), "squares, such as d4 e4, *8 or a*".into())
            }
        };

        match is_valid && (1..MAX_BYTES).contains(&small.len()) {
            true => Ok(small),
            false => Err(LineError::Value { key: name.into(), wanted, value: text::excerpt(value) }),
        }
    }
}
