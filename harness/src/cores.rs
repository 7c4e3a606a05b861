//! Keeping a worker and its engines on one core. They take turns, and waking a process on another core is dear.

use anyhow::{Result, ensure};
use core_affinity::CoreId;

/// The cores that this process may use. On Linux they start with the one it is running on, which the system found
/// free, so that two small runs side by side do not crowd onto the first core.
pub(crate) fn usable() -> Vec<usize> {
    #[cfg_attr(not(target_os = "linux"), allow(unused_mut))]
    let mut cores: Vec<usize> =
        core_affinity::get_core_ids().unwrap_or_default().into_iter().map(|core| core.id).collect();
    #[cfg(target_os = "linux")]
    if let Some(current) = cores.iter().position(|&core| core == rustix::thread::sched_getcpu()) {
        cores.rotate_left(current);
    }
    cores
}

/// The default number of workers.
pub fn every_core() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Reads a list such as `3,5,7-11`.
pub(crate) fn parse(list: &str) -> Result<Vec<usize>> {
    let usable = usable();
    let mut cores = Vec::new();
    for part in list.split(',') {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        let range = first
            .trim()
            .parse()
            .ok()
            .zip(last.trim().parse().ok())
            .filter(|(first, last): &(usize, usize)| first <= last);
        let Some((first, last)) = range else { anyhow::bail!("'{list}' is not a list of cores such as 3,5,7-11") };
        for core in first..=last {
            ensure!(usable.contains(&core), "this process may not use core {core}");
            cores.push(core);
        }
    }

    Ok(cores)
}

/// Keeps the calling thread, and the processes that it starts, from cutting in on the one that wakes them. That one is
/// about to wait anyway, and cutting in costs two more switches of context. It would blur a clock, so timed games do without.
pub(crate) fn take_turns() {
    #[cfg(target_os = "linux")]
    // SAFETY: the parameters are plain integers, for which zero is valid, and they outlive the call.
    unsafe {
        libc::sched_setscheduler(0, libc::SCHED_BATCH, &std::mem::zeroed());
    }
}

/// Pins the calling thread. On Linux the processes that it starts inherit that. Failure only costs speed.
pub(crate) fn pin(core: usize) {
    core_affinity::set_for_current(CoreId { id: core });
}
