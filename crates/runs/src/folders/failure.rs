//! Why a run failed that had no terminal to say so. The note holds until its games change.

use std::path::Path;

use anyhow::Result;
use assay_common::files::Outputs;
use assay_harness::record::games_file;
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Failure {
    format: u32,
    message: String,
    /// The length of its games then.
    bytes: u64,
}

fn bytes_of_games(folder: &Path) -> u64 {
    games_file(folder).metadata().map_or(0, |file| file.len())
}

impl Failure {
    pub(super) const FILE: &str = ".failure.toml";

    pub fn note_in(folder: &Path, message: &str) -> Result<()> {
        let failure = Failure { format: FORMAT, message: message.into(), bytes: bytes_of_games(folder) };
        Ok(Outputs::of_result(folder, "failure").write(Failure::FILE, toml::to_string(&failure)?)?)
    }

    pub fn of(folder: &Path) -> Option<String> {
        let failure: Failure = assay_harness::settings::load(&folder.join(Failure::FILE)).ok()?;
        (failure.format == FORMAT && failure.bytes == bytes_of_games(folder)).then_some(failure.message)
    }

    pub fn forget(folder: &Path) {
        let _ = std::fs::remove_file(folder.join(Failure::FILE));
    }
}
