//! Which evaluation the options select.

use std::path::Path;
use std::sync::Arc;

use assay_rules::Variant;

use crate::eval::network::Network;
use crate::eval::{Definitions, Evaluator, FeatureSet, Selection, Weights, read_terms};
use crate::{EngineError, builtin};

/// Where weights or a network come from.
enum Source<T> {
    None,
    BuiltIn,
    File(String, Arc<T>),
}

/// The options that choose the evaluation.
pub(crate) struct Choice {
    listed: String,
    /// The features whose checks are off.
    unchecked: Vec<String>,
    /// Those of the feature file.
    defined: Definitions,
    /// Terms that take the place of those in the weights.
    terms: String,
    pub(crate) use_network: bool,
    /// `None` means equal weights.
    weights: Source<Weights>,
    /// The weights follow from the rules alone, even where tuned ones and a network are built in.
    is_untuned: bool,
    network: Source<Network>,
    /// The built-in weights that were last read.
    cached: Option<Arc<Weights>>,
}

pub(crate) struct Evaluation {
    pub(crate) features: Evaluator,
    pub(crate) weights: Option<Arc<Weights>>,
    pub(crate) network: Option<Arc<Network>>,
}

/// Says which variant something was learned for, if that is not the one in play.
fn origin(learned_for: &str, variant: &Variant) -> String {
    if learned_for == variant.uci_name() { String::new() } else { format!(" (learned for {learned_for})") }
}

impl Default for Choice {
    fn default() -> Choice {
        Choice {
            listed: "all".into(),
            unchecked: Vec::new(),
            defined: Definitions::default(),
            terms: String::new(),
            use_network: true,
            weights: Source::BuiltIn,
            is_untuned: false,
            network: Source::BuiltIn,
            cached: None,
        }
    }
}

impl Choice {
    /// The features that the feature file and the weights define.
    pub(crate) fn known(&self) -> Definitions {
        let mut known = self.defined.clone();
        if let Source::File(_, weights) = &self.weights {
            for definition in weights.definitions().iter() {
                // A clash is reported when the evaluation is built.
                let _ = known.add(definition.clone());
            }
        }
        known
    }

    pub(crate) fn set_feature_file(&mut self, source: &str) -> Result<(), EngineError> {
        self.defined = if source.is_empty() { Definitions::default() } else { Definitions::load(source)? };
        Ok(())
    }

    pub(crate) fn set_list(&mut self, list: &str) -> Result<(), EngineError> {
        Selection::parse(list, &self.known())?;
        self.listed = list.into();
        Ok(())
    }

    pub(crate) fn set_check(&mut self, feature: &str, is_on: bool) {
        self.unchecked.retain(|name| name != feature);
        if !is_on {
            self.unchecked.push(feature.into());
        }
    }

    pub(crate) fn set_terms(&mut self, list: &str) -> Result<(), EngineError> {
        read_terms(list)?;
        self.terms = list.into();
        Ok(())
    }

    pub(crate) fn set_weights(&mut self, choice: &str) -> Result<(), EngineError> {
        self.weights = match choice.to_ascii_lowercase().as_str() {
            "equal" => Source::None,
            "tuned" | "untuned" | "" => Source::BuiltIn,
            _ => Source::File(choice.into(), Weights::load(Path::new(choice))?.into()),
        };
        self.is_untuned = choice.eq_ignore_ascii_case("untuned");
        Ok(())
    }

    /// A file that cannot be used leaves the features, and not another network, in its place.
    pub(crate) fn set_network(&mut self, path: &str) -> Result<(), EngineError> {
        self.network = Source::None;
        self.network = if path.is_empty() {
            Source::BuiltIn
        } else {
            Source::File(path.into(), Network::load(Path::new(path))?.into())
        };
        Ok(())
    }

    /// Whether a file was named that may not fit the variant.
    pub(crate) fn may_not_fit(&self, variant: &Variant) -> bool {
        matches!(self.network, Source::File(..))
            || !self.defined.is_empty()
            || !self.terms.is_empty()
            || matches!(&self.weights, Source::File(_, weights) if !weights.fit(variant))
    }

