//! The end of a line that leads to mate. The search cuts a line short where a rule or a bound spares it the last moves.

use assay_rules::board::{Board, Geometry};
use assay_rules::{Color, Outcome};

use super::memory::Line;
use super::score::{MATE, MAX_PLY};

/// The most positions that are looked at for one line.
const MOST_NODES: u32 = 2_000;

struct Finder {
    winner: Color,
    nodes_left: u32,
}

impl Finder {
    /// The line by which the winner wins soonest within so many plies, against the longest defence, with its last move first.
    fn line<G: Geometry>(&mut self, position: &Board<G>, plies: usize) -> Option<Vec<assay_rules::Move>> {
        self.nodes_left = self.nodes_left.checked_sub(1)?;
        if let Some((outcome, _)) = position.ending() {
            return (outcome == Outcome::Win(self.winner)).then(Vec::new);
        } else if plies == 0 {
            return None;
        }

        let mut children = Vec::from_iter(position.legal_moves().iter().map(|&m| (m, position.after(m))));
        let is_winners_turn = position.turn() == self.winner;
        if is_winners_turn {
            children.sort_by_key(|(m, child)| !child.in_check() && position.victim(*m).is_none());
        }

        let mut longest = None;
        for (m, child) in children {
            let line = self.line(&child, plies - 1).map(|line| [line, vec![m]].concat());
            match line {
                Some(line) if is_winners_turn => return Some(line),
                Some(line) => longest = [longest, Some(line)].into_iter().flatten().max_by_key(Vec::len),
                None if is_winners_turn => {}
                None => return None,
            }
        }
        longest
    }
}

/// Plays a line on to the end of the game, if its score says how far that is.
pub(super) fn complete_mate<G: Geometry>(root: &Board<G>, line: &mut Line, score: i32) {
    let Ok(plies @ ..MAX_PLY) = usize::try_from(MATE - score.abs()) else { return };
    if line.len() >= plies {
        return;
    }

    let end = line.iter().fold(*root, |position, &m| position.after(m));
    let mut finder = Finder { winner: if score > 0 { root.turn() } else { !root.turn() }, nodes_left: MOST_NODES };
    line.extend(finder.line(&end, plies - line.len()).into_iter().flatten().rev());
}
