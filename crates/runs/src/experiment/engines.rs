//! The players of an experiment: one, or one for each subset of its revisions.

use std::sync::Arc;

use anyhow::Result;
use assay_harness::builds::{Builds, Content};
use assay_harness::players::spec::{EngineSpec, Options};

use super::config::{ExperimentConfig, Search};
use super::factors::Factors;
use crate::settings::{Catalogue, HasCommon};

/// The options that all agents share, and those in a few words.
fn shared_options(
    config: &ExperimentConfig,
    own: Options,
    factors: &Factors,
    catalogue: &Catalogue,
) -> (Options, String) {
    let mut given = Options::from_iter(config.weights.iter().map(|weights| ("Weights".into(), weights.clone())));
    given.extend(own);
    let is_given = |given: &Options, name: &str| given.iter().any(|option| option.0.eq_ignore_ascii_case(name));

    // Our engine has its network only while it has every feature, so a factor would switch that off as well.
    let features = Some(config.feature_names()).filter(|features| !features.is_empty());
    let varies_features = factors.option_names().any(|name| {
        let name = name.to_lowercase();
        name.starts_with("eval_") || name == "features" || name == "weights"
    });
    let could_use_network = features.is_none() && config.weights_have_a_network() || factors.sets("Weights");
    if varies_features
        && could_use_network
        && config.search.is_some()
        && !is_given(&given, "UseNN")
        && !factors.sets("UseNN")
    {
        given.push(("UseNN".into(), "false".into()));
    }

    let is_plain = config.search == Some(Search::Plain);
    let mut words = Vec::from_iter(is_plain.then(|| "plain search".to_owned()));
    words.extend(given.iter().map(|(name, value)| format!("{name}={value}")));

    // A list of features is read by the definitions that the engine has been given before it.
    let mut options = Options::from_iter(config.definitions.clone().map(|line| ("FeatureFile".into(), line)));
    options.extend(catalogue.agent_options(features, is_plain));
    options.retain(|implied| !is_given(&given, &implied.0));
    // Fitted weights are changes to the engine's own, which each agent gets for itself.
    options.extend(given.into_iter().filter(|option| !(config.is_fitted() && option.0 == "Weights")));
    options.retain(|option| !factors.sets(&option.0));
    (options, words.join(", "))
}

/// The players, by [`Factors::build_of`], and their shared options in a few words.
pub(super) fn engines(
    config: &ExperimentConfig,
    factors: &Factors,
    builds: &Arc<Builds>,
    catalogue: &Catalogue,
) -> Result<(Vec<Arc<EngineSpec>>, String)> {
    let common = config.common();
    let spec =
        if config.base_commit.is_some() { common.built_engine()? } else { common.engine_spec(&catalogue.command)? };
    let (options, words) = shared_options(config, spec.options.clone(), factors, catalogue);
    let spec = EngineSpec { options, levels: factors.every_level(), ..spec };
    let Some(base) = &config.base_commit else { return Ok((vec![Arc::new(spec)], words)) };

    let revisions: Vec<_> =
        config.factors.iter().filter_map(|factor| factor.revision.clone().zip(factor.commit.clone())).collect();
    let build = |subset: usize| {
        let chosen = revisions.iter().enumerate().filter(|(place, _)| subset >> place & 1 == 1);
        let (names, commits): (Vec<String>, Vec<String>) = chosen.map(|(_, revision)| revision.clone()).unzip();
        let name = if names.is_empty() { "base".into() } else { names.join(" + ") };
        Arc::new(builds.player(&spec, &name, Content::Merged { base: base.clone(), commits }))
    };
    Ok(((0..1 << revisions.len()).map(build).collect(), words))
}
