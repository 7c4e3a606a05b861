//! The tokens of a game's moves.

use assay_common::text;
use assay_rules::{Color, Outcome};

use super::block::Block;
use super::skim;

pub(super) const BOM: &[u8] = b"\xef\xbb\xbf";

/// Web pages keep a move with its number by it.
const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();

const RESULTS: [(&str, Outcome); 2] = [("1-0", Outcome::Win(Color::White)), ("0-1", Outcome::Win(Color::Black))];
const DRAWS: [&str; 6] = ["1/2-1/2", "½-½", "0.5-0.5", "0,5-0,5", "1/2", "½"];

/// Reads a result in any usual spelling. `Some(None)` is an unfinished game; `None` is not a result.
pub fn parse_result(text: &[u8]) -> Option<Option<Outcome>> {
    let known = |text: &[u8]| match RESULTS.iter().find(|(spelling, _)| spelling.as_bytes() == text) {
        Some(&(_, outcome)) => Some(Some(outcome)),
        None if DRAWS.iter().any(|spelling| spelling.as_bytes() == text) => Some(Some(Outcome::Draw)),
        None => matches!(text, b"*" | b"?" | b"").then_some(None),
    };
    known(text).or_else(|| known(text::decode(text).replace(['–', '—', '−', ':'], "-").replace(' ', "").as_bytes()))
}

/// White's centipawns in the comment on a move: `+0.13/12` from the mover's side, as CuteChess writes it, or
/// `[%eval 0.13]` from White's. A mate counts as 100 pawns.
pub fn score_of_comment(comment: &str, mover: Color) -> Option<i32> {
    let (number, side) = match comment.split_once("[%eval ") {
        Some((_, rest)) => (rest.split([']', ',']).next()?, Color::White),
        None => (comment.trim_start().split_once('/').filter(|(number, _)| number.contains(['.', 'M']))?.0, mover),
    };
    let pawns: f64 = number.trim().replace(['M', '#'], "").parse().ok()?;
    let pawns = if number.contains(['M', '#']) { 100f64.copysign(pawns) } else { pawns.clamp(-100.0, 100.0) };
    Some((100.0 * pawns).round() as i32 * side.fold_wb(1, -1))
}

/// Receives the main line.
pub(super) trait Sink<'a> {
    /// Otherwise it is sure to hear only of those that say `book`, and reading is faster.
    const WANTS_ALL_COMMENTS: bool = false;

    /// A move. `word` is its first eight bytes.
    fn mv(&mut self, text: &'a [u8], word: u64);
    fn comment(&mut self, text: &'a [u8]);
}

/// Where and how a game's moves stop.
pub(super) struct Stop {
    pub(super) at: usize,
    /// The result that closed the moves, if one did.
    pub(super) result: Option<Option<Outcome>>,
    pub(super) problem: Option<&'static str>,
}

/// Whether `text` starts like `[Name "`.
pub(super) fn starts_with_tag(text: &[u8]) -> bool {
    let Some(text) = text.strip_prefix(BOM).unwrap_or(text).strip_prefix(b"[") else { return false };
    let text = text.trim_ascii_start();
    let name = text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count();
    name > 0 && text[name..].trim_ascii_start().starts_with(b"\"")
}

/// The end of the line that `at` is in.
pub(super) fn line_end(data: &[u8], at: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &data[at..]).map_or(data.len(), |length| at + length)
}

/// Whether the line before the one that starts at `at` is empty.
pub(super) fn follows_empty_line(data: &[u8], at: usize) -> bool {
    let gap = &data[data[..at].trim_ascii_end().len()..at];
    let count = |end: u8| gap.iter().filter(|&&byte| byte == end).count();
    count(b'\n') > 1 || count(b'\r') > 1
}

