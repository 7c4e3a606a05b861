//! From a position to its picture.

use assay_render::{Diagram, Form, Ground, Highlight, Man, Tile};
use assay_rules::board::{Kind, PieceType};
use assay_rules::{Color, Position, Tradition, Variant};

/// The figures of chess that stand for a piece, by its moves.
const FIGURES: [(&str, Form); 17] = [
    ("N", Form::Orthodox('N')),
    ("B", Form::Orthodox('B')),
    ("R", Form::Orthodox('R')),
    ("Q", Form::Orthodox('Q')),
    ("BN", Form::Compound('B', 'N')),
    ("RN", Form::Compound('R', 'N')),
    ("QN", Form::Compound('Q', 'N')),
    ("KN", Form::Compound('K', 'N')),
    ("RF", Form::Compound('R', 'K')),
    ("BW", Form::Compound('B', 'K')),
    ("NN", Form::Turned('N')),
    ("gQ", Form::Turned('Q')),
    ("F", Form::Turned('B')),
    ("W", Form::Turned('R')),
    ("K", Form::Turned('K')),
    ("mfFcfeWimfnA", Form::Turned('P')),
    ("fmWfceF", Form::Orthodox('P')),
];

/// How a piece is drawn. `origin` is what a promoted one was.
pub fn form(variant: &Variant, color: Color, piece: &PieceType, origin: Option<&PieceType>) -> Form {
    let tradition = variant.tradition();
    let character = tradition.character(color, piece, origin);
    match tradition {
        Tradition::Shogi => Form::Wedge(character, origin.is_some()),
        Tradition::Xiangqi => Form::Disc(character, color == Color::White),
        Tradition::Janggi => Form::Disc(character, color == Color::Black),
        _ if piece.kind == Kind::KING && piece.noun == "king" => Form::Orthodox('K'),
        _ if piece.noun == "pawn" => Form::Orthodox('P'),
        _ => FIGURES.iter().find(|row| row.0 == piece.betza).map_or(Form::Lettered, |row| row.1),
    }
}

pub fn ground(variant: &Variant) -> Ground {
    let shape = variant.shape();
    let palace = |color: Color| {
        let squares = Vec::from_iter(shape.squares_of(variant.region_bits(color, Kind::KING)));
        let [first, .., last] = squares[..] else { return None };
        let is_square = squares.len() == 9 && (first.0 + 2, first.1 + 2) == last;
        is_square.then(|| (usize::from(first.0 + 1), usize::from(shape.ranks - last.1)))
    };

    match variant.tradition() {
        Tradition::Chess => Ground::Chequered,
        Tradition::Makruk | Tradition::Shogi => Ground::Plain,
        tradition => Ground::Lines {
            has_river: tradition == Tradition::Xiangqi && shape.ranks.is_multiple_of(2),
            palaces: Color::ALL.into_iter().filter_map(palace).collect(),
        },
    }
}

fn hand(position: &Position, color: Color) -> Option<String> {
    let variant = position.variant();
    let mut held = position.lineup(color);
    held.retain(|post| post.square.is_none());

    let kinds = held.chunk_by(|a, b| a.kind == b.kind).map(|same| match variant.piece(same[0].kind).noun {
        noun if same.len() == 1 => noun.to_owned(),
        noun => format!("{noun} ×{}", same.len()),
    });
    let kinds = Vec::from_iter(kinds).join(", ");
    (!held.is_empty()).then(|| format!("{} holds: {kinds}", variant.tradition().side(color)))
}

/// The diagram of a position, as yet without words. `highlight` is asked for each file and rank.
pub(crate) fn diagram(position: &Position, highlight: impl Fn(u8, u8) -> Highlight) -> Diagram {
    let variant = position.variant();
    let shape = variant.shape();
    let tile = |file: u8, rank: u8| {
        let occupant = position.occupant(file, rank).map(|occupant| occupant.0).unwrap_or_default();
        let man = position.piece_on(file, rank).map(|(color, kind, origin)| {
            let (piece, origin) = (variant.piece(kind), origin.map(|origin| variant.piece(origin)));
            let letter = origin.map_or(piece.synonym.into(), |_| occupant.clone()).to_uppercase();
            Man {
                is_white: color == Color::White,
                noun: piece.noun.into(),
                letter,
                form: form(variant, color, piece, origin),
            }
        });
        Tile { occupant, man, highlight: highlight(file, rank) }
    };

    Diagram {
        caption: String::new(),
        remark: String::new(),
        fen: position.fen(),
        ground: ground(variant),
        ranks: (0..shape.ranks).rev().map(|rank| (0..shape.files).map(|file| tile(file, rank)).collect()).collect(),
        hands: [Color::Black, Color::White].into_iter().filter_map(|color| hand(position, color)).collect(),
    }
}

/// One with frames around some squares.
pub(crate) fn framed(position: &Position, squares: &[(u8, u8)]) -> Diagram {
    diagram(position, |file, rank| if squares.contains(&(file, rank)) { Highlight::Frame } else { Highlight::None })
}
