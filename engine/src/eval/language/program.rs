//! Expressions compiled for one variant, as a list of steps in which each set and number is worked out once.

use assay_common::text;
use assay_rules::board::{Kind, Kinds, PieceType};
use assay_rules::{Color, Role, Variant};

use super::syntax::{ExpressionError, Fact, Map, Measure, Number, Operator, Pieces, Set, Side, Zone};

/// What stands before an orthodox piece's name, for all the pieces that move most like it.
pub(super) const LIKE: &str = "like_";

/// The result of an earlier step, or the rest of the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Operand {
    pub(super) step: u32,
    pub(super) is_inverted: bool,
}

impl std::ops::Not for Operand {
    type Output = Operand;

    fn not(self) -> Operand {
        Operand { is_inverted: !self.is_inverted, ..self }
    }
}

/// A step gives its set for both sides at once, Black's first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum SetStep {
    And(Operand, Operand),
    /// All of a side's pieces.
    Army(Side),
    Pieces(Side, Kinds),
    /// These three are read from one map of attacks.
    ArmyAttacks(Side),
    ArmyAttacksTwice(Side),
    KindAttacks(Side, Kinds),
    /// A place in [`Program::zones`].
    Zone(u32),
    Empty,
    Map(Map, Operand),
    Near(Operand, u8),
    Reach(Side, Kinds, Operand),
    Between(Operand, Operand),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum NumberStep {
    /// The squares that are in both sets.
    Count(Operand, Operand),
    Value(Operand),
    Moves(Operand),
    Distance(Operand, Operand),
    Pocket(Side, Kinds),
    PocketValue(Side, Kinds),
    Constant(f32),
    Fact(Fact),
    Operation(Operator, u32, u32),
}

/// Some expressions, compiled for a variant.
#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    pub(super) variant: &'static Variant,
    pub(super) sets: Vec<SetStep>,
    pub(super) numbers: Vec<NumberStep>,
    /// Fixed squares for each side, as bits of the variant's geometry.
    pub(super) zones: Vec<[u128; 2]>,
    /// The number step of each expression.
    pub(super) results: Vec<u32>,
    pub(super) maps_attacks: bool,
}

type Compiled<T> = Result<T, ExpressionError>;

/// The place of a step in a list, to which it is added if it is new.
fn place<T: PartialEq>(list: &mut Vec<T>, step: T) -> u32 {
    let place = list.iter().position(|known| *known == step).unwrap_or(list.len());
    if place == list.len() {
        list.push(step);
    }
    place as u32
}

/// The pieces that a name stands for.
pub(super) fn pieces_named(variant: &Variant, name: &str) -> Option<Vec<&'static PieceType>> {
    let small = name.to_ascii_lowercase();
    let orthodox = |name: &str| Variant::standard().pieces().find(|piece| piece.name == name).map(|piece| piece.like);
    if let Some(role) = small.strip_prefix(LIKE).and_then(orthodox) {
        let is_like = |piece: &&PieceType| match role {
            Role::King => piece.kind == Kind::KING,
            _ => piece.like == role,
        };
        return Some(variant.pieces().filter(is_like).collect());
    }

    let named = variant.pieces().find(|piece| text::same_name(piece.name, name) || small == piece.letter.to_string());
    let called = || variant.pieces().find(|piece| text::same_name(piece.noun, name));
    let stand_in = || variant.pieces().find(|piece| small == "king" && piece.kind == Kind::KING);
    named.or_else(called).or_else(stand_in).map(|piece| vec![piece])
}

impl Program {
    pub(crate) fn empty(variant: &'static Variant) -> Program {
        let (sets, numbers, zones, results) = Default::default();
        Program { variant, sets, numbers, zones, results, maps_attacks: false }
    }

    pub fn is_empty(&self) -> bool {
        self.results.is_empty()
    }

    pub(super) fn add(&mut self, expression: &Number) -> Compiled<()> {
        let result = self.number(expression)?;
        self.results.push(result);
        Ok(())
    }

    fn number(&mut self, number: &Number) -> Compiled<u32> {
        let step = match number {
            Number::Constant(constant) => NumberStep::Constant(*constant),
            Number::Fact(fact) => NumberStep::Fact(*fact),
            Number::Measure(Measure::Count, Set::And(both)) => {
                NumberStep::Count(self.set(&both[0])?, self.set(&both[1])?)
            }
            Number::Measure(measure, set) => match (measure, self.set(set)?) {
                (Measure::Count, set) => NumberStep::Count(set, set),
                (Measure::Value, set) => NumberStep::Value(set),
                (Measure::Moves, set) => NumberStep::Moves(set),
            },
            Number::Distance([a, b]) => NumberStep::Distance(self.set(a)?, self.set(b)?),
            Number::Pocket(pieces) => NumberStep::Pocket(pieces.side, self.kinds(pieces)?),
            Number::PocketValue(pieces) => NumberStep::PocketValue(pieces.side, self.kinds(pieces)?),
            Number::Operation(operator, both) => {
                NumberStep::Operation(*operator, self.number(&both[0])?, self.number(&both[1])?)
            }
        };
        Ok(place(&mut self.numbers, step))
    }

    fn step(&mut self, step: SetStep) -> Operand {
        self.maps_attacks |=
            matches!(step, SetStep::ArmyAttacks(_) | SetStep::ArmyAttacksTwice(_) | SetStep::KindAttacks(..));
        Operand { step: place(&mut self.sets, step), is_inverted: false }
    }

    fn and(&mut self, a: Operand, b: Operand) -> Operand {
        self.step(SetStep::And(a.min(b), a.max(b)))
    }

