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

use anyhow::{Context, Result, ensure};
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

impl Content {
    /// The name of its files among those that are sent to a host, which has no repository.
    fn key(&self) -> String {
        match self {
            Content::Commit(commit) => commit.clone(),
            Content::Merged { base, commits } => {
                format!("{base}-{:x}", files::fingerprint(commits.join(" ").as_bytes()))
            }
        }
    }
}

/// A network that is built into a program, as OpenBench does it.
#[derive(Clone)]
pub struct EvalFile {
    pub path: PathBuf,
    pub hash: String,
}

impl EvalFile {
    pub fn hash_of(path: &Path) -> Result<String> {
        let hash = files::content_hash(path).with_context(|| format!("cannot read the network {}", path.display()))?;
        Ok(format!("{hash:016x}"))
    }

    /// Copies it among a build's files, under a name that needs no quotes.
    fn copy_to(&self, sources: &Path) -> Result<PathBuf> {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && !".-".contains(c), "_");
        let copy = new_folder(sources, "network-")?.join(name);
        std::fs::copy(&self.path, &copy).with_context(|| format!("cannot read the network {}", self.path.display()))?;
        ensure!(EvalFile::hash_of(&copy)? == self.hash, "{} has changed since the test began", self.path.display());
        Ok(copy)
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Batch {
    format: u32,
    /// The cache's folder for all batches of the run.
    home: PathBuf,
    /// By the hashes of their trees, and of any networks.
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
    /// On a host: the folder of the sources that it has been sent.
    sent: OnceLock<PathBuf>,
    state: Mutex<State>,
}

struct Build {
    builds: Arc<Builds>,
    label: String,
    content: Content,
    network: Option<EvalFile>,
    tree: OnceLock<String>,
}

impl Build {
    fn tree(&self) -> Result<&str> {
        if let Some(tree) = self.tree.get() {
            return Ok(tree);
        } else if self.builds.sent.get().is_some() {
            return Ok(self.tree.get_or_init(|| self.content.key()));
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
        let built = self.builds.provide(self, stop, &mut || note(format!("Building {}", self.label)));
        built.with_context(|| format!("cannot build {}", self.label))
    }

    fn export(&self, folder: &Path) -> Result<()> {
        let sources = folder.join(self.content.key());
        if sources.exists() {
            return Ok(());
        }

        std::fs::create_dir_all(&sources)?;
        Repository::open(&self.builds.repo)?.check_out(self.tree()?, &sources)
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
        Arc::new(Builds { repo, recipe, sent: OnceLock::new(), state: Mutex::default() })
    }

    /// A player like `model`, whose program is built from the repository.
    pub fn player(self: &Arc<Builds>, model: &EngineSpec, name: &str, content: Content) -> EngineSpec {
        self.player_with(model, name, content, None)
    }

    /// The same, with a network built in.
    pub fn player_with(
        self: &Arc<Builds>,
        model: &EngineSpec,
        name: &str,
        content: Content,
        network: Option<EvalFile>,
    ) -> EngineSpec {
        let build = Build { builds: self.clone(), label: name.into(), content, network, tree: OnceLock::new() };
        EngineSpec { source: Some(Arc::new(build)), ..model.renamed(name) }
    }

    /// Writes a tree's files into an empty folder, and gives the top of the work tree that they stand in for.
    fn check_out(&self, tree: &str, sources: &Path) -> Result<PathBuf> {
        let Some(sent) = self.sent.get() else {
            let repository = Repository::open(&self.repo)?;
            repository.check_out(tree, sources)?;
            return Ok(repository.root);
        };

        let copied =
            std::process::Command::new("cp").arg("-RP").arg(sent.join(tree).join(".")).arg(sources).status()?;
        ensure!(copied.success(), "cannot copy its sources");
        Ok(self.repo.clone())
    }

    fn provide(&self, build: &Build, stop: &Stop, announce: &mut dyn FnMut()) -> Result<Installation> {
        let tree = build.tree()?;
        let key = build.network.as_ref().map_or(tree.into(), |network| format!("{tree} {}", network.hash));
        let mut state = lock(&self.state);
        if let Some(built) = state.batch.as_ref().and_then(|batch| batch.builds.get(&key)) {
            return Ok(built.clone());
        }

        announce();
        let batch = state.open_batch()?;
        let sources = new_folder(&batch.home, "build-")?;
        let work_tree = self.check_out(tree, &sources)?;
        let network = build.network.as_ref().map(|network| network.copy_to(&sources)).transpose()?;

        let program = self.recipe.build(&sources, network.as_deref(), stop)?;
        let built = Installation::new(program, sources, work_tree)?;
        batch.builds.insert(key, built.clone());
        Ok(built)
    }

    /// Makes them those of the run in a folder, and takes up that run's batch if the cache still has it. A host builds from the
    /// sources that were `sent`.
    pub fn belong_to(&self, run_folder: &Path, sent: Option<PathBuf>) {
        if let Some(sent) = sent {
            self.sent.get_or_init(|| sent);
        }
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
