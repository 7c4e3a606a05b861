//! The report on an atlas, from the results of its runs.

mod grid;

use std::path::{Path, PathBuf};

use anyhow::Result;
use assay_common::text::counted;
use assay_render::{Cell, Document, Section, signed};
use assay_stats::{Estimate, Z95};
use serde::Serialize;

use crate::model::{Elo, FORMAT, Finding, Worth, rounded};
use crate::stored::{Finalist, Stored};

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

#[derive(Serialize)]
struct Recommendation {
    variant: String,
    features: Vec<String>,
    /// Its lead over all features, by the model.
    predicted: f64,
    /// Its leads in the final.
    over_all: Elo,
    over_best_single: Elo,
    /// Whether it is clearly ahead of both, or is one of them and clearly ahead of the other.
    confirmed: bool,
}

/// A variant's shallowest and deepest run.
type Ends<'a> = [&'a Stored; 2];

/// The subset that a run's screen likes best, and how it fared in the final.
fn recommendation(run: &Stored) -> Option<Recommendation> {
    let best_of = |test: &dyn Fn(&Finalist) -> bool| {
        run.finalists().iter().filter(|agent| test(agent)).max_by(|a, b| run.predicted(a).total_cmp(&run.predicted(b)))
    };

    let of_size = |size: usize| best_of(&|agent| agent.features.len() == size);
    let pick = best_of(&|_| true)?;
    let full = of_size(run.marginals.len())?;
    let single = of_size(1 + run.marginals.iter().filter(|row| row.held).count())?;
    let [over_all, over_best_single] = [full, single].map(|rival| Elo::from(run.lead(pick, rival)));
    let mut lower_ends = [over_all, over_best_single].into_iter().filter_map(|lead| lead.elo_low).peekable();
    Some(Recommendation {
        variant: run.variant().into(),
        features: pick.features.clone(),
        predicted: rounded(run.predicted(pick) - run.predicted(full)),
        confirmed: lower_ends.peek().is_some() && lower_ends.all(|low| low > 0.0),
        over_all,
        over_best_single,
    })
}

fn subsets(recommendations: &[Recommendation]) -> Section {
    let explanation = "The subset that the screen's model ranks first, with the lead in Elo that it predicts over all \
                       features. A final on fresh openings measured that lead, and the one over the best single feature.";
    let columns = ["Variant", "Predicted", "Over all", "Over the best one", "Confirmed", "Features"];
    Section::new("Recommended subsets", explanation, &columns, recommendations, usize::MAX, |row| {
        vec![
            Cell::text(&row.variant),
            Cell::number(Some(row.predicted), signed),
            Cell::with_margin(row.over_all),
            Cell::with_margin(row.over_best_single),
            Cell::text(if row.confirmed { "yes" } else { "no" }),
            Cell::text(row.features.join(", ")),
        ]
    })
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
                .chain(findings.iter().map(|finding| Cell::with_margin(finding.elo)))
                .collect()
        },
    )
}

fn real_synergies([_, deep]: Ends) -> Vec<(String, Vec<Finding>)> {
    let real = deep.synergies.iter().filter(|row| row.finding.significant);
    real.map(|row| (format!("{} with {}", row.a, row.b), vec![row.finding])).collect()
}

fn holding_synergies([shallow, deep]: Ends) -> Vec<(String, Vec<Finding>)> {
    let holding = deep.synergies.iter().filter(|row| row.finding.significant).filter_map(|row| {
        let before = shallow.synergy(&row.a, &row.b)?;
        (before.significant && before.elo.elo? * row.finding.elo.elo? > 0.0)
            .then(|| (format!("{} with {}", row.a, row.b), vec![before, row.finding]))
    });
    holding.collect()
}

fn synergies(ends: &[Ends]) -> Section {
    let [shallow, deep] = ends[0].map(Stored::limits);
    if shallow == deep {
        return largest(
            "Synergies",
            "The largest that are real.",
            &["Variant", "Features", &deep],
            ends,
            real_synergies,
        );
    }

    let explanation = "The largest that are real, and of one sign, at both depths.";
    largest("Synergies that hold", explanation, &["Variant", "Features", &shallow, &deep], ends, holding_synergies)
}

