//! Which evaluation the options select.

use std::path::Path;
use std::sync::Arc;

use assay_rules::Variant;

use crate::eval::network::Network;
use crate::eval::{Evaluator, FeatureSet, Weights};
use crate::{EngineError, builtin};

/// Where weights or a network come from.
enum Source<T> {
    None,
    BuiltIn,
    File(String, Arc<T>),
}

/// The options that choose the evaluation.
pub(crate) struct Choice {
    pub(crate) listed: FeatureSet,
    pub(crate) checked: FeatureSet,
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

impl Default for Choice {
    fn default() -> Choice {
        Choice {
            listed: FeatureSet::ALL,
            checked: FeatureSet::ALL,
            use_network: true,
            weights: Source::BuiltIn,
            is_untuned: false,
            network: Source::BuiltIn,
            cached: None,
        }
    }
}

impl Choice {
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
            || matches!(&self.weights, Source::File(_, weights) if !weights.fit(variant))
    }

    /// The variant that a weights file is for.
    pub(crate) fn variant_of_weights(&self) -> Option<&'static Variant> {
        let Source::File(_, weights) = &self.weights else { return None };
        Some(weights.variant())
    }

    /// The network that goes with the weights, and where it is from.
    fn network(&self, variant: &'static Variant, notes: &mut Vec<String>) -> Option<(Arc<Network>, &str)> {
        let usual = match &self.weights {
            Source::None => return None,
            Source::BuiltIn if self.is_untuned => None,
            Source::BuiltIn => builtin::network(variant).map(|network| (network, "built in")),
            Source::File(path, weights) => {
                Some((weights.network.clone().filter(|network| network.is_for(variant))?, path.as_str()))
            }
        };

        match &self.network {
            Source::None => None,
            Source::BuiltIn => usual,
            Source::File(path, network) if network.is_for(variant) => Some((network.clone(), path)),
            Source::File(path, network) => {
                notes.push(format!("error: the network {path} is for {}, not {}", network.variant(), variant.name()));
                None
            }
        }
    }

    /// Builds the evaluation, and notes which one it is.
    pub(crate) fn build(&mut self, variant: &'static Variant, notes: &mut Vec<String>) -> Evaluation {
        let active = self.listed.filter(|index| self.checked.contains(index)).offered_in(variant);
        self.cached.take_if(|weights| weights.variant() != variant);
        let (weights, name) = match &self.weights {
            Source::None => (None, "equal weights"),
            Source::BuiltIn if self.is_untuned => (Some(Weights::untuned(variant).into()), "untuned weights"),
            Source::BuiltIn => {
                (Some(self.cached.get_or_insert_with(|| Weights::built_in(variant).into()).clone()), "tuned weights")
            }
            Source::File(path, weights) if !weights.fit(variant) => {
                let problem = format!(
                    "the weights {path} are for {}, whose board or pieces differ from those of {}",
                    weights.variant().name(),
                    variant.name()
                );
                notes.push(format!("error: {problem}"));
                (Some(Weights::built_in(variant).into()), "tuned weights")
            }
            Source::File(path, weights) => (Some(weights.clone()), path.as_str()),
        };

        let has_every_feature = active == FeatureSet::ALL.offered_in(variant);
        let network = (self.use_network && has_every_feature).then(|| self.network(variant, notes)).flatten();
        let other = weights.as_deref().map(Weights::variant).filter(|other| other.uci_name() != variant.uci_name());
        notes.push(match (&network, other) {
            (Some((network, name)), _) => format!("evaluation: network of {} units, {name}", network.hidden()),
            (None, Some(other)) => format!(
                "evaluation: {} features, {name} (tuned for {}, not {})",
                active.indices().count(),
                other.name(),
                variant.name()
            ),
            (None, None) => format!("evaluation: {} features, {name}", active.indices().count()),
        });

        Evaluation {
            features: Evaluator::new(variant, active, weights.as_deref()),
            weights,
            network: network.map(|network| network.0),
        }
    }
}
