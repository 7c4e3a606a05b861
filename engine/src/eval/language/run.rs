//! Running a program on a position.

use assay_rules::board::{Bitboard, Board, Geometry, Kind, Kinds, Square};
use assay_rules::{Color, Position, with_board};
use smallvec::SmallVec;

use super::program::{NumberStep, Operand, Program, SetStep, facing};
use super::syntax::{Fact, Map, Operator, Side};
use crate::eval::features::ONE;
use crate::eval::tables::{FULL_PHASE, phase};
use crate::eval::view::{View, above_and_below, beside, count};

/// No term is larger, either way.
const MAX_TERM: f32 = 10_000.0;
const COLORS: [Color; 2] = [Color::Black, Color::White];

/// A set for each side, Black's first.
type Both<G> = [Bitboard<G>; 2];

type Sets<G> = SmallVec<[Both<G>; 96]>;

#[derive(Default)]
struct Attacks<G: Geometry> {
    by_kind: [G::PerKind<Bitboard<G>>; 2],
    once: Both<G>,
    twice: Both<G>,
}

struct Machine<'a, G: Geometry> {
    program: &'a Program,
    board: &'a Board<G>,
    /// Every square that a piece can stand on.
    squares: Bitboard<G>,
    attacks: Attacks<G>,
    sets: &'a mut [Both<G>],
}

/// An expression's value for Black and for White. A closure would not be compiled for the caller's instructions.
macro_rules! each {
    (|$color:ident| $value:expr) => {
        [
            {
                let $color = Color::Black;
                $value
            },
            {
                let $color = Color::White;
                $value
            },
        ]
    };
}

#[inline(always)]
fn whose(side: Side, color: Color) -> Color {
    if side == Side::Own { color } else { !color }
}

/// A set with all that is one king step from it.
#[inline(always)]
fn widened<G: Geometry>(set: Bitboard<G>) -> Bitboard<G> {
    let row = set | beside(set);
    row | above_and_below(row)
}

