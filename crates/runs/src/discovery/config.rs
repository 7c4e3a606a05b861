//! A discovery's settings as people write them, and as its folder stores them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use assay_engine::{Definitions, Selection};
use assay_harness::plan::MAX_GAMES;

use crate::settings::{self, Config, HasCommon, Scalar, SettingError, run_config, within};
use crate::{Kind, features};

const USUAL_MINUTES: f64 = 10.0;
const USUAL_TC: &str = "0.2+0.002";
const USUAL_MOST: usize = 20;
const USUAL_GAMES: u64 = 400;
const USUAL_EFFECT_GAMES: u64 = 4000;

run_config! {
    /// The settings of `assay discover`.
    pub struct DiscoveryConfig {
        pub(super) minutes: Option<f64>,
        /// Archives to learn from, in place of self-play.
        pub(super) pgn: Option<Vec<PathBuf>>,
        pub(super) min_rating: Option<u32>,
        /// Those of the baseline.
        features: Option<String>,
        feature_file: Option<PathBuf>,
        definitions: Option<String>,
        pub(super) max_features: Option<usize>,
        /// Of the match against the baseline, and of the experiment on the features.
        pub(super) games: Option<u64>,
        pub(super) effect_games: Option<u64>,
    }
}

impl Config for DiscoveryConfig {
    fn anchor(&mut self, file: &Path) {
        let own = self.feature_file.iter_mut().filter(|path| *path != Path::new(Definitions::LIBRARY));
        for path in own.chain(self.pgn.iter_mut().flatten()) {
            settings::anchor(path, file);
        }
    }
}

impl DiscoveryConfig {
    /// Checks the settings and fills in every default.
    pub(super) fn resolve(mut self) -> Result<DiscoveryConfig> {
        if self.engine.as_ref().is_some_and(|engine| engine.cmd.is_some() || !engine.options.is_empty()) {
            return Err(
                SettingError::invalid("engine", "features are discovered for assay's own engine, as it is").into()
            );
        } else if !self.common().has_limit() {
            self.tc = Some(Scalar::Text(USUAL_TC.into()));
        }

        let common = self.common().with_stored_rules(super::Discovery::ABOUT.settings).resolved(None)?;
        self = self.with_common(common);
        let variant = self.common().rules()?;
        if variant.has_draft() {
            return Err(SettingError::invalid("variant", "after its draft this variant is chess; name that").into());
        }

        if let Some(file) = self.feature_file.take() {
            self.definitions = Some(features::definitions(Some(&file), Some(variant))?.to_line());
        }
        self.features.get_or_insert(features::DEFAULT.into());
        let baseline = self.baseline().map_err(|error| SettingError::invalid("features", error))?;
        self.features = Some(baseline.names().join(","));

        if !self.is_stored() {
            for path in self.pgn.iter_mut().flatten() {
                *path = path.canonicalize().with_context(|| format!("cannot read {}", path.display()))?;
            }
        }

        within("minutes", Some(*self.minutes.get_or_insert(USUAL_MINUTES)), 0.001, 100_000.0)?;
        let room = assay_stats::MAX_FACTORS.min(Definitions::MAX - baseline.defined.len());
        within("max_features", Some(*self.max_features.get_or_insert(USUAL_MOST)), 1, room)?;
        within("games", Some(*self.games.get_or_insert(USUAL_GAMES)), 2, MAX_GAMES)?;
        within("effect_games", Some(*self.effect_games.get_or_insert(USUAL_EFFECT_GAMES)), 0, MAX_GAMES)?;
        Ok(self)
    }

    pub(super) fn baseline(&self) -> Result<Selection> {
        let defined = self.definitions.as_deref().map(Definitions::load).transpose()?.unwrap_or_default();
        let selection =
            features::select(self.features.as_deref().unwrap_or_default(), self.common().rules()?, &defined)?;
        Ok(Selection { built_in: selection.built_in.without_redundant(), ..selection })
    }
}
