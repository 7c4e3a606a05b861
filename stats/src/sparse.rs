//! The matrices of the rating fit, stored by encounter.

use nalgebra::DMatrix;

use crate::Encounter;

/// A symmetric matrix with a few entries for each encounter.
pub(crate) struct Sparse<'a> {
    pub(crate) encounters: &'a [Encounter],
    /// Each encounter's coefficients of gap × gap and gap × advantage.
    pub(crate) weights: Vec<[f64; 2]>,
    pub(crate) diagonal: Vec<f64>,
}

impl Sparse<'_> {
    fn each_off_diagonal(&self, mut take: impl FnMut(usize, usize, f64)) {
        let last = self.diagonal.len() - 1;
        for (game, &[gap, cross]) in self.encounters.iter().zip(&self.weights) {
            let white = game.white as usize;
            let black = game.black as usize;
            take(white, black, -gap);
            take(white, last, cross);
            take(black, last, -cross);
        }
    }

    pub(crate) fn times(&self, vector: &[f64]) -> Vec<f64> {
        let mut product: Vec<f64> = vector.iter().zip(&self.diagonal).map(|(value, weight)| value * weight).collect();
        self.each_off_diagonal(|a, b, weight| {
            product[a] += weight * vector[b];
            product[b] += weight * vector[a];
        });
        product
    }

    /// The matrix of the free parameters; the others get `fixed` on the diagonal.
    pub(crate) fn dense(&self, is_free: &[bool], fixed: f64) -> DMatrix<f64> {
        let mut matrix = DMatrix::from_fn(is_free.len(), is_free.len(), |a, b| {
            if a != b {
                0.0
            } else if is_free[a] {
                self.diagonal[a]
            } else {
                fixed
            }
        });

        self.each_off_diagonal(|a, b, weight| {
            if is_free[a] && is_free[b] {
                matrix[(a, b)] += weight;
                matrix[(b, a)] += weight;
            }
        });

        matrix
    }
}
