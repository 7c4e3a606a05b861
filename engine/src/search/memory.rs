//! What one search thread remembers from move to move.

use arrayvec::ArrayVec;
use assay_rules::board::{Bitboard, Board, Geometry, Kind};
use assay_rules::{Color, Move};

use super::history::{Earlier, History, arrivals};
use super::score::MAX_PLY;
use super::table::prefetch;
use crate::eval::network::{Accumulators, Network, PolicyInputs};
use crate::eval::{MAX_EVAL, Tally};

const CACHED_EVALS: usize = 1 << 15;
const CORRECTION_BITS: u32 = 14;
/// A correction is kept in this many parts of a centipawn, and may reach this many centipawns.
const CORRECTION_GRAIN: i32 = 256;
const MAX_CORRECTION: i32 = 60;
/// An evaluation would fade to nothing in this many plies without progress.
const FADING_PLIES: i32 = 200;

/// A line of moves.
pub(super) type Line = ArrayVec<Move, MAX_PLY>;

/// The state of one ply of the current line.
#[derive(Clone, Default)]
pub(super) struct Frame {
    pub(super) pv: Line,
    pub(super) killers: [Move; 2],
    /// The static evaluation, unless the side to move has no quiet choice.
    pub(super) eval: Option<i32>,
    /// Kept only when the features evaluate.
    pub(super) tally: Tally,
    /// The [arrival](super::history::arrival) of the move being searched from here; `None` for a pass.
    pub(super) arrival: Option<usize>,
    /// The move that a test for singularity leaves out.
    pub(super) excluded: Move,
}

pub(crate) struct Memory {
    pub(super) history: History,
    pub(super) frames: Box<[Frame]>,
    /// The keys of the game's positions and then of the current line's.
    pub(super) keys: Vec<u64>,
    /// Each word is a key's upper 48 bits and an evaluation.
    evals: Box<[u64]>,
    /// How far searches have ended from the evaluation: by the pawns, and by each side's pieces.
    corrections: Box<[[i16; 1 << CORRECTION_BITS]]>,
    accumulators: Option<Accumulators>,
    pub(super) is_clean: bool,
}

impl Memory {
    pub(crate) fn new() -> Memory {
        Memory {
            history: History::new(),
            frames: vec![Frame::default(); MAX_PLY + 2].into(),
            keys: Vec::new(),
            evals: vec![0; CACHED_EVALS].into(),
            corrections: vec![[0; 1 << CORRECTION_BITS]; 3].into(),
            accumulators: None,
            is_clean: true,
        }
    }

    pub(crate) fn clear(&mut self) {
        self.accumulators = None;
        for frame in self.frames.iter_mut() {
            frame.killers = [Move::NONE; 2];
        }
        if !std::mem::replace(&mut self.is_clean, true) {
            self.history.clear();
            self.evals.fill(0);
            self.corrections.as_flattened_mut().fill(0);
        }
    }

    #[inline]
    pub(super) fn prefetch_eval(&self, key: u64) {
        prefetch(&self.evals[key as usize % CACHED_EVALS]);
    }

    #[inline]
    pub(super) fn prefetch_corrections<G: Geometry>(&self, position: &Board<G>) {
        for (table, slot) in self.corrections.iter().zip(Memory::correction_slots(position)) {
            prefetch(&table[slot]);
        }
    }

    #[inline]
    pub(super) fn cached_eval(&self, key: u64) -> Option<i32> {
        let word = self.evals[key as usize % CACHED_EVALS];
        (word >> 16 == key >> 16).then_some((word as i16).into())
    }

    #[inline]
    pub(super) fn cache_eval(&mut self, key: u64, eval: i32) {
        self.evals[key as usize % CACHED_EVALS] = key & !0xffff | u64::from(eval as u16);
    }

    #[inline]
    pub(super) fn ask_network<G: Geometry>(&mut self, network: &Network, position: &Board<G>, ply: usize) -> i32 {
        self.accumulators
            .get_or_insert_with(|| Accumulators::new(network, MAX_PLY))
            .evaluate_board(network, position, ply, &self.keys)
    }

    pub(super) fn policy_inputs<G: Geometry>(
        &mut self,
        network: &Network,
        position: &Board<G>,
        ply: usize,
    ) -> PolicyInputs {
        self.accumulators
            .get_or_insert_with(|| Accumulators::new(network, MAX_PLY))
            .policy_inputs_of(network, position, ply, &self.keys)
    }

    #[inline]
    fn correction_slots<G: Geometry>(position: &Board<G>) -> [usize; 3] {
        let folded = |squares: Bitboard<G>| {
            let bits = squares.bits();
            bits as u64 ^ ((bits >> 64) as u64).rotate_left(7)
        };

        let pawns = position.by_likeness(Kind::PAWN);
        let own_pawns = folded(position.side(Color::White) & pawns).rotate_left(29);
        [
            folded(pawns) ^ own_pawns,
            folded(position.side(Color::White) & !pawns),
            folded(position.side(Color::Black) & !pawns),
        ]
        .map(|bits| {
            (((bits ^ bits >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - CORRECTION_BITS)) as usize)
                ^ position.turn() as usize
        })
    }

    /// An evaluation, faded as the fifty-move rule nears and moved by what searches of like positions have found.
    #[inline]
    pub(super) fn corrected<G: Geometry>(&self, position: &Board<G>, eval: i32) -> i32 {
        let learned: i32 = self
            .corrections
            .iter()
            .zip(Memory::correction_slots(position))
            .map(|(table, slot)| i32::from(table[slot]))
            .sum();
        let idle = if position.variant().captures_go_to_hand() {
            0
        } else {
            i32::from(position.halfmoves()).min(FADING_PLIES / 2)
        };
        (eval * (FADING_PLIES - idle) / FADING_PLIES + learned / CORRECTION_GRAIN).clamp(-MAX_EVAL, MAX_EVAL)
    }

    /// Notes that a search of this depth ended `error` centipawns above the corrected evaluation.
    pub(super) fn correct<G: Geometry>(&mut self, position: &Board<G>, error: i32, depth: i32) {
        let most = MAX_CORRECTION * CORRECTION_GRAIN;
        let bonus = (2 * error * depth).clamp(-most / 4, most / 4);
        for (table, slot) in self.corrections.iter_mut().zip(Memory::correction_slots(position)) {
            table[slot] += (bonus - i32::from(table[slot]) * bonus.abs() / most) as i16;
        }
    }

    /// Whether a move lands where the one before it did.
    #[inline]
    pub(super) fn takes_back<G: Geometry>(&self, m: Move, ply: usize) -> bool {
        self.frames[ply - 1].arrival.is_some_and(|arrival| arrival % G::SQUARES == m.target::<G>().index())
    }

    /// The arrivals of the moves one and two plies ago.
    #[inline]
    pub(super) fn earlier_arrivals<G: Geometry>(&self, ply: usize) -> Earlier {
        let ago = |plies: usize| ply.checked_sub(plies).and_then(|ply| self.frames[ply].arrival);
        // A white king on a1 stands in where there was none.
        let stand_in = arrivals::<G>() - G::SQUARES;
        [1, 2].map(|plies| ago(plies).unwrap_or(stand_in))
    }
}
