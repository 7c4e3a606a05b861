//! A run's folder: its config, its games, and the files of its shards.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use assay_rules::pgn::tags;
use assay_rules::text;

use super::config::ExperimentConfig;
use crate::settings;
use crate::store::{self, GameFile, Results, Stored};

pub(super) const CONFIG: &str = "experiment.toml";
pub(super) const GAMES: &str = "games.pgn";
const SHARD_PREFIX: &str = "games.shard-";

pub(super) struct Folder {
    pub(super) path: PathBuf,
    pub(super) id: String,
}

/// What a folder's games say.
#[derive(Default)]
pub(super) struct History {
    pub(super) results: Results,
    /// The name of the engine that played the last of them.
    pub(super) engine: Option<String>,
}

impl Folder {
    /// Creates the folder of a run, or checks that an existing one belongs to the same.
    pub(super) fn claim(path: &Path, config: &ExperimentConfig) -> Result<Folder> {
        let (file, shown) = (path.join(CONFIG), path.display());
        if !file.exists() {
            std::fs::create_dir_all(path).with_context(|| format!("cannot create the folder {shown}"))?;
            ensure!(
                !path.join(GAMES).exists() || file.exists(),
                "{shown} has a {GAMES} but no {CONFIG}; choose another --out"
            );
            let draft = path.join(format!("{CONFIG}.{}.new", std::process::id()));
            text::write_file(&draft, toml::to_string(&config.for_folder())?)
                .with_context(|| format!("cannot write in the folder {shown}"))?;
            // A link fails if the name is taken, so of two runs that start together only one names the folder.
            if std::fs::hard_link(&draft, &file).is_err() && !file.exists() {
                std::fs::rename(&draft, &file).with_context(|| format!("cannot write {}", file.display()))?;
            }
            let _ = std::fs::remove_file(&draft);
        }
        let stored: ExperimentConfig = settings::load(&file)?;
        let (theirs, ours) = (stored.plan_keys()?, config.plan_keys()?);
        if let Some(key) = ours.keys().chain(theirs.keys()).find(|&key| ours.get(key) != theirs.get(key)) {
            let [theirs, ours] = [theirs.get(key), ours.get(key)]
                .map(|value| value.map_or("unset".into(), |value| text::excerpt(&value.to_string())));
            bail!("{shown} holds another experiment ({key} is {theirs} there and {ours} here); choose another --out");
        }
        Ok(Folder { path: path.into(), id: stored.id.with_context(|| format!("{} has no id", file.display()))? })
    }

    /// Notes a stored game, and says whether it is new.
    fn note(&self, game: &Stored, history: &mut History) -> Result<bool> {
        ensure!(game.run == self.id, "it holds a game of another run");
        history.engine =
            game.raw.tag(tags::WHITE_ENGINE).filter(|name| name != "?").map(Into::into).or(history.engine.take());
        Ok(history.results.insert(game.number, game.outcome))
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
    pub(super) fn survey(&self, own: Option<&Path>, history: &mut History) -> Result<()> {
        for path in
            self.shard_files()?.into_iter().chain([self.path.join(GAMES)]).filter(|path| Some(path.as_path()) != own)
        {
            if let Ok(file) = std::fs::File::open(&path) {
                store::scan(file, |game| self.note(&game, history).map(drop))
                    .with_context(|| format!("cannot resume from {}", path.display()))?;
            }
        }
        Ok(())
    }

    /// Opens a shard's own file. Games in any other file count as played.
    pub(super) fn open_shard(&self, (index, count): (u32, u32)) -> Result<(GameFile, History)> {
        let (path, mut history) = (self.path.join(format!("{SHARD_PREFIX}{index}-of-{count}.pgn")), History::default());
        let file = GameFile::open(&path, |game| self.note(&game, &mut history).map(drop))?;
        self.survey(Some(&path), &mut history)?;
        Ok((file, history))
    }

    /// Opens the run's games, and moves those of its shards into them.
    pub(super) fn open_whole(&self) -> Result<(GameFile, History)> {
        let mut history = History::default();
        let mut whole = GameFile::open(&self.path.join(GAMES), |game| self.note(&game, &mut history).map(drop))?;
        for path in self.shard_files()? {
            let shard = GameFile::open(&path, |game| {
                if self.note(&game, &mut history)? { whole.append(&[game.text, b"\n\n"].concat()) } else { Ok(()) }
            })?;
            whole.sync()?;
            drop(shard);
            std::fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
        }
        Ok((whole, history))
    }
}
