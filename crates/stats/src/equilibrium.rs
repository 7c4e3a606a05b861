//! Equilibria of two-player zero-sum games, by linear programming.
//!
//! A stored campaign is resumed by solving its games again. Where one has several equilibria, another solver could pick
//! another, and the campaign would go on with other armies.

use microlp::{ComparisonOp, OptimizationDirection, Problem};

/// Weights below this are rounding errors of the solver.
const DUST: f64 = 1e-7;

/// The row player's best mix, and the payoff that it secures.
#[derive(Clone, Debug)]
pub struct Equilibrium {
    pub mix: Vec<f64>,
    pub value: f64,
}

/// How far sampling errors in the payoffs of a symmetric game could move its solution.
#[derive(Clone, Debug)]
pub struct Doubt {
    /// The 95% interval of each row's weight, widened where needed to hold the weight itself.
    pub weights: Vec<[f64; 2]>,
    /// The 95% interval of what the best reply gains over one half against the mix.
    pub exploitability: [f64; 2],
}

/// Why a game has no solution.
#[derive(Debug, thiserror::Error)]
pub enum Unsolved {
    #[error("the payoffs are not a matrix of numbers")]
    NoMatrix,
    #[error(transparent)]
    Solver(#[from] microlp::Error),
    #[error("the solver was interrupted")]
    Interrupted,
}

fn middle_95(mut draws: Vec<f64>) -> [f64; 2] {
    draws.sort_by(f64::total_cmp);
    [0.025, 0.975].map(|share| draws[(share * draws.len() as f64) as usize])
}

impl Equilibrium {
    /// Solves a game that is given as the row player's payoffs.
    pub fn of(payoffs: &[Vec<f64>]) -> Result<Equilibrium, Unsolved> {
        let columns = payoffs.first().map_or(0, Vec::len);
        if columns == 0
            || payoffs.iter().any(|row| row.len() != columns || row.iter().any(|payoff| !payoff.is_finite()))
        {
            return Err(Unsolved::NoMatrix);
        }

        // With every payoff at least 1, the weights divided by the value are the least that secure 1 against each column.
        let shift = 1.0 - payoffs.iter().flatten().copied().fold(f64::MAX, f64::min);
        let mut problem = Problem::new(OptimizationDirection::Minimize);
        let rows: Vec<_> = payoffs.iter().map(|_| problem.add_var(1.0, (0.0, f64::INFINITY))).collect();

        for column in 0..columns {
            problem.add_constraint(
                rows.iter().zip(payoffs).map(|(&row, payoffs)| (row, payoffs[column] + shift)),
                ComparisonOp::Ge,
                1.0,
            );
        }

        let solution = problem.solve()?.into_solution().map_err(|_| Unsolved::Interrupted)?;
        let scaled: Vec<f64> =
            rows.iter().map(|&row| solution[row]).map(|weight| if weight < DUST { 0.0 } else { weight }).collect();
        let total: f64 = scaled.iter().sum();
        Ok(Equilibrium { mix: scaled.iter().map(|weight| weight / total).collect(), value: 1.0 / total - shift })
    }

    /// What the mix gets against the column that answers it best.
    pub fn worst_case(&self, payoffs: &[Vec<f64>]) -> f64 {
        let against = |column: usize| self.mix.iter().zip(payoffs).map(|(weight, row)| weight * row[column]).sum();
        (0..payoffs[0].len()).map(against).fold(f64::MAX, f64::min)
    }

    /// Solves `draws` copies of a symmetric game of scores, each moved by normal errors of the sizes in `errors`.
    /// `uniform` gives random numbers from 0 to 1.
    pub fn doubt(
        &self,
        scores: &[Vec<f64>],
        errors: &[Vec<f64>],
        draws: usize,
        mut uniform: impl FnMut() -> f64,
    ) -> Result<Doubt, Unsolved> {
        let mut mixes = Vec::new();
        let mut gains = Vec::new();

        for _ in 0..draws.max(1) {
            let mut moved = scores.to_vec();
            for (a, b) in (0..scores.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
                let normal = (-2.0 * (1.0 - uniform()).ln()).sqrt() * (std::f64::consts::TAU * uniform()).cos();
                moved[a][b] = (scores[a][b] + normal * errors[a][b]).clamp(0.0, 1.0);
                moved[b][a] = 1.0 - moved[a][b];
            }

            gains.push((0.5 - self.worst_case(&moved)).max(0.0));
            mixes.push(Equilibrium::of(&moved)?.mix);
        }

        let interval = |row: usize| {
            let [low, high] = middle_95(mixes.iter().map(|mix| mix[row]).collect());
            [low.min(self.mix[row]), high.max(self.mix[row])]
        };

        let weights = (0..scores.len()).map(interval).collect();
        Ok(Doubt { weights, exploitability: middle_95(gains) })
    }
}
