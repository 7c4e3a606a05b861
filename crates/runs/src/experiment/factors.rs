//! An experiment's factors, and the bits that say which level of each an agent has.
//!
//! A factor has a bit for each level but its first, and at most one of them is set.

use anyhow::{Result, ensure};
use assay_common::{Rng, text};
use assay_harness::players::spec::Options;
use assay_stats::MAX_FACTORS;
use serde::{Deserialize, Serialize};

use crate::settings::Scalar;

/// Every subset of the revisions is a build of its own.
const MAX_REVISIONS: usize = 5;
const MAX_NAME_BYTES: usize = 60;

/// An engine option with its levels, or a git revision. An option without levels is a check option.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FactorConfig {
    name: Option<String>,
    option: Option<String>,
    off: Option<Scalar>,
    on: Option<Scalar>,
    levels: Option<Vec<Scalar>>,
    pub(super) revision: Option<String>,
    /// What the revision was when the run began.
    pub(super) commit: Option<String>,
}

/// Letters and digits, with single underscores between: what can stand in an agent's name.
fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}

impl FactorConfig {
    /// Takes a stored factor's name if only its case differs. Runs were once stored with all names in small letters.
    pub(super) fn spell_like(&mut self, stored: &FactorConfig) {
        if self.name.as_ref().map(|name| name.to_lowercase()) == stored.name {
            self.name.clone_from(&stored.name);
        }
    }

    pub(super) fn sets_weights(&self) -> bool {
        self.option.as_ref().is_some_and(|option| option.eq_ignore_ascii_case("Weights"))
    }

    /// Checks it, and fills in its name and levels.
    pub(super) fn resolve(&mut self) -> Result<()> {
        ensure!(self.option.is_some() != self.revision.is_some(), "a factor needs either an option or a revision");
        let subject = self.option.as_deref().or(self.revision.as_deref()).unwrap_or_default();
        let usual = slug(subject.trim_start_matches("Search_").trim_start_matches("Eval_"));
        let name = self.name.get_or_insert(if subject == "." { "uncommitted".into() } else { usual });

        let is_word =
            |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-.".contains(c));
        ensure!(
            name.split('_').all(is_word) && name.len() <= MAX_NAME_BYTES,
            "the factor name '{}' must be letters and digits, with single underscores between",
            text::excerpt(name)
        );

        let has_two = self.off.is_some() || self.on.is_some();
        match &self.levels {
            _ if self.revision.is_some() => {
                ensure!(!has_two && self.levels.is_none(), "revision {name} takes no levels")
            }
            Some(levels) => {
                let are_different = levels.iter().enumerate().all(|(index, level)| !levels[..index].contains(level));
                ensure!(!has_two, "factor {name} has both levels, and off or on");
                ensure!(
                    (2..=MAX_FACTORS).contains(&levels.len()) && are_different,
                    "factor {name} needs two or more different levels"
                );
            }
            None if has_two => ensure!(
                self.off.is_some() && self.on.is_some() && self.off != self.on,
                "factor {name} needs two different levels, off and on"
            ),
            None => {
                self.off = Some(Scalar::Bool(false));
                self.on = Some(Scalar::Bool(true));
            }
        }
        Ok(())
    }
}

struct Factor {
    name: String,
    /// `None` for a revision.
    option: Option<String>,
    levels: Vec<String>,
    first_bit: usize,
}

impl Factor {
    fn bits_of(&self, level: usize) -> u64 {
        if level == 0 { 0 } else { 1 << (self.first_bit + level - 1) }
    }

    fn level_in(&self, agent: u64) -> usize {
        (1..self.levels.len()).find(|&level| agent & self.bits_of(level) != 0).unwrap_or(0)
    }

    /// `NAME=VALUE`, or the level's number where its value cannot stand in a name.
    fn level_name(&self, level: usize) -> String {
        let is_plain = |value: &String| {
            (1..=20).contains(&value.len()) && value.chars().all(|c| c.is_ascii_alphanumeric() || "-.".contains(c))
        };
        match self.levels.iter().all(is_plain) {
            true => format!("{}={}", self.name, self.levels[level]),
            false => format!("{}=level{}", self.name, level + 1),
        }
    }
}

pub(super) struct Factors {
    list: Vec<Factor>,
    /// The name of each bit.
    pub(super) names: Vec<String>,
}

impl Factors {
    /// The features of our engine, and then the factors of a resolved config.
    pub(super) fn new(features: &[String], configs: &[FactorConfig]) -> Result<Factors> {
        let mut factors = Factors { list: Vec::new(), names: Vec::new() };
        for feature in features {
            factors.add(feature, Some(format!("Eval_{feature}")), vec!["false".into(), "true".into()])?;
        }
        for config in configs {
            let given = config.off.iter().chain(&config.on).chain(config.levels.iter().flatten());
            let levels = match &config.revision {
                Some(revision) => vec!["the base".into(), revision.clone()],
                None => given.map(Scalar::to_string).collect(),
            };
            factors.add(config.name.as_deref().unwrap_or_default(), config.option.clone(), levels)?;
        }

        let bits = factors.names.len();
        ensure!(
            (1..=MAX_FACTORS).contains(&bits),
            "an experiment needs from 1 to {MAX_FACTORS} features and factors, a third level counting as another, not {bits}"
        );
        ensure!(
            factors.revisions().count() <= MAX_REVISIONS,
            "an experiment may have {MAX_REVISIONS} revisions; `assay test` takes more"
        );
        Ok(factors)
    }

