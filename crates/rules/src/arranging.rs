//! Positions of a few pieces that are put on an empty board, and what a solver of endings must know of the rules.

use crate::board::{Bitboard, Board, Geometry, Kind, Square};
use crate::pieces::Stride;
use crate::position::AnyBoard;
use crate::variant::{Region, Value};
use crate::{Color, Position, Variant, zobrist};

/// A turn or a reflection of the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symmetry {
    swaps_wings: bool,
    swaps_ends: bool,
    /// Files become ranks.
    transposes: bool,
}

impl Symmetry {
    /// The file and rank that a square goes to.
    pub fn image(self, variant: &Variant, (file, rank): (u8, u8)) -> (u8, u8) {
        let file = if self.swaps_wings { variant.shape.files - 1 - file } else { file };
        let rank = if self.swaps_ends { variant.shape.ranks - 1 - rank } else { rank };
        if self.transposes { (rank, file) } else { (file, rank) }
    }

    /// Whether it leaves some squares where they are, as a whole.
    pub fn keeps(self, variant: &Variant, bits: u128) -> bool {
        let holds = |(file, rank)| variant.shape.holds(Region(bits), file, rank);
        variant.shape.coordinates().all(|square| holds(square) == holds(self.image(variant, square)))
    }

    fn keeps_moves(self, strides: &[Stride]) -> bool {
        let turned = |stride: &Stride| {
            let across = if self.swaps_wings { -stride.across } else { stride.across };
            let up = if self.swaps_ends { -stride.up } else { stride.up };
            if self.transposes {
                Stride { across: up, up: across, ..*stride }
            } else {
                Stride { across, up, ..*stride }
            }
        };
        strides.iter().all(|stride| strides.contains(&turned(stride)))
    }
}

impl Variant {
    /// Why the result of an ending depends on more than where the pieces stand, if it does.
    pub fn needs_history(&self) -> Option<&'static str> {
        let fairy = |has: fn(&crate::fairy::Rules) -> bool| self.fairy.is_some_and(has);
        let reasons = [
            (self.captures_go_to_hand(), "captured pieces come back by drops"),
            (self.has_draft(), "it begins with a draft; its endings are those of chess"),
            (self.checks_to_win > 0, "checks are counted"),
            (fairy(|rules| rules.endings.counting.is_some()), "its counting rules end a game by the moves played"),
            (fairy(|rules| rules.endings.shatar_mate), "a mate counts only after certain checks"),
            (fairy(|rules| rules.endings.by_passing), "a pass may end the game, after another or in bikjang"),
            (fairy(|rules| rules.turning.demotes), "pieces turn back into what they were"),
            (
                fairy(|rules| !rules.captures.petrified.is_empty() || rules.captures.blast_petrifies),
                "captures build walls",
            ),
            (
                self.repetition.value != Value::Draw || fairy(|rules| rules.endings.tie_break.is_some()),
                "play that goes on for ever is not a draw",
            ),
        ];
        reasons.into_iter().find(|reason| reason.0).map(|reason| reason.1)
    }

    /// Whether a side can lose by repeating checks or threats.
    pub fn punishes_perpetuals(&self) -> bool {
        self.fairy.is_some_and(|rules| rules.endings.perpetual_check_loses || rules.endings.perpetual_chase_loses)
    }

    /// The moves without progress that draw.
    pub fn move_limit(&self) -> Option<u16> {
        (self.quiet_plies_to_draw > 0).then_some(self.quiet_plies_to_draw / 2)
    }

    /// Whether a side has exactly one king, which is never captured.
    pub fn has_true_king(&self, color: Color) -> bool {
        self.royal[color as usize]
    }

    /// What a side's pieces of a kind may promote or turn into.
    pub fn forms(&self, color: Color, kind: Kind) -> Vec<Kind> {
        let promotes =
            kind == Kind::PAWN || self.fairy.is_some_and(|rules| rules.pawns.promoting[color as usize].contains(kind));
        let choices = if promotes { self.promotions(color) } else { &[] };
        choices.iter().copied().chain(self.promoted_form(kind)).collect()
    }

    /// Whether a move of such a piece may open a capture en passant.
    pub fn may_pass_squares(&self, kind: Kind) -> bool {
        kind == Kind::PAWN || self.fairy.is_some_and(|rules| rules.powers[kind.index()].first_steps.is_some())
    }

    /// The symmetries of the rules for some pieces, with the identity first.
    pub fn symmetries(&'static self, pieces: &[(Color, Kind)]) -> Vec<Symmetry> {
        let keeps_piece = |symmetry: Symmetry, &(color, kind): &(Color, Kind)| {
            let side = color as usize;
            let powers = self.fairy.map(|rules| &rules.powers[kind.index()]);
            let is_directed = self.may_pass_squares(kind)
                || !self.forms(color, kind).is_empty()
                || powers.is_some_and(|powers| powers.river > 0);
            let mut regions = vec![self.region_bits(color, kind), self.goal_bits(color)];
            if is_directed {
                regions.extend(
                    [self.promotion_zone[side], self.double_steps[side], self.en_passant[!color as usize]]
                        .map(|region| region.0),
                );
                regions.extend(self.fairy.map(|rules| rules.pawns.triple_steps[side].0));
            }

            !(is_directed && (symmetry.swaps_ends || symmetry.transposes || !self.has_like_wings()))
                && regions.into_iter().all(|bits| symmetry.keeps(self, bits))
                && powers.is_none_or(|powers| symmetry.keeps_moves(powers.strides()))
        };

        let walls = crate::with_board!(Position::start(self), |board| board.walls().bits());
        let may_transpose =
            self.shape.files == self.shape.ranks && self.fairy.is_none_or(|rules| rules.endings.connection.is_none());
        let all = (0..if may_transpose { 8 } else { 4 }).map(|bits| Symmetry {
            swaps_wings: bits & 1 != 0,
            swaps_ends: bits & 2 != 0,
            transposes: bits & 4 != 0,
        });
        let holds = |&(place, symmetry): &(usize, Symmetry)| {
            place == 0 || (symmetry.keeps(self, walls) && pieces.iter().all(|piece| keeps_piece(symmetry, piece)))
        };
        all.enumerate().filter(holds).map(|found| found.1).collect()
    }
}

