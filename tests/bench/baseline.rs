//! This build against an earlier release, whose `assay` program `ASSAY_BASELINE` names.

use std::path::Path;

use assay_rules::Variant;

use crate::harness::replay_engines;
use crate::measure::{ASSAY, Target, amount, engines_share, in_turns, measure, ratio};
use crate::outside;
use crate::search::{named_program, speed};

/// The search's speed in each variant that the earlier release has.
pub(crate) fn nodes(_: &Path) {
    let Some(baseline) = named_program("ASSAY_BASELINE") else { return };
    for variant in Variant::all().iter().filter(|variant| !variant.has_draft()) {
        let [ours, theirs] =
            in_turns(8, || speed(Path::new(ASSAY), variant, &[]).0, || speed(&baseline, variant, &[]).0);
        let name = format!("Full search, {}", variant.name());
        ratio(&name, ours, "the earlier release", theirs, "Mnodes/s", Target::AtLeast(1.25));
    }
}

/// The README's main job, which in the earlier release was EngineLab's experiment.
pub(crate) fn main_job(folder: &Path) {
    let Some(baseline) = named_program("ASSAY_BASELINE") else { return };
    let configs = outside::repository().join("configs");
    let before =
        measure(folder, &format!("'{}' run '{}/enginelab.toml' --out old", baseline.display(), configs.display()));
    let (seconds, share) = engines_share(folder, &format!("run '{}/atomic.toml' --out new", configs.display()));
    ratio("The main job", seconds, "the earlier release", before.seconds, "s", Target::AtMost(4.0));

    let results: serde_json::Value =
        serde_json::from_slice(&std::fs::read(folder.join("new/results.json")).unwrap()).unwrap();
    let margin = |row: &serde_json::Value| Some((row["elo_high"].as_f64()? - row["elo_low"].as_f64()?) / 2.0);
    let widest = results["marginals"].as_array().unwrap().iter().filter_map(margin).fold(0.0, f64::max);
    amount("The widest margin of its effects", widest, " Elo", Target::AtMost(15.0));
    amount("Engines' share of its processor time", share, "%", Target::AtLeast(85.0));
}

pub(crate) fn generator(folder: &Path) {
    let Some(baseline) = named_program("ASSAY_BASELINE") else { return };
    let kept = |program: &Path| {
        let scratch = tempfile::tempdir_in(folder).unwrap();
        let flags = "--variant crazyhouse --nodes 100 --games 600 --workers 1 --out data";
        let made = measure(scratch.path(), &format!("'{}' datagen {flags}", program.display()));
        let count = made.output.split(" positions").next().and_then(|start| start.split_whitespace().last());
        count.unwrap().replace(',', "").parse::<f64>().unwrap() / made.seconds
    };

    let [ours, theirs] = in_turns(2, || kept(Path::new(ASSAY)), || kept(&baseline));
    ratio("Generating data in crazyhouse", ours, "the earlier release", theirs, "positions/s", Target::AtLeast(2.0));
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
