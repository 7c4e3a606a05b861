//! An experiment's report: the analysis of its games, and what only the run knows.

use std::path::Path;

use anyhow::Result;
use assay_analysis::{Analysis, Options};
use assay_common::text;
use assay_harness::record::games_file;
use assay_render::{Cell, Section};
use assay_rules::{Position, Variant};

use super::Experiment;
use crate::Report;
use crate::features::Shown;
use crate::publish::write_analysis;

/// The diagrams are from the games of the screen up to this number.
const SHOWN_GAMES: u64 = 60;

/// Quiet positions from the first games, in the order of the games' numbers.
fn positions(games: &Path, variant: &'static Variant) -> Result<Vec<Position>> {
    let mut found = Vec::new();
    let mut read = 0;
    assay_pgn::each_game(std::fs::File::open(games)?, |raw, _, _| {
        let number = raw.tag(assay_pgn::tags::GAME).and_then(|number| number.parse::<u64>().ok());
        if let Some(number @ ..=SHOWN_GAMES) = number
            && let Ok(game) = raw.replay(variant, 100)
        {
            let is_quiet = |(position, m): &(Position, _)| {
                position.victim(*m).is_none() && !position.in_check() && !position.is_drafting()
            };
            found.extend(game.steps().skip(10).step_by(3).filter(is_quiet).map(|step| (number, step.0)));
            read += 1;
        }
        anyhow::Ok(read < SHOWN_GAMES)
    })?;

    found.sort_by_key(|found| found.0);
    Ok(found.into_iter().map(|found| found.1).collect())
}

impl Experiment {
    pub(super) fn write_report(&self, out: &Path) -> Result<Report> {
        let games = games_file(&self.folder.path);
        let mut options = Options::of_run(self.config.top_k.unwrap_or_default(), self.config.precision);
        options.positions = self.positions.clone();
        let mut analysis = Analysis::of(std::slice::from_ref(&games), &options, &mut |_| ())?;
        analysis.warn(self.conditions.warnings());

        let mut notes = Vec::new();
        if let Some(fit) = self.fit.get() {
            notes.push(format!(
                "Each agent's weights suit its own features. They follow from one fit to {} positions of {} games of self-play.",
                fit.positions, fit.games
            ));
            if !fit.unseen.is_empty() {
                let unseen = text::listed(&fit.unseen);
                analysis.warn(vec![format!(
                    "In that self-play neither side ever had more of {unseen}, so no weight could be fitted."
                )]);
            }
        }
        for (feature, reason) in self.config.left_out.iter().flatten() {
            notes.push(format!("{feature} is left out: in this variant {reason}."));
        }

        analysis.explain(notes, self.meanings(&games)?);
        write_analysis(&analysis, out)
    }

    fn meanings(&self, games: &Path) -> Result<Section> {
        let features = Shown::all(&self.config.selection()?, self.variant());
        let explanation = "A feature measures this for each side, and the evaluation goes by the difference. The diagrams are from the run's games.";
        let mut section = Section::new(
            "The features",
            explanation,
            &["Feature", "What it measures"],
            &features,
            usize::MAX,
            |feature| vec![Cell::text(&feature.name), Cell::text(&feature.sentence)],
        );

        let positions = if features.is_empty() { Vec::new() } else { positions(games, self.variant())? };
        for feature in &features {
            section.diagrams.extend(feature.example(&positions).map(|position| feature.diagram(position)));
        }
        Ok(section)
    }
}
