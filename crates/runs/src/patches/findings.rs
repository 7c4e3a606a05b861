//! What a patch test finds.

use assay_harness::plan::PairTally;
use assay_stats::Estimate;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Fail,
    #[default]
    Undecided,
}

impl From<Option<bool>> for Verdict {
    fn from(passes: Option<bool>) -> Verdict {
        match passes {
            Some(true) => Verdict::Pass,
            Some(false) => Verdict::Fail,
            None => Verdict::Undecided,
        }
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Verdict::Pass => "pass",
            Verdict::Fail => "fail",
            Verdict::Undecided => "undecided",
        })
    }
}

/// What keeps a patch from passing, whatever its Elo.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Flaw {
    /// Its own build crashed, hung or moved illegally.
    Crashes,
    /// A build of it with other patches did, and none of them did alone.
    CrashesWithOthers,
    LosesOnTime,
}

/// A patch's verdict, with the test that gave it.
#[derive(Clone, Default)]
pub struct PatchOutcome {
    pub verdict: Verdict,
    pub elo: Option<Estimate>,
    /// Whether that is an average over builds with and without other patches.
    pub is_average: bool,
    pub llr: f64,
    /// The LLRs at which that test would end.
    pub bounds: [f64; 2],
    pub tally: PairTally,
    /// From 0.
    pub stage: usize,
    /// The alternative that won a race against it.
    pub beaten_by: Option<usize>,
    /// Whether it passes alone, and fails on top of the other patches that pass.
    pub interferes: bool,
    pub flaw: Option<Flaw>,
}

/// A sequential test between two builds.
#[derive(Clone)]
pub struct Duel {
    /// What it was for.
    pub purpose: String,
    pub players: [String; 2],
    pub hypotheses: [f64; 2],
    pub bounds: [f64; 2],
    pub llr: f64,
    pub verdict: Verdict,
    /// The first player's results.
    pub tally: PairTally,
}

#[derive(Default)]
pub struct PatchFindings {
    pub patches: Vec<PatchOutcome>,
    /// Every test after the screens, in the order of play.
    pub duels: Vec<Duel>,
    /// The patches that passed and can be merged together, and their test against the base.
    pub confirmation: Option<(Vec<usize>, Duel)>,
    /// Whether that test failed, or gave clearly less than the sum of the parts.
    pub falls_short: bool,
    pub games: u64,
    pub has_base_crashed: bool,
}

impl PatchFindings {
    /// Whether every patch passed, and all of them can be merged as they were tested.
    pub fn is_pass(&self) -> bool {
        let is_confirmed = self.confirmation.as_ref().is_none_or(|(_, duel)| duel.verdict == Verdict::Pass);
        is_confirmed && self.patches.iter().all(|patch| patch.verdict == Verdict::Pass && !patch.interferes)
    }
}
