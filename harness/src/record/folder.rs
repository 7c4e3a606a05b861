//! The folder of a run: its settings, its games, and the files of its shards.

use std::cmp::Ordering;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use assay_common::files::Outputs;
use assay_common::{files, text};
use assay_rules::Variant;
use toml::{Table, Value};

use super::file::{self, GameFile, Stored};
use super::{CompletionMarker, Record, Revision, Shard};
use crate::builds::Builds;
use crate::settings;

const GAMES: &str = "games.pgn";
const TORN_GAMES: &str = "games.torn";
/// What every report consists of.
pub const REPORT: [&str; 4] = ["report.html", "report.md", "results.json", "csv/"];
const SHARD_PREFIX: &str = "games.shard-";
/// A copy of the rules of a variant that is not built in, for other programs.
const RULES: &str = "variant.ini";

/// The file of a folder's games.
pub fn games_file(folder: &Path) -> PathBuf {
    folder.join(GAMES)
}

pub fn shard_files(folder: &Path) -> Vec<PathBuf> {
    let is_shard = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let share = name.strip_prefix(SHARD_PREFIX).and_then(|rest| rest.strip_suffix(".pgn"));
        share.is_some_and(|share| super::parse_shard(&share.replace("-of-", "/")).is_ok())
    };
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(is_shard).collect();
    files.sort();
    files
}

/// Whether some process is playing a folder's games, or a shard of them.
pub fn is_playing(folder: &Path) -> bool {
    files::is_locked(&games_file(folder)) || shard_files(folder).iter().any(|path| files::is_locked(path))
}

/// The settings that a kind of run keeps in its folder.
#[derive(Clone)]
pub struct Manifest {
    /// The name of their file, which also tells the kind of run.
    pub file: &'static str,
    /// What a message calls the run.
    pub noun: &'static str,
    /// With the name of the plan in its games' tags as `id`.
    pub settings: Table,
    /// Picks the keys that decide the games. The rest may change when a run is resumed.
    pub decisive: fn(&Table) -> Table,
    /// The decisive keys that extend a run when they rise, and end it sooner when they fall.
    pub growing: &'static [&'static str],
    /// The files that it writes beside its games and the usual report. A name that ends in `/` is a folder.
    pub outputs: &'static [&'static str],
}

impl Manifest {
    /// The first key by which it ends a stored run sooner. A key that is not set is no limit.
    fn lowered_key(&self, stored: &Table) -> Option<&'static str> {
        let limit = |settings: &Table, key: &str| settings.get(key).and_then(Value::as_integer).unwrap_or(i64::MAX);
        self.growing.iter().copied().find(|key| limit(&self.settings, key) < limit(stored, key))
    }

    /// The first key by which stored settings belong to another run.
    pub fn conflict(&self, stored: &Table) -> Option<String> {
        let theirs = (self.decisive)(stored);
        let ours = (self.decisive)(&self.settings);
        let differs = |key: &&String| ours.get(*key) != theirs.get(*key) && !self.growing.contains(&key.as_str());
        let key = ours.keys().chain(theirs.keys()).find(differs)?;

        if key == "inputs" {
            return Some("its book of openings or its weights file has changed".into());
        }
        let show = |keys: &Table| keys.get(key).map_or("unset".into(), |value| text::excerpt(&value.to_string()));
        Some(format!("{key} is {} there and {} here", show(&theirs), show(&ours)))
    }
}

#[derive(Clone)]
pub struct RunFolder {
    pub path: PathBuf,
    pub manifest: Manifest,
}

impl RunFolder {
    pub fn settings_file(&self) -> PathBuf {
        self.path.join(self.manifest.file)
    }

    /// Whether a run has been begun in it.
    pub fn exists(&self) -> bool {
        self.settings_file().exists()
    }

    /// The files that it writes, under the rule for outputs.
    pub fn outputs(&self) -> Outputs {
        Outputs::of_result(&self.path, self.manifest.noun)
    }

    /// The settings of the run that it holds, if that is the same run.
    fn stored(&self) -> Result<Table> {
        let file = self.settings_file();
        let stored: Table = settings::load(&file)?;
        ensure!(stored.contains_key("id"), "{} is a config, and not a run's; choose another --out", file.display());
        settings::check_format(stored.get("format").and_then(Value::as_integer), &file)?;

        if let Some(conflict) = self.manifest.conflict(&stored) {
            bail!("{} holds another {} ({conflict}); choose another --out", self.path.display(), self.manifest.noun);
        }
        Ok(stored)
    }

    /// Fails if the folder has another run, or files that this one would replace. It changes nothing.
    pub fn check(&self) -> Result<()> {
        if self.exists() {
            self.stored()?;
        } else if let Some(games) =
            shard_files(&self.path).into_iter().chain([games_file(&self.path)]).find(|path| path.exists())
        {
            // A run that starts at the same time writes its settings first.
            let name = games.file_name().unwrap_or_default().display();
            ensure!(
                self.exists(),
                "{} has a {name} but no {}; choose another --out",
                self.path.display(),
                self.manifest.file
            );
        }

        let outputs = self.outputs();
        for name in REPORT.iter().chain(self.manifest.outputs) {
            match name.strip_suffix('/') {
                Some(folder) => outputs.check_folder(folder)?,
                None => outputs.check(&[name])?,
            }
        }
        Ok(())
    }

