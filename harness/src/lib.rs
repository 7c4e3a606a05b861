//! Plays games between engine processes and records them as PGN: experiments, tournaments, patch tests, tuning,
//! studies of variants and opening books.
//!
//! Each of the `plans` says which games come next, in the terms of `plan`. The one `runner` has `players` play them
//! and keeps them in a `record`. A module uses only those that stand above it here.

mod guard;
mod stop;
mod sync;

mod game;

mod players;

mod settings;

mod builds;

mod plan;

mod record;

mod runner;

mod plans;

pub use plan::RunEvent;
pub use plans::experiment::{Estimate, Experiment, ExperimentConfig, RunSummary};
pub use plans::tournament::{Tournament, TournamentConfig};
pub use runner::Submission;
pub use settings::Catalogue;
pub use stop::Stop;

/// What assay's own programs need besides. It is no part of the public interface.
#[doc(hidden)]
pub mod lab {
    pub use crate::builds::Repository;
    pub use crate::game::adjudication::{Adjudication, DrawRule, ResignRule};
    pub use crate::game::clock::Limits;
    pub use crate::game::openings::Openings;
    pub use crate::game::openings::walk::GOOD_MARGIN;
    pub use crate::game::peer::Peer;
    pub use crate::plan::{
        Conditions, Course, Exploration, Fixture, GameResult, Halt, LEAD, Listener, Numbers, Opening, Outlook,
        PairTally, Plan, Played, Reading, Round, Rounds, Seat, Watcher,
    };
    pub use crate::plans::book::{Book, BookConfig, BookFindings, BookLine};
    pub use crate::plans::duel::{Gate, Match, Measurement, gate_folder};
    pub use crate::plans::experiment::{AtlasConfig, Purpose};
    pub use crate::plans::patches::{
        Duel, Flaw, Patch, PatchBench, PatchFindings, PatchOutcome, PatchTest, TestConfig, Verdict, remember,
        test_folders,
    };
    pub use crate::plans::study::{
        Balance, FAIR_MARGIN, FIGURES, Fairness, Figure, ForcedWin, Level, PieceValue, PieceValues, Study, StudyConfig,
        Unit, ValueRound, VariantFindings,
    };
    pub use crate::plans::tournament::{MatchSummary, configured_engines};
    pub use crate::plans::tuning::{Listing, Parameter, Tuning, TuningConfig, TuningFindings};
    pub use crate::players::compliance::{Check, Compliance};
    pub use crate::players::spec::{EngineSpec, Options, find_program};
    pub use crate::record::{
        Invocation, Manifest, REPORT, Record, RunFolder, Seal, games_file, is_playing, parse_shard, shard_files,
    };
    pub use crate::runner::{
        GameInProgress, Ran, Runner, Session, SlurmJob, Stored, Window, every_core, outlook, run_array, submit, survey,
    };
    pub use crate::settings::{SettingError, choose_variant, fingerprint, load};
}
