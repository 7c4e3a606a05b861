//! The figures of a variant at one strength. Each is a row of one table, from which the reports follow.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use assay_harness::plan::{Course, GameResult, PairTally};
use assay_rules::{Color, Outcome};
use assay_stats::{Mean, Sample};

/// A variant is fair if White's score is within this much of a half.
pub const FAIR_MARGIN: f64 = 0.05;

/// Where the interval of White's score lies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fairness {
    /// Wholly within the margin.
    Fair,
    /// Wholly beyond it.
    Unfair,
    /// To one side of a half, and across the margin's edge.
    Leans,
    Undecided,
}

impl Fairness {
    pub fn as_str(self) -> &'static str {
        match self {
            Fairness::Fair => "fair",
            Fairness::Unfair => "unfair",
            Fairness::Leans => "leans",
            Fairness::Undecided => "undecided",
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    /// From 0 to 1.
    Share,
    /// With so many decimals.
    Amount(usize),
    Elo,
}

#[derive(Clone)]
pub struct Figure {
    /// Its field in JSON.
    pub key: &'static str,
    pub heading: &'static str,
    /// What a sentence calls it.
    pub noun: &'static str,
    pub unit: Unit,
    /// The figure, or why the games do not determine it and what would.
    pub measure: fn(&Level) -> Result<Mean, &'static str>,
}

pub static FIGURES: [Figure; 7] = [
    Figure {
        key: "white_score",
        heading: "White's score",
        noun: "White's score",
        unit: Unit::Share,
        measure: Level::white_score,
    },
    Figure {
        key: "decisive",
        heading: "Decisive",
        noun: "the share of decisive games",
        unit: Unit::Share,
        measure: |level| level.share(|game| f64::from(game.outcome != Outcome::Draw)),
    },
    Figure {
        key: "plies",
        heading: "Plies",
        noun: "the length in plies",
        unit: Unit::Amount(0),
        measure: |level| level.mean(|course| Some(course.plies as f64), NO_GAMES),
    },
    Figure {
        key: "legal_moves",
        heading: "Legal moves",
        noun: "the number of legal moves",
        unit: Unit::Amount(1),
        measure: |level| level.mean(|course| Some(course.legal_moves), NO_GAMES),
    },
    Figure {
        key: "lead_changes",
        heading: "Lead changes",
        noun: "the number of lead changes in a game",
        unit: Unit::Amount(2),
        measure: |level| level.mean(|course| course.lead_changes.map(f64::from), NO_SCORES),
    },
    Figure {
        key: "good_moves",
        heading: "Good opening moves",
        noun: "the number of good moves in the opening",
        unit: Unit::Amount(1),
        measure: |level| level.mean(|course| course.good_moves, NO_WALKS),
    },
    Figure {
        key: "doubling",
        heading: "Elo per doubling",
        noun: "the Elo that twice the search gains",
        unit: Unit::Elo,
        measure: Level::doubling,
    },
];

const NO_GAMES: &str = "no game was finished without a fault; mend the engine or its limits";
const NO_SCORES: &str = "the engine gave no scores; use one that does";
const NO_WALKS: &str = "no opening was judged, since they were given, or the engine gave no scores or saw a mate at \
    once; study without a book, with an engine that gives scores";

/// A variant's games at one strength.
pub struct Level {
    /// Its limits, in words.
    pub strength: String,
    /// The engine against itself, without the games that a fault decided.
    games: Vec<(GameResult, Arc<Course>)>,
    pub forfeits: u64,
    /// The engine against itself with half the search.
    pub against_half: Option<PairTally>,
}

impl Level {
    pub(super) fn new(strength: String, results: Vec<GameResult>) -> Level {
        let played = results.len();
        let sound = results.into_iter().filter(|game| game.culprit.is_none());
        let games = Vec::from_iter(sound.filter_map(|game| game.course.clone().map(|course| (game, course))));
        Level { strength, forfeits: (played - games.len()) as u64, games, against_half: None }
    }

    pub fn games(&self) -> u64 {
        self.games.len() as u64
    }

    /// How many different positions the games had after their openings.
    pub fn openings(&self) -> u64 {
        HashSet::<u64>::from_iter(self.games.iter().map(|(_, course)| course.opening_key)).len() as u64
    }

    /// Each game's result and plies.
    pub fn outcomes(&self) -> impl Iterator<Item = (Outcome, usize)> {
        self.games.iter().map(|(game, course)| (game.outcome, course.plies))
    }

    /// Each kind of ending with its games and its share, the commonest first.
    pub fn endings(&self) -> Vec<(String, u64, Mean)> {
        let mut counts = BTreeMap::<&str, u64>::new();
        for (game, _) in self.games.iter() {
            *counts.entry(&game.ending).or_default() += 1;
        }

        let row = |(ending, games): (&str, u64)| Some((ending.into(), games, self.ending_share(ending)?));
        let mut endings = Vec::from_iter(counts.into_iter().filter_map(row));
        endings.sort_by_key(|&(_, games, _)| std::cmp::Reverse(games));
        endings
    }

    pub fn ending_share(&self, ending: &str) -> Option<Mean> {
        self.share(|game| f64::from(*game.ending == *ending)).ok()
    }

    pub fn white_score(&self) -> Result<Mean, &'static str> {
        self.share(|game| f64::from(game.outcome.half_points(Color::White)) / 2.0)
    }

    pub fn fairness(&self) -> Fairness {
        let Ok(Mean { low, high, .. }) = self.white_score() else { return Fairness::Undecided };
        let nearest = (low - 0.5).max(0.5 - high);
        let farthest = (high - 0.5).max(0.5 - low);

        if farthest <= FAIR_MARGIN {
            Fairness::Fair
        } else if nearest > FAIR_MARGIN {
            Fairness::Unfair
        } else if nearest > 0.0 {
            Fairness::Leans
        } else {
            Fairness::Undecided
        }
    }

    fn share(&self, value: impl Fn(&GameResult) -> f64) -> Result<Mean, &'static str> {
        let values = self.games.iter().map(|(game, course)| (course.opening_key, value(game)));
        Sample::from_iter(values).share().ok_or(NO_GAMES)
    }

    fn mean(&self, value: fn(&Course) -> Option<f64>, lack: &'static str) -> Result<Mean, &'static str> {
        let values = self.games.iter().filter_map(|(_, course)| Some((course.opening_key, value(course)?)));
        match values.clone().next() {
            None => Err(if self.games.is_empty() { NO_GAMES } else { lack }),
            Some(_) => Sample::from_iter(values)
                .mean()
                .ok_or("all games had one opening; give a book with --openings, or play more games"),
        }
    }

    fn doubling(&self) -> Result<Mean, &'static str> {
        let tally = self
            .against_half
            .as_ref()
            .ok_or("no match against half the search was played; leave out --no-doubling, or raise the limit")?;
        tally.estimate().map(Mean::from).ok_or(NO_GAMES)
    }
}
