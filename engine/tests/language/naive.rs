//! Random expressions, each with its value by a slow evaluator that looks at one square at a time.

use std::collections::BTreeSet;

use assay_common::Rng;
use assay_rules::board::{Board, Geometry, Square};
use assay_rules::{Color, Variant};

type Squares = BTreeSet<(i32, i32)>;

/// It draws an expression and works out its value for one side in the same pass. The draws do not depend on the position.
pub(crate) struct Naive<'a, G: Geometry> {
    pub(crate) board: &'a Board<G>,
    pub(crate) us: Color,
    pub(crate) rng: Rng,
}

fn steps(a: (i32, i32), b: (i32, i32)) -> i32 {
    (a.0 - b.0).abs().max((a.1 - b.1).abs())
}

fn at<G: Geometry>((file, rank): (i32, i32)) -> Square<G> {
    Square::at(file as u8, rank as u8)
}

impl<G: Geometry> Naive<'_, G> {
    fn variant(&self) -> &'static Variant {
        self.board.variant()
    }

    fn pieces(&self) -> Vec<&'static assay_rules::board::PieceType> {
        self.variant().pieces().filter(|piece| piece.name != "pawn" || self.variant().has_pawns()).collect()
    }

    fn such(&self, is_in: impl Fn((i32, i32)) -> bool) -> Squares {
        self.variant()
            .shape()
            .coordinates()
            .map(|(file, rank)| (file.into(), rank.into()))
            .filter(|&square| is_in(square))
            .collect()
    }

    /// From 1, and from the side's own end.
    fn rank_of(&self, square: (i32, i32)) -> i32 {
        let is_upwards = self.us.is_white() || self.variant().is_race();
        if is_upwards { square.1 + 1 } else { i32::from(self.variant().shape().ranks) - square.1 }
    }

    fn attackers(&self, from: &Squares, target: (i32, i32)) -> usize {
        let attacks = |&&from: &&(i32, i32)| {
            let piece = self.board.piece_at(at(from));
            piece.is_some_and(|(color, kind)| {
                self.board.strikes(color, kind, at(from), self.board.occupied()).contains(at(target))
            })
        };
        from.iter().filter(attacks).count()
    }

    fn leaf(&mut self) -> (String, Squares) {
        let pieces = self.pieces();
        let piece = pieces[self.rng.below(pieces.len())];
        let (side, color) = [("own", self.us), ("enemy", !self.us)][self.rng.below(2)];
        let [a, b] = [(); 2].map(|()| 1 + self.rng.below(5) as i32);
        let letter = char::from(b'a' + a as u8 - 1);
        let on = |square| self.board.piece_at(at(square));

        match self.rng.below(8) {
            0 | 1 => (side.into(), self.such(|square| on(square).is_some_and(|found| found.0 == color))),
            2 => (format!("{side}.{}", piece.name), self.such(|square| on(square) == Some((color, piece.kind)))),
            3 => (format!("{side}.{}", piece.letter), self.such(|square| on(square) == Some((color, piece.kind)))),
            4 => ("empty".into(), self.such(|square| on(square).is_none())),
            5 => (format!("rank({a}..{b})"), self.such(|square| (a.min(b)..=a.max(b)).contains(&self.rank_of(square)))),
            6 => (format!("file({letter})"), self.such(|square| square.0 + 1 == a)),
            _ => (
                format!("squares({letter}{b} a1)"),
                self.such(|square| [(a, b), (1, 1)].contains(&(square.0 + 1, self.rank_of(square)))),
            ),
        }
    }

    fn set(&mut self, depth: u32) -> (String, Squares) {
        if depth == 0 {
            return self.leaf();
        }

        let depths = [(); 2].map(|()| self.rng.below(depth as usize) as u32);
        let [(a, left), (b, right)] = depths.map(|depth| self.set(depth));
        let pieces = self.pieces();
        let piece = pieces[self.rng.below(pieces.len())];
        let radius = self.rng.below(4) as i32;
        let choice = self.rng.below(10);

        let related = |holds: &dyn Fn((i32, i32), (i32, i32)) -> bool| {
            self.such(|square| left.iter().any(|&member| holds(square, member)))
        };
        let would_attack = |from, target| {
            self.board.strikes(self.us, piece.kind, at(from), self.board.occupied()).contains(at(target))
        };
        match choice {
            0 => (format!("({a} & {b})"), &left & &right),
            1 => (format!("({a} | {b})"), &left | &right),
            2 => (format!("~{a}"), self.such(|square| !left.contains(&square))),
            3 => (format!("attacks({a})"), self.such(|square| self.attackers(&left, square) > 0)),
            4 => (format!("attacks2({a})"), self.such(|square| self.attackers(&left, square) > 1)),
            5 => (format!("near({a}, {radius})"), related(&|square, member| steps(square, member) <= radius)),
            6 => (format!("files({a})"), related(&|square, member| square.0 == member.0)),
            7 => (
                format!("ahead({a})"),
                related(&|square, member| square.0 == member.0 && self.rank_of(square) > self.rank_of(member)),
            ),
            8 => {
                (format!("beside({a})"), related(&|square, member| square.1 == member.1 && steps(square, member) == 1))
            }
            _ => (format!("reach({}, {a})", piece.name), related(&would_attack)),
        }
    }

    pub(crate) fn number(&mut self, depth: u32) -> (String, f32) {
        if depth > 0 {
            let [(a, left), (b, right)] = [(); 2].map(|()| self.number(depth - 1));
            return match self.rng.below(5) {
                0 => (format!("({a} + {b})"), left + right),
                1 => (format!("({a} - {b})"), left - right),
                2 => (format!("{a} * {b}"), left * right),
                3 => (format!("min({a}, {b})"), left.min(right)),
                _ => (format!("max({a}, -{b})"), left.max(-right)),
            };
        }

        let [(a, left), (b, right)] = [(); 2].map(|()| self.set(3));
        let pawns = |&square: &(i32, i32)| {
            self.board.kind_at(at(square)).map_or(0.0, |kind| self.board.piece(kind).value as f32 / 100.0)
        };
        let distances = left.iter().flat_map(|&from| right.iter().map(move |&to| steps(from, to)));
        let values = [
            (format!("count({a})"), left.len() as f32),
            (format!("count({a} & {b})"), (&left & &right).len() as f32),
            (format!("value({a})"), left.iter().map(pawns).sum()),
            (format!("distance({a}, {b})"), distances.min().unwrap_or(0) as f32),
            ("to_move".into(), f32::from(self.board.turn() == self.us)),
        ];
        values[self.rng.below(values.len())].clone()
    }
}
