//! What fairy rules add to a [`Board`]: pieces that move by tables, and the rules that the classic board does without.

mod chase;
mod ending;
mod fen;
mod impasse;
mod large;
mod make;
mod moves;
mod passing;
mod reach;
mod reading;
mod royalty;
mod rules;
mod shuffle;
mod slides;
mod small;
mod threats;

pub(crate) use chase::perpetual_chase;
pub(crate) use large::{MAX_FILES, MAX_RANKS};
pub(crate) use reach::{Movement, Powers};
pub(crate) use rules::*;
pub(crate) use threats::Attackers;

use crate::board::{Bitboard, Board, Fairy, Geometry, Kind, Square};

/// The part of a position that only fairy rules have. Whatever is given for each side has Black's first.
#[derive(Clone, Copy)]
pub struct State<G: Geometry> {
    rules: &'static Rules,
    pub(crate) walls: Bitboard<G>,
    /// The squares of pieces that have not moved, where that gives them a right.
    gates: Bitboard<G>,
    /// What each promoted piece was, where it can go back to that.
    origins: G::Mailbox,
    pub(crate) castlers: [Option<Square<G>>; 2],
    pub(crate) must_drop: bool,
    follows_drop: bool,
    /// How many checks in a row each side has given.
    check_streaks: [u16; 2],
    /// Whether one of those was by a piece that may mate in shatar.
    has_given_shak: [bool; 2],
    /// How many checks each side has given since the last capture, and whether that gave one. Only xiangqi counts them.
    idle_checks: ([u8; 2], bool),
    passing: passing::Passing,
    /// Once the counting of makruk has begun: the plies that it allows, and those that it has reached.
    count: Option<[u16; 2]>,
}

impl<F: Fairy> State<F> {
    fn new(rules: &'static Rules, walls: Bitboard<F>) -> State<F> {
        State {
            rules,
            walls,
            gates: Bitboard::EMPTY,
            origins: F::EMPTY_MAILBOX,
            castlers: [None; 2],
            must_drop: false,
            follows_drop: false,
            check_streaks: [0; 2],
            has_given_shak: [false; 2],
            idle_checks: ([0; 2], false),
            passing: passing::Passing::default(),
            count: None,
        }
    }

    pub(crate) fn with_walls_alone(self) -> State<F> {
        State::new(self.rules, self.walls)
    }
}

impl<F: Fairy> Board<F> {
    #[inline(always)]
    pub(crate) fn rules(&self) -> &'static Rules {
        self.extra.rules
    }

    #[inline(always)]
    pub(crate) fn powers(&self, kind: Kind) -> &'static Powers {
        &self.rules().powers[kind.index()]
    }

    #[inline(always)]
    pub(crate) fn origin_at(&self, square: Square<F>) -> Option<Kind> {
        self.extra.origins.as_ref()[square.index()]
    }

    /// Both sides' pieces with this key in a rule file. It is slow, and is for rules that seldom apply.
    fn named(&self, name: &str) -> Bitboard<F> {
        self.variant.pieces().find(|piece| piece.name == name).map_or(Bitboard::EMPTY, |piece| self.by_kind(piece.kind))
    }

    /// The squares whose pieces may still gate, or make their first leap.
    #[inline(always)]
    pub fn gates(&self) -> Bitboard<F> {
        self.extra.gates
    }
}
