//! The command line of the three binaries. Each is a call to one function here.

mod catalogue;
mod commands;
mod input;
mod interrupt;
mod output;
mod progress;
mod values;

use std::process::ExitCode;

use clap::Parser;

/// Reports a failure with all its causes. A reader that has gone away, as `head` does, is none.
fn finish(result: anyhow::Result<()>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    if error.is::<interrupt::Interrupted>() {
        output::note(error);
        interrupt::EXIT_CODE.into()
    } else if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe)
    {
        ExitCode::SUCCESS
    } else {
        output::note(format_args!("error: {error:#}"));
        ExitCode::FAILURE
    }
}

/// `assay`.
pub fn main() -> ExitCode {
    finish(commands::Command::parse().run())
}

/// `assay-engine`.
pub fn engine_main() -> ExitCode {
    finish(commands::engine::run(commands::engine::Args::parse()))
}

/// `assay-analysis`.
pub fn analysis_main() -> ExitCode {
    finish(commands::analyze::run(commands::analyze::Args::parse()))
}
