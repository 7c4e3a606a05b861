//! What a network sees of a position.

use assay_rules::board::{Bitboard, Board, Classic, Geometry, Kind, Large, Square};
use assay_rules::{Color, Position, Variant, with_board};

use super::threats::{THREAT_INPUTS, each_threat, threats};
use crate::eval::Mirror;

/// After each side's planes of pieces comes one for castling, en passant and checks, and one for each pocket.
pub(super) const OTHER_PLANES: usize = 3;
/// The inputs of one side's view of the classic board.
const CLASSIC_INPUTS: usize = Classic::SQUARES * (2 * 6 + OTHER_PLANES);
/// More inputs than any position has on.
pub const MAX_ACTIVE_INPUTS: usize = 512 + THREAT_INPUTS;
/// The most pieces of one kind that are seen in a pocket, and the most checks.
const MAX_HELD: usize = 12;
const MAX_CHECKS: u8 = 4;
/// Where a fairy plane has spare bits for the checks: Black's four, and then White's.
const FAIRY_CHECKS: usize = 120;

/// The inputs of one side's view in a variant, without those of threats.
pub fn inputs_of(variant: &Variant) -> usize {
    if variant.is_fairy() { Large::SQUARES * (2 * variant.kind_places() + OTHER_PLANES) } else { CLASSIC_INPUTS }
}

/// Whether an input stands for a square or a kind of piece that a fairy variant does not have.
pub(super) fn is_off_the_board(variant: &Variant, input: usize) -> bool {
    let (plane, square) = (input / Large::SQUARES, (input % Large::SQUARES) as u8);
    let kinds = variant.kind_places();
    let shape = variant.shape();
    let is_real = square % Large::WIDTH < shape.files
        && square / Large::WIDTH < shape.ranks
        && variant.pieces().any(|piece| piece.kind.index() == plane % kinds);
    variant.is_fairy() && plane < 2 * kinds && !is_real
}

/// What a number of inputs stands for.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Layout {
    /// Of a plane.
    pub(super) squares: usize,
    pub(super) kinds: usize,
    pub(super) has_threats: bool,
}

impl Layout {
    /// No two layouts have the same number.
    pub(super) fn of(inputs: usize) -> Option<Layout> {
        let fairy = (6..=assay_rules::board::MAX_KINDS).map(|kinds| (Large::SQUARES, kinds));
        let boards = fairy.chain([(Classic::SQUARES, 6)]);
        boards
            .flat_map(|(squares, kinds)| [false, true].map(|has_threats| Layout { squares, kinds, has_threats }))
            .find(|layout| layout.inputs() == inputs)
    }

    /// The inputs that come before those of threats.
    pub(super) fn board_inputs(self) -> usize {
        self.squares * (2 * self.kinds + OTHER_PLANES)
    }

    #[inline(always)]
    pub(super) fn inputs(self) -> usize {
        self.board_inputs() + if self.has_threats { THREAT_INPUTS } else { 0 }
    }

    pub(super) fn is_classic(self) -> bool {
        self.squares == Classic::SQUARES
    }

    /// The version of the file that holds all of its rows.
    pub(super) fn format(self) -> usize {
        if self.has_threats { 3 } else { 1 + usize::from(!self.is_classic()) }
    }
}

#[inline(always)]
pub(super) fn kind_places<G: Geometry>(position: &Board<G>) -> usize {
    if G::IS_FAIRY { position.variant().kind_places() } else { 6 }
}

