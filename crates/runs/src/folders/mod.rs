//! Folders of results, of whatever kind: how each stands, which files are its own, and the list of them.

mod analysis;
mod course;
mod failure;
mod history;
mod own_files;
mod state;

pub use analysis::AnalysisFolder;
pub use course::course;
pub use failure::Failure;
pub use history::{follow_move, history, history_table};
pub use own_files::own_files;
pub use state::{State, state, title};
