//! Ctrl-C and SIGTERM.

use std::sync::OnceLock;

use anyhow::{Context, Result};
use assay_harness::Stop;

/// The exit code of a command that was interrupted, as shells count it.
pub(crate) const EXIT_CODE: u8 = 130;

/// A command was stopped before its end, and lost nothing.
#[derive(Debug)]
pub(crate) struct Interrupted(pub(crate) &'static str);

impl std::fmt::Display for Interrupted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Stopped. {}", self.0)
    }
}

impl std::error::Error for Interrupted {}

/// A stop that the first signal requests. A second one ends the process at once.
pub(crate) fn on_signal() -> Result<Stop> {
    static STOP: OnceLock<Stop> = OnceLock::new();
    if let Some(stop) = STOP.get() {
        return Ok(stop.clone());
    }

    let stop = STOP.get_or_init(Stop::default).clone();
    let handle = stop.clone();
    let handler = move || if handle.is_requested() { std::process::exit(EXIT_CODE.into()) } else { handle.request() };
    ctrlc::set_handler(handler).context("cannot listen for Ctrl-C")?;
    Ok(stop)
}
