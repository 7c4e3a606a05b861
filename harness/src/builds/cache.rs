//! Building a tree, once for each content and command.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::command::{self, Finished};
use super::git::{Repository, cache_folder};
use crate::game::clock;
use crate::players::spec::{EngineSpec, Source};
use crate::settings::Common;
use crate::stop::Stop;

const USUAL_BUILD_SECONDS: f64 = 1800.0;
/// The value of `EXE`: the name that a build is asked to give its program.
const EXE: &str = "engine-under-test";
const MAKEFILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];

/// What is built.
#[derive(Clone)]
pub(crate) enum Content {
    /// A commit as it is.
    Commit(String),
    /// The base with the changes of some commits.
    Merged { base: String, commits: Vec<String> },
}

/// How a repository's trees are built. It touches nothing until a program is needed.
#[derive(Clone)]
pub(crate) struct Builder {
    repo: PathBuf,
    command: Option<String>,
    binary: Option<PathBuf>,
    limit: Duration,
}

struct Build {
    builder: Builder,
    label: String,
    content: Content,
}

impl Source for Build {
    fn provide(&self, stop: &Stop, note: &mut dyn FnMut(String)) -> Result<PathBuf> {
        let repository = Repository::open(&self.builder.repo)?;
        let tree = match &self.content {
            Content::Commit(commit) => repository.tree(commit)?,
            Content::Merged { base, commits } => repository
                .merged(base, commits)?
                .with_context(|| format!("{} cannot be merged; test those revisions apart", self.label))?,
        };

        let built = self.builder.program(&repository, &tree, stop, &mut || note(format!("Building {}", self.label)));
        built.with_context(|| format!("cannot build {}", self.label))
    }
}

fn executables(folder: &Path) -> HashSet<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    entries.map(walkdir::DirEntry::into_path).filter(|path| which::which(path).is_ok()).collect()
}

/// The programs that cargo says it has built.
fn cargo_programs(build: &Finished) -> Vec<PathBuf> {
    let messages = build.output.lines().filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok());
    messages.filter_map(|message| message["executable"].as_str().map(PathBuf::from)).collect()
}

impl Builder {
    pub(crate) fn of_config(config: &Common) -> Result<Builder> {
        Ok(Builder {
            repo: config.repo.clone().unwrap_or(".".into()),
            command: config.build.clone(),
            binary: config.binary.clone(),
            limit: clock::seconds(config.build_seconds.unwrap_or(USUAL_BUILD_SECONDS)).context("build_seconds")?,
        })
    }

    /// A player like `model`, whose program is built from the repository.
    pub(crate) fn player(&self, model: &EngineSpec, config: &Common, name: &str, content: Content) -> EngineSpec {
        let build = Build { builder: self.clone(), label: name.into(), content };
        let args = config.engine.as_ref().map(|engine| engine.args.clone()).unwrap_or_default();
        EngineSpec { source: Some(Arc::new(build)), args, ..model.renamed(name) }
    }

    /// The program of a tree, from the cache or built now.
    fn program(&self, repository: &Repository, tree: &str, stop: &Stop, announce: &mut dyn FnMut()) -> Result<PathBuf> {
        let recipe = assay_files::fingerprint(format!("{:?} {:?}", self.command, self.binary).as_bytes());
        let cache = cache_folder()?;
        let folder = cache.join("builds").join(format!("{tree}-{recipe:016x}"));
        let program = folder.join("engine").with_extension(std::env::consts::EXE_EXTENSION);
        if program.is_file() {
            return Ok(program);
        }

        // One place for all of a repository's builds lets cargo keep the dependencies, and makes builds repeatable.
        let place = assay_files::fingerprint(repository.root.as_os_str().as_encoded_bytes());
        let work = cache.join("work").join(format!("{place:016x}"));
        std::fs::create_dir_all(&work).with_context(|| format!("cannot create {}", work.display()))?;
        let _turn = loop {
            let mut options = std::fs::File::options();
            match assay_files::open_alone(&work.join("lock"), options.append(true).create(true))? {
                Some(lock) => break lock,
                None if stop.is_requested() => bail!("stopped"),
                None => {}
            }
        };
        if program.is_file() {
            return Ok(program);
        }

        announce();
        // Every build starts from clean sources, since a makefile may not know all that its objects depend on.
        let sources = work.join("source");
        if sources.exists() {
            std::fs::remove_dir_all(&sources).with_context(|| format!("cannot remove {}", sources.display()))?;
        }
        std::fs::create_dir(&sources)?;
        repository.check_out(tree, &sources)?;
        let built = self.build(&sources, &work.join("target"), stop)?;

        std::fs::create_dir_all(&folder)?;
        let draft = folder.join("draft");
        std::fs::copy(&built, &draft).and_then(|_| std::fs::rename(&draft, &program))?;
        Ok(program)
    }

    /// The command for some sources: the user's, or OpenBench's `make`, or cargo. With how a message shows it.
    fn command(&self, sources: &Path, cargo_target: &Path) -> Result<(Command, String)> {
        let has_makefile = |folder: &PathBuf| MAKEFILES.iter().any(|name| folder.join(name).is_file());
        let make_folder = [sources.to_owned(), sources.join("src")].into_iter().find(has_makefile);

        let (mut command, shown) = if let Some(line) = &self.command {
            let mut shell = command::shell(line);
            shell.current_dir(sources);
            (shell, line.clone())
        } else if let Some(folder) = make_folder {
            let mut make = Command::new("make");
            make.args(["-j", &format!("EXE={EXE}")]).current_dir(folder);
            (make, format!("make -j EXE={EXE}"))
        } else if sources.join("Cargo.toml").is_file() {
            let mut cargo = Command::new("cargo");
            cargo.args(["build", "--release", "--message-format=json-render-diagnostics"]).current_dir(sources);
            cargo.env("CARGO_TARGET_DIR", cargo_target);
            (cargo, "cargo build --release".into())
        } else {
            bail!("it has no Makefile and no Cargo.toml; run `assay init`, and set `build` in assay.toml");
        };

        command.env("EXE", EXE);
        Ok((command, shown))
    }

    /// Builds, and gives the program: the one that `binary` or `EXE` names, or else the only one that was made.
    fn build(&self, sources: &Path, cargo_target: &Path, stop: &Stop) -> Result<PathBuf> {
        let before = executables(sources);
        let (mut command, shown) = self.command(sources, cargo_target)?;
        let build = command::run(&mut command, self.limit, stop)?;
        if let Some(failure) = &build.failure {
            bail!("`{shown}` {failure}{}", build.last_lines());
        }

        let mut made = cargo_programs(&build);
        if made.is_empty() {
            made = executables(sources).difference(&before).cloned().collect();
        }
        made.sort();

        let wanted = self.binary.as_deref().unwrap_or(Path::new(EXE));
        let named = made.iter().find(|path| path.with_extension("").ends_with(wanted) || path.ends_with(wanted));
        let in_sources = Some(sources.join(wanted)).filter(|path| path.is_file());
        match (in_sources.or(named.cloned()), &made[..]) {
            (Some(program), _) => Ok(program),
            (None, [only]) if self.binary.is_none() => Ok(only.clone()),
            (None, _) => {
                let names: Vec<_> = made.iter().take(10).filter_map(|path| path.file_name()?.to_str()).collect();
                bail!(
                    "`{shown}` made no program called {} (it made: {}); set `binary` in assay.toml to the engine's path",
                    wanted.display(),
                    if names.is_empty() { "none".into() } else { names.join(", ") }
                )
            }
        }
    }
}
