//! FEN on the classic board, with the variants' pockets and check counts.

use std::num::NonZeroU32;

use assay_text as text;
use shakmaty::fen::Fen;
use shakmaty::{ByColor, ByRole, Castles, CastlingMode, Color, RemainingChecks, Role, Setup};

use super::{Bitboard, Board, Classic, Geometry, Kind, Square};
use crate::{Variant, zobrist};

/// The most men that board and pockets may hold together.
const MAX_MEN: usize = 64;

/// A FEN that cannot be read, or that no game of the variant can be played from.
#[derive(Debug, thiserror::Error)]
#[error("bad FEN '{fen}': {reason}")]
pub struct FenError {
    fen: String,
    reason: String,
}

impl FenError {
    pub(crate) fn new(fen: &str, reason: String) -> FenError {
        FenError { fen: text::excerpt(fen), reason }
    }
}

/// Black's and White's number in a field such as `3+2`, which has White's first.
pub(crate) fn pair(field: &str) -> Option<[u8; 2]> {
    let (white, black) = field.split_once('+')?;
    Some([black.parse().ok()?, white.parse().ok()?])
}

/// The checks that Black and White have yet to give, or the points that they may yet spend, if a FEN has them.
pub(crate) fn counts(fen: &str) -> Option<[u8; 2]> {
    fen.split_whitespace().find_map(pair)
}

impl<G: Geometry> Board<G> {
    /// Counts the checks that were given before a FEN, from those that it says are left.
    pub(crate) fn read_checks(&mut self, left: Option<[u8; 2]>) -> Result<(), String> {
        let (Some(left), Some(needed)) = (left, self.variant.checks_to_win()) else { return Ok(()) };
        for color in Color::ALL {
            if left[color as usize] > needed {
                return Err(format!("{} is won with {needed} checks", self.variant.name()));
            }
            (left[color as usize]..needed).for_each(|_| self.count_check(color));
        }
        Ok(())
    }

    pub(crate) fn checks_left(&self, color: Color) -> u8 {
        self.variant.checks_to_win.saturating_sub(self.checks_given(color))
    }
}

impl Board<Classic> {
    /// Reads the fields of a FEN but for its counts of checks or points, which are in `left`.
    pub(crate) fn read_fen(variant: &'static Variant, fields: &[&str], left: Option<[u8; 2]>) -> Result<Self, String> {
        let cleaned = fields.join(" ").replace("[-]", "[]");
        let setup = Fen::from_ascii(cleaned.as_bytes()).map_err(|error| error.to_string())?.into_setup();
        Board::from_setup(variant, &setup, left)
    }

    fn from_setup(variant: &'static Variant, setup: &Setup, left: Option<[u8; 2]>) -> Result<Self, String> {
        let variant = variant.for_kings([Color::Black, Color::White].map(|color| setup.board.king_of(color).is_some()));
        let mut position = Board::<Classic>::empty(variant, ());
        setup.board.iter().for_each(|(square, piece)| position.put(piece.color, Kind::of(piece.role), square.into()));
        position.turn = setup.turn;
        position.hash ^= setup.turn.fold_wb(0, zobrist::TURN);
        position.halfmoves = setup.halfmoves.try_into().unwrap_or(u16::MAX);
        position.fullmoves = setup.fullmoves.get();
        position.read_pockets(setup)?;
        position.read_checks(left)?;
        if variant.castling {
            position.read_castling(setup);
        }

        position.en_passant = setup
            .ep_square
            .map(Square::from)
            .into_iter()
            .filter(|&square| position.follows_double_step(square))
            .collect();
        if variant.has_draft() && (left.is_some() || position.by_kind(Kind::KING).count() < 2) {
            position.resume_draft(left)?;
            position.halfmoves = 0;
            position.en_passant = Bitboard::EMPTY;
        } else {
            position.check_men()?;
        }

        if position.royal_king(!position.turn).is_some() && !position.king_survives(!position.turn) {
            return Err("the side that is not to move is in check".into());
        }

        position.note_checkers();
        position.note_duties();
        if position.is_drafting() {
            position.end_draft_if_done();
        } else if position.in_check() && variant.checks_forbidden {
            return Err(format!("{} has no checks", variant.name()));
        }

        Ok(position)
    }

    fn read_castling(&mut self, setup: &Setup) {
        // Only the king that would castle may be seen, since several would cost a side its rights.
        let mut setup = setup.clone();
        let castlers: Bitboard<Classic> =
            Color::ALL.into_iter().filter_map(|color| self.castling_king(color)).collect();
        (self.by_kind(Kind::KING) & !castlers).for_each(|king| setup.board.discard_piece_at(king.into()));
        setup.promoted = shakmaty::Bitboard::EMPTY;
        let castles = Castles::from_setup(&setup, CastlingMode::Chess960).unwrap_or_else(|usable| usable);
        self.gain_castling(castles.castling_rights().into());
    }

