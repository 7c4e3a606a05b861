//! FEN, with the variants' pockets and check counts.

use std::num::NonZeroU32;

use shakmaty::fen::Fen;
use shakmaty::{
    Bitboard, Board, ByColor, ByRole, Castles, CastlingMode, Color, Rank, RemainingChecks, Role, Setup, Square,
};

use crate::{Position, Variant, text, zobrist};

/// The most men that board and pockets may hold together.
const MAX_MEN: usize = 64;

/// A FEN that cannot be read, or that no game of the variant can be played from.
#[derive(Debug, thiserror::Error)]
#[error("bad FEN '{fen}': {reason}")]
pub struct FenError {
    fen: String,
    reason: String,
}

impl Position {
    /// Reads a FEN of four to seven fields. Castling and en passant rights that cannot be used are dropped.
    pub fn from_fen(variant: &'static Variant, fen: &str) -> Result<Position, FenError> {
        let fail = |reason: String| FenError { fen: text::excerpt(fen), reason };
        let cleaned = fen.split_whitespace().collect::<Vec<_>>().join(" ").replace("[-]", "[]");
        let setup = Fen::from_ascii(cleaned.as_bytes()).map_err(|error| fail(error.to_string()))?.into_setup();
        Position::from_setup(variant, &setup).map_err(fail)
    }

    fn from_setup(variant: &'static Variant, setup: &Setup) -> Result<Position, String> {
        let mut position = Position::empty(variant);
        setup.board.iter().for_each(|(square, piece)| position.put(piece, square));
        position.turn = setup.turn;
        position.hash ^= setup.turn.fold_wb(0, zobrist::TURN);
        position.halfmoves = setup.halfmoves.try_into().unwrap_or(u16::MAX);
        position.fullmoves = setup.fullmoves.get();
        position.read_pockets(setup)?;
        if let (Some(remaining), Some(needed)) = (setup.remaining_checks, variant.checks_to_win()) {
            for color in Color::ALL {
                (u32::from(remaining[color])..needed.into()).for_each(|_| position.count_check(color));
            }
        }
        if variant.castling {
            let castles = Castles::from_setup(setup, CastlingMode::Chess960).unwrap_or_else(|usable| usable);
            position.castling = castles.castling_rights();
            position.castling.for_each(|rook| position.hash ^= zobrist::CASTLING[rook as usize]);
        }
        position.en_passant = setup.ep_square.filter(|&square| position.follows_double_step(square));
        position.check_men()?;
        position.note_threats();
        if position.in_check() && variant.checks_forbidden {
            return Err(format!("{} has no checks", variant.name()));
        }
        Ok(position)
    }

    fn read_pockets(&mut self, setup: &Setup) -> Result<(), String> {
        let pockets = setup.pockets.unwrap_or_default();
        let held: usize = pockets.iter().flat_map(|pocket| pocket.iter()).map(|&count| usize::from(count)).sum();
        if !self.variant.drops {
            return if held == 0 { Ok(()) } else { Err(format!("{} has no pockets", self.variant.name())) };
        }
        if held + self.occupied().count() > MAX_MEN {
            return Err(format!("more than {MAX_MEN} men"));
        }
        for color in Color::ALL {
            if pockets[color].king > 0 {
                return Err("a king is in a pocket".into());
            }
            for role in Role::ALL {
                (0..pockets[color][role]).for_each(|_| self.add_to_pocket(color, role));
            }
        }
        let pieces = self.occupied() & !self.by_role(Role::Pawn) & !self.by_role(Role::King);
        (setup.promoted & pieces).for_each(|square| self.mark_promoted(square));
        Ok(())
    }

    fn follows_double_step(&self, square: Square) -> bool {
        let on = |rank| Square::from_coords(square.file(), self.turn.relative_rank(rank));
        square == on(Rank::Sixth)
            && self.men(!self.turn, Role::Pawn).contains(on(Rank::Fifth))
            && self.occupied().is_disjoint(Bitboard::from(square).with(on(Rank::Seventh)))
            && self.pawns_attacking(square, self.turn).any()
    }

    fn check_men(&self) -> Result<(), String> {
        if self.occupied().is_empty() {
            return Err("the board is empty".into());
        }
        for color in Color::ALL {
            let royal = self.variant.royal[color as usize];
            let kings = self.men(color, Role::King).count();
            let blown_up = self.variant.explosions && color == self.turn && kings == 0;
            if royal && kings != 1 && !blown_up {
                return Err(format!("{color} has {kings} kings"));
            }
            if !royal && kings > 0 && self.variant.royal[!color as usize] {
                return Err(format!("{color} has no king in {}", self.variant.name()));
            }
            let may_start_low = self.variant.first_rank_pawns && !royal;
            let barred = if may_start_low { (!color).backrank().into() } else { Bitboard::BACKRANKS };
            if let Some(square) = (self.men(color, Role::Pawn) & barred).first() {
                return Err(format!("a pawn stands on {square}"));
            }
        }
        if self.king_survives(!self.turn) { Ok(()) } else { Err("the side that is not to move is in check".into()) }
    }

    pub(crate) fn setup(&self) -> Setup {
        let rules = self.variant;
        let board =
            Board::try_from_bitboards(ByRole::new_with(|r| self.by_role(r)), ByColor::new_with(|c| self.side(c)));
        let remaining = |c| RemainingChecks::new(rules.checks_to_win.saturating_sub(self.checks_given(c)).into());
        Setup {
            board: board.expect("the bitboards agree with each other"),
            promoted: self.promoted,
            pockets: rules.drops.then(|| ByColor::new_with(|c| ByRole::new_with(|role| self.pocket(c, role)))),
            turn: self.turn,
            castling_rights: self.castling,
            ep_square: self.legal_en_passant(),
            remaining_checks: rules.checks_to_win().map(|_| ByColor::new_with(remaining)),
            halfmoves: self.halfmoves.into(),
            fullmoves: NonZeroU32::new(self.fullmoves).unwrap_or(NonZeroU32::MIN),
        }
    }

    /// The position as X-FEN, with pockets as `[Np]` and remaining checks as `3+3`.
    pub fn fen(&self) -> String {
        Fen::try_from_setup(self.setup()).unwrap_or_else(|lossy| lossy.ignore()).to_string()
    }
}
