//! The options that are tuned, checked against what the engine advertises.

use anyhow::{Result, bail, ensure};
use assay_common::text;
use assay_harness::players::protocol::{Kind, Offer};
use assay_harness::players::spec::Options;
use assay_stats::tuning::{Dimension, SpsaStep};
use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

use crate::settings::SettingError;

const MAX_PARAMETERS: usize = 300;
/// Whole numbers up to this are exact as floats.
const MAX_VALUE: f64 = 1e15;
/// A number that is offered as a string has no range. It may go from zero to this many times its start.
const STRING_RANGE: f64 = 4.0;
/// Options that set up an engine, and are no part of its play. A pattern passes over them.
const SETTINGS: [&str; 13] = [
    "Threads",
    "cores",
    "Hash",
    "memory",
    "MultiPV",
    "*Overhead*",
    "UCI_*",
    "Syzygy*",
    "Skill*",
    "Seed",
    "nodestime",
    "*Book*",
    "*Log File",
];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Type {
    #[serde(alias = "integer")]
    Int,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Scale {
    Linear,
    #[serde(alias = "logarithmic")]
    Log,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ParameterConfig {
    /// A name, or a pattern with `*` and `?`.
    pub(super) option: String,
    #[serde(rename = "type")]
    pub(super) kind: Option<Type>,
    pub(super) start: Option<f64>,
    pub(super) min: Option<f64>,
    pub(super) max: Option<f64>,
    scale: Option<Scale>,
    pub(super) c_end: Option<f64>,
    pub(super) r_end: Option<f64>,
    /// The first perturbation, in place of the last.
    pub(super) step: Option<f64>,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    /// In the engine's spelling.
    pub name: String,
    pub dimension: Dimension,
    pub(super) step: SpsaStep,
}

impl Parameter {
    pub(super) fn setting(&self, value: f64) -> (String, String) {
        (self.name.clone(), value.to_string())
    }

    pub(super) fn stored(&self) -> ParameterConfig {
        let Dimension { start, min, max, is_whole, is_logarithmic } = self.dimension;
        ParameterConfig {
            option: self.name.clone(),
            kind: Some(if is_whole { Type::Int } else { Type::Float }),
            start: Some(start),
            min: Some(min),
            max: Some(max),
            scale: Some(if is_logarithmic { Scale::Log } else { Scale::Linear }),
            c_end: self.step.c_first.is_none().then_some(self.step.c_end),
            step: self.step.c_first,
            r_end: Some(self.step.r_end),
        }
    }
}

impl ParameterConfig {
    pub(super) fn named(option: String) -> ParameterConfig {
        ParameterConfig { option, ..ParameterConfig::default() }
    }

    fn is_pattern(&self, offer: &Offer) -> bool {
        self.option.contains(['*', '?']) && offer.option(&self.option).is_none()
    }

    /// The parameter, if its type, start and range are all given.
    fn checked(&self) -> Result<Option<Parameter>> {
        let (Some(kind), Some(start), Some(min), Some(max)) = (self.kind, self.start, self.min, self.max) else {
            return Ok(None);
        };
        ensure!([start, min, max].iter().all(|value| value.abs() <= MAX_VALUE), "its values must be within ±1e15");
        ensure!((min..=max).contains(&start), "its start of {start} is outside its range, {min} to {max}");

        // Other tuners leave fractions in whole parameters.
        let is_whole = kind == Type::Int;
        let [min, max] = if is_whole { [min.ceil(), max.floor()] } else { [min, max] };
        ensure!(min < max, "its range, {min} to {max}, leaves nothing to tune");
        let start = if is_whole { start.round().clamp(min, max) } else { start } + 0.0;

        let is_logarithmic = self.scale == Some(Scale::Log);
        ensure!(!is_logarithmic || min > 0.0, "a logarithmic scale needs a min above 0, not {min}");
        let dimension = Dimension { start, min, max, is_whole, is_logarithmic };

        let advised = SpsaStep::advised(&dimension);
        let step = SpsaStep {
            c_end: self.c_end.unwrap_or(advised.c_end),
            r_end: self.r_end.unwrap_or(advised.r_end),
            c_first: self.step,
        };
        let is_step = |value: f64| value > 0.0 && value <= MAX_VALUE;
        ensure!(is_step(step.c_end) && is_step(step.r_end), "its c_end and r_end must be above 0");
        ensure!(self.step.is_none_or(is_step), "its step must be above 0");
        ensure!(self.step.is_none() || self.c_end.is_none(), "it has both a step and a c_end");
        Ok(Some(Parameter { name: self.option.clone(), dimension, step }))
    }

    /// Takes what is not given from the engine's option. `own` are the options that the engine always gets.
    fn completed(&self, (name, kind): &(String, Kind), offer: &Offer, own: &Options) -> Result<Parameter> {
        ensure!(matches!(kind, Kind::Spin(..) | Kind::Text), "only spin and string options can be tuned");
        let given = own.iter().find(|option| option.0.eq_ignore_ascii_case(name)).map(|option| &option.1);
        let default = given.or(offer.defaults.get(name)).and_then(|value| value.trim().parse().ok());
        let Some(start) = self.start.or(default) else { bail!("its default is no number; give it a start") };

        let (kind, [min, max]) = match *kind {
            Kind::Spin(..) if self.kind == Some(Type::Float) => bail!("the engine takes only whole numbers for it"),
            Kind::Spin(low, high) => {
                let [low, high] = [low, high].map(|end| (end as f64).clamp(-MAX_VALUE, MAX_VALUE));
                let range = [self.min.unwrap_or(low), self.max.unwrap_or(high)];
                let [min, max] = range;
                ensure!(
                    low <= min && max <= high,
                    "its range, {min} to {max}, is outside the engine's, {low} to {high}"
                );
                (Type::Int, range)
            }
            _ => {
                let has_range = self.min.is_some() && self.max.is_some();
                ensure!(start != 0.0 || has_range, "the engine gives it no range; give it a min and a max");
                let near = if self.scale == Some(Scale::Log) { start / STRING_RANGE } else { 0.0 };
                let far = start * STRING_RANGE;
                (
                    self.kind.unwrap_or(Type::Float),
                    [self.min.unwrap_or(near.min(far)), self.max.unwrap_or(near.max(far))],
                )
            }
        };

        let option = name.clone();
        let whole =
            ParameterConfig { option, kind: Some(kind), start: Some(start), min: Some(min), max: Some(max), ..*self };
        whole.checked()?.ok_or_else(|| anyhow::anyhow!("it lacks a range"))
    }

    /// The options that a pattern stands for: numbers with a range, but for settings and what the user has set.
    pub(super) fn matches<'a>(&self, offer: &'a Offer, own: &Options) -> Vec<&'a (String, Kind)> {
        let fits = |pattern: &str, name: &str| WildMatch::new_case_insensitive(pattern).matches(name);
        let is_number = |(name, kind): &(String, Kind)| match kind {
            Kind::Spin(low, high) => low < high,
            Kind::Text => offer.defaults.get(name).is_some_and(|value| value.parse().is_ok_and(f64::is_normal)),
            _ => false,
        };
        let is_free = |name: &str| {
            !SETTINGS.iter().any(|setting| fits(setting, name))
                && !own.iter().any(|set| set.0.eq_ignore_ascii_case(name))
        };
        offer
            .options
            .iter()
            .filter(|option| fits(&self.option, &option.0) && is_number(option) && is_free(&option.0))
            .collect()
    }
}

