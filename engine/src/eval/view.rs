//! A position as the features see it, with the attack maps that they share.

use assay_rules::{Bitboard, Color, File, Position, Rank, Role, Square, attacks};

/// A position and, if an active feature asked for them, its attack maps.
pub(super) struct View<'a> {
    pub(super) position: &'a Position,
    attacked: [Bitboard; 2],
    attacked_by_king: [Bitboard; 2],
    moves: [i32; 2],
}

impl<'a> View<'a> {
    #[inline(always)]
    pub(super) fn new(position: &'a Position, with_attacks: bool) -> View<'a> {
        let mut view =
            View { position, attacked: [Bitboard::EMPTY; 2], attacked_by_king: [Bitboard::EMPTY; 2], moves: [0; 2] };
        if with_attacks {
            view.map_attacks(Color::White);
            view.map_attacks(Color::Black);
        }
        view
    }

    #[inline(always)]
    fn map_attacks(&mut self, us: Color) {
        let position = self.position;
        let occupied = position.occupied();
        let open = !position.side(us);
        let them = position.side(!us);
        let [west, east] = position.pawn_attacks(us);
        let pushes = forward(self.men(us, Role::Pawn), us) & !occupied;
        let double_steps = forward(pushes & us.relative_rank(Rank::Third), us) & !occupied;
        let mut attacked = west | east;
        let mut moves = count(pushes) + count(double_steps) + count(west & them) + count(east & them);
        let queens = self.men(us, Role::Queen);

        for knight in self.men(us, Role::Knight) {
            let reach = attacks::knight_attacks(knight);
            attacked |= reach;
            moves += count(reach & open);
        }

        for slider in self.men(us, Role::Bishop) | queens {
            let reach = attacks::bishop_attacks(slider, occupied);
            attacked |= reach;
            moves += count(reach & open);
        }

        for slider in self.men(us, Role::Rook) | queens {
            let reach = attacks::rook_attacks(slider, occupied);
            attacked |= reach;
            moves += count(reach & open);
        }

        for king in self.men(us, Role::King) {
            self.attacked_by_king[us as usize] |= attacks::king_attacks(king);
            moves += count(attacks::king_attacks(king) & open);
        }

        self.attacked[us as usize] = attacked;
        self.moves[us as usize] = moves;
    }

    #[inline(always)]
    pub(super) fn men(&self, color: Color, role: Role) -> Bitboard {
        self.position.men(color, role)
    }

    /// The squares that a side attacks.
    #[inline(always)]
    pub(super) fn attacked(&self, by: Color) -> Bitboard {
        self.attacked[by as usize] | self.attacked_by_king[by as usize]
    }

    /// The squares that a side attacks with men other than its king.
    #[inline(always)]
    pub(super) fn attacked_without_king(&self, by: Color) -> Bitboard {
        self.attacked[by as usize]
    }

    /// A side's pseudo-legal moves.
    #[inline(always)]
    pub(super) fn moves(&self, color: Color) -> i32 {
        self.moves[color as usize]
    }

    /// The value, in pawns, of the men on some squares.
    #[inline(always)]
    pub(super) fn value(&self, squares: Bitboard) -> i32 {
        let position = self.position;
        let on = |role| squares & position.by_role(role);
        count(on(Role::Pawn))
            + 3 * count(on(Role::Knight) | on(Role::Bishop))
            + 5 * count(on(Role::Rook))
            + 9 * count(on(Role::Queen))
    }

    /// The value, in pawns, of a side's pocket.
    #[inline(always)]
    pub(super) fn pocket_value(&self, color: Color) -> i32 {
        if !self.position.variant().has_drops() {
            return 0;
        }
        Role::ALL.into_iter().map(|role| PAWNS[role as usize - 1] * i32::from(self.position.pocket(color, role))).sum()
    }

    /// A side's pawns that no enemy pawn stands ahead of, on their file or beside it.
    #[inline(always)]
    pub(super) fn passed_pawns(&self, us: Color) -> Bitboard {
        let guarded = fill(forward(self.men(!us, Role::Pawn), !us), !us);
        self.men(us, Role::Pawn) & !(guarded | beside(guarded))
    }
}

/// The classic values of pawn, knight, bishop, rook, queen and king.
pub(crate) const PAWNS: [i32; 6] = [1, 3, 3, 5, 9, 0];

#[inline(always)]
pub(super) fn count(squares: Bitboard) -> i32 {
    squares.count() as i32
}

#[inline(always)]
pub(super) fn forward(squares: Bitboard, color: Color) -> Bitboard {
    squares.shift(color.fold_wb(8, -8))
}

/// The squares to the left and right.
#[inline(always)]
pub(crate) fn beside(squares: Bitboard) -> Bitboard {
    squares.without(File::A).shift(-1) | squares.without(File::H).shift(1)
}

/// The squares and all that lie ahead of them.
#[inline(always)]
fn fill(squares: Bitboard, color: Color) -> Bitboard {
    let step = color.fold_wb(8, -8);
    let two = squares | squares.shift(step);
    let four = two | two.shift(2 * step);
    four | four.shift(4 * step)
}

/// The whole files that the squares lie on.
#[inline(always)]
pub(super) fn files(squares: Bitboard) -> Bitboard {
    Bitboard((fill(squares, Color::Black).0 & 0xff) * 0x0101_0101_0101_0101)
}

/// The squares within 0 to 7 king steps of a square.
#[inline(always)]
pub(super) fn within(square: Square) -> &'static [Bitboard; 8] {
    static WITHIN: [[Bitboard; 8]; 64] = {
        let mut table = [[Bitboard::EMPTY; 8]; 64];
        let mut i = 0;
        while i < 64 * 8 * 64 {
            let centre = i / 512;
            let steps = i / 64 % 8;
            let other = i % 64;
            if Square::new(centre as u32).distance(Square::new(other as u32)) as usize <= steps {
                table[centre][steps].0 |= 1 << other;
            }
            i += 1;
        }
        table
    };

    &WITHIN[square as usize]
}