    /// The variant that a weights file is for.
    pub(crate) fn variant_of_weights(&self) -> Option<&'static Variant> {
        let Source::File(_, weights) = &self.weights else { return None };
        Some(weights.variant())
    }

    /// The network that goes with the weights, and where it is from.
    fn network(&self, variant: &'static Variant, notes: &mut Vec<String>) -> Option<(Arc<Network>, String)> {
        let usual = match &self.weights {
            Source::None => return None,
            Source::BuiltIn if self.is_untuned => None,
            Source::BuiltIn => builtin::network(variant)
                .map(|network| (network.value, format!("built in{}", origin(network.variant, variant)))),
            Source::File(path, weights) => {
                Some((weights.network.clone().filter(|network| network.is_for(variant))?, path.clone()))
            }
        };

        match &self.network {
            Source::None => None,
            Source::BuiltIn => usual,
            Source::File(path, network) if network.is_for(variant) => Some((network.clone(), path.clone())),
            Source::File(path, network) => {
                notes.push(format!("error: the network {path} is for {}, not {}", network.variant(), variant.name()));
                None
            }
        }
    }

    /// Builds the evaluation, and notes which one it is.
    pub(crate) fn build(&mut self, variant: &'static Variant, notes: &mut Vec<String>) -> Evaluation {
        self.cached.take_if(|weights| weights.variant() != variant);
        let built_in = match builtin::weights(variant) {
            Some(weights) => format!("tuned weights{}", origin(weights.variant, variant)),
            None => "weights guessed from the rules".into(),
        };
        let built_in = built_in.as_str();
        let (weights, name) = match &self.weights {
            Source::None => (None, "equal weights"),
            Source::BuiltIn if self.is_untuned => (Some(Weights::untuned(variant).into()), "untuned weights"),
            Source::BuiltIn => {
                (Some(self.cached.get_or_insert_with(|| Weights::built_in(variant).into()).clone()), built_in)
            }
            Source::File(path, weights) if !weights.fit(variant) => {
                let problem = format!(
                    "the weights {path} are for {}, whose board or pieces differ from those of {}",
                    weights.variant().name(),
                    variant.name()
                );
                notes.push(format!("error: {problem}"));
                (Some(Weights::built_in(variant).into()), built_in)
            }
            Source::File(path, weights) => (Some(weights.clone()), path.as_str()),
        };

        let (features, weights, is_as_learned) = match self.features(variant, weights.clone()) {
            Ok(built) => built,
            Err(error) => {
                notes.push(format!("error: {error}"));
                let selection =
                    Selection { built_in: FeatureSet::ALL.offered_in(variant), defined: Definitions::default() };
                let features = Evaluator::new(variant, selection, weights.as_deref());
                (features.expect("only a definition can fail"), weights, false)
            }
        };

        let network = if self.use_network && is_as_learned { self.network(variant, notes) } else { None };
        let other = weights.as_deref().map(Weights::variant).filter(|other| other.uci_name() != variant.uci_name());
        let count = features.count();
        notes.push(match (&network, other) {
            (Some((network, name)), _) => format!("evaluation: network of {} units, {name}", network.hidden()),
            (None, Some(other)) => {
                format!("evaluation: {count} features, {name} (tuned for {}, not {})", other.name(), variant.name())
            }
            (None, None) => format!("evaluation: {count} features, {name}"),
        });

        Evaluation { features, weights, network: network.map(|network| network.0) }
    }

    /// The selected features, the weights with all that the options change in them, and whether a network may stand for
    /// those: nothing is left out, added or changed.
    fn features(
        &self,
        variant: &'static Variant,
        mut weights: Option<Arc<Weights>>,
    ) -> Result<(Evaluator, Option<Arc<Weights>>, bool), EngineError> {
        let mut defined = self.defined.in_variant(variant)?;
        let learned = weights.as_ref().map_or(0, |weights| weights.definitions().len());
        if let Some(weights) = &mut weights {
            if !defined.is_empty() || !self.terms.is_empty() {
                let mut changed = Weights::clone(weights).with_definitions(&defined)?;
                changed.set_terms(&self.terms)?;
                *weights = changed.into();
            }
            defined = weights.definitions().clone();
        }

        let offered = FeatureSet::ALL.offered_in(variant);
        let mut active =
            Selection::parse(&self.listed, &defined)?.only(|name| self.unchecked.iter().all(|off| off != name));
        active.built_in = active.built_in.offered_in(variant);
        let is_as_learned = active.built_in == offered
            && [active.defined.len(), defined.len()] == [learned; 2]
            && self.terms.is_empty();
        Ok((Evaluator::new(variant, active, weights.as_deref())?, weights, is_as_learned))
    }
}
