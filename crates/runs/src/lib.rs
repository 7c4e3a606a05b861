//! The kinds of run, a folder each, with its config, its plan and its report.
//!
//! A [`Kind`] says what is its own. Opening, playing, extending, submitting and reporting are written once, for all.

mod adjudicated;
mod kind;
mod project;
mod publish;
mod run;
pub mod settings;
#[cfg(test)]
mod simulation;

pub mod annotation;
pub mod bisection;
pub mod book;
pub mod campaign;
pub mod data;
pub mod diagrams;
pub mod discovery;
pub mod experiment;
pub mod features;
pub mod gate;
pub mod guide;
pub mod learning;
pub mod patches;
pub mod study;
pub mod tournament;
pub mod tuning;

mod folders;
mod registry;

pub use folders::{
    AnalysisFolder, Failure, State, course, follow_move, history, history_table, own_files, state, title,
};
pub use kind::{About, Kind, Site, USUAL_RUNS};
pub use project::test_folders;
pub use publish::Report;
pub use registry::open_config;
pub use run::{Run, Sitting, StoredRun};
pub use settings::{Catalogue, Config};
