//! What the harness is told about assay's own engine.

use std::path::PathBuf;

use assay_rules::Variant;

/// What the harness is told about assay's own engine. It reaches that engine through options like any other.
#[derive(Clone)]
pub struct Catalogue {
    /// The program and its arguments.
    pub command: (PathBuf, Vec<String>),
    /// The options that, all switched off, leave plain alpha-beta.
    pub search_options: Vec<String>,
    /// Whether it has weights or a network for a variant that were learned from games.
    pub plays_well: fn(&'static Variant) -> bool,
}

impl Catalogue {
    /// The options that make the engine an agent with just these features, if any are given, and with plain search.
    pub fn agent_options(&self, features: Option<&[String]>, is_plain: bool) -> Vec<(String, String)> {
        let mut options = Vec::new();
        if let Some(names) = features {
            options.push(("Features".into(), if names.is_empty() { "none".into() } else { names.join(",") }));
            // The agent that has every feature must not turn into the network.
            options.push(("UseNN".into(), "false".into()));
        }

        if is_plain {
            options.extend(self.search_options.iter().map(|option| (option.clone(), "false".into())));
        }
        options
    }
}
