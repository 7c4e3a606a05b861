//! The folder of a run: its settings, its games, and the files of its shards.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use assay_rules::Variant;
use assay_text as text;
use toml::{Table, Value};

use super::file::{self, GameFile, Stored};
use super::{Record, Shard};
use crate::settings::{self, Config};

/// Where a run goes that names no folder.
pub(crate) const USUAL_PARENT: &str = "runs";
const GAMES: &str = "games.pgn";
const SHARD_PREFIX: &str = "games.shard-";
/// A copy of the rules of a variant that is not built in, for other programs.
const RULES: &str = "variant.ini";

/// The file of a folder's games.
pub fn games_file(folder: &Path) -> PathBuf {
    folder.join(GAMES)
}

pub(super) fn shard_files(folder: &Path) -> Vec<PathBuf> {
    let is_shard = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with(SHARD_PREFIX) && name.ends_with(".pgn")
    };
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(is_shard).collect();
    files.sort();
    files
}

/// Whether some process is playing a folder's games, or a shard of them.
pub fn is_playing(folder: &Path) -> bool {
    assay_files::is_locked(&games_file(folder)) || shard_files(folder).iter().any(|path| assay_files::is_locked(path))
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
    /// The decisive keys that extend a run when they rise.
    pub growing: &'static [&'static str],
}

impl Manifest {
    /// One that has no settings yet.
    pub(crate) fn new(
        file: &'static str,
        noun: &'static str,
        decisive: fn(&Table) -> Table,
        growing: &'static [&'static str],
    ) -> Manifest {
        Manifest { file, noun, settings: Table::new(), decisive, growing }
    }

    /// The first key by which stored settings belong to another run.
    pub(crate) fn conflict(&self, stored: &Table) -> Option<String> {
        let theirs = (self.decisive)(stored);
        let ours = (self.decisive)(&self.settings);
        let has_grown = |key: &str| {
            let [old, new] = [&theirs, &ours].map(|keys| keys.get(key).and_then(Value::as_integer));
            self.growing.contains(&key) && old.is_some() && new.is_none_or(|_| new > old)
        };
        let key = ours.keys().chain(theirs.keys()).find(|&key| ours.get(key) != theirs.get(key) && !has_grown(key))?;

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
    /// The folder of a resolved config: its `out`, or else one that is named by `stem` and the keys that decide its games.
    pub(crate) fn of_config(manifest: Manifest, stem: &str, config: &impl Config) -> Result<RunFolder> {
        let mut keys = (manifest.decisive)(&Table::try_from(config)?);
        keys.retain(|key, _| !manifest.growing.contains(&key));
        let id = settings::fingerprint(&keys)?;

        let path = config.out().map_or_else(|| Path::new(USUAL_PARENT).join(format!("{stem}-{id:.8}")), PathBuf::from);
        let settings = Table::try_from(config.stored(id, &path))?;
        Ok(RunFolder { path, manifest: Manifest { settings, ..manifest } })
    }

    pub(crate) fn settings_file(&self) -> PathBuf {
        self.path.join(self.manifest.file)
    }

    /// Whether a run has been begun in it.
    pub fn exists(&self) -> bool {
        self.settings_file().exists()
    }

    /// Fails if the folder has the games of another kind of run.
    pub(crate) fn check_vacant(&self) -> Result<()> {
        let is_another = games_file(&self.path).exists() && !self.exists();
        ensure!(
            !is_another,
            "{} has a {GAMES} but no {}; choose another --out",
            self.path.display(),
            self.manifest.file
        );
        Ok(())
    }

    /// Creates the folder, or checks that it belongs to the same run. Gives the settings that it stores.
    pub(crate) fn claim(&self, variant: &Variant) -> Result<Table> {
        let shown = self.path.display();
        let noun = self.manifest.noun;
        if !self.exists() {
            std::fs::create_dir_all(&self.path).with_context(|| format!("cannot create the folder {shown}"))?;
            self.check_vacant()?;

            // Of two runs that start together, only one names the folder.
            match assay_files::create_file(&self.settings_file(), toml::to_string(&self.manifest.settings)?) {
                Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error.into()),
                _ => {}
            }
        }

        let stored: Table = settings::load(&self.settings_file())?;
        settings::check_format(stored.get("format").and_then(Value::as_integer), &self.settings_file())?;
        if let Some(conflict) = self.manifest.conflict(&stored) {
            bail!("{shown} holds another {noun} ({conflict}); choose another --out");
        }
        if let Some(rules) = variant.rule_file() {
            assay_files::create_file(&self.path.join(RULES), rules).ok();
        }
        Ok(stored)
    }

    /// Stores settings that have grown, or whose free keys have changed. The games keep their `id`.
    pub(crate) fn update(&self, stored: &Table) -> Result<()> {
        let mut settings = self.manifest.settings.clone();
        settings.extend(stored.get("id").map(|id| ("id".to_owned(), id.clone())));
        if settings != *stored {
            assay_files::write_file(&self.settings_file(), toml::to_string(&settings)?)?;
        }
        Ok(())
    }

    fn empty_record(&self, stored: &Table) -> Result<Record> {
        let id = stored.get("id").and_then(Value::as_str);
        Ok(Record {
            run: id.with_context(|| format!("{} has no id", self.settings_file().display()))?.into(),
            place: self.path.display().to_string(),
            fresh_start: "choose another --out",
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
        let mut record = self.empty_record(&settings::load(&self.settings_file())?)?;
        self.read_others(None, &mut record)?;
        Ok(record)
    }

    /// Opens a shard's own file, while games in any other count as played; or else the file of all games, into which
    /// those of the shards are moved.
    pub(crate) fn open(&self, variant: &Variant, shard: Option<Shard>) -> Result<Record> {
        let stored = self.claim(variant)?;
        let mut record = self.empty_record(&stored)?;
        let path = match shard {
            Some((index, count)) => self.path.join(format!("{SHARD_PREFIX}{index}-of-{count}.pgn")),
            None => games_file(&self.path),
        };
        let mut own = GameFile::open(&path, |game| take(&mut record, &game).map(drop))?;

        if shard.is_some() {
            self.read_others(Some(&path), &mut record)?;
        } else {
            for path in shard_files(&self.path) {
                merge(&path, &mut own, &mut record)?;
            }
        }
        self.update(&stored)?;
        Ok(Record { file: Some(own), ..record })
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
