//! Reporting on a folder.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use assay_analysis::report::{Cell, Elo, Section};
use assay_analysis::{Analysis, FeatureProbe, Options};
use assay_files::Outputs;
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
    /// Writes the report's files into `out`, from where they go into the plan's folder.
    fn write(&self, findings: Self::Findings, out: &Path) -> Result<Written>;

    /// Tables of what its games show before it has all of them.
    fn so_far(&self, _record: &Record) -> Vec<Section> {
        Vec::new()
    }
}

/// The one way in which a folder gets its report: under its lock and the rule for outputs, and then sealed as being on
/// these games. `purpose` is the noun of its kind of run. Gives the text for a terminal.
fn publish(
    folder: &Path,
    settings: Option<&str>,
    purpose: &str,
    write: impl FnOnce(&Path) -> Result<Written>,
) -> Result<String> {
    let _lock = assay_files::Lock::of_folder(folder)?;
    let outputs = Outputs::of_result(folder, purpose);
    let Written { title, summary } = outputs.publish(&crate::study::EXPORTS, write)?;

    // An analysis in a run's folder says nothing about how far that run is.
    if Kind::of(folder).map(|(_, file)| file) == settings {
        Seal::write(folder, settings, title)?;
        outputs.adopt(&[Seal::FILE])?;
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
    publish(&folder.path, Some(folder.manifest.file), folder.manifest.noun, |out| plan.write(findings, out))
}

fn write_experiment(experiment: &Experiment, positions: Option<FeatureProbe>, out: &Path) -> Result<Written> {
    let mut options = Options::of_run(experiment.top_k(), experiment.precision());
    options.positions = positions;
    let mut analysis = analyse_own_games(experiment.folder(), &options)?;
    analysis.warn(lab::Plan::conditions(experiment).warnings());
    write_analysis(&analysis, out)
}

impl Reported for Experiment {
    fn write(&self, (): (), out: &Path) -> Result<Written> {
        write_experiment(self, None, out)
    }
}

/// Like [`report`], with a fit on the games' positions if there is a probe.
pub fn report_experiment(experiment: &Experiment, positions: Option<FeatureProbe>) -> Result<String> {
    publish(experiment.folder(), Some(Experiment::CONFIG), Kind::Experiment.traits().noun, |out| {
        write_experiment(experiment, positions, out)
    })
}

pub fn report_tournament(folder: &Path) -> Result<String> {
    publish(folder, Some(Tournament::CONFIG), Kind::Tournament.traits().noun, |out| {
        write_analysis(&analyse_own_games(folder, &Options::default())?, out)
    })
}

/// The folder for an analysis of any games.
pub struct AnalysisFolder<'a> {
    path: &'a Path,
    purpose: &'static str,
}

impl<'a> AnalysisFolder<'a> {
    /// Fails if the report would replace what is not ours. The report of an experiment or a tournament is an analysis
    /// of its games, and so may be made again with other options.
    pub fn claim(path: &'a Path, inputs: &[PathBuf]) -> Result<AnalysisFolder<'a>> {
        let own_games = lab::games_file(path).canonicalize().ok();
        let is_own = |input: &PathBuf| {
            input.canonicalize().ok().is_some_and(|input| {
                Some(&input) == own_games.as_ref() || path.canonicalize().is_ok_and(|path| path == input)
            })
        };

        let purpose = match Kind::of(path).filter(|_| own_games.is_some()) {
            None => "analysis",
            Some((kind @ (Kind::Experiment | Kind::Tournament), _)) if inputs.iter().all(is_own) => kind.traits().noun,
            Some((kind, _)) => {
                bail!("{} has the report of its {}; choose another --out", path.display(), kind.traits().noun)
            }
        };
        Outputs::of_result(path, purpose).check(&lab::REPORT[..3])?;
        Ok(AnalysisFolder { path, purpose })
    }

    pub fn write(&self, analysis: &Analysis) -> Result<String> {
        publish(self.path, None, self.purpose, |out| write_analysis(analysis, out))
    }
}
