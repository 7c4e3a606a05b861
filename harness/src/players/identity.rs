//! Knowing a player again: hashes of its program, of its arguments and options, and of the files that those name.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use assay_files::Fingerprint;

const PROGRAM: &str = "program";
const SETTINGS: &str = "settings";
/// An option with one of these in its name is for a file that the engine writes, which changes by itself.
const OUTPUT_WORDS: [&str; 5] = ["log", "debug", "learn", "experience", "output"];

/// A file that decides how an engine plays.
#[derive(Clone)]
struct Input {
    /// `program`, or the option that names it.
    role: String,
    path: PathBuf,
    hash: u64,
    /// Its length and time, by which a second look is spared the hashing.
    stamp: Option<(u64, SystemTime)>,
}

fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

impl Input {
    fn read(role: &str, path: PathBuf) -> Result<Input> {
        let stamp = stamp(&path);
        let hash = assay_files::content_hash(&path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Input { role: role.replace(|c: char| !c.is_ascii_alphanumeric(), "_"), path, hash, stamp })
    }
}

#[derive(Clone)]
pub(crate) struct Identity {
    /// The program comes first.
    inputs: Vec<Input>,
    /// What games store: `program=HASH settings=HASH`, and `OPTION=HASH` for each file.
    pub(crate) text: String,
}

impl Identity {
    /// A setting that names a file in `dir` counts by that file's contents alone, so that a project can be moved.
    pub(super) fn of<'a>(
        program: PathBuf,
        dir: &Path,
        settings: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Result<Identity> {
        let mut inputs = vec![Input::read(PROGRAM, program)?];
        let mut plain = Fingerprint::default();
        for (name, value) in settings {
            let path = dir.join(value);
            let is_output = OUTPUT_WORDS.iter().any(|word| name.to_lowercase().contains(word));
            plain.add(name.as_bytes()).add(b"=");
            if path.is_file() && !is_output {
                inputs.push(Input::read(name, path)?);
            } else {
                plain.add(value.as_bytes()).add(b"\n");
            }
        }

        let part = |role: &str, hash: u64| format!("{role}={:010x}", hash >> 24);
        let mut parts: Vec<String> = inputs.iter().map(|input| part(&input.role, input.hash)).collect();
        parts.insert(1, part(SETTINGS, plain.value()));
        Ok(Identity { inputs, text: parts.join(" ") })
    }

    pub(crate) fn program(&self) -> &Path {
        &self.inputs[0].path
    }

    /// Its program and the files that its settings name.
    pub(crate) fn files(&self) -> impl Iterator<Item = &Path> {
        self.inputs.iter().map(|input| input.path.as_path())
    }

    /// Fails if a process that starts now would be another player than the run began with.
    pub(crate) fn check_unchanged(&self) -> Result<()> {
        for input in self.inputs.iter().filter(|input| stamp(&input.path) != input.stamp) {
            ensure!(
                assay_files::content_hash(&input.path).is_ok_and(|hash| hash == input.hash),
                "{} has changed during the run, and games of two builds cannot be mixed; put it back to go on",
                input.path.display()
            );
        }
        Ok(())
    }

    /// What differs from a stored identity, in words.
    pub(crate) fn changes_since(&self, stored: &str) -> Vec<String> {
        let mut changes = Vec::new();
        for part in self.text.split(' ').filter(|part| !stored.split(' ').any(|old| old == *part)) {
            let role = part.split('=').next().unwrap_or_default();
            changes.push(match self.inputs.iter().find(|input| input.role == role) {
                Some(input) if role == PROGRAM => format!("its program {}", input.path.display()),
                Some(input) => format!("the file {} ({role})", input.path.display()),
                None => "its arguments or options".into(),
            });
        }
        changes
    }
}
