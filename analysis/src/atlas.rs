//! The report on an atlas, from the results of its runs.

use std::path::{Path, PathBuf};

use anyhow::Result;
use assay_rules::text;
use serde::Serialize;

use crate::model::{FORMAT, Finding, Worth};
use crate::render::document::{Cell, Document, Section, signed};
use crate::render::{self, charts, data, plain};
use crate::stored::{Stored, StoredStanding};

const ROWS_PER_VARIANT: usize = 3;
const PIECES: [&str; 4] = ["knight", "bishop", "rook", "queen"];

/// The folders of an atlas's runs.
#[derive(Default)]
pub struct AtlasRuns {
    /// Each variant's, by rising depth.
    pub effects: Vec<PathBuf>,
    /// One of the deepest, again on another seed.
    pub repeat: Option<PathBuf>,
    pub pieces: Vec<PathBuf>,
}

#[derive(Default, Serialize)]
struct Effect {
    variant: String,
    limits: String,
    feature: String,
    #[serde(flatten)]
    finding: Finding,
}

/// A variant's shallowest and deepest run.
type Ends<'a> = [&'a Stored; 2];

fn with_margin(finding: Finding) -> Cell {
    let margin = finding.elo.parts().map_or(0.0, |parts| parts.1);
    Cell::number(finding.elo.elo, |elo| format!("{} ± {margin:.0}", signed(elo)))
}

/// The grid of features by variants, and its picture as a file of its own.
fn grid(ends: &[Ends]) -> Result<(Section, Option<String>)> {
    let runs: Vec<&Stored> = ends.iter().map(|ends| ends[1]).collect();
    let mut features = Stored::features(&runs);
    let effects = |feature: &str| Vec::from_iter(runs.iter().filter_map(|run| run.effect(feature)?.elo.elo));
    features.sort_by_cached_key(|feature| {
        (2 * effects(feature).len() <= runs.len(), -effects(feature).iter().sum::<f64>() as i64)
    });
    let (names, variants): (Vec<String>, Vec<&str>) =
        (features.iter().map(|&name| name.into()).collect(), runs.iter().map(|run| run.variant()).collect());
    let explanation = format!("The Elo that each feature gains at {}, averaged over the others.", runs[0].limits());
    let mut section = Section::new(
        "Features by variants",
        &explanation,
        &[&["Feature"], &variants[..]].concat(),
        &features,
        usize::MAX,
        |&feature| {
            let cell = |run: &&Stored| run.effect(feature).map_or(Cell::text(""), with_margin);
            [Cell::text(feature)].into_iter().chain(runs.iter().map(cell)).collect()
        },
    );
    let tile =
        |row: usize, column: usize| runs[column].effect(features[row])?.elo.elo.map(|elo| (elo, signed(elo), false));
    section.charts.extend(charts::named_heat_map(
        &format!("Elo from switching a feature on, at {}", runs[0].limits()),
        &names,
        &variants,
        tile,
    )?);
    let picture = section.charts.first().map(|figure| charts::standalone(figure));
    Ok((section, picture))
}

fn subsets(ends: &[Ends]) -> Section {
    let explanation = "The subset that the screen's model ranks first is not trusted: its best few play a final on fresh \
                       openings, with the full set. This is the winner of that final, and its lead over the full set there, \
                       which winning flatters a little.";
    Section::new(
        "Recommended subsets",
        explanation,
        &["Variant", "Leave out", "Elo over all features"],
        ends,
        usize::MAX,
        |[_, run]| {
            let has = |row: &StoredStanding, feature: &String| row.features.contains(feature);
            let (best, full) =
                (run.leaderboard.first(), run.leaderboard.iter().find(|row| row.features.len() == run.marginals.len()));
            let lacks = run
                .marginals
                .iter()
                .map(|row| &row.feature)
                .filter(|feature| best.is_some_and(|best| !has(best, feature)));
            let lead = best
                .zip(full)
                .filter(|(best, full)| best.features != full.features)
                .and_then(|(best, full)| best.elo.parts().zip(full.elo.parts()));
            // Centred ratings are negatively correlated, so their margins are added in full.
            let margin = lead.map_or(0.0, |(best, full)| best.1 + full.1);
            let lead =
                Cell::number(lead.map(|(best, full)| best.0 - full.0), |elo| format!("{} ± {margin:.0}", signed(elo)));
            vec![Cell::text(run.variant()), Cell::text(lacks.cloned().collect::<Vec<_>>().join(", ")), lead]
        },
    )
}