/// The inputs that are on, as a bit for the index of each square in each plane: Black's pieces, White's, the state, and the two pockets.
///
/// An accumulator is brought up to date from the bits that differ. That needs no knowledge of moves, so it holds for
/// explosions, drops, castling and promotion alike.
#[inline(always)]
pub(super) fn planes<G: Geometry>(position: &Board<G>) -> G::Planes {
    let kinds = kind_places(position);
    let first_bits = |count: u8, most: usize| (1u128 << usize::from(count).min(most)) - 1;
    let mut all = G::EMPTY_PLANES;
    let planes = all.as_mut();

    let mut state = (position.castling_rooks() | position.open_en_passant()).cast();
    if let Some(board) = position.fairy() {
        state |= board.gates().cast();
    }

    for color in Color::ALL {
        for kind in position.kinds().iter() {
            planes[kinds * color as usize + kind.index()] = position.pieces(color, kind).cast();
        }

        if position.checks_given(color) > 0 {
            let checks = first_bits(position.checks_given(color), MAX_CHECKS.into());
            state |= Bitboard(G::Numbered::narrow(match G::IS_FAIRY {
                true => checks << (FAIRY_CHECKS + usize::from(MAX_CHECKS) * color as usize),
                // Castling and en passant leave the second and seventh ranks free. Both wings are set, as either may be mirrored.
                false => u128::from(checks as u8 | (checks as u8).reverse_bits()) << color.fold_wb(8, 48),
            }));
        }

        if position.has_pockets() {
            let room = if G::IS_FAIRY { MAX_HELD.min(Large::SQUARES / kinds) } else { MAX_HELD };
            for kind in position.kinds().iter() {
                let held = G::Numbered::narrow(first_bits(position.pocket(color, kind), room));
                planes[2 * kinds + 1 + color as usize] |= Bitboard(held << (room * kind.index()));
            }
        }
    }

    planes[2 * kinds] = state;
    all
}

/// How one side looks at the planes: its own pieces first and from its own end of the board. Where the rules are the same
/// on both wings, its king is on the right.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct View {
    color: Color,
    mirror: Mirror,
}

impl View {
    #[inline(always)]
    pub(super) fn of<G: Geometry>(position: &Board<G>, color: Color) -> View {
        let mirror = Mirror::of::<G>(position.variant(), color);
        let shape = position.shape();
        let is_left = (!G::IS_FAIRY || position.variant().has_like_wings())
            && position.pieces(color, Kind::KING).single_square().is_some_and(|king| king.file() < shape.files / 2);
        View { color, mirror: if is_left { mirror.sideways::<G>(shape) } else { mirror } }
    }

    #[inline(always)]
    pub(super) fn square<G: Geometry>(self, square: Square<G>) -> usize {
        self.mirror.show(square).number() as usize
    }

    /// The input of one bit of a plane, in a variant with so many kinds of pieces.
    #[inline(always)]
    pub(super) fn input<G: Geometry>(self, kinds: usize, plane: usize, bit: Square<G::Numbered>) -> u16 {
        let is_theirs = |side: usize| side ^ self.color as usize;
        let state = 2 * kinds;
        let (plane, bit) = if plane < state {
            let side = usize::from(plane >= kinds);
            (plane - kinds * side + kinds * is_theirs(side), self.square::<G>(bit.cast()))
        } else if plane > state {
            (state + 1 + is_theirs(plane - state - 1), bit.index())
        } else if G::IS_FAIRY && bit.index() >= FAIRY_CHECKS {
            (state, bit.index() ^ (usize::from(MAX_CHECKS) * self.color as usize))
        } else {
            (state, self.square::<G>(bit.cast()))
        };
        (G::Numbered::SQUARES * plane + bit) as u16
    }
}

#[inline(always)]
pub(super) fn each_input_of<G: Geometry>(position: &Board<G>, color: Color, mut take: impl FnMut(usize)) {
    let view = View::of(position, color);
    let kinds = kind_places(position);
    for (plane, &bits) in planes(position).as_ref().iter().enumerate() {
        for bit in bits {
            take(view.input::<G>(kinds, plane, bit).into());
        }
    }
}

/// Gives `take` each input that is on in a network with so many, and the side whose view it is in.
#[inline(always)]
pub fn each_input(position: &Position, inputs: usize, mut take: impl FnMut(Color, usize)) {
    for color in Color::ALL {
        with_board!(position, |board| each_input_of(board, color, |input| take(color, input)));
    }

    let first = inputs_of(position.variant());
    if inputs > first {
        each_threat(with_board!(position, |board| threats(board)), first, |seen| {
            for color in Color::ALL {
                take(color, seen[color as usize].into());
            }
        });
    }
}
