//! Checking the keys that all runs share, and filling in their defaults.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use assay_common::files;
use assay_harness::game::openings::Format;
use assay_harness::settings::FORMAT;
use assay_rules::{RuleFile, Variant};

use super::{Common, Scalar, SettingError, anchor, within};

/// The keys that may change when a run is resumed, since they decide no game.
const FREE_KEYS: [&str; 13] = [
    "id",
    "origin",
    "out",
    "workers",
    "affinity",
    "strict",
    "accept_changes",
    "startup_seconds",
    "stall_seconds",
    "build_seconds",
    "repo",
    "top_k",
    "test",
];

/// The longest opening that an engine is asked to find.
pub(crate) const MOST_OPENING_PLIES: usize = 60;

pub(super) const HASH: &str = "Hash";
/// Up to so many nodes, one megabyte holds a search.
const SMALL_HASH_NODES: u64 = 20_000;

const USUAL_TC: &str = "8+0.08";

/// The variant of a `variant` and a `variant_file` setting. With neither, it is standard chess.
pub fn choose_variant(name: Option<&str>, file: Option<&Path>) -> Result<&'static Variant, SettingError> {
    match file {
        Some(path) => RuleFile::load(path)
            .and_then(|file| file.variant(name))
            .map_err(|error| SettingError::invalid("variant_file", error)),
        None => Variant::find(name.unwrap_or("chess")).map_err(|error| SettingError::invalid("variant", error)),
    }
}

/// The keys that decide a run's games, without the places of its files. `inputs` and the players' identities stand
/// for their contents.
pub(crate) fn portable(settings: &toml::Table) -> toml::Table {
    let mut keys = settings.clone();
    keys.retain(|key, _| !FREE_KEYS.contains(&key));

    let mut forget_folder = |path: &[&str]| {
        let value = path[1..].iter().fold(keys.get_mut(path[0]), |value, key| value?.get_mut(key));
        if let Some(toml::Value::String(text)) = value {
            *text = Path::new(text).file_name().unwrap_or_default().to_string_lossy().into();
        }
    };
    for path in [&["weights"][..], &["openings", "file"], &["engine", "cmd"], &["engine", "dir"]] {
        forget_folder(path);
    }
    keys
}

impl Common {
    /// Makes a path count from the folder of the config at `config`, or follow that folder if it has been moved.
    pub(crate) fn relocate(origin: Option<&Path>, path: &mut PathBuf, config: &Path) {
        let moved = origin.and_then(|origin| pathdiff::diff_paths(&*path, origin));
        anchor(path, config);
        if let Some(mut moved) = moved.filter(|_| !path.exists()) {
            anchor(&mut moved, config);
            if moved.exists() {
                *path = moved;
            }
        }
    }

    /// Does that to all its paths but `out`.
    pub(crate) fn anchored(mut self, config: &Path) -> Common {
        let mut paths = vec![self.variant_file.as_mut(), self.repo.as_mut()];
        paths.extend(self.openings.as_mut().map(|openings| openings.file.as_mut()));
        if let Some(engine) = &mut self.engine {
            // A bare name is left for the search path, and a path with a `dir` counts from that.
            let is_path = engine.dir.is_none() && engine.cmd.as_ref().is_some_and(|cmd| cmd.components().count() > 1);
            if is_path {
                paths.push(engine.cmd.as_mut());
            }
            paths.push(engine.dir.as_mut());
        }

        for path in paths.into_iter().flatten() {
            Common::relocate(self.origin.as_deref(), path, config);
        }
        self
    }

    pub(crate) fn has_limit(&self) -> bool {
        self.depth.is_some() || self.nodes.is_some() || self.tc.is_some()
    }

    pub(crate) fn check_limit(&self) -> Result<(), SettingError> {
        if u8::from(self.depth.is_some()) + u8::from(self.nodes.is_some()) + u8::from(self.tc.is_some()) > 1 {
            return Err(SettingError::invalid("depth", "only one of depth, nodes and tc may be set"));
        }
        within("depth", self.depth, 1, 100)?;
        within("nodes", self.nodes, 1, 1 << 50)
    }

