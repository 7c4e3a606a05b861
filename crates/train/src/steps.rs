//! An output that is made in steps, which are kept in a folder beside it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use assay_common::files;
use assay_common::files::{Lock, Output};

/// Takes the output and its folder, `OUT.extension`, unless either is the user's. `is_readable` says whether an
/// existing output is of the right kind.
pub fn claim(
    out: &Path,
    extension: &str,
    purpose: &str,
    is_readable: impl FnOnce() -> bool,
) -> Result<(PathBuf, Output, Lock)> {
    crate::dataset::check_is_none(out)?;
    let folder = out.with_added_extension(extension);
    let is_begun = folder.join("journal.json").is_file();
    // The folders in it have guards of their own.
    let is_vacant = files::files_below(&folder).iter().all(|file| file.components().count() > 1);
    ensure!(is_begun || is_vacant, "{} has files that assay did not write; choose another --out", folder.display());
    let output = Output::claim(out, purpose, || is_begun && is_readable())?;

    std::fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    Ok((folder, output, Lock::of_file(out)?))
}
