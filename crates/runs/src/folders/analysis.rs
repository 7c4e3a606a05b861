//! The folder of an analysis of any games.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use assay_analysis::Analysis;
use assay_common::files::Outputs;
use assay_harness::record;

use crate::experiment::Experiment;
use crate::publish::{Completion, publish, write_analysis};
use crate::{About, Kind, tournament};

/// The folder for an analysis of any games.
pub struct AnalysisFolder<'a> {
    path: &'a Path,
    purpose: &'static str,
}

impl<'a> AnalysisFolder<'a> {
    /// Fails if the report would replace what is not ours. The report of an experiment or a tournament is an analysis
    /// of its games, and so may be made again with other options.
    pub fn claim(path: &'a Path, inputs: &[PathBuf]) -> Result<AnalysisFolder<'a>> {
        let own_games = record::games_file(path).canonicalize().ok();
        let is_own = |input: &PathBuf| {
            input.canonicalize().ok().is_some_and(|input| {
                Some(&input) == own_games.as_ref() || path.canonicalize().is_ok_and(|path| path == input)
            })
        };

        let purpose = match About::of(path).filter(|_| own_games.is_some()) {
            None => "analysis",
            Some(kind) if [Experiment::ABOUT, tournament::ABOUT].contains(&kind) && inputs.iter().all(is_own) => {
                kind.noun
            }
            Some(kind) => {
                bail!("{} has the report of its {}; choose another --out", path.display(), kind.noun)
            }
        };
        Outputs::of_result(path, purpose).check(&record::REPORT[..3])?;
        Ok(AnalysisFolder { path, purpose })
    }

    pub fn write(&self, analysis: &Analysis) -> Result<String> {
        // An analysis in a run's folder says nothing about how far that run is, so it gets no seal.
        let marker = if About::of(self.path).is_some() { Completion::None } else { Completion::Games };
        Ok(publish(self.path, marker, self.purpose, |out| write_analysis(analysis, out))?.summary)
    }
}
