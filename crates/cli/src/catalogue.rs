//! What the harness and the analysis, which do not link the engine, are told about it.

use anyhow::{Context, Result, bail};
use assay_analysis::FeatureProbe;
use assay_engine::{FEATURES, FeatureSet, raw_values};
use assay_rules::Variant;
use assay_runs::Catalogue;

/// The names in a comma list. `all` means those that the variant offers; naming another is an error.
pub(crate) fn feature_names(list: &str, variant: &Variant) -> Result<Vec<String>> {
    let listed = FeatureSet::parse(list)?;
    let offered = listed.offered_in(variant);
    let has_all = list.split(',').any(|word| word.trim().eq_ignore_ascii_case("all"));
    match listed.indices().find(|&index| !has_all && listed != FeatureSet::ALL && !offered.contains(index)) {
        Some(index) => bail!("the feature {} means nothing in {}", FEATURES[index].name(), variant.name()),
        None => Ok(offered.indices().map(|index| FEATURES[index].name().into()).collect()),
    }
}

pub(crate) fn own_program() -> Result<std::path::PathBuf> {
    std::env::current_exe().context("cannot find assay's own program")
}

pub(crate) fn catalogue() -> Result<Catalogue> {
    Ok(Catalogue {
        command: (own_program()?, vec!["engine".into()]),
        features: feature_names,
        search_options: assay_engine::search_options().collect(),
        has_learned: assay_engine::has_learned,
    })
}

/// Every feature but those of material, which the fit counts piece by piece.
fn measured(variant: &Variant) -> FeatureSet {
    FeatureSet::ALL.offered_in(variant).without_material()
}

pub(crate) const FEATURE_PROBE: FeatureProbe = FeatureProbe {
    names: |variant| measured(variant).indices().map(|index| FEATURES[index].name()).collect(),
    values: |position, values| raw_values(position, measured(position.variant()), |_, raw| values.push(raw)),
};
