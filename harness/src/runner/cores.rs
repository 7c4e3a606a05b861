//! Keeping a worker and its engines on their cores. They take turns, and waking a process on another core is dear.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use crate::players::spec::EngineSpec;

/// Whether workers are pinned.
#[derive(Clone, Default)]
pub(crate) enum Affinity {
    #[default]
    UnlessThreaded,
    On,
    Off,
    Cores(Vec<usize>),
}

/// The cores that this process may use. On Linux they start with the one it is running on, which the system found
/// free, so that two small runs side by side do not crowd onto the first core.
fn usable() -> Vec<usize> {
    #[cfg_attr(not(target_os = "linux"), allow(unused_mut))]
    let mut cores: Vec<usize> =
        core_affinity::get_core_ids().unwrap_or_default().into_iter().map(|core| core.id).collect();
    #[cfg(target_os = "linux")]
    if let Some(current) = cores.iter().position(|&core| core == rustix::thread::sched_getcpu()) {
        cores.rotate_left(current);
    }
    cores
}

/// How many cores there are to work with.
pub fn every_core() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Reads a list such as `3,5,7-11`.
pub(crate) fn parse_cores(list: &str) -> Result<Vec<usize>> {
    let usable = usable();
    let mut cores = Vec::new();
    for part in list.split(',') {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        let ends = first.trim().parse::<usize>().ok().zip(last.trim().parse().ok());
        let (first, last) = ends
            .filter(|(first, last)| first <= last)
            .with_context(|| format!("'{list}' is not a list of cores such as 3,5,7-11"))?;

        for core in first..=last {
            ensure!(usable.contains(&core), "this process may not use core {core}");
            cores.push(core);
        }
    }
    Ok(cores)
}

/// The cores that one game of these engines keeps busy. With pondering both sides think at once.
pub(super) fn per_game(engines: &[Arc<EngineSpec>]) -> usize {
    let threads = engines.iter().map(|engine| engine.threads()).fold(1, usize::max);
    if engines.iter().any(|engine| engine.ponder) { threads.saturating_mul(2) } else { threads }
}

/// Which cores each worker gets.
pub(super) struct Placement {
    /// None if workers are free to move.
    cores: Vec<usize>,
    pub(super) cores_per_game: usize,
}

impl Placement {
    pub(super) fn new(affinity: &Affinity, engines: &[Arc<EngineSpec>]) -> Placement {
        let cores_per_game = per_game(engines);
        let cores = match affinity {
            Affinity::Off => Vec::new(),
            Affinity::UnlessThreaded if cores_per_game > 1 => Vec::new(),
            Affinity::UnlessThreaded | Affinity::On => usable(),
            Affinity::Cores(cores) => cores.clone(),
        };
        Placement { cores, cores_per_game }
    }

    /// Pins the calling thread as the worker at `place`. On Linux the processes that it starts inherit that. Failure
    /// only costs speed.
    pub(super) fn settle(&self, place: usize, is_timed: bool) {
        let share = self.cores_per_game.min(self.cores.len());
        let own: Vec<usize> = self.cores.iter().copied().cycle().skip(place * share).take(share).collect();
        if !own.is_empty() {
            pin(&own, is_timed);
        }
    }
}

#[cfg(target_os = "linux")]
fn pin(cores: &[usize], is_timed: bool) {
    let mut set = rustix::thread::CpuSet::new();
    cores.iter().for_each(|&core| set.set(core));
    let _ = rustix::thread::sched_setaffinity(None, &set);

    // This keeps a process from cutting in on the one that wakes it. That one is about to wait anyway, and cutting in
    // costs two more switches of context. It would blur a clock, so timed games do without.
    if !is_timed {
        // SAFETY: the parameters are plain integers, for which zero is valid, and they outlive the call.
        unsafe { libc::sched_setscheduler(0, libc::SCHED_BATCH, &std::mem::zeroed()) };
    }
}

#[cfg(not(target_os = "linux"))]
fn pin(cores: &[usize], _is_timed: bool) {
    if let [core] = *cores {
        core_affinity::set_for_current(core_affinity::CoreId { id: core });
    }
}
