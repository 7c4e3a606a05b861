//! A program that was built from a revision, and the files among which it runs.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Installation {
    pub program: PathBuf,
    /// Of the program, as it was built.
    hash: String,
    /// Where it runs, unless the settings name a folder.
    folder: PathBuf,
    /// The revision's files, and the work tree that they stand in for.
    sources: PathBuf,
    work_tree: PathBuf,
}

/// Authors run an engine from the top of its repository, or from the folder that it is built in. This makes a folder
/// beside the latter with links to all that either has, so that the engine finds its files whichever it expects.
#[cfg(unix)]
fn working_folder(program: &Path, sources: &Path) -> std::io::Result<PathBuf> {
    let Some(own) = program.parent().filter(|&own| own != sources) else { return Ok(sources.into()) };
    let mut entries = Vec::new();
    for folder in [sources, own] {
        entries.extend(std::fs::read_dir(folder)?.collect::<Result<Vec<_>, _>>()?);
    }

    let folder = own.with_file_name(".assay-working-folder");
    std::fs::create_dir(&folder)?;
    for entry in entries {
        let link = folder.join(entry.file_name());
        if !link.is_symlink() {
            std::os::unix::fs::symlink(entry.path(), link)?;
        }
    }
    Ok(folder)
}

/// Elsewhere a link needs special rights.
#[cfg(not(unix))]
fn working_folder(_program: &Path, sources: &Path) -> std::io::Result<PathBuf> {
    Ok(sources.into())
}

fn hash_of(program: &Path) -> std::io::Result<String> {
    Ok(format!("{:016x}", assay_common::files::content_hash(program)?))
}

impl Installation {
    pub fn new(program: PathBuf, sources: PathBuf, work_tree: PathBuf) -> std::io::Result<Installation> {
        let folder = working_folder(&program, &sources)?;
        Ok(Installation { hash: hash_of(&program)?, program, folder, sources, work_tree: work_tree.canonicalize()? })
    }

    /// Whether its program is still there, as it was built.
    pub fn is_intact(&self) -> bool {
        hash_of(&self.program).is_ok_and(|hash| hash == self.hash)
    }

    /// The revision's own copy of something in the user's work tree, if it has one.
    fn counterpart(&self, path: &Path) -> Option<PathBuf> {
        let own = self.sources.join(path.canonicalize().ok()?.strip_prefix(&self.work_tree).ok()?);
        own.exists().then_some(own)
    }

    /// The folder that it runs in. `dir` is the one that the settings name.
    pub(super) fn folder(&self, dir: Option<&Path>) -> PathBuf {
        match dir {
            Some(dir) => self.counterpart(dir).unwrap_or(dir.into()),
            None => self.folder.clone(),
        }
    }

    /// What it is given in place of an option's value or an argument that names one of the user's files: its own copy
    /// of that file, or else the file's full path. `None` if the value can stay as it is.
    pub(super) fn locate(&self, value: &str, dir: Option<&Path>) -> Option<String> {
        let is_plain = value.is_empty() || value.parse::<f64>().is_ok() || value.parse::<bool>().is_ok();
        let theirs = dir.unwrap_or(Path::new("")).join(value);
        if is_plain || !theirs.exists() {
            return None;
        }

        let as_it_is = self.folder(dir).join(value);
        let meant = match self.counterpart(&theirs) {
            Some(own) => own,
            None if as_it_is.exists() => return None,
            None => std::path::absolute(theirs).ok()?,
        };
        let is_found_anyway = as_it_is.canonicalize().ok() == meant.canonicalize().ok();
        if is_found_anyway { None } else { Some(meant.to_string_lossy().into()) }
    }
}
