//! Piece-square tables and the game phase that tapers them.

use assay_rules::{Color, Position, Role};

/// Centipawns in the middlegame and the endgame, for each kind of man on each square as White sees it.
pub(super) type Tables = [[[i32; 2]; 64]; 6];

/// The phase of the start position.
pub(super) const FULL_PHASE: i32 = 24;

/// The untuned tables, drawn from a few rules of thumb.
pub(super) static CLASSIC: Tables = {
    let mut tables = [[[0; 2]; 64]; 6];
    let mut square = 0;
    while square < 64 {
        let file = square as i32 % 8;
        let rank = square as i32 / 8;
        // Steps in from the edge: 0 to 3.
        let across = if file < 4 { file } else { 7 - file };
        let up = if rank < 4 { rank } else { 7 - rank };
        let centre = across + up - 3;
        let advance = if rank > 1 { rank - 1 } else { 0 };
        let shelter = [20, 30, 0, -10][across as usize] - 25 * if rank < 4 { rank } else { 4 };
        let rules = [
            [advance * (2 * across + 1), advance * advance * 2],
            [10 * centre, 8 * centre],
            [4 * centre - if rank == 0 { 10 } else { 0 }, 4 * centre],
            [3 * across - 4, 0],
            [centre, 5 * centre],
            [shelter, 12 * centre],
        ];
        let mut role = 0;
        while role < 6 {
            tables[role][square] = rules[role];
            role += 1;
        }
        square += 1;
    }
    tables
};

/// How much of the pieces is left, pockets included: [`FULL_PHASE`] at the start, 0 with only kings and pawns.
#[inline(always)]
pub(super) fn phase(position: &Position) -> i32 {
    let mut phase = 0;
    for (role, weight) in [(Role::Knight, 1), (Role::Bishop, 1), (Role::Rook, 2), (Role::Queen, 4)] {
        let held = position.pocket(Color::White, role) + position.pocket(Color::Black, role);
        phase += weight * (position.by_role(role).count() as i32 + i32::from(held));
    }
    phase.min(FULL_PHASE)
}

#[inline(always)]
pub(super) fn taper([middlegame, endgame]: [i32; 2], phase: i32) -> i32 {
    (middlegame * phase + endgame * (FULL_PHASE - phase)) / FULL_PHASE
}

/// The sum of one side's men in the tables.
#[inline(always)]
pub(super) fn sum(tables: &Tables, position: &Position, us: Color) -> [i32; 2] {
    let flip = rank_flip(position, us);
    let mut sum = [0; 2];
    for (role, table) in Role::ALL.into_iter().zip(tables) {
        for square in position.men(us, role) {
            let [middlegame, endgame] = table[square as usize ^ flip];
            sum = [sum[0] + middlegame, sum[1] + endgame];
        }
    }
    sum
}

/// What mirrors a square's index for Black. In a race both sides run the same way, so nothing does.
#[inline(always)]
pub(crate) fn rank_flip(position: &Position, color: Color) -> usize {
    if color == Color::Black && !position.variant().is_race() { 56 } else { 0 }
}
