//! Answers about runs that are kept while they hold, so that watching costs a run little.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::lock;

/// The answer about a run that is being played is kept for this many times as long as it took to work out.
const REST_FACTOR: u32 = 40;
const LEAST_REST: Duration = Duration::from_millis(700);

/// What an answer depends on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stamp {
    /// Files that change all the time.
    Playing,
    /// Files with this fingerprint.
    Resting(u64),
}

struct Kept<T> {
    stamp: Stamp,
    due: Instant,
    answer: T,
}

type Slot<T> = Arc<Mutex<Option<Kept<T>>>>;

pub(crate) struct Memo<T> {
    slots: Mutex<HashMap<String, Slot<T>>>,
    most: usize,
}

impl<T: Clone> Memo<T> {
    pub(crate) fn of_at_most(most: usize) -> Memo<T> {
        Memo { slots: Mutex::default(), most }
    }

    fn slot(&self, id: &str) -> Slot<T> {
        let mut slots = lock(&self.slots);
        if slots.len() >= self.most && !slots.contains_key(id) {
            slots.clear();
        }
        slots.entry(id.into()).or_default().clone()
    }

    /// The kept answer about a run, or a new one. Others who ask for it meanwhile wait for that one.
    pub(crate) fn get(&self, id: &str, stamp: Stamp, work_out: impl FnOnce() -> T) -> T {
        let slot = self.slot(id);
        let mut kept = lock(&slot);
        let holds = |kept: &&Kept<T>| kept.stamp == stamp && (stamp != Stamp::Playing || Instant::now() < kept.due);
        if let Some(kept) = kept.as_ref().filter(holds) {
            return kept.answer.clone();
        }

        let started = Instant::now();
        let answer = work_out();
        let due = Instant::now() + LEAST_REST.max(started.elapsed() * REST_FACTOR);
        kept.insert(Kept { stamp, due, answer }).answer.clone()
    }
}