    fn set(&mut self, set: &Set) -> Compiled<Operand> {
        let step = match set {
            Set::Not(inner) => return Ok(!self.set(inner)?),
            Set::And(both) => {
                let [a, b] = [self.set(&both[0])?, self.set(&both[1])?];
                return Ok(self.and(a, b));
            }
            Set::Or(both) => {
                let [a, b] = [self.set(&both[0])?, self.set(&both[1])?];
                return Ok(!self.and(!a, !b));
            }
            Set::Pieces(Pieces { side, name: None, .. }) => SetStep::Army(*side),
            Set::Pieces(pieces) => SetStep::Pieces(pieces.side, self.kinds(pieces)?),
            Set::Map(map, inner) => match (map, &**inner) {
                (Map::Attacks, Set::Pieces(Pieces { side, name: None, .. })) => SetStep::ArmyAttacks(*side),
                (Map::AttacksTwice, Set::Pieces(Pieces { side, name: None, .. })) => SetStep::ArmyAttacksTwice(*side),
                (Map::Attacks, Set::Pieces(pieces)) => SetStep::KindAttacks(pieces.side, self.kinds(pieces)?),
                _ => SetStep::Map(*map, self.set(inner)?),
            },
            Set::Near(inner, steps) => SetStep::Near(self.set(inner)?, *steps),
            Set::Reach(pieces, inner) => SetStep::Reach(pieces.side, self.kinds(pieces)?, self.set(inner)?),
            Set::Between(both) => SetStep::Between(self.set(&both[0])?, self.set(&both[1])?),
            Set::Zone(Zone::Empty) => SetStep::Empty,
            Set::Zone(zone) => self.named_zone(*zone),
            Set::Ranks(ends, at) => {
                let [first, last] = [self.rank(ends[0], *at)?, self.rank(ends[1], *at)?];
                self.zone(|_, rank| (first.min(last)..=first.max(last)).contains(&rank))
            }
            Set::Files([first, last], at) => {
                self.check_file(*first.max(last), *at)?;
                self.zone(|file, _| (*first.min(last)..=*first.max(last)).contains(&file))
            }
            Set::Squares(squares, at) => {
                for &(file, rank) in squares {
                    self.check_file(file, *at)?;
                    self.rank(rank as i8 + 1, *at)?;
                }
                self.zone(|file, rank| squares.contains(&(file, rank)))
            }
            Set::Region(pieces) => {
                let kinds = self.kinds(pieces)?;
                let variant = self.variant;
                let of = |color| kinds.iter().fold(0, |bits, kind| bits | variant.region_bits(color, kind));
                self.fixed(|color| of(if pieces.side == Side::Own { color } else { !color }))
            }
        };
        Ok(self.step(step))
    }

    fn kinds(&self, pieces: &Pieces) -> Compiled<Kinds> {
        let all = self.variant.pieces();
        let Some(name) = &pieces.name else { return Ok(all.map(|piece| piece.kind).collect()) };
        let named = pieces_named(self.variant, name).ok_or_else(|| {
            let unknown = text::unknown("piece", name, all.map(|piece| piece.noun));
            ExpressionError { at: pieces.at, problem: format!("in {}, {unknown}", self.variant.name()) }
        })?;
        Ok(named.iter().map(|piece| piece.kind).collect())
    }

    /// A rank from 0.
    fn rank(&self, written: i8, at: usize) -> Compiled<u8> {
        let ranks = self.variant.shape().ranks;
        if written.unsigned_abs() > ranks {
            return Err(ExpressionError {
                at,
                problem: format!("the board of {} has {ranks} ranks", self.variant.name()),
            });
        }
        Ok(if written > 0 { written as u8 - 1 } else { ranks - written.unsigned_abs() })
    }

    fn check_file(&self, file: u8, at: usize) -> Compiled<()> {
        let files = self.variant.shape().files;
        if file >= files {
            return Err(ExpressionError {
                at,
                problem: format!("the board of {} has {files} files", self.variant.name()),
            });
        }
        Ok(())
    }

    fn fixed(&mut self, bits: impl Fn(Color) -> u128) -> SetStep {
        SetStep::Zone(place(&mut self.zones, [bits(Color::Black), bits(Color::White)]))
    }

    /// The squares whose file, and whose rank from a side's own end, pass a test.
    fn zone(&mut self, is_in: impl Fn(u8, u8) -> bool) -> SetStep {
        let variant = self.variant;
        let shape = variant.shape();
        self.fixed(|color| shape.bits(|file, rank| is_in(file, shape.relative_rank(facing(variant, color), rank))))
    }

    fn named_zone(&mut self, zone: Zone) -> SetStep {
        let variant = self.variant;
        let (files, ranks) = (variant.shape().files, variant.shape().ranks);
        let is_middle = |place: u8, size: u8| place == (size - 1) / 2 || place == size / 2;
        match zone {
            Zone::Board | Zone::Empty => self.zone(|_, _| true),
            Zone::Centre => self.zone(|file, rank| is_middle(file, files) && is_middle(rank, ranks)),
            Zone::Edge => self.zone(|file, rank| file == 0 || rank == 0 || file + 1 == files || rank + 1 == ranks),
            Zone::OwnHalf => self.zone(|_, rank| rank < ranks / 2),
            Zone::EnemyHalf => self.zone(|_, rank| rank >= ranks.div_ceil(2)),
            Zone::Light => self.zone(|file, rank| (file + rank) % 2 == 1),
            Zone::Promotion => self.fixed(|color| variant.promotion_bits(color)),
            Zone::Goal => self.fixed(|color| variant.goal_bits(color)),
        }
    }
}

/// The colour whose way up the board a side goes. In a race both go White's.
pub(super) fn facing(variant: &Variant, color: Color) -> Color {
    if variant.is_race() { Color::White } else { color }
}
