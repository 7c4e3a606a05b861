//! The one model of results. Its fields are those of `results.json` and the columns of the CSV files.

pub(crate) use assay_render::{Elo, rounded};
use assay_stats::Estimate;
use serde::{Deserialize, Serialize};

use crate::matches::{Fault, MatchDetails};

pub(crate) const FORMAT: u32 = 1;

/// A term of the model, and whether it stands under false-discovery control.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Finding {
    #[serde(flatten)]
    pub(crate) elo: Elo,
    pub(crate) p_value: Option<f64>,
    pub(crate) significant: bool,
}

impl Finding {
    /// Marks the estimates of one family.
    pub(crate) fn family(estimates: &[Option<Estimate>]) -> Vec<Finding> {
        let marked = estimates.iter().zip(assay_stats::discoveries(estimates));
        marked
            .map(|(&estimate, significant)| Finding {
                elo: estimate.into(),
                p_value: estimate.map(Estimate::p_value),
                significant,
            })
            .collect()
    }
}

/// Results from one side.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) struct Record {
    pub(crate) games: u64,
    pub(crate) wins: u64,
    pub(crate) draws: u64,
    pub(crate) losses: u64,
    pub(crate) score_rate: f64,
}

impl From<[u64; 3]> for Record {
    fn from([losses, draws, wins]: [u64; 3]) -> Record {
        let games = losses + draws + wins;
        Record { games, wins, draws, losses, score_rate: (wins as f64 + draws as f64 / 2.0) / games.max(1) as f64 }
    }
}

#[derive(Clone, Default, Serialize)]
pub(crate) struct Agent {
    pub(crate) name: String,
    pub(crate) features: Vec<String>,
    #[serde(flatten)]
    pub(crate) record: Record,
}

#[derive(Default, Serialize)]
pub(crate) struct Standing {
    pub(crate) rank: usize,
    #[serde(flatten)]
    pub(crate) agent: Agent,
    #[serde(flatten)]
    pub(crate) elo: Elo,
    /// The likelihood that it is stronger than the next row.
    pub(crate) los_next: Option<f64>,
    /// From 1. Ratings of different groups cannot be compared unless both have anchors.
    pub(crate) group: usize,
    pub(crate) anchor: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Marginal {
    pub(crate) feature: String,
    pub(crate) score_with: Option<f64>,
    pub(crate) score_without: Option<f64>,
    pub(crate) marginal: Option<f64>,
    pub(crate) top_k_frequency: Option<f64>,
    #[serde(flatten)]
    pub(crate) finding: Finding,
    /// What a player should want of it.
    pub(crate) direction: Option<Direction>,
    /// It decided nearly every game, so it was measured apart, and was on in all other games.
    #[serde(default)]
    pub(crate) held: bool,
    /// Its effect for the stronger player, and what that says.
    pub(crate) check_elo: Option<f64>,
    pub(crate) check_elo_low: Option<f64>,
    pub(crate) check_elo_high: Option<f64>,
    pub(crate) check: Option<Check>,
}

impl Marginal {
    pub(crate) fn stronger(&self) -> Elo {
        Elo { elo: self.check_elo, elo_low: self.check_elo_low, elo_high: self.check_elo_high }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Direction {
    More,
    Less,
}

/// What the stronger player's games say of an effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Check {
    /// It is clear for both players, with the same sign.
    Holds,
    /// It differs by more than chance, and is not clear with the same sign for both.
    Depends,
    /// The games are too few to say.
    Open,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Synergy {
    pub(crate) a: String,
    pub(crate) b: String,
    pub(crate) score_both: Option<f64>,
    pub(crate) synergy: Option<f64>,
    #[serde(flatten)]
    pub(crate) finding: Finding,
}

#[derive(Default, Serialize)]
pub(crate) struct Triple {
    pub(crate) a: String,
    pub(crate) b: String,
    pub(crate) c: String,
    #[serde(flatten)]
    pub(crate) finding: Finding,
}

#[derive(Default, Serialize)]
pub(crate) struct HeadToHead {
    pub(crate) a: String,
    pub(crate) b: String,
    #[serde(flatten)]
    pub(crate) record: Record,
    /// The likelihood that `a` is stronger, from the joint ratings.
    pub(crate) los: Option<f64>,
    /// By how much.
    #[serde(flatten)]
    pub(crate) elo: Elo,
}

/// Each row's score rate against each column, for the top of the leaderboard.
#[derive(Default, Serialize)]
pub(crate) struct Matchups {
    pub(crate) players: Vec<String>,
    pub(crate) score_rates: Vec<Vec<Option<f64>>>,
}

#[derive(Default, Serialize)]
pub(crate) struct Termination {
    pub(crate) termination: String,
    pub(crate) games: u64,
    pub(crate) white_wins: u64,
    pub(crate) draws: u64,
    pub(crate) black_wins: u64,
}

#[derive(Default, Serialize)]
pub(crate) struct Length {
    pub(crate) plies_from: u32,
    /// `null` for the last, open, range.
    pub(crate) plies_to: Option<u32>,
    pub(crate) games: u64,
}

#[derive(Default, Serialize)]
pub(crate) struct ByCount {
    pub(crate) feature_count: u32,
    pub(crate) agents: u64,
    pub(crate) games: u64,
    pub(crate) score_rate: Option<f64>,
}

#[derive(Default, Serialize)]
pub(crate) struct ByPresence {
    pub(crate) feature: String,
    pub(crate) present: bool,
    pub(crate) agents: u64,
    pub(crate) games: u64,
    pub(crate) score_rate: Option<f64>,
}

#[derive(Default, Serialize)]
pub(crate) struct GameRow {
    pub(crate) file: String,
    /// Its place in the file, from 1.
    pub(crate) game: u64,
    pub(crate) white: String,
    pub(crate) black: String,
    pub(crate) result: &'static str,
    pub(crate) plies: u32,
    pub(crate) termination: String,
    pub(crate) stage: String,
}

/// What one unit of a piece or feature goes with, in people's games.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Worth {
    #[serde(skip_deserializing)]
    pub(crate) kind: &'static str,
    pub(crate) term: String,
    pub(crate) pawns: Option<f64>,
    #[serde(flatten)]
    pub(crate) finding: Finding,
    pub(crate) pawns_low: Option<f64>,
    pub(crate) pawns_high: Option<f64>,
}

/// One level of a factor that has three or more, against its first.
#[derive(Default, Serialize)]
pub(crate) struct Level {
    pub(crate) factor: String,
    pub(crate) level: String,
    #[serde(flatten)]
    pub(crate) elo: Elo,
}

/// A table of which JSON gets only the first rows.
#[derive(Default)]
pub(crate) struct Long<T> {
    pub(crate) rows: Vec<T>,
    pub(crate) in_json: usize,
}

impl<T: Serialize> Serialize for Long<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.rows.iter().take(self.in_json))
    }
}

