//! `assay init`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use assay_harness::builds::{Repository, has_usual_build};

use crate::output::{create, say};

const USUAL_FILE: &str = "assay.toml";
/// The lines of an engine's config that say how it is built: as they stand for make and Cargo, and for CMake.
const BUILD: &str = "# build = \"make -C src EXE=$EXE\"\n# binary = \"src/my-engine\"";
const CMAKE: &str =
    "build = \"cmake -B out -DCMAKE_BUILD_TYPE=Release && cmake --build out\"\n# binary = \"out/my-engine\"";

/// Write a commented config: in an engine's git repository for its tests, and elsewhere for an experiment
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  assay init && assay test my-branch\n  assay init --experiment && assay run assay.toml"
)]
pub(crate) struct Args {
    /// A file that does not exist yet [default: assay.toml]
    file: Option<PathBuf>,
    /// Write an experiment's, also in an engine's repository
    #[arg(long)]
    experiment: bool,
}

fn has_cmake(root: &Path) -> bool {
    root.join("CMakeLists.txt").is_file()
}

fn is_an_engines(repository: &Repository) -> bool {
    has_usual_build(&repository.root) || has_cmake(&repository.root) || repository.mentions("HEAD", "uciok")
}

pub(crate) fn run(Args { file, experiment }: Args) -> Result<()> {
    let Some(Repository { root, .. }) =
        Repository::open(Path::new(".")).ok().filter(|found| !experiment && is_an_engines(found))
    else {
        let file = file.unwrap_or(USUAL_FILE.into());
        create(&file, include_str!("init.toml"))?;
        return Ok(say(format_args!("Wrote {0}. Edit it, and then: assay run {0}", file.display()))?);
    };

    let build = if has_cmake(&root) && !has_usual_build(&root) { CMAKE } else { BUILD };
    let named = file.as_ref().map(|file| format!("{} ", file.display())).unwrap_or_default();
    let file = file.unwrap_or(root.join(USUAL_FILE));
    create(&file, &include_str!("init-engine.toml").replace("# HOW IT IS BUILT", build))?;
    Ok(say(format_args!("Wrote {}. Edit it, and then: assay test {named}my-branch", file.display()))?)
}
