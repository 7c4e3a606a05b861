//! What a study says of the pieces: their values, and which of them can mate.

use assay_common::text::{listed, with_article};
use assay_render::{Cell, Figure, Mark, Section, intervals};
use assay_rules::Variant;
use assay_stats::Mean;

use super::document::mean_cell;
use super::units::{self, PAWNS};
use crate::study::{Mates, Phase, PhaseValues, PieceValue, Unit, VariantFindings};

/// A piece's worth in its phase's unit, or else in Elo.
pub(crate) fn worth(phase: &PhaseValues, piece: &PieceValue) -> Option<(Unit, Mean)> {
    if phase.unit.is_some() { Some((PAWNS, piece.value?)) } else { Some((Unit::Elo, piece.elo?.into())) }
}

pub(crate) fn unit_noun(variant: &Variant, phase: &PhaseValues) -> &'static str {
    phase.unit.map_or("Elo", |kind| variant.piece(kind).noun)
}

pub(super) fn table(findings: &[VariantFindings]) -> Section {
    let mut rows = Vec::<(&VariantFindings, &PhaseValues, &PieceValue, &str)>::new();
    for (variant, values) in findings.iter().filter_map(|variant| Some((variant, variant.values.as_ref()?))) {
        for phase in &values.phases {
            rows.extend(phase.pieces.iter().map(|piece| (variant, phase, piece, "")));
        }
        rows.extend(values.pair_bonuses.iter().map(|piece| (variant, values.middlegame(), piece, " pair, besides")));
    }
    rows.retain(|row| row.2.elo.is_some());

    let row = |&(variant, phase, piece, suffix): &(&VariantFindings, &PhaseValues, &PieceValue, &str)| {
        let (unit, value) = worth(phase, piece).unzip();
        vec![
            Cell::text(&variant.label),
            Cell::text(phase.phase.as_str()),
            Cell::text(variant.variant.piece(piece.kind).noun.to_owned() + suffix),
            mean_cell(unit.unwrap_or(PAWNS), value, false),
            Cell::text(unit_noun(variant.variant, phase)),
            mean_cell(Unit::Elo, piece.elo.map(Mean::from), false),
        ]
    };
    let explanation = "What a piece adds to its side. The unit is the pawn if that is well measured, and otherwise the piece that is measured best.";
    Section::new(
        "Piece values",
        explanation,
        &["Variant", "Phase", "Piece", "Value", "Unit", "Elo"],
        &rows,
        usize::MAX,
        row,
    )
}

pub(super) fn charts(findings: &VariantFindings) -> Vec<Figure> {
    let chart = |phase: &PhaseValues| {
        let mark = |piece: &PieceValue| {
            let (unit, value) = worth(phase, piece)?;
            Some(Mark::of_mean(findings.variant.piece(piece.kind).noun, value, units::value(unit, value), true))
        };
        let caption =
            format!("{}, {}; unit: {}", findings.label, phase.phase.as_str(), unit_noun(findings.variant, phase));
        intervals(&caption, &Vec::from_iter(phase.pieces.iter().filter_map(mark)), true)
    };
    findings.values.iter().flat_map(|values| &values.phases).filter_map(chart).collect()
}

/// A sentence for each phase that has a unit.
pub(super) fn sentences(findings: &VariantFindings) -> Vec<String> {
    let Some(values) = &findings.values else { return Vec::new() };
    let noun = |piece: &PieceValue| findings.variant.piece(piece.kind).noun;
    let worth = |piece: &PieceValue| {
        Some(format!("{} {}", with_article(noun(piece)), units::with_interval(PAWNS, piece.value?)))
    };

    let sentence = |phase: &PhaseValues| {
        let unit = with_article(findings.variant.piece(phase.unit?).noun);
        let worths =
            Vec::from_iter(phase.pieces.iter().filter(|piece| Some(piece.kind) != phase.unit).filter_map(worth));
        let mut sentence = match phase.phase {
            Phase::Middlegame => format!("In {} at {}, where {unit} is worth 1", findings.label, values.strength),
            Phase::Endgame => format!("In its endgame, where {unit} is worth 1"),
            Phase::Hand => format!("In hand, where {unit} there is worth 1"),
        } + &format!(": {}.", listed(&worths));

        for bonus in values.pair_bonuses.iter().filter(|_| phase.phase == Phase::Middlegame) {
            let Some(value) = bonus.value else { continue };
            sentence += &format!(" The {} pair adds {}.", noun(bonus), units::with_interval(PAWNS, value));
        }
        (!worths.is_empty()).then_some(sentence)
    };
    values.phases.iter().filter_map(sentence).collect()
}

pub(super) fn mates(findings: &[VariantFindings], mates: &[Mates]) -> Section {
    let rows = Vec::from_iter(
        findings.iter().zip(mates).flat_map(|(findings, mates)| mates.solved.iter().map(move |mate| (findings, mate))),
    );
    let explanation = "White has its king and these against a bare king, and is to move. The figures are exact, and leave the limit on moves aside.";
    Section::new(
        "Mating material",
        explanation,
        &["Variant", "Pieces", "Won", "Longest win"],
        &rows,
        usize::MAX,
        |(findings, mate)| {
            let longest = mate.summary.longest.map_or("none".into(), |moves| moves.to_string());
            vec![
                Cell::text(&findings.label),
                Cell::text(&mate.pieces),
                Cell::percent(Some(mate.summary.won)),
                Cell::number(Some(mate.summary.longest.unwrap_or(0).into()), |_| longest.clone()),
            ]
        },
    )
}
