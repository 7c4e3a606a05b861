//! Knowing a player again: hashes of its program, of its arguments and options, and of the files that those name.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use assay_common::files::Fingerprint;
use assay_common::{files, lock};

const PROGRAM: &str = "program";
const SETTINGS: &str = "settings";
/// An option with one of these in its name is for a file that the engine writes, which changes by itself.
const OUTPUT_WORDS: [&str; 5] = ["log", "debug", "learn", "experience", "output"];

/// A file that decides how an engine plays.
#[derive(Clone)]
struct Input {
    /// `program`, or the option or argument that names it.
    role: String,
    path: PathBuf,
    hash: u64,
    /// Its length and time, by which a second look is spared the hashing.
    stamp: Option<(u64, SystemTime)>,
    /// Set once it turns out to be a file that the engine writes.
    is_output: OnceLock<()>,
}

fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

fn part(role: &str, hash: u64) -> String {
    format!("{role}={:010x}", hash >> 24)
}

impl Input {
    fn read(role: &str, path: PathBuf) -> Result<Input> {
        let stamp = stamp(&path);
        let hash = files::content_hash(&path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Input {
            role: role.replace(|c: char| !c.is_ascii_alphanumeric(), "_"),
            path,
            hash,
            stamp,
            is_output: OnceLock::new(),
        })
    }

    fn part(&self) -> String {
        part(&self.role, self.hash)
    }
}

pub struct Identity {
    /// The program comes first.
    inputs: Vec<Input>,
    settings: u64,
    /// The folder that it runs in, if that is not ours.
    pub dir: Option<PathBuf>,
    /// What it is given in place of the values that name files.
    located: HashMap<String, String>,
    /// Whether it is a USI engine that cannot be given an increment, once that has been tried.
    pub(super) lacks_increment: OnceLock<bool>,
}

/// A player's identity, once it is known. It changes when the player is built again.
#[derive(Default)]
pub struct IdentitySlot(Mutex<Option<Arc<Identity>>>);

impl Clone for IdentitySlot {
    fn clone(&self) -> IdentitySlot {
        IdentitySlot(Mutex::new(self.get()))
    }
}

impl IdentitySlot {
    pub fn get(&self) -> Option<Arc<Identity>> {
        lock(&self.0).clone()
    }

    pub(super) fn set(&self, identity: Identity) -> Arc<Identity> {
        lock(&self.0).insert(Arc::new(identity)).clone()
    }
}

impl Identity {
    /// A setting that names a file in `dir` counts by that file's name and contents, so that a project can be moved.
    pub(super) fn of(
        program: PathBuf,
        dir: Option<PathBuf>,
        located: HashMap<String, String>,
        settings: &[(String, &str)],
    ) -> Result<Identity> {
        let mut identity = Identity {
            inputs: vec![Input::read(PROGRAM, program)?],
            settings: 0,
            dir,
            located,
            lacks_increment: OnceLock::new(),
        };
        let mut plain = Fingerprint::default();
        for &(ref name, value) in settings {
            let file_name = Path::new(value).file_name().map_or(value.as_bytes(), OsStr::as_encoded_bytes);
            plain.add(name.as_bytes()).add(b"=").add(file_name).add(b"\n");

            let path = identity.dir.clone().unwrap_or_default().join(identity.locate(value));
            let is_log = path.extension().is_some_and(|extension| extension == "log");
            if path.is_file() && !is_log && !OUTPUT_WORDS.iter().any(|word| name.to_lowercase().contains(word)) {
                identity.inputs.push(Input::read(name, path)?);
            }
        }
        Ok(Identity { settings: plain.value(), ..identity })
    }

    /// What the engine is given for an option's value or an argument.
    pub fn locate<'a>(&'a self, value: &'a str) -> &'a str {
        self.located.get(value).map_or(value, String::as_str)
    }

    /// The command that starts it.
    pub fn command(&self, args: &[String]) -> Command {
        let mut command = Command::new(self.program());
        command.args(args.iter().map(|word| self.locate(word)));
        if let Some(dir) = &self.dir {
            command.current_dir(dir);
        }
        command
    }

    fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.inputs.iter().filter(|input| input.is_output.get().is_none())
    }

    /// Stops counting the files that have been written to while engines were tried.
    pub fn forget_written_files(&self) {
        for input in self.inputs[1..].iter().filter(|input| stamp(&input.path) != input.stamp) {
            input.is_output.get_or_init(|| ());
        }
    }

    /// What games store: `program=HASH settings=HASH`, and `OPTION=HASH` for each file.
    pub fn text(&self) -> String {
        let mut parts: Vec<String> = self.inputs().map(Input::part).collect();
        parts.insert(1, part(SETTINGS, self.settings));
        parts.join(" ")
    }

    pub fn program(&self) -> &Path {
        &self.inputs[0].path
    }

    /// Its program and the files that its settings name.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.inputs().map(|input| input.path.as_path())
    }

    /// Fails if a process that starts now would be another player than the run began with.
    pub fn check_unchanged(&self) -> Result<()> {
        for input in self.inputs().filter(|input| stamp(&input.path) != input.stamp) {
            ensure!(
                files::content_hash(&input.path).is_ok_and(|hash| hash == input.hash),
                "{} has changed during the run, and games of two builds cannot be mixed; put it back to go on",
                input.path.display()
            );
        }
        Ok(())
    }

    /// What differs from a stored identity, in words. A file that it lacks was not there when the engine first played,
    /// so the engine has written it. The program of one that `is_rebuilt` may differ.
    pub fn changes_since(&self, stored: &str, is_rebuilt: bool) -> Vec<String> {
        let parts: Vec<&str> = stored.split(' ').collect();
        let stored: HashMap<&str, &str> =
            parts.iter().filter_map(|&part| Some((part.split_once('=')?.0, part))).collect();
        let mut changes = Vec::new();
        for input in self.inputs() {
            match stored.get(input.role.as_str()) {
                None => _ = input.is_output.set(()),
                Some(_) if parts.contains(&input.part().as_str()) => {}
                Some(_) if input.role == PROGRAM && is_rebuilt => {}
                Some(_) if input.role == PROGRAM => changes.push(format!("its program {}", input.path.display())),
                Some(_) => changes.push(format!("the file {} ({})", input.path.display(), input.role)),
            }
        }

        let is_gone = |role: &&&str| **role != SETTINGS && self.inputs.iter().all(|input| input.role != **role);
        changes.extend(stored.keys().filter(is_gone).min().map(|role| format!("its file for {role} is gone")));
        if stored.get(SETTINGS).copied() != Some(&part(SETTINGS, self.settings)) {
            changes.push("its arguments or options".into());
        }
        changes
    }
}
