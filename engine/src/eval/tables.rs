//! Piece-square tables and the game phase that tapers them.

use assay_rules::board::{Board, Geometry, Kind, PieceType, Shape, Square};
use assay_rules::{Color, Variant};

/// The phase of the start position of chess.
pub(super) const FULL_PHASE: i32 = 24;

/// The untuned tables of the orthodox pieces, drawn from a few rules of thumb.
static CLASSIC: [[[i32; 2]; 64]; 6] = {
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

/// The index of the square of chess that lies as this one does on its board.
#[inline(always)]
pub(crate) fn like_square_of_chess(shape: Shape, file: u8, rank: u8) -> usize {
    let scaled = |place: u8, size: u8| match size {
        8 => usize::from(place),
        _ => (14 * usize::from(place) + usize::from(size) - 1) / (2 * usize::from(size.max(2) - 1)),
    };
    8 * scaled(rank, shape.ranks) + scaled(file, shape.files)
}

/// The untuned entry of any piece on any board: that of the orthodox piece that it is like, on the like square of chess.
#[inline(always)]
pub(super) fn untuned(piece: &PieceType, shape: Shape, file: u8, rank: u8) -> [i32; 2] {
    /// A soldier does not promote, and on the last rank it can only go sideways.
    const SPENT_SOLDIER: [i32; 2] = [-40, -40];
    if rank + 1 == shape.ranks && piece.like == assay_rules::Role::Pawn && piece.name == "soldier" {
        return SPENT_SOLDIER;
    }
    CLASSIC[Kind::of(piece.like).index()][like_square_of_chess(shape, file, rank)]
}

/// What one piece adds to the phase.
#[inline(always)]
pub(super) fn phase_weight(piece: &PieceType) -> i32 {
    const WEIGHTS: [i32; 6] = [0, 1, 1, 2, 4, 0];
    if piece.kind == Kind::KING { 0 } else { WEIGHTS[Kind::of(piece.like).index()] }
}

/// How much of the pieces is left, pockets included: [`FULL_PHASE`] with those of chess or more, 0 with only kings and
/// pawns.
#[inline(always)]
pub(super) fn phase<G: Geometry>(position: &Board<G>) -> i32 {
    let mut phase = 0;
    for kind in position.kinds().without(Kind::PAWN).without(Kind::KING).iter() {
        let held = position.pocket(Color::White, kind) + position.pocket(Color::Black, kind);
        phase += phase_weight(position.piece(kind)) * (position.by_kind(kind).count() as i32 + i32::from(held));
    }
    phase.min(FULL_PHASE)
}

#[inline(always)]
pub(super) fn taper([middlegame, endgame]: [i32; 2], phase: i32) -> i32 {
    (middlegame * phase + endgame * (FULL_PHASE - phase)) / FULL_PHASE
}

/// The sum of one side's pieces in the untuned tables.
#[inline(always)]
pub(super) fn untuned_sum<G: Geometry>(position: &Board<G>, us: Color) -> [i32; 2] {
    let mirror = Mirror::of::<G>(position.variant(), us);
    let mut sum = [0; 2];
    for kind in position.kinds().iter() {
        for square in position.pieces(us, kind) {
            let shown = mirror.show(square);
            let [middlegame, endgame] = untuned(position.piece(kind), position.shape(), shown.file(), shown.rank());
            sum = [sum[0] + middlegame, sum[1] + endgame];
        }
    }
    sum
}

/// How one side sees the squares: Black from its own end, but not in a race, where both sides run the same way.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Mirror {
    /// On the classic board, the bits of a square's index that change. On any other, its last rank if it is turned over.
    flip: u8,
    /// The last file of a fairy board whose wings are exchanged, or else 0.
    last_file: u8,
}

impl Mirror {
    #[inline(always)]
    pub(crate) fn of<G: Geometry>(variant: &Variant, color: Color) -> Mirror {
        let flip = if G::IS_FAIRY { variant.shape().ranks - 1 } else { 56 };
        Mirror {
            flip: if color == Color::Black && (G::IS_FAIRY || !variant.is_race()) { flip } else { 0 },
            last_file: 0,
        }
    }

    /// The same with the wings exchanged.
    #[inline(always)]
    pub(crate) fn sideways<G: Geometry>(self, shape: Shape) -> Mirror {
        if G::IS_FAIRY { Mirror { last_file: shape.files - 1, ..self } } else { Mirror { flip: self.flip ^ 7, ..self } }
    }

    #[inline(always)]
    pub(crate) fn show<G: Geometry>(self, square: Square<G>) -> Square<G> {
        if !G::IS_FAIRY {
            return Square::new(square.index() as u32 ^ u32::from(self.flip));
        }

        Square::at(square.file().abs_diff(self.last_file), square.rank().abs_diff(self.flip))
    }
}
