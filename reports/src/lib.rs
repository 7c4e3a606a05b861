//! Folders of results, of whatever kind: how each stands, and its report. The shell and the web lab both ask here.
//!
//! It serves assay's own programs, and is no part of the public interface.
#![doc(hidden)]

mod book;
mod course;
mod history;
mod kind;
mod patches;
mod report;
mod state;
mod stored;
mod study;
mod tuning;

pub use course::course;
pub use history::{history, history_table};
pub use kind::Kind;
pub use report::{Reported, report, report_experiment, report_games, report_tournament};
pub use state::{State, state, title};
pub use stored::{Audience, Playable, StoredRun};
