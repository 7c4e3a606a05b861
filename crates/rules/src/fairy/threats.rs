//! Which fairy pieces attack a square: the tables of their captures, read backwards.

use super::Powers;
use super::reach::{Reach, Table, row, shared};
use crate::Color;
use crate::board::{Bitboard, Board, Fairy, Kind, Large, Square};

/// The squares from which pieces of one kind might attack each square. Black's come first.
struct Sources {
    kind: Kind,
    tables: [&'static Table; 2],
}

/// The sources of each kind that leaps, that slides, and that has strides which must be walked.
pub(crate) struct Attackers {
    leapers: Vec<Sources>,
    sliders: Vec<Sources>,
    walkers: Vec<Sources>,
}

/// From each square to those that have it in their row.
fn transposed(table: &Table) -> &'static Table {
    let mut sources = [0; 128];
    for (from, &targets) in table.iter().enumerate() {
        for to in Bitboard::<Large>(targets) {
            sources[to.index()] |= 1 << from;
        }
    }
    shared(sources)
}

impl Attackers {
    pub(crate) fn new(powers: &[Powers]) -> Attackers {
        let sources = |table_of: fn(&Reach) -> &'static Table| {
            let tables = powers.iter().map(|powers| powers.strikes.each_ref().map(table_of));
            let used = tables.enumerate().filter(|(_, tables)| tables.iter().any(|&table| *table != [0; 128]));
            used.map(|(index, tables)| Sources { kind: Kind::at(index), tables: tables.map(transposed) }).collect()
        };

        Attackers {
            leapers: sources(|reach| reach.leaps),
            sliders: sources(|reach| reach.slides),
            walkers: sources(|reach| reach.indirect),
        }
    }
}

impl<F: Fairy> Board<F> {
    /// Those of a side's pieces that stand on their kind's sources.
    #[inline(always)]
    fn pieces_on(&self, sources: &[Sources], target: Square<F>, by: Color) -> Bitboard<F> {
        let mut pieces = Bitboard::EMPTY;
        for sources in sources {
            pieces |= self.by_kind(sources.kind) & row(sources.tables[by as usize], target);
        }
        pieces & self.side(by)
    }

    /// A side's hoppers, lame leapers and other riders that attack a square, if only `occupied` blocks them.
    #[inline(always)]
    fn walking_to(&self, target: Square<F>, by: Color, occupied: Bitboard<F>) -> Bitboard<F> {
        let mut attackers = Bitboard::EMPTY;
        for Sources { kind, tables } in &self.rules().attackers.walkers {
            for from in self.pieces(by, *kind) & row(tables[by as usize], target) {
                if self.indirect_reach(&self.powers(*kind).strikes[by as usize], from, occupied).contains(target) {
                    attackers = attackers.with(from);
                }
            }
        }
        attackers
    }

    /// Those of a side's pieces that attack a square, if only `occupied` blocks them.
    #[inline]
    pub(crate) fn attackers_of(&self, target: Square<F>, by: Color, occupied: Bitboard<F>) -> Bitboard<F> {
        let sources = &self.rules().attackers;
        let mut attackers = self.pieces_on(&sources.leapers, target, by);
        for slider in self.pieces_on(&sources.sliders, target, by) {
            if F::between(target, slider).is_disjoint(occupied) {
                attackers = attackers.with(slider);
            }
        }
        attackers | self.walking_to(target, by, occupied)
    }

    /// Gives `take` the squares from which a kind of piece would attack `target`, or from which its walked strides might.
    /// A kind may come more than once.
    #[inline(always)]
    pub(crate) fn each_source(&self, color: Color, target: Square<F>, mut take: impl FnMut(Kind, Bitboard<F>)) {
        let attackers = &self.rules().attackers;
        for unblocked in [&attackers.leapers, &attackers.walkers] {
            for Sources { kind, tables } in unblocked {
                take(*kind, row(tables[color as usize], target));
            }
        }

        let seen = F::bishop_attacks(target, self.occupied()) | F::rook_attacks(target, self.occupied());
        for Sources { kind, tables } in &attackers.sliders {
            take(*kind, row(tables[color as usize], target) & seen);
        }
    }

    /// Those squares for one kind.
    pub(crate) fn sources(&self, color: Color, kind: Kind, target: Square<F>) -> Bitboard<F> {
        let mut all = Bitboard::EMPTY;
        self.each_source(color, target, |other, sources| all |= if other == kind { sources } else { Bitboard::EMPTY });
        all
    }
}
