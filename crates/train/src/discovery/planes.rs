//! Every atom's squares in many positions, laid out so that counting them is one run through memory.

use anyhow::Result;
use assay_engine::{Definition, Program};

use super::atoms::Atom;
use crate::Lessons;

/// Positions whose counts are made at a time.
const BLOCK: usize = 512;
/// Partial sums, so that the additions can be done side by side.
const LANES: usize = 16;

/// An atom, or the rest of the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Part {
    pub(super) atom: usize,
    pub(super) is_negated: bool,
}

/// One set in every position. Each word of the mover's squares has a list, and then each word of the other side's.
#[derive(Clone)]
pub(super) struct Plane(Vec<Vec<u64>>);

pub(super) struct Planes {
    atoms: Vec<Plane>,
    /// The whole board, for each list of a plane.
    board: Vec<u64>,
}

/// Declares a function that is compiled for each of some sets of instructions, and runs with the best that there is.
macro_rules! with_best_instructions {
    ($(#[$meta:meta])* $visibility:vis fn $name:ident($($argument:ident: $kind:ty),*) -> $result:ty $body:block) => {
        $(#[$meta])*
        $visibility fn $name($($argument: $kind),*) -> $result {
            #[inline(always)]
            fn anywhere($($argument: $kind),*) -> $result $body

            #[cfg(target_arch = "x86_64")]
            {
                #[target_feature(enable = "avx512f,avx512vl,avx512vpopcntdq")]
                fn widest($($argument: $kind),*) -> $result { anywhere($($argument),*) }
                #[target_feature(enable = "avx2,popcnt")]
                fn wide($($argument: $kind),*) -> $result { anywhere($($argument),*) }

                if is_x86_feature_detected!("avx512vpopcntdq") && is_x86_feature_detected!("avx512vl") {
                    // SAFETY: the processor has the instructions that the function is compiled for.
                    return unsafe { widest($($argument),*) };
                } else if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt") {
                    // SAFETY: the same.
                    return unsafe { wide($($argument),*) };
                }
            }
            anywhere($($argument),*)
        }
    };
}

with_best_instructions! {
    /// Adds `sign` times the squares that are in both lists to each count. `flip` turns the second list into its complement.
    fn count_both(counts: &mut [i32], a: &[u64], b: &[u64], flip: u64, sign: i32) -> () {
        for ((count, a), b) in counts.iter_mut().zip(a).zip(b) {
            *count = count.wrapping_add(sign.wrapping_mul((a & (b ^ flip)).count_ones() as i32));
        }
    }
}

with_best_instructions! {
    /// The sums of count × slope and of count² × weight, for a whole number of lanes.
    fn moments(counts: &[i32], slopes: &[f32], weights: &[f32]) -> [f32; 2] {
        let mut sums = [[0.0; LANES]; 2];
        let lists = counts.as_chunks::<LANES>().0.iter().zip(slopes.as_chunks::<LANES>().0).zip(weights.as_chunks::<LANES>().0);
        for ((counts, slopes), weights) in lists {
            for lane in 0..LANES {
                let count = counts[lane] as f32;
                sums[0][lane] += count * slopes[lane];
                sums[1][lane] += count * count * weights[lane];
            }
        }
        sums.map(|lanes| lanes.iter().sum())
    }
}

with_best_instructions! {
    pub(super) fn inner(a: &[f32], b: &[f32]) -> f64 {
        let mut sums = [0.0f32; LANES];
        let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
        for (a, b) in a.iter().zip(b) {
            for lane in 0..LANES {
                sums[lane] += a[lane] * b[lane];
            }
        }
        let rest = a_rest.iter().zip(b_rest).map(|(a, b)| a * b);
        sums.into_iter().chain(rest).map(f64::from).sum()
    }
}

with_best_instructions! {
    /// Takes a multiple of one list from another.
    pub(super) fn subtract(from: &mut [f32], times: f32, list: &[f32]) -> () {
        for (from, value) in from.iter_mut().zip(list) {
            *from -= times * value;
        }
    }
}

impl Planes {
    /// The bytes that one position takes.
    pub(super) fn bytes_for(atoms: usize, is_large: bool) -> usize {
        atoms * if is_large { 32 } else { 16 }
    }

    pub(super) fn of(lessons: &Lessons, atoms: &[Atom]) -> Result<Planes> {
        let shape = lessons.variant.shape();
        let words = if shape.is_large() { 2 } else { 1 };
        let word = |bits: u128, list: usize| (bits >> (64 * (list % words))) as u64;

        let mut definitions = Vec::new();
        for Atom { name, expression, condition, is_measure, .. } in atoms {
            let term = match condition {
                Some(_) => format!("{expression} * count(board)"),
                None if *is_measure => expression.clone(),
                None => format!("count({expression})"),
            };
            definitions.push(Definition::new(name, &term)?);
        }
        let program = Program::of(lessons.variant, &definitions)?;

        let mut planes = vec![Plane(vec![Vec::new(); 2 * words]); atoms.len()];
        lessons.each(0..lessons.games(), |lesson| {
            let us = lesson.position.turn();
            let mut planes = planes.iter_mut();
            program.counted_squares(lesson.position, |squares| {
                for (place, list) in planes.next().into_iter().flat_map(|plane| plane.0.iter_mut().enumerate()) {
                    list.push(word(squares[if place < words { us } else { !us } as usize], place));
                }
            });
        });

        let board = (0..2 * words).map(|list| word(shape.bits(|_, _| true), list)).collect();
        Ok(Planes { atoms: planes, board })
    }

    fn flip(&self, part: Part, list: usize) -> u64 {
        if part.is_negated { self.board[list] } else { 0 }
    }

    /// The squares that are in all of some parts.
    pub(super) fn meet(&self, parts: &[Part]) -> Plane {
        let positions = self.atoms[0].0[0].len();
        let mut lists = Vec::from_iter(self.board.iter().map(|&board| vec![board; positions]));
        for &part in parts {
            for (place, list) in lists.iter_mut().enumerate() {
                let flip = self.flip(part, place);
                for (word, other) in list.iter_mut().zip(&self.atoms[part.atom].0[place]) {
                    *word &= other ^ flip;
                }
            }
        }
        Plane(lists)
    }

    /// The mover's squares that are in a plane and in a part, less the other side's, for the positions from `first` on.
    fn count(&self, plane: &Plane, part: Part, first: usize, counts: &mut [i32]) {
        counts.fill(0);
        for (place, (a, b)) in plane.0.iter().zip(&self.atoms[part.atom].0).enumerate() {
            let sign = if 2 * place < plane.0.len() { 1 } else { -1 };
            count_both(counts, &a[first..], &b[first..], self.flip(part, place), sign);
        }
    }

    /// The raw value of the count of some parts, in every position.
    pub(super) fn raw_values(&self, parts: &[Part]) -> Vec<i32> {
        let plane = self.meet(&parts[1..]);
        let mut counts = vec![0; plane.0[0].len()];
        self.count(&plane, parts[0], 0, &mut counts);
        counts
    }

    /// For each part: how much of the error in the first positions the count of that part within a plane explains alone.
    pub(super) fn promises(&self, plane: &Plane, parts: &[Part], slopes: &[f32], weights: &[f32]) -> Vec<f64> {
        let mut sums = vec![[0.0f64; 2]; parts.len()];
        let mut counts = [0; BLOCK];
        for (block, (slopes, weights)) in slopes.chunks(BLOCK).zip(weights.chunks(BLOCK)).enumerate() {
            for (sums, &part) in sums.iter_mut().zip(parts) {
                let counts = &mut counts[..slopes.len()];
                self.count(plane, part, block * BLOCK, counts);
                let [slope, weight] = moments(counts, slopes, weights);
                *sums = [sums[0] + f64::from(slope), sums[1] + f64::from(weight)];
            }
        }
        sums.into_iter().map(|[slope, weight]| slope * slope / (weight + 1.0)).collect()
    }
}
