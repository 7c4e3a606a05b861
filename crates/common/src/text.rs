//! Text as people really save and type it.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

const EXCERPT_CHARS: usize = 120;
/// The most names that a message lists.
const LISTED_NAMES: usize = 6;

/// Reads bytes as UTF-8, or as Windows-1252 (which covers Latin-1) if they aren't.
pub fn decode_verbatim(bytes: &[u8]) -> Cow<'_, str> {
    let as_latin = |_| encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0;
    std::str::from_utf8(bytes).map_or_else(as_latin, Cow::Borrowed)
}

/// Like [`decode_verbatim`], with accents composed, so that a name has one spelling. That would change a path.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let text = decode_verbatim(bytes);
    if text.is_ascii() || is_nfc(&text) { text } else { Cow::Owned(text.nfc().collect()) }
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

/// Words as a shell needs them, unless one has a null character. shlex alone would also quote commas and `=`.
pub fn shell_line<'a>(words: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_,.+-/=".contains(&byte);
    let quote = |word: &'a str| {
        // zsh expands a leading `=`.
        let needs_quotes = word.is_empty() || word.starts_with('=') || !word.bytes().all(is_plain);
        if needs_quotes { shlex::try_quote(word).ok() } else { Some(word.into()) }
    };
    Some(words.into_iter().map(quote).collect::<Option<Vec<_>>>()?.join(" "))
}

/// The known name that was probably meant: one that a slip or two would turn into `name`, or that has it as a part.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = excerpt(name).to_lowercase();
    let slips = |other: &&str| strsim::damerau_levenshtein(&name, &other.to_lowercase());
    let is_close = |other: &&str| {
        slips(other) <= (name.chars().count() / 4).max(1) || (name.len() > 3 && other.to_lowercase().contains(&name))
    };
    known.into_iter().filter(is_close).min_by_key(slips)
}

/// The message for an unknown name. It suggests a known one if that is close, and otherwise lists them if they are few.
pub fn unknown<'a>(kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let hint = match nearest(name, known.iter().copied()) {
        Some(nearest) => format!("; did you mean '{}'?", excerpt(nearest)),
        None if (1..=LISTED_NAMES).contains(&known.len()) => {
            format!("; the choices are {}", one_line(&known.join(", ")))
        }
        None => String::new(),
    };
    format!("unknown {kind} '{}'{hint}", excerpt(name))
}

/// A count with its noun, as in `1 game` and `2 games`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A noun with `a` or `an` before it.
pub fn with_article(noun: &str) -> String {
    format!("{} {noun}", if noun.starts_with(['a', 'e', 'i', 'o', 'u']) { "an" } else { "a" })
}

/// Items as a sentence has them: `a, b and c`.
pub fn listed(items: &[impl AsRef<str>]) -> String {
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}
