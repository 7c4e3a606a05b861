//! The evaluation as a few dozen numbers, which a short self-play can fit and one line of text can hold.

use assay_common::text;

use super::features::{MATERIAL, PIECE_POSITION};
use super::weights_file::MAX_WEIGHT;
use super::{FEATURES, FeatureSet, Weights};
use crate::EngineError;

/// A feature's weight, a piece's value, or the size of all the tables.
#[derive(Clone, Debug)]
pub struct Term {
    /// `mobility`, `pieces.knight`, `pocket.knight` or `piece_position`.
    pub name: String,
    pub feature: String,
    /// `None` for the tables, whose weight is a percentage of what they are now.
    pub parameter: Option<usize>,
}

impl Weights {
    /// The terms of some built-in features, and of all that it defines.
    pub fn coarse_terms(&self, features: FeatureSet) -> Vec<Term> {
        let term = |name: String, feature: &str, parameter| Term { name, feature: feature.into(), parameter };
        let mut terms = Vec::new();
        for index in features.indices() {
            let feature = FEATURES[index].name();
            if index != MATERIAL {
                terms.push(term(feature.into(), feature, (index != PIECE_POSITION).then_some(index)));
                continue;
            }

            for piece in self.variant.pieces() {
                terms.push(term(format!("pieces.{}", piece.name), feature, Some(Weights::piece_parameter(piece.kind))));
                if self.variant.has_pockets() {
                    terms.push(term(
                        format!("pocket.{}", piece.name),
                        feature,
                        Some(self.pocket_parameter(piece.kind)),
                    ));
                }
            }
        }

        for (place, definition) in self.defined.iter().enumerate() {
            terms.push(term(definition.name().into(), definition.name(), Some(self.first_defined() + place)));
        }
        terms
    }

    /// Gives a term these weights for the middlegame and the endgame.
    pub fn set_term(&mut self, term: &Term, weights: [f32; 2]) {
        if let Some(parameter) = term.parameter {
            self.values[parameter] = weights;
            return;
        }

        for parameter in self.tables() {
            let scaled = |stage: usize| self.values[parameter][stage] * weights[stage] / 100.0;
            self.values[parameter] = [0, 1].map(|stage| scaled(stage).clamp(-MAX_WEIGHT, MAX_WEIGHT));
        }
    }

    /// Sets the terms of a comma list such as `mobility=4/3.5,pieces.knight=310/300`.
    pub(crate) fn set_terms(&mut self, list: &str) -> Result<(), EngineError> {
        let terms = self.coarse_terms(FeatureSet::ALL);
        for (name, weights) in read_terms(list)? {
            let term = terms.iter().find(|term| text::same_name(&term.name, name));
            let unknown =
                || EngineError::Unknown(text::unknown("term", name, terms.iter().map(|term| term.name.as_str())));
            self.set_term(term.ok_or_else(unknown)?, weights);
        }
        Ok(())
    }
}

/// The names and weights of such a list. One number stands for both stages.
pub(crate) fn read_terms(list: &str) -> Result<Vec<(&str, [f32; 2])>, EngineError> {
    let number = |text: &str| text.trim().parse().ok().filter(|weight: &f32| weight.abs() <= MAX_WEIGHT);
    let mut terms = Vec::new();
    for entry in list.split(',').filter(|entry| !entry.trim().is_empty()) {
        let (name, weights) = entry.split_once('=').unwrap_or((entry, ""));
        let (early, late) = weights.split_once('/').unwrap_or((weights, weights));
        let Some((early, late)) = number(early).zip(number(late)) else {
            let wanted = "entries such as mobility=4/3".into();
            return Err(EngineError::Value { option: "FeatureWeights".into(), wanted, value: text::excerpt(entry) });
        };
        terms.push((name.trim(), [early, late]));
    }
    Ok(terms)
}
