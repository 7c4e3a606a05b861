//! What a tuning's figures mean, and what could make them false.

use assay_common::text::{counted, listed};
use assay_harness::plan::Plan;

use super::{ParameterRow, Results};
use crate::tuning::{Tuning, TuningFindings};

/// Losses on time are worth a warning from this share of the games on.
const MANY_TIME_LOSSES: f64 = 0.02;
/// The most names in one sentence.
const MOST_NAMED: usize = 8;

pub(super) fn warnings(tuning: &Tuning, findings: &TuningFindings) -> Vec<String> {
    let mut warnings = tuning.conditions().warnings();
    warnings.extend(findings.barriers.iter().map(|barrier| tuning.describe_barrier(barrier) + "."));
    if findings.crashed_pairs > 0 {
        let pairs = counted(findings.crashed_pairs, "pair");
        warnings.push(format!("The engine crashed in {pairs} of games of the search, and those are not scored."));
    }
    if findings.time_losses as f64 > MANY_TIME_LOSSES * findings.search_games as f64 {
        let games = counted(findings.time_losses, "game");
        warnings.push(format!("{games} of the search ended on time, so the values are tuned against that as well."));
    }

    for (values, crashes) in ["found", "starting"].into_iter().zip(findings.final_crashes) {
        if crashes > 0 {
            let pairs = counted(crashes, "pair");
            warnings.push(format!(
                "The {values} values crashed the engine in {pairs} of the confirmation, which are not scored."
            ));
        }
    }
    if findings.final_games == 0 && !findings.is_start {
        warnings.push("The values are not confirmed, and may be worse than the start; --final-games does that.".into());
    }
    let names = ["The engine with the found values", "The engine at its start"];
    warnings.extend(findings.confirmation.warnings(names, "use a larger book, or the built-in one"));
    warnings
}

fn some_names(results: &Results, is_so: impl Fn(&ParameterRow) -> bool) -> Option<String> {
    let mut names: Vec<String> =
        results.parameters.iter().filter(|row| is_so(row)).map(|row| row.name.clone()).collect();
    if names.len() > MOST_NAMED {
        let more = names.split_off(MOST_NAMED - 1).len();
        names.push(format!("{more} more"));
    }
    (!names.is_empty()).then(|| listed(&names))
}

pub(super) fn conclusions(results: &Results, findings: &TuningFindings) -> Vec<String> {
    let measured = format!("{} Elo against the start in {} fresh games", results.gain, results.final_games);
    let mut conclusions = vec![match findings.gain() {
        _ if findings.is_start => "The search found nothing better than the start, which is recommended.".into(),
        _ if findings.final_crashes[0] > 0 && !findings.is_recommended() => {
            "The values that were found crash the engine, so the start is recommended.".into()
        }
        None if !findings.is_recommended() => "No game confirmed the values, so the start is recommended.".into(),
        None => "These are the search's best values.".into(),
        Some(_) if !findings.is_recommended() => format!(
            "The games do not prove that the values that were found are better than the start: {measured}. \
             The start is recommended. More --games or --final-games extend the run."
        ),
        Some(_) => format!("The best values gain {measured}."),
    }];

    let idle = some_names(results, |row| !row.matters);
    conclusions.extend(idle.map(|names| format!("These games show no clear effect of {names}.")));
    let unmoved = some_names(results, |row| row.found == row.start);
    conclusions.extend(unmoved.map(|names| {
        format!("The search found no better value of {names}, so there is no worth to measure, and no interval.")
    }));
    let at_edge = some_names(results, |row| {
        row.matters && row.found != row.start && (row.found == row.min || row.found == row.max)
    });
    conclusions.extend(at_edge.map(|names| format!("The search ended at the edge of the range of {names}.")));
    conclusions.push(results.endings.sentence());
    conclusions
}