impl<'a, G: Geometry> Machine<'a, G> {
    #[inline(always)]
    fn new(program: &'a Program, board: &'a Board<G>, sets: &'a mut Sets<G>) -> Machine<'a, G> {
        sets.resize(program.sets.len(), [Bitboard::EMPTY; 2]);
        Machine { program, board, squares: !board.walls(), attacks: Attacks::default(), sets }
    }

    #[inline(always)]
    fn work_out_sets(&mut self) {
        if self.program.maps_attacks {
            self.map_attacks();
        }
        for (place, step) in self.program.sets.iter().enumerate() {
            let [black, white] = self.set(step);
            self.sets[place] = [black & self.squares, white & self.squares];
        }
    }

    #[inline(always)]
    fn map_attacks(&mut self) {
        let board = self.board;
        let occupied = board.occupied();
        for color in COLORS {
            let [west, east] = board.pawn_attacks(color);
            let (mut once, mut twice) = (west | east, west & east);
            let by_kind = self.attacks.by_kind[color as usize].as_mut();
            by_kind[Kind::PAWN.index()] = once;

            for kind in board.kinds().without(Kind::PAWN).iter() {
                for square in board.pieces(color, kind) {
                    let strikes = board.strikes(color, kind, square, occupied);
                    by_kind[kind.index()] |= strikes;
                    twice |= once & strikes;
                    once |= strikes;
                }
            }
            self.attacks.once[color as usize] = once;
            self.attacks.twice[color as usize] = twice;
        }
    }

    #[inline(always)]
    fn read(&self, operand: Operand) -> Both<G> {
        let flip = if operand.is_inverted { self.squares } else { Bitboard::EMPTY };
        let [black, white] = self.sets[operand.step as usize];
        [black ^ flip, white ^ flip]
    }

    #[inline(always)]
    fn both(&self, a: Operand, b: Operand) -> Both<G> {
        let (a, b) = (self.read(a), self.read(b));
        [a[0] & b[0], a[1] & b[1]]
    }

    #[inline(always)]
    fn set(&self, step: &SetStep) -> Both<G> {
        let board = self.board;
        let of = |operand: Operand, color: Color| self.read(operand)[color as usize];
        match *step {
            SetStep::And(a, b) => self.both(a, b),
            SetStep::Army(side) => each!(|color| board.side(whose(side, color))),
            SetStep::Pieces(side, kinds) => {
                let pieces = board.by_kinds(kinds);
                each!(|color| pieces & board.side(whose(side, color)))
            }
            SetStep::ArmyAttacks(side) => each!(|color| self.attacks.once[whose(side, color) as usize]),
            SetStep::ArmyAttacksTwice(side) => each!(|color| self.attacks.twice[whose(side, color) as usize]),
            SetStep::KindAttacks(side, kinds) => each!(|color| {
                let by_kind = self.attacks.by_kind[whose(side, color) as usize].as_ref();
                kinds.iter().fold(Bitboard::EMPTY, |all, kind| all | by_kind[kind.index()])
            }),
            SetStep::Zone(zone) => {
                each!(|color| Bitboard(G::narrow(self.program.zones[zone as usize][color as usize])))
            }
            SetStep::Empty => [!board.occupied(); 2],
            SetStep::Map(map, set) => each!(|color| self.mapped(map, of(set, color), color)),
            SetStep::Near(set, steps) => each!(|color| (0..steps).fold(of(set, color), |near, _| widened(near))),
            SetStep::Reach(side, kinds, set) => each!(|color| self.reach(whose(side, color), kinds, of(set, color))),
            SetStep::Between(a, b) => each!(|color| between(of(a, color), of(b, color))),
        }
    }

    #[inline(always)]
    fn mapped(&self, map: Map, set: Bitboard<G>, color: Color) -> Bitboard<G> {
        let up = || facing(self.program.variant, color);
        match map {
            Map::Attacks => self.attacked_from(set)[0],
            Map::AttacksTwice => self.attacked_from(set)[1],
            Map::Files => G::files_of(set),
            Map::Ahead => set.forward(up()).fill(up()),
            Map::Behind => set.forward(!up()).fill(!up()),
            Map::Forward => set.forward(up()),
            Map::Backward => set.forward(!up()),
            Map::Beside => beside(set),
            Map::Single if set.more_than_one() => Bitboard::EMPTY,
            Map::Single => set,
        }
    }

    /// What the pieces on some squares attack once, and twice.
    #[inline(always)]
    fn attacked_from(&self, set: Bitboard<G>) -> [Bitboard<G>; 2] {
        let board = self.board;
        let [mut once, mut twice] = [Bitboard::EMPTY; 2];
        for square in set & board.all_pieces() {
            let Some((color, kind)) = board.piece_at(square) else { continue };
            let strikes = board.strikes(color, kind, square, board.occupied());
            twice |= once & strikes;
            once |= strikes;
        }
        [once, twice]
    }

    #[inline(always)]
    fn reach(&self, color: Color, kinds: Kinds, targets: Bitboard<G>) -> Bitboard<G> {
        let mut sources = Bitboard::EMPTY;
        for target in targets {
            for kind in kinds.iter() {
                sources |= self.board.unblocked_attacking_squares(color, kind, target);
            }
        }
        sources
    }

    /// The pseudo-legal moves of the pieces on some squares, without castling, en passant or drops.
    #[inline(always)]
    fn moves(&self, set: Bitboard<G>) -> i32 {
        let board = self.board;
        let mut moves = 0;
        for square in set & board.all_pieces() {
            let Some((color, kind)) = board.piece_at(square) else { continue };
            let strikes = board.strikes(color, kind, square, board.occupied());
            let steps = match board.fairy() {
                _ if kind == Kind::PAWN => self.pushes(color, square),
                Some(board) => board.steps(color, kind, square.cast(), strikes.cast()).cast(),
                None => strikes & !board.occupied(),
            };
            moves += count(steps | (strikes & board.side(!color)));
        }
        moves
    }

    fn pushes(&self, color: Color, pawn: Square<G>) -> Bitboard<G> {
        let board = self.board;
        let second_rank = Bitboard::rank(board.shape().relative_rank(color, 1));
        let home = if G::IS_FAIRY { board.variant().double_step_zone(color) } else { second_rank };
        let step = Bitboard::from(pawn).forward(color) & !board.occupied();
        if home.contains(pawn) { step | (step.forward(color) & !board.occupied()) } else { step }
    }

    #[inline(always)]
    fn numbers(&self) -> SmallVec<[[f32; 2]; 64]> {
        let mut numbers = SmallVec::from_elem([0.0; 2], self.program.numbers.len());
        let done = numbers.as_mut_slice();
        for (place, step) in self.program.numbers.iter().enumerate() {
            done[place] = self.number(step, done);
        }
        numbers
    }

    #[inline(always)]
    fn number(&self, step: &NumberStep, earlier: &[[f32; 2]]) -> [f32; 2] {
        let board = self.board;
        let of = |operand: Operand, color: Color| self.read(operand)[color as usize];
        let held = |side: Side, color: Color, kind: Kind| i32::from(board.pocket(whose(side, color), kind));
        let in_pawns = |value: i32| value as f32 / ONE as f32;
        match *step {
            NumberStep::Count(a, b) => {
                let [black, white] = self.both(a, b);
                [count(black) as f32, count(white) as f32]
            }
            NumberStep::Value(set) => {
                each!(|color| in_pawns(View::new(board, false).value(of(set, color) & board.all_pieces())))
            }
            NumberStep::Moves(set) => each!(|color| self.moves(of(set, color)) as f32),
            NumberStep::Distance(a, b) => each!(|color| distance(of(a, color), of(b, color)) as f32),
            NumberStep::Pocket(side, kinds) => {
                each!(|color| kinds.iter().map(|kind| held(side, color, kind)).sum::<i32>() as f32)
            }
            NumberStep::PocketValue(side, kinds) => each!(|color| {
                let view = View::new(board, false);
                in_pawns(kinds.iter().map(|kind| view.value_of(kind) * held(side, color, kind)).sum())
            }),
            NumberStep::Constant(constant) => [constant; 2],
            NumberStep::Fact(Fact::ChecksGiven) => each!(|color| board.checks_given(color).into()),
            NumberStep::Fact(Fact::Phase) => [phase(board) as f32 / FULL_PHASE as f32; 2],
            NumberStep::Fact(Fact::ToMove) => each!(|color| f32::from(color == board.turn())),
            NumberStep::Operation(operator, a, b) => each!(|color| {
                operate(operator, earlier[a as usize][color as usize], earlier[b as usize][color as usize])
            }),
        }
    }
}

#[inline(always)]
fn operate(operator: Operator, a: f32, b: f32) -> f32 {
    let result = match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::Divide if b == 0.0 => 0.0,
        Operator::Divide => a / b,
        Operator::Min => a.min(b),
        Operator::Max => a.max(b),
    };
    result.clamp(-MAX_TERM, MAX_TERM)
}

