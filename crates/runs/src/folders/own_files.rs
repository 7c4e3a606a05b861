//! Which files in a folder belong to the result in it, and which are the user's.

use std::path::{Path, PathBuf};

use assay_common::files;
use assay_common::files::Outputs;
use assay_harness::record::{self, CompletionMarker, Invocation};

use crate::About;

/// What a result from before the lists of files may consist of, by the first part of a file's path without its extension.
const EARLIER_STEMS: [&str; 15] = [
    "atlas", "balanced", "bench", "best", "book", "compare", "csv", "effects", "gate", "pool", "report", "results",
    "slurm", "values", "variant",
];

fn is_own(folder: &Path, name: &Path, is_earlier: bool) -> bool {
    let path = folder.join(name);
    let is_record = path == record::games_file(folder)
        || name == Path::new("games.torn")
        || record::shard_files(folder).contains(&path);
    let is_settings = About::of(folder).is_some_and(|kind| name == Path::new(kind.settings));
    let is_note =
        [CompletionMarker::FILE, Invocation::FILE, super::Failure::FILE].iter().any(|note| name == Path::new(note));

    let stem = name.iter().next().and_then(|first| Path::new(first).file_stem()?.to_str()).unwrap_or_default();
    let is_made = path.extension().is_some_and(|extension| {
        ["csv", "epd", "flags", "html", "ini", "json", "log", "md", "pgn", "sh", "svg", "toml", "txt"]
            .iter()
            .any(|own| extension == *own)
    });
    let is_earlier_report = is_earlier && is_made && (EARLIER_STEMS.contains(&stem) || stem.starts_with("atlas-"));
    is_record || is_settings || is_note || is_earlier_report || files::is_result(&path)
}

fn is_earlier(folder: &Path) -> bool {
    Outputs::of_result(folder, "").is_inherited()
}

/// The files of the result in a folder, by their paths from it. With `has_parts`, as an atlas has, those of the runs in
/// it too.
pub fn own_files(folder: &Path, has_parts: bool) -> Vec<PathBuf> {
    let is_old = is_earlier(folder);
    let mut files = files::files_below(folder);
    files.retain(|name| {
        let mut parts = name.iter();
        let inner = folder.join(parts.next().unwrap_or_default());
        let is_part = inner.is_dir()
            && ((has_parts && About::of(&inner).is_some())
                || (is_old && About::of(&inner).is_none() && is_earlier(&inner)));

        if is_part {
            is_own(&inner, parts.as_path(), is_earlier(&inner))
        } else if inner.is_dir() && inner.join(files::LEDGER).exists() {
            // It is another result.
            false
        } else {
            is_own(folder, name, is_old)
        }
    });
    files
}
