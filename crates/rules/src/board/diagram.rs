//! A position as text for a terminal.

use super::{Board, Geometry, Square};
use crate::Color;

impl<G: Geometry> Board<G> {
    /// What stands on a square as a FEN writes it: a letter, with `+` before a piece's promoted form; or `*` for a wall.
    pub(crate) fn occupant(&self, square: Square<G>) -> Option<String> {
        let Some((color, kind)) = self.piece_at(square) else {
            return self.walls().contains(square).then(|| "*".into());
        };

        Some(match self.fairy().and_then(|board| board.origin_at(square.cast())) {
            Some(origin) => format!("+{}", self.piece(origin).letter_of(color)),
            None => self.piece(kind).letter_of(color).into(),
        })
    }

    /// The board seen from one side, with pockets, points and checks below it.
    /// The `marked` squares have a star after them.
    pub(crate) fn diagram(&self, seen_from: Color, marked: u128) -> String {
        let shape = self.shape();
        let files = || (0..shape.files).map(|file| seen_from.fold_wb(file, shape.files - 1 - file));
        let margin = shape.ranks.to_string().len();

        let mut text = String::new();
        for rank in (0..shape.ranks).map(|rank| shape.relative_rank(!seen_from, rank)) {
            text += &format!("{:margin$} ", rank + 1);
            for file in files() {
                let square = Square::at(file, rank);
                text += &format!("{:>2}", self.occupant(square).unwrap_or(".".into()));
                if marked != 0 {
                    text.push(if marked >> square.index() & 1 == 1 { '*' } else { ' ' });
                }
            }
            text.push('\n');
        }

        text += &" ".repeat(margin + 1);
        for file in files() {
            text += &format!(" {}{}", char::from(b'a' + file), if marked != 0 { " " } else { "" });
        }
        if self.variant.has_pockets() {
            let [white, black] = Color::ALL.map(|color| {
                let held =
                    |kind| std::iter::repeat_n(self.piece(kind).letter_of(color), self.pocket(color, kind).into());
                self.kinds().iter().flat_map(held).collect::<String>()
            });
            text += &format!("\nPockets: White [{white}], Black [{black}]");
        }

        if let Some([black, white]) = self.points {
            text += &format!("\nPoints left: White {white}, Black {black}");
        }

        if self.variant.checks_to_win > 0 {
            let [white, black] = Color::ALL.map(|color| self.checks_given(color));
            text += &format!("\nChecks given: White {white}, Black {black}");
        }

        text
    }
}
