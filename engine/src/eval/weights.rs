//! Tuned weights, and the file that holds them.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use assay_rules::{Color, Position, Role, Square, Variant};
use assay_text as text;
use serde::Deserialize;

use super::features::{FEATURES, Feature, FeatureSet, MATERIAL, PIECE_POSITION};
use super::tables;
use super::view::PAWNS;

const FORMAT: u32 = 1;
const ROLES: [&str; 6] = ["pawn", "knight", "bishop", "rook", "queen", "king"];
/// The largest weight, in centipawns.
const MAX_WEIGHT: f32 = 20_000.0;

/// Where each group starts in the list of parameters.
const PIECES: usize = FEATURES.len();
const POCKET: usize = PIECES + 6;
const TABLES: usize = POCKET + 6;
const PARAMETERS: usize = TABLES + 6 * 64;

/// A weight, in centipawns in the middlegame and the endgame, for each linear term of the evaluation.
///
/// `material` has a weight for each kind of man on the board and in the pocket, and `piece_position` one for each
/// kind on each square. Every other feature has one weight.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    variant: &'static Variant,
    values: Vec<[f32; 2]>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: u32,
    variant: String,
    #[serde(default)]
    features: BTreeMap<String, [f32; 2]>,
    #[serde(default)]
    pieces: BTreeMap<String, [f32; 2]>,
    #[serde(default)]
    pocket: BTreeMap<String, [f32; 2]>,
    #[serde(default)]
    tables: BTreeMap<String, Table>,
}

/// Ranks from the eighth down, as on a diagram.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    middlegame: [[f32; 8]; 8],
    endgame: [[f32; 8]; 8],
}

impl Weights {
    /// Weights that follow from the rules and the feature table alone.
    pub fn untuned(variant: &'static Variant) -> Weights {
        let burden = variant.men_are_a_burden();
        let mut values: Vec<[f32; 2]> = FEATURES.iter().map(|feature| feature.weights).collect();
        let pieces = PAWNS.map(|pawns| match pawns as f32 {
            _ if burden => [-30.0; 2],
            pawns if variant.has_explosions() || variant.has_drops() => [100.0 * pawns.powf(0.75); 2],
            pawns => [105.0 * pawns; 2],
        });

        values.extend(pieces.iter().chain(&pieces));
        let scale = if burden || variant.is_race() { 0.0 } else { 1.0 };
        values.extend(tables::CLASSIC.as_flattened().iter().map(|pair| pair.map(|value| scale * value as f32)));
        Weights { variant, values }
    }

    /// The weights that the engine uses for `Weights=tuned`.
    pub fn built_in(variant: &'static Variant) -> Weights {
        let parse = |text| Weights::parse(text).expect("a test reads every built-in weights file");
        Weights { variant, ..crate::builtin::weights(variant).map_or_else(|| Weights::untuned(variant), parse) }
    }

    /// Reads a weights file. What it leaves out keeps its untuned value.
    pub fn load(path: &Path) -> Result<Weights, String> {
        let parsed =
            assay_files::read_file(path).map_err(|error| error.to_string()).and_then(|text| Weights::parse(&text));
        parsed.map_err(|error| format!("cannot use the weights file {}: {error}", path.display()))
    }

    fn parse(source: &str) -> Result<Weights, String> {
        let file: File = toml::from_str(source).map_err(|error: toml::de::Error| {
            format!("line {}: {}", text::line_at(source, error.span().map_or(0, |span| span.start)), error.message())
        })?;

        if file.format != FORMAT {
            return Err(format!("it has format {}, and this version reads format {FORMAT}", file.format));
        }

        let mut weights = Weights::untuned(Variant::find(&file.variant).map_err(|error| error.to_string())?);
        let role = |name: &str| {
            ROLES.iter().position(|role| text::same_name(role, name)).ok_or_else(|| text::unknown("piece", name, ROLES))
        };

        for (name, &pair) in &file.features {
            match Feature::find(name)? {
                MATERIAL => return Err("the weights of material go under [pieces] and [pocket]".into()),
                PIECE_POSITION => return Err("the weights of piece_position go under [tables]".into()),
                index => weights.values[index] = pair,
            }
        }

        for (start, group) in [(PIECES, &file.pieces), (POCKET, &file.pocket)] {
            for (name, &pair) in group {
                weights.values[start + role(name)?] = pair;
            }
        }

        for (name, table) in &file.tables {
            let start = TABLES + 64 * role(name)?;
            for (square, pair) in weights.values[start..start + 64].iter_mut().enumerate() {
                *pair = [table.middlegame, table.endgame].map(|ranks| ranks[7 - square / 8][square % 8]);
            }
        }

        match weights.values.as_flattened().iter().find(|value| value.is_nan() || value.abs() > MAX_WEIGHT) {
            Some(value) => Err(format!("the weight {value} is not within ±{MAX_WEIGHT}")),
            None => Ok(weights),
        }
    }