    fn read_pockets(&mut self, setup: &Setup) -> Result<(), String> {
        let pockets = setup.pockets.unwrap_or_default();
        let held: usize = pockets.iter().flat_map(|pocket| pocket.iter()).map(|&count| usize::from(count)).sum();
        if !self.variant.has_drops() {
            return if held == 0 { Ok(()) } else { Err(format!("{} has no pockets", self.variant.name())) };
        }

        if held + self.occupied().count() > MAX_MEN {
            return Err(format!("more than {MAX_MEN} men"));
        }

        for color in Color::ALL {
            if pockets[color].king > 0 && self.variant.has_royal_kings() {
                return Err("a king is in a pocket".into());
            }
            for role in Role::ALL {
                (0..pockets[color][role]).for_each(|_| self.add_to_pocket(color, Kind::of(role)));
            }
        }

        let pieces = self.occupied()
            & !self.by_kind(Kind::PAWN)
            & !Bitboard::from_iter(Color::ALL.into_iter().filter_map(|color| self.royal_king(color)));
        (pieces & setup.promoted.into()).for_each(|square| self.mark_promoted(square));
        Ok(())
    }

    fn follows_double_step(&self, square: Square<Classic>) -> bool {
        let them = !self.turn;
        let forward = self.turn.fold_wb(-8, 8);
        let [from, to] = [-forward, forward].map(|step| Bitboard::from(square).shift(step));
        self.variant.en_passant[self.turn as usize].on().contains(square)
            && self.variant.double_steps[them as usize].on().intersects(from)
            && self.men(them, Kind::PAWN).intersects(to)
            && self.occupied().is_disjoint(from.with(square))
            && self.pawns_attacking(square, self.turn).any()
    }

    fn check_men(&self) -> Result<(), String> {
        if self.occupied().is_empty() {
            return Err("the board is empty".into());
        }

        for color in Color::ALL {
            let royal = self.variant.royal[color as usize];
            let kings = self.men(color, Kind::KING).count();
            let blown_up = self.variant.explosions && color == self.turn && kings == 0;
            if royal && kings != 1 && !blown_up {
                return Err(format!("{color} has {kings} kings"));
            }
            if !royal && kings > 0 && self.variant.royal[!color as usize] {
                return Err(format!("{color} has no king in {}", self.variant.name()));
            }
            let barred = !self.variant.pawn_squares[color as usize].on();
            if let Some(square) = (self.men(color, Kind::PAWN) & barred).first() {
                return Err(format!("a pawn stands on {square}"));
            }
        }

        Ok(())
    }

    pub(crate) fn setup(&self) -> Setup {
        let rules = self.variant;
        let board = shakmaty::Board::try_from_bitboards(
            ByRole::new_with(|role| self.by_kind(Kind::of(role)).into()),
            ByColor::new_with(|color| self.side(color).into()),
        );
        // Only a built-in variant is ever handed to shakmaty, and none counts more than it can.
        let remaining = |c| RemainingChecks::new(self.checks_left(c).min(3).into());
        Setup {
            board: board.expect("the bitboards agree with each other"),
            promoted: self.promoted.into(),
            pockets: rules
                .has_drops()
                .then(|| ByColor::new_with(|c| ByRole::new_with(|role| self.pocket(c, Kind::of(role))))),
            turn: self.turn,
            castling_rights: self.castling.into(),
            ep_square: self.open_en_passant().first().map(Into::into),
            remaining_checks: rules.checks_to_win().map(|_| ByColor::new_with(remaining)),
            halfmoves: self.halfmoves.into(),
            fullmoves: NonZeroU32::new(self.fullmoves).unwrap_or(NonZeroU32::MIN),
        }
    }

    /// The position as X-FEN, with pockets as `[Np]`, and the checks or the draft's points that are left as `3+3`.
    pub(crate) fn fen(&self) -> String {
        let setup = Setup { remaining_checks: None, ..self.setup() };
        let fen = Fen::try_from_setup(setup).unwrap_or_else(|lossy| lossy.ignore()).to_string();
        let checks =
            self.variant.checks_to_win().map(|_| [Color::Black, Color::White].map(|color| self.checks_left(color)));
        match (self.points.or(checks), fen.match_indices(' ').nth(3)) {
            (Some([black, white]), Some((at, _))) => format!("{} {white}+{black}{}", &fen[..at], &fen[at..]),
            _ => fen,
        }
    }
}
