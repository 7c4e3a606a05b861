//! Shogi's moves. Its files count from the first player's right, and its ranks from the far side.

use super::Spelling;
use crate::board::Shape;
use crate::{Move, MoveError, Position, Tradition, Variant};

type Place = (u8, u8);

/// Whether a variant is of that family, and each of its files has one digit.
pub(super) fn suits(variant: &Variant) -> bool {
    variant.shape.files.max(variant.shape.ranks) <= 9 && variant.tradition() == Tradition::Shogi
}

fn square(shape: Shape, (file, rank): Place, in_numbers: bool) -> String {
    let row = shape.ranks - 1 - rank;
    format!("{}{}", shape.files - file, char::from(if in_numbers { b'1' } else { b'a' } + row))
}

/// The square whose name begins a text, and the rest of the text.
fn leading_square(shape: Shape, text: &str) -> Option<(Place, &str)> {
    let [column @ b'1'..=b'9', row, ..] = *text.as_bytes() else { return None };
    let row = if row.is_ascii_digit() { row.checked_sub(b'1') } else { row.checked_sub(b'a') }?;
    let place = (shape.files.checked_sub(column - b'0')?, (shape.ranks - 1).checked_sub(row)?);
    Some((place, &text[2..]))
}

/// A piece's letter, or if it is promoted a `+` and the letter of what it was.
fn piece(position: &Position, m: Move) -> String {
    match position.squares_of(m)[..] {
        [(file, rank), _] => position.occupant(file, rank).unwrap_or_default().0.replace('~', "").to_uppercase(),
        _ => m.uci(false).split('@').next().unwrap_or_default().into(),
    }
}

/// `+` if a move promotes, `-` if it turns a piece back, and otherwise nothing.
fn turn(m: Move) -> &'static str {
    ["+", "-"].into_iter().find(|mark| m.uci(false).ends_with(mark)).unwrap_or("")
}

/// The legal move between the same squares that promotes.
fn promoting(position: &Position, m: Move) -> Option<Move> {
    position
        .legal_moves()
        .into_iter()
        .find(|&other| turn(other) == "+" && position.squares_of(other) == position.squares_of(m))
}

pub(super) fn usi(variant: &Variant, m: Move) -> String {
    let text = m.uci(false);
    let name = |algebraic: &str| {
        square(variant.shape, (algebraic.as_bytes()[0] - b'a', algebraic.as_bytes()[1] - b'1'), false)
    };
    match text.split_once('@') {
        Some((piece, to)) => format!("{piece}*{}", name(to)),
        None => format!("{}{}{}", name(&text[..2]), name(&text[2..4]), &text[4..]),
    }
}

/// The origins of the other pieces that are written as a move's is, and could go to its target.
fn rivals(position: &Position, m: Move) -> Vec<Place> {
    let (own, name) = (position.squares_of(m), piece(position, m));
    let others = position.legal_moves().into_iter().filter(|&other| !other.is_drop() && piece(position, other) == name);
    others
        .map(|other| position.squares_of(other))
        .filter(|other| other[1..] == own[1..] && *other != own)
        .map(|other| other[0])
        .collect()
}

pub(super) fn western(position: &Position, m: Move, in_numbers: bool) -> String {
    let name = |place| square(position.variant().shape, place, in_numbers);
    let squares = position.squares_of(m);
    let [from, to] = squares[..] else { return format!("{}*{}", piece(position, m), name(squares[0])) };

    let origin = if rivals(position, m).is_empty() { String::new() } else { name(from) };
    let mark = if turn(m).is_empty() && promoting(position, m).is_some() { "=" } else { turn(m) };
    format!("{}{origin}{}{}{mark}", piece(position, m), if position.victim(m).is_some() { 'x' } else { '-' }, name(to))
}

pub(super) fn san_with_plus(position: &Position, m: Move) -> String {
    let [from, to] = position.squares_of(m)[..] else { return m.uci(false).to_string() };
    if m.is_castle() || m.is_promotion() || turn(m) == "-" {
        return m.uci(position.needs_chess960()).to_string();
    }

    let file = |place: Place| char::from(b'a' + place.0).to_string();
    let rivals = rivals(position, m);
    let needs_file = if rivals.iter().any(|rival| rival.0 != from.0) { file(from) } else { String::new() };
    let needs_rank =
        if rivals.iter().any(|rival| rival.0 == from.0) { (from.1 + 1).to_string() } else { String::new() };
    let capture = if position.victim(m).is_some() { "x" } else { "" };
    format!("{}{needs_file}{needs_rank}{capture}{}{}{}", piece(position, m), file(to), to.1 + 1, turn(m))
}

