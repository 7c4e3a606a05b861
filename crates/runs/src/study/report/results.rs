//! A study's results as JSON and CSV.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use assay_analysis::Fault;
use assay_endgame::Summary;
use assay_render::{self as report, Elo};
use assay_stats::Mean;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::study::{
    Balance, FIGURES, Figure, Level, Line, Mates, Objection, Phase, PhaseValues, PieceValue, Trial, VariantFindings,
};

/// A figure as three fields: `key`, `key_low` and `key_high`.
fn fields(key: &str, mean: Option<Mean>) -> Map<String, Value> {
    let ends = [mean.map(|mean| mean.value), mean.map(|mean| mean.low), mean.map(|mean| mean.high)];
    ["", "_low", "_high"].iter().zip(ends).map(|(end, value)| (format!("{key}{end}"), value.into())).collect()
}

/// Each of the figures, or nothing in their fields.
#[derive(Clone, Serialize)]
struct Figures(Map<String, Value>);

impl Figures {
    fn by<'a>(level_for: impl Fn(&Figure) -> Option<&'a Level>) -> Figures {
        let each = FIGURES
            .iter()
            .map(|figure| fields(figure.key, level_for(figure).and_then(|level| (figure.measure)(level).ok())));
        Figures(each.flatten().collect())
    }
}

impl Default for Figures {
    fn default() -> Figures {
        Figures::by(|_| None)
    }
}

#[derive(Clone, Default, Serialize)]
struct LevelRow {
    strength: String,
    games: u64,
    /// Different positions after the opening.
    openings: u64,
    forfeits: u64,
    #[serde(flatten)]
    figures: Figures,
}

impl LevelRow {
    fn of(level: &Level) -> LevelRow {
        LevelRow {
            strength: level.strength.clone(),
            games: level.games(),
            openings: level.openings(),
            forfeits: level.forfeits,
            figures: Figures::by(|_| Some(level)),
        }
    }
}

#[derive(Clone, Default, Serialize)]
struct EndingRow {
    strength: String,
    ending: String,
    games: u64,
    share: f64,
    share_low: f64,
    share_high: f64,
}

impl EndingRow {
    fn all_of(level: &Level) -> impl Iterator<Item = EndingRow> {
        level.endings().into_iter().map(|(ending, games, share)| EndingRow {
            strength: level.strength.clone(),
            ending,
            games,
            share: share.value,
            share_low: share.low,
            share_high: share.high,
        })
    }
}

#[derive(Clone, Default, Serialize)]
struct PieceRow {
    name: String,
    letter: String,
    /// The piece that counts as 1.
    unit: Option<&'static str>,
    value: Option<f64>,
    value_low: Option<f64>,
    value_high: Option<f64>,
    #[serde(flatten)]
    elo: Elo,
}

#[derive(Clone, Serialize)]
struct LineRow {
    moves: String,
    evaluation: String,
    games: u64,
    #[serde(flatten)]
    score: Map<String, Value>,
}

impl LineRow {
    fn of(line: &Line) -> LineRow {
        let score = fields("white_score", line.white_score);
        LineRow { moves: line.game.movetext(), evaluation: super::openings::evaluation(line), games: line.games, score }
    }
}

#[derive(Serialize)]
struct HandicapRow {
    white_lacks: String,
    black_lacks: String,
    games: u64,
    #[serde(flatten)]
    swing: Map<String, Value>,
    /// Why the verdict is withheld: `blind` or `fading`.
    objection: Option<&'static str>,
}

impl HandicapRow {
    fn of(trial: &Trial) -> HandicapRow {
        let [white_lacks, black_lacks] = trial.handicaps.clone();
        let objection = trial.objection.as_ref().map(|objection| match objection {
            Objection::Blind => "blind",
            Objection::Fading(_) => "fading",
        });
        HandicapRow { white_lacks, black_lacks, games: trial.games, swing: fields("swing", trial.swing), objection }
    }
}

#[derive(Serialize)]
struct ForcedWinRow {
    side: &'static str,
    moves: u32,
    first_move: String,
}

#[derive(Serialize)]
struct BalanceRow {
    changes: Vec<String>,
    fen: String,
    candidates: usize,
    fairness: &'static str,
    /// Of the fresh games.
    #[serde(flatten)]
    confirmation: LevelRow,
}

#[derive(Serialize)]
pub(super) struct VariantRow {
    name: String,
    is_parent: bool,
    forced_win: Option<ForcedWinRow>,
    fairness: &'static str,
    #[serde(flatten)]
    strongest: LevelRow,
    /// Why each figure without a value has none.
    undetermined: BTreeMap<&'static str, &'static str>,
    strengths: Vec<LevelRow>,
    endings: Vec<EndingRow>,
    pieces: Vec<PieceRow>,
    pair_bonuses: Vec<PieceRow>,
    endgame_pieces: Vec<PieceRow>,
    hand_pieces: Vec<PieceRow>,
    handicap: Option<HandicapRow>,
    openings_tried: Vec<LineRow>,
    main_line: Option<String>,
    dominant_move: Option<String>,
    mates: Vec<Summary>,
    piece_games: u64,
    values_settled: Option<bool>,
    balance: Option<BalanceRow>,
}

