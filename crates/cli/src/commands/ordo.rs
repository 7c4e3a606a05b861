//! `assay ordo`, and a link named `ordo`.

use anyhow::{Result, anyhow};
use assay_dropin::ordo::{self, Args};
use clap::Parser;

use crate::output::note;

pub(super) fn run(args: &Args) -> Result<()> {
    ordo::run(args, &mut std::io::stdout(), &mut |warning| note(format_args!("warning: {warning}")))
}

/// A bad command line exits with 1, as it does in Ordo.
pub(super) fn as_peer() -> Result<()> {
    match Args::try_parse() {
        Ok(mut args) => {
            args.is_link = true;
            run(&args)
        }
        Err(error) if error.use_stderr() => {
            Err(anyhow!("{}", error.to_string().trim_start_matches("error: ").trim_end()))
        }
        Err(help) => Ok(help.print()?),
    }
}
