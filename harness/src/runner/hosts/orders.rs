//! What a host is told about a round, beside the files that it is sent.

use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

/// In a host's folder: all that it is sent, and in that the orders, the sources of builds and the user's files.
pub(super) const KIT: &str = "kit";
pub(super) const ORDERS: &str = "orders.json";
pub(super) const SOURCES: &str = "sources";
const FILES: &str = "files";

/// A player as the submitting machine has it.
#[derive(Serialize, Deserialize)]
pub(super) struct KnownPlayer {
    pub(super) name: String,
    pub(super) identity: String,
    /// What its engine calls itself.
    pub(super) engine: String,
    /// The count of its bench, if it is built and always gives the same.
    pub(super) bench: Option<u64>,
}

/// The nodes a second for which the clocks are meant.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Speed {
    /// Whose bench it is; `None` for the yardstick.
    pub(super) player: Option<String>,
    pub(super) nodes_per_second: f64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Orders {
    /// Tells this command from an earlier one, whose measurements no longer hold.
    pub(super) sitting: u64,
    /// Each host's name, and the games that it plays at once if the user has said.
    pub(super) hosts: Vec<(String, Option<usize>)>,
    pub(super) working_folder: PathBuf,
    pub(super) settings_file: PathBuf,
    pub(super) settings: String,
    /// The values in those settings that are full paths of something in the kit.
    pub(super) paths: Vec<String>,
    pub(super) seed: u64,
    /// From 1.
    pub(super) round: u64,
    pub(super) players: Vec<KnownPlayer>,
    /// `None` without clocks.
    pub(super) speed: Option<Speed>,
}

/// Where a kit has a file of the submitting machine. Files keep their places among each other, so relative paths hold.
pub(super) fn mirrored(kit: &Path, full_path: &Path) -> PathBuf {
    let mut inner = PathBuf::new();
    for part in full_path.components() {
        match part {
            Component::Normal(name) => inner.push(name),
            Component::ParentDir => _ = inner.pop(),
            _ => {}
        }
    }
    kit.join(FILES).join(inner)
}

/// Shows each string of some settings, with the keys that lead to it.
pub(super) fn each_string(
    value: &mut toml::Value,
    keys: &mut Vec<String>,
    see: &mut dyn FnMut(&[String], &mut String),
) {
    match value {
        toml::Value::String(text) => see(keys, text),
        toml::Value::Array(values) => values.iter_mut().for_each(|value| each_string(value, keys, see)),
        toml::Value::Table(table) => {
            for (key, value) in table {
                keys.push(key.clone());
                each_string(value, keys, see);
                keys.pop();
            }
        }
        _ => {}
    }
}
