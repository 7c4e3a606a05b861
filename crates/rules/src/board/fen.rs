//! FEN on the classic board, with the variants' pockets and check counts.

use std::num::NonZeroU32;

use shakmaty::fen::Fen;
use shakmaty::{ByColor, ByRole, Castles, CastlingMode, Color, RemainingChecks, Role, Setup};

use super::{Bitboard, Board, Classic, FenProblem, Geometry, Kind, Square};
use crate::{Variant, zobrist};

/// The most pieces that board and pockets may hold together.
const MAX_PIECES: usize = 64;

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
    pub(crate) fn read_checks(&mut self, left: Option<[u8; 2]>) -> Result<(), FenProblem> {
        let (Some(left), Some(needed)) = (left, self.variant.checks_to_win()) else { return Ok(()) };
        for color in Color::ALL {
            if left[color as usize] > needed {
                return Err(FenProblem::TooManyChecks(self.variant.name(), needed));
            }
            for _ in left[color as usize]..needed {
                self.count_check(color);
            }
        }
        Ok(())
    }

    pub(crate) fn checks_left(&self, color: Color) -> u8 {
        self.variant.checks_to_win.saturating_sub(self.checks_given(color))
    }
}

impl Board<Classic> {
    /// Reads the fields of a FEN but for its counts of checks or points, which are in `left`.
    pub(crate) fn read_fen(
        variant: &'static Variant,
        fields: &[&str],
        left: Option<[u8; 2]>,
    ) -> Result<Self, FenProblem> {
        let cleaned = fields.join(" ").replace("[-]", "[]");
        let setup = Fen::from_ascii(cleaned.as_bytes()).map_err(FenProblem::Syntax)?.into_setup();
        Board::from_setup(variant, &setup, left)
    }

    fn from_setup(variant: &'static Variant, setup: &Setup, left: Option<[u8; 2]>) -> Result<Self, FenProblem> {
        let variant = variant.for_kings([Color::Black, Color::White].map(|color| setup.board.king_of(color).is_some()));
        let mut position = Board::<Classic>::empty(variant, ());
        for (square, piece) in setup.board.iter() {
            position.put(piece.color, Kind::of(piece.role), square.into());
        }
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
            position.check_pieces()?;
        }

        if position.royal_king(!position.turn).is_some() && !position.king_survives(!position.turn) {
            return Err(FenProblem::OppositeCheck);
        }

        position.note_checkers();
        position.note_duties();
        if position.is_drafting() {
            position.end_draft_if_done();
        } else if position.in_check() && variant.checks_forbidden {
            return Err(FenProblem::NoChecks(variant.name()));
        }

        Ok(position)
    }

    fn read_castling(&mut self, setup: &Setup) {
        // Only the king that would castle may be seen, since several would cost a side its rights.
        let mut setup = setup.clone();
        let castlers: Bitboard<Classic> =
            Color::ALL.into_iter().filter_map(|color| self.castling_king(color)).collect();
        for king in self.by_kind(Kind::KING) & !castlers {
            setup.board.discard_piece_at(king.into());
        }
        setup.promoted = shakmaty::Bitboard::EMPTY;
        let castles = Castles::from_setup(&setup, CastlingMode::Chess960).unwrap_or_else(|usable| usable);
        self.gain_castling(castles.castling_rights().into());
    }

    fn read_pockets(&mut self, setup: &Setup) -> Result<(), FenProblem> {
        let pockets = setup.pockets.unwrap_or_default();
        let held: usize = pockets.iter().flat_map(|pocket| pocket.iter()).map(|&count| usize::from(count)).sum();
        if !self.variant.has_drops() {
            return if held == 0 { Ok(()) } else { Err(FenProblem::NoPockets(self.variant.name())) };
        }

        if held + self.occupied().count() > MAX_PIECES {
            return Err(FenProblem::TooManyPieces(MAX_PIECES));
        }

        for color in Color::ALL {
            if pockets[color].king > 0 && self.variant.has_royal_kings() {
                return Err(FenProblem::KingInPocket);
            }
            for role in Role::ALL {
                for _ in 0..pockets[color][role] {
                    self.add_to_pocket(color, Kind::of(role));
                }
            }
        }

        let pieces = self.occupied()
            & !self.by_kind(Kind::PAWN)
            & !Bitboard::from_iter(Color::ALL.into_iter().filter_map(|color| self.royal_king(color)));
        for square in pieces & setup.promoted.into() {
            self.mark_promoted(square);
        }
        Ok(())
    }

    fn follows_double_step(&self, square: Square<Classic>) -> bool {
        let them = !self.turn;
        let forward = self.turn.fold_wb(-8, 8);
        let [from, to] = [-forward, forward].map(|step| Bitboard::from(square).shift(step));
        self.variant.en_passant[self.turn as usize].on().contains(square)
            && self.variant.double_steps[them as usize].on().intersects(from)
            && self.pieces(them, Kind::PAWN).intersects(to)
            && self.occupied().is_disjoint(from.with(square))
            && self.pawns_attacking(square, self.turn).any()
    }

    fn check_pieces(&self) -> Result<(), FenProblem> {
        if self.occupied().is_empty() {
            return Err(FenProblem::EmptyBoard);
        }

        for color in Color::ALL {
            let royal = self.variant.royal[color as usize];
            let kings = self.pieces(color, Kind::KING).count();
            let blown_up = self.variant.explosions && color == self.turn && kings == 0;
            if royal && kings != 1 && !blown_up {
                return Err(FenProblem::Kings(color, kings));
            }
            if !royal && kings > 0 && self.variant.royal[!color as usize] {
                return Err(FenProblem::StrayKing(color, self.variant.name()));
            }
            let barred = !self.variant.pawn_squares[color as usize].on();
            if let Some(square) = (self.pieces(color, Kind::PAWN) & barred).first() {
                return Err(FenProblem::StrayPawn(square.into()));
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
