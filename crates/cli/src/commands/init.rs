//! `assay init`.

use std::path::PathBuf;

use anyhow::Result;

use crate::output::{create, say};

/// Write a commented config for an experiment, and for building and testing a repository's engine
#[derive(clap::Args)]
#[command(after_help = "Example:\n  assay init && assay run assay.toml")]
pub(crate) struct Args {
    /// A file that does not exist yet
    #[arg(default_value = "assay.toml")]
    file: PathBuf,
}

pub(crate) fn run(Args { file }: Args) -> Result<()> {
    create(&file, include_str!("init.toml"))?;
    Ok(say(format_args!("Wrote {0}. Edit it, and then: assay run {0}", file.display()))?)
}
