//! The folder of a run or a campaign: its settings, its games, and the files of its shards.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use assay_text as text;

use crate::store::{self, GameFile, Stored};

pub(crate) const GAMES: &str = "games.pgn";
const SHARD_PREFIX: &str = "games.shard-";

/// Hears of a stored game, and says whether it is new.
pub(crate) type Note<'a> = dyn FnMut(&Stored) -> bool + 'a;

/// Creates a folder with its settings in the file `name`, unless it has that file. Gives the file's path.
pub(crate) fn claim(path: &Path, name: &str, settings: &str) -> Result<PathBuf> {
    let file = path.join(name);
    let shown = path.display();
    if !file.exists() {
        std::fs::create_dir_all(path).with_context(|| format!("cannot create the folder {shown}"))?;
        ensure!(
            !path.join(GAMES).exists() || file.exists(),
            "{shown} has a {GAMES} but no {name}; choose another --out"
        );
        let draft = path.join(format!("{name}.{}.new", std::process::id()));
        assay_files::write_file(&draft, settings).with_context(|| format!("cannot write in the folder {shown}"))?;
        // A link fails if the name is taken, so of two runs that start together only one names the folder.
        if std::fs::hard_link(&draft, &file).is_err() && !file.exists() {
            std::fs::rename(&draft, &file).with_context(|| format!("cannot write {}", file.display()))?;
        }
        let _ = std::fs::remove_file(&draft);
    }

    Ok(file)
}

/// Fails unless the keys that decide a folder's games are ours.
pub(crate) fn check_plan(path: &Path, kind: &str, theirs: &toml::Table, ours: &toml::Table) -> Result<()> {
    let Some(key) = ours.keys().chain(theirs.keys()).find(|&key| ours.get(key) != theirs.get(key)) else {
        return Ok(());
    };
    let [theirs, ours] = [theirs.get(key), ours.get(key)]
        .map(|value| value.map_or("unset".into(), |value| text::excerpt(&value.to_string())));
    bail!("{} holds another {kind} ({key} is {theirs} there and {ours} here); choose another --out", path.display());
}

pub(crate) struct Folder {
    pub(crate) path: PathBuf,
    /// The name of the plan in its games' tags.
    pub(crate) id: String,
}

impl Folder {
    fn note(&self, game: &Stored, note: &mut Note) -> Result<bool> {
        ensure!(game.run == self.id, "it holds a game of another run");
        Ok(note(game))
    }

    fn shard_files(&self) -> Result<Vec<PathBuf>> {
        let entries = std::fs::read_dir(&self.path).with_context(|| format!("cannot read {}", self.path.display()))?;
        let is_shard = |path: &PathBuf| {
            path.file_name()
                .and_then(|name| name.to_str())
                .is_some_and(|name| name.starts_with(SHARD_PREFIX) && name.ends_with(".pgn"))
        };
        let mut files: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).filter(is_shard).collect();
        files.sort();
        Ok(files)
    }

    /// Reads the games of every file but `own`, without locking or changing any.
    pub(crate) fn survey(&self, own: Option<&Path>, note: &mut Note) -> Result<()> {
        for path in
            self.shard_files()?.into_iter().chain([self.path.join(GAMES)]).filter(|path| Some(path.as_path()) != own)
        {
            if let Ok(file) = std::fs::File::open(&path) {
                store::scan(file, |game| self.note(&game, note).map(drop))
                    .with_context(|| format!("cannot resume from {}", path.display()))?;
            }
        }
        Ok(())
    }

    /// Opens a shard's own file, while games in any other count as played; or else the file of all games, into which
    /// those of the shards are moved.
    pub(crate) fn open(&self, shard: Option<(u32, u32)>, note: &mut Note) -> Result<GameFile> {
        let name = shard.map_or(GAMES.into(), |(index, count)| format!("{SHARD_PREFIX}{index}-of-{count}.pgn"));
        let mut own = GameFile::open(&self.path.join(&name), |game| self.note(&game, note).map(drop))?;
        if shard.is_some() {
            return self.survey(Some(&self.path.join(name)), note).map(|()| own);
        }

        for path in self.shard_files()? {
            let shard = GameFile::open(&path, |game| {
                if self.note(&game, note)? { own.append(&[game.text, b"\n\n"].concat()) } else { Ok(()) }
            })?;
            own.sync()?;
            drop(shard);
            std::fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
        }

        Ok(own)
    }
}
