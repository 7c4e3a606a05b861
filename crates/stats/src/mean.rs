//! The mean of a measurement over games, of which those with one opening are not taken as independent.

use std::collections::BTreeMap;

use crate::Estimate;
use crate::estimate::{Z95, student};

/// A figure with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mean {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Mean {
    /// The difference from an independent figure. Each end of its interval takes the ends that lean its way (Newcombe).
    pub fn minus(self, other: Mean) -> Mean {
        let value = self.value - other.value;
        let below = (self.value - self.low).hypot(other.high - other.value);
        let above = (self.high - self.value).hypot(other.value - other.low);
        Mean { value, low: value - below, high: value + above }
    }

    /// The figure, whatever its unit, with the error of the end that faces zero.
    pub fn against_zero(self) -> Estimate {
        let margin = if self.value > 0.0 { self.value - self.low } else { self.high - self.value };
        Estimate::new(self.value, margin / Z95)
    }
}

impl From<Estimate> for Mean {
    fn from(estimate: Estimate) -> Mean {
        let value = estimate.elo();
        Mean { value, low: value - estimate.margin(), high: value + estimate.margin() }
    }
}

/// Measurements, each with its cluster.
#[derive(Default)]
pub struct Sample {
    /// The count and the sum of each cluster.
    clusters: BTreeMap<u64, (f64, f64)>,
}

impl FromIterator<(u64, f64)> for Sample {
    fn from_iter<I: IntoIterator<Item = (u64, f64)>>(measurements: I) -> Sample {
        let mut sample = Sample::default();
        for (cluster, value) in measurements {
            let (count, sum) = sample.clusters.entry(cluster).or_default();
            *count += 1.0;
            *sum += value;
        }
        sample
    }
}

impl Sample {
    fn count(&self) -> f64 {
        self.clusters.values().map(|(count, _)| count).sum()
    }

    fn value(&self) -> Option<f64> {
        (!self.clusters.is_empty()).then(|| self.clusters.values().map(|(_, sum)| sum).sum::<f64>() / self.count())
    }

    /// How many clusters of one size would tell as much (Kish).
    fn effective_clusters(&self) -> f64 {
        self.count().powi(2) / self.clusters.values().map(|(count, _)| count * count).sum::<f64>()
    }

    /// The variance of the mean.
    fn variance(&self, mean: f64) -> f64 {
        let squares: f64 = self.clusters.values().map(|(count, sum)| (sum - count * mean).powi(2)).sum();
        let clusters = self.effective_clusters();
        squares / self.count().powi(2) * clusters / (clusters - 1.0).max(0.5)
    }

    /// The mean of amounts that are not negative, with Student's interval. One cluster gives none.
    pub fn mean(&self) -> Option<Mean> {
        let value = self.value().filter(|_| self.clusters.len() > 1)?;
        let freedom = (self.effective_clusters().round() as usize).saturating_sub(1).max(1);
        let margin = student(freedom) * self.variance(value).sqrt();
        Some(Mean { value, low: (value - margin).max(0.0), high: value + margin })
    }

    /// The mean of values from 0 to 1, with Wilson's interval for as many tosses of a coin as would vary as much.
    pub fn share(&self) -> Option<Mean> {
        let value = self.value()?;
        let clusters = self.effective_clusters();
        // One more cluster at an extreme is counted, so that a few equal results do not pass for certain.
        let variance = self.variance(value) + clusters.powi(-2);
        let tosses = (value * (1.0 - value) / variance).max(clusters);

        let pull = Z95 * Z95 / tosses;
        let centre = (value + pull / 2.0) / (1.0 + pull);
        let margin = (pull * (value * (1.0 - value) + pull / 4.0)).sqrt() / (1.0 + pull);
        Some(Mean { value, low: (centre - margin).clamp(0.0, value), high: (centre + margin).clamp(value, 1.0) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_without_clusters_has_wilsons_interval() {
        let none = Sample::from_iter((0..100).map(|game| (game, 0.0))).share().unwrap();
        assert!(none.low == 0.0 && (none.high - 0.037).abs() < 0.001, "{none:?}");

        let one_opening = Sample::from_iter([(7, 1.0); 400]);
        assert!(one_opening.share().unwrap().low < 0.25 && one_opening.mean().is_none());
    }

    #[test]
    fn a_difference_of_shares_has_newcombes_interval() {
        // 56 of 70 against 48 of 80, with Wilson's intervals.
        let difference =
            Mean { value: 0.8, low: 0.6918, high: 0.8770 }.minus(Mean { value: 0.6, low: 0.4905, high: 0.7004 });
        assert!(
            (difference.low - 0.0524).abs() < 0.0002 && (difference.high - 0.3339).abs() < 0.0002,
            "{difference:?}"
        );
        assert!(difference.against_zero().p_value() < 0.05);
    }

    #[test]
    fn intervals_cover_when_openings_repeat() {
        let mut random = fastrand::Rng::with_seed(1);
        for (openings, chance) in [(8, 0.5), (40, 0.9), (4000, 0.55), (4000, 0.02)] {
            let mut misses = [0; 2];
            for _ in 0..1000 {
                // An opening decides half of its games.
                let fates = Vec::from_iter((0..openings).map(|_| random.f64() < chance));
                let games = (0..200).map(|_| {
                    let opening = random.usize(..openings);
                    let is_won = if random.bool() { fates[opening] } else { random.f64() < chance };
                    (opening as u64, f64::from(u8::from(is_won)))
                });

                let sample = Sample::from_iter(games);
                for (misses, mean) in misses.iter_mut().zip([sample.share(), sample.mean()]) {
                    *misses += u32::from(mean.is_some_and(|mean| !(mean.low..=mean.high).contains(&chance)));
                }
            }
            // Student's interval is for amounts, and not for rare events.
            assert!(misses[0] < 70 && (misses[1] < 70 || chance != 0.55), "{openings}, {chance}: {misses:?}");
        }
    }
}
