//! The common case of PGN, many bytes at a time. Whatever is unusual is left to the careful readers.

use super::block::Block;
use super::movetext::Sink;

/// The name, value and length of a short tag of the exact form `[Name "value"]` with nothing to unescape.
#[inline(always)]
pub(super) fn tag<'a>(kind: &impl Block, text: &'a [u8]) -> Option<(&'a [u8], &'a [u8], usize)> {
    let block = kind.load(text)?;
    let quotes = block.equal(b'"');
    let open = quotes.trailing_zeros() as usize;
    let close = (quotes & quotes.wrapping_sub(1)).trailing_zeros() as usize;
    let unusual = block.between(0, 0x1f) | block.equal(b'\\');
    let is_plain = close < 63 && open > 2 && unusual.trailing_zeros() as usize > close && text[close + 1] == b']';
    (is_plain && text[open - 1] == b' ' && text[open - 2] != b' ' && text[1] != b' ')
        .then(|| (&text[1..open - 1], &text[open + 1..close], close + 2))
}

/// Reads moves, move numbers and one-line comments from the start of a token, as far as 64 bytes hold them whole, and
/// gives the length that it has read. Comments are not passed on, so it stops before one that may say `book`.
#[inline(always)]
pub(super) fn moves<'a>(kind: &impl Block, text: &'a [u8], sink: &mut impl Sink<'a>) -> usize {
    let (Some(block), Some(window)) = (kind.load(text), text.first_chunk::<72>()) else { return 0 };
    let opens = block.equal(b'{');
    let closes = block.equal(b'}');
    // A bit for each byte from an opening brace up to its closing one.
    let inside = [1, 2, 4, 8, 16, 32].into_iter().fold(opens | closes, |bits, shift| bits ^ bits << shift);
    let spaces = block.equal(b' ');
    let line_ends = block.equal(b'\n') | block.equal(b'\r');
    let letters = block.between(b'a', b'z') | block.between(b'A', b'Z');
    let digits = block.between(b'1', b'9');
    let dots = block.equal(b'.');
    let marks = block.equal(b'+') | block.equal(b'=') | block.equal(b'0');
    let gaps = spaces | line_ends;
    let comments = inside | closes;
    let breaks = gaps | dots | comments;
    let starts = !breaks & (breaks << 1 | 1);

    // Adding a number's first bit carries to the byte after it, which must be a dot.
    let numerals = digits | block.equal(b'0');
    let number_ends = numerals.wrapping_add(starts & digits) & !numerals;
    let in_moves = !(letters | digits | marks | breaks | (block.equal(b'-') & letters << 1))
        | (starts & !(letters | digits))
        | ((number_ends ^ (dots & !(dots << 1) & !comments)) & !(dots & dots << 1))
        | block.equal(b'p')
        | (starts & breaks >> 1 & letters);
    let in_comments = block.between(0, 0x1f)
        | (block.equal(b'b') & (opens << 1 | (opens << 1 & spaces) << 1))
        | (opens << 1 & spaces & spaces >> 1);
    let unusual = (in_moves & !comments)
        | (in_comments & inside)
        | (opens & !inside)
        | (closes & inside)
        | (number_ends & comments);
    let usable = gaps & !inside & unusual.wrapping_sub(1) & !unusual;
    let length = 64 - usable.leading_zeros();
    let mut moves = starts & letters & u64::MAX.checked_shr(64 - length).unwrap_or(0);

    while moves != 0 {
        let start = moves.trailing_zeros() as usize;
        let end = start + (breaks >> start).trailing_zeros() as usize;
        let word = u64::from_le_bytes(*window[start..].first_chunk().expect("the window reaches past the block"));
        sink.mv(&window[start..end.min(64)], word & u64::MAX >> (64 - 8 * (end - start).clamp(1, 8)));
        moves &= moves - 1;
    }

    length as usize
}
