//! From any PGN to one model of its results, and from that model to Markdown, HTML, JSON and CSV.

mod compare;
mod findings;
mod model;
mod options;
mod read;
mod render;

use std::path::{Path, PathBuf};

use anyhow::Result;
pub use compare::compare;
pub use options::{FeatureProbe, Filters, Options};

/// How the workspace's other crates write reports. It is no part of the public interface.
#[doc(hidden)]
pub mod report {
    pub use crate::render::charts::heat_map;
    pub use crate::render::document::{Cell, Document, Section};
    pub use crate::render::plain::terminal;
    pub use crate::render::write_document;
}

/// The results of some PGN: a report for each variant in it, the most played first.
pub struct Analysis {
    reports: Vec<model::Report>,
    reading: model::Reading,
}

impl Analysis {
    /// Reads files, folders and `-` for standard input. `progress` hears how many games have been read.
    pub fn of(inputs: &[PathBuf], options: &Options, progress: &mut (dyn FnMut(u64) + Send)) -> Result<Analysis> {
        let (tallies, reading) = read::read(inputs, options, progress)?;
        findings::check_anchors(&tallies, options)?;
        let reports = tallies.into_iter().map(|tally| findings::report(tally, &reading, options)).collect();
        Ok(Analysis { reports, reading })
    }

    /// Writes the reports into a folder. Several variants get a subfolder each.
    pub fn write(&self, folder: &Path) -> Result<()> {
        render::write(&self.reports, &self.reading, folder)
    }

    /// The findings, for a terminal.
    pub fn summary(&self) -> String {
        self.reports.iter().map(render::terminal).collect::<Vec<_>>().join("\n")
    }

    /// How many games could not be read or failed verification.
    pub fn bad_games(&self) -> u64 {
        self.reading.unreadable
    }

    /// How many files broke off before their end.
    pub fn broken_files(&self) -> u64 {
        self.reading.broken_files
    }
}
