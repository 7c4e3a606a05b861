//! What a network sees of a position.

use assay_rules::{Color, File, Position, Role};

const PLANES: usize = 15;
/// The inputs of one side's view.
pub const INPUTS: usize = 64 * PLANES;
/// After each side's six planes of men comes one for castling, en passant and checks, and one for each pocket.
const STATE: usize = 12;
const POCKETS: usize = 13;

/// The inputs that are on, as 64 bits for each plane: Black's men, White's, the state, and the two pockets.
///
/// An accumulator is brought up to date from the bits that differ. That needs no knowledge of moves, so it holds for
/// explosions, drops, castling and promotion alike.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Planes(pub(super) [u64; PLANES]);

impl Planes {
    #[inline(always)]
    pub(super) fn of(position: &Position) -> Planes {
        let mut planes = [0; PLANES];
        let first_bits = |count: u8, most: u8| (1u64 << count.min(most)) - 1;
        planes[STATE] =
            position.castling_rooks().0 | position.legal_en_passant().map_or(0, |square| 1 << square as u32);
        for color in Color::ALL {
            for role in Role::ALL {
                planes[6 * color as usize + role as usize - 1] = position.men(color, role).0;
            }
            // Castling and en passant leave the second and seventh ranks free. Both wings are set, as either may be mirrored.
            let checks = first_bits(position.checks_given(color), 4) as u8;
            planes[STATE] |= u64::from(checks | checks.reverse_bits()) << color.fold_wb(8, 48);
            for role in Role::ALL.into_iter().take(if position.variant().has_drops() { 6 } else { 0 }) {
                planes[POCKETS + color as usize] |=
                    first_bits(position.pocket(color, role), 12) << (12 * (role as u32 - 1));
            }
        }

        Planes(planes)
    }
}

/// How one side looks at the planes: its own men first, from its own end of the board, with its king on the right.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct View {
    color: Color,
    flip: usize,
}

impl View {
    #[inline(always)]
    pub(super) fn of(position: &Position, color: Color) -> View {
        let is_left = position.king(color).is_some_and(|king| king.file() < File::E);
        View { color, flip: crate::eval::rank_flip(position, color) ^ if is_left { 7 } else { 0 } }
    }

    #[inline(always)]
    pub(super) fn square(self, square: assay_rules::Square) -> usize {
        square as usize ^ self.flip
    }

    #[inline(always)]
    pub(super) fn input(self, plane: usize, bit: usize) -> u16 {
        let is_theirs = |side: usize| side ^ self.color as usize;
        (match plane {
            ..STATE => 64 * (6 * is_theirs(plane / 6) + plane % 6) + (bit ^ self.flip),
            STATE => 64 * STATE + (bit ^ self.flip),
            _ => 64 * (POCKETS + is_theirs(plane - POCKETS)) + bit,
        }) as u16
    }
}

/// Gives `take` each input that is on in one side's view.
#[inline]
pub fn each_input(position: &Position, color: Color, mut take: impl FnMut(usize)) {
    let view = View::of(position, color);
    for (plane, bits) in Planes::of(position).0.into_iter().enumerate() {
        assay_rules::Bitboard(bits).for_each(|bit| take(view.input(plane, bit as usize).into()));
    }
}
