//! `assay engine` and `assay-engine`.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

use crate::{front, options};

/// The engine, speaking UCI or XBoard as the first command decides
#[derive(clap::Parser)]
#[command(name = "assay", version, after_help = "Examples:\n  assay engine bench\n  assay engine --listen 4000")]
pub struct Args {
    /// Serve on a TCP socket: a port on loopback, or HOST:PORT
    #[arg(long, value_name = "ADDRESS", conflicts_with = "command")]
    listen: Option<String>,
    /// Advertise the search's constants as options, for a tuner
    #[arg(long)]
    tunables: bool,
    /// One UCI command to run, such as `bench` or `go perft 5`
    command: Vec<String>,
}

impl Args {
    pub fn run(self) -> io::Result<()> {
        if self.tunables {
            options::advertise_tunables();
        }

        let Some(address) = self.listen else { return front::serve_stdio(&self.command) };
        let listened = front::listen(&address, |bound| _ = writeln!(io::stderr(), "listening on {bound}"));
        listened.map_err(|error| io::Error::other(format!("cannot listen on {address}: {error}")))
    }
}

/// The program `assay-engine`.
pub fn main() -> ExitCode {
    let Err(error) = Args::parse().run() else { return ExitCode::SUCCESS };
    let _ = writeln!(io::stderr(), "error: {error}");
    ExitCode::FAILURE
}
