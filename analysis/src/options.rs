//! What the user asks of an analysis.

use assay_rules::{Position, Variant};

/// Measures evaluation features, for the fit on positions.
pub type FeatureProbe = std::sync::Arc<dyn Probe>;

pub trait Probe: Send + Sync {
    /// The features that are measured in a variant.
    fn names(&self, variant: &'static Variant) -> Vec<String>;

    /// Appends their raw values for the side to move.
    fn values(&self, position: &Position, values: &mut Vec<f32>);
}

/// Which games count. A game that lacks the tag that a filter needs does not pass it.
#[derive(Clone, Debug, Default)]
pub struct Filters {
    pub variant: Option<&'static Variant>,
    /// Games of any of these players.
    pub players: Vec<String>,
    /// Year, month and day, both ends included.
    pub since: Option<[u32; 3]>,
    pub until: Option<[u32; 3]>,
    /// Any of these `TimeControl` tags.
    pub time_controls: Vec<String>,
    /// For both players.
    pub min_rating: Option<u32>,
    pub max_rating: Option<u32>,
    /// Leave out the games that a crash, an illegal move or a fallen flag decided.
    pub without_forfeits: bool,
}

impl Filters {
    /// Reads a date such as `2024.03.09`, `2024-03` or `2024.??.??`. Missing parts become `missing`.
    pub fn date(text: &str, missing: u32) -> Option<[u32; 3]> {
        let mut parts = text.trim().split(['.', '-', '/']);
        let year = parts.next().filter(|year| year.len() == 4)?.parse().ok()?;
        let mut part = |most| {
            parts
                .next()
                .filter(|part| !part.starts_with('?'))
                .map_or(Some(missing), |part| part.parse().ok().filter(|n| (1..=most).contains(n)))
        };
        Some([year, part(12)?, part(31)?])
    }
}

/// The settings of an analysis.
#[derive(Clone)]
pub struct Options {
    /// The variants of a rule file, by which games' tags are read before the library.
    pub variants: Vec<&'static Variant>,
    pub filters: Filters,
    /// Replay every move and check each result.
    pub verify: bool,
    /// Fit results on the positions along the games.
    pub positions: Option<FeatureProbe>,
    /// The plies, counted from 0, that those positions are drawn from.
    pub position_plies: std::ops::Range<usize>,
    /// Players whose ratings are given.
    pub anchors: Vec<(String, f64)>,
    /// In Elo; `None` to estimate it.
    pub white_advantage: Option<f64>,
    /// The width of the ratings' prior, in Elo; `None` for the usual one.
    pub prior: Option<f64>,
    /// The most factors in one term of the model: 1, 2 or 3.
    pub order: usize,
    pub top_k: usize,
    /// The margin, in Elo, for which the games needed are worked out.
    pub precision: f64,
    /// The most rows in the tables of games and of head-to-head results.
    pub max_rows: usize,
    /// Whether `results.json` may have fewer of the agents and games than the CSV files, to stay a few megabytes.
    pub keeps_json_small: bool,
}

impl Options {
    /// The options for the report of an experiment.
    pub fn of_run(top_k: usize, precision: Option<f64>) -> Options {
        let usual = Options::default();
        Options { top_k, precision: precision.unwrap_or(usual.precision), ..usual }
    }
}

impl Default for Options {
    fn default() -> Options {
        Options {
            variants: Vec::new(),
            filters: Filters::default(),
            verify: false,
            positions: None,
            // The opening says little yet.
            position_plies: 10..usize::MAX,
            anchors: Vec::new(),
            white_advantage: None,
            prior: None,
            order: 2,
            top_k: 10,
            precision: 10.0,
            max_rows: 20_000,
            keeps_json_small: true,
        }
    }
}
