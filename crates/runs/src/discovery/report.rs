//! A discovery's report, and the files that it hands on.

use std::path::Path;

use anyhow::{Context, Result};
use assay_common::files;
use assay_common::text::{counted, listed};
use assay_engine::{Definitions, FeatureSet, Selection};
use assay_render::{Cell, Diagram, Document, Elo, Mark, Section, intervals, write_table};
use assay_rules::Position;
use assay_stats::discoveries;
use serde::Serialize;

use super::Discovery;
use super::plan::{EFFECT_NODES, Proof};
use super::search::{BASELINE, FEATURES, Searched, WEIGHTS};
use crate::Report;
use crate::features::Shown;
use crate::publish::FORMAT;

/// How many features the conclusions spell out.
const TOLD: usize = 5;

#[derive(Default, Serialize)]
struct Discovered {
    name: String,
    expression: String,
    sentence: String,
    direction: &'static str,
    #[serde(flatten)]
    elo: Elo,
    significant: bool,
    explained: f64,
    fen: Option<String>,
}

#[derive(Default, Serialize)]
struct Synergy {
    a: String,
    b: String,
    #[serde(flatten)]
    elo: Elo,
    significant: bool,
}

#[derive(Serialize)]
struct Results {
    format: u32,
    variant: &'static str,
    games: u64,
    positions: u64,
    conclusions: Vec<String>,
    warnings: Vec<String>,
    gain: Elo,
    gain_games: u64,
    discovered: Vec<Discovered>,
    synergies: Vec<Synergy>,
}

/// The terms of one order: their features, their Elo, and whether they stand under false-discovery control.
fn findings(proof: &Proof, order: u32) -> Vec<(u64, Elo, bool)> {
    let terms = Vec::from_iter(proof.model.iter().flat_map(|model| model.terms(order)));
    let marks = discoveries(&Vec::from_iter(terms.iter().map(|term| term.estimate)));
    terms.iter().zip(marks).map(|(term, is_real)| (term.factors, term.estimate.into(), is_real)).collect()
}

fn results(run: &Discovery, searched: &Searched, shown: &[&Shown], proof: &Proof) -> Results {
    let effects = findings(proof, 1);
    let mut discovered = Vec::new();
    for (place, (kept, shown)) in searched.kept.iter().zip(shown).enumerate() {
        let (_, elo, significant) = effects.get(place).copied().unwrap_or_default();
        discovered.push(Discovered {
            name: kept.name.clone(),
            expression: shown.expression.clone().unwrap_or_default(),
            sentence: shown.sentence.clone(),
            direction: if kept.is_good { "more" } else { "less" },
            elo,
            significant,
            explained: (1e4 * kept.explained).round() / 1e4,
            fen: kept.fen.clone(),
        });
    }

    let name = |bit: u32| searched.kept[bit as usize].name.clone();
    let synergy = |(bits, elo, significant): (u64, Elo, bool)| Synergy {
        a: name(bits.trailing_zeros()),
        b: name(bits.ilog2()),
        elo,
        significant,
    };
    let mut warnings = run.conditions.warnings();
    warnings.extend(proof.tally.warnings(["The discovered set", "The baseline"], "the variant has few openings"));

    let mut results = Results {
        format: FORMAT,
        variant: run.variant().name(),
        games: proof.tally.played() + proof.effect_games,
        positions: searched.positions,
        conclusions: Vec::new(),
        warnings,
        gain: proof.tally.estimate().into(),
        gain_games: proof.tally.played(),
        discovered,
        synergies: findings(proof, 2).into_iter().map(synergy).collect(),
    };
    results.conclusions = conclusions(run, &results);
    results
}

fn conclusions(run: &Discovery, results: &Results) -> Vec<String> {
    if results.discovered.is_empty() {
        let advice = if run.config.pgn.is_some() { "a larger archive" } else { "more --minutes" };
        return vec![format!(
            "Nothing was found: no candidate explained the held-out games better than the baseline. Try {advice}."
        )];
    }

    let found = counted(results.discovered.len() as u64, "feature");
    let games = format!("{} Elo in {} fresh games at {}", results.gain, results.gain_games, run.players[0].limits);
    let mut said = vec![match (results.gain.elo_low, results.gain.elo_high) {
        (Some(low), _) if low > 0.0 => format!("With the {found} found, the engine beats the baseline: {games}."),
        (_, Some(high)) if high < 0.0 => {
            format!("With the {found} found, the engine is weaker than the baseline: {games}.")
        }
        _ => format!("With the {found} found, the engine is not proven stronger than the baseline: {games}."),
    }];

    let wins = |row: &&Discovered| row.significant && row.elo.elo > Some(0.0);
    for row in results.discovered.iter().filter(wins).take(TOLD) {
        said.push(format!("{}: {} is better. Knowing that is worth {} Elo.", row.sentence, row.direction, row.elo));
    }

    let unproven = results.discovered.len() - results.discovered.iter().filter(wins).count();
    if unproven > 0 && results.games > results.gain_games {
        said.push(format!(
            "No clear gain alone, in {} games: {unproven} of the {found}.",
            results.games - results.gain_games
        ));
    }
    let real = results.synergies.iter().filter(|row| row.significant).take(TOLD);
    let pairs = Vec::from_iter(real.map(|row| format!("{} with {} ({})", row.a, row.b, row.elo)));
    if !pairs.is_empty() {
        said.push(format!("Worth more or less together than apart: {}.", listed(&pairs)));
    }
    said
}

