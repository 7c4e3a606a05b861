//! Where fairy pieces go. Leaps, lame leaps, slides and hops along lines are looked up in tables; the rest is walked.

use std::collections::HashSet;
use std::sync::{LazyLock, Mutex, PoisonError};

use crate::Color;
use crate::board::{Bitboard, Board, Fairy, Kind, Shape, Square};
use crate::pieces::{Gait, Stride};
use crate::variant::Region;

/// Some squares for each square.
pub(super) type Table = [u128; 128];

/// The one copy of a table. Pieces that share moves then share cache lines, and variants share memory.
pub(super) fn shared(table: Table) -> &'static Table {
    static TABLES: LazyLock<Mutex<HashSet<&'static Table>>> = LazyLock::new(Mutex::default);
    let mut tables = TABLES.lock().unwrap_or_else(PoisonError::into_inner);
    let kept = tables.get(&table).copied().unwrap_or_else(|| Box::leak(table.into()));
    tables.insert(kept);
    kept
}

#[inline(always)]
pub(super) fn row<F: Fairy>(table: &Table, square: Square<F>) -> Bitboard<F> {
    Region(table[square.index()]).on()
}

impl Stride {
    fn is_along_a_line(&self) -> bool {
        self.across.abs() <= 1 && self.up.abs() <= 1
    }

    fn is_slide(&self) -> bool {
        self.gait == Gait::Ride && self.is_along_a_line()
    }

    fn is_line_hop(&self) -> bool {
        self.gait == Gait::Hop && self.is_along_a_line()
    }

    fn is_plain(&self) -> bool {
        self.gait == Gait::Leap || self.is_slide()
    }

    fn is_walked(&self) -> bool {
        !self.is_plain() && !self.is_line_hop() && self.gait != Gait::Lame
    }

    /// Black's moves are White's with the board turned round.
    fn of(self, color: Color) -> Stride {
        color.fold_wb(self, Stride { across: -self.across, up: -self.up, ..self })
    }

    /// The squares that it repeats onto, up to the edge or the end of its range.
    fn path<F: Fairy>(self, shape: Shape, from: Square<F>) -> impl Iterator<Item = Square<F>> {
        let times = if matches!(self.gait, Gait::Leap | Gait::Lame) { 1 } else { self.range };
        let step = move |&square: &Square<F>| shape.step(square, self.across, self.up);
        std::iter::successors(step(&from), step).take(times.into())
    }

    /// The squares on which a lame leap is blocked: it goes straight until the rest is a diagonal.
    fn way<F: Fairy>(self, from: Square<F>) -> Bitboard<F> {
        let mut way = Bitboard::EMPTY;
        let mut square = from;
        let [mut across, mut up] = [self.across, self.up].map(i32::from);
        while across.abs().max(up.abs()) > 1 {
            let sideways = if across.abs() >= up.abs() { across.signum() } else { 0 };
            let ahead = if up.abs() >= across.abs() { up.signum() } else { 0 };
            square = square.offset(sideways + ahead * i32::from(F::WIDTH));
            across -= sideways;
            up -= ahead;
            way = way.with(square);
        }
        way
    }

    fn ways<F: Fairy>(self, shape: Shape) -> &'static Table {
        let mut table = [0; 128];
        for (file, rank) in shape.coordinates() {
            let from = Square::<F>::at(file, rank);
            if self.path(shape, from).next().is_some() {
                table[from.index()] = Region::of(self.way(from)).0;
            }
        }
        shared(table)
    }

    /// Where it ends among these pieces. A hopper can neither pass nor take one of `barred`.
    fn walk<F: Fairy>(self, shape: Shape, from: Square<F>, occupied: Bitboard<F>, barred: Bitboard<F>) -> Bitboard<F> {
        let mut path = self.path(shape, from);
        if matches!(self.gait, Gait::Hop | Gait::Grasshop) {
            let hurdle = path.find(|&square| occupied.contains(square));
            if hurdle.is_none_or(|hurdle| barred.contains(hurdle)) {
                return Bitboard::EMPTY;
            }
        }

        let mut reach = Bitboard::EMPTY;
        for square in path {
            reach = reach.with(square);
            if occupied.contains(square) || self.gait == Gait::Grasshop {
                break;
            }
        }
        reach
    }
}

struct LameLeap {
    ends: &'static Table,
    ways: &'static Table,
}

/// Where one side's pieces of one kind go in one manner. The tables have the squares on an empty board.
pub(crate) struct Reach {
    pub(super) leaps: &'static Table,
    pub(super) slides: &'static Table,
    /// Whether some slides are diagonal, and some straight.
    lines: [bool; 2],
    /// Whether it has only those. The rest are its indirect moves.
    is_plain: bool,
    lame_leaps: Vec<LameLeap>,
    hops: &'static Table,
    hop_lines: [bool; 2],
    /// The strides that no table settles.
    walked: Vec<Stride>,
    /// The squares that its indirect moves might reach.
    pub(super) indirect: &'static Table,
    /// The kind that its hops can neither pass nor take.
    barred: Option<Kind>,
}

