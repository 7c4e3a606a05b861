//! The unit of evidence: one game, or a pair of games on one opening.

/// A game, or a pair with colours swapped, that happened `count` times with the same results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Encounter {
    /// Who had White in the first game.
    pub white: u32,
    pub black: u32,
    /// White's half points in the first game.
    pub first: u8,
    /// White's half points in the second game, in which the players have changed sides.
    pub second: Option<u8>,
    pub count: u32,
}

/// The log-likelihood of one encounter, and its derivatives by the players' gap and by White's advantage.
#[derive(Clone, Copy, Default)]
pub(crate) struct Fit {
    pub(crate) log_likelihood: f64,
    pub(crate) by_gap: f64,
    pub(crate) by_advantage: f64,
    /// Minus the second derivative by either of the two.
    pub(crate) weight: f64,
    /// Minus the mixed derivative.
    pub(crate) cross_weight: f64,
}

impl Encounter {
    /// How many games it stands for.
    pub fn games(&self) -> u64 {
        u64::from(self.count) * (1 + u64::from(self.second.is_some()))
    }

    /// Each game's sign of the gap, and White's score.
    pub(crate) fn each_game(&self) -> impl Iterator<Item = (f64, f64)> {
        [(1.0, Some(self.first)), (-1.0, self.second)]
            .into_iter()
            .filter_map(|(sign, half)| Some((sign, f64::from(half?) / 2.0)))
    }

    /// `gap` is how much stronger the first game's White is. Both arguments are log-odds.
    pub(crate) fn fit(&self, gap: f64, advantage: f64) -> Fit {
        let mut fit = Fit::default();
        for (sign, score) in self.each_game() {
            let logit = sign * gap + advantage;
            let odds = (-logit.abs()).exp();
            let expected = if logit > 0.0 { 1.0 } else { odds } / (1.0 + odds);
            let weight = odds / ((1.0 + odds) * (1.0 + odds));
            fit.log_likelihood += score * logit - logit.max(0.0) - odds.ln_1p();
            fit.by_gap += sign * (score - expected);
            fit.by_advantage += score - expected;
            fit.weight += weight;
            fit.cross_weight += sign * weight;
        }

        fit
    }
}

/// Climbs a concave function by Newton's method, with each step halved until it does not go downhill.
pub(crate) fn maximise(point: &mut [f64], value: impl Fn(&[f64]) -> f64, newton_step: impl Fn(&[f64]) -> Vec<f64>) {
    /// Log-odds: about a five-thousandth of an Elo point.
    const TOLERANCE: f64 = 1e-6;
    let mut height = value(point);
    for _ in 0..100 {
        let mut step = newton_step(point);
        loop {
            if !step.iter().any(|change| change.abs() > TOLERANCE) {
                return;
            }
            let tried: Vec<f64> = point.iter().zip(&step).map(|(at, change)| at + change).collect();
            let reached = value(&tried);
            if reached >= height - 1e-12 * height.abs() {
                point.copy_from_slice(&tried);
                height = reached;
                break;
            }
            for change in step.iter_mut() {
                *change = if change.is_finite() { *change / 2.0 } else { 0.0 }
            }
        }
    }
}