fn effects(results: &Results) -> Section {
    let explanation = format!(
        "In the order in which they were found. The Elo is from games at {EFFECT_NODES} nodes between random subsets of them, each with weights that suit it."
    );
    let columns = ["Feature", "Better", "Elo", "95% interval", "Real"];
    Section::new("Discovered features", &explanation, &columns, &results.discovered, usize::MAX, |row| {
        let real = if row.significant { "yes" } else { "" };
        vec![
            Cell::text(&row.name),
            Cell::text(row.direction),
            Cell::elo(row.elo),
            Cell::interval(row.elo),
            Cell::text(real),
        ]
    })
}

fn meanings(run: &Discovery, results: &Results, shown: &[&Shown]) -> Section {
    let explanation = "A feature measures this for each side, and the evaluation goes by the difference.";
    let columns = ["Feature", "What it measures", "Definition"];
    let mut section = Section::new("What they mean", explanation, &columns, &results.discovered, usize::MAX, |row| {
        [&row.name, &row.sentence, &row.expression].into_iter().map(Cell::text).collect()
    });

    for (row, shown) in results.discovered.iter().zip(shown) {
        let position = row.fen.as_deref().and_then(|fen| Position::from_fen(run.variant(), fen).ok());
        section.diagrams.extend(position.map(|position| shown.diagram(&position)));
    }
    section
}

/// A feature whose worth the games have proved.
pub(crate) struct Principle {
    pub(crate) sentence: String,
    pub(crate) expression: String,
    pub(crate) is_good: bool,
    pub(crate) elo: Elo,
    pub(crate) games: u64,
    pub(crate) diagram: Option<Diagram>,
}

impl Discovery {
    /// The best first.
    pub(crate) fn principles(&self, proof: &Proof) -> Result<Vec<Principle>> {
        let searched = self.searched.get().context("the search is not over")?;
        let defined = Definitions::load(&searched.definitions)?;
        let all = Shown::all(&Selection { built_in: FeatureSet::NONE, defined }, self.variant());

        let mut principles = Vec::new();
        for (kept, (_, elo, is_real)) in searched.kept.iter().zip(findings(proof, 1)) {
            let Some(shown) =
                all.iter().find(|shown| shown.name == kept.name).filter(|_| is_real && elo.elo > Some(0.0))
            else {
                continue;
            };
            let position = kept.fen.as_deref().and_then(|fen| Position::from_fen(self.variant(), fen).ok());
            principles.push(Principle {
                sentence: shown.sentence.clone(),
                expression: shown.expression.clone().unwrap_or_default(),
                is_good: kept.is_good,
                elo,
                games: proof.effect_games,
                diagram: position.map(|position| shown.diagram(&position)),
            });
        }
        principles.sort_by(|a, b| b.elo.elo.unwrap_or_default().total_cmp(&a.elo.elo.unwrap_or_default()));
        Ok(principles)
    }
}

pub(super) fn write(run: &Discovery, proof: &Proof, out: &Path) -> Result<Report> {
    let searched = run.searched.get().context("the search is not over")?;
    let defined = Definitions::load(&searched.definitions)?;
    files::write_file(&out.join(FEATURES), defined.to_toml())?;
    for name in [WEIGHTS, BASELINE] {
        files::write_file(&out.join(name), files::read_file(&run.search_folder().join(name))?)?;
    }

    let all = Shown::all(&Selection { built_in: FeatureSet::NONE, defined }, run.variant());
    let shown =
        Vec::from_iter(searched.kept.iter().filter_map(|kept| all.iter().find(|shown| shown.name == kept.name)));
    let results = results(run, searched, &shown, proof);
    let source = if run.config.pgn.is_some() { "the archive" } else { "self-play" };
    let document = Document {
        title: format!("Features discovered in {}", results.variant),
        subtitle: format!("{} positions of {source}, {}", results.positions, counted(results.games, "game")),
        conclusions: results.conclusions.clone(),
        warnings: results.warnings.clone(),
        sections: if shown.is_empty() { Vec::new() } else { vec![effects(&results)] },
        ..Document::default()
    };

    let report = Report::write(out, &results, document, |document| {
        if let Some(section) = document.sections.first_mut() {
            let marks = results.discovered.iter().filter_map(|row| Mark::new(&row.name, row.elo, row.significant));
            section.charts.extend(intervals(
                "Elo from knowing it; hollow if not clearly real",
                &Vec::from_iter(marks),
                true,
            ));
            document.sections.push(meanings(run, &results, &shown));
        }
        document.notes.push("The baseline is the built-in features, tuned on the same positions. No Elo comes from the fit: each is from fresh games.".into());
        if run.config.pgn.is_some() {
            document.notes.push("A direction says what the archive's winners had. That is association, not cause; only the Elo is from an experiment.".into());
        }
        Ok(())
    })?;

    write_table(&out.join("csv/discovered.csv"), &results.discovered)?;
    write_table(&out.join("csv/synergies.csv"), &results.synergies)?;
    Ok(report)
}
