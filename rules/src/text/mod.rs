//! Text as people really save and type it.

mod files;
mod fingerprint;

use std::borrow::Cow;

pub(crate) use files::without_bom;
pub use files::{open_alone, read_file, stream_file, write_file};
pub use fingerprint::{Fingerprint, fingerprint};
use unicode_normalization::{UnicodeNormalization, is_nfc};

const EXCERPT_CHARS: usize = 120;

/// Reads bytes as UTF-8, or as Windows-1252 (which covers Latin-1) if they aren't, with accents composed.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match std::str::from_utf8(bytes) {
        Ok(text) if text.is_ascii() || is_nfc(text) => Cow::Borrowed(text),
        Ok(text) => Cow::Owned(text.nfc().collect()),
        Err(_) => encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0,
    }
}

/// The number, from 1, of the line that a byte of some text is in.
pub fn line_at(source: &str, offset: usize) -> usize {
    1 + source.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

/// Whether two names are equal but for case, spaces, hyphens and underscores.
pub fn same_name(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|byte| !b" -_\t".contains(byte)).map(|byte| byte.to_ascii_lowercase())
    }
    a == b || letters(a).eq(letters(b))
}

/// Someone else's text on one line, with no control characters.
pub fn one_line(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { ' ' } else { c }).collect()
}

/// The start of someone else's text, fit to be quoted in a message.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(EXCERPT_CHARS) {
        Some((cut, _)) => one_line(&text[..cut]) + "...",
        None => one_line(text),
    }
}

/// The message for an unknown name, which suggests the nearest known one.
pub fn unknown<'a>(kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let name = excerpt(name);
    let likeness = |other: &str| {
        let (a, b) = (name.to_lowercase(), other.to_lowercase());
        strsim::jaro_winkler(&a, &b) + strsim::normalized_damerau_levenshtein(&a, &b)
    };
    match known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) => format!("unknown {kind} '{name}'; did you mean '{nearest}'?"),
        None => format!("unknown {kind} '{name}'"),
    }
}