impl<G: Geometry> Board<G> {
    /// The board with its walls alone, and White to move.
    #[must_use]
    pub fn cleared(&self) -> Board<G> {
        let mut board = Board::<G>::empty(self.variant, self.extra);
        if let Some(board) = board.fairy_mut() {
            board.extra = board.extra.with_walls_alone();
        }
        board
    }

    /// A cleared board with pieces on it, if that is a legal position.
    #[inline]
    pub fn arranged(&self, pieces: impl Iterator<Item = (Color, Kind, Square<G>)>, turn: Color) -> Option<Board<G>> {
        let mut board = *self;
        for (color, kind, square) in pieces {
            if board.occupied().contains(square) {
                return None;
            }
            board.put(color, kind, square);
        }

        board.turn = turn;
        board.hash ^= turn.fold_wb(0, zobrist::TURN);
        if !board.king_survives(!turn) || board.fairy().is_some_and(Board::has_left_a_royal) {
            return None;
        }

        board.note_checkers();
        board.note_duties();
        (!board.in_check() || !board.variant.checks_forbidden).then_some(board)
    }

    /// Each square that a piece might move to or capture on among any other pieces, with some squares that must be empty
    /// for that.
    pub fn open_moves(&self, color: Color, kind: Kind, from: Square<G>) -> Vec<(Square<G>, Bitboard<G>)> {
        let [mut unblocked, mut slides] = match self.fairy() {
            Some(board) => board.open_reach(color, kind, from.cast()).map(Bitboard::cast),
            None => [Bitboard::EMPTY, self.strikes(color, kind, from, Bitboard::EMPTY)],
        };

        if kind == Kind::PAWN {
            let step = Bitboard::from(from).forward(color);
            unblocked |= step;
            if self.variant.double_step_zone(color).contains(from) {
                slides |= step.forward(color);
            }
            if self.fairy().is_some_and(|board| board.rules().pawns.triple_steps[color as usize].on().contains(from)) {
                slides |= step.forward(color).forward(color);
            }
        }

        let path = |to| if unblocked.contains(to) { Bitboard::EMPTY } else { G::between(from, to) };
        ((unblocked | slides) & !self.walls()).into_iter().map(|to| (to, path(to))).collect()
    }

    /// Where a piece cannot stay, since it has to promote or could never move again.
    pub fn barred_squares(&self, color: Color, kind: Kind) -> Bitboard<G> {
        let zone = self.variant.promotion_zone(color);
        let Some(board) = self.fairy() else { return if kind == Kind::PAWN { zone } else { Bitboard::EMPTY } };

        let pawns = &board.rules().pawns;
        let must_promote = pawns.must_promote && (kind == Kind::PAWN || pawns.promoting[color as usize].contains(kind));
        self.walls()
            | board.powers(kind).stranded[color as usize].on()
            | if must_promote { zone } else { Bitboard::EMPTY }
    }

    pub fn to_position(&self) -> Position {
        let classic = self.as_geometry().copied().map(AnyBoard::Classic);
        let small = || self.as_geometry().copied().map(AnyBoard::Small);
        let large = || self.as_geometry().copied().map(AnyBoard::Large);
        Position(classic.or_else(small).or_else(large).expect("there are three geometries"))
    }
}