/// The squares strictly between one of `a` and one of `b`, where those share a file, a rank or a diagonal.
fn between<G: Geometry>(a: Bitboard<G>, b: Bitboard<G>) -> Bitboard<G> {
    let mut squares = Bitboard::EMPTY;
    for from in a {
        for to in b {
            squares |= G::between(from, to);
        }
    }
    squares
}

fn distance<G: Geometry>(mut a: Bitboard<G>, b: Bitboard<G>) -> i32 {
    let mut steps = 0;
    while a.any() && b.any() && a.is_disjoint(b) {
        a = widened(a);
        steps += 1;
    }
    steps
}

impl Program {
    /// Gives `take` the place of each expression, and its term for Black and for White.
    #[inline(always)]
    fn terms_on<G: Geometry>(&self, board: &Board<G>, mut take: impl FnMut(usize, [f32; 2])) {
        let mut sets = Sets::new();
        let mut machine = Machine::new(self, board, &mut sets);
        machine.work_out_sets();
        let numbers = machine.numbers();
        for (place, &result) in self.results.iter().enumerate() {
            take(place, numbers[result as usize]);
        }
    }

    /// The sum of each expression's term for White less that for Black, times its weights.
    #[inline(never)]
    pub(crate) fn weighted_sum<G: Geometry>(&self, board: &Board<G>, weights: &[[f32; 2]]) -> [f32; 2] {
        #[inline(always)]
        fn anywhere<G: Geometry>(program: &Program, board: &Board<G>, weights: &[[f32; 2]]) -> [f32; 2] {
            let mut sum = [0.0; 2];
            program.terms_on(board, |place, [black, white]| {
                sum = [sum[0] + weights[place][0] * (white - black), sum[1] + weights[place][1] * (white - black)];
            });
            sum
        }

        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2") && is_x86_feature_detected!("popcnt") {
            #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
            fn fast<G: Geometry>(program: &Program, board: &Board<G>, weights: &[[f32; 2]]) -> [f32; 2] {
                anywhere(program, board, weights)
            }
            // SAFETY: the processor has the instructions that the function is compiled for; BMI2 never comes without BMI1.
            return unsafe { fast(self, board, weights) };
        }
        anywhere(self, board, weights)
    }

    /// Gives `take` each expression's terms for Black and for White.
    #[inline(never)]
    pub(crate) fn each_term<G: Geometry>(&self, board: &Board<G>, take: &mut dyn FnMut([f32; 2])) {
        self.terms_on(board, |_, both| take(both));
    }

    /// Each expression's term for Black and for White, in a position of its variant.
    pub fn terms(&self, position: &Position) -> Vec<[f32; 2]> {
        let mut terms = Vec::with_capacity(self.results.len());
        if !self.is_empty() {
            with_board!(position, |board| self.each_term(board, &mut |both| terms.push(both)));
        }
        terms
    }

    /// Gives `take` the squares of each expression that is one count, for Black and for White, as bits of the variant's
    /// geometry. Any other expression gives as many squares as its term, as far as the board has them.
    pub fn counted_squares(&self, position: &Position, mut take: impl FnMut([u128; 2])) {
        with_board!(position, |board| {
            let mut sets = Sets::new();
            let mut machine = Machine::new(self, board, &mut sets);
            machine.work_out_sets();
            let numbers = machine.numbers();
            for &result in &self.results {
                take(match self.numbers[result as usize] {
                    NumberStep::Count(a, b) => machine.both(a, b).map(Bitboard::bits),
                    _ => numbers[result as usize].map(|term| {
                        machine.squares.into_iter().take(term.round() as usize).collect::<Bitboard<_>>().bits()
                    }),
                });
            }
        })
    }

    /// For each count, value and moves in its expressions, the squares that are measured for Black and for White, as bits
    /// of the variant's geometry.
    pub fn measured_squares(&self, position: &Position) -> Vec<[u128; 2]> {
        with_board!(position, |board| {
            let mut sets = Sets::new();
            let mut machine = Machine::new(self, board, &mut sets);
            machine.work_out_sets();
            let measured = self.numbers.iter().filter_map(|step| match *step {
                NumberStep::Count(a, b) => Some(machine.both(a, b)),
                NumberStep::Value(set) | NumberStep::Moves(set) => {
                    Some(machine.read(set).map(|set| set & board.all_pieces()))
                }
                NumberStep::Distance(a, b) => {
                    Some(each!(|color| (machine.read(a)[color as usize]) | machine.read(b)[color as usize]))
                }
                _ => None,
            });
            measured.map(|both| both.map(Bitboard::bits)).collect()
        })
    }
}
