//! A tuning's results as tables and charts.

use anyhow::Result;
use assay_common::text::counted;
use assay_render::{Cell, Curve, Document, Elo, Section};
use serde_json::Value;

use super::{CouplingRow, ParameterRow, Results};
use crate::publish::elo_cells;
use crate::tuning::TuningFindings;

const MOST_COUPLINGS: usize = 30;

fn value_cell(value: &Value) -> Cell {
    Cell::number(value.as_f64(), |_| value.to_string())
}

fn parameters(results: &Results) -> Section {
    let row = |row: &ParameterRow| {
        let mut cells = vec![Cell::text(&row.name), value_cell(&row.start), value_cell(&row.found)];
        cells.push(Cell::number(row.low.as_f64(), |_| format!("{} to {}", row.low, row.high)));
        cells.extend(elo_cells(Elo { elo: row.worth, elo_low: row.worth_low, elo_high: row.worth_high }));
        cells
    };
    let explanation = "The worth is what the value gains over its start by the search's own fit, which overstates it.";
    let found = if results.recommends == "found" { "Best" } else { "Found" };
    let columns = ["Parameter", "Start", found, "As good", "Worth in Elo", "95% interval"];
    Section::new("Parameters", explanation, &columns, &results.parameters, usize::MAX, row)
}

fn couplings(results: &Results) -> Section {
    let row = |row: &CouplingRow| {
        let way = if row.synergy.elo > Some(0.0) { "up" } else { "down" };
        [Cell::text(&row.a), Cell::text(&row.b), Cell::text(way)].into_iter().chain(elo_cells(row.synergy)).collect()
    };
    let explanation =
        "The Elo is what a step up in both gains beyond a step in each. These stand under false-discovery control.";
    let columns = ["If this rises", "the best of this", "moves", "Elo", "95% interval"];
    Section::new("Pairs that move together", explanation, &columns, &results.couplings, MOST_COUPLINGS, row)
}

/// What a terminal shows.
pub(super) fn brief(results: &Results, engine: &str, conditions: &str, listings: Vec<(String, String)>) -> Document {
    let mut sections = vec![parameters(results)];
    sections.extend(Some(couplings(results)).filter(|section| !section.rows.is_empty()));
    sections.push(Section { title: "Recommended values", listings, ..Section::default() });

    Document {
        title: format!("Tuning of {} of {engine}", counted(results.parameters.len() as u64, "parameter")),
        subtitle: format!("{}, {} in the search, {conditions}", counted(results.games, "game"), results.search_games),
        warnings: results.warnings.clone(),
        sections,
        ..Document::default()
    }
}

fn chart_section(title: &'static str, explanation: &str, curves: impl Iterator<Item = Curve>) -> Result<Section> {
    let charts = curves.filter_map(|curve| curve.draw()).collect();
    Ok(Section { title, explanation: explanation.into(), charts, ..Section::default() })
}

/// Adds what only the files have.
pub(super) fn complete(document: &mut Document, results: &Results, findings: &TuningFindings) -> Result<()> {
    let curves = results.parameters.iter().zip(&findings.profiles).map(|(row, profile)| Curve {
        caption: format!("Elo by {}", row.name),
        points: profile.curve.iter().map(|(value, elo)| [*value, elo.elo(), elo.margin()]).collect(),
        marks: [("start", &row.start), ("found", &row.found)]
            .map(|(label, at)| (label, at.as_f64().unwrap_or(0.0)))
            .into(),
        ..Curve::default()
    });
    let explanation =
        "Each value's Elo against the one that was found, with its 95% band, over the range that was played.";
    document.sections.push(chart_section("Curves", explanation, curves)?);

    let moved = results.parameters.iter().enumerate().filter(|(_, row)| row.found != row.start);
    let paths = moved.map(|(place, row)| Curve {
        caption: format!("{} by games played", row.name),
        points: results.path.iter().map(|step| [step.games as f64, step.values[place], 0.0]).collect(),
        ..Curve::default()
    });
    let explanation =
        "The best value after each round, for the parameters that moved. One that still drifts needs more games.";
    document.sections.push(chart_section("The path of the search", explanation, paths)?);

    document.sections.extend(assay_analysis::match_sections(&[], &results.faults));
    Ok(())
}
