//! What could make a study's figures false, and why some are missing.

use assay_common::text::{counted, listed};
use assay_harness::plan::Plan;
use assay_pgn::tags;

use super::units;
use crate::study::{FIGURES, Level, Phase, PieceValues, Study, Unit, VariantFindings};

/// More games than this share that are cut off bend the figures.
const MOST_CUT_OFF: f64 = 0.05;

fn of_level(level: &Level) -> Vec<String> {
    let mut warnings = Vec::new();
    if level.forfeits > 0 {
        let games = counted(level.forfeits, "game");
        warnings.push(format!("a fault of the engine decided {games}, and the figures leave that out"));
    }
    if let Some(share) = level.ending_share(tags::CUT_OFF).filter(|share| share.value > MOST_CUT_OFF) {
        let share = units::value(Unit::Share, share);
        warnings.push(format!("{share} of the games were cut off as draws; raise --max-plies"));
    }
    if 2 * level.openings() < level.games() {
        let openings = counted(level.openings(), "different opening");
        warnings.push(format!(
            "the games had only {openings}, and the intervals allow for that; raise --opening-plies, or give a larger book"
        ));
    }
    warnings
}

fn of_values(findings: &VariantFindings, values: &PieceValues) -> Vec<String> {
    let mut warnings = Vec::new();
    for phase in &values.phases {
        let when =
            if phase.phase == Phase::Middlegame { String::new() } else { format!(" ({})", phase.phase.as_str()) };
        if phase.unit.is_none() && !findings.variant.pieces_are_a_burden() {
            warnings.push(format!("no piece has a clear worth{when}, so the values are in Elo; raise --piece-games"));
        }

        let unseen = phase.pieces.iter().filter(|piece| piece.elo.is_none());
        let unseen = Vec::from_iter(unseen.map(|piece| findings.variant.piece(piece.kind).noun));
        if !unseen.is_empty() {
            warnings
                .push(format!("the armies never differed in the {} alone{when}; raise --piece-games", listed(&unseen)));
        }
    }

    if !values.is_settled {
        warnings.push(
            "the values have not settled: they differ from those that the engine played with; \
             study the rule file in values/ to go on from them"
                .into(),
        );
    }
    warnings
}

pub(super) fn warnings(study: &Study, all: &[VariantFindings]) -> Vec<String> {
    let mut warnings = study.conditions().warnings();
    for findings in all {
        let label = &findings.label;
        for level in &findings.levels {
            warnings
                .extend(of_level(level).iter().map(|warning| format!("In {label} at {}, {warning}.", level.strength)));
        }

        let of_pieces = findings.values.iter().flat_map(|values| of_values(findings, values));
        warnings.extend(of_pieces.map(|warning| format!("In {label}, {warning}.")));
    }

    for figure in &FIGURES {
        let mut lacking = std::collections::BTreeMap::<&str, Vec<&str>>::new();
        for findings in all {
            if let Err(reason) = (figure.measure)(findings.strongest_for(figure)) {
                lacking.entry(reason).or_default().push(&findings.label);
            }
        }
        let sentence = |(reason, labels): (&str, Vec<&str>)| {
            format!("In {}, {} is not determined: {reason}.", listed(&labels), figure.noun)
        };
        warnings.extend(lacking.into_iter().map(sentence));
    }
    warnings
}