/// How a kind of piece moves, before that is laid out on a board.
pub(crate) struct Movement {
    pub(crate) kind: Kind,
    pub(crate) strides: Vec<Stride>,
    /// Where each side's may go.
    pub(crate) region: [Region; 2],
    /// Before this rank of its own it only goes forward, as xiangqi's soldier does.
    pub(crate) river: u8,
    /// Its further strides, which must begin and end within a region.
    pub(crate) along_lines: (Vec<Stride>, Region),
    /// It neither hops over nor takes its own kind, like janggi's cannon.
    pub(crate) shuns_own_kind: bool,
}

impl Movement {
    fn reach<F: Fairy>(&self, shape: Shape, color: Color, is_wanted: impl Fn(&Stride) -> bool) -> Reach {
        let of_side = |strides: &[Stride]| {
            Vec::from_iter(strides.iter().copied().filter(&is_wanted).map(|stride| stride.of(color)))
        };
        let lines = self.along_lines.1;
        let usual = of_side(&self.strides);
        let strides = [usual.clone(), of_side(&self.along_lines.0)].concat();

        let table = |belongs: &dyn Fn(&Stride) -> bool| {
            let mut table = [0; 128];
            for (place, stride) in strides.iter().enumerate().filter(|(_, stride)| belongs(stride)) {
                for (file, rank) in shape.coordinates() {
                    let from = Square::<F>::at(file, rank);
                    let path = Region::of(stride.path(shape, from).collect()).0 & self.region[color as usize].0;
                    if place >= usual.len() {
                        table[from.index()] |= if shape.holds(lines, file, rank) { path & lines.0 } else { 0 };
                    } else if stride.across == 0 || shape.relative_rank(color, rank) >= self.river {
                        table[from.index()] |= path;
                    }
                }
            }
            shared(table)
        };

        let lines_of = |belongs: fn(&Stride) -> bool| {
            let has_some = |is_diagonal: bool| {
                strides.iter().any(|stride| belongs(stride) && (stride.across * stride.up != 0) == is_diagonal)
            };
            [has_some(true), has_some(false)]
        };
        let lame_leap = |lame: &Stride| LameLeap { ends: table(&|stride| stride == lame), ways: lame.ways::<F>(shape) };

        Reach {
            leaps: table(&|stride| stride.gait == Gait::Leap),
            slides: table(&Stride::is_slide),
            lines: lines_of(Stride::is_slide),
            is_plain: strides.iter().all(Stride::is_plain),
            lame_leaps: strides.iter().filter(|stride| stride.gait == Gait::Lame).map(lame_leap).collect(),
            hops: table(&Stride::is_line_hop),
            hop_lines: lines_of(Stride::is_line_hop),
            walked: strides.iter().copied().filter(Stride::is_walked).collect(),
            indirect: table(&|stride| !stride.is_plain()),
            barred: self.shuns_own_kind.then_some(self.kind),
        }
    }
}

/// All that one kind of piece can do. Whatever is given for each side has Black's first.
pub(crate) struct Powers {
    strides: Vec<Stride>,
    pub(crate) region: [Region; 2],
    pub(crate) river: u8,
    pub(crate) strikes: [Reach; 2],
    /// Its moves to empty squares, unless they are the same as its captures.
    pub(crate) steps: Option<[Reach; 2]>,
    /// Its further moves from where pawns step twice.
    pub(crate) first_steps: Option<[Reach; 2]>,
    /// Whether it goes to empty squares just as it captures.
    pub(super) is_uniform: bool,
    pub(crate) promotes_to: Option<Kind>,
    /// No piece promotes to this kind while a side has so many.
    pub(crate) limit: Option<u8>,
    /// Where it may not go, because it could never move on.
    pub(crate) stranded: [Region; 2],
    /// The targets on which a move may be other than one plain move.
    pub(crate) special_targets: [Region; 2],
}

impl Powers {
    /// The powers of a piece that has no promotion and may go wherever it can reach.
    pub(crate) fn new<F: Fairy>(movement: Movement, shape: Shape) -> Powers {
        let reach = |is_wanted: fn(&Stride) -> bool| {
            [Color::Black, Color::White].map(|color| movement.reach::<F>(shape, color, is_wanted))
        };
        let strikes = reach(|stride| stride.captures);
        let is_divergent = movement.strides.iter().any(|stride| !stride.is_initial && stride.moves != stride.captures);
        let has_first_steps = movement.strides.iter().any(|stride| stride.is_initial);

        Powers {
            steps: is_divergent.then(|| reach(|stride| stride.moves && !stride.is_initial)),
            first_steps: has_first_steps.then(|| reach(|stride| stride.is_initial)),
            strikes,
            is_uniform: !is_divergent && !has_first_steps,
            region: movement.region,
            river: movement.river,
            strides: movement.strides,
            promotes_to: None,
            limit: None,
            stranded: [Region::EMPTY; 2],
            special_targets: [Region::EMPTY; 2],
        }
    }

