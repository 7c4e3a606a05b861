//! Finding the folder of an experiment, and extending the run in it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use assay_common::files;
use assay_harness::record::{Manifest, RunFolder, games_file, scan, shard_files};
use assay_pgn::tags;
use toml::Table;

use super::config::{Design, ExperimentConfig, Extent};
use crate::settings::{self, Common, HasCommon};

pub(super) const CONFIG: &str = "experiment.toml";

/// The keys that decide the games, but for how far the run goes.
fn without_extent(settings: &Table) -> Table {
    let mut keys = settings::portable(settings);
    keys.retain(|key, _| !["games", "precision", "final_games", "earlier", "ended_at"].contains(&key));
    keys
}

/// How far a folder's screen has come.
#[derive(Default)]
struct Progress {
    games: u64,
    /// The games up to its last pair, with those that a stop has left out.
    reach: u64,
    /// Whether a final has been begun since its last game.
    is_over: bool,
}

fn progress(path: &Path) -> Result<Progress> {
    let mut progress = Progress::default();
    let mut last_number = 0;
    for file in shard_files(path).into_iter().chain([games_file(path)]).filter(|file| file.exists()) {
        scan(std::fs::File::open(file)?, |game| {
            let is_screen = game.raw.tag(tags::STAGE).is_some_and(|stage| stage == tags::SCREEN);
            if is_screen {
                let pair: u64 = game.raw.tag(tags::PAIR).and_then(|pair| pair.parse().ok()).unwrap_or(0);
                progress.games += 1;
                progress.reach = progress.reach.max(2 * pair);
            }
            let is_aside = game.raw.tag(tags::STAGE).is_some_and(|stage| stage == tags::APART || stage == tags::CHECK);
            if game.number > last_number && !is_aside {
                last_number = game.number;
                progress.is_over = !is_screen;
            }
            Ok(())
        })?;
    }
    Ok(progress)
}

/// The config of a run that is stopped in its screen, if `config` asks for less than `planned` and for all that has
/// been played.
fn ended_sooner(path: &Path, config: &ExperimentConfig, planned: Extent) -> Option<ExperimentConfig> {
    let ours = config.extent();
    let is_sooner = ours.precision.is_none() && (ours.games < planned.games || planned.precision.is_some());
    let progress = (is_sooner && config.design != Some(Design::RoundRobin)).then(|| progress(path))?.ok()?;

    let mut config = config.clone();
    let is_untouched = config.earlier.last().is_some_and(|earlier| progress.games <= earlier.games);
    if ours.games < progress.games || (progress.is_over && !is_untouched) {
        return None;
    } else if config.earlier.last() == Some(&ours) {
        config.earlier.pop();
    } else if ours.games < progress.reach {
        config.ended_at = Some(ours.games);
        config.set_extent(Extent { games: progress.reach, ..ours });
    }
    Some(config)
}

/// A config with its defaults. If it names the folder of a run that was begun under the former ones, it has those.
pub(super) fn resolved(config: ExperimentConfig) -> Result<ExperimentConfig> {
    if let Some(folder) = config.out.as_deref().filter(|folder| folder.join(CONFIG).is_file())
        && let Ok(former) = config.clone().with_former_defaults().resolve()
        && going_on_from(folder, &former).is_some()
    {
        return Ok(former);
    }
    config.resolve()
}

/// A config that names no folder and no `max_plies`, with the former defaults if a usual folder has its run under those.
pub(super) fn as_stored_earlier(config: ExperimentConfig) -> Result<ExperimentConfig> {
    const FORMER_MAX_PLIES: usize = 300;
    let variant = config.common().rules()?.name();
    let former = ExperimentConfig::clone(&config).with_common(Common {
        max_plies: Some(FORMER_MAX_PLIES),
        judge: None,
        ..config.common()
    });

    // Every folder since then has a list of its files.
    let is_earlier = |path: &PathBuf| !files::is_result(&path.join(CONFIG));
    let is_stored = stored_folder(&config, variant, None).is_none()
        && stored_folder(&former, variant, None).is_some_and(|path| is_earlier(&path));
    Ok(if is_stored { former } else { config })
}

/// The config that goes on from the run in a folder, if that has the same settings and goes no further.
fn going_on_from(path: &Path, config: &ExperimentConfig) -> Option<ExperimentConfig> {
    let stored: ExperimentConfig = settings::load(&path.join(CONFIG)).ok()?;
    let keys = |config: &ExperimentConfig| Table::try_from(config).ok().map(|table| without_extent(&table));
    let mut config = ExperimentConfig::clone(config);
    for (ours, theirs) in config.factors.iter_mut().zip(&stored.factors) {
        ours.spell_like(theirs);
    }
    if keys(&stored)? != keys(&config)? {
        return None;
    }

    let ours = config.extent();
    let theirs = stored.extent();
    config.earlier = stored.earlier;
    if ours == theirs || stored.ended_at == Some(ours.games) {
        config.ended_at = stored.ended_at;
        config.set_extent(theirs);
        return Some(config);
    }

    if let Some(ended) = ended_sooner(path, &config, theirs) {
        return Some(ended);
    } else if config.earlier.contains(&ours) {
        config.ended_at = stored.ended_at;
        config.set_extent(theirs);
        return Some(config);
    }

    let is_sharper = ours.precision.is_some_and(|ours| theirs.precision.is_none_or(|theirs| ours < theirs));
    let has_longer_final = ours.games == theirs.games && ours.final_games > theirs.final_games;
    config.earlier.push(theirs);
    (is_sharper || ours.games > theirs.games || has_longer_final).then_some(config)
}

/// The usual folder of a run that a config resumes or extends, even one that has been moved with its project.
fn stored_folder(config: &ExperimentConfig, variant: &str, preferred: Option<&PathBuf>) -> Option<PathBuf> {
    let has_usual_name = |path: &PathBuf| {
        let id = path.file_name().and_then(|name| name.to_str()?.strip_prefix(variant)?.strip_prefix('-'));
        id.is_some_and(|id| id.len() == 8 && id.bytes().all(|byte| byte.is_ascii_hexdigit()))
    };

    let entries = std::fs::read_dir(crate::USUAL_RUNS).into_iter().flatten().flatten();
    let mut others: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(has_usual_name).collect();
    others.sort_by_key(|path| (Some(path) != preferred, path.clone()));
    others.into_iter().find(|path| going_on_from(path, config).is_some())
}

/// The folder for a config that names none: that of its run, or else a new one called `name`.
pub(super) fn usual_folder(config: &ExperimentConfig, variant: &str, name: &str) -> PathBuf {
    let own = Path::new(crate::USUAL_RUNS).join(name);
    stored_folder(config, variant, Some(&own)).unwrap_or(own)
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
    let manifest = Manifest { file: CONFIG, noun: "experiment", settings, decisive, growing: &[], outputs: &[] };
    Ok((config, RunFolder { path, manifest }))
}
