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

pub use base::{Base, Relation};
pub use batch::{Builds, Content, EvalFile};
pub use bench::{Bench, NoBench, bench_of_message, compare_speed, run_bench};
pub use command::output_of;
pub use git::Repository;
pub use recipe::{Recipe, has_usual_build};
