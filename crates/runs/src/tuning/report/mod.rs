//! The report on a tuning.

mod document;
mod words;

use std::path::Path;

use anyhow::{Context, Result};
use assay_analysis::Fault;
use assay_common::{files, text};
use assay_harness::plan::Plan;
use assay_harness::record;
use assay_render::{self as report, Elo};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::adjudicated::Adjudicated;
use crate::publish::FORMAT;
use crate::tuning::{Tuning, TuningFindings};
use crate::{Report, Run};

#[derive(Default, Serialize)]
struct ParameterRow {
    name: String,
    start: Value,
    /// What is recommended: `found`, or `start` if the confirmation does not bear that out.
    best: Value,
    /// The ends of the values that the games cannot tell from the best.
    low: Value,
    high: Value,
    found: Value,
    /// What `found` gains over `start` by the search's own fit, in Elo.
    worth: Option<f64>,
    worth_low: Option<f64>,
    worth_high: Option<f64>,
    matters: bool,
    min: Value,
    max: Value,
}

#[derive(Default, Serialize)]
struct CouplingRow {
    a: String,
    b: String,
    /// What raising both by a step gains beyond raising each.
    #[serde(flatten)]
    synergy: Elo,
}

#[derive(Serialize)]
struct CrashRow {
    name: String,
    value: Value,
    /// `above` or `below`: the side of it that is avoided too.
    side: &'static str,
}

#[derive(Serialize)]
struct PathRow {
    games: u64,
    values: Vec<f64>,
}

#[derive(Serialize)]
struct Results {
    format: u32,
    games: u64,
    #[serde(flatten)]
    endings: Adjudicated,
    warnings: Vec<String>,
    method: &'static str,
    search_games: u64,
    final_games: u64,
    /// `found` or `start`.
    recommends: &'static str,
    /// Of the found values over the start, on fresh games.
    gain: Elo,
    parameters: Vec<ParameterRow>,
    couplings: Vec<CouplingRow>,
    crashes: Vec<CrashRow>,
    path: Vec<PathRow>,
    faults: Vec<Fault>,
}

fn recommended(tuning: &Tuning, findings: &TuningFindings) -> Vec<f64> {
    if findings.is_recommended() { findings.found.clone() } else { tuning.start() }
}

fn parameter_rows(tuning: &Tuning, findings: &TuningFindings) -> Vec<ParameterRow> {
    let row = |(place, best): (usize, f64)| {
        let parameter = &tuning.parameters()[place];
        let profile = &findings.profiles[place];
        // The start against itself is no measurement, and has no interval.
        let has_moved = findings.found[place] != parameter.dimension.start;
        let worth = if has_moved { Elo::from(Some(profile.worth)) } else { Elo { elo: Some(0.0), ..Elo::default() } };
        ParameterRow {
            name: parameter.name.clone(),
            start: parameter.json(parameter.dimension.start),
            best: parameter.json(best),
            low: parameter.json(profile.as_good[0].min(best)),
            high: parameter.json(profile.as_good[1].max(best)),
            found: parameter.json(findings.found[place]),
            worth: worth.elo,
            worth_low: worth.elo_low,
            worth_high: worth.elo_high,
            matters: profile.matters,
            min: parameter.json(parameter.dimension.min),
            max: parameter.json(parameter.dimension.max),
        }
    };
    recommended(tuning, findings).into_iter().enumerate().map(row).collect()
}

fn results(tuning: &Tuning, findings: &TuningFindings) -> Result<Results> {
    let parameters = tuning.parameters();
    let couplings = findings.couplings.iter().map(|coupling| {
        let [a, b] = coupling.dimensions.map(|place| parameters[place].name.clone());
        CouplingRow { a, b, synergy: Some(coupling.synergy).into() }
    });
    let crashes = findings.barriers.iter().map(|barrier| CrashRow {
        name: parameters[barrier.dimension].name.clone(),
        value: parameters[barrier.dimension].json(barrier.value),
        side: if barrier.is_above { "above" } else { "below" },
    });

    Ok(Results {
        format: FORMAT,
        games: findings.search_games + findings.final_games,
        endings: Adjudicated::of(tuning)?,
        warnings: words::warnings(tuning, findings),
        method: if tuning.is_spsa() { "spsa" } else { "model" },
        search_games: findings.search_games,
        final_games: findings.final_games,
        recommends: if findings.is_recommended() { "found" } else { "start" },
        gain: findings.gain().into(),
        parameters: parameter_rows(tuning, findings),
        couplings: couplings.collect(),
        crashes: crashes.collect(),
        path: findings.path.iter().cloned().map(|(games, values)| PathRow { games, values }).collect(),
        faults: Fault::read(&record::games_file(tuning.path()))?,
    })
}

/// The recommended values in each form that a user may paste: its caption, its file and its text.
fn pastes(tuning: &Tuning, findings: &TuningFindings) -> Result<[(String, &'static str, String); 3]> {
    let values = recommended(tuning, findings);
    let all = || tuning.parameters().iter().zip(values.iter().copied());
    let flags: Vec<String> = all().map(|(parameter, value)| format!("option.{}={value}", parameter.name)).collect();
    let flags = text::shell_line(flags.iter().map(String::as_str)).context("a name has a null character")?;
    let object: Map<String, Value> =
        all().map(|(parameter, value)| (parameter.name.clone(), parameter.json(value))).collect();

    let listing = tuning.listing();
    let [flags_file, listing_file, json_file] = Tuning::BEST_FILES;
    Ok([
        ("As flags".into(), flags_file, flags + "\n"),
        (format!("For {}", listing.name()), listing_file, listing.write(tuning.parameters(), &values)?),
        ("As JSON".into(), json_file, serde_json::to_string(&object)? + "\n"),
    ])
}

pub(super) fn write(tuning: &Tuning, findings: TuningFindings, out: &Path) -> Result<Report> {
    let results = results(tuning, &findings)?;
    let mut listings = Vec::new();
    for (caption, file, text) in pastes(tuning, &findings)? {
        files::write_file(&out.join(file), &text)?;
        listings.push((format!("{caption} ({file})"), text));
    }

    let mut document = document::brief(&results, tuning.engine_name(), &tuning.conditions().describe(), listings);
    document.conclusions = words::conclusions(&results, &findings);
    let written = Report::write(out, &results, document, |document| document::complete(document, &results, &findings))?;

    report::write_table(&out.join("csv/parameters.csv"), &results.parameters)?;
    report::write_table(&out.join("csv/couplings.csv"), &results.couplings)?;
    Ok(written)
}
