//! `assay features` and `assay variants`.

use anyhow::Result;
use assay_engine::{FEATURES, FeatureSet};
use assay_rules::Variant;

use crate::output::say;
use crate::values;

/// List the evaluation features, a line each
#[derive(clap::Args)]
#[command(after_help = "Example:\n  assay features --variant atomic")]
pub(crate) struct FeaturesArgs {
    #[command(flatten)]
    rules: values::Rules,
}

pub(crate) fn features(args: FeaturesArgs) -> Result<()> {
    for index in args.rules.given()?.map_or(FeatureSet::ALL, |variant| FeatureSet::ALL.offered_in(variant)).indices() {
        let kind = if FeatureSet::CLASSIC.contains(index) { "classic" } else { "further" };
        say(format_args!("{:18} {kind}  {}", FEATURES[index].name(), FEATURES[index].description()))?;
    }
    Ok(())
}

/// List the variants, a line each
#[derive(clap::Args)]
#[command(after_help = "Example:\n  assay variants")]
pub(crate) struct VariantsArgs {}

pub(crate) fn variants(_: VariantsArgs) -> Result<()> {
    Ok(Variant::all()
        .iter()
        .try_for_each(|variant| say(format_args!("{:14} {}", variant.name(), variant.summary())))?)
}
