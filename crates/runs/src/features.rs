//! Choosing features and showing them, for every run that has some.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Result, bail};
use assay_analysis::{FeatureProbe, Probe};
use assay_common::text;
use assay_engine::{Definition, Definitions, FEATURES, FeatureSet, Program, Selection, raw_values};
use assay_render::Diagram;
use assay_rules::{Color, Position, Variant};

/// What stands in a list for the features that mean something in the variant, with those that are defined.
pub const DEFAULT: &str = "default";

/// The features of a feature file, which is checked against a variant if there is one.
pub fn definitions(file: Option<&Path>, variant: Option<&'static Variant>) -> Result<Definitions> {
    let Some(file) = file else { return Ok(Definitions::default()) };
    let definitions = Definitions::load(&file.to_string_lossy())?;
    Ok(match variant {
        Some(variant) => definitions.in_variant(variant)?,
        None => definitions,
    })
}

fn words(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(|word| word.trim().trim_start_matches('+'))
}

/// The features of a comma list. A set means those of it that the variant offers; naming another is an error.
pub fn select(list: &str, variant: &'static Variant, defined: &Definitions) -> Result<Selection> {
    Ok(select_telling(list, variant, defined, false)?.0)
}

/// The same, and the reason for each feature of a set that is left out since it says nothing. That is done for
/// [`DEFAULT`], and with `drops_idle` for any set.
pub(crate) fn select_telling(
    list: &str,
    variant: &'static Variant,
    defined: &Definitions,
    drops_idle: bool,
) -> Result<(Selection, BTreeMap<String, String>)> {
    let has = |name: &str| words(list).any(|word| text::same_name(word, name));
    let spelled = Vec::from_iter(words(list).map(|word| if word.eq_ignore_ascii_case(DEFAULT) { "all" } else { word }));
    let mut selection = Selection::parse(&spelled.join(","), defined)?;

    let offered = selection.built_in.offered_in(variant);
    if let Some(index) =
        selection.built_in.indices().find(|&index| has(FEATURES[index].name()) && !offered.contains(index))
    {
        bail!("the feature {} means nothing in {}", FEATURES[index].name(), variant.name());
    }
    selection.built_in = offered;

    let mut left_out = BTreeMap::new();
    if (drops_idle || has(DEFAULT)) && offered.indices().any(|index| !has(FEATURES[index].name())) {
        let idle = assay_train::idle_features(variant, offered).into_iter().filter(|(name, _)| !has(name));
        left_out.extend(idle.map(|(name, reason)| (name.to_owned(), reason)));
    }
    Ok((selection.only(|name| !left_out.contains_key(name)), left_out))
}

/// A feature that can be shown on a position.
pub struct Shown {
    pub name: String,
    pub sentence: String,
    pub expression: Option<String>,
    /// Its place among the built-in features.
    index: Option<usize>,
    program: Option<Program>,
}

impl Shown {
    pub fn all(selection: &Selection, variant: &'static Variant) -> Vec<Shown> {
        let new = |name: &str, sentence: String, index, definition: Option<Definition>| Shown {
            name: name.into(),
            sentence,
            expression: definition.as_ref().map(|definition| definition.expression().into()),
            index,
            program: definition.and_then(|definition| Program::of(variant, [&definition]).ok()),
        };

        let built_in = selection.built_in.indices().map(|index| {
            let feature = &FEATURES[index];
            new(feature.name(), feature.description().into(), Some(index), feature.definition())
        });
        let defined =
            selection.defined.iter().map(|row| new(row.name(), row.sentence(variant), None, Some(row.clone())));
        built_in.chain(defined).collect()
    }

    /// Black's and White's terms, if it has a definition.
    pub fn terms(&self, position: &Position) -> Option<[f32; 2]> {
        self.program.as_ref()?.terms(position).first().copied()
    }

    /// White's term less Black's.
    pub fn for_white(&self, position: &Position) -> f32 {
        let mut value = self.terms(position).map_or(0.0, |[black, white]| white - black);
        if let Some(index) = self.index {
            let sign = position.turn().fold_wb(1.0, -1.0);
            raw_values(position, FeatureSet::NONE.with(index, true), |_, raw| value = sign * raw);
        }
        value
    }

    /// The squares that count for a side, as bits of the variant's shape.
    pub fn squares(&self, position: &Position, color: Color) -> u128 {
        let measured = self.program.iter().flat_map(|program| program.measured_squares(position));
        measured.fold(0, |all, both| all | both[color as usize])
    }

    /// One of some positions in which White has clearly more of it, though not freakishly so.
    pub(crate) fn example<'a>(&self, positions: &'a [Position]) -> Option<&'a Position> {
        let mut leads = Vec::from_iter(positions.iter().map(|position| (self.for_white(position), position)));
        leads.retain(|lead| lead.0 > 0.0);
        leads.sort_by(|a, b| b.0.total_cmp(&a.0));
        leads.get(leads.len() / 5).map(|lead| lead.1)
    }

    /// A position, with the squares marked that count for White.
    pub(crate) fn diagram(&self, position: &Position) -> Diagram {
        let shape = position.variant().shape();
        let marked = Vec::from_iter(shape.squares_of(self.squares(position, Color::White)));
        let lead = (100.0 * self.for_white(position)).round() / 100.0;
        let marks = if marked.is_empty() { "" } else { " The marked squares count for White." };
        let remark = format!("White has {lead} more.{marks}");
        Diagram { caption: self.name.clone(), remark, ..crate::diagrams::framed(position, &marked) }
    }
}

type Compiled = Arc<(Selection, Program)>;

/// Every feature but those of material, which a fit on positions counts piece by piece.
struct Measured {
    defined: Definitions,
    /// What each variant has of those.
    compiled: Mutex<Vec<(&'static Variant, Compiled)>>,
}

impl Measured {
    fn of(&self, variant: &'static Variant) -> Compiled {
        let mut compiled = self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = compiled.iter().find(|known| known.0 == variant) {
            return known.clone();
        }

        let defined = self.defined.clone().only(|definition| Program::of(variant, [definition]).is_ok());
        let program = Program::of(variant, defined.iter()).expect("each of them has been compiled");
        let built_in = FeatureSet::ALL.offered_in(variant).without_material();
        let new = Arc::new((Selection { built_in, defined }, program));
        compiled.push((variant, new.clone()));
        new
    }
}

impl Probe for Measured {
    fn names(&self, variant: &'static Variant) -> Vec<String> {
        self.of(variant).0.names()
    }

    fn values(&self, position: &Position, values: &mut Vec<f32>) {
        let (selection, program) = &*self.of(position.variant());
        raw_values(position, selection.built_in, |_, raw| values.push(raw));
        let us = position.turn();
        values.extend(program.terms(position).iter().map(|terms| terms[us as usize] - terms[!us as usize]));
    }
}

/// What measures the built-in features and these in an analysis. Each variant gets those that it can have.
pub fn probe(defined: Definitions) -> FeatureProbe {
    Arc::new(Measured { defined, compiled: Mutex::default() })
}