fn invalid(name: &str, problem: impl std::fmt::Display) -> anyhow::Error {
    SettingError::invalid("parameters", format!("parameter '{}': {problem}", text::excerpt(name))).into()
}

fn check_count(count: usize) -> Result<()> {
    let problem = format!("a tuning takes at most {MAX_PARAMETERS} parameters, not {count}");
    if count > MAX_PARAMETERS { Err(SettingError::invalid("parameters", problem).into()) } else { Ok(()) }
}

/// The parameters, if every one of them is whole.
pub(super) fn of_stored(configs: &[ParameterConfig]) -> Result<Option<Vec<Parameter>>> {
    check_count(configs.len())?;
    configs.iter().map(|config| config.checked().map_err(|error| invalid(&config.option, error))).collect()
}

/// An option that is named is not also taken by a pattern, and of two patterns the first takes it.
pub(super) fn resolve(configs: &[ParameterConfig], offer: &Offer, own: &Options) -> Result<Vec<Parameter>> {
    check_count(configs.len())?;
    let is_named = |name: &str| configs.iter().any(|config| config.option.eq_ignore_ascii_case(name));
    let mut parameters: Vec<Parameter> = Vec::new();

    for config in configs {
        let is_taken = |name: &str| parameters.iter().any(|parameter| parameter.name == name);
        let mut options = Vec::from_iter(offer.option(&config.option));
        if config.is_pattern(offer) {
            options = config.matches(offer, own);
            if options.is_empty() {
                return Err(invalid(&config.option, "none of the engine's numbers fits this pattern"));
            }
            options.retain(|option| !is_named(&option.0) && !is_taken(&option.0));
        } else if options.is_empty() {
            let unknown = text::unknown("option", &config.option, offer.options.iter().map(|option| option.0.as_str()));
            return Err(SettingError::invalid("parameters", unknown).into());
        } else if is_taken(&options[0].0) {
            return Err(invalid(&config.option, "it is given twice"));
        }

        check_count(parameters.len() + options.len())?;
        for option in options {
            parameters.push(config.completed(option, offer, own).map_err(|error| invalid(&option.0, error))?);
        }
    }
    Ok(parameters)
}
