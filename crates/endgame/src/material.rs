//! The pieces of an ending.

use arrayvec::ArrayVec;
use assay_common::text;
use assay_rules::board::{Board, Geometry, Kind};
use assay_rules::{Color, Variant};

use crate::EndgameError;

/// More than four fit only if they keep to a few squares, as xiangqi's advisors do.
pub(crate) const MOST_PIECES: usize = 7;

/// White's pieces and then Black's, each with the king first. White is the first army.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Material(ArrayVec<(bool, u8), MOST_PIECES>);

fn entry(color: Color, kind: Kind) -> (bool, u8) {
    (color == Color::Black, if kind == Kind::KING { 0 } else { kind.index() as u8 + 1 })
}

impl Material {
    /// `None` if they are too many.
    pub fn new(pieces: impl IntoIterator<Item = (Color, Kind)>) -> Option<Material> {
        let mut entries = ArrayVec::new();
        for (color, kind) in pieces {
            entries.try_push(entry(color, kind)).ok()?;
        }
        entries.sort_unstable();
        Some(Material(entries))
    }

    #[inline]
    pub(crate) fn of<G: Geometry>(board: &Board<G>) -> Option<Material> {
        Material::new(board.all_pieces().into_iter().filter_map(|square| board.piece_at(square)))
    }

    /// Reads two armies with a `v` between them, in either case.
    pub fn parse(variant: &Variant, text: &str) -> Result<Material, EndgameError> {
        let text = text.trim();
        let separator = if text.contains('v') { 'v' } else { 'V' };
        let armies = text
            .split_once(separator)
            .filter(|(first, second)| !first.is_empty() && !second.is_empty() && !second.contains(separator));
        let (first, second) = armies.ok_or_else(|| EndgameError::Syntax(text::excerpt(text)))?;

        let mut pieces = Vec::new();
        for (color, letters, army) in [(Color::White, first, "first"), (Color::Black, second, "second")] {
            for letter in letters.chars() {
                pieces.push((color, kind_of(variant, letter)?));
            }

            let kings = pieces.iter().filter(|&&piece| piece == (color, Kind::KING)).count();
            if variant.has_true_king(color) && kings != 1 {
                return Err(EndgameError::Kings {
                    variant: variant.name(),
                    army,
                    king: variant.piece(Kind::KING).noun,
                });
            }
        }
        Material::new(pieces).ok_or_else(|| EndgameError::TooLarge(text::excerpt(text)))
    }

    pub(crate) fn pieces(&self) -> Vec<(Color, Kind)> {
        let piece = |&(is_black, number): &(bool, u8)| {
            (Color::from_black(is_black), number.checked_sub(1).map_or(Kind::KING, |index| Kind::at(index.into())))
        };
        self.0.iter().map(piece).collect()
    }

    /// As in `KBNvK`, with the stronger pieces first.
    pub fn name(&self, variant: &Variant) -> String {
        let mut pieces = self.pieces();
        pieces.sort_by_key(|&(_, kind)| (kind != Kind::KING, -variant.piece(kind).value, usize::MAX - kind.index()));
        let army = |side: Color| {
            let own = pieces.iter().filter(|piece| piece.0 == side);
            own.map(|piece| variant.piece(piece.1).letter_of(Color::White)).collect::<String>()
        };
        format!("{}v{}", army(Color::White), army(Color::Black))
    }

    /// What is left after the loss or the promotion of one piece.
    pub(crate) fn successors(&self, variant: &Variant) -> Vec<Material> {
        let pieces = self.pieces();
        let mut found = Vec::new();
        for (place, &(color, kind)) in pieces.iter().enumerate() {
            let others = || pieces[..place].iter().chain(&pieces[place + 1..]).copied();
            if pieces.len() > 1 && !(kind == Kind::KING && variant.has_true_king(color)) {
                found.extend(Material::new(others()));
            }
            for form in variant.forms(color, kind) {
                found.extend(Material::new(others().chain([(color, form)])));
            }
        }
        found
    }
}

fn kind_of(variant: &Variant, letter: char) -> Result<Kind, EndgameError> {
    let small = letter.to_ascii_lowercase();
    let piece =
        variant.pieces().find(|piece| piece.letter == small).or(variant.pieces().find(|piece| piece.synonym == small));
    piece.map(|piece| piece.kind).ok_or_else(|| {
        let known = variant.pieces().map(|piece| format!("{} ({})", piece.letter_of(Color::White), piece.noun));
        EndgameError::UnknownPiece { variant: variant.name(), letter, known: text::listed(&Vec::from_iter(known)) }
    })
}
