//! Building a checked-out tree with its own commands, and finding the program that they made.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail};
use assay_common::{files, text};
use walkdir::WalkDir;

use super::command::{self, Finished};
use super::git::forget_repository;
use crate::stop::Stop;

/// The value of `EXE`: the name that a build is asked to give its program.
const EXE: &str = "engine-under-test";
const MAKEFILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
const LIBRARY_EXTENSIONS: [&str; 3] = ["so", "dll", "dylib"];
const OBJECT_EXTENSIONS: [&str; 3] = ["o", "obj", "a"];
/// The age that a tree's own programs are given.
const LONG_AGO: Duration = Duration::from_secs(1_000_000_000);

/// How a repository's revisions are built.
pub struct Recipe {
    /// The user's shell command.
    pub command: Option<String>,
    /// The program that it makes.
    pub binary: Option<PathBuf>,
    pub limit: Duration,
}

fn files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own == *extension))
}

/// A program or an object that was committed is from other sources. Once it is old, make builds it again.
fn age_products(sources: &Path) -> Result<()> {
    for path in files(sources) {
        if which::which(&path).is_ok() || has_extension(&path, &OBJECT_EXTENSIONS) {
            std::fs::File::options().write(true).open(&path)?.set_modified(SystemTime::UNIX_EPOCH + LONG_AGO)?;
        }
    }
    Ok(())
}

/// The programs that cargo says it has built, or else all that are new.
fn programs_made(sources: &Path, build: &Finished) -> Vec<PathBuf> {
    let messages = build.output.lines().filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok());
    let by_cargo = Vec::from_iter(messages.filter_map(|message| message["executable"].as_str().map(PathBuf::from)));
    if !by_cargo.is_empty() {
        return by_cargo;
    }

    let mut made = Vec::new();
    for path in files(sources) {
        let is_old = path.metadata().and_then(|file| file.modified()).ok() == Some(SystemTime::UNIX_EPOCH + LONG_AGO);
        if !is_old && which::which(&path).is_ok() && !has_extension(&path, &LIBRARY_EXTENSIONS) {
            made.push(path);
        }
    }
    made
}

/// The makefile at the top or in `src/`. A tree without those and without `Cargo.toml` may have one elsewhere.
fn find_makefile(sources: &Path) -> Result<Option<PathBuf>> {
    for folder in ["", "src"] {
        for name in MAKEFILES {
            if sources.join(folder).join(name).is_file() {
                return Ok(Some(Path::new(folder).join(name)));
            }
        }
    }
    if sources.join("Cargo.toml").is_file() {
        return Ok(None);
    }

    let mut makefiles = Vec::new();
    for path in files(sources).filter(|path| MAKEFILES.iter().any(|name| path.ends_with(name))) {
        makefiles.push(path.strip_prefix(sources)?.to_owned());
    }
    let least_depth = makefiles.iter().map(|path| path.components().count()).min();
    makefiles.retain(|path| Some(path.components().count()) == least_depth);

    match &makefiles[..] {
        [only] => Ok(Some(only.clone())),
        [] => bail!("it has no Makefile and no Cargo.toml; run `assay init`, and set `build` in assay.toml"),
        several => {
            let names = Vec::from_iter(several.iter().take(10).map(|path| path.to_string_lossy()));
            bail!("it has {}; set `build` in assay.toml to the command that you use", text::listed(&names))
        }
    }
}

fn has_build_goal(makefile: &Path) -> bool {
    let text = files::read_file(makefile).unwrap_or_default();
    let mut rules = text.lines().filter(|line| !line.starts_with('\t')).filter_map(|line| line.split_once(':'));
    rules.any(|(goals, rest)| !rest.starts_with('=') && goals.split_whitespace().any(|goal| goal == "build"))
}

/// Whether a tree can be built without a command of the user's.
pub fn has_usual_build(sources: &Path) -> bool {
    ["", "src"].iter().any(|folder| MAKEFILES.iter().any(|name| sources.join(folder).join(name).is_file()))
        || sources.join("Cargo.toml").is_file()
}

