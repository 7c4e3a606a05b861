//! The weights of an experiment's agents: fitted once before the first game, and kept in its folder.

use std::path::Path;

use anyhow::{Context, Result, bail};
use assay_common::files;
use assay_harness::plan::{Listener, RunEvent};
use assay_harness::runner::{Session, every_core};
use assay_train::{SubsetFit, Subsets};

use super::Experiment;
use super::config::Design;

pub(super) const FILE: &str = "fit.json";

pub(super) fn stored(folder: &Path) -> Result<Option<SubsetFit>> {
    let path = folder.join(FILE);
    if !path.exists() {
        return Ok(None);
    }
    let fit = SubsetFit::from_json(&files::read_file(&path)?);
    fit.map(Some).with_context(|| format!("cannot use {}; delete it, and it is made again", path.display()))
}

impl Experiment {
    /// Fits the weights to so many games. The result follows from the config and the engine alone.
    pub(super) fn fit_weights(&self, games: u32, session: &Session) -> Result<SubsetFit> {
        let plan = Subsets {
            variant: self.variant(),
            features: &self.config.selection()?,
            games,
            seed: self.seed(),
            workers: session.workers.unwrap_or_else(every_core),
            may_hold: self.config.factors.is_empty() && self.config.design != Some(Design::RoundRobin),
        };
        plan.fit(&|| session.stop.is_requested())?.context("the fit of the weights was stopped")
    }

    /// Has the folder's fit, or makes it.
    pub(super) fn prepare_weights(&self, session: &Session, listener: &mut Listener) -> Result<()> {
        let Some(games) = self.config.fit_games.filter(|_| self.fit.get().is_none()) else { return Ok(()) };
        self.folder.check()?;
        listener(RunEvent::Step(format!("Fitting the agents' weights to {games} games of self-play")));
        let json = serde_json::to_string(&self.fit_weights(games, session)?)?;

        assay_harness::runner::Runner::new(&self.conditions, session, &mut |event| listener(event))
            .enter(&self.folder)?;
        self.folder.claim(self.variant())?;
        // Shards that start together all play with the fit that was stored first.
        match files::create_file(&self.folder.path.join(FILE), json) {
            Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => return Err(error.into()),
            _ => self.folder.outputs().adopt(&[FILE])?,
        }

        let fit = stored(&self.folder.path)?.context("the fit was not stored")?;
        self.fit.get_or_init(|| fit);
        Ok(())
    }

    /// The bits of the factors that every agent of the screen has.
    pub(super) fn held(&self) -> u64 {
        self.fit.get().map_or(0, |fit| self.factors.bits_named(&fit.held))
    }

    /// The places of the others.
    pub(super) fn free_bits(&self) -> Vec<usize> {
        let held = self.held();
        (0..self.factors.names.len()).filter(|bit| held >> bit & 1 == 0).collect()
    }

    /// An agent's value of the engine's option for weights, if it has its own.
    pub(super) fn weights_of(&self, agent: u64) -> Result<Option<String>> {
        let has = |feature: &str| {
            self.factors.names.iter().position(|name| name == feature).is_some_and(|bit| agent >> bit & 1 == 1)
        };
        match self.fit.get() {
            Some(fit) => Ok(Some(fit.option_for(has)?)),
            None if self.config.is_fitted() => bail!("the weights have not been fitted yet"),
            None => Ok(None),
        }
    }

    /// The value of the tag of directions.
    pub(super) fn directions(&self) -> Option<String> {
        let directions = &self.fit.get()?.directions;
        let sign = |name: &String| directions.get(name).map_or('?', |&sign| if sign > 0 { '+' } else { '-' });
        Some(self.factors.names.iter().map(sign).collect())
    }
}
