//! Two-player statistics and the generalised sequential probability ratio test, as fishtest defines them.

use crate::estimate::{Z95, normal_cdf};
use crate::{ELO_PER_LOGIT, Estimate};

/// What stands in for a count of zero, which the likelihood could not otherwise move away from.
const EMPTY_COUNT: f64 = 1e-3;

/// One player's results against another.
#[derive(Clone, Debug)]
pub struct Scores {
    /// How often each total came up, from none of the points to all of them.
    counts: Vec<u64>,
}

impl Scores {
    /// Pairs of games, by the player's half points in the pair.
    pub fn pairs(pentanomial: [u64; 5]) -> Scores {
        Scores { counts: pentanomial.into() }
    }

    /// Single games: losses, draws and wins.
    pub fn games(trinomial: [u64; 3]) -> Scores {
        Scores { counts: trinomial.into() }
    }

    fn games_per_sample(&self) -> f64 {
        (self.counts.len() / 2) as f64
    }

    fn samples(&self) -> f64 {
        self.counts.iter().sum::<u64>() as f64
    }

    fn distribution(&self, empty: f64) -> Distribution {
        let weights = self.counts.iter().map(|&count| if count == 0 { empty } else { count as f64 });
        let total: f64 = weights.clone().sum();
        Distribution(weights.map(|weight| weight / total).collect())
    }

    /// The mean score and its standard error, unless all samples are alike and so show no variance.
    fn mean(&self) -> Option<(f64, f64)> {
        let (mean, variance) = self.distribution(0.0).moments();
        (variance > 0.0).then(|| (mean, (variance / self.samples()).sqrt()))
    }

    /// The score rate and its standard error, unless there are no games. The error counts half a sample more at each
    /// extreme, so that a few equal results do not pass for certain.
    pub fn rate(&self) -> Option<(f64, f64)> {
        let seen = self.distribution(0.0);
        let samples = self.samples();
        let (mean, variance) = seen.moments();
        let extremes = (mean.powi(2) + (1.0 - mean).powi(2)) / 2.0;
        (samples > 0.0).then(|| (mean, ((variance * samples + extremes) / (samples + 1.0) / samples).sqrt()))
    }

    /// The 95% interval of [`Scores::rate`].
    pub fn rate_interval(&self) -> Option<[f64; 2]> {
        self.rate().map(|(rate, error)| [(rate - Z95 * error).max(0.0), (rate + Z95 * error).min(1.0)])
    }

    /// The difference in Elo, if the score is neither nothing nor everything.
    pub fn elo(&self) -> Option<f64> {
        Some(elo_of(self.distribution(0.0).moments().0)).filter(|elo| elo.is_finite())
    }

    /// Half the width of the 95% interval of [`Scores::elo`], if the results bound it.
    pub fn elo_margin(&self) -> Option<f64> {
        let (mean, error) = self.mean()?;
        Some((elo_of(mean + Z95 * error) - elo_of(mean - Z95 * error)) / 2.0).filter(|margin| margin.is_finite())
    }

    /// The difference in Elo, from any games at all. Results that do not bound it count one more sample at each extreme.
    pub fn estimate(&self) -> Option<Estimate> {
        let mut padded = self.clone();
        if self.elo_margin().is_none() && self.samples() > 0.0 {
            padded.counts[0] += 1;
            padded.counts[self.counts.len() - 1] += 1;
        }

        let (mean, error) = padded.mean()?;
        let on_the_tangent = ELO_PER_LOGIT * error / (mean * (1.0 - mean));
        Some(Estimate::new(elo_of(mean), padded.elo_margin().map_or(on_the_tangent, |margin| margin / Z95)))
    }

    /// The difference in normalised Elo, which measures the score in its own standard deviations.
    pub fn normalised_elo(&self) -> Option<Estimate> {
        let (mean, error) = self.mean()?;
        let per_error = 2.0 * ELO_PER_LOGIT / (self.samples() * self.games_per_sample()).sqrt();
        Some(Estimate::new((mean - 0.5) / error * per_error, per_error))
    }

    /// The likelihood of superiority.
    pub fn superiority(&self) -> Option<f64> {
        self.mean().map(|(mean, error)| normal_cdf((mean - 0.5) / error))
    }
}

fn elo_of(score: f64) -> f64 {
    ELO_PER_LOGIT * (score / (1.0 - score)).ln()
}

/// BayesElo's measure of how often games are drawn, from the chances of a loss and of a win.
fn draw_elo(loss: f64, win: f64) -> f64 {
    -(elo_of(loss) + elo_of(win)) / 2.0
}

