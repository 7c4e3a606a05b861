//! From any PGN to one model of its results, and from that model to Markdown, HTML, JSON and CSV.

mod atlas;
mod compare;
mod findings;
mod matches;
mod model;
mod options;
mod read;
mod report;
mod stored;

use std::path::{Path, PathBuf};

use anyhow::Result;
pub use atlas::{AtlasRuns, atlas};
pub use compare::compare;
pub use matches::{Fault, MatchDetails, sections as match_sections};
pub use options::{FeatureProbe, Filters, Options, Probe};
pub use read::EXTENSIONS as PGN_EXTENSIONS;
pub use stored::{has_effects, stored_title};

/// The results of some PGN: a report for each variant in it, the most played first.
pub struct Analysis {
    reports: Vec<model::Report>,
    reading: model::Reading,
}

impl Analysis {
    /// Reads files, folders and `-` for standard input. `progress` hears how many games have been read.
    pub fn of(inputs: &[PathBuf], options: &Options, progress: &mut (dyn FnMut(u64) + Send)) -> Result<Analysis> {
        Analysis::of_tallies(read::read(inputs, options, false, progress)?, options)
    }

    /// Reads one file, and names it in the reports without its folder.
    pub fn of_upload(file: &Path, options: &Options) -> Result<Analysis> {
        Analysis::of_tallies(read::read(&[file.into()], options, true, &mut |_| ())?, options)
    }

    fn of_tallies((tallies, reading): (Vec<read::Tally>, model::Reading), options: &Options) -> Result<Analysis> {
        findings::check_anchors(&tallies, options)?;
        let mut reports: Vec<_> = tallies.into_iter().map(|tally| findings::report(tally, &reading, options)).collect();
        if let [report] = &mut reports[..] {
            findings::look_into_match(report, &reading, options)?;
        }
        Ok(Analysis { reports, reading })
    }

    /// Writes the reports into a folder. Several variants get a subfolder each.
    pub fn write(&self, folder: &Path) -> Result<()> {
        report::write(&self.reports, &self.reading, folder)
    }

    /// What was analysed, in a line.
    pub fn title(&self) -> String {
        match &self.reports[..] {
            [only] => report::title(only),
            all => format!("Results by variant: {} games", all.iter().map(|report| report.games).sum::<u64>()),
        }
    }

    /// Adds warnings that the games themselves do not show.
    pub fn warn(&mut self, warnings: Vec<String>) {
        for report in self.reports.iter_mut() {
            report.warnings.extend(warnings.iter().cloned());
        }
    }

    /// Adds what only the run knows to the full report: notes, and a section after the effects.
    pub fn explain(&mut self, notes: Vec<String>, section: assay_render::Section) {
        if let [report] = &mut self.reports[..] {
            report.notes.extend(notes);
            report.explanation = Some(section);
        }
    }

    /// Adds how the match that played these games stands, with the verdict of any test.
    pub fn set_match(&mut self, standing: serde_json::Value, verdict: Option<String>) {
        if let [report] = &mut self.reports[..] {
            report.duel = Some(standing);
            report.conclusions.splice(..0, verdict);
        }
    }

    /// The findings, for a terminal.
    pub fn summary(&self) -> String {
        self.reports.iter().map(report::terminal).collect::<Vec<_>>().join("\n")
    }

    /// The effects and the top of the leaderboard, as a part of a page.
    pub fn standings_html(&self) -> Result<String> {
        self.reports.iter().map(report::standings).collect()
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
