//! The command line of `assay` and `assay-analysis`. Each is a call to one function here.

mod catalogue;
mod commands;
mod input;
mod interrupt;
mod output;
mod progress;
mod values;

use std::process::ExitCode;

use clap::Parser;

/// Runs a command, and reports a failure with all its causes. A reader that has gone away, as `head` does, is none.
fn run(command: fn() -> anyhow::Result<()>) -> ExitCode {
    // The first thread's stack is too small for a search on Windows.
    let thread = std::thread::Builder::new().stack_size(assay_engine::STACK_BYTES).spawn(command);
    let join =
        |thread: std::thread::JoinHandle<_>| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    let Err(error) = thread.map_err(anyhow::Error::from).and_then(join) else { return ExitCode::SUCCESS };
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
    run(|| commands::links::as_peer().unwrap_or_else(|| commands::Command::read().run()))
}

/// `assay-analysis`.
pub fn analysis_main() -> ExitCode {
    run(|| commands::analyze::run(commands::analyze::Args::parse()))
}
