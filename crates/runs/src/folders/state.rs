//! How a run stands. That follows from its lock, its plan and its games, and never from the times of files.

use std::path::Path;

use assay_harness::record::{self, CompletionMarker};

use crate::{About, Site};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// Some process has the lock on its games.
    Playing,
    /// Its plan lacks games.
    Stopped,
    /// It has all its games, and no report on them.
    ReportOutOfDate,
    Complete,
}

pub fn state(folder: &Path, site: Site) -> State {
    if record::is_playing(folder) {
        return State::Playing;
    }

    let kind = About::of(folder);
    let has_report = ["report.html", "gate.json", crate::guide::PAGE].iter().any(|file| folder.join(file).is_file());
    let holds = CompletionMarker::read(folder).map(|marker| marker.holds(folder, kind.map(|kind| kind.settings)));
    if has_report && holds == Some(true) {
        return State::Complete;
    }

    // Without a seal, a report is one of an earlier version, which wrote it only once all games were there.
    let is_reported = has_report && holds.is_none();
    let is_whole = |kind: About| anyhow::Ok(kind.read(folder, site)?.outlook()?.0.is_whole);
    match kind.map_or(Ok(true), is_whole) {
        Ok(true) | Err(_) if is_reported => State::Complete,
        Ok(true) => State::ReportOutOfDate,
        Ok(false) | Err(_) => State::Stopped,
    }
}

/// What a folder's report is about.
pub fn title(folder: &Path) -> Option<String> {
    CompletionMarker::read(folder).map(|marker| marker.title).or_else(|| assay_analysis::stored_title(folder))
}
