//! A variant as the XBoard protocol has it: its coordinates, and the commands that describe it to a GUI.

use std::borrow::Cow;

use assay_common::text;

use super::Variant;
use crate::board::{Board, Fairy, Kind, PieceType};
use crate::fairy::{Gates, MAX_RANKS};
use crate::{Color, Position, with_board};

const EN_PASSANT_FIELD: usize = 3;
/// XBoard's pictures in its order, by the pieces that they suit. The king's comes after them all.
const PICTURES: [&[&str]; 21] = [
    &["pawn", "shogiPawn", "soldier", "breakthrough"],
    &["knight", "shogiKnight", "horse"],
    &["bishop"],
    &["rook"],
    &["queen", "lance"],
    &["fers", "silver"],
    &["alfil", "elephant", "fersAlfil"],
    &["archbishop"],
    &["chancellor"],
    &["wazir", "gold"],
    &["commoner"],
    &["cannon", "janggiCannon"],
    &[],
    &["dragonHorse"],
    &["bers"],
    &[],
    &[],
    &[],
    &["amazon"],
    &[],
    &["centaur"],
];
/// The picture of a promoted form comes this far after that of the piece.
const PROMOTED: usize = 11;

impl Variant {
    /// A move's text as the protocol has it, which counts the ranks from 0 if there are ten.
    pub fn move_for_xboard<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.shift_ranks(text, -1)
    }

    pub fn move_of_xboard<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.shift_ranks(text, 1)
    }

    pub fn fen_for_xboard(&self, fen: &str) -> String {
        self.shift_en_passant(fen, -1)
    }

    pub fn fen_of_xboard(&self, fen: &str) -> String {
        self.shift_en_passant(fen, 1)
    }

    fn shift_ranks<'a>(&self, text: &'a str, shift: i32) -> Cow<'a, str> {
        if self.shape.ranks < MAX_RANKS || !text.contains(char::is_lowercase) {
            return text.into();
        }

        let runs = text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(text::decode);
        runs.map(|run| run.parse::<u8>().map_or(run.to_string(), |rank| (i32::from(rank) + shift).to_string()))
            .collect()
    }

    fn shift_en_passant(&self, fen: &str, shift: i32) -> String {
        let field =
            |(index, field)| if index == EN_PASSANT_FIELD { self.shift_ranks(field, shift) } else { field.into() };
        fen.split_whitespace().enumerate().map(field).collect::<Vec<_>>().join(" ")
    }

    /// The `setup` command, and under fairy rules a `piece` command for each kind of piece.
    pub fn xboard_description(&'static self) -> Vec<String> {
        let start = Position::start(self);
        let fen = self.fen_for_xboard(&start.fen());
        let Some(rules) = self.fairy else { return vec![format!("setup (PNBRQKpnbrqk) 8x8+0_fairy {fen}")] };

        let turns = self.pieces().any(|piece| self.promoted_form(piece.kind).is_some());
        let parent = match &self.drops {
            _ if turns => "shogi",
            Some(drops) if drops.from_captures => "crazyhouse",
            _ if rules.gates == Some(Gates::Seirawan) => "seirawan",
            Some(_) => "bughouse",
            None => "fairy",
        };

        let letters = self.picture_letters();
        let holdings = if self.has_pockets() { self.pieces().count() } else { 0 };
        let size = format!("{}x{}+{holdings}", self.shape.files, self.shape.ranks);
        let mut lines = vec![format!("setup ({letters}{}) {size}_{parent} {fen}", letters.to_lowercase())];
        for piece in self.pieces() {
            let letter = piece.letter_of(Color::White);
            let further = with_board!(start, |board| board.fairy().map(|board| self.further_moves(board, piece)));
            lines.push(format!("piece {letter}& {}{}", piece.betza, further.unwrap_or_default()));
            lines.extend(
                self.promoted_form(piece.kind)
                    .map(|form| format!("piece +{letter}& {}", self.pieces[form.index()].betza)),
            );
        }
        lines
    }

    /// White's letter for each of XBoard's pictures, or a dot.
    fn picture_letters(&self) -> String {
        let mut letters = ['.'; PICTURES.len()];
        let turns = |piece: &PieceType| self.promoted_form(piece.kind).is_some();
        let suited = |piece: &PieceType| PICTURES.iter().position(|names| names.contains(&piece.name));

        // Pieces that turn over need two places, and choose first.
        let mut pieces: Vec<&PieceType> = self.pieces().filter(|piece| piece.kind != Kind::KING).collect();
        pieces.sort_by_key(|piece| (!turns(piece), suited(piece).is_none()));
        for piece in pieces {
            let is_free = |&place: &usize| {
                letters[place] == '.' && (!turns(piece) || letters.get(place + PROMOTED) == Some(&'.'))
            };
            let alike = Kind::of(piece.like).index();
            let mut places = suited(piece)
                .into_iter()
                .chain([alike])
                .chain(Kind::KING.index()..PICTURES.len())
                .chain(1..PICTURES.len());
            let Some(place) = places.find(is_free) else { continue };
            letters[place] = piece.letter_of(Color::White);
            if turns(piece) {
                letters[place + PROMOTED] = '+';
            }
        }

        let king = self.pieces().find(|piece| piece.kind == Kind::KING);
        letters.into_iter().chain([king.map_or('.', |king| king.letter_of(Color::White))]).collect()
    }

    /// The double step and castling, which XBoard's Betza notation counts among a piece's moves.
    fn further_moves<F: Fairy>(&self, board: &Board<F>, piece: &PieceType) -> String {
        if piece.kind == Kind::PAWN && self.double_steps.iter().any(|region| !region.is_empty()) {
            return "ifmnD".into();
        }

        let castler = Color::ALL
            .into_iter()
            .find_map(|color| board.castling_king(color).filter(|_| board.castling.intersects(board.side(color))));
        let Some(king) = castler.filter(|&king| board.kind_at(king) == Some(piece.kind)) else { return String::new() };
        let [left, right] = board.rules().castling.king_targets.map(|file| file.abs_diff(king.file()));
        if left == right { format!("isO{left}") } else { format!("ilO{left}irO{right}") }
    }
}
