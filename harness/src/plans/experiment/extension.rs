//! Finding the folder of an experiment, and extending the run in it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use toml::Table;

use super::config::ExperimentConfig;
use crate::record::{Manifest, RunFolder, USUAL_PARENT};
use crate::settings;

pub(super) const CONFIG: &str = "experiment.toml";

/// The keys that decide the games, but for how far the run goes.
fn without_extent(settings: &Table) -> Table {
    let mut keys = settings::portable(settings);
    keys.retain(|key, _| !["games", "precision", "final_games", "earlier"].contains(&key));
    keys
}

/// The config that goes on from the run in a folder, if that has the same settings and goes no further.
fn going_on_from(path: &Path, config: &ExperimentConfig) -> Option<ExperimentConfig> {
    let stored: ExperimentConfig = settings::load(&path.join(CONFIG)).ok()?;
    let keys = |config: &ExperimentConfig| Table::try_from(config).ok().map(|table| without_extent(&table));
    if keys(&stored)? != keys(config)? {
        return None;
    }

    let ours = config.extent();
    let theirs = stored.extent();
    let mut config = ExperimentConfig::clone(config);
    config.earlier = stored.earlier;
    if ours == theirs || config.earlier.contains(&ours) {
        config.set_extent(theirs);
        return Some(config);
    }

    let is_sharper = ours.precision.is_some_and(|ours| theirs.precision.is_none_or(|theirs| ours < theirs));
    let has_longer_final = ours.games == theirs.games && ours.final_games > theirs.final_games;
    config.earlier.push(theirs);
    (is_sharper || ours.games > theirs.games || has_longer_final).then_some(config)
}

/// The folder for a config that names none: that of a run that it resumes or extends, even one that has been moved
/// with its project, or else a new one called `name`.
pub(super) fn usual_folder(config: &ExperimentConfig, variant: &str, name: &str) -> PathBuf {
    let own = Path::new(USUAL_PARENT).join(name);
    let has_usual_name = |path: &PathBuf| {
        let id = path.file_name().and_then(|name| name.to_str()?.strip_prefix(variant)?.strip_prefix('-'));
        id.is_some_and(|id| id.len() == 8 && id.bytes().all(|byte| byte.is_ascii_hexdigit()))
    };

    let entries = std::fs::read_dir(USUAL_PARENT).into_iter().flatten().flatten();
    let mut others: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(has_usual_name).collect();
    others.sort_by_key(|path| (*path != own, path.clone()));
    others.into_iter().find(|path| going_on_from(path, config).is_some()).unwrap_or(own)
}

/// The config as it is to be played in the folder at `path`, and that folder.
pub(super) fn place(config: &ExperimentConfig, path: PathBuf) -> Result<(ExperimentConfig, RunFolder)> {
    let going_on = going_on_from(&path, config);
    let decisive = if going_on.is_some() { without_extent } else { settings::portable };
    let config = going_on.unwrap_or_else(|| config.clone());

    let mut common = config.common().for_folder(&path);
    if common.inputs.is_none() && !config.names_an_engine() {
        // There is no path to follow.
        common.origin = None;
    }
    let settings = Table::try_from(config.clone().with_common(common))?;
    let manifest = Manifest { file: CONFIG, noun: "experiment", settings, decisive, growing: &[] };
    Ok((config, RunFolder { path, manifest }))
}
