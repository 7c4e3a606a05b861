//! A number for each arrangement of an ending's pieces. Of those that are images of each other, most have only one.

use arrayvec::ArrayVec;
use assay_rules::board::{Bitboard, Board, Geometry, Kind, Square};
use assay_rules::{Color, Role};

use crate::material::{MOST_PIECES, Material};

/// Where each piece stands, in the order of the material.
pub(crate) type Squares<G> = ArrayVec<Square<G>, MOST_PIECES>;

/// Where each square goes under a symmetry.
type Images<G> = [Square<G>; 128];

/// One piece.
pub(crate) struct Slot<G: Geometry> {
    pub(crate) color: Color,
    pub(crate) kind: Kind,
    /// Those that have a number. The first piece keeps to one part of the board.
    squares: Vec<Square<G>>,
    /// What each of them adds to a number.
    addends: [u32; 128],
    /// For each square, those that the piece might have come from, each with squares that must be empty for that.
    pub(crate) sources: Vec<Vec<(Square<G>, Bitboard<G>)>>,
}

pub(crate) struct Index<G: Geometry> {
    pub(crate) slots: Vec<Slot<G>>,
    /// For each square of the first piece, the symmetries that take it to its part of the board.
    homing: Vec<Vec<Images<G>>>,
    symmetries: usize,
    /// How many numbers there are, unless that overflows.
    pub(crate) size: Option<usize>,
}

/// The squares that a piece can stand on. A pawn, or a piece that is confined, gets only to some from the start.
fn domain<G: Geometry>(start: &Board<G>, color: Color, kind: Kind) -> Bitboard<G> {
    let variant = start.variant();
    let allowed = !start.barred_squares(color, kind);
    let is_a_form = variant.pieces().any(|other| variant.forms(color, other.kind).contains(&kind));
    let is_bound = variant.piece(kind).like == Role::Pawn || variant.confines(kind);
    if is_a_form || !is_bound {
        return !start.walls();
    }

    let mut reached = start.pieces(color, kind);
    if reached.is_empty() || variant.has_pockets() {
        reached |= Bitboard(G::narrow(variant.region_bits(color, kind))) & allowed;
    }

    let mut unexplored = Vec::from_iter(reached);
    while let Some(from) = unexplored.pop() {
        for (to, _) in start.open_moves(color, kind, from) {
            if allowed.contains(to) && !reached.contains(to) {
                reached = reached.with(to);
                unexplored.push(to);
            }
        }
    }
    reached
}

impl<G: Geometry> Index<G> {
    pub(crate) fn new(start: &Board<G>, material: &Material) -> Index<G> {
        let variant = start.variant();
        let pieces = material.pieces();
        let domains = Vec::from_iter(pieces.iter().map(|&(color, kind)| domain(start, color, kind)));

        let mut symmetries = Vec::<Images<G>>::new();
        for symmetry in variant.symmetries(&pieces) {
            if domains.iter().all(|domain| symmetry.keeps(variant, domain.bits())) {
                let mut images = [Square::new(0); 128];
                for (file, rank) in variant.shape().coordinates() {
                    let (to_file, to_rank) = symmetry.image(variant, (file, rank));
                    images[Square::<G>::at(file, rank).index()] = Square::at(to_file, to_rank);
                }
                symmetries.push(images);
            }
        }

        let home = |square: usize| symmetries.iter().map(|images| images[square].index()).min();
        let homing = |square: usize| {
            symmetries.iter().filter(|images| Some(images[square].index()) == home(square)).copied().collect()
        };

        let mut size = Some(2usize);
        let mut slots = Vec::new();
        for (place, (&(color, kind), &domain)) in pieces.iter().zip(&domains).enumerate().rev() {
            let squares = Vec::from_iter(
                domain.into_iter().filter(|square| place > 0 || home(square.index()) == Some(square.index())),
            );
            let mut addends = [0; 128];
            for (number, square) in squares.iter().enumerate() {
                addends[square.index()] = number.wrapping_mul(size.unwrap_or_default()) as u32;
            }
            size = size.and_then(|size| size.checked_mul(squares.len()));

            let mut sources = vec![Vec::new(); 128];
            for from in domain {
                for (to, path) in start.open_moves(color, kind, from) {
                    sources[to.index()].push((from, path));
                }
            }
            slots.insert(0, Slot { color, kind, squares, addends, sources });
        }

        Index { slots, homing: (0..128).map(homing).collect(), symmetries: symmetries.len(), size }
    }

    #[inline(always)]
    fn number_under(&self, images: &Images<G>, squares: &Squares<G>, turn: Color) -> usize {
        let addends = self.slots.iter().zip(squares).map(|(slot, square)| slot.addends[images[square.index()].index()]);
        addends.sum::<u32>() as usize + turn as usize
    }

    #[inline(always)]
    pub(crate) fn number(&self, squares: &Squares<G>, turn: Color) -> usize {
        self.number_under(&self.homing[squares[0].index()][0], squares, turn)
    }

    /// An arrangement has several numbers if its first piece stands on an axis of symmetry.
    #[inline(always)]
    pub(crate) fn numbers(&self, squares: &Squares<G>, turn: Color) -> impl Iterator<Item = usize> {
        self.homing[squares[0].index()].iter().map(move |images| self.number_under(images, squares, turn))
    }

    #[inline]
    pub(crate) fn arrangement(&self, number: usize) -> (Squares<G>, Color) {
        let mut rest = number as u32 / 2;
        let mut squares = Squares::new();
        for slot in self.slots.iter().rev() {
            squares.push(slot.squares[(rest % slot.squares.len() as u32) as usize]);
            rest /= slot.squares.len() as u32;
        }
        squares.reverse();
        (squares, Color::from_white(number % 2 == Color::White as usize))
    }

    /// How many arrangements this one stands for.
    pub(crate) fn weight(&self, squares: &Squares<G>) -> u64 {
        (self.symmetries / self.homing[squares[0].index()].len()) as u64
    }

    /// Where the pieces of a position with this material stand.
    #[inline]
    pub(crate) fn squares_of(&self, board: &Board<G>) -> Squares<G> {
        let mut taken = Bitboard::EMPTY;
        let mut squares = Squares::new();
        for slot in &self.slots {
            if let Some(square) = (board.pieces(slot.color, slot.kind) & !taken).first() {
                taken = taken.with(square);
                squares.push(square);
            }
        }
        squares
    }

    /// Whether each piece stands where it can get to.
    pub(crate) fn covers(&self, squares: &Squares<G>) -> bool {
        let images = &self.homing[squares[0].index()][0];
        self.slots.iter().zip(squares).all(|(slot, square)| slot.squares.contains(&images[square.index()]))
    }
}
