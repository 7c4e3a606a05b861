//! Folders of results, of whatever kind: how each stands, and its report. The shell and the web lab both ask here.
//!
//! It serves assay's own programs, and is no part of the public interface.
#![doc(hidden)]

mod kind;
mod report;
mod state;

pub use kind::Kind;
pub use report::{Reported, report, report_experiment, report_games, report_tournament};
pub use state::{State, state, title};
