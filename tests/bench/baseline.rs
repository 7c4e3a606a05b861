//! This build against an earlier release, whose `assay` program `ASSAY_BASELINE` names.

use std::path::Path;

use assay_rules::Variant;

use crate::harness::replay_engines;
use crate::measure::{ASSAY, Target, in_turns, measure, ratio};
use crate::outside;
use crate::search::{named_program, speed};

/// The search's speed in each variant that the earlier release has.
pub(crate) fn nodes(_: &Path) {
    let Some(baseline) = named_program("ASSAY_BASELINE") else { return };
    for variant in Variant::all().iter().filter(|variant| !variant.has_draft()) {
        let [ours, theirs] =
            in_turns(8, || speed(Path::new(ASSAY), variant, &[]).0, || speed(&baseline, variant, &[]).0);
        let name = format!("Full search, {}", variant.name());
        ratio(&name, ours, "the earlier release", theirs, "Mnodes/s", Target::AtLeast(0.95));
    }
}

pub(crate) fn run(folder: &Path) {
    let Some(baseline) = named_program("ASSAY_BASELINE") else { return };
    let compare = |name: &str, turns: u32, pinning: &str, arguments: &str| {
        let seconds = |program: &Path| {
            let scratch = tempfile::tempdir_in(folder).unwrap();
            measure(scratch.path(), &format!("{pinning} '{}' {arguments}", program.display())).seconds
        };
        let [ours, theirs] = in_turns(turns, || seconds(Path::new(ASSAY)), || seconds(&baseline));
        ratio(name, ours, "the earlier release", theirs, "s", Target::AtMost(1.0));
    };

    let config = outside::repository().join("configs/enginelab.toml");
    compare("EngineLab's experiment", 3, "", &format!("run '{}'", config.display()));

    let Some(engines) = replay_engines(folder) else { return };
    let tournament = format!("tournament {} -rounds 750 -pgnout file=games.pgn", engines.replace("./", "../"));
    compare("1,500 games of replay engines, one core", 6, "taskset -c 0", &tournament);
}
