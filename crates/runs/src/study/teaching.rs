//! Before its games, a study has our engine learn the variants for which it has no network.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use assay_common::files;
use assay_engine::{Definitions, Weights, plays_well};
use assay_harness::plan::{Listener, RunEvent};
use assay_harness::runner::{Session, every_core};

use super::{Study, Subject};
use crate::learning::{Course, Learning, News};

pub(super) const FOLDER: &str = "taught";
/// The share of the budget that this takes.
pub(super) const SHARE: f64 = 0.25;
/// Less time than these minutes teaches nothing.
pub(super) const LEAST_LESSON: f64 = 1.0;

pub(super) fn lesson_minutes(budget: f64, pupils: usize) -> f64 {
    SHARE * budget / pupils as f64
}

impl Study {
    /// The weights that a variant is played with, if it is taught.
    pub(super) fn taught_weights(&self, subject: &Subject) -> Option<PathBuf> {
        let role = if subject.is_parent { "-parent" } else { "" };
        let file = self.folder.path.join(FOLDER).join(format!("{}{role}.toml", subject.variant.name()));
        (self.config.teaches == Some(true) && !plays_well(subject.variant))
            .then(|| std::path::absolute(&file).unwrap_or(file))
    }

    pub(super) fn teach(&self, session: &Session, listener: &mut Listener) -> Result<()> {
        let pupils =
            Vec::from_iter(self.subjects.iter().filter_map(|subject| Some((subject, self.taught_weights(subject)?))));
        for (subject, file) in pupils.iter().filter(|(_, file)| !file.exists()) {
            self.folder.claim(self.conditions.variant)?;
            self.folder.outputs().adopt(&[FOLDER])?;
            std::fs::create_dir_all(self.folder.path.join(FOLDER))?;

            let minutes = lesson_minutes(self.config.minutes.unwrap_or_default(), pupils.len());
            listener(RunEvent::Step(format!("Learning {} for about {minutes:.0} min", subject.label)));
            let learning = Learning {
                engine: self.own_engine.clone(),
                variant: subject.variant,
                course: Course::Timed(Duration::from_secs_f64(60.0 * minutes)),
                defined: Definitions::default(),
                seed: self.conditions.openings.seed(),
                workers: session.workers.unwrap_or_else(every_core),
                cluster: None,
                stop: session.stop.clone(),
            };

            // The games go by a copy, which no later lesson changes.
            let best = file.with_extension("best.toml");
            let learned = learning.run(&best, &mut |news| match news {
                News::Progress { stage, unit: "games", done, total } => {
                    listener(RunEvent::Progress { stage, done, total })
                }
                News::Progress { .. } => {}
                News::Remark(remark) => listener(RunEvent::Step(remark)),
            })?;
            let weights =
                if learned.gain.is_some() { Weights::load(&best)? } else { Weights::built_in(subject.variant) };
            files::write_file(file, weights.to_toml())?;
        }
        Ok(())
    }
}
