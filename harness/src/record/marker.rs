//! A note that a folder's plan came to its end and was reported on. It holds only while the plan and the games are
//! the ones that it names, and spares whoever asks for the run's state the reading of every game.

use std::path::Path;

use anyhow::Result;
use assay_common::files;
use serde::{Deserialize, Serialize};

use super::folder::{games_file, shard_files};
use crate::settings;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct CompletionMarker {
    format: u32,
    /// The heading of the report.
    pub title: String,
    /// A fingerprint of the file of settings, and the length of the games.
    subject: String,
}

fn subject(folder: &Path, settings_file: Option<&str>) -> String {
    let settings = settings_file.and_then(|name| std::fs::read(folder.join(name)).ok()).unwrap_or_default();
    let files = shard_files(folder).into_iter().chain([games_file(folder)]);
    let bytes: u64 = files.filter_map(|path| path.metadata().ok()).map(|found| found.len()).sum();
    format!("{:016x} {bytes}", files::fingerprint(&settings))
}

impl CompletionMarker {
    pub const FILE: &str = ".seal.toml";

    pub fn write(folder: &Path, settings_file: Option<&str>, title: String) -> Result<()> {
        let marker = CompletionMarker { format: FORMAT, title, subject: subject(folder, settings_file) };
        Ok(files::write_file(&folder.join(CompletionMarker::FILE), toml::to_string(&marker)?)?)
    }

    pub fn read(folder: &Path) -> Option<CompletionMarker> {
        settings::load(&folder.join(CompletionMarker::FILE))
            .ok()
            .filter(|marker: &CompletionMarker| marker.format == FORMAT)
    }

    /// Whether the folder's plan and games are still those that were reported on.
    pub fn holds(&self, folder: &Path, settings_file: Option<&str>) -> bool {
        self.subject == subject(folder, settings_file)
    }
}
