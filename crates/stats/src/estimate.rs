//! A figure with its uncertainty.

/// The half-width of a 95% normal interval, in standard errors.
pub const Z95: f64 = 1.959_963_984_540_054;

/// The chance that a standard normal variable is below `z`.
pub fn normal_cdf(z: f64) -> f64 {
    0.5 * libm::erfc(-z / std::f64::consts::SQRT_2)
}

/// An estimate in Elo.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    elo: f64,
    error: f64,
}

impl Estimate {
    /// An estimate and its standard error.
    pub fn new(elo: f64, error: f64) -> Estimate {
        Estimate { elo, error }
    }

    /// What so many games between equals would give if none were drawn. Draws narrow it, and unequal games widen it.
    pub fn from_even_games(games: f64) -> Estimate {
        Estimate::from_logits(0.0, 4.0 / games)
    }

    pub(crate) fn from_logits(value: f64, variance: f64) -> Estimate {
        Estimate::new(value * crate::ELO_PER_LOGIT, variance.max(0.0).sqrt() * crate::ELO_PER_LOGIT)
    }

    /// The best guess.
    pub fn elo(self) -> f64 {
        self.elo
    }

    /// Half the width of the 95% interval.
    pub fn margin(self) -> f64 {
        Z95 * self.error
    }

    /// The chance that the true value is above zero.
    pub fn chance_positive(self) -> f64 {
        if self.elo == 0.0 { 0.5 } else { normal_cdf(self.elo / self.error) }
    }

    /// The two-sided p-value against zero.
    pub fn p_value(self) -> f64 {
        2.0 * Estimate::new(-self.elo.abs(), self.error).chance_positive()
    }

    /// The difference from an independent estimate.
    pub fn minus(self, other: Estimate) -> Estimate {
        Estimate::new(self.elo - other.elo, self.error.hypot(other.error))
    }

    /// How many games in all would narrow the margin to `wanted`, if `games` gave this one.
    pub fn games_for_margin(self, games: u64, wanted: f64) -> u64 {
        (games as f64 * (self.margin() / wanted).powi(2)).ceil() as u64
    }
}

/// Which of a family of estimates differ from zero at a false-discovery rate of 5% (Benjamini and Hochberg).
pub fn discoveries(family: &[Option<Estimate>]) -> Vec<bool> {
    const RATE: f64 = 0.05;
    let mut sorted: Vec<f64> = family.iter().flatten().map(|estimate| estimate.p_value()).collect();
    sorted.sort_by(f64::total_cmp);
    let passing = sorted.iter().zip(1..).filter(|&(&p, rank)| p <= RATE * f64::from(rank) / sorted.len() as f64);
    let bar = passing.last().map_or(-1.0, |(&p, _)| p);
    family.iter().map(|estimate| estimate.is_some_and(|estimate| estimate.p_value() <= bar)).collect()
}

/// The 97.5th percentile of Student's t, for one degree of freedom or more.
pub(crate) fn student(freedom: usize) -> f64 {
    const FEW: [f64; 10] = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228];
    // The first terms of the Cornish-Fisher expansion.
    let expanded = || Z95 + 2.372 / freedom as f64 + 2.823 / (freedom as f64).powi(2);
    FEW.get(freedom - 1).copied().unwrap_or_else(expanded)
}

/// The mean of a few measurements, and the ends of Student's 95% interval for it.
pub fn mean_interval(values: &[f64]) -> Option<[f64; 3]> {
    let student = student(values.len().checked_sub(2)? + 1);

    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
    let margin = student * (variance / count).sqrt();
    Some([mean, mean - margin, mean + margin])
}
