//! A variant's board and pieces, as the browser draws them.

use assay_render::{Form, Ground};
use assay_rules::board::{Kind, PieceType};
use assay_rules::{Color, Gait, MoveFormat, Role, Variant};
use assay_runs::diagrams;
use serde::Serialize;
use utoipa::ToSchema;

pub(crate) fn role_name(role: Role) -> String {
    format!("{role:?}").to_lowercase()
}

/// What the API calls a piece. On the classic board that is its role, even for a king that can be taken.
pub(crate) fn piece_name(variant: &Variant, kind: Kind) -> String {
    if variant.is_fairy() { variant.piece(kind).noun.to_owned() } else { role_name(Role::ALL[kind.index()]) }
}

/// One direction in which a piece goes, as White sees it.
#[derive(Serialize, ToSchema)]
struct Stride {
    across: i8,
    up: i8,
    /// `leap`, `lame`, `ride`, `hop` or `grasshop`.
    gait: String,
    /// The most times that it is repeated, if the board is not the limit.
    range: Option<u8>,
    moves: bool,
    captures: bool,
    is_initial: bool,
}

/// How a piece is drawn.
#[derive(Serialize, ToSchema)]
struct Face {
    name: String,
    /// As moves have it.
    letter: String,
    /// `figure`, `turned`, `disc`, `wedge`, or `mark` for one that only its moves tell apart.
    form: &'static str,
    /// The orthodox pieces that a figure is made of.
    roles: Vec<String>,
    /// What is written on White's and on Black's.
    characters: Vec<Option<char>>,
    /// Whether each of those is red.
    are_red: [bool; 2],
}

impl Face {
    /// `origin` is what a promoted piece was.
    fn new(variant: &Variant, piece: &PieceType, origin: Option<&PieceType>) -> Face {
        let forms = Color::ALL.map(|color| match variant.is_fairy() {
            true => diagrams::form(variant, color, piece, origin),
            false => Form::Orthodox(Role::ALL[piece.kind.index()].upper_char()),
        });
        let (form, letters) = match forms[0] {
            Form::Orthodox(letter) => ("figure", vec![letter]),
            Form::Compound(back, front) => ("figure", vec![back, front]),
            Form::Turned(letter) => ("turned", vec![letter]),
            Form::Disc(..) => ("disc", Vec::new()),
            Form::Wedge(..) => ("wedge", Vec::new()),
            Form::Lettered => ("mark", Vec::new()),
        };
        let character = |form: Form| match form {
            Form::Disc(character, _) | Form::Wedge(character, _) => character,
            _ => None,
        };

        let is_told_by_origin = MoveFormat::native(variant) == MoveFormat::Western;
        let (name, letter) = match origin {
            None => (piece_name(variant, piece.kind), piece.synonym.into()),
            Some(origin) => (
                format!("promoted {} ({})", origin.noun, piece.noun),
                if is_told_by_origin { format!("+{}", origin.letter) } else { piece.synonym.into() },
            ),
        };
        let roles = letters.into_iter().filter_map(Role::from_char).map(role_name).collect();
        Face {
            name,
            letter: letter.to_uppercase(),
            form,
            roles,
            characters: forms.map(character).into(),
            are_red: forms.map(|form| matches!(form, Form::Disc(_, true) | Form::Wedge(_, true))),
        }
    }
}

#[derive(Serialize, ToSchema)]
struct Figure {
    name: String,
    /// Its key in a rule file.
    key: &'static str,
    /// Black's in a FEN.
    letter: char,
    /// The orthodox piece whose picture it has.
    picture: Option<String>,
    /// Its moves in Betza's notation, and what that comes to.
    moves: &'static str,
    strides: Vec<Stride>,
    face: Face,
    /// Its other side, and the letter of the piece that it then moves as.
    promoted: Option<Face>,
    promoted_letter: Option<char>,
}

impl Figure {
    fn new(variant: &Variant, piece: &PieceType) -> Figure {
        let stride = |stride: assay_rules::Stride| Stride {
            across: stride.across,
            up: stride.up,
            gait: format!("{:?}", stride.gait).to_lowercase(),
            range: (matches!(stride.gait, Gait::Ride | Gait::Hop) && stride.range < u8::MAX).then_some(stride.range),
            moves: stride.moves,
            captures: stride.captures,
            is_initial: stride.is_initial,
        };

        let name = piece_name(variant, piece.kind);
        let role = Role::ALL.into_iter().find(|&role| role_name(role) == name);
        let promoted = variant.promoted_form(piece.kind).map(|kind| variant.piece(kind));
        Figure {
            name,
            key: piece.name,
            letter: piece.letter,
            picture: role.or((piece.kind == Kind::KING).then_some(Role::King)).map(role_name),
            moves: piece.betza,
            strides: piece.strides().into_iter().map(stride).collect(),
            face: Face::new(variant, piece, None),
            promoted: promoted.map(|form| Face::new(variant, form, Some(piece))),
            promoted_letter: promoted.map(|form| form.letter),
        }
    }
}

/// A variant's board and pieces.
#[derive(Serialize, ToSchema)]
pub(crate) struct Kit {
    files: u8,
    ranks: u8,
    #[serde(rename = "men")]
    pieces: Vec<Figure>,
    /// The lines of a board that is not chequered, as an SVG path in which a square is 40 wide.
    lines: Option<String>,
    /// What its players call White and Black.
    sides: [&'static str; 2],
    /// How they write moves: `san`, `western` or `wxf`.
    notation: String,
}

impl Kit {
    pub(crate) fn of(variant: &Variant) -> Kit {
        let shape = variant.shape();
        let ground = Some(diagrams::ground(variant)).filter(|ground| *ground != Ground::Chequered);
        Kit {
            files: shape.files,
            ranks: shape.ranks,
            pieces: variant.pieces().map(|piece| Figure::new(variant, piece)).collect(),
            lines: ground.map(|ground| ground.path(shape.files.into(), shape.ranks.into())),
            sides: Color::ALL.map(|color| variant.tradition().side(color)),
            notation: format!("{:?}", MoveFormat::native(variant)).to_lowercase(),
        }
    }
}
