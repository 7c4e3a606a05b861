//! `assay init` and `assay completions`: what a new installation needs.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::CommandFactory;

use crate::output::{create, say};

/// Write a commented config for an experiment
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

/// Print a shell's completions for assay
#[derive(clap::Args)]
#[command(after_help = "Example:\n  assay completions bash > assay.bash")]
pub(crate) struct CompletionsArgs {
    shell: clap_complete::Shell,
}

pub(crate) fn completions(args: CompletionsArgs) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut super::Command::command(), "assay", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}
