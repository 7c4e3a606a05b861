//! What a repository keeps for assay: how it is built, and where its tests are. Those are in its own folder for them, or wherever `--out` has put them.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use assay_common::files;
use assay_harness::builds::Repository;
use serde::Deserialize;

/// The settings that a repository keeps, at the top of its work tree.
pub(crate) const FILE: &str = "assay.toml";

/// How a repository's engine is built, by its settings.
#[derive(Default, Deserialize)]
pub(crate) struct Build {
    pub(crate) build: Option<String>,
    pub(crate) binary: Option<PathBuf>,
    test: Option<Box<Build>>,
}

pub(crate) fn build_of(repository: &Repository) -> Result<Build> {
    let path = repository.root.join(FILE);
    let top: Build = if path.is_file() { crate::settings::load(&path)? } else { Build::default() };
    let test = top.test.unwrap_or_default();
    Ok(Build { build: test.build.or(top.build), binary: test.binary.or(top.binary), test: None })
}

/// A line for each test that is elsewhere, as JSON with `format` and `folder`.
const INDEX: &str = "elsewhere.jsonl";
const FORMAT: u32 = 1;

/// Notes that a repository has a test or a tuning in a folder.
pub(crate) fn remember(repository: &Path, folder: &Path) -> Result<()> {
    let repository = Repository::open(repository)?;
    let home = repository.runs_folder();
    let folder = folder.canonicalize()?;
    if folder.starts_with(&home) || test_folders(&repository).contains(&folder) {
        return Ok(());
    }

    // A repository that cannot be written to can still be tested.
    let entry = serde_json::json!({ "format": FORMAT, "folder": folder.to_string_lossy() });
    if let Ok(mut index) = std::fs::create_dir_all(&home).and_then(|()| files::open_to_append(&home.join(INDEX), false))
    {
        index.write_all(format!("{entry}\n").as_bytes())?;
    }
    Ok(())
}

/// The folders that hold a repository's tests, or once did.
pub fn test_folders(repository: &Repository) -> Vec<PathBuf> {
    let home = repository.runs_folder();
    let index = files::read_file(&home.join(INDEX)).unwrap_or_default();
    let entries = index.lines().filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok());
    entries.filter_map(|entry| entry["folder"].as_str().map(PathBuf::from)).chain([home]).collect()
}
