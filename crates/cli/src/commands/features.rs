//! `assay features`.

use anyhow::Result;
use assay_engine::{FEATURES, FeatureSet};

use crate::output::say;
use crate::values;

/// List the evaluation features, a line each
#[derive(clap::Args)]
#[command(after_help = "Example:\n  assay features --variant atomic")]
pub(crate) struct Args {
    #[command(flatten)]
    rules: values::Rules,
}

pub(crate) fn run(args: Args) -> Result<()> {
    for index in args.rules.given()?.map_or(FeatureSet::ALL, |variant| FeatureSet::ALL.offered_in(variant)).indices() {
        let kind = if FeatureSet::CLASSIC.contains(index) { "classic" } else { "further" };
        say(format_args!("{:18} {kind}  {}", FEATURES[index].name(), FEATURES[index].description()))?;
    }
    Ok(())
}
