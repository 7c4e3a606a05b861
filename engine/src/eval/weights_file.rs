//! The file that holds weights.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use assay_common::{files, text};
use assay_rules::Variant;
use assay_rules::board::Kind;
use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;

use super::features::{FEATURES, Feature, FeatureSet, MATERIAL, PIECE_POSITION};
use super::{Definitions, Weights};
use crate::eval::network::Network;
use crate::{EngineError, FileError};

/// Weights are written in the oldest format that can hold them. The second has the pieces and the board of a fairy variant, or a
/// network, and the third has definitions.
const FORMATS: [u32; 3] = [1, 2, 3];
/// The largest weight, in centipawns.
pub(super) const MAX_WEIGHT: f32 = 20_000.0;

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
    definitions: Option<toml::Table>,
    network: Option<Embedded>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Embedded {
    /// The bytes of a network file.
    base64: String,
}

/// Ranks from the last down, as on a diagram.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    middlegame: Vec<Vec<f32>>,
    endgame: Vec<Vec<f32>>,
}

impl Weights {
    /// Reads a weights file. What it leaves out keeps its untuned value.
    pub fn load(path: &Path) -> Result<Weights, EngineError> {
        let parsed = files::read_file(path).map_err(FileError::Io).and_then(|text| Weights::parse(&text));
        parsed.map_err(|error| error.of("weights file", path))
    }

    pub(super) fn parse(source: &str) -> Result<Weights, FileError> {
        let file: File = toml::from_str(source).map_err(|error| FileError::in_toml(source, &error))?;

        if !FORMATS.contains(&file.format) {
            return Err(FileError::Format { found: file.format as usize, known: "formats 1 to 3" });
        }

        let mut weights = Weights::untuned(Variant::find(&file.variant)?);
        if file.definitions.is_some() {
            weights = weights.with_definitions(&Definitions::parse("[definitions]", source, "definitions")?)?;
        }

        for (name, &pair) in &file.features {
            if let Some(place) = weights.defined.iter().position(|definition| definition.name() == name) {
                let index = weights.first_defined() + place;
                weights.values[index] = pair;
                continue;
            }

            match Feature::find(name)? {
                MATERIAL => {
                    return Err(FileError::Content("the weights of material go under [pieces] and [pocket]".into()));
                }
                PIECE_POSITION => {
                    return Err(FileError::Content("the weights of piece_position go under [tables]".into()));
                }
                index => weights.values[index] = pair,
            }
        }

        for (name, &pair) in &file.pieces {
            let index = Weights::piece_parameter(weights.kind(name)?);
            weights.values[index] = pair;
        }

        for (name, &pair) in &file.pocket {
            let index = weights.pocket_parameter(weights.kind(name)?);
            weights.values[index] = pair;
        }

        for (name, table) in &file.tables {
            weights.read_table(name, table)?;
        }

        if let Some(embedded) = &file.network {
            weights.read_network(embedded).map_err(|error| FileError::Network(error.into()))?;
        }

        match weights.values.as_flattened().iter().find(|value| value.is_nan() || value.abs() > MAX_WEIGHT) {
            Some(value) => Err(FileError::Content(format!("the weight {value} is not within ±{MAX_WEIGHT}"))),
            None => Ok(weights),
        }
    }

    fn kind(&self, name: &str) -> Result<Kind, FileError> {
        let pieces = self.variant.pieces();
        let piece = pieces.clone().find(|piece| text::same_name(piece.name, name));
        piece
            .map(|piece| piece.kind)
            .ok_or_else(|| FileError::Content(text::unknown("piece", name, pieces.map(|piece| piece.name))))
    }

    fn read_network(&mut self, embedded: &Embedded) -> Result<(), FileError> {
        let bytes =
            BASE64_STANDARD.decode(&embedded.base64).map_err(|_| FileError::Damaged("it is not in Base64".into()))?;
        let network = Network::from_bytes(&bytes)?;
        if !network.is_for(self.variant) {
            return Err(FileError::Content(format!("it is for {}, not {}", network.variant(), self.variant.name())));
        }

        self.network = Some(network.into());
        Ok(())
    }

    fn read_table(&mut self, name: &str, table: &Table) -> Result<(), FileError> {
        let kind = self.kind(name)?;
        let shape = self.variant.shape();
        let stages = [&table.middlegame, &table.endgame];
        let fits = |ranks: &Vec<Vec<f32>>| {
            ranks.len() == usize::from(shape.ranks) && ranks.iter().all(|rank| rank.len() == usize::from(shape.files))
        };
        if !stages.into_iter().all(fits) {
            return Err(FileError::Content(format!(
                "[tables.{name}] needs {} ranks of {} numbers",
                shape.ranks, shape.files
            )));
        }

        for (file, rank) in shape.coordinates() {
            let index = self.table_parameter(kind, file, rank);
            self.values[index] = stages.map(|ranks| ranks[usize::from(shape.ranks - 1 - rank)][usize::from(file)]);
        }
        Ok(())
    }

    /// The text of a weights file.
    pub fn to_toml(&self) -> String {
        let variant = self.variant;
        let format = FORMATS
            [if self.defined.is_empty() { usize::from(variant.is_fairy() || self.network.is_some()) } else { 2 }];
        let mut out = format!(
            "# Centipawns, as [middlegame, endgame].\nformat = {format}\nvariant = \"{}\"\n",
            variant.definition()
        );
        if !self.defined.is_empty() {
            let _ = write!(out, "\n[definitions]\n{}", self.defined.to_table());
        }

        let mut group = |title: &str, rows: Vec<(&str, usize)>| {
            let _ = writeln!(out, "\n[{title}]");
            for (name, index) in rows {
                let _ = writeln!(out, "{name} = [{:.1}, {:.1}]", self.values[index][0], self.values[index][1]);
            }
        };

        let scalars =
            FeatureSet::ALL.offered_in(variant).indices().filter(|index| ![MATERIAL, PIECE_POSITION].contains(index));
        let defined = self.defined.iter().map(|definition| definition.name()).zip(self.first_defined()..);
        group("features", scalars.map(|index| (FEATURES[index].name(), index)).chain(defined).collect());
        group("pieces", variant.pieces().map(|piece| (piece.name, Weights::piece_parameter(piece.kind))).collect());
        if variant.has_pockets() {
            let held = variant.pieces().filter(|piece| piece.kind != Kind::KING || !variant.has_royal_kings());
            group("pocket", held.map(|piece| (piece.name, self.pocket_parameter(piece.kind))).collect());
        }

        let shape = variant.shape();
        for piece in variant.pieces() {
            let _ = writeln!(out, "\n[tables.{}]", piece.name);
            for (stage, title) in ["middlegame", "endgame"].iter().enumerate() {
                let entry = |file, rank| {
                    format!("{:4}", self.values[self.table_parameter(piece.kind, file, rank)][stage].round() as i32)
                };
                let row = |rank| (0..shape.files).map(|file| entry(file, rank)).collect::<Vec<_>>().join(",");
                let rows: Vec<String> = (0..shape.ranks).rev().map(row).collect();
                let _ = writeln!(out, "{title} = [\n  [{}],\n]", rows.join("],\n  ["));
            }
        }

        if let Some(network) = &self.network {
            let _ = writeln!(out, "\n[network]\nbase64 = \"{}\"", BASE64_STANDARD.encode(network.to_bytes()));
        }
        out
    }
}
