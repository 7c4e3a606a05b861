//! What a course of learning has done so far.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};
use assay_common::files;
use assay_stats::Scores;
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;
/// The most time that a stop can lose from the count.
const SECONDS_BETWEEN_SAVES: f64 = 2.0;

/// What a step learns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Lesson {
    Values,
    Weights,
    Network,
    /// A network from a fixed number of games. Stored journals of those name no lesson, and have the aliases below.
    #[default]
    Generation,
}

/// A step as it was planned. It is kept, so that a resumed one does the same.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Step {
    #[serde(alias = "generation")]
    pub(super) number: usize,
    pub(super) lesson: Lesson,
    pub(super) nodes: u64,
    /// The run's seconds at which its self-play ends.
    pub(super) plays_until: f64,
    pub(super) gate_pairs: u64,
    /// Of a network's labels. A step that lacks it mixes each position's own score with the result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) lookahead: Option<f32>,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lesson = match self.lesson {
            Lesson::Values => "piece values",
            Lesson::Weights => "weights",
            Lesson::Network => "network",
            Lesson::Generation => return write!(f, "generation {}", self.number),
        };
        write!(f, "step {}, {lesson}", self.number)
    }
}

/// One player's pairs of games against another, by its half points.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Gain(pub(super) [u64; 5]);

impl fmt::Display for Gain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scores = Scores::pairs(self.0);
        let games = 2 * self.0.iter().sum::<u64>();
        let half_points: u64 = self.0.iter().zip(0..).map(|(pairs, half_points)| pairs * half_points).sum();
        write!(f, "{:.1}% of {games} games", 50.0 * half_points as f64 / games.max(1) as f64)?;
        match scores.elo().zip(scores.elo_margin()) {
            Some((elo, margin)) if margin.is_finite() => write!(f, ", {elo:+.0} ± {margin:.0} Elo"),
            _ => write!(f, ", which is too one-sided for an Elo"),
        }
    }
}

/// A step that has had its gate.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Finished {
    #[serde(flatten)]
    pub(super) step: Step,
    /// All that its candidate learned from.
    #[serde(default)]
    pub(super) positions: u64,
    #[serde(alias = "pentanomial")]
    pub(super) gate: Gain,
    #[serde(alias = "promoted")]
    pub(super) is_kept: bool,
    /// The run's seconds at its end.
    #[serde(default)]
    pub(super) ended: f64,
}

impl fmt::Display for Finished {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.step.lesson == Lesson::Generation {
            let verdict = if self.is_kept { "promoted" } else { "rejected" };
            return write!(f, "{}: {verdict}, with {}", self.step, self.gate);
        }

        let verdict = if self.is_kept { "kept" } else { "dropped" };
        write!(f, "{} from {} positions: {verdict}, with {}", self.step, self.positions, self.gate)
    }
}

/// The match of a step's champion against the engine as it comes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Measured {
    pub(super) champion: usize,
    pub(super) pairs: u64,
    pub(super) gain: Option<Gain>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Entries {
    format: u32,
    plan: String,
    /// The time that all sittings of the run have taken.
    #[serde(default)]
    pub(super) seconds: f64,
    #[serde(alias = "generations")]
    pub(super) finished: Vec<Finished>,
    pub(super) current: Option<Step>,
    pub(super) measured: Option<Measured>,
}

/// The entries, with their file and their clock.
pub(super) struct Journal {
    pub(super) entries: Entries,
    path: PathBuf,
    saved: Instant,
}

impl Journal {
    pub(super) fn open(path: &Path, plan: String) -> Result<Journal> {
        let entries: Entries = match path.exists() {
            true => serde_json::from_str(&files::read_file(path)?)?,
            false => Entries { format: FORMAT, plan: plan.clone(), ..Entries::default() },
        };

        ensure!(entries.format == FORMAT, "it has format {}, and this version reads format {FORMAT}", entries.format);
        ensure!(entries.plan == plan, "it belongs to other settings ({}); choose another --out", entries.plan);
        Ok(Journal { entries, path: path.into(), saved: Instant::now() })
    }

    /// The run's time so far.
    pub(super) fn seconds(&self) -> f64 {
        self.entries.seconds + self.saved.elapsed().as_secs_f64()
    }

    pub(super) fn save(&mut self) -> Result<()> {
        self.save_at(self.seconds())
    }

    /// Saves it with the clock set to this time.
    pub(super) fn save_at(&mut self, seconds: f64) -> Result<()> {
        self.entries.seconds = seconds;
        self.saved = Instant::now();
        Ok(files::write_file(&self.path, serde_json::to_string_pretty(&self.entries)?)?)
    }

    /// Saves the clock now and then. A failure will show at the end of the step.
    pub(super) fn tick(&mut self) {
        if self.saved.elapsed().as_secs_f64() >= SECONDS_BETWEEN_SAVES {
            let _ = self.save();
        }
    }

    /// The number of the last step that was kept.
    pub(super) fn champion(&self) -> Option<usize> {
        self.entries.finished.iter().rfind(|finished| finished.is_kept).map(|finished| finished.step.number)
    }
}