impl VariantRow {
    pub(super) fn of(findings: &VariantFindings, mates: &Mates) -> VariantRow {
        let strongest = findings.strongest();
        let values = findings.values.as_ref();
        let piece = |phase: &PhaseValues, piece: &PieceValue| PieceRow {
            unit: phase.unit.map(|unit| findings.variant.piece(unit).noun),
            name: findings.variant.piece(piece.kind).noun.to_owned(),
            letter: findings.variant.piece(piece.kind).letter.into(),
            value: piece.value.map(|mean| mean.value),
            value_low: piece.value.map(|mean| mean.low),
            value_high: piece.value.map(|mean| mean.high),
            elo: piece.elo.into(),
        };

        let pieces = |wanted: Phase| {
            let phases = values.iter().flat_map(|values| &values.phases).filter(|phase| phase.phase == wanted);
            phases.flat_map(|phase| phase.pieces.iter().map(|own| piece(phase, own))).collect()
        };
        let bonuses =
            values.iter().flat_map(|values| values.pair_bonuses.iter().map(|own| piece(values.middlegame(), own)));
        let theory = findings.openings.as_ref();

        let forced_win = findings.forced_win.as_ref().map(|win| ForcedWinRow {
            side: win.side.fold_wb("White", "Black"),
            moves: win.moves,
            first_move: win.first_move.clone(),
        });
        let balance = match &findings.balance {
            Some(Balance::Found { changes, start, candidates, confirmation }) => Some(BalanceRow {
                changes: changes.iter().map(|change| change.describe(findings.variant)).collect(),
                fen: start.fen(),
                candidates: *candidates,
                fairness: confirmation.fairness().as_str(),
                confirmation: LevelRow::of(confirmation),
            }),
            _ => None,
        };

        let lacks = FIGURES
            .iter()
            .filter_map(|figure| Some((figure.key, (figure.measure)(findings.strongest_for(figure)).err()?)));
        VariantRow {
            name: findings.label.clone(),
            is_parent: findings.is_parent,
            forced_win,
            fairness: findings.fairness().as_str(),
            strongest: LevelRow {
                figures: Figures::by(|figure| Some(findings.strongest_for(figure))),
                ..LevelRow::of(strongest)
            },
            undetermined: lacks.collect(),
            strengths: findings.levels.iter().map(LevelRow::of).collect(),
            endings: findings.levels.iter().flat_map(EndingRow::all_of).collect(),
            pieces: pieces(Phase::Middlegame),
            pair_bonuses: bonuses.collect(),
            endgame_pieces: pieces(Phase::Endgame),
            hand_pieces: pieces(Phase::Hand),
            handicap: findings.trial.as_ref().map(HandicapRow::of),
            openings_tried: theory
                .iter()
                .flat_map(|theory| theory.first_moves.iter().chain(&theory.replies))
                .map(LineRow::of)
                .collect(),
            main_line: theory.map(|theory| theory.main_line.movetext()),
            dominant_move: theory.and_then(|theory| Some(theory.dominant()?.game.movetext())),
            mates: mates.solved.iter().map(|mate| mate.summary.clone()).collect(),
            piece_games: values.map_or(0, |values| values.middlegame().games),
            values_settled: values.filter(|values| values.is_told).map(|values| values.is_settled),
            balance,
        }
    }
}

#[derive(Default, Serialize)]
pub(super) struct DifferenceRow {
    pub(super) variant: String,
    pub(super) against: String,
    pub(super) strength: String,
    /// A figure's key, or an ending.
    pub(super) figure: String,
    pub(super) difference: f64,
    pub(super) difference_low: f64,
    pub(super) difference_high: f64,
    pub(super) significant: bool,
}

#[derive(Serialize)]
pub(super) struct Results {
    pub(super) format: u32,
    pub(super) games: u64,
    pub(super) warnings: Vec<String>,
    pub(super) conclusions: Vec<String>,
    pub(super) engine: String,
    /// The parent is the last.
    pub(super) variants: Vec<VariantRow>,
    pub(super) differences: Vec<DifferenceRow>,
    pub(super) faults: Vec<Fault>,
}

/// A row of a table that has every variant's.
#[derive(Default, Serialize)]
struct OfVariant<T> {
    variant: String,
    #[serde(flatten)]
    row: T,
}

impl Results {
    fn gathered<T: Clone>(&self, rows: fn(&VariantRow) -> &[T]) -> Vec<OfVariant<T>> {
        let mut all = Vec::new();
        for variant in &self.variants {
            all.extend(rows(variant).iter().map(|row| OfVariant { variant: variant.name.clone(), row: row.clone() }));
        }
        all
    }

    pub(super) fn write_tables(&self, tables: &Path) -> Result<()> {
        report::write_table(&tables.join("strengths.csv"), &self.gathered(|variant| &variant.strengths))?;
        report::write_table(&tables.join("endings.csv"), &self.gathered(|variant| &variant.endings))?;
        report::write_table(&tables.join("pieces.csv"), &self.gathered(|variant| &variant.pieces))?;
        report::write_table(&tables.join("endgame_pieces.csv"), &self.gathered(|variant| &variant.endgame_pieces))?;
        report::write_table(&tables.join("hand_pieces.csv"), &self.gathered(|variant| &variant.hand_pieces))?;
        report::write_table(&tables.join("differences.csv"), &self.differences)
    }
}
