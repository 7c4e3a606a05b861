//! `assay engine` and `assay-engine`.

use anyhow::{Context, Result};

use crate::output::note;

/// The engine, speaking UCI or XBoard as the first command decides
#[derive(clap::Parser)]
#[command(version, after_help = "Examples:\n  assay engine bench\n  assay engine --listen 4000")]
pub(crate) struct Args {
    /// Serve on a TCP socket: a port on loopback, or HOST:PORT
    #[arg(long, value_name = "ADDRESS", conflicts_with = "command")]
    listen: Option<String>,
    /// Advertise the search's constants as options, for a tuner
    #[arg(long)]
    tunables: bool,
    /// One UCI command to run, such as `bench` or `go perft 5`
    command: Vec<String>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    if args.tunables {
        assay_engine::advertise_tunables();
    }

    match args.listen {
        Some(address) => assay_engine::listen(&address, |bound| note(format_args!("listening on {bound}")))
            .with_context(|| format!("cannot listen on {address}")),
        None => Ok(assay_engine::serve_stdio(&args.command)?),
    }
}
