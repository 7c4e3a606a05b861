//! Inputs that say what each side's pieces attack. One hidden layer would need far more games to work that out from where they
//! stand. Network files depend on the meaning and order of these facts, so neither may change.

use assay_rules::Color;
use assay_rules::board::{Bitboard, Board, Geometry, Kind, Square};

use crate::eval::{above_and_below, beside};

/// The facts about one side.
pub(super) const FACTS: usize = 64;
/// What they add to the inputs of a view: those of its own side, and then the other's.
pub const THREAT_INPUTS: usize = 2 * FACTS;

/// A bit for each fact that holds, for Black and for White.
pub(super) type Threats = [u64; 2];

/// The squares that one side attacks.
struct Attacks<G: Geometry> {
    /// By the pieces that are like each orthodox kind.
    by: [Bitboard<G>; 6],
    /// By any but the king.
    by_pieces: Bitboard<G>,
    all: Bitboard<G>,
}

/// Both sides' pieces that are like an orthodox kind. Only a real king is like one.
#[inline(always)]
fn alike<G: Geometry>(position: &Board<G>, like: Kind) -> Bitboard<G> {
    if like == Kind::KING { position.by_kind(like) } else { position.by_likeness(like) }
}

/// For each orthodox kind, the squares from which a piece that is like it would attack the king.
#[inline(always)]
fn checking_squares<G: Geometry>(position: &Board<G>, us: Color, king: Square<G>) -> [Bitboard<G>; 6] {
    let mut by_kind = G::PerKind::default();
    position.attacking_squares_by_kind(us, king, &mut by_kind);
    if !G::IS_FAIRY {
        return std::array::from_fn(|kind| by_kind.as_ref()[kind]);
    }

    let mut by_likeness = [Bitboard::EMPTY; 6];
    for kind in position.kinds().iter().filter(|&kind| position.pieces(us, kind).any()) {
        by_likeness[Kind::of(position.piece(kind).like).index()] |= by_kind.as_ref()[kind.index()];
    }

    by_likeness
}

impl<G: Geometry> Attacks<G> {
    #[inline(always)]
    fn of(position: &Board<G>, us: Color) -> Attacks<G> {
        let mut by = [Bitboard::EMPTY; 6];
        let mut add = |like: Kind| {
            for square in alike(position, like) & position.side(us) & !position.by_kind(Kind::PAWN) {
                let kind = if G::IS_FAIRY { position.kind_at(square).unwrap_or(like) } else { like };
                by[like.index()] |= position.strikes(us, kind, square, position.occupied());
            }
        };

        // Written out, each call is compiled for its own kind.
        add(Kind::PAWN);
        add(Kind::KNIGHT);
        add(Kind::BISHOP);
        add(Kind::ROOK);
        add(Kind::QUEEN);
        add(Kind::KING);

        let [west, east] = position.pawn_attacks(us);
        by[Kind::PAWN.index()] |= west | east;

        let [pawns, knights, bishops, rooks, queens, king] = by;
        let by_pieces = pawns | knights | bishops | rooks | queens;
        Attacks { by, by_pieces, all: by_pieces | king }
    }
}

/// One side's facts while they are gathered.
#[derive(Default)]
struct Facts {
    bits: u64,
    count: usize,
}

impl Facts {
    #[inline(always)]
    fn any<G: Geometry>(&mut self, squares: Bitboard<G>) {
        self.bits |= u64::from(squares.any()) << self.count;
        self.count += 1;
    }

    /// A fact for each amount up to `most`: whether it is reached.
    #[inline(always)]
    fn amount(&mut self, amount: usize, most: usize) {
        self.bits |= ((1 << amount.min(most)) - 1) << self.count;
        self.count += most;
    }

    /// For each kind of victim: whether one is attacked, unguarded too, or by a lesser piece. Then who can capture, and how much.
    #[inline(always)]
    fn add_captures<G: Geometry>(&mut self, position: &Board<G>, us: Color, ours: &Attacks<G>, theirs: &Attacks<G>) {
        let victims = position.side(!us) & ours.all;
        let [pawns, knights, bishops, rooks, ..] = ours.by;
        let below_rooks = pawns | knights | bishops;
        let lesser = [pawns, pawns, pawns, below_rooks, below_rooks | rooks, below_rooks];

        for (like, lesser) in Kind::ORTHODOX.into_iter().zip(lesser) {
            let attacked = victims & alike(position, like);
            self.any(attacked);
            self.any(attacked & !theirs.all);
            self.any(attacked & lesser);
            self.any(victims & ours.by[like.index()]);
        }

        self.amount(victims.count(), 4);
        self.amount((victims & !theirs.all).count(), 2);
    }

