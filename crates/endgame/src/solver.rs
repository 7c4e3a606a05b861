//! The analysis itself. It settles the positions that are over, and then those that are one ply further from the end, and so on.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU16};

use assay_rules::board::{Bitboard, Board, Geometry};
use assay_rules::{Color, MoveList, Position, Stage};
use foldhash::HashMap;
use rayon::prelude::*;

use crate::index::{Index, Squares};
use crate::value::ILLEGAL;
use crate::{EndgameError, Material, Summary, Value};

/// The most arrangements of one ending, and of all that it can turn into. Each takes two bytes.
const MOST_IN_ONE: usize = 2 * 80usize.pow(4);
const MOST_IN_ALL: usize = 1 << 31;
/// The arrangements that a thread takes at once.
const CHUNK: usize = 1 << 14;

struct Table<G: Geometry> {
    material: Material,
    index: Index<G>,
    codes: Vec<AtomicU16>,
}

/// What is known of the table that is being solved: all that ends within so many plies, or as yet nothing.
type Horizon = Option<u16>;

impl<G: Geometry> Table<G> {
    #[inline(always)]
    fn value(&self, squares: &Squares<G>, turn: Color, horizon: Horizon) -> Value {
        if horizon.is_none() {
            return Value::Drawn;
        }
        let value = Value::from_code(self.codes[self.index.number(squares, turn)].load(Relaxed));
        if value.plies() <= horizon { value } else { Value::Drawn }
    }

    fn numbers(&self) -> impl IndexedParallelIterator<Item = (usize, &AtomicU16)> {
        self.codes.par_iter().enumerate().with_min_len(CHUNK)
    }

    /// Marks the positions that may have a move to this one, unless they are settled.
    fn mark_predecessors(&self, number: usize, plies: u16, marks: &[AtomicBool]) {
        let (squares, turn) = self.index.arrangement(number);
        let occupied = Bitboard::from_iter(squares.iter().copied());
        for (place, slot) in self.index.slots.iter().enumerate().filter(|(_, slot)| slot.color != turn) {
            let mut before = squares.clone();
            for &(from, path) in &slot.sources[squares[place].index()] {
                if occupied.intersects(path.with(from)) {
                    continue;
                }

                before[place] = from;
                for number in self.index.numbers(&before, !turn) {
                    let code = self.codes[number].load(Relaxed);
                    if code != ILLEGAL && Value::from_code(code).plies().is_none_or(|known| known > plies + 1) {
                        marks[number].store(true, Relaxed);
                    }
                }
            }
        }
    }
}

pub(crate) struct Solver<G: Geometry> {
    start: Board<G>,
    empty: Board<G>,
    solved: HashMap<Material, Table<G>>,
}

impl<G: Geometry> Solver<G> {
    pub(crate) fn new(start: &Board<G>) -> Solver<G> {
        Solver { start: *start, empty: start.cleared(), solved: HashMap::default() }
    }

    #[inline]
    fn board(&self, table: &Table<G>, squares: &Squares<G>, turn: Color) -> Option<Board<G>> {
        let pieces = table.index.slots.iter().zip(squares).map(|(slot, &square)| (slot.color, slot.kind, square));
        self.empty.arranged(pieces, turn)
    }

    /// The value of a position of the open table's ending, or of one that is solved.
    fn probe(&self, board: &Board<G>, open: &Table<G>, horizon: Horizon) -> Value {
        if let Some((outcome, _)) = board.variant_ending() {
            return Value::of(outcome, board.turn());
        } else if board.all_pieces().is_empty() {
            return Value::of(board.ending_without_moves().0, board.turn());
        }

        let material = Material::of(board).expect("no move adds a piece");
        let stored = match self.solved.get(&material) {
            Some(table) => table.value(&table.index.squares_of(board), board.turn(), Some(u16::MAX)),
            None => open.value(&open.index.squares_of(board), board.turn(), horizon),
        };
        if board.open_en_passant().is_empty() {
            return stored;
        }

        // The tables know no right to capture en passant.
        let moves = board.legal_moves();
        let captures = moves.iter().filter(|m| m.is_en_passant());
        let values = captures.clone().map(|&m| self.probe(&board.after(m), open, horizon).before());
        let others = (captures.count() < moves.len()).then_some(stored);
        values.chain(others).max_by_key(|value| value.merit()).unwrap_or(stored)
    }

    /// The value of a position, by what is known of those after its moves.
    fn judge(&self, board: &Board<G>, squares: &Squares<G>, open: &Table<G>, horizon: Horizon) -> Value {
        if let Some((outcome, _)) = board.variant_ending() {
            return Value::of(outcome, board.turn());
        }

        let mut moves = MoveList::new();
        board.candidates(Stage::All, &mut moves);
        let mut best: Option<Value> = None;
        for &m in &moves {
            let is_better = |value: Value| best.is_none_or(|best| value.merit() > best.merit());
            let mover = squares.iter().position(|&square| square == m.origin());
            let is_plain = board.victim(m).is_none()
                && m.becomes::<G>().is_none()
                && !board.variant().may_pass_squares(board.mover(m));

            if let Some(place) = mover.filter(|_| is_plain) {
                let mut after = squares.clone();
                after[place] = m.target();
                let value = open.value(&after, !board.turn(), horizon).before();
                if is_better(value) && board.is_safe(m) {
                    best = Some(value);
                }
            } else {
                let mut child = *board;
                let value = child.make(m).then(|| self.probe(&child, open, horizon).before());
                best = value.filter(|&value| is_better(value)).or(best);
            }
        }
        best.unwrap_or_else(|| Value::of(board.ending_without_moves().0, board.turn()))
    }

