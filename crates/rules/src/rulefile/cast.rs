//! The pieces of a variant, from the keys that name them.

use shakmaty::Role;

use super::keys::PIECE_NAMES;
use super::reader::Reader;
use super::settings::Problem;
use super::values;
use crate::Tradition;
use crate::pieces::{
    Gait, Kind, Kinds, MAX_KINDS, NAMED, ORTHODOX_PIECES, PieceType, Stride, likeness, value_from_moves,
};

/// Fairy-Stockfish's units of value in one of our centipawns, going by the four pieces.
pub(super) const UNITS_PER_CENTIPAWN: f64 = 2.7;

pub(super) struct Cast {
    /// By kind.
    pub(super) pieces: Vec<PieceType>,
    pub(super) kinds: Kinds,
    /// The kinds that are in the game, in Fairy-Stockfish's order.
    pub(super) order: Vec<Kind>,
}

impl Cast {
    pub(super) fn read(reader: &Reader) -> Result<Cast, Problem> {
        let names: Vec<&'static str> =
            PIECE_NAMES.iter().copied().filter(|name| reader.letter(name).is_some()).collect();
        let chief = chief(reader, &names);
        let mut cast = Cast { pieces: ORTHODOX_PIECES.to_vec(), kinds: Kinds::NONE, order: Vec::new() };
        for name in names {
            let usual = ORTHODOX_PIECES.iter().find(|piece| piece.name == name).map(|piece| piece.kind);
            let kind = if Some(name) == chief { Kind::KING } else { usual.unwrap_or(Kind::at(cast.pieces.len())) };
            if kind.index() >= MAX_KINDS {
                let most = MAX_KINDS - ORTHODOX_PIECES.len();
                return Err((
                    reader.settings.line(name),
                    format!("a variant may have {most} kinds of pieces beside the orthodox ones"),
                ));
            }

            if reader.is_fairy {
                let piece = piece(reader, name, kind);
                cast.pieces.resize(cast.pieces.len().max(kind.index() + 1), piece);
                cast.pieces[kind.index()] = piece;
            }
            cast.order.push(kind);
        }

        cast.kinds = cast.order.iter().copied().collect();
        cast.name_pieces(reader);
        Ok(cast)
    }

    /// Gives each piece the noun that the rule file has for it, or else the usual one, unless another piece has that.
    fn name_pieces(&mut self, reader: &Reader) {
        let pieces = self.kinds.iter().map(|kind| &self.pieces[kind.index()]);
        let tradition = Tradition::of(pieces.clone(), reader.text("countingRule") != "none");
        let given = |piece: &PieceType| {
            let pair = values::pairs(reader.text("pieceNames")).find(|pair| pair.0 == piece.letter)?;
            Some(pair.1.replace('_', " "))
        };

        let keeps_key = |piece: &&PieceType| piece.usual_noun(tradition).is_none();
        let mut taken = Vec::from_iter(
            pieces.clone().filter_map(given).chain(pieces.filter(keeps_key).map(PieceType::key_in_words)),
        );
        for kind in self.kinds.iter() {
            let piece = &mut self.pieces[kind.index()];
            let usual =
                piece.usual_noun(tradition).map(String::from).filter(|noun| reader.is_fairy && !taken.contains(noun));
            let noun = given(piece).or(usual).unwrap_or_else(|| piece.key_in_words());
            taken.push(noun.clone());
            piece.noun = noun.leak();
        }
    }

    pub(super) fn kind(&self, letter: char) -> Option<Kind> {
        self.kinds.iter().find(|kind| self.pieces[kind.index()].letter == letter)
    }

    /// The one kind that a value names.
    pub(super) fn only(&self, value: &str) -> Option<Kind> {
        self.kind(value.chars().last()?)
    }

    pub(super) fn listed(&self, letters: &str) -> Kinds {
        if letters.contains('*') {
            self.kinds
        } else {
            letters.chars().filter_map(|letter| self.kind(letter)).collect()
        }
    }
}

/// The kind that the evaluation takes for a side's king: a true one, or else a commoner, or else a fairy piece whose
/// loss ends the game.
fn chief(reader: &Reader, names: &[&'static str]) -> Option<&'static str> {
    let is_vital = |name: &&str| {
        ORTHODOX_PIECES.iter().all(|piece| piece.name != *name)
            && reader.letter(name).is_some_and(|letter| is_vital(reader, letter))
    };
    let usual = |name: &&str| *name == "commoner" && reader.letter(name) == Some('k');
    let names = names.iter().copied();
    names.clone().find(|&name| name == "king").or(names.clone().find(usual)).or(names.clone().find(is_vital))
}

/// Whether each side has at most one piece with a letter, and loses with it.
fn is_vital(reader: &Reader, letter: char) -> bool {
    let is_single =
        [letter, letter.to_ascii_uppercase()].map(|own| reader.start_pieces().matches(own).count()).into_iter().max()
            == Some(1);
    reader.text("extinctionValue") == "loss" && reader.text("extinctionPieceTypes").contains(letter) && is_single
}

fn piece(reader: &Reader, name: &'static str, kind: Kind) -> PieceType {
    let letter = reader.letter(name).unwrap_or_default();
    let named = NAMED.iter().find(|named| named.0 == name).map_or("K", |named| named.1);
    let betza = reader.text(name).split_once(':').map_or(named, |(_, betza)| betza.to_owned().leak());
    let given = |key: &str| values::pairs(reader.text(key)).find(|pair| pair.0 == letter).map(|pair| pair.1);
    let stated = |key: &str| Some((given(key)?.parse::<f64>().ok()? / UNITS_PER_CENTIPAWN).round() as i32);

    let mut piece = PieceType {
        kind,
        name,
        letter,
        synonym: given("pieceSynonyms").and_then(values::letter).unwrap_or(letter),
        betza,
        stated_values: [stated("pieceValueMg"), stated("pieceValueEg")],
        ..ORTHODOX_PIECES[kind.index().min(Kind::KING.index())]
    };

    let strides = piece.strides();
    let slides_along = |is_diagonal: bool| {
        let is_slide = |stride: &&Stride| stride.gait == Gait::Ride && stride.across.abs() <= 1 && stride.up.abs() <= 1;
        strides.iter().filter(is_slide).any(|stride| stride.captures && (stride.across * stride.up != 0) == is_diagonal)
    };
    piece.slides = [slides_along(true), slides_along(false)];

    let is_priceless = name == "king" || (kind == Kind::KING && is_vital(reader, letter));
    let is_pawn_like = ["shogiPawn", "soldier", "breakthrough"].contains(&name)
        || reader.sides("promotionPawnTypes").concat().contains(letter);
    if is_priceless {
        return piece;
    } else if kind.index() >= Kind::KING.index() {
        let least = if is_pawn_like { ORTHODOX_PIECES[0].value } else { 0 };
        piece.value = value_from_moves(&strides, reader.shape).max(least);
    }

    if let [Some(_), _] | [_, Some(_)] = piece.stated_values {
        piece.value = piece.stated_values.iter().map(|value| value.unwrap_or(piece.value)).sum::<i32>() / 2;
    }

    if kind.index() > Kind::KING.index() {
        piece.like = if is_pawn_like { Role::Pawn } else { likeness(piece.slides, piece.value) };
    }
    piece
}
