//! What a run is told about assay's own engine.

use anyhow::{Context, Result};
use assay_harness::game::clock::Limits;
use assay_harness::players::spec::EngineSpec;
use assay_runs::Catalogue;

pub(crate) fn own_program() -> Result<std::path::PathBuf> {
    std::env::current_exe().context("cannot find assay's own program")
}

/// Our engine as a player, for its bench.
pub(crate) fn yardstick() -> Result<EngineSpec> {
    Ok(EngineSpec::new("assay", catalogue()?.command, Vec::new(), Limits::default()))
}

pub(crate) fn catalogue() -> Result<Catalogue> {
    Ok(Catalogue {
        command: (own_program()?, vec!["engine".into()]),
        search_options: assay_engine::search_options().collect(),
        plays_well: assay_engine::plays_well,
    })
}
