//! Which results there are. A thread keeps the list, so that a page need not wait for a walk through the folders.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use assay_runs::About;

use crate::folders::{GAMES, Run, Sort, pgn_ending};
use crate::{Lab, lock};

const MAX_DEPTH: usize = 12;
const MAX_FOLDERS: usize = 50_000;
/// The pause between two walks is this many times as long as one took.
const REST_FACTOR: u32 = 50;
const LEAST_REST: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct Listing {
    /// The newest first.
    pub(crate) runs: Vec<Run>,
    /// Whether there are folders beyond the limits.
    pub(crate) is_cut: bool,
    folders: usize,
}

#[derive(Default)]
pub(crate) struct Index {
    listing: Mutex<Arc<Listing>>,
    /// Held during a walk, so that an earlier one cannot replace a later one.
    walking: Mutex<()>,
}

impl Index {
    pub(crate) fn listing(&self) -> Arc<Listing> {
        lock(&self.listing).clone()
    }
}

/// The names of a folder's files, and of its folders. Links are left out, since they may lead anywhere.
fn entries(folder: &Path) -> [Vec<String>; 2] {
    let mut files = Vec::new();
    let mut folders = Vec::new();
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        match (entry.file_type(), entry.file_name().into_string()) {
            (Ok(kind), Ok(name)) if kind.is_file() => files.push(name),
            (Ok(kind), Ok(name)) if kind.is_dir() && !name.starts_with('.') => folders.push(name),
            _ => {}
        }
    }
    [files, folders]
}

impl Lab {
    /// `is_part` says that the folder is within a result. A report alone is then a part of that result.
    fn walk(&self, folder: &Path, depth: usize, is_part: bool, listing: &mut Listing) {
        listing.folders += 1;
        if depth > MAX_DEPTH || listing.folders > MAX_FOLDERS {
            listing.is_cut = true;
            return;
        }

        let [files, folders] = entries(folder);
        let has = |name: &str| files.iter().any(|own| own == name);
        let kind = files.iter().find_map(|name| About::with_settings(name));
        let sort = Sort::of_folder(folder, kind, has).filter(|_| depth > 0);
        let sort = sort.filter(|&sort| sort != Sort::Analysis || !is_part || has(GAMES));

        let mut add = |path: &Path, sort| listing.runs.push(Run { id: self.id_of(path), path: path.into(), sort });
        if let Some(sort) = sort {
            add(folder, sort);
        }
        if kind.is_none() || depth == 0 {
            let is_loose = |name: &&String| pgn_ending(name).is_some() && !name.starts_with('.');
            let loose = files.iter().filter(is_loose).filter(|name| sort.is_none() || *name != GAMES);
            for name in loose {
                add(&folder.join(name), Sort::Loose);
            }
        }

        for name in folders {
            self.walk(&folder.join(name), depth + 1, sort.is_some(), listing);
        }
    }

    /// Walks through the folders now, as after a change of the lab's own.
    pub(crate) fn refresh_index(&self) -> Arc<Listing> {
        let _alone = lock(&self.index.walking);
        let mut listing = Listing::default();
        self.walk(&self.settings.runs, 0, false, &mut listing);
        listing.runs.sort_by_cached_key(|run| (Reverse(run.changed()), run.id.clone()));

        let listing = Arc::new(listing);
        *lock(&self.index.listing) = listing.clone();
        listing
    }

    /// Makes the list, and keeps it fresh for as long as the lab lasts.
    pub(crate) fn keep_index(self: &Arc<Lab>) -> std::io::Result<()> {
        self.refresh_index();
        let lab = Arc::downgrade(self);
        let keep = move || {
            let mut rest = LEAST_REST;
            loop {
                std::thread::sleep(rest);
                let Some(lab) = lab.upgrade() else { return };

                let started = Instant::now();
                lab.refresh_index();
                rest = LEAST_REST.max(started.elapsed() * REST_FACTOR);
            }
        };
        std::thread::Builder::new().spawn(keep).map(drop)
    }
}
