//! This build against an earlier release, whose `assay` program `ASSAY_BASELINE` names.

use std::path::{Path, PathBuf};

use crate::harness::replay_engines;
use crate::measure::{ASSAY, Target, in_turns, measure, ratio};
use crate::outside;

pub(crate) fn run(folder: &Path) {
    let baseline = std::env::var_os("ASSAY_BASELINE").and_then(|path| PathBuf::from(path).canonicalize().ok());
    let Some(baseline) = outside::or_skip(baseline, "ASSAY_BASELINE") else { return };
    let compare = |name: &str, turns: u32, pinning: &str, arguments: &str| {
        let seconds = |program: &Path| {
            let scratch = tempfile::tempdir_in(folder).unwrap();
            measure(scratch.path(), &format!("{pinning} '{}' {arguments}", program.display())).seconds
        };
        let [ours, theirs] = in_turns(turns, || seconds(Path::new(ASSAY)), || seconds(&baseline));
        ratio(name, ours, "the earlier release", theirs, "s", Target::AtMost(1.0));
    };

    let config = outside::repository().join("configs/atomic.toml");
    compare("The main job", 3, "", &format!("run '{}'", config.display()));

    let Some(engines) = replay_engines(folder) else { return };
    let tournament = format!("tournament {} -rounds 750 -pgnout file=games.pgn", engines.replace("./", "../"));
    compare("1,500 games of replay engines, one core", 6, "taskset -c 0", &tournament);
}
