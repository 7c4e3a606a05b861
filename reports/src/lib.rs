//! Folders of results, of whatever kind: how each stands, and its report. The shell and the web lab both ask here.
//!
//! It serves assay's own programs, and is no part of the public interface.
#![doc(hidden)]

mod adjudicated;
mod book;
mod course;
mod history;
mod kind;
mod own_files;
mod patches;
mod report;
mod state;
mod stored;
mod study;
mod tuning;

pub use course::course;
pub use history::{follow_move, history, history_table};
pub use kind::Kind;
pub use own_files::own_files;
pub use report::{AnalysisFolder, Reported, report, report_experiment, report_tournament};
pub use state::{State, state, title};
pub use stored::{Audience, Playable, StoredRun};