    /// The text of a weights file.
    pub fn to_toml(&self) -> String {
        let mut out = format!(
            "# Centipawns, as [middlegame, endgame].\nformat = {FORMAT}\nvariant = \"{}\"\n",
            self.variant.definition()
        );
        let mut group = |title: &str, rows: Vec<(&str, usize)>| {
            let _ = writeln!(out, "\n[{title}]");

            for (name, index) in rows {
                let _ = writeln!(out, "{name} = [{:.1}, {:.1}]", self.values[index][0], self.values[index][1]);
            }
        };

        let scalars = FeatureSet::ALL
            .offered_in(self.variant)
            .indices()
            .filter(|index| ![MATERIAL, PIECE_POSITION].contains(index));
        group("features", scalars.map(|index| (FEATURES[index].name(), index)).collect());
        group("pieces", ROLES.into_iter().zip(PIECES..).collect());
        if self.variant.has_drops() {
            group(
                "pocket",
                ROLES.into_iter().zip(POCKET..).take(6 - usize::from(self.variant.has_royal_kings())).collect(),
            );
        }

        for (name, table) in ROLES.iter().zip(self.values[TABLES..].chunks(64)) {
            let _ = writeln!(out, "\n[tables.{name}]");
            for (stage, title) in ["middlegame", "endgame"].iter().enumerate() {
                let rank = |rank: &[[f32; 2]]| {
                    rank.iter().map(|pair| format!("{:4}", pair[stage].round() as i32)).collect::<Vec<_>>().join(",")
                };
                let ranks: Vec<String> = table.chunks(8).rev().map(rank).collect();
                let _ = writeln!(out, "{title} = [\n  [{}],\n]", ranks.join("],\n  ["));
            }
        }

        out
    }

    /// The variant that the weights are for.
    pub fn variant(&self) -> &'static Variant {
        self.variant
    }

    /// All parameters, in the order of the indices that [`Weights::terms`] gives.
    pub fn parameters(&self) -> &[[f32; 2]] {
        &self.values
    }

    /// The parameters, for a tuner to change.
    pub fn parameters_mut(&mut self) -> &mut [[f32; 2]] {
        &mut self.values
    }

    /// The feature that a parameter belongs to.
    pub fn feature_of(parameter: usize) -> usize {
        match parameter {
            ..PIECES => parameter,
            PIECES..TABLES => MATERIAL,
            TABLES.. => PIECE_POSITION,
        }
    }

    /// The parameter of a kind of man on the board.
    pub fn piece_parameter(role: Role) -> usize {
        PIECES + role as usize - 1
    }

    /// The parameter of a kind of man on a square.
    pub fn table_parameter(role: Role, square: Square) -> usize {
        TABLES + 64 * (role as usize - 1) + square as usize
    }

    /// Gives `take` a parameter and its multiplier for each term of the side to move's evaluation.
    pub fn terms(position: &Position, features: FeatureSet, mut take: impl FnMut(usize, f32)) {
        let us = position.turn();
        super::raw_values(position, features.with(MATERIAL, false).with(PIECE_POSITION, false), &mut take);
        for role in Role::ALL {
            if features.contains(MATERIAL) {
                let men = |color| position.men(color, role).count() as f32;
                take(Weights::piece_parameter(role), men(us) - men(!us));
                take(
                    POCKET + role as usize - 1,
                    f32::from(position.pocket(us, role)) - f32::from(position.pocket(!us, role)),
                );
            }
            for color in Color::ALL.into_iter().filter(|_| features.contains(PIECE_POSITION)) {
                for square in position.men(color, role) {
                    let seen = Square::new((square as usize ^ tables::rank_flip(position, color)) as u32);
                    take(Weights::table_parameter(role, seen), if color == us { 1.0 } else { -1.0 });
                }
            }
        }
    }

    /// Whole centipawns for each man on each square and in the pocket, as far as `features` count them.
    pub(super) fn men(&self, features: FeatureSet) -> (tables::Tables, [[i32; 2]; 6]) {
        debug_assert_eq!(self.values.len(), PARAMETERS);
        let counted = |index: usize| {
            self.values[index]
                .map(|value| if features.contains(Weights::feature_of(index)) { value.round() as i32 } else { 0 })
        };

        let on_square = |role: usize, square: usize| {
            let man = counted(PIECES + role);
            let place = counted(TABLES + 64 * role + square);
            [man[0] + place[0], man[1] + place[1]]
        };

        let board = std::array::from_fn(|role| std::array::from_fn(|square| on_square(role, square)));
        (board, std::array::from_fn(|role| counted(POCKET + role)))
    }
}
