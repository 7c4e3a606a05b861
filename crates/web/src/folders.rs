//! The results below the folder of runs, and their files.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use assay_analysis::PGN_EXTENSIONS;
use assay_common::{files, text};
use assay_harness::record::Invocation;
use assay_runs::About;

use crate::Lab;
use crate::assets::media_type;
use crate::error::{Answer, ApiError};
use crate::memo::Stamp;

pub(crate) const GAMES: &str = "games.pgn";
pub(crate) const REPORT: &str = "report.html";
pub(crate) const ATLAS: &str = "atlas.html";

/// A path that exists below `root`, and stays there when its links are followed.
pub(crate) fn inside(root: &Path, relative: &str) -> Option<PathBuf> {
    let is_plain =
        |part: Component| matches!(part, Component::Normal(name) if !name.as_encoded_bytes().starts_with(b"."));
    let is_plain = !relative.is_empty() && Path::new(relative).components().all(is_plain);
    is_plain.then(|| root.join(relative).canonicalize().ok())?.filter(|path| path.starts_with(root))
}

/// The ending of a PGN file's name, as it is spelt there.
pub(crate) fn pgn_ending(name: &str) -> Option<&str> {
    let own = |ending: &&str| {
        name.get(name.len().checked_sub(ending.len())?..).filter(|own| own.eq_ignore_ascii_case(ending))
    };
    PGN_EXTENSIONS.iter().find_map(own)
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sort {
    /// A folder with the settings of a run.
    Run(About),
    Atlas,
    /// A folder with games or a report, and no settings.
    Analysis,
    /// A PGN file.
    Loose,
}

impl Sort {
    /// What a folder is, by whether it has files of certain names.
    pub(crate) fn of_folder(folder: &Path, kind: Option<About>, has: impl Fn(&str) -> bool) -> Option<Sort> {
        let is_begun_atlas = || {
            has(Invocation::FILE)
                && Invocation::read(folder).is_some_and(|made| made.words.get(1).is_some_and(|verb| verb == "atlas"))
        };

        match kind {
            Some(kind) => Some(Sort::Run(kind)),
            None if has(ATLAS) || is_begun_atlas() => Some(Sort::Atlas),
            None => (has(GAMES) || has(REPORT)).then_some(Sort::Analysis),
        }
    }

    pub(crate) fn noun(self) -> &'static str {
        match self {
            Sort::Run(kind) => kind.noun,
            Sort::Atlas => "atlas",
            Sort::Analysis => "analysis",
            Sort::Loose => "PGN file",
        }
    }
}

/// One result.
#[derive(Clone)]
pub(crate) struct Run {
    /// Its path below the folder of runs.
    pub(crate) id: String,
    pub(crate) path: PathBuf,
    pub(crate) sort: Sort,
}

impl Lab {
    pub(crate) fn run(&self, id: &str) -> Answer<Run> {
        let sort_of = |path: &Path| match path.is_dir() {
            true => Sort::of_folder(path, About::of(path), |name| path.join(name).is_file()),
            false => pgn_ending(id).filter(|_| path.is_file()).map(|_| Sort::Loose),
        };
        let run = inside(&self.settings.runs, id)
            .and_then(|path| Some(Run { id: self.id_of(&path), sort: sort_of(&path)?, path }));
        run.ok_or_else(|| ApiError::missing(format!("run '{}'", text::excerpt(id))))
    }

    pub(crate) fn id_of(&self, path: &Path) -> String {
        let parts = path.strip_prefix(&self.settings.runs).unwrap_or(path).iter();
        Vec::from_iter(parts.map(|part| part.to_string_lossy())).join("/")
    }
}

impl Run {
    pub(crate) fn games(&self) -> Answer<PathBuf> {
        if self.sort == Sort::Loose { Ok(self.path.clone()) } else { file_in(&self.path, GAMES) }
    }

    /// The files whose changes are changes to it.
    fn own_files(&self) -> Vec<PathBuf> {
        let names = match self.sort {
            Sort::Run(kind) => vec![GAMES, REPORT, kind.settings],
            Sort::Atlas => vec![ATLAS, Invocation::FILE],
            Sort::Analysis => vec![GAMES, REPORT],
            Sort::Loose => return vec![self.path.clone()],
        };
        names.into_iter().map(|name| self.path.join(name)).collect()
    }

    pub(crate) fn changed(&self) -> Option<SystemTime> {
        self.own_files().iter().filter_map(|path| path.metadata().ok()?.modified().ok()).max()
    }

    pub(crate) fn is_guide(&self) -> bool {
        self.sort == Sort::Run(assay_runs::guide::ABOUT)
    }

    /// Whether it is made of runs.
    pub(crate) fn has_parts(&self) -> bool {
        self.sort == Sort::Atlas || self.is_guide()
    }

    /// The runs that an atlas is made of.
    fn parts(&self) -> impl Iterator<Item = PathBuf> {
        std::fs::read_dir(&self.path).into_iter().flatten().flatten().map(|entry| entry.path())
    }

    /// Whether some process is adding to its games.
    pub(crate) fn is_playing(&self) -> bool {
        match self.sort {
            Sort::Loose => files::is_locked(&self.path),
            Sort::Atlas => {
                self.parts().any(|part| assay_harness::record::is_playing(&part) || files::Lock::is_on_folder(&part))
            }
            _ if self.is_guide() => files::Lock::is_on_folder(&self.path),
            _ => assay_harness::record::is_playing(&self.path),
        }
    }

    pub(crate) fn stamp(&self) -> Stamp {
        // A folder changes when a file is added to it, as a shard's or a seal is.
        if self.is_playing() {
            Stamp::Playing
        } else {
            Stamp::Resting(fingerprint(self.own_files().iter().chain([&self.path])))
        }
    }
}

/// A number that changes when any of some files does.
pub(crate) fn fingerprint<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> u64 {
    let mut hasher = DefaultHasher::new();
    for path in paths {
        path.metadata().ok().map(|file| (file.len(), file.modified().ok())).hash(&mut hasher);
    }
    hasher.finish()
}

pub(crate) fn file_in(folder: &Path, name: &str) -> Answer<PathBuf> {
    let path = inside(folder, name).filter(|path| path.is_file());
    path.ok_or_else(|| ApiError::missing(format!("file '{}' in this run", text::excerpt(name))))
}

/// The files that can be downloaded from a folder and from those directly in it.
pub(crate) fn files_in(folder: &Path) -> Vec<String> {
    let names = |below: &str| -> Vec<String> {
        let entries = std::fs::read_dir(folder.join(below)).into_iter().flatten().flatten();
        entries.filter_map(|entry| Some(format!("{below}{}", entry.file_name().to_str()?))).collect()
    };

    let mut files: Vec<String> =
        names("").into_iter().flat_map(|name| [names(&format!("{name}/")), vec![name]].concat()).collect();
    files.retain(|name| media_type(name).is_some() && file_in(folder, name).is_ok());
    files
}
