//! A choice among the built-in features and some defined ones.

use assay_common::text;

use super::{Definitions, FEATURES, FeatureSet};
use crate::EngineError;

#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    pub built_in: FeatureSet,
    pub defined: Definitions,
}

impl Selection {
    /// Reads a comma list of names, in which `all` and `classic` stand for their sets and `none` for no feature.
    /// A name after `-` is left out, wherever it stands; a list of only those leaves them out of the classic features.
    pub fn parse(list: &str, defined: &Definitions) -> Result<Selection, EngineError> {
        let names = Vec::from_iter(FEATURES.iter().map(|row| row.name()).chain(defined.iter().map(|row| row.name())));
        let classic = (1u128 << FeatureSet::CLASSIC.indices().count()) - 1;

        let mut added = None;
        let mut removed = None;
        for word in list.split(',').map(str::trim).filter(|word| !word.is_empty()) {
            let (set, name) = match word.strip_prefix('-') {
                Some(name) => (&mut removed, name),
                None => (&mut added, word.trim_start_matches('+')),
            };
            *set.get_or_insert(0) |= match name.trim().to_ascii_lowercase().as_str() {
                "all" => u128::MAX,
                "classic" => classic,
                "none" => 0,
                _ => match names.iter().position(|known| text::same_name(known, name)) {
                    Some(place) => 1 << place,
                    None => return Err(EngineError::Unknown(text::unknown("feature", name, names))),
                },
            };
        }

        let chosen = added.unwrap_or(if removed.is_some() { classic } else { 0 }) & !removed.unwrap_or(0);
        let is_chosen =
            |name: &str| names.iter().position(|&known| known == name).is_some_and(|place| chosen >> place & 1 == 1);
        Ok(Selection {
            built_in: FeatureSet::ALL.filter(|index| chosen >> index & 1 == 1),
            defined: defined.clone().only(|definition| is_chosen(definition.name())),
        })
    }

    /// The built-in ones in their order, and then the others.
    pub fn names(&self) -> Vec<String> {
        let built_in = self.built_in.indices().map(|index| FEATURES[index].name());
        built_in.chain(self.defined.iter().map(|definition| definition.name())).map(String::from).collect()
    }

    /// Those whose names pass a test.
    pub fn only(self, is_kept: impl Fn(&str) -> bool) -> Selection {
        Selection {
            built_in: self.built_in.filter(|index| is_kept(FEATURES[index].name())),
            defined: self.defined.only(|definition| is_kept(definition.name())),
        }
    }
}
