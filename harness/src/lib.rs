//! Plays games between engine processes and records them as PGN: experiments, tournaments and cluster jobs.

mod adjudication;
mod clock;
mod cores;
mod experiment;
mod folder;
mod guard;
mod log;
mod openings;
mod pool;
mod process;
mod protocol;
mod record;
mod referee;
mod series;
mod settings;
mod spec;
mod store;
mod tournament;
mod variant;
mod verdict;
mod worker;

#[doc(hidden)]
pub use cores::every_core;
#[doc(hidden)]
pub use experiment::{AtlasConfig, Purpose};
pub use experiment::{Catalogue, Estimate, Experiment, ExperimentConfig, RunEvent, RunSummary, Submission};
pub use pool::Stop;
#[doc(hidden)]
pub use series::{Bout, BoutResult, Contender, Series, Venue};
pub use tournament::{Tournament, TournamentConfig};
#[doc(hidden)]
pub use variant::choose_variant;
