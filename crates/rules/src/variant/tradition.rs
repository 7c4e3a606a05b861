//! The family of games that some rules belong to, which says how their players name and draw things.

use super::Variant;
use crate::Color;
use crate::board::PieceType;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tradition {
    Chess,
    Makruk,
    Shogi,
    Xiangqi,
    Janggi,
}

impl Tradition {
    /// It follows from the pieces, so that a rule file which changes a game keeps its names.
    pub(crate) fn of<'a>(pieces: impl Iterator<Item = &'a PieceType> + Clone, counts_moves: bool) -> Tradition {
        let has = |name: &str| pieces.clone().any(|piece| piece.name == name);
        if has("pawn") {
            if counts_moves { Tradition::Makruk } else { Tradition::Chess }
        } else if has("shogiPawn") {
            Tradition::Shogi
        } else if has("soldier") && has("janggiCannon") {
            Tradition::Janggi
        } else if has("soldier") && has("cannon") {
            Tradition::Xiangqi
        } else {
            Tradition::Chess
        }
    }

    /// What the players call a side. White is the one that moves first.
    pub fn side(self, color: Color) -> &'static str {
        match self {
            Tradition::Chess | Tradition::Makruk => color.fold_wb("White", "Black"),
            Tradition::Shogi => color.fold_wb("Sente", "Gote"),
            Tradition::Xiangqi => color.fold_wb("Red", "Black"),
            Tradition::Janggi => color.fold_wb("Cho", "Han"),
        }
    }

    /// The character that is written on a piece. `origin` is what a promoted piece was.
    pub fn character(self, color: Color, piece: &PieceType, origin: Option<&PieceType>) -> Option<char> {
        let (nouns, characters): (&[&str], &str) = match (self, color) {
            (Tradition::Shogi, _) if origin.is_some() => {
                (&["pawn", "lance", "knight", "silver", "bishop", "rook"], "と杏圭全馬龍")
            }
            (Tradition::Shogi, _) => (
                &["pawn", "lance", "knight", "silver", "gold", "bishop", "rook", "horse", "dragon", "king"],
                "歩香桂銀金角飛馬龍玉",
            ),
            (Tradition::Xiangqi, Color::White) => (&ARMY, "兵炮傌相仕俥帥"),
            (Tradition::Xiangqi, Color::Black) => (&ARMY, "卒砲馬象士車將"),
            (Tradition::Janggi, Color::White) => (&ARMY, "卒包馬象士車楚"),
            (Tradition::Janggi, Color::Black) => (&ARMY, "兵包馬象士車漢"),
            (Tradition::Chess | Tradition::Makruk, _) => return None,
        };

        let noun = origin.unwrap_or(piece).usual_noun(self).unwrap_or(origin.unwrap_or(piece).name);
        characters.chars().nth(nouns.iter().position(|&known| known == noun)?)
    }
}

const ARMY: [&str; 7] = ["soldier", "cannon", "horse", "elephant", "advisor", "chariot", "general"];

impl Variant {
    pub fn tradition(&self) -> Tradition {
        Tradition::of(self.pieces(), self.fairy.is_some_and(|rules| rules.endings.counting.is_some()))
    }
}
