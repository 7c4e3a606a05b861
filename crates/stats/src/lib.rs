//! Ratings, factor models, sequential tests and equilibria. No chess and no I/O.

mod dense;
mod encounter;
mod equilibrium;
mod estimate;
mod factors;
mod links;
mod mean;
pub mod ordo;
mod ratings;
mod regression;
mod sketch;
mod solver;
mod sparse;
mod sprt;
pub mod tuning;

pub use dense::solve_definite;
pub use encounter::Encounter;
pub use equilibrium::{Doubt, Equilibrium, Unsolved};
pub use estimate::{Estimate, Z95, discoveries, mean_interval, normal_cdf};
pub use factors::{FactorData, FactorModel, Forecast, MAX_FACTORS, Term};
pub use mean::{Mean, Sample};
pub use ratings::{RatingOptions, Ratings};
pub use regression::{Observations, Regression};
pub use sprt::{EloModel, Scores, Sprt, SprtError};

/// Elo points in one unit of log-odds.
const ELO_PER_LOGIT: f64 = 400.0 / std::f64::consts::LN_10;
/// The standard deviation, in Elo, of the prior on a rating, an effect or White's advantage.
const WEAK_PRIOR: f64 = 1000.0;

/// The precision, per squared unit of log-odds, of a normal prior this many Elo wide.
fn precision(prior_elo: f64) -> f64 {
    (ELO_PER_LOGIT / prior_elo).powi(2)
}