    fn add(&mut self, name: &str, option: Option<String>, levels: Vec<String>) -> Result<()> {
        let is_known = self.list.iter().any(|factor| factor.name == name)
            || option.as_ref().is_some_and(|option| self.sets(option));
        ensure!(!is_known, "factor {name} is listed twice");

        let factor = Factor { name: name.into(), option, levels, first_bit: self.names.len() };
        match factor.levels.len() {
            2 => self.names.push(name.into()),
            levels => self.names.extend((1..levels).map(|level| factor.level_name(level))),
        }
        self.list.push(factor);
        Ok(())
    }

    /// The bits of the factors that have these names.
    pub(super) fn bits_named(&self, names: &[String]) -> u64 {
        self.list.iter().filter(|factor| names.contains(&factor.name)).map(|factor| factor.bits_of(1)).sum()
    }

    pub(super) fn option_names(&self) -> impl Iterator<Item = &str> {
        self.list.iter().filter_map(|factor| factor.option.as_deref())
    }

    pub(super) fn sets(&self, option: &str) -> bool {
        self.option_names().any(|own| own.eq_ignore_ascii_case(option))
    }

    fn revisions(&self) -> impl Iterator<Item = &Factor> {
        self.list.iter().filter(|factor| factor.option.is_none())
    }

    /// An agent's build: a bit for each revision that it has.
    pub(super) fn build_of(&self, agent: u64) -> usize {
        self.revisions().enumerate().map(|(place, factor)| factor.level_in(agent) << place).sum()
    }

    /// The bits of each factor that has more than two levels.
    pub(super) fn groups(&self) -> Vec<u64> {
        let wide = self.list.iter().filter(|factor| factor.levels.len() > 2);
        wide.map(|factor| (0..factor.levels.len()).map(|level| factor.bits_of(level)).sum()).collect()
    }

    /// Whether some bits give each factor one level.
    pub(super) fn is_agent(&self, bits: u64) -> bool {
        bits == self.list.iter().map(|factor| factor.bits_of(factor.level_in(bits))).sum::<u64>()
    }

    /// The agent with every factor at this level, or at its last if it has fewer.
    pub(super) fn all_at(&self, level: usize) -> u64 {
        self.list.iter().map(|factor| factor.bits_of(level.min(factor.levels.len() - 1))).sum()
    }

    pub(super) fn options(&self, agent: u64) -> Options {
        let setting = |factor: &Factor| Some((factor.option.clone()?, factor.levels[factor.level_in(agent)].clone()));
        self.list.iter().filter_map(setting).collect()
    }

    /// Sets of options in which every level of every factor comes up.
    pub(super) fn every_level(&self) -> Vec<Options> {
        let most = self.list.iter().map(|factor| factor.levels.len()).fold(0, usize::max);
        (0..most).map(|level| self.options(self.all_at(level))).collect()
    }

    /// An agent with each factor at any of its levels. Stored runs draw theirs again, so this may never change.
    pub(super) fn draw(&self, rng: &mut Rng) -> u64 {
        if self.list.len() == self.names.len() {
            return rng.next_u64() >> (64 - self.names.len());
        }
        self.list.iter().map(|factor| factor.bits_of(rng.below(factor.levels.len()))).sum()
    }

    /// An agent that differs from another in every factor.
    pub(super) fn draw_opposite(&self, agent: u64, rng: &mut Rng) -> u64 {
        let other = |factor: &Factor| {
            let levels = factor.levels.len();
            factor.bits_of((factor.level_in(agent) + 1 + rng.below(levels - 1)) % levels)
        };
        self.list.iter().map(other).sum()
    }

    /// What the levels are, for the factors that are not plain switches.
    pub(super) fn describe_levels(&self) -> String {
        let describe = |factor: &Factor| {
            let subject = factor.option.as_deref().unwrap_or("revision");
            format!("{}: {subject} from {}", factor.name, factor.levels.join(" to "))
        };
        let others = self.list.iter().filter(|factor| factor.levels != ["false", "true"]);
        others.map(describe).collect::<Vec<_>>().join("; ")
    }

    /// The first level of each factor that has more than two.
    pub(super) fn first_levels(&self) -> String {
        let wide = self.list.iter().filter(|factor| factor.levels.len() > 2);
        wide.map(|factor| factor.level_name(0)).collect::<Vec<_>>().join(",")
    }
}
