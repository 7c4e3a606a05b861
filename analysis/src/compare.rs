//! Runs side by side, with the differences between their effects that are real.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use assay_common::text;
use assay_render::{Cell, Document, Section, charts, signed};
use serde::Serialize;

use crate::model::{FORMAT, Finding, Marginal};
use crate::stored::Stored;

const MAX_RUNS: usize = 50;
const NAMED_DIFFERENCES: usize = 5;
const SHOWN_DIFFERENCES: usize = 40;

struct Run {
    results: Stored,
    label: String,
}

impl Run {
    fn load(path: &Path) -> Result<Run> {
        let results = Stored::load(path)?;
        Ok(Run { label: text::excerpt(format!("{} {}", results.variant(), results.limits()).trim()), results })
    }
}

#[derive(Default, Serialize)]
struct Effect {
    feature: String,
    run: String,
    #[serde(flatten)]
    finding: Finding,
}

/// A feature's effect in run `b`, less that in run `a`.
#[derive(Default, Serialize)]
struct Difference {
    feature: String,
    a: String,
    b: String,
    #[serde(flatten)]
    finding: Finding,
}

/// Every difference between two runs, marked as one family, the surest first.
fn differences(runs: &[Run], features: &[&str]) -> Vec<Difference> {
    let pairs = (0..runs.len()).flat_map(|a| (a + 1..runs.len()).map(move |b| (&runs[a], &runs[b])));
    let cases = pairs.flat_map(|(a, b)| {
        features
            .iter()
            .filter_map(move |&feature| Some(((feature, a, b), Some(b.results.change_from(&a.results, feature)?))))
    });

    let (cases, estimates): (Vec<_>, Vec<_>) = cases.unzip();
    let row = |((feature, a, b), finding): ((&str, &Run, &Run), Finding)| Difference {
        feature: feature.into(),
        a: a.label.clone(),
        b: b.label.clone(),
        finding,
    };

    let mut rows: Vec<Difference> = cases.into_iter().zip(Finding::family(&estimates)).map(row).collect();
    let sureness = |row: &Difference| row.finding.elo.parts().map_or(0.0, |(elo, margin)| elo.abs() / margin);
    rows.sort_by(|a, b| sureness(b).total_cmp(&sureness(a)));
    rows
}

fn document(runs: &[Run], features: &[&str], differences: &[Difference]) -> Result<Document> {
    let real: Vec<&Difference> = differences.iter().filter(|row| row.finding.significant).collect();
    let differs = |feature: &str, run: &Run| {
        real.iter().any(|row| row.feature == feature && row.a == runs[0].label && row.b == run.label)
    };

    let titles: Vec<String> = runs.iter().zip(1..).map(|(run, number)| format!("{number}. {}", run.label)).collect();
    let columns: Vec<&str> = ["Factor"].into_iter().chain(titles.iter().map(String::as_str)).collect();
    let mut effects = Section::new(
        "Effects",
        "Elo, with its 95% margin. A star marks a real difference from the first run.",
        &columns,
        features,
        usize::MAX,
        |&feature| {
            let cell = |run: &Run| {
                let elo = run.results.effect(feature).unwrap_or_default().elo;
                let star = if differs(feature, run) { "* " } else { "" };
                Cell::number(elo.elo, |_| format!("{star}{elo}"))
            };
            [Cell::text(feature)].into_iter().chain(runs.iter().map(cell)).collect()
        },
    );
    let tile = |row: usize, column: usize| {
        runs[column]
            .results
            .effect(features[row])?
            .elo
            .elo
            .map(|elo| (elo, signed(elo), differs(features[row], &runs[column])))
    };

    let names: Vec<String> = features.iter().map(|&feature| feature.into()).collect();
    effects.charts.extend(charts::heat_map(
        "Elo in each run; framed if it differs from the first",
        &names,
        runs.len(),
        tile,
    ));
    let table = Section::new(
        "Real differences",
        "",
        &["Factor", "From", "To", "Elo", "95% interval"],
        &real,
        SHOWN_DIFFERENCES,
        |row| {
            vec![
                Cell::text(&row.feature),
                Cell::text(&row.a),
                Cell::text(&row.b),
                Cell::elo(row.finding.elo),
                Cell::interval(row.finding.elo),
            ]
        },
    );
    let mut conclusions = vec![format!(
        "Differences that are real, at a false-discovery rate of 5%: {} of {}.",
        real.len(),
        differences.len()
    )];
    conclusions.extend(real.iter().take(NAMED_DIFFERENCES).filter_map(|row| {
        let (elo, margin) = row.finding.elo.parts()?;
        Some(format!(
            "{} is worth {:.0} ± {margin:.0} Elo {} in {} than in {}.",
            row.feature,
            elo.abs(),
            if elo > 0.0 { "more" } else { "less" },
            row.b,
            row.a
        ))
    }));
    let is_uneven = runs.iter().any(|run| run.results.marginals.len() != features.len());
    Ok(Document {
        title: "Runs compared".into(),
        subtitle: format!("{} runs, {} factors", runs.len(), features.len()),
        conclusions,
        warnings: is_uneven.then(|| "The runs have different factors. An effect is an average over the others, so that alone can change it.".into()).into_iter().collect(),
        sections: [effects, table].into_iter().filter(|section| !section.rows.is_empty()).collect(),
        notes: vec!["The runs are taken as independent. Runs with one seed share their openings and subsets, which makes the test cautious.".into()],
        ..Document::default()
    })
}

/// Compares run folders or their `results.json` files, and gives the text for a terminal. With `out` it also writes
/// `compare.html`, `compare.md`, `compare.json` and the CSV files.
pub fn compare(paths: &[PathBuf], out: Option<&Path>) -> Result<String> {
    ensure!((2..=MAX_RUNS).contains(&paths.len()), "compare takes from 2 to {MAX_RUNS} runs");
    let mut runs: Vec<Run> = paths.iter().map(|path| Run::load(path)).collect::<Result<_>>()?;
    let labels: Vec<String> = runs.iter().map(|run| run.label.clone()).collect();
    for ((run, path), number) in runs
        .iter_mut()
        .zip(paths)
        .zip(1..)
        .filter(|((run, _), _)| labels.iter().filter(|&label| *label == run.label).count() > 1)
    {
        run.label = format!("{} #{number}", text::excerpt(&path.file_name().unwrap_or_default().to_string_lossy()));
    }

    let features = Stored::features(&runs.iter().map(|run| &run.results).collect::<Vec<_>>());
    let differences = differences(&runs, &features);
    let document = document(&runs, &features, &differences)?;
    if let Some(folder) = out {
        let effect = |run: &Run, row: &Marginal| Effect {
            feature: row.feature.clone(),
            run: run.label.clone(),
            finding: row.finding,
        };

        let effects: Vec<Effect> =
            runs.iter().flat_map(|run| run.results.marginals.iter().map(move |row| effect(run, row))).collect();
        assay_render::write_document(&document, folder, "compare")?;
        assay_render::write_table(&folder.join("effects.csv"), &effects)?;
        assay_render::write_table(&folder.join("differences.csv"), &differences)?;
        let json = serde_json::json!({ "format": FORMAT, "warnings": document.warnings, "effects": effects, "differences": differences });
        assay_render::write_json(&folder.join("compare.json"), &json)?;
    }

    Ok(assay_render::terminal(&document))
}
