//! The search for a forced win where captures are forced and losing men is the aim: a line in which every reply is a
//! capture. It evaluates nothing, and so reaches far beyond the depth of the node that asks.

use arrayvec::ArrayVec;
use assay_rules::board::{Board, Geometry};
use assay_rules::{Move, MoveList, Stage};

use super::score::{self, INFINITE, MAX_PLY};
use super::searcher::Searcher;

/// The forcing moves of one position that are tried.
const MAX_OFFERS: usize = 48;

/// The nodes ran out before the answer was known.
struct Unfinished;

/// The attacker's score if it wins.
type Proof<T> = Result<Option<T>, Unfinished>;

impl<G: Geometry> Searcher<'_, G> {
    /// A move that wins by force and its score, if the nodes that this depth deserves find one. There may be a quicker win.
    pub(super) fn forced_win(&mut self, position: &Board<G>, depth: i32, ply: usize) -> Option<(Move, i32)> {
        let last_node = self.counts.nodes + (self.constants.proof_nodes * depth * depth) as u64;
        self.attack(position, ply, last_node).ok()?
    }

    fn attack(&mut self, position: &Board<G>, ply: usize, last_node: u64) -> Proof<(Move, i32)> {
        if self.memory.is_disproved(position.key()) {
            return Ok(None);
        } else if self.counts.nodes >= last_node || self.stopped || ply + 2 >= MAX_PLY {
            return Err(Unfinished);
        }

        let mut moves = MoveList::new();
        position.candidates(Stage::All, &mut moves);
        let mut offers = ArrayVec::<(usize, Move), MAX_OFFERS>::new();
        let mut can_move = false;
        for &m in &moves {
            let mut child = *position;
            if !child.make(m) {
                continue;
            }

            can_move = true;
            self.count_node();
            if let Some((outcome, _)) = child.variant_ending() {
                match score::of_outcome(outcome, position.turn(), ply + 1) {
                    score if score > 0 => return Ok(Some((m, score))),
                    _ => continue,
                }
            }

            if let Some(replies) =
                child.forced_captures().filter(|&replies| replies <= self.constants.proof_replies as usize)
            {
                let _ = offers.try_push((replies, m));
            }
        }

        if !can_move {
            return Ok(Some((Move::NONE, Self::score_without_moves(position, ply))).filter(|win| win.1 > 0));
        }

        offers.sort_by_key(|offer| offer.0);
        for &(_, m) in &offers {
            if let Some(score) = self.defend(&position.after(m), ply + 1, last_node)? {
                return Ok(Some((m, score)));
            }
        }

        self.memory.disprove(position.key());
        Ok(None)
    }

    /// The attacker's score if it wins against each of the captures that the side to move has.
    fn defend(&mut self, position: &Board<G>, ply: usize, last_node: u64) -> Proof<i32> {
        let mut slowest = INFINITE;
        let mut moves = MoveList::new();
        position.candidates(Stage::All, &mut moves);
        for &m in &moves {
            let mut child = *position;
            if !child.make(m) {
                continue;
            }

            self.count_node();
            let won = match child.variant_ending() {
                Some((outcome, _)) => {
                    Some(score::of_outcome(outcome, child.turn(), ply + 1)).filter(|&score| score > 0)
                }
                None if child.is_dead() => None,
                None => self.attack(&child, ply + 1, last_node)?.map(|win| win.1),
            };

            let Some(score) = won else { return Ok(None) };
            slowest = slowest.min(score);
        }

        Ok((slowest < INFINITE).then_some(slowest))
    }
}
