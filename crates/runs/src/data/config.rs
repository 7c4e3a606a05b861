//! The settings of a run for training data, as people write them and as its folder stores them.

use anyhow::Result;
use assay_harness::plan::MAX_GAMES;

use crate::settings::{Config, HasCommon, run_config, within};

const USUAL_NODES: u64 = 5000;
const USUAL_GAMES: u64 = 10_000;
const RANDOM_PLIES: usize = 8;

run_config! {
    /// The settings of `assay datagen --engine`.
    pub struct DataConfig {
        pub(super) games: Option<u64>,
        /// Whether the engine makes the openings. By default it does if it can, and no book is given.
        pub(super) genfens: Option<bool>,
    }
}

impl Config for DataConfig {
    fn is_stored(&self) -> bool {
        self.id.is_some() && self.genfens.is_some()
    }
}

impl DataConfig {
    /// Checks the settings and fills in every default but the one that depends on the engine.
    pub(super) fn resolve(mut self) -> Result<DataConfig> {
        let common = self.common().with_quick_defaults(USUAL_NODES).resolved(None)?;
        self = self.with_common(common);
        self.games.get_or_insert(USUAL_GAMES);
        within("games", self.games, 1, MAX_GAMES)?;

        // genfens is not told the variant.
        let is_chess = std::ptr::eq(self.common().rules()?, assay_rules::Variant::standard());
        let openings = self.openings.get_or_insert_default();
        if openings.file.is_none() {
            openings.plies.get_or_insert(RANDOM_PLIES);
        }
        if openings.file.is_some() || !is_chess {
            self.genfens.get_or_insert(false);
        }
        Ok(self)
    }
}