/// The chances of a loss, a draw and a win at a lead in BayesElo.
fn bayes_chances(lead: f64, draw_elo: f64) -> [f64; 3] {
    let [loss, win] = [-lead, lead].map(|lead| 1.0 / (1.0 + ((draw_elo - lead) / ELO_PER_LOGIT).exp()));
    [loss, 1.0 - loss - win, win]
}

/// Chances of evenly spaced scores from 0 to 1.
struct Distribution(Vec<f64>);

impl Distribution {
    fn points(&self) -> impl Iterator<Item = (f64, f64)> + Clone {
        self.0.iter().enumerate().map(|(index, &chance)| (index as f64 / (self.0.len() - 1) as f64, chance))
    }

    fn moments(&self) -> (f64, f64) {
        let mean: f64 = self.points().map(|(score, chance)| score * chance).sum();
        (mean, self.points().map(|(score, chance)| (score - mean).powi(2) * chance).sum())
    }

    /// The distribution most likely to have given this one, among those under which `excess` has a mean of zero.
    fn nearest_with(&self, excess: impl Fn(f64) -> f64) -> Distribution {
        let points: Vec<(f64, f64)> = self.points().map(|(score, chance)| (excess(score), chance)).collect();
        let (least, most) =
            points.iter().fold((-1e-12f64, 1e-12f64), |(least, most), point| (least.min(point.0), most.max(point.0)));
        let mut low = -1.0 / most;
        let mut high = -1.0 / least;

        for _ in 0..100 {
            let middle = low.midpoint(high);
            let slope: f64 = points.iter().map(|(excess, chance)| chance * excess / (1.0 + middle * excess)).sum();
            if slope > 0.0 { low = middle } else { high = middle }
        }

        Distribution(points.iter().map(|(excess, chance)| chance / (1.0 + low.midpoint(high) * excess)).collect())
    }

    /// The nearest distribution whose mean lies `t` standard deviations above one half.
    fn nearest_with_t(&self, t: f64) -> Distribution {
        let uniform = Distribution(vec![1.0 / self.0.len() as f64; self.0.len()]);
        (0..20).fold(uniform, |guess, _| {
            let (mean, variance) = guess.moments();
            self.nearest_with(|score| {
                score - 0.5 - t * variance.sqrt() * (1.0 + (score - mean).powi(2) / variance) / 2.0
            })
        })
    }
}

/// The scale of an SPRT's bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EloModel {
    Logistic,
    Normalised,
    /// BayesElo, whose scale depends on the draws. It takes single games, not pairs.
    Bayesian,
}

/// A test between two hypotheses about a difference in strength.
#[derive(Clone, Copy, Debug)]
pub struct Sprt {
    elo: [f64; 2],
    bounds: [f64; 2],
    model: EloModel,
    /// The smaller of alpha and beta.
    least_error: f64,
    is_triangular: bool,
}

/// Hypotheses or error rates that make no test.
#[derive(Debug, thiserror::Error)]
pub enum SprtError {
    #[error("elo0 must be less than elo1, and both within ±{limit}; they are {elo0} and {elo1}")]
    Hypotheses { elo0: f64, elo1: f64, limit: f64 },
    #[error("alpha and beta must be above 0, and their sum below 1")]
    Rates,
}

impl Sprt {
    /// The test of `elo0` against `elo1`, which wrongly accepts the second with chance `alpha` and the first with `beta`.
    pub fn new([elo0, elo1]: [f64; 2], alpha: f64, beta: f64, model: EloModel) -> Result<Sprt, SprtError> {
        // A normalised Elo much beyond this describes no distribution of scores.
        let limit = if model == EloModel::Normalised { 200.0 } else { 1000.0 };
        if !(-limit <= elo0 && elo0 < elo1 && elo1 <= limit) {
            Err(SprtError::Hypotheses { elo0, elo1, limit })
        } else if !(alpha > 0.0 && beta > 0.0 && alpha + beta < 1.0) {
            Err(SprtError::Rates)
        } else {
            let bounds = [(beta / (1.0 - alpha)).ln(), ((1.0 - beta) / alpha).ln()];
            Ok(Sprt { elo: [elo0, elo1], bounds, model, least_error: alpha.min(beta), is_triangular: false })
        }
    }

    /// The two hypotheses.
    pub fn hypotheses(&self) -> [f64; 2] {
        self.elo
    }

    /// The log-likelihood ratios at which the first and the second hypothesis are accepted.
    pub fn bounds(&self) -> [f64; 2] {
        self.bounds
    }

