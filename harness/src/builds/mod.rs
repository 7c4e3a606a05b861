//! From git revisions to programs. Nothing here changes the user's work tree, index or history.

mod bench;
mod cache;
mod command;
mod git;

pub(crate) use bench::{Bench, bench_of_message, compare_speed, run_bench};
pub(crate) use cache::{Builder, Content};
pub use git::Repository;
