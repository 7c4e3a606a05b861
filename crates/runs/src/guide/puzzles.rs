//! Positions in which exactly one move wins within a few. Every line is tried, so that is proved.

use assay_rules::{Color, Game, Move, Outcome, Position};

const MOST_MOVES: usize = 3;
/// A position that needs more than so many others looked at is given up.
const MOST_NODES: u32 = 400_000;
/// A puzzle has at least so many moves to choose from.
const LEAST_CHOICE: usize = 4;

pub(super) struct Puzzle {
    /// The winner's moves.
    pub(super) moves: usize,
    /// The solution, against the longest defence.
    pub(super) solution: Game,
    /// Whether its first move neither checks nor captures.
    is_quiet: bool,
}

struct Prover {
    winner: Color,
    nodes_left: u32,
}

impl Prover {
    /// Whether the winner can force the win within so many plies; `None` once it has given up.
    fn wins(&mut self, position: &Position, plies: usize) -> Option<bool> {
        self.nodes_left = self.nodes_left.checked_sub(1)?;
        if let Some((outcome, _)) = position.ending() {
            return Some(outcome == Outcome::Win(self.winner));
        } else if plies == 0 {
            return Some(false);
        }

        let is_winners_turn = position.turn() == self.winner;
        for &m in &position.legal_moves() {
            if self.wins(&position.after(m), plies - 1)? == is_winners_turn {
                return Some(is_winners_turn);
            }
        }
        Some(!is_winners_turn)
    }

    /// Each move after which the winner wins within so many more plies, with the fewest that it needs.
    fn winning_moves(&mut self, position: &Position, plies: usize) -> Option<Vec<(usize, Move)>> {
        let mut found = Vec::new();
        for &m in &position.legal_moves() {
            for plies in 0..=plies {
                if self.wins(&position.after(m), plies)? {
                    found.push((plies, m));
                    break;
                }
            }
        }
        Some(found)
    }
}

/// The puzzle in a position, if just one move wins within so many, and no move sooner. Where the aim is to lose pieces, the
/// game ends on the loser's move, so a last reply is allowed for.
fn puzzle(position: &Position, moves: usize) -> Option<Puzzle> {
    let mut prover = Prover { winner: position.turn(), nodes_left: MOST_NODES };
    let plies = 2 * moves - 2 + usize::from(position.variant().pieces_are_a_burden());
    let [(needed, key)] = prover.winning_moves(position, plies)?[..] else { return None };
    if needed + 1 < plies || position.legal_moves().len() < LEAST_CHOICE {
        return None;
    }

    let mut solution = Game::new(*position);
    solution.play(key);
    prover.nodes_left = MOST_NODES;
    while solution.position().ending().is_none() {
        let choices = prover.winning_moves(solution.position(), plies - solution.moves().len())?.into_iter();
        let is_winners_turn = solution.position().turn() == prover.winner;
        let (_, m) = if is_winners_turn {
            choices.min_by_key(|choice| choice.0)
        } else {
            choices.max_by_key(|choice| choice.0)
        }?;
        solution.play(m);
    }
    Some(Puzzle { moves, solution, is_quiet: position.victim(key).is_none() && !position.after(key).in_check() })
}

/// The longest puzzle among a won game's last moves.
pub(super) fn at_the_end_of(game: &Game) -> Option<Puzzle> {
    let (Outcome::Win(winner), _) = game.ending()? else { return None };
    let turns = Vec::from_iter(game.steps().map(|step| step.0).filter(|position| position.turn() == winner));
    (1..=MOST_MOVES.min(turns.len())).rev().find_map(|moves| puzzle(&turns[turns.len() - moves], moves))
}

/// Up to so many different ones, from the easiest. Longer ones and quiet ones are preferred, after one of each length.
pub(super) fn best(mut puzzles: Vec<Puzzle>, most: usize) -> Vec<Puzzle> {
    puzzles.sort_by_key(|puzzle| (puzzle.moves, puzzle.is_quiet, puzzle.solution.start().key()));
    puzzles.dedup_by_key(|puzzle| puzzle.solution.start().key());

    let mut chosen = Vec::new();
    for moves in 2..=MOST_MOVES {
        chosen.extend(puzzles.iter().rposition(|puzzle| puzzle.moves == moves).map(|place| puzzles.remove(place)));
    }
    chosen.extend(puzzles.into_iter().rev());
    chosen.truncate(most);
    chosen.sort_by_key(|puzzle| puzzle.moves);
    chosen
}

#[test]
fn a_puzzle_has_exactly_one_solution() {
    let solved = |fen: &str, moves: usize| {
        puzzle(&Position::from_fen(assay_rules::Variant::standard(), fen).unwrap(), moves)
            .map(|puzzle| puzzle.solution.movetext())
    };

    // Morphy's problem.
    let morphy = "kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1";
    assert!(solved(morphy, 2).unwrap().starts_with("1. Ra6 "));
    assert_eq!((solved(morphy, 1), solved(morphy, 3)), (None, None));
    assert_eq!(solved("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1", 1).unwrap(), "1. Ra8#");
    assert_eq!(solved("6k1/5ppp/8/8/8/8/8/RR2K3 w - - 0 1", 1), None);
}
