//! How one call of the runner goes about its work. None of it decides a game.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use assay_rules::Variant;

use super::cores::Affinity;
use super::hosts::{Errand, Hosts};
use super::window::Window;
use crate::players::log::Log;
use crate::record::{Record, RunFolder};
use crate::stop::Stop;

#[derive(Clone, Default)]
pub struct Session {
    /// Games at once; by default as many as the cores hold.
    pub workers: Option<usize>,
    /// Play only this share of a round: its number, from 1, and the number of shares.
    pub shard: Option<(u32, u32)>,
    /// Play no round after this one, counted from 1.
    pub last_round: Option<u64>,
    /// Go on although a player or the book has changed.
    pub accepts_changes: bool,
    pub stop: Stop,
    /// Where the first worker shows its game.
    pub window: Option<Window>,
    pub affinity: Affinity,
    /// Whether games without a clock yield their cores to other work.
    pub gives_way: bool,
    /// The pause between a worker's games.
    pub wait: Duration,
    pub log: Option<Arc<Log>>,
    /// The computers that play in place of this one.
    pub hosts: Option<Hosts>,
    /// What it is to do, on one of those.
    pub errand: Option<Arc<Errand>>,
}

impl Session {
    pub fn new(workers: Option<usize>, stop: &Stop) -> Session {
        Session { workers, stop: stop.clone(), ..Session::default() }
    }

    /// The session on a host, whose jobs play one game at a time each and do not know of each other.
    pub fn on_errand(self, errand: Option<Arc<Errand>>) -> Session {
        if errand.is_none() { self } else { Session { errand, workers: Some(1), affinity: Affinity::Off, ..self } }
    }

    /// The record that it plays into.
    pub fn open(&self, folder: &RunFolder, variant: &Variant) -> Result<Record> {
        self.errand.as_ref().map_or_else(|| folder.open(variant, self.shard), |errand| errand.record(folder))
    }
}