/// The largest few of each variant's rows.
fn largest<'a>(
    title: &'static str,
    explanation: &str,
    columns: &[&str],
    ends: &[Ends<'a>],
    rows: impl Fn(Ends<'a>) -> Vec<(String, Vec<Finding>)>,
) -> Section {
    let size = |row: &(String, Vec<Finding>)| {
        -row.1.last().and_then(|finding| finding.elo.elo).unwrap_or_default().abs() as i64
    };
    let top = |&ends: &Ends<'a>| {
        let mut rows = rows(ends);
        rows.sort_by_key(size);
        rows.into_iter().take(ROWS_PER_VARIANT).map(move |row| (ends[0].variant(), row))
    };
    Section::new(
        title,
        explanation,
        columns,
        &ends.iter().flat_map(top).collect::<Vec<_>>(),
        usize::MAX,
        |(variant, (name, findings))| {
            [Cell::text(*variant), Cell::text(name)]
                .into_iter()
                .chain(findings.iter().copied().map(with_margin))
                .collect()
        },
    )
}

fn synergies([shallow, deep]: Ends) -> Vec<(String, Vec<Finding>)> {
    let holding = deep.synergies.iter().filter(|row| row.finding.significant).filter_map(|row| {
        let is_same = |other: &&crate::model::Synergy| {
            [&other.a, &other.b] == [&row.a, &row.b] || [&other.b, &other.a] == [&row.a, &row.b]
        };
        let before = shallow.synergies.iter().find(is_same)?.finding;
        (before.significant && before.elo.elo? * row.finding.elo.elo? > 0.0)
            .then(|| (format!("{} with {}", row.a, row.b), vec![before, row.finding]))
    });
    holding.collect()
}

/// Each feature's effect in two runs and the difference, which is marked as one family.
fn changes([a, b]: Ends) -> Vec<(String, Vec<Finding>)> {
    let features = Stored::features(&[a]);
    let differences: Vec<_> =
        features.iter().map(|feature| Some(b.estimate(feature)?.minus(a.estimate(feature)?))).collect();
    let row = |(feature, change): (&str, Finding)| {
        Some((feature.to_owned(), vec![a.effect(feature)?, b.effect(feature)?, change]))
    };
    features.into_iter().zip(Finding::family(&differences)).filter_map(row).collect()
}

fn piece_values(runs: &[Stored]) -> Section {
    let explanation = "What one more of each goes with in the full engine's games, as a multiple of a pawn. Where there is \
                       no pawn, or its worth is unclear, the figures are in Elo.";
    Section::new(
        "Piece values",
        explanation,
        &[&["Variant", "Pawn, in Elo"], &PIECES[..]].concat(),
        runs,
        usize::MAX,
        |run| {
            let worth = |piece: &str| run.positions.iter().find(|row| row.term == piece);
            let in_elo = |worth: Option<&Worth>| with_margin(worth.map(|worth| worth.finding).unwrap_or_default());
            let cell = |piece| {
                worth(piece)
                    .and_then(|worth| worth.pawns)
                    .map_or(in_elo(worth(piece)), |pawns| Cell::number(Some(pawns), |pawns| format!("{pawns:.1}")))
            };
            [Cell::text(run.variant()), in_elo(worth("pawn"))].into_iter().chain(PIECES.map(cell)).collect()
        },
    )
}

