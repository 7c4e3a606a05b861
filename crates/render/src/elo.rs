//! A difference in Elo, as results store it.

use assay_stats::{Estimate, Z95};
use serde::{Deserialize, Serialize};

/// An estimate with its 95% interval; all `null` where the games cannot determine it.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Elo {
    pub elo: Option<f64>,
    pub elo_low: Option<f64>,
    pub elo_high: Option<f64>,
}

/// Two decimals: what lies beyond them is noise, and would make equal runs differ.
pub fn rounded(elo: f64) -> f64 {
    (elo * 100.0).round() / 100.0 + 0.0
}

impl From<Option<Estimate>> for Elo {
    fn from(estimate: Option<Estimate>) -> Elo {
        let at = |margins: f64| estimate.map(|estimate| rounded(estimate.elo() + margins * estimate.margin()));
        Elo { elo: at(0.0), elo_low: at(-1.0), elo_high: at(1.0) }
    }
}

impl Elo {
    /// The estimate and its margin.
    pub fn parts(self) -> Option<(f64, f64)> {
        Some((self.elo?, (self.elo_high? - self.elo_low?) / 2.0))
    }

    pub fn estimate(self) -> Option<Estimate> {
        self.parts().map(|(elo, margin)| Estimate::new(elo, margin / Z95))
    }
}

impl std::fmt::Display for Elo {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.parts() {
            Some((elo, margin)) => write!(f, "{} ± {margin:.0}", crate::signed(elo)),
            None => write!(f, "unknown"),
        }
    }
}
