//! Reporting on a folder.

use std::path::{Path, PathBuf};

use anyhow::Result;
use assay_analysis::report::{Cell, Elo, Section};
use assay_analysis::{Analysis, FeatureProbe, Options};
use assay_harness::lab::{self, Record, Seal, Stored};
use assay_harness::{Experiment, Tournament};

use crate::Kind;

/// The version of `results.json`.
pub(crate) const FORMAT: u32 = 1;

/// An estimate and its interval, to a tenth of an Elo.
pub(crate) fn elo_cells(Elo { elo, elo_low, elo_high }: Elo) -> [Cell; 2] {
    let signed = |elo: f64| format!("{:+.1}", (10.0 * elo).round() / 10.0 + 0.0);
    [
        Cell::number(elo, signed),
        Cell::number(elo_low, |low| format!("{} to {}", signed(low), signed(elo_high.unwrap_or(low)))),
    ]
}

/// A report that has been written.
pub struct Written {
    pub(crate) title: String,
    /// For a terminal.
    pub(crate) summary: String,
}

/// A plan whose findings make a report.
pub trait Reported: Stored {
    /// Writes the report's files into the plan's folder.
    fn write(&self, findings: Self::Findings) -> Result<Written>;

    /// Tables of what its games show before it has all of them.
    fn so_far(&self, _record: &Record) -> Vec<Section> {
        Vec::new()
    }
}

/// The one way in which a folder gets its report: under its lock, and then sealed as being on these games. Gives the
/// text for a terminal.
fn publish(folder: &Path, settings: Option<&str>, write: impl FnOnce() -> Result<Written>) -> Result<String> {
    let _lock = assay_files::Lock::of_folder(folder)?;
    let Written { title, summary } = write()?;
    // Someone else's analysis in a run's folder says nothing about that run.
    if Kind::of(folder).map(|(_, file)| file) == settings {
        Seal::write(folder, settings, title)?;
    }
    Ok(format!("{}\n\nThe full report: {}", summary.trim_end(), folder.join("report.html").display()))
}

fn write_analysis(analysis: &Analysis, folder: &Path) -> Result<Written> {
    analysis.write(folder)?;
    Ok(Written { title: analysis.title(), summary: analysis.summary() })
}

fn analyse_own_games(folder: &Path, options: &Options) -> Result<Analysis> {
    let games: [PathBuf; 1] = [lab::games_file(folder)];
    Analysis::of(&games, options, &mut |_| ())
}

/// Reports on a plan that has come to its end.
pub fn report<P: Reported>(plan: &P, findings: P::Findings) -> Result<String> {
    let folder = plan.job().folder;
    publish(&folder.path, Some(folder.manifest.file), || plan.write(findings))
}

fn write_experiment(experiment: &Experiment, positions: Option<FeatureProbe>) -> Result<Written> {
    let mut options = Options::of_run(experiment.top_k(), experiment.precision());
    options.positions = positions;
    let mut analysis = analyse_own_games(experiment.folder(), &options)?;
    analysis.warn(lab::Plan::conditions(experiment).warnings());
    write_analysis(&analysis, experiment.folder())
}

impl Reported for Experiment {
    fn write(&self, (): ()) -> Result<Written> {
        write_experiment(self, None)
    }
}

/// Like [`report`], with a fit on the games' positions if there is a probe.
pub fn report_experiment(experiment: &Experiment, positions: Option<FeatureProbe>) -> Result<String> {
    publish(experiment.folder(), Some(Experiment::CONFIG), || write_experiment(experiment, positions))
}

pub fn report_tournament(folder: &Path) -> Result<String> {
    publish(folder, Some(Tournament::CONFIG), || {
        write_analysis(&analyse_own_games(folder, &Options::default())?, folder)
    })
}

/// Writes an analysis of any games into a folder.
pub fn report_games(analysis: &Analysis, folder: &Path) -> Result<String> {
    publish(folder, None, || write_analysis(analysis, folder))
}
