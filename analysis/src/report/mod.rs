//! The model of results as files and as text.

pub(crate) mod cells;
mod sections;
mod tables;

use std::path::Path;

use anyhow::Result;
use assay_common::text;
use assay_render::{Document, write_document};

use crate::model::{FORMAT, Reading, Report};

fn write_report(report: &Report, folder: &Path) -> Result<()> {
    write_document(&sections::document(report)?, folder, "report")?;
    let (json, csv) = rayon::join(
        || assay_render::write_json(&folder.join("results.json"), report),
        || tables::write_tables(report, &folder.join("csv")),
    );
    json.and(csv)
}

pub(crate) fn write(reports: &[Report], reading: &Reading, folder: &Path) -> Result<()> {
    if let [only] = reports {
        return write_report(only, folder);
    }

    let mut links = Vec::<(String, String)>::new();
    let mut entries = Vec::new();
    for (index, report) in reports.iter().enumerate() {
        // A variant's name comes from the PGN, so only its letters and digits may name a folder.
        let letters: String =
            report.variant.chars().filter(char::is_ascii_alphanumeric).take(40).collect::<String>().to_lowercase();
        let is_ours = assay_rules::Variant::find(&report.variant).is_ok();
        let name = if is_ours { letters } else { format!("variant-{}-{letters}", index + 1) };
        write_report(report, &folder.join(&name))?;
        links.push((format!("{}: {}", report.variant, text::counted(report.games, "game")), format!("{name}/report")));
        entries.push(serde_json::json!({ "variant": report.variant, "games": report.games, "folder": name }));
    }

    let mut warnings =
        vec![format!("The input has {} variants. Each is reported apart, in a folder of its own.", reports.len())];
    warnings.extend(reading.problems.iter().cloned());
    let games: u64 = reports.iter().map(|report| report.games).sum();
    let index = serde_json::json!({
        "format": FORMAT, "games": games, "warnings": warnings, "variants": entries, "leaderboard": [], "marginals": [], "synergies": [],
    });

    assay_render::write_json(&folder.join("results.json"), &index)?;
    let document = Document {
        title: "Results by variant".into(),
        subtitle: format!("{games} games"),
        warnings,
        links,
        ..Document::default()
    };

    write_document(&document, folder, "report")
}

pub(crate) fn title(report: &Report) -> String {
    let heading = sections::heading(report);
    format!("{}: {}", heading.title, heading.subtitle)
}

pub(crate) fn terminal(report: &Report) -> String {
    assay_render::terminal(&sections::brief(report))
}

pub(crate) fn standings(report: &Report) -> Result<String> {
    Ok(assay_render::fragment(&sections::standings(report)?))
}