    /// Where it could go without capturing if nothing stood in its way, not even its region: usually, or at first.
    pub(crate) fn open_steps<F: Fairy>(
        &self,
        shape: Shape,
        color: Color,
        from: Square<F>,
        is_initial: bool,
    ) -> Bitboard<F> {
        let strides = self.strides.iter().filter(|stride| stride.moves && stride.is_initial == is_initial);
        strides.flat_map(|stride| stride.of(color).path(shape, from)).collect()
    }

    /// Whether all of its captures are leaps and slides.
    pub(crate) fn has_plain_captures(&self) -> bool {
        self.strikes[0].is_plain
    }

    pub(crate) fn has_like_wings(&self) -> bool {
        self.strides.iter().all(|&stride| self.strides.contains(&Stride { across: -stride.across, ..stride }))
    }

    pub(crate) fn strides(&self) -> &[Stride] {
        &self.strides
    }
}

impl<F: Fairy> Board<F> {
    /// The squares that a piece reaches from `from`, whoever stands on them.
    #[inline(always)]
    pub(crate) fn reach(&self, reach: &Reach, from: Square<F>, occupied: Bitboard<F>) -> Bitboard<F> {
        let mut tabled = row(reach.leaps, from);
        if reach.lines[0] {
            tabled |= F::bishop_attacks(from, occupied) & row(reach.slides, from);
        }

        if reach.lines[1] {
            tabled |= F::rook_attacks(from, occupied) & row(reach.slides, from);
        }

        if reach.is_plain { tabled } else { tabled | self.indirect_reach(reach, from, occupied) }
    }

    /// Where a piece might go or capture among any others: by leaps and indirect moves, and by slides.
    pub(crate) fn open_reach(&self, color: Color, kind: Kind, from: Square<F>) -> [Bitboard<F>; 2] {
        let powers = self.powers(kind);
        let is_at_home = self.variant.double_steps[color as usize].on().contains(from);
        let first_steps = powers.first_steps.as_ref().filter(|_| is_at_home);

        let mut squares = [Bitboard::EMPTY; 2];
        for reach in [Some(&powers.strikes), powers.steps.as_ref(), first_steps].into_iter().flatten() {
            let reach = &reach[color as usize];
            squares[0] |= row(reach.leaps, from) | row(reach.indirect, from);
            squares[1] |= row(reach.slides, from);
        }
        squares
    }

    pub(super) fn indirect_reach(&self, reach: &Reach, from: Square<F>, occupied: Bitboard<F>) -> Bitboard<F> {
        let barred = reach.barred.map_or(Bitboard::EMPTY, |kind| self.by_kind(kind) & occupied);
        let mut ends = Bitboard::EMPTY;
        for leap in &reach.lame_leaps {
            if row(leap.ways, from).is_disjoint(occupied) {
                ends |= row(leap.ends, from);
            }
        }

        // A hop ends where a slide would go on if its hurdle were gone.
        if reach.hop_lines[0] {
            let near = F::bishop_attacks(from, occupied);
            ends |= F::bishop_attacks(from, occupied & (!near | barred)) & !near & row(reach.hops, from);
        }
        if reach.hop_lines[1] {
            let near = F::rook_attacks(from, occupied);
            ends |= F::rook_attacks(from, occupied & (!near | barred)) & !near & row(reach.hops, from);
        }

        for stride in &reach.walked {
            ends |= stride.walk(self.shape(), from, occupied, barred) & row(reach.indirect, from);
        }
        ends & !barred
    }

    /// The empty squares that a piece can go to, given those that it attacks.
    #[inline(always)]
    pub fn steps(&self, color: Color, kind: Kind, from: Square<F>, strikes: Bitboard<F>) -> Bitboard<F> {
        let powers = self.powers(kind);
        (if powers.is_uniform { strikes } else { self.other_steps(color, powers, from, strikes) }) & !self.occupied()
    }

    fn other_steps(&self, color: Color, powers: &Powers, from: Square<F>, strikes: Bitboard<F>) -> Bitboard<F> {
        let occupied = self.occupied();
        let mut steps =
            powers.steps.as_ref().map_or(strikes, |steps| self.reach(&steps[color as usize], from, occupied));
        if let Some(first_steps) = &powers.first_steps
            && self.variant.double_steps[color as usize].on().contains(from)
        {
            steps |= self.reach(&first_steps[color as usize], from, occupied);
        }
        steps
    }
}
