//! Where a repository's tests are: in its own folder for them, or wherever `--out` has put them.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::builds::Repository;

/// A line for each test that is elsewhere, as JSON with `format` and `folder`.
const INDEX: &str = "elsewhere.jsonl";
const FORMAT: u32 = 1;

/// Notes that a repository has a test or a tuning in a folder.
pub fn remember(repository: &Path, folder: &Path) -> Result<()> {
    let repository = Repository::open(repository)?;
    let home = repository.runs_folder();
    let folder = folder.canonicalize()?;
    if folder.starts_with(&home) || test_folders(&repository).contains(&folder) {
        return Ok(());
    }

    // A repository that cannot be written to can still be tested.
    let entry = serde_json::json!({ "format": FORMAT, "folder": folder.to_string_lossy() });
    if let Ok(mut index) =
        std::fs::create_dir_all(&home).and_then(|()| assay_files::open_to_append(&home.join(INDEX), false))
    {
        index.write_all(format!("{entry}\n").as_bytes())?;
    }
    Ok(())
}

/// The folders that hold a repository's tests, or once did.
pub fn test_folders(repository: &Repository) -> Vec<PathBuf> {
    let home = repository.runs_folder();
    let index = assay_files::read_file(&home.join(INDEX)).unwrap_or_default();
    let entries = index.lines().filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok());
    entries.filter_map(|entry| entry["folder"].as_str().map(PathBuf::from)).chain([home]).collect()
}
