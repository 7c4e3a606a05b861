//! The steps that the regressions with a dense information matrix share.

use nalgebra::DMatrix;

use crate::{WEAK_PRIOR, precision};

/// Clusters' worth of variance that is added to what the results show, so that a few lucky ones prove nothing.
const DOUBT: f64 = 2.0;

pub(crate) fn ridged(mut matrix: DMatrix<f64>, ridge: f64) -> DMatrix<f64> {
    for index in 0..matrix.nrows() {
        matrix[(index, index)] += ridge;
    }
    matrix
}

/// Which parameters a design determines: those with no component in the null space of its Gram matrix.
pub(crate) fn separable(gram: DMatrix<f64>) -> Vec<bool> {
    const RIDGE: f64 = 1e-6;
    let parameters = gram.nrows();
    // As the ridge shrinks, ridge × (gram + ridge)⁻¹ becomes the projection on the null space.
    let inverse = ridged(gram, RIDGE).cholesky().map(|factor| factor.inverse());
    (0..parameters)
        .map(|index| inverse.as_ref().is_some_and(|inverse| inverse[(index, index)] * RIDGE < 1e-4))
        .collect()
}

/// The parameters' covariance, from the information matrix and the summed squares of the clusters' gradients.
pub(crate) fn sandwich(information: DMatrix<f64>, spread: DMatrix<f64>, clusters: u64) -> Option<DMatrix<f64>> {
    let clusters = clusters as f64;
    let parameters = information.nrows() as f64;
    let spare = clusters - parameters;
    // Residuals are too small by what the fit has absorbed; with few to spare, the model's own variance stands in.
    let meat = if spare < parameters.max(10.0) {
        information.clone()
    } else {
        ridged(spread * (clusters / spare), precision(WEAK_PRIOR)) + &information * (DOUBT / spare)
    };

    let bread = information.cholesky()?.inverse();
    Some(&bread * meat * &bread)
}

/// Solves a symmetric, positive definite system, which is given row by row.
pub fn solve_definite(matrix: &[f64], right: &[f64]) -> Option<Vec<f64>> {
    let factor = DMatrix::from_row_slice(right.len(), right.len(), matrix).cholesky()?;
    Some(factor.solve(&nalgebra::DVector::from_column_slice(right)).data.into())
}
