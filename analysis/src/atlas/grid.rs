//! An atlas's grid of features by variants.

use std::path::Path;

use anyhow::Result;
use assay_common::files;
use assay_render::{Cell, Figure, Section, charts, signed};

use crate::stored::Stored;

const VARIANTS_PER_PICTURE: usize = 10;

/// The features of some runs: those that most have come first, and then the best.
fn ranked_features<'a>(runs: &[&'a Stored]) -> Vec<&'a str> {
    let mut features = Stored::features(runs);
    let effects = |feature: &str| Vec::from_iter(runs.iter().filter_map(|run| run.effect(feature)?.elo.elo));
    features.sort_by_cached_key(|feature| {
        (2 * effects(feature).len() <= runs.len(), -effects(feature).iter().sum::<f64>() as i64)
    });
    features
}

/// A picture of some variants, with those of the features that any of them has.
fn heat_map(runs: &[&Stored], features: &[&str]) -> Option<Figure> {
    let is_used = |feature: &&str| runs.iter().any(|run| run.effect(feature).is_some());
    let names: Vec<String> = features.iter().copied().filter(is_used).map(String::from).collect();
    let variants: Vec<&str> = runs.iter().map(|run| run.variant()).collect();

    let caption = format!("Elo from switching a feature on, at {}; coloured only if real", runs[0].limits());
    let tile = |row: usize, column: usize| {
        let effect = runs[column].effect(&names[row])?;
        let elo = effect.elo.elo?;
        let mark = if runs[column].wants_less(&names[row]) { " less" } else { "" };
        Some((if effect.significant { elo } else { 0.0 }, signed(elo) + mark, false))
    };
    charts::named_heat_map(&caption, &names, &variants, tile)
}

/// The table and its pictures, from one run of each variant.
pub(super) fn section(runs: &[&Stored]) -> Result<Section> {
    let features = ranked_features(runs);
    let columns: Vec<&str> = ["Feature"].into_iter().chain(runs.iter().map(|run| run.variant())).collect();

    let explanation = format!(
        "The Elo that each feature gains at {}, averaged over the others. \"less\" marks a real one of which a player should want less.",
        runs[0].limits()
    );
    let mut section = Section::new("Features by variants", &explanation, &columns, &features, usize::MAX, |&feature| {
        let cell = |run: &&Stored| run.effect(feature).map_or(Cell::text(""), |effect| Cell::with_margin(effect.elo));
        [Cell::text(feature)].into_iter().chain(runs.iter().map(cell)).collect()
    });

    for some in runs.chunks(VARIANTS_PER_PICTURE) {
        section.charts.extend(heat_map(some, &features));
    }
    Ok(section)
}

/// Writes `atlas.svg`, `atlas-2.svg` and so on.
pub(super) fn write_pictures<'a>(figures: impl Iterator<Item = &'a Figure>, out: &Path) -> Result<()> {
    for (figure, number) in figures.zip(1..) {
        let name = if number == 1 { "atlas.svg".into() } else { format!("atlas-{number}.svg") };
        files::write_file(&out.join(name), figure.standalone())?;
    }
    Ok(())
}