    /// The keys with what engine authors choose for those that are not set.
    pub(crate) fn with_match_defaults(mut self) -> Common {
        if !self.has_limit() {
            self.tc = Some(Scalar::Text(USUAL_TC.into()));
        }

        let openings = self.openings.get_or_insert_default();
        if openings.file.is_none() {
            openings.format.get_or_insert(Format::BuiltIn);
        }
        openings.shuffle_by_default();
        self
    }

    /// The keys with the defaults of a run of many short searches.
    pub(crate) fn with_quick_defaults(mut self, nodes: u64) -> Common {
        self.openings.get_or_insert_default().shuffle_by_default();
        self.with_short_searches(nodes)
    }

    /// The same, but for the order of the openings.
    pub(crate) fn with_short_searches(mut self, nodes: u64) -> Common {
        if !self.has_limit() {
            self.nodes = Some(nodes);
        }

        // Clearing a larger table for each game would take longer than the searches.
        let is_own = self.engine.as_ref().is_none_or(|engine| engine.cmd.is_none());
        if is_own && self.option(HASH).is_none() && self.nodes.is_some_and(|nodes| nodes <= SMALL_HASH_NODES) {
            self.engine.get_or_insert_default().options.insert(HASH.into(), Scalar::Integer(1));
        }
        self
    }

    /// The value that the engine is given for an option.
    pub(crate) fn option(&self, name: &str) -> Option<String> {
        let mut options = self.engine.iter().flat_map(|engine| &engine.options);
        options.find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value.to_string())
    }

    /// Checks the keys, and gives each the one form in which it is stored. `weights` is one more file to be
    /// fingerprinted.
    pub(crate) fn resolved(mut self, weights: Option<&mut PathBuf>) -> Result<Common> {
        let variant = choose_variant(self.variant.as_deref(), self.variant_file.take().as_deref())?;
        self.variant = Some(variant.definition().into());
        self.format = Some(FORMAT);
        self.seed.get_or_insert(1);
        self.max_plies.get_or_insert(super::judging::USUAL_MAX_PLIES);
        self.origin = None;

        self.tc = self.tc.map(|tc| Scalar::Text(tc.to_string()));
        self.check_limit()?;
        within("max_plies", self.max_plies, 1, 100_000)?;
        within("workers", self.workers, 1, assay_harness::guard::MAX_WORKERS)?;

        // Absolute paths let the stored config work from anywhere.
        let mut fingerprint = None;
        for path in [weights, self.openings.get_or_insert_default().file.as_mut()].into_iter().flatten() {
            add_to_fingerprint(&mut fingerprint, path).with_context(|| format!("cannot read {}", path.display()))?;
        }
        self.inputs = fingerprint.map(|fingerprint| format!("{fingerprint:016x}"));

        if let Some(engine) = &mut self.engine {
            if let Some(dir) = &mut engine.dir {
                *dir = std::path::absolute(&dir)?;
            } else if let Some(command) = engine.cmd.as_mut().filter(|command| command.is_file()) {
                *command = std::path::absolute(&command)?;
            }
        }
        Ok(self)
    }

    /// The keys as the folder `out` stores them: without what belongs to one machine or one command.
    pub(crate) fn for_folder(self, out: &Path) -> Common {
        let origin = std::path::absolute(out).ok();
        Common { origin, out: None, workers: None, affinity: None, strict: None, accept_changes: None, ..self }
    }
}

/// Makes a path absolute, and adds its file to a fingerprint. Stored runs have it, so it may never change.
fn add_to_fingerprint(fingerprint: &mut Option<u64>, path: &mut PathBuf) -> std::io::Result<()> {
    *path = path.canonicalize()?;
    let mut file = std::fs::File::open(&path)?;
    let mut block = Vec::new();
    while file.by_ref().take(1 << 20).read_to_end(&mut block)? > 0 {
        *fingerprint = Some(fingerprint.unwrap_or(0).rotate_left(1) ^ files::fingerprint(&block));
        block.clear();
    }
    Ok(())
}