/// Reads moves from `at` up to the result, the next game's tags or the end of `data`.
#[inline(always)]
pub(super) fn scan<'a, S: Sink<'a>>(kind: &impl Block, data: &'a [u8], mut at: usize, sink: &mut S) -> Stop {
    let mut variations = 0u32;
    let mut problem = None;
    while at < data.len() {
        if variations == 0
            && !S::WANTS_ALL_COMMENTS
            && let skimmed @ 1.. = skim::moves(kind, &data[at..], sink)
        {
            at += skimmed;
            continue;
        }

        match data[at] {
            0..=b' ' | b'.' => at += 1,
            b'{' => match comment_end(data, at) {
                Ok(end) => {
                    if variations == 0 {
                        sink.comment(&data[at + 1..end]);
                    }
                    at = end + 1 + usize::from(data.get(end + 1) == Some(&b' '));
                }
                Err(at) => return Stop { at, result: None, problem: Some("a comment is never closed") },
            },
            b';' => at = line_end(data, at),
            b'%' if at == 0 || matches!(data[at - 1], b'\n' | b'\r') => at = line_end(data, at),
            b'(' => (variations, at) = (variations.saturating_add(1), at + 1),
            b')' if variations > 0 => (variations, at) = (variations - 1, at + 1),
            b')' | b'}' => (problem, at) = (Some("a bracket closes nothing"), at + 1),
            b'[' | 0xef if starts_with_tag(&data[at..]) => break,
            _ => {
                let (token, length) = token(&data[at..]);
                match token {
                    Token::Move(text) if variations == 0 => {
                        sink.mv(text, text.iter().take(8).rev().fold(0, |word, &byte| word << 8 | u64::from(byte)));
                    }
                    Token::Result(result) if variations == 0 => {
                        return Stop { at: at + length, result: Some(result), problem };
                    }
                    _ => {}
                }
                at += length;
            }
        }
    }

    Stop { at, result: None, problem: problem.or((variations > 0).then_some("a variation is never closed")) }
}

/// The closing brace of the comment at `at`, or else where the next game starts: at a tag after an empty line.
#[inline]
fn comment_end(data: &[u8], mut at: usize) -> Result<usize, usize> {
    while let Some(found) = memchr::memchr3(b'}', b'\n', b'\r', &data[at..]) {
        at += found + 1;
        if data[at - 1] == b'}' {
            return Ok(at - 1);
        } else if starts_with_tag(&data[at..]) && follows_empty_line(data, at) {
            return Err(at);
        }
    }
    Err(data.len())
}

enum Token<'a> {
    Move(&'a [u8]),
    Result(Option<Outcome>),
    /// A move number or an annotation.
    Other,
}

/// The token at the start of `text` and its length, which is at least 1.
fn token(text: &[u8]) -> (Token<'_>, usize) {
    if text.starts_with(NO_BREAK_SPACE) {
        return (Token::Other, NO_BREAK_SPACE.len());
    }

    let ends = |at: usize| {
        text[at] <= b' '
            || b"{}();$[".contains(&text[at])
            || [BOM, NO_BREAK_SPACE].iter().any(|mark| text[at..].starts_with(mark))
    };
    let word_end = |from: usize| (from + 1..text.len()).find(|&at| ends(at)).unwrap_or(text.len());
    let word = &text[..word_end(0)];
    if word[0].is_ascii_digit() || matches!(word[0], b'*' | 0xc2 | 0xbd) {
        // `1 - 0` is three words.
        let spaced = text[word.len()..].starts_with(b" - ") && text.len() > word.len() + 3;
        let length = if spaced { word_end(word.len() + 3) } else { word.len() };
        if let Some(result) = parse_result(&text[..length]) {
            return (Token::Result(result), length);
        }
        let digits = word.iter().take_while(|byte| byte.is_ascii_digit()).count();
        if digits > 0
            && word != b"0000"
            && (digits == word.len() || word[digits] == b'.' || word[digits..].starts_with("…".as_bytes()))
        {
            return (Token::Other, digits + if word[digits..].starts_with("…".as_bytes()) { "…".len() } else { 0 });
        }
    }

    let is_annotation = word[0] == b'$' || word == b"e.p." || word == b"ep" || word == b"N";
    // Four Chinese characters take twelve bytes in UTF-8 and eight in older encodings. No sign of annotation is so long.
    let is_chinese = word.iter().filter(|byte| !byte.is_ascii()).count() >= 8;
    let is_move = !is_annotation
        && (word == b"--" || word == b"@@@@" || is_chinese || word.iter().any(u8::is_ascii_alphanumeric));
    (if is_move { Token::Move(word) } else { Token::Other }, word.len())
}
