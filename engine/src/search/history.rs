//! How well moves have done so far, by which later nodes order, reduce and skip them.

use assay_rules::Move;
use assay_rules::board::{Board, Classic, Geometry, Kind};

const MAX_HISTORY: i32 = 16_384;

/// Orthodox kinds of piece times squares, for each side.
pub(super) const fn arrivals<G: Geometry>() -> usize {
    2 * 6 * G::SQUARES
}

/// A piece arriving on a square: what the history tables know a move by. A fairy piece counts as the piece that it is like.
#[inline(always)]
pub(super) fn arrival<G: Geometry>(position: &Board<G>, m: Move) -> usize {
    (position.turn() as usize * 6 + likeness(position, position.mover(m))) * G::SQUARES + m.target::<G>().index()
}

/// The index of the orthodox piece that a kind is like.
#[inline(always)]
pub(super) fn likeness<G: Geometry>(position: &Board<G>, kind: Kind) -> usize {
    if G::IS_FAIRY { Kind::of(position.piece(kind).like).index() } else { kind.index() }
}

/// A move's origin and target, in fourteen bits.
#[inline(always)]
fn path<G: Geometry>(m: Move) -> usize {
    if G::IS_FAIRY {
        m.origin::<G>().index() * G::SQUARES + m.target::<G>().index()
    } else {
        usize::from(m.bits()) & 0x3fff
    }
}

/// The arrivals that a move is taken to answer: those of one and two plies ago.
pub(super) type Earlier = [usize; 2];

/// How often quiet moves have refuted others, in general and as answers to earlier moves.
pub(super) struct History {
    by_move: Box<[[i16; 1 << 14]]>,
    /// A row of arrivals for each earlier one.
    by_earlier_arrival: Vec<i16>,
}

/// Moves a score by `bonus`, less as it nears its limit.
#[inline(always)]
fn nudge(score: &mut i16, bonus: i32) {
    *score += (bonus - i32::from(*score) * bonus.abs() / MAX_HISTORY) as i16;
}

impl History {
    pub(super) fn new() -> History {
        let mut history = History { by_move: vec![[0; 1 << 14]; 2].into(), by_earlier_arrival: Vec::new() };
        history.fit::<Classic>();
        history
    }

    /// Makes room for the searches of one geometry.
    pub(super) fn fit<G: Geometry>(&mut self) {
        if self.by_earlier_arrival.len() != arrivals::<G>() * arrivals::<G>() {
            self.by_earlier_arrival = vec![0; arrivals::<G>() * arrivals::<G>()];
        }
    }

    pub(super) fn clear(&mut self) {
        self.by_move.as_flattened_mut().fill(0);
        self.by_earlier_arrival.fill(0);
    }

    /// What gives the scores of a position's quiet moves.
    #[inline(always)]
    pub(super) fn after<G: Geometry>(&self, position: &Board<G>, earlier: Earlier) -> impl Fn(Move) -> i32 {
        let row = |before: usize| &self.by_earlier_arrival[before * arrivals::<G>()..][..arrivals::<G>()];
        let by_move = &self.by_move[position.turn() as usize];
        let [after_last, after_own] = earlier.map(row);

        #[inline(always)]
        move |m| {
            let now = arrival(position, m);
            let as_answer = i32::from(after_last[now]) + i32::from(after_own[now]);
            i32::from(by_move[path::<G>(m)]) + as_answer
        }
    }

    pub(super) fn reward<G: Geometry>(&mut self, position: &Board<G>, m: Move, earlier: Earlier, bonus: i32) {
        let now = arrival(position, m);
        nudge(&mut self.by_move[position.turn() as usize][path::<G>(m)], bonus);
        for before in earlier {
            nudge(&mut self.by_earlier_arrival[before * arrivals::<G>() + now], bonus);
        }
    }
}
