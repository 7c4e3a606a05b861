//! SFEN, in which shogi's programs write a position: the board, `b` if the first player is to move, the hands, and the ply's number.

use crate::board::FenProblem;
use crate::{Color, Position, Tradition, Variant};

/// More of one piece than any hand holds.
const MOST_HELD: usize = 99;

/// The letters of a field of hands, such as `2Pb`, each as often as it is held.
fn held(field: &str) -> Option<String> {
    let mut letters = String::new();
    for part in field.split_inclusive(|c: char| !c.is_ascii_digit()).filter(|_| field != "-") {
        let count = part.strip_suffix(|c: char| c.is_ascii_alphabetic())?;
        let times = if count.is_empty() { 1 } else { count.parse().ok().filter(|&times| times <= MOST_HELD)? };
        letters += &part[count.len()..].repeat(times);
    }
    Some(letters)
}

/// The FEN that a text stands for, if it is SFEN. That has no pocket beside its board, and no field for en passant.
pub(crate) fn fen_of_sfen(variant: &Variant, text: &str) -> Result<Option<String>, FenProblem> {
    if variant.fairy.is_none() || !variant.has_pockets() || variant.tradition() != Tradition::Shogi {
        return Ok(None);
    }

    let (text, is_named) = text.trim().strip_prefix("sfen ").map_or((text, false), |rest| (rest, true));
    let [board, turn @ ("b" | "w"), hands, ref rest @ ..] = Vec::from_iter(text.split_whitespace())[..] else {
        return Ok(None);
    };
    let has_pocket = board.contains('[') || board.split('/').count() > variant.shape.ranks.into();
    let Some(letters) = held(hands).filter(|_| !has_pocket) else { return Ok(None) };

    let ply = match rest {
        [ply] if ply.bytes().all(|byte| byte.is_ascii_digit()) => ply.parse::<u32>().unwrap_or(1),
        [] if is_named || !letters.is_empty() => 1,
        [] => return Err(FenProblem::FenOrSfen),
        _ if letters.chars().all(|letter| "KQkq".contains(letter)) => return Ok(None),
        _ => return Err(FenProblem::FenOrSfen),
    };
    Ok(Some(format!("{board}[{letters}] {} - - 0 {}", if turn == "b" { 'w' } else { 'b' }, ply.div_ceil(2))))
}

impl Position {
    /// The position as SFEN, if its variant is of shogi's family.
    pub fn sfen(&self) -> Option<String> {
        let fen = self.fen();
        let (board, rest) = fen.split_once('[').filter(|_| self.variant().tradition() == Tradition::Shogi)?;
        let mut letters = Vec::from_iter(rest.split(']').next()?.chars());
        letters.sort_by_key(|letter| (letter.is_lowercase(), "RBGSNLP".find(letter.to_ascii_uppercase()), *letter));

        let hand = |same: &[char]| if same.len() > 1 { format!("{}{}", same.len(), same[0]) } else { same[0].into() };
        let hands =
            if letters.is_empty() { "-".into() } else { String::from_iter(letters.chunk_by(char::eq).map(hand)) };
        let ply = 2 * u64::from(self.fullmoves()) - u64::from(self.turn() == Color::White);
        Some(format!("{board} {} {hands} {ply}", self.turn().fold_wb('b', 'w')))
    }
}