/// One build by a recipe.
struct Job<'a> {
    recipe: &'a Recipe,
    sources: &'a Path,
    network: Option<&'a Path>,
    stop: &'a Stop,
}

impl Job<'_> {
    /// Makes the first goal. Where that only prints help, as Stockfish's does, it makes `build`.
    fn make(&self, makefile: &Path) -> Result<PathBuf> {
        let mut make = Command::new("make");
        make.args(["-j", &format!("EXE={EXE}")]).current_dir(makefile.parent().unwrap_or(self.sources));
        let mut shown = format!("make -j EXE={EXE}");

        let mut made = self.run(&mut make, &shown)?;
        if made.is_empty() && has_build_goal(makefile) {
            shown += " build";
            made = self.run(make.arg("build"), &shown)?;
        }
        self.recipe.program(self.sources, &made, &shown)
    }

    /// Runs a command, and gives the programs that it made.
    fn run(&self, command: &mut Command, shown: &str) -> Result<Vec<PathBuf>> {
        // With cargo's folder in the environment, all builds would share it.
        forget_repository(command).env("EXE", EXE).env_remove("CARGO_TARGET_DIR").env_remove("CARGO_BUILD_TARGET_DIR");
        if let Some(network) = self.network {
            // In MAKEFLAGS it counts as on make's command line, and so overrides a makefile's own value.
            let flags = std::env::var("MAKEFLAGS").unwrap_or_default();
            let escaped = network.to_string_lossy().replace('\\', "/").replace(' ', "\\ ");
            command.env("EVALFILE", network).env("MAKEFLAGS", format!("{flags} EVALFILE={escaped}"));
        }

        let build = command::run(command, self.recipe.limit, self.stop)?;
        if let Some(failure) = &build.failure {
            bail!("`{shown}` {failure}{}", build.last_lines());
        }
        Ok(programs_made(self.sources, &build))
    }
}

impl Recipe {
    /// Builds with the user's command, or with `make` as OpenBench does, or with cargo. Gives the program.
    pub(super) fn build(&self, sources: &Path, network: Option<&Path>, stop: &Stop) -> Result<PathBuf> {
        age_products(sources)?;
        let job = Job { recipe: self, sources, network, stop };
        if let Some(line) = &self.command {
            return self.program(sources, &job.run(command::shell(line).current_dir(sources), line)?, line);
        }

        let Some(makefile) = find_makefile(sources)? else {
            let shown = "cargo build --release";
            let mut cargo = Command::new("cargo");
            cargo.args(["build", "--release", "--target-dir=target", "--message-format=json-render-diagnostics"]);
            return self.program(sources, &job.run(cargo.current_dir(sources), shown)?, shown);
        };
        job.make(&sources.join(&makefile))
            .with_context(|| format!("with {} (`build` in assay.toml sets another command)", makefile.display()))
    }

    /// The program that `binary` or `EXE` names, or else the only one that was made.
    fn program(&self, sources: &Path, made: &[PathBuf], shown: &str) -> Result<PathBuf> {
        let wanted = self.binary.as_deref().unwrap_or(Path::new(EXE));
        let named = made.iter().find(|path| path.with_extension("").ends_with(wanted) || path.ends_with(wanted));
        let in_sources = Some(sources.join(wanted)).filter(|path| path.is_file());

        match (in_sources.or(named.cloned()), made) {
            (Some(program), _) if program.canonicalize()?.starts_with(sources.canonicalize()?) => Ok(program),
            (Some(program), _) => bail!(
                "{} is outside the revision's own folder, so every revision would be that one program; `binary` must \
                 name what the build makes, from the top of the repository",
                program.canonicalize()?.display()
            ),
            (None, [only]) if self.binary.is_none() => Ok(only.clone()),
            (None, _) => {
                let names = Vec::from_iter(made.iter().take(10).filter_map(|path| path.file_name()?.to_str()));
                bail!(
                    "`{shown}` made no program called {} (it made: {}); set `binary` in assay.toml to the engine's path",
                    wanted.display(),
                    if names.is_empty() { "none".into() } else { names.join(", ") }
                )
            }
        }
    }
}