/// The piece that begins a text, and the rest of the text.
fn leading_piece(text: &str) -> (&str, &str) {
    let plus = usize::from(text.starts_with('+'));
    text.split_at(if text[plus..].starts_with(|c: char| c.is_ascii_uppercase()) { plus + 1 } else { 0 })
}

/// Whether a text's piece is a move's. A promoted piece may also go by its own letter, as the dragon does by D.
fn is_mover(position: &Position, m: Move, name: &str) -> bool {
    name.is_empty()
        || name == piece(position, m)
        || (!m.is_drop() && name.len() == 1 && name.starts_with(position.mover(m).letter.to_ascii_uppercase()))
}

/// The moves that a text fits, if it is in USI's form or a Western one: `7g7f`, `P-7f`, `P76`, `G6i-5h`, `Bx2b+`, `S*3d`, `S'34`.
pub(super) fn read_western(position: &Position, text: &str) -> Option<Vec<Move>> {
    let shape = position.variant().shape;
    let (name, rest) = leading_piece(text);
    if !rest.contains(|c: char| c.is_ascii_digit()) || !suits(position.variant()) {
        return None;
    }

    let is_drop = rest.starts_with(['*', '\'']) || rest.starts_with('’');
    let (first, rest) = leading_square(shape, rest.trim_start_matches(['*', '\'', '’', '-', 'x']))?;
    let (squares, mark) = match leading_square(shape, rest.trim_start_matches(['-', 'x'])) {
        Some((second, rest)) => (vec![first, second], rest),
        None if name.is_empty() => return None,
        None => (vec![first], rest),
    };

    let mark = ["+", "-", "=", ""].into_iter().find(|&known| known == mark)?.trim_matches('=');
    let fits = |m: &Move| {
        m.is_drop() == is_drop
            && position.squares_of(*m).ends_with(&squares)
            && turn(*m) == mark
            && is_mover(position, *m, name)
    };
    let mut fitting = Vec::from_iter(position.legal_moves().into_iter().filter(fits));
    if fitting.iter().any(|&m| piece(position, m) == name) {
        fitting.retain(|&m| piece(position, m) == name);
    }
    Some(fitting)
}

/// The moves that a text fits if it is SAN as CuteChess writes it: `Bxh8+`, `+Bh7`, `P*e5`.
fn read_with_plus(position: &Position, text: &str) -> Vec<Move> {
    let (name, rest) = leading_piece(text);
    let mark = if rest.ends_with('+') { "+" } else { "" };
    let rest = rest.trim_end_matches(['+', '=']).replace(['x', '-'], "").replace(['*', '\''], "@");

    let fits = |&m: &Move| {
        let names = Vec::from_iter(
            position.squares_of(m).iter().map(|&(file, rank)| format!("{}{}", char::from(b'a' + file), rank + 1)),
        );
        let Some(hint) = names.last().and_then(|to| rest.strip_suffix(to.as_str())) else { return false };
        let is_hinted =
            if m.is_drop() { hint == "@" } else { ["", &names[0][..1], &names[0][1..], &names[0]].contains(&hint) };
        let is_named =
            if name.is_empty() { hint == names[0] || piece(position, m) == "P" } else { name == piece(position, m) };
        is_hinted && is_named && turn(m) == mark && !m.is_promotion()
    };
    position.legal_moves().into_iter().filter(fits).collect()
}

/// Corrects the plain reading of a text, which takes any `+` for a check, where pieces turn over.
pub(super) fn heed_plus(
    position: &Position,
    text: &str,
    spelling: Spelling,
    plainly: Result<Move, MoveError>,
) -> Result<Move, MoveError> {
    let is_coordinates = |m: Move| m.uci(position.needs_chess960()).as_str() == text;
    match plainly {
        Ok(m) if is_coordinates(m) => Ok(m),
        _ if spelling == Spelling::PlusPromotes => position.only(text, read_with_plus(position, text)),
        // Where that is no check, and the piece could have promoted, it is not written in this spelling.
        Ok(m)
            if text.ends_with('+')
                && !position.after(m).in_check()
                && promoting(position, m).is_some_and(|other| other != m) =>
        {
            position.only(text, [])
        }
        _ => plainly,
    }
}
