//! `assay history`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use assay_harness::builds::Repository;
use assay_runs::test_folders;

use crate::output::{note, say};

/// List a project's patch tests, tunings and tournaments, with their verdicts
#[derive(clap::Args)]
#[command(after_help = "Example:\n  assay history")]
pub(crate) struct Args {
    /// Folders of runs [default: the repository's tests, and the runs under the working folder]
    #[arg(value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// The git repository [default: the one that you are in]
    #[arg(long, value_name = "DIR")]
    repo: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn places(args: &Args) -> Result<Vec<PathBuf>> {
    for folder in &args.folders {
        ensure!(folder.is_dir(), "there is no folder {}", folder.display());
    }

    let repository = match &args.repo {
        Some(folder) => Some(Repository::open(folder)?),
        None if args.folders.is_empty() => Repository::open(Path::new(".")).ok(),
        None => None,
    };
    let mut places = args.folders.clone();
    match repository {
        Some(repository) => places.extend(test_folders(&repository).into_iter().chain([repository.root])),
        None if places.is_empty() => places.push(".".into()),
        None => {}
    }
    Ok(places)
}

pub(crate) fn run(args: Args) -> Result<()> {
    let mut warn = |problem: String| note(format_args!("warning: {problem}"));
    let tests = super::session::following(|site, _| Ok(assay_runs::history(&places(&args)?, site, &mut warn)))?;
    Ok(if args.json {
        say(serde_json::to_string_pretty(&serde_json::json!({ "format": 1, "tests": tests }))?)
    } else if tests.is_empty() {
        say("There are no tests yet. `assay test my-branch` makes one, and so does `assay tournament -out DIR`.")
    } else {
        say(assay_runs::history_table(&tests).trim_end())
    }?)
}