    /// How many squares each kind of piece reaches that no pawn guards, and how many of them the other side attacks.
    #[inline(always)]
    fn add_room<G: Geometry>(&mut self, position: &Board<G>, us: Color, ours: &Attacks<G>, theirs: &Attacks<G>) {
        let open = !position.side(us) & !theirs.by[Kind::PAWN.index()];
        let [_, knights, bishops, rooks, queens, king] = ours.by;
        self.amount((knights & open).count() / 3, 3);
        self.amount((bishops & open).count() / 3, 4);
        self.amount((rooks & open).count() / 4, 4);
        self.amount((queens & open).count() / 5, 3);

        let pushes = position.pieces(us, Kind::PAWN).forward(us);
        let gifts = (pushes | knights | bishops | rooks | queens | king) & !position.occupied() & theirs.all;
        self.amount(gifts.count().div_ceil(3), 3);
    }

    /// The pressure on the squares around the other king, its flights, and which kinds can check it, and safely.
    #[inline(always)]
    fn add_siege<G: Geometry>(&mut self, position: &Board<G>, us: Color, ours: &Attacks<G>, theirs: &Attacks<G>) {
        let Some(king) = position.king(!us) else { return };
        let row = beside(Bitboard::EMPTY.with(king)).with(king);
        let mut ring = (row | above_and_below(row)).without(king);
        // A fairy board may be narrower or lower than its bitboards, and a pawn's attacks reach past its edge.
        if G::IS_FAIRY {
            let shape = position.shape();
            if king.file() + 1 == shape.files {
                ring &= !Bitboard::file(king.file()).east();
            }

            if king.rank() + 1 == shape.ranks {
                ring &= !Bitboard::rank(king.rank()).forward(Color::White);
            }
        }

        let pressed = ring & ours.all;
        let flights = ring & theirs.by[Kind::KING.index()] & !ours.all & !position.side(!us);
        self.amount(pressed.count(), 4);
        self.amount((pressed & !theirs.by_pieces).count(), 2);
        self.any(pressed & position.side(!us));
        self.amount(2usize.saturating_sub(flights.count()), 2);

        let lines = checking_squares(position, us, king);
        for like in [Kind::KNIGHT, Kind::BISHOP, Kind::ROOK, Kind::QUEEN] {
            let checks = lines[like.index()] & ours.by[like.index()] & !position.side(us);
            self.any(checks);
            self.any(checks & !theirs.all);
        }

        debug_assert_eq!(self.count, FACTS);
    }

    #[inline(always)]
    fn of<G: Geometry>(position: &Board<G>, us: Color, ours: &Attacks<G>, theirs: &Attacks<G>) -> u64 {
        let mut facts = Facts::default();
        facts.add_captures(position, us, ours, theirs);
        facts.add_room(position, us, ours, theirs);
        facts.add_siege(position, us, ours, theirs);
        facts.bits
    }
}

#[inline(always)]
pub(super) fn threats<G: Geometry>(position: &Board<G>) -> Threats {
    let black = Attacks::of(position, Color::Black);
    let white = Attacks::of(position, Color::White);
    [Facts::of(position, Color::Black, &black, &white), Facts::of(position, Color::White, &white, &black)]
}

/// Compiled along with the vector code of an update, these few bits would be moved in and out of its registers.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "bmi1,bmi2,popcnt")]
#[inline(never)]
pub(super) fn threats_with_bmi<G: Geometry>(position: &Board<G>) -> Threats {
    threats(position)
}

/// Gives `take` the input of each fact, as Black and as White see it. The first of all is input `first`.
#[inline(always)]
pub(super) fn each_threat(threats: Threats, first: usize, mut take: impl FnMut([u16; 2])) {
    for (side, mut bits) in threats.into_iter().enumerate() {
        while bits != 0 {
            let input = first + bits.trailing_zeros() as usize;
            take([0, 1].map(|viewer| (input + FACTS * (side ^ viewer)) as u16));
            bits &= bits - 1;
        }
    }
}

#[test]
fn the_facts_are_those_of_the_position_for_either_colour() {
    use assay_rules::{Position, Variant};

    let facts = |fen: &str| {
        let position = Position::from_fen(Variant::standard(), fen).unwrap();
        threats(position.classic().unwrap())
    };

    // A pawn attacks an unguarded rook, which attacks a pawn that the king guards.
    let [black, white] = facts("7k/8/8/3r4/4P3/8/3P4/4K3 w - -");
    let [captures, count, unguarded] =
        [0..24, 24..28, 28..30].map(|range| [white, black].map(|bits| bits >> range.start & ((1 << range.len()) - 1)));
    assert_eq!(captures, [0b0111 << 12 | 0b1000, 0b1000 << 12 | 0b0001]);
    assert_eq!((count, unguarded), ([1, 1], [1, 0]));
    // Without the pawn in the way, the rook has a safe check on e5.
    assert_eq!([black >> 56, facts("7k/8/8/3r4/8/8/3P4/4K3 w - -")[0] >> 56], [0, 0b11 << 4]);

    assert_eq!(facts("4k3/3p4/8/4p3/3R4/8/8/7K b - -"), [white, black]);
}
