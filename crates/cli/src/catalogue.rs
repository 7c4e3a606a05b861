//! What a run is told about assay's own engine.

use anyhow::{Context, Result};
use assay_runs::Catalogue;

pub(crate) fn own_program() -> Result<std::path::PathBuf> {
    std::env::current_exe().context("cannot find assay's own program")
}

pub(crate) fn catalogue() -> Result<Catalogue> {
    Ok(Catalogue {
        command: (own_program()?, vec!["engine".into()]),
        search_options: assay_engine::search_options().collect(),
        plays_well: assay_engine::plays_well,
    })
}
