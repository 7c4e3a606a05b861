//! The keys of a run's config that a request may set. None of them is a program or a path.

use std::collections::BTreeMap;
use std::path::Path;

use assay_common::text::shell_line;
use assay_harness::settings::SettingError;
use assay_rules::Variant;
use assay_runs::experiment::{Experiment, ExperimentConfig};
use assay_runs::{Config, Kind};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::error::{Answer, ApiError, within};
use crate::{Lab, features};

pub(crate) const MAX_GAMES: u64 = 1_000_000;
pub(crate) const MAX_DEPTH: u32 = 12;
pub(crate) const MAX_NODES: u64 = 10_000_000;
pub(crate) const MAX_PLIES: usize = 5000;
pub(crate) const MAX_MINUTES: f64 = 10_000.0;
/// A narrower margin would take more than [`MAX_GAMES`].
const MIN_PRECISION: f64 = 2.0;

#[derive(Clone, Deserialize, Serialize, ToSchema)]
#[serde(untagged, expecting = "expected a list of names, or one text with commas")]
enum Names {
    Many(Vec<String>),
    One(String),
}

#[derive(Clone, Copy, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Weights {
    /// Each agent has weights that suit its own features.
    Fitted,
    Equal,
    Tuned,
}

/// Each key is also a flag of `assay run`.
#[derive(Clone, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Config)]
pub(crate) struct RunRequest {
    /// A name from /api/variants, or a variant's rules on one line as in the AssayRules tag.
    variant: Option<String>,
    features: Option<Names>,
    /// Features of your own: each name with its expression. It stands for `--feature-file`.
    #[serde(default, skip_serializing)]
    definitions: BTreeMap<String, String>,
    weights: Option<Weights>,
    /// `plain` or `full`.
    search: Option<String>,
    /// `factorial`, `mirror` or `round-robin`.
    design: Option<String>,
    depth: Option<u32>,
    nodes: Option<u64>,
    /// Such as 1+0.01. Only one of depth, nodes and tc may be given.
    tc: Option<String>,
    games: Option<u64>,
    precision: Option<f64>,
    fit_games: Option<u32>,
    check_games: Option<u64>,
    max_agents: Option<usize>,
    max_plies: Option<usize>,
    top_k: Option<usize>,
    seed: Option<u32>,
    workers: Option<usize>,
    /// For /api/tournament: the run goes on when nobody follows it.
    #[serde(default, skip_serializing)]
    pub(crate) keep_running: bool,
}

/// An error of the harness, in the field that it is about.
pub(crate) fn refusal(error: anyhow::Error) -> ApiError {
    let field = error.downcast_ref::<SettingError>().and_then(SettingError::key).unwrap_or("body");
    ApiError::field(field, &error)
}

impl RunRequest {
    /// The experiment, in a folder among the lab's runs that is the usual one unless it is named.
    pub(crate) fn experiment(&self, lab: &Lab, out: Option<&Path>) -> Answer<Experiment> {
        within("games", self.games, 1, MAX_GAMES)?;
        within("check_games", self.check_games, 0, MAX_GAMES)?;
        within("depth", self.depth, 1, MAX_DEPTH)?;
        within("nodes", self.nodes, 1, MAX_NODES)?;
        within("max_plies", self.max_plies, 1, MAX_PLIES)?;
        within("precision", self.precision, MIN_PRECISION, 1000.0)?;
        within("workers", self.workers, 1, lab.settings.workers)?;

        let variant = lab.variant(self.variant.as_deref())?;
        let mut keys =
            RunRequest { workers: self.workers.or(Some(lab.settings.workers)), ..self.clone() }.keys(variant, lab)?;
        if let Some(out) = out {
            keys["out"] = serde_json::json!(out);
        }
        let experiment = ExperimentConfig::default()
            .overridden(&keys)
            .and_then(|config| Experiment::new(config, lab.site(), &mut |_| ()));
        let experiment = experiment.map_err(refusal)?;

        match experiment.planned_games() {
            ..=MAX_GAMES if out.is_some() => Ok(experiment),
            ..=MAX_GAMES => Ok(experiment.under(&lab.settings.runs)),
            games => Err(ApiError::field(
                "games",
                format!("that is {games} games in all, and a run may have {MAX_GAMES} here"),
            )),
        }
    }

    /// The keys that it sets, with the variant and the weights as this lab knows them.
    fn keys(&self, variant: &'static Variant, lab: &Lab) -> Answer<serde_json::Value> {
        let mut keys = serde_json::to_value(RunRequest { variant: Some(variant.definition().into()), ..self.clone() })?;
        if matches!(self.weights, Some(Weights::Tuned)) {
            keys["weights"] = lab.tuned_weights(variant).into();
        }

        if !self.definitions.is_empty() {
            keys["feature_file"] = features::defined(&self.definitions, variant, "definitions")?.to_line().into();
        }

        if let Some(keys) = keys.as_object_mut() {
            keys.retain(|_, value| !value.is_null());
        }
        Ok(keys)
    }

    /// The command that does the same.
    pub(crate) fn command(&self, variant: &'static Variant, lab: &Lab) -> Answer<String> {
        let mut words = vec!["assay".to_owned(), "run".into()];
        let keys = self.keys(variant, lab)?;
        for (key, value) in keys.as_object().into_iter().flatten() {
            let plain = |value: &serde_json::Value| value.as_str().map_or(value.to_string(), String::from);
            let value =
                value.as_array().map_or(plain(value), |names| names.iter().map(plain).collect::<Vec<_>>().join(","));
            words.extend([format!("--{}", key.replace('_', "-")), value]);
        }

        shell_line(words.iter().map(String::as_str)).ok_or_else(|| ApiError::field("body", "it has a null character"))
    }
}
