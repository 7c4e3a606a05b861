//! Solving with a sparse matrix of the rating fit, by conjugate gradients.
//!
//! Where players meet only their neighbours, an error would creep along the chain for thousands of steps. So each step
//! also solves exactly for classes of players who stand near each other.

use nalgebra::{Cholesky, DMatrix, Dyn};

use crate::sparse::{Sparse, add};

const CLASSES: usize = 256;
const MAX_STEPS: usize = 1000;

pub(crate) struct Solver<'a> {
    matrix: &'a Sparse<'a>,
    /// For each free parameter, its class and the inverse of its diagonal entry.
    free: Vec<Option<(usize, f64)>>,
    coarse: Option<Cholesky<f64, Dyn>>,
}

fn dots<const LANES: usize>(a: &[[f64; LANES]], b: &[[f64; LANES]]) -> [f64; LANES] {
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums
}

/// Sets each row of `target` to `keep` times itself and `take` times the row of `other`, lane by lane.
fn blend<const LANES: usize>(
    target: &mut [[f64; LANES]],
    keep: [f64; LANES],
    other: &[[f64; LANES]],
    take: [f64; LANES],
) {
    for (row, other) in target.iter_mut().zip(other) {
        *row = std::array::from_fn(|lane| keep[lane] * row[lane] + take[lane] * other[lane]);
    }
}

fn ratios<const LANES: usize>(above: [f64; LANES], below: [f64; LANES]) -> [f64; LANES] {
    std::array::from_fn(|lane| if below[lane] > 0.0 { above[lane] / below[lane] } else { 0.0 })
}

impl<'a> Solver<'a> {
    /// `order` has opponents near each other.
    pub(crate) fn new(matrix: &'a Sparse<'a>, order: &[u32], is_free: &[bool]) -> Solver<'a> {
        let class_size = order.len().div_ceil(CLASSES).max(1);
        let advantage_class = order.len().div_ceil(class_size);
        let mut classes = vec![advantage_class; is_free.len()];
        for (place, &player) in order.iter().enumerate() {
            classes[player as usize] = place / class_size;
        }

        let diagonal = matrix.diagonal();
        let free: Vec<_> =
            (0..is_free.len()).map(|index| is_free[index].then(|| (classes[index], 1.0 / diagonal[index]))).collect();
        let coarse = matrix.dense(advantage_class + 1, |index| Some(free[index]?.0));
        // The ridge serves the classes that have no free member.
        Solver { matrix, free, coarse: crate::dense::ridged(coarse, 1e-12).cholesky() }
    }

    fn precondition<const LANES: usize>(&self, residuals: &[[f64; LANES]]) -> Vec<[f64; LANES]> {
        let mut sums = vec![[0.0; LANES]; self.coarse.as_ref().map_or(CLASSES + 1, |coarse| coarse.l_dirty().nrows())];
        if let Some(coarse) = &self.coarse {
            for (free, row) in self.free.iter().zip(residuals) {
                free.inspect(|&(class, _)| add(&mut sums[class], row, 1.0));
            }
            let solved = coarse.solve(&DMatrix::from_row_slice(sums.len(), LANES, sums.as_flattened()));
            sums.as_flattened_mut().copy_from_slice(solved.transpose().as_slice());
        }

        let row = |(free, row): (&Option<(usize, f64)>, &[f64; LANES])| {
            free.map_or([0.0; LANES], |(class, inverse)| {
                std::array::from_fn(|lane| sums[class][lane] + inverse * row[lane])
            })
        };
        self.free.iter().zip(residuals).map(row).collect()
    }

    /// Solves for several right sides at once, until their residuals have shrunk to `tolerance`. The parameters that
    /// are not free stay 0.
    pub(crate) fn solve<const LANES: usize>(
        &self,
        mut residuals: Vec<[f64; LANES]>,
        tolerance: f64,
    ) -> Vec<[f64; LANES]> {
        let mut solution = vec![[0.0; LANES]; residuals.len()];
        let mut direction = self.precondition(&residuals);
        let mut sizes = dots(&residuals, &direction);
        let goal = sizes.iter().sum::<f64>() * tolerance * tolerance;

        for _ in 0..MAX_STEPS {
            if sizes.iter().sum::<f64>() <= goal {
                break;
            }

            let image = self.matrix.times(&direction);
            let lengths = ratios(sizes, dots(&direction, &image));
            blend(&mut solution, [1.0; LANES], &direction, lengths);
            blend(&mut residuals, [1.0; LANES], &image, lengths.map(|length| -length));

            let next = self.precondition(&residuals);
            let old_sizes = std::mem::replace(&mut sizes, dots(&residuals, &next));
            blend(&mut direction, ratios(sizes, old_sizes), &next, [1.0; LANES]);
        }
        solution
    }
}
