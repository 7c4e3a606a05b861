//! `assay completions`.

use std::io::Write;

use anyhow::Result;
use clap::CommandFactory;

/// Print a shell's completions for assay
#[derive(clap::Args)]
#[command(after_help = "Example:\n  assay completions bash > assay.bash")]
pub(crate) struct Args {
    shell: clap_complete::Shell,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut super::Command::command(), "assay", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}
