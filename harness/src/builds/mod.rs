//! From git revisions to programs. Nothing here changes the user's work tree, index or history.

mod base;
mod batch;
mod bench;
mod checkout;
mod command;
mod git;
mod recipe;
mod shallow;
mod snapshot;

pub(crate) use base::{Base, Relation};
pub(crate) use batch::{Builds, Content};
pub(crate) use bench::{Bench, bench_of_message, compare_speed, run_bench};
pub use git::Repository;