    /// Judges a position again, and gives the plies that it lasts.
    fn update(&self, table: &Table<G>, number: usize, horizon: Horizon) -> Option<u16> {
        let (squares, turn) = table.index.arrangement(number);
        let value = self.board(table, &squares, turn).map(|board| self.judge(&board, &squares, table, horizon));
        table.codes[number].store(value.map_or(ILLEGAL, Value::code), Relaxed);
        value?.plies()
    }

    /// A result that comes from another ending is entered at once, and counts when the analysis has got so far.
    fn fill(&self, table: &Table<G>) {
        let marks = Vec::from_iter(table.codes.iter().map(|_| AtomicBool::new(false)));
        let mut longest = table.numbers().map(|(number, _)| self.update(table, number, None)).max().flatten();

        let mut plies = 0;
        while Some(plies) <= longest {
            let ends_then =
                |(_, code): &(usize, &AtomicU16)| Value::from_code(code.load(Relaxed)).plies() == Some(plies);
            table.numbers().filter(ends_then).for_each(|(number, _)| table.mark_predecessors(number, plies, &marks));

            let marked = marks.par_iter().enumerate().with_min_len(CHUNK).filter(|(_, mark)| mark.load(Relaxed));
            let updated = marked.map(|(number, mark)| {
                mark.store(false, Relaxed);
                self.update(table, number, Some(plies))
            });
            longest = longest.max(updated.max().flatten());
            plies += 1;
        }
    }

    /// Adds the endings that one needs and that are not solved, each after those that it needs itself.
    fn plan(&self, material: &Material, planned: &mut Vec<(Material, Index<G>)>, depth: usize) -> Option<()> {
        /// Only pieces that promote in a circle make a longer chain.
        const MOST_STEPS: usize = 64;
        if self.solved.contains_key(material) || planned.iter().any(|(other, _)| other == material) {
            return Some(());
        }

        let index = Index::new(&self.start, material);
        let size = index.size.filter(|&size| size <= MOST_IN_ONE && depth < MOST_STEPS)?;
        for successor in material.successors(self.start.variant()) {
            self.plan(&successor, planned, depth + 1)?;
        }

        let total = size + planned.iter().filter_map(|(_, index)| index.size).sum::<usize>();
        planned.push((material.clone(), index));
        (total <= MOST_IN_ALL).then_some(())
    }

    fn summary(&self, table: &Table<G>) -> Result<Summary, EndgameError> {
        let material = table.material.name(self.start.variant());
        let mut counts = [0; 3];
        let mut slowest = None;
        for number in (Color::White as usize..table.codes.len()).step_by(2) {
            let code = table.codes[number].load(Relaxed);
            let value = Value::from_code(code);
            let (squares, turn) = table.index.arrangement(number);
            let is_over = || self.board(table, &squares, turn).is_some_and(|board| board.variant_ending().is_some());
            if code == ILLEGAL || (value.plies().is_none_or(|plies| plies == 0) && is_over()) {
                continue;
            }

            counts[(value.merit().signum() + 1) as usize] += table.index.weight(&squares);
            if let Value::Won(plies) = value
                && slowest.as_ref().is_none_or(|(most, _)| plies > *most)
            {
                slowest = Some((plies, squares));
            }
        }

        let positions: u64 = counts.iter().sum();
        if positions == 0 {
            return Err(EndgameError::NoPosition(material));
        }

        // Like pieces have been counted in every order.
        let pieces = table.material.pieces();
        let orders: usize = (0..pieces.len())
            .map(|place| pieces[..=place].iter().filter(|&&piece| piece == pieces[place]).count())
            .product();
        let [lost, drawn, won] = counts.map(|count| count as f64 / positions as f64);
        let board = slowest.as_ref().and_then(|(_, squares)| self.board(table, squares, Color::White));
        Ok(Summary {
            material,
            positions: positions / orders as u64,
            won,
            drawn,
            lost,
            longest: slowest.map(|(plies, _)| plies.div_ceil(2)),
            longest_fen: board.map(|board| board.to_position().fen()),
        })
    }
}

/// A solver in any geometry.
pub(crate) trait AnySolver: Send + Sync {
    fn solve(&mut self, material: &Material) -> Result<Summary, EndgameError>;

    fn value(&self, position: &Position) -> Option<Value>;
}

impl<G: Geometry> AnySolver for Solver<G> {
    fn solve(&mut self, material: &Material) -> Result<Summary, EndgameError> {
        let mut planned = Vec::new();
        self.plan(material, &mut planned, 0)
            .ok_or_else(|| EndgameError::TooLarge(material.name(self.start.variant())))?;

        for (material, index) in planned {
            let codes = (0..index.size.unwrap_or_default()).map(|_| AtomicU16::new(0)).collect();
            let table = Table { material, index, codes };
            self.fill(&table);
            self.solved.insert(table.material.clone(), table);
        }
        self.summary(&self.solved[material])
    }

    fn value(&self, position: &Position) -> Option<Value> {
        let board = position.board_in::<G>()?;
        let table = self.solved.get(&Material::of(board)?)?;
        table.index.covers(&table.index.squares_of(board)).then(|| self.probe(board, table, None))
    }
}