/// What became of the input, whatever its variant.
#[derive(Clone, Default, Serialize)]
pub(crate) struct Reading {
    pub(crate) files: u64,
    pub(crate) unreadable: u64,
    pub(crate) broken_files: u64,
    pub(crate) filtered_out: u64,
    /// The first few, each with its file and line.
    #[serde(skip)]
    pub(crate) problems: Vec<String>,
    /// The files, unless one of them cannot be read a second time.
    #[serde(skip)]
    pub(crate) paths: Vec<std::path::PathBuf>,
}

#[derive(Default, Serialize)]
pub(crate) struct Summary {
    pub(crate) variant: String,
    /// The search limits or time controls.
    pub(crate) limits: Vec<String>,
    pub(crate) games: u64,
    pub(crate) players: usize,
    pub(crate) white_wins: u64,
    pub(crate) draws: u64,
    pub(crate) black_wins: u64,
    pub(crate) mean_plies: Option<f64>,
    pub(crate) pairs: u64,
    pub(crate) screening_games: u64,
    /// The games that measure held factors apart, and those of the stronger player, with its limits.
    pub(crate) apart_games: u64,
    pub(crate) check_games: u64,
    pub(crate) check_limits: Option<String>,
    pub(crate) unfinished: u64,
    pub(crate) duplicates: u64,
    pub(crate) cut_off: u64,
    pub(crate) faults: u64,
    pub(crate) groups: usize,
    pub(crate) verified: bool,
    #[serde(flatten)]
    pub(crate) reading: Reading,
}

/// How the factor model was fitted, and how well it does.
#[derive(Default, Serialize)]
pub(crate) struct ModelFit {
    pub(crate) games: u64,
    /// The most factors in one term.
    pub(crate) order: usize,
    /// Whether each agent met its opposite.
    #[serde(skip)]
    pub(crate) is_mirrored: bool,
    /// The share of the variance of held-out results that is explained, with terms up to order 1, 2 and 3.
    pub(crate) held_out_r2: Vec<Option<f64>>,
    pub(crate) widest_margin: Option<f64>,
    pub(crate) wanted_margin: f64,
    pub(crate) more_games_needed: Option<u64>,
}

#[derive(Default, Serialize)]
pub(crate) struct Report {
    pub(crate) format: u32,
    pub(crate) variant: String,
    pub(crate) games: u64,
    #[serde(skip)]
    pub(crate) explanation: Option<assay_render::Section>,
    #[serde(rename = "match", skip_serializing_if = "Option::is_none")]
    pub(crate) duel: Option<serde_json::Value>,
    pub(crate) conclusions: Vec<String>,
    pub(crate) warnings: Vec<String>,
    /// How figures were made, and which tables are capped.
    pub(crate) notes: Vec<String>,
    pub(crate) summary: Summary,
    pub(crate) white_advantage: Elo,
    pub(crate) model: Option<ModelFit>,
    pub(crate) leaderboard: Vec<Standing>,
    pub(crate) marginals: Vec<Marginal>,
    pub(crate) synergies: Vec<Synergy>,
    pub(crate) three_way: Vec<Triple>,
    pub(crate) positions: Vec<Worth>,
    pub(crate) matchup_matrix: Matchups,
    pub(crate) head_to_head: Vec<HeadToHead>,
    pub(crate) terminations: Vec<Termination>,
    pub(crate) game_lengths: Vec<Length>,
    pub(crate) score_by_feature_count: Vec<ByCount>,
    pub(crate) score_by_feature_presence: Vec<ByPresence>,
    pub(crate) levels: Vec<Level>,
    pub(crate) matches: Vec<MatchDetails>,
    pub(crate) faults: Vec<Fault>,
    pub(crate) agents: Long<Agent>,
    pub(crate) game_list: Long<GameRow>,
}

impl Summary {
    /// The games that measure no effect of a screen's: those of its final, or all if there is no screen.
    pub(crate) fn later_games(&self) -> u64 {
        self.games - self.screening_games - self.apart_games - self.check_games
    }

    /// Whether a count of games is too large a share of all to pass over.
    pub(crate) fn is_common(&self, count: u64) -> bool {
        count as f64 > 0.05 * self.games.min(crate::read::MAX_FINGERPRINTS as u64) as f64
    }

    /// Whether there is only a screen, whose agents played too few games each to be ranked.
    pub(crate) fn is_unranked(&self) -> bool {
        const LEAST_GAMES_EACH: u64 = 20;
        self.screening_games > 0 && self.later_games() == 0 && 2 * self.games < LEAST_GAMES_EACH * self.players as u64
    }
}