    /// The log-likelihood ratio of the second hypothesis to the first.
    pub fn llr(&self, scores: &Scores) -> f64 {
        let seen = scores.distribution(EMPTY_COUNT);
        let [loss, win] = [0, seen.0.len() - 1];
        if self.model == EloModel::Bayesian && (scores.counts[loss] == 0 || scores.counts[win] == 0) {
            return 0.0;
        }

        let [null, alternative] = self.elo.map(|elo| match self.model {
            EloModel::Bayesian => {
                let [_, draws, wins] = bayes_chances(elo, draw_elo(seen.0[loss], seen.0[win]));
                seen.nearest_with(|score| score - wins - draws / 2.0)
            }
            EloModel::Logistic => seen.nearest_with(|score| score - 1.0 / (1.0 + (-elo / ELO_PER_LOGIT).exp())),
            EloModel::Normalised => seen.nearest_with_t(elo / (2.0 * ELO_PER_LOGIT) * scores.games_per_sample().sqrt()),
        });
        scores.samples()
            * (0..seen.0.len()).map(|index| seen.0[index] * (alternative.0[index] / null.0[index]).ln()).sum::<f64>()
    }

    /// The ratio as cutechess-cli has it, from losses, draws and wins: under BayesElo's model, with half a game of
    /// each kind added, and the hypotheses scaled to logistic Elo.
    pub fn cutechess_llr(&self, games: [u64; 3]) -> f64 {
        let counts = games.map(|count| count as f64 + 0.5);
        let total: f64 = counts.iter().sum();
        let draw_elo = draw_elo(counts[0] / total, counts[2] / total);
        let odds = (-draw_elo / ELO_PER_LOGIT).exp();

        let [null, alternative] =
            self.elo.map(|elo| bayes_chances(elo * (1.0 + odds).powi(2) / (4.0 * odds), draw_elo));
        (0..3).map(|kind| counts[kind] * (alternative[kind] / null[kind]).ln()).sum()
    }

    /// What each game adds to the variance of the ratio, which is a Brownian motion.
    fn variance_a_game(&self, scores: &Scores) -> f64 {
        let games = scores.samples() * scores.games_per_sample();
        let deviation = scores.rate().map_or(0.5, |(_, error)| error * games.sqrt());
        let per_elo = if self.model == EloModel::Normalised { 0.5 } else { 0.25 / deviation } / ELO_PER_LOGIT;
        ((self.elo[1] - self.elo[0]) * per_elo).powi(2)
    }

    /// The test with the bounds of Anderson's triangular test, as they stand after these results. They start wider and
    /// close in, at the same rates of error. One such test takes a little longer on average and never very long, so the
    /// last of several ends sooner.
    pub fn triangular(&self, scores: &Scores) -> Sprt {
        let variance = self.variance_a_game(scores) * scores.samples() * scores.games_per_sample();
        let bound = (-2.0 * (2.0 * self.least_error).ln() - variance / 4.0).max(0.0);
        Sprt { bounds: [-bound, bound], is_triangular: true, ..*self }
    }

    /// About how many more games the test will take, if the results go on as they have.
    pub fn games_to_go(&self, scores: &Scores) -> u64 {
        let [lower, upper] = self.bounds;
        let llr = self.llr(scores).clamp(lower, upper);
        let games = (scores.samples() * scores.games_per_sample()).max(1.0);

        let variance = self.variance_a_game(scores);
        // Early results show little of the drift, so it is shrunk towards none.
        let drift = llr / (games + 1.0 / variance);
        if self.is_triangular {
            let closing = variance / 4.0;
            return ((upper - llr.abs()) / (closing + drift.abs().max(closing))) as u64;
        }

        let pull = (-2.0 * drift / variance).clamp(-50.0, 50.0);
        if pull.abs() < 1e-3 {
            return ((upper - llr) * (llr - lower) / variance) as u64;
        }

        let passes = (pull * (llr - lower)).exp_m1() / (pull * (upper - lower)).exp_m1();
        ((passes * (upper - llr) + (1.0 - passes) * (lower - llr)) / drift) as u64
    }

    /// The ratio with its bounds, and the Elo, for a line of progress.
    pub fn standing(&self, scores: &Scores) -> String {
        let [lower, upper] = self.bounds;
        let elo = scores.elo().zip(scores.elo_margin()).map(|(elo, margin)| format!(", Elo {elo:+.1} ± {margin:.1}"));
        format!("LLR {:.2} ({lower:.2}, {upper:.2}){}", self.llr(scores), elo.unwrap_or_default())
    }

    /// `Some(true)` once the second hypothesis is accepted, `Some(false)` once the first is.
    pub fn verdict(&self, scores: &Scores) -> Option<bool> {
        self.verdict_at(self.llr(scores))
    }

    /// The verdict at a log-likelihood ratio.
    pub fn verdict_at(&self, llr: f64) -> Option<bool> {
        (llr <= self.bounds[0] || llr >= self.bounds[1]).then_some(llr > 0.0)
    }
}
