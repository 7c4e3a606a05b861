//! The builds of one run.
//!
//! Nobody can list all that a build reads: flags, compilers, networks elsewhere on the disk. So no run takes another's
//! builds, and the players of a round always come from one *batch*, which is built in one go. When a later round needs
//! a program that the batch lacks, all its players are built again.
//!
//! Each build has a folder of its own in the cache, where its program stays among its files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result};
use assay_common::{files, lock};
use serde::{Deserialize, Serialize};

use super::git::{Repository, cache_folder};
use super::recipe::Recipe;
use crate::players::installation::Installation;
use crate::players::spec::{EngineSpec, Source};
use crate::settings;
use crate::stop::Stop;

const FORMAT: u32 = 1;
/// In the cache's folder of a run: a file whose time is that of the run's latest round.
const USED: &str = ".last-used";
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

/// What is built.
#[derive(Clone)]
pub enum Content {
    /// A commit as it is.
    Commit(String),
    /// The base with the changes of some commits.
    Merged { base: String, commits: Vec<String> },
}

#[derive(Clone, Serialize, Deserialize)]
struct Batch {
    format: u32,
    /// The cache's folder for all batches of the run.
    home: PathBuf,
    /// By the hashes of their trees.
    builds: BTreeMap<String, Installation>,
}

#[derive(Default)]
struct State {
    batch: Option<Batch>,
    /// Whether the batch is still being built: it is this process's, and has played no game.
    is_open: bool,
    /// Whether the run's folder knows of the batch's home.
    is_kept: bool,
    run_folder: Option<PathBuf>,
    batches: u32,
}

pub struct Builds {
    repo: PathBuf,
    recipe: Recipe,
    state: Mutex<State>,
}

struct Build {
    builds: Arc<Builds>,
    label: String,
    content: Content,
    tree: OnceLock<String>,
}

impl Build {
    fn tree(&self) -> Result<&str> {
        if let Some(tree) = self.tree.get() {
            return Ok(tree);
        }

        let repository = Repository::open(&self.builds.repo)?;
        let tree = match &self.content {
            Content::Commit(commit) => repository.tree(commit)?,
            Content::Merged { base, commits } => repository
                .merged(base, commits)?
                .with_context(|| format!("{} cannot be merged; test those revisions apart", self.label))?,
        };
        Ok(self.tree.get_or_init(|| tree))
    }
}

impl Source for Build {
    fn provide(&self, stop: &Stop, note: &mut dyn FnMut(String)) -> Result<Installation> {
        let built = self.builds.provide(self.tree()?, stop, &mut || note(format!("Building {}", self.label)));
        built.with_context(|| format!("cannot build {}", self.label))
    }
}

fn new_folder(parent: &Path, prefix: &str) -> Result<PathBuf> {
    let made =
        std::fs::create_dir_all(parent).and_then(|()| tempfile::Builder::new().prefix(prefix).tempdir_in(parent));
    Ok(made.with_context(|| format!("cannot create a folder in {}", parent.display()))?.keep())
}

/// Makes the cache's folder for a run, and removes those that have not been used for long.
fn new_home() -> Result<PathBuf> {
    let homes = cache_folder()?.join("runs");
    for home in std::fs::read_dir(&homes).into_iter().flatten().flatten() {
        let last_used = home.path().join(USED).metadata().and_then(|file| file.modified());
        if last_used.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR)) {
            remove_home(&home.path());
        }
    }

    let home = new_folder(&homes, "run-")?;
    std::fs::write(home.join(USED), "")?;
    Ok(home)
}

fn remove_home(home: &Path) {
    if home.join(USED).is_file() {
        let _ = std::fs::remove_dir_all(home);
    }
}

impl State {
    /// The batch that takes new builds.
    fn open_batch(&mut self) -> Result<&mut Batch> {
        if !self.is_open {
            let home = match self.batch.take() {
                Some(earlier) => earlier.home,
                None => new_home()?,
            };
            self.batch = Some(Batch { format: FORMAT, home, builds: BTreeMap::new() });
            self.is_open = true;
            self.batches += 1;
        }
        self.batch.as_mut().context("there is no batch of builds")
    }

    fn remove_unkept(&self) {
        if let Some(batch) = self.batch.as_ref().filter(|_| !self.is_kept) {
            remove_home(&batch.home);
        }
    }
}

impl Drop for State {
    fn drop(&mut self) {
        self.remove_unkept();
    }
}

impl Builds {
    /// In a run's folder: its latest batch.
    pub const FILE: &str = ".builds.toml";

    /// It touches nothing until a program is needed.
    pub fn new(repo: PathBuf, recipe: Recipe) -> Arc<Builds> {
        Arc::new(Builds { repo, recipe, state: Mutex::default() })
    }

    /// A player like `model`, whose program is built from the repository.
    pub fn player(self: &Arc<Builds>, model: &EngineSpec, name: &str, content: Content) -> EngineSpec {
        let build = Build { builds: self.clone(), label: name.into(), content, tree: OnceLock::new() };
        EngineSpec { source: Some(Arc::new(build)), ..model.renamed(name) }
    }

    fn provide(&self, tree: &str, stop: &Stop, announce: &mut dyn FnMut()) -> Result<Installation> {
        let mut state = lock(&self.state);
        if let Some(built) = state.batch.as_ref().and_then(|batch| batch.builds.get(tree)) {
            return Ok(built.clone());
        }

        announce();
        let repository = Repository::open(&self.repo)?;
        let batch = state.open_batch()?;
        let sources = new_folder(&batch.home, "build-")?;
        repository.check_out(tree, &sources)?;

        let program = self.recipe.build(&sources, stop)?;
        let built = Installation::new(program, sources, repository.root)?;
        batch.builds.insert(tree.into(), built.clone());
        Ok(built)
    }

    /// Makes them those of the run in a folder, and takes up that run's batch if the cache still has it.
    pub fn belong_to(&self, run_folder: &Path) {
        let mut state = lock(&self.state);
        state.run_folder = Some(run_folder.into());

        let Ok(stored) = settings::load::<Batch>(&run_folder.join(Builds::FILE)) else { return };
        if stored.format == FORMAT && stored.builds.values().all(Installation::is_intact) && !state.is_kept {
            state.remove_unkept();
            state.batch = Some(stored);
            state.is_open = false;
            state.is_kept = true;
        }
    }

    /// Whether the run's builds have been kept from its earlier games on.
    pub fn are_kept(&self) -> bool {
        lock(&self.state).is_kept
    }

    /// How many batches this process has begun.
    pub fn batches(&self) -> u32 {
        lock(&self.state).batches
    }

    /// Closes the batch before its games, and notes it in the run's folder.
    pub fn keep(&self) -> Result<()> {
        let mut state = lock(&self.state);
        let is_new = std::mem::take(&mut state.is_open);
        let (Some(batch), Some(run_folder)) = (&state.batch, &state.run_folder) else { return Ok(()) };

        std::fs::write(batch.home.join(USED), "")?;
        if is_new {
            files::write_file(&run_folder.join(Builds::FILE), toml::to_string(batch)?)?;
            state.is_kept = true;
        }
        Ok(())
    }

    /// Removes them all, once the run can never need them again.
    pub fn discard(&self) {
        let mut state = lock(&self.state);
        if let Some(batch) = state.batch.take() {
            remove_home(&batch.home);
        }
        if let Some(run_folder) = &state.run_folder {
            let _ = std::fs::remove_file(run_folder.join(Builds::FILE));
        }
    }
}
