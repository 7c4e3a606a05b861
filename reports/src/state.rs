//! How a run stands. That follows from its lock, its plan and its games, and never from the times of files.

use std::path::Path;

use anyhow::Result;
use assay_harness::Catalogue;
use assay_harness::lab::{self, Seal, Stored};

use crate::{Kind, StoredRun};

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

/// The findings of a plan whose folder has all its games.
pub(crate) fn findings<P: Stored>(plan: &P) -> Result<Option<P::Findings>> {
    lab::survey(plan, &plan.job().folder.read()?)
}

pub fn state(folder: &Path, catalogue: &Catalogue) -> State {
    if lab::is_playing(folder) {
        return State::Playing;
    }

    let kind = Kind::of(folder);
    let has_report = ["report.html", "gate.json"].iter().any(|file| folder.join(file).is_file());
    let holds = Seal::read(folder).map(|seal| seal.holds(folder, kind.map(|(_, file)| file)));
    if has_report && holds == Some(true) {
        return State::Complete;
    }

    // Without a seal, a report is one of an earlier version, which wrote it only once all games were there.
    let is_reported = has_report && holds.is_none();
    let is_whole = |kind| StoredRun { kind, folder, catalogue }.outlook().map(|(outlook, _)| outlook.is_whole);
    match kind.map_or(Ok(true), |(kind, _)| is_whole(kind)) {
        Ok(true) | Err(_) if is_reported => State::Complete,
        Ok(true) => State::ReportOutOfDate,
        Ok(false) | Err(_) => State::Stopped,
    }
}

/// What a folder's report is about.
pub fn title(folder: &Path) -> Option<String> {
    Seal::read(folder).map(|seal| seal.title).or_else(|| assay_analysis::report::stored_title(folder))
}
