//! Putting a report into its folder.

use std::path::Path;

use anyhow::Result;
use assay_analysis::Analysis;
use assay_common::files::{Lock, Outputs};
use assay_harness::record::CompletionMarker;
use assay_render::{Cell, Document, Elo};
use serde::Serialize;

/// The version of `results.json`.
pub(crate) const FORMAT: u32 = 1;
/// A file in these folders from an earlier report would pass for a finding of the latest.
pub(crate) const EXPORTS: [&str; 2] = ["values", "balanced"];

/// An estimate and its interval, to a tenth of an Elo.
pub(crate) fn elo_cells(Elo { elo, elo_low, elo_high }: Elo) -> [Cell; 2] {
    let signed = |elo: f64| format!("{:+.1}", (10.0 * elo).round() / 10.0 + 0.0);
    [
        Cell::number(elo, signed),
        Cell::number(elo_low, |low| format!("{} to {}", signed(low), signed(elo_high.unwrap_or(low)))),
    ]
}

/// A report that has been written.
#[derive(Default)]
pub struct Report {
    title: String,
    /// For a terminal.
    pub summary: String,
    /// Whether the run found a patch wanting.
    pub is_failure: bool,
}

impl Report {
    /// Writes `results.json` and the document. A terminal gets the document as it is before `complete` adds to it.
    pub(crate) fn write(
        out: &Path,
        results: &impl Serialize,
        mut document: Document,
        complete: impl FnOnce(&mut Document) -> Result<()>,
    ) -> Result<Report> {
        let summary = assay_render::terminal(&document);
        complete(&mut document)?;

        assay_render::write_document(&document, out, "report")?;
        assay_render::write_json(&out.join("results.json"), results)?;
        std::fs::create_dir_all(out.join("csv"))?;
        Ok(Report { title: format!("{}: {}", document.title, document.subtitle), summary, is_failure: false })
    }
}

pub(crate) fn write_analysis(analysis: &Analysis, out: &Path) -> Result<Report> {
    analysis.write(out)?;
    Ok(Report { title: analysis.title(), summary: analysis.summary(), is_failure: false })
}

/// What a report is marked as being up to date with.
pub(crate) enum Completion {
    None,
    Games,
    /// The games, and the settings in the file of this name.
    Run(&'static str),
}

/// The one way in which a folder gets its report: under its lock and the rule for outputs. `purpose` is the noun of its
/// kind of run.
pub(crate) fn publish(
    folder: &Path,
    completion: Completion,
    purpose: &str,
    write: impl FnOnce(&Path) -> Result<Report>,
) -> Result<Report> {
    let _lock = Lock::of_folder(folder)?;
    let outputs = Outputs::of_result(folder, purpose);
    let report = outputs.publish(&EXPORTS, write)?;

    if !matches!(completion, Completion::None) {
        let settings = if let Completion::Run(file) = completion { Some(file) } else { None };
        CompletionMarker::write(folder, settings, report.title.clone())?;
        outputs.adopt(&[CompletionMarker::FILE])?;
    }
    let summary = format!("{}\n\nThe full report: {}", report.summary.trim_end(), folder.join("report.html").display());
    Ok(Report { summary, ..report })
}