/// How a run and its repeat differ, against what their intervals promise.
fn agreement(ends: Ends) -> String {
    let in_margins: Vec<f64> =
        changes(ends).iter().filter_map(|row| row.1[2].elo.parts()).map(|(elo, margin)| elo / margin).collect();
    let (count, outside) = (in_margins.len() as f64, in_margins.iter().filter(|ratio| ratio.abs() > 1.0).count());
    let spread = assay_stats::Estimate::new(0.0, 1.0).margin()
        * (in_margins.iter().map(|ratio| ratio * ratio).sum::<f64>() / count).sqrt();
    format!(
        "On another seed, {outside} of the {count} effects in {} moved by more than the 95% margin of their difference; {:.1} would by chance. \
         The differences are {spread:.2} times as large as the intervals promise, where 1 ± {:.2} is right.",
        ends[0].variant(),
        0.05 * count,
        (2.0 / count).sqrt()
    )
}

/// Writes `atlas.html`, `atlas.md`, `atlas.svg`, `atlas.json` and `effects.csv`, and gives the text for a terminal.
pub fn atlas(folders: &AtlasRuns, out: &Path) -> Result<String> {
    let load = |paths: &[PathBuf]| paths.iter().map(|path| Stored::load(path)).collect::<Result<Vec<_>>>();
    let (runs, repeat, pieces) = (load(&folders.effects)?, load(folders.repeat.as_slice())?, load(&folders.pieces)?);
    let mut ends: Vec<Ends> = Vec::new();
    for run in &runs {
        match ends.iter_mut().find(|ends| ends[0].variant() == run.variant()) {
            Some(ends) => ends[1] = run,
            None => ends.push([run; 2]),
        }
    }
    anyhow::ensure!(!ends.is_empty(), "the atlas has no runs");
    let ((grid, picture), [shallow, deep]) = (grid(&ends)?, ends[0].map(Stored::limits));
    let real_changes = |ends| changes(ends).into_iter().filter(|row| row.1[2].significant).collect();
    let sections = [
        grid,
        subsets(&ends),
        largest(
            "Synergies that hold",
            "The largest that are real, and of one sign, at both depths.",
            &["Variant", "Features", &shallow, &deep],
            &ends,
            synergies,
        ),
        largest(
            "What changes with depth",
            "The largest real changes.",
            &["Variant", "Feature", &shallow, &deep, "Change"],
            &ends,
            real_changes,
        ),
        piece_values(&pieces),
    ];
    let first_run = |again: &Stored| ends.iter().find(|ends| ends[1].variant() == again.variant()).map(|ends| ends[1]);
    let all = || runs.iter().chain(&repeat).chain(&pieces);
    let widest = runs
        .iter()
        .flat_map(|run| &run.marginals)
        .filter_map(|row| row.finding.elo.parts())
        .fold(0.0, |widest, parts| parts.1.max(widest));
    let mut document = Document {
        title: "What wins in each variant".into(),
        subtitle: format!(
            "{} variants, {} games; no effect's margin is wider than ±{widest:.1} Elo",
            ends.len(),
            all().map(|run| run.games).sum::<u64>()
        ),
        conclusions: repeat.iter().filter_map(|again| Some(agreement([first_run(again)?, again]))).collect(),
        sections: sections.into_iter().filter(|section| !section.rows.is_empty()).collect(),
        notes: vec![
            "Margins are 95%. Each run has its own report, with its warnings, in a folder beside this one.".into(),
        ],
        ..Document::default()
    };
    let effect = |run: &Stored, feature: &str| {
        Some(Effect {
            variant: run.variant().into(),
            limits: run.limits(),
            feature: feature.into(),
            finding: run.effect(feature)?,
        })
    };
    let effects: Vec<Effect> =
        runs.iter().flat_map(|run| run.marginals.iter().filter_map(move |row| effect(run, &row.feature))).collect();
    render::write_document(&document, out, "atlas")?;
    picture.map(|svg| text::write_file(&out.join("atlas.svg"), svg)).transpose()?;
    data::write_table(&out.join("effects.csv"), &effects)?;
    data::write_json(&out.join("atlas.json"), &serde_json::json!({ "format": FORMAT, "effects": effects }))?;
    document.sections.retain(|section| section.charts.is_empty());
    Ok(plain::terminal(&document))
}