/// Each feature's effect in two runs and the difference, which is marked as one family.
fn changes([a, b]: Ends) -> Vec<(String, Vec<Finding>)> {
    let features = Stored::features(&[a]);
    let differences: Vec<_> = features.iter().map(|feature| b.change_from(a, feature)).collect();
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
            let in_elo =
                |worth: Option<&Worth>| Cell::with_margin(worth.map(|worth| worth.finding.elo).unwrap_or_default());
            let cell = |piece| match worth(piece) {
                Some(worth) if worth.pawns.is_some() => crate::report::cells::in_pawns(worth, 1),
                other => in_elo(other),
            };
            [Cell::text(run.variant()), in_elo(worth("pawn"))].into_iter().chain(PIECES.map(cell)).collect()
        },
    )
}

/// How the effects and the synergies of a run and its repeat differ, against what their intervals promise.
fn agreement([first, again]: Ends) -> Vec<String> {
    let effects = first.marginals.iter().filter_map(|row| again.change_from(first, &row.feature));
    let synergies = first
        .synergies
        .iter()
        .filter_map(|row| Some(again.synergy(&row.a, &row.b)?.elo.estimate()?.minus(row.finding.elo.estimate()?)));
    let describe = |(terms, changes): (&str, Vec<Estimate>)| {
        let count = changes.len() as f64;
        let outside = changes.iter().filter(|change| change.elo().abs() > change.margin()).count();
        let squares: f64 = changes.iter().map(|change| (change.elo() / change.margin()).powi(2)).sum();
        format!(
            "On another seed, {outside} of the {count} {terms} in {} moved by more than the 95% margin of their difference; {:.1} would by chance. \
             The differences are {:.2} times as large as the intervals promise, where 1 ± {:.2} is right.",
            first.variant(),
            0.05 * count,
            Z95 * (squares / count).sqrt(),
            Z95 / (2.0 * count).sqrt()
        )
    };

    let families = [("effects", effects.collect::<Vec<_>>()), ("synergies", synergies.collect())];
    families.into_iter().filter(|family| !family.1.is_empty()).map(describe).collect()
}

/// Writes `atlas.html`, `atlas.md`, the pictures, `atlas.json` and `effects.csv`, and gives the text for a terminal.
pub fn atlas(folders: &AtlasRuns, out: &Path) -> Result<String> {
    let load = |paths: &[PathBuf]| paths.iter().map(|path| Stored::load(path)).collect::<Result<Vec<_>>>();
    let runs = load(&folders.effects)?;
    let repeat = load(folders.repeat.as_slice())?;
    let pieces = load(&folders.pieces)?;
    let mut ends: Vec<Ends> = Vec::new();

    for run in &runs {
        match ends.iter_mut().find(|ends| ends[0].variant() == run.variant()) {
            Some(ends) => ends[1] = run,
            None => ends.push([run; 2]),
        }
    }

    anyhow::ensure!(!ends.is_empty(), "the atlas has no runs");
    let grid = grid::section(&Vec::from_iter(ends.iter().map(|ends| ends[1])))?;
    let [shallow, deep] = ends[0].map(Stored::limits);
    let real_changes = |ends| changes(ends).into_iter().filter(|row| row.1[2].significant).collect();
    let recommendations: Vec<Recommendation> = ends.iter().filter_map(|ends| recommendation(ends[1])).collect();
    let sections = [
        grid,
        subsets(&recommendations),
        synergies(&ends),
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
        .filter(|row| !row.held)
        .filter_map(|row| row.finding.elo.parts())
        .fold(0.0, |widest, parts| parts.1.max(widest));
    let mut document = Document {
        title: "What wins in each variant".into(),
        subtitle: format!(
            "{}, {} games; no margin is wider than ±{widest:.1} Elo, but those of held features",
            counted(ends.len() as u64, "variant"),
            all().map(|run| run.games).sum::<u64>()
        ),
        conclusions: repeat.iter().filter_map(|again| Some([first_run(again)?, again])).flat_map(agreement).collect(),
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
    assay_render::write_document(&document, out, "atlas")?;
    grid::write_pictures(document.sections.iter().flat_map(|section| &section.charts), out)?;
    assay_render::write_table(&out.join("effects.csv"), &effects)?;
    assay_render::write_json(
        &out.join("atlas.json"),
        &serde_json::json!({ "format": FORMAT, "effects": effects, "subsets": recommendations }),
    )?;
    document.sections.retain(|section| section.charts.is_empty());
    Ok(assay_render::terminal(&document))
}