    /// Creates the folder, or checks that it belongs to the same run. Gives the settings that it stores.
    pub fn claim(&self, variant: &Variant) -> Result<Table> {
        self.check()?;
        if self.exists() {
            return self.stored();
        }

        let shown = self.path.display();
        std::fs::create_dir_all(&self.path).with_context(|| format!("cannot create the folder {shown}"))?;
        // Of two runs that start together, only one names the folder.
        match files::create_file(&self.settings_file(), toml::to_string(&self.manifest.settings)?) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error.into()),
            _ => {}
        }

        let stored = self.stored()?;
        self.outputs().adopt(&[self.manifest.file, GAMES, TORN_GAMES, CompletionMarker::FILE, Builds::FILE])?;
        if let Some(rules) = variant.rule_file().filter(|_| !self.path.join(RULES).exists()) {
            self.outputs().write(RULES, rules)?;
        }
        Ok(stored)
    }

    /// Whether these settings ask for less than the run that it holds, or for more.
    pub fn extent(&self) -> Option<Ordering> {
        let stored = self.stored().ok()?;
        let is_same = self.manifest.growing.iter().all(|&key| self.manifest.settings.get(key) == stored.get(key));
        Some(match self.manifest.lowered_key(&stored) {
            Some(_) => Ordering::Less,
            None if is_same => Ordering::Equal,
            None => Ordering::Greater,
        })
    }

    /// How these settings change the stored ones, if they do. The games keep their `id`.
    fn revision(&self, stored: &Table) -> Option<Revision> {
        let mut settings = self.manifest.settings.clone();
        settings.extend(stored.get("id").map(|id| ("id".to_owned(), id.clone())));
        let lowered_key = self.manifest.lowered_key(stored);
        (settings != *stored).then(|| Revision { file: self.settings_file(), settings, lowered_key })
    }

    fn empty_record(&self, stored: &Table) -> Result<Record> {
        let id = stored.get("id").and_then(Value::as_str);
        Ok(Record {
            run: id.with_context(|| format!("{} has no id", self.settings_file().display()))?.into(),
            place: self.path.display().to_string(),
            fresh_start: "choose another --out",
            settings_file: Some(self.settings_file()),
            ..Record::default()
        })
    }

    /// Reads the games of every file but `own`, without locking or changing any.
    fn read_others(&self, own: Option<&Path>, record: &mut Record) -> Result<()> {
        let paths = shard_files(&self.path).into_iter().chain([games_file(&self.path)]);
        for path in paths.filter(|path| Some(path.as_path()) != own) {
            if let Ok(input) = std::fs::File::open(&path) {
                file::scan(input, |game| take(record, &game).map(drop))
                    .with_context(|| format!("cannot resume from {}", path.display()))?;
            }
        }
        Ok(())
    }

    /// The games so far, to be looked at only.
    pub fn read(&self) -> Result<Record> {
        let stored = settings::load(&self.settings_file())?;
        let mut record = self.empty_record(&stored)?;
        self.read_others(None, &mut record)?;
        Ok(Record { revision: self.revision(&stored), ..record })
    }

    /// Opens a shard's own file, while games in any other count as played; or else the file of all games, into which
    /// those of the shards are moved.
    pub fn open(&self, variant: &Variant, shard: Option<Shard>) -> Result<Record> {
        let stored = self.claim(variant)?;
        let mut record = self.empty_record(&stored)?;
        let path = match shard {
            Some((index, count)) => self.path.join(format!("{SHARD_PREFIX}{index}-of-{count}.pgn")),
            None => games_file(&self.path),
        };
        let mut own = GameFile::open(&path, |game| take(&mut record, &game).map(drop))?;

        if shard.is_some() {
            self.outputs().adopt(path.file_name().as_slice())?;
            self.read_others(Some(&path), &mut record)?;
        } else {
            for path in shard_files(&self.path) {
                merge(&path, &mut own, &mut record)?;
            }
        }
        Ok(Record { file: Some(own), revision: self.revision(&stored), ..record })
    }
}

/// Notes a game of the folder, and says whether it is new.
fn take(record: &mut Record, game: &Stored) -> Result<bool> {
    ensure!(game.run == record.run, "it holds a game of another run");
    Ok(record.note(game))
}

/// Moves the games of a shard's file into `all`.
fn merge(path: &Path, all: &mut GameFile, record: &mut Record) -> Result<()> {
    let shard = GameFile::open(path, |game| {
        if take(record, &game)? {
            all.append(&[game.text, b"\n\n"].concat())?;
        }
        Ok(())
    })?;

    all.sync()?;
    drop(shard);
    std::fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))
}
