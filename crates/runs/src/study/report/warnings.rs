//! What could make a study's figures false, and why some are missing.

use assay_common::text::{counted, listed};
use assay_harness::plan::Plan;
use assay_pgn::tags;

use super::units;
use crate::study::{FIGURES, Level, PieceValues, Study, Unit, VariantFindings};

/// More games than this share that are cut off bend the figures.
const MOST_CUT_OFF: f64 = 0.05;
/// A value needs a unit whose worth is so many times its margin.
const CLEAR: f64 = 2.0;
/// Nobody is advised to play more times as many games.
const MOST_TIMES: f64 = 100.0;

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

/// Why no value is in units, and what would change that.
fn unclear_unit(unit: &str, values: &PieceValues) -> String {
    let Some(elo) = values.pieces[0].elo else {
        return format!("the games do not tell the {unit} from the other pieces; raise --piece-games");
    };

    let worth = format!("{:+.0} ± {:.0} Elo", elo.elo(), elo.margin());
    let times = (CLEAR * elo.margin() / elo.elo()).powi(2);
    if elo.elo() < -elo.margin() {
        format!("each {unit} is a burden ({worth}), so the pieces' worths are given in Elo alone")
    } else if elo.elo() > 0.0 && times < MOST_TIMES {
        let games = (1.5 * times * values.games() as f64 / 100.0).ceil() * 100.0;
        format!("the {unit}'s worth ({worth}) is too unsure to measure the others by; try --piece-games {games}")
    } else {
        format!("the games show no worth of the {unit} ({worth}), so the pieces' worths are given in Elo alone")
    }
}

fn of_values(findings: &VariantFindings, values: &PieceValues) -> Vec<String> {
    let noun = |kind| findings.variant.piece(kind).noun();
    let mut warnings = Vec::new();
    if values.pieces[0].value.is_none() {
        warnings.push(unclear_unit(&noun(values.pieces[0].kind), values));
    }

    let unseen =
        Vec::from_iter(values.pieces[1..].iter().filter(|piece| piece.elo.is_none()).map(|piece| noun(piece.kind)));
    if !unseen.is_empty() {
        warnings.push(format!("the armies never differed in the {} alone; raise --piece-games", listed(&unseen)));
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
            if let Err(reason) = (figure.measure)(findings.strongest()) {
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
