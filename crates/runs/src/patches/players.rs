//! The builds of a test, as players.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use assay_common::lock;
use assay_harness::builds::{Builds, Content};
use assay_harness::plan::Player;
use assay_harness::players::spec::EngineSpec;

use super::config::TestConfig;
use super::design::Set;
use super::revisions::Patch;
use super::sides::{self, Network, SideOptions};
use crate::settings::HasCommon;

const JOIN: &str = " + ";
/// What follows the names of the second stage, whose players have another limit.
const SECOND: &str = " (second stage)";

pub(super) fn has_patch(player: &str, patch: &str) -> bool {
    player.strip_suffix(SECOND).unwrap_or(player).split(JOIN).any(|part| part == patch)
}

pub(super) struct Players {
    pub(super) builds: Arc<Builds>,
    /// For each stage, a player without a program.
    models: Vec<EngineSpec>,
    base_name: String,
    base_commit: String,
    patches: Vec<Patch>,
    base_network: Option<Network>,
    /// Of the base, and of the patches.
    options: [SideOptions; 2],
    /// The runner keeps a process for as long as it is handed the very same player.
    made: Mutex<HashMap<(Set, usize), Arc<EngineSpec>>>,
}

impl Players {
    pub(super) fn new(config: &TestConfig) -> Result<Players> {
        let [base_name, base_commit] = config.base();
        let models = config.stages()?.into_iter().map(|stage| stage.built_engine());
        Ok(Players {
            builds: config.common().builds()?,
            models: models.collect::<Result<_>>()?,
            base_name: format!("{base_name} (base)"),
            base_commit: base_commit.into(),
            patches: config.patches.clone(),
            base_network: config.network_of_base.clone(),
            options: [config.base_options.clone(), config.patch_options.clone()],
            made: Mutex::default(),
        })
    }

    fn make(&self, set: Set, stage: usize) -> EngineSpec {
        let patches: Vec<&Patch> = set.iter().map(|patch| &self.patches[patch]).collect();
        let content = match patches[..] {
            [] => Content::Commit(self.base_commit.clone()),
            [only] if !only.is_merged => Content::Commit(only.commit.clone()),
            _ => {
                let commits = patches.iter().map(|patch| patch.commit.clone()).collect();
                Content::Merged { base: self.base_commit.clone(), commits }
            }
        };

        let names: Vec<&str> = patches.iter().map(|patch| patch.name.as_str()).collect();
        let mut name = if set.is_empty() { self.base_name.clone() } else { names.join(JOIN) };
        if stage > 0 {
            name += SECOND;
        }

        let network = patches.first().map_or(&self.base_network, |patch| &patch.network).as_ref();
        let player = self.builds.player_with(&self.models[stage], &name, content, network.and_then(Network::built_in));
        let options = sides::options(&player.options, &self.options[usize::from(!set.is_empty())], network);
        EngineSpec { options, is_on_trial: !set.is_empty(), ..player }
    }

    pub(super) fn player(&self, set: Set, stage: usize) -> Player {
        let mut made = lock(&self.made);
        Player::of(made.entry((set, stage)).or_insert_with(|| Arc::new(self.make(set, stage))))
    }

    /// The base, and then each patch by itself.
    pub(super) fn alone(&self) -> Vec<Arc<EngineSpec>> {
        let sets = [Set::BASE].into_iter().chain((0..self.patches.len()).map(Set::of));
        sets.map(|set| self.player(set, 0).engine).collect()
    }

    /// A patch's own commit, whose message describes that and no merge.
    pub(super) fn unmerged(&self, patch: &Patch) -> EngineSpec {
        self.builds.player(&self.models[0], &patch.name, Content::Commit(patch.commit.clone()))
    }
}
