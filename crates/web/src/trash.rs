//! What has been deleted is kept for a while, so that the deletion can be undone.

use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use assay_common::files;
use axum::Json;
use axum::extract::{self, State};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::catalogue::VARIANTS;
use crate::error::{Address, Answer, ApiError};
use crate::folders::inside;
use crate::lanes::Lane;
use crate::{Shared, lock};

const FOLDER: &str = ".trash";
const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 3600);
const FORMAT: u32 = 1;

#[derive(Serialize, ToSchema)]
pub(crate) struct Deleted {
    /// For /api/undo.
    pub(crate) undo: String,
}

/// Where a thing was. It is stored beside it.
#[derive(Serialize, Deserialize)]
struct Origin {
    format: u32,
    /// Below the folder of runs.
    path: PathBuf,
    /// Whether its folder stayed, with the user's files in it.
    is_part: bool,
}

impl Origin {
    const FILE: &str = ".origin.json";

    /// That of the thing in one folder of the trash. Without a note it goes to the top, or among the variants.
    fn of(own: &Path) -> Option<Origin> {
        let Ok(text) = files::read_file(&own.join(Origin::FILE)) else {
            let name = PathBuf::from(std::fs::read_dir(own).ok()?.flatten().next()?.file_name());
            let home = if name.extension().is_some_and(|ending| ending == "ini") { VARIANTS } else { "" };
            return Some(Origin { format: FORMAT, path: Path::new(home).join(name), is_part: false });
        };

        let origin: Origin = serde_json::from_str(&text).ok()?;
        let is_below = origin.path.components().all(|part| matches!(part, Component::Normal(_)));
        (origin.format == FORMAT && is_below).then_some(origin)
    }
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Discarded {
    /// For /api/undo.
    undo: String,
    /// Where it was, below the folder of runs.
    id: String,
    /// Seconds since 1970.
    deleted: u64,
}

pub(crate) struct Trash {
    runs: PathBuf,
    /// Held while something is brought back.
    restoring: Mutex<()>,
}

fn time_of(entry: &std::fs::DirEntry) -> Option<SystemTime> {
    entry.metadata().ok()?.modified().ok()
}

impl Trash {
    /// The trash among some runs, less what has been in it for long enough.
    pub(crate) fn open(runs: &Path) -> Trash {
        let trash = Trash { runs: runs.into(), restoring: Mutex::default() };
        let is_old = |entry: &_| time_of(entry).and_then(|time| time.elapsed().ok()).is_some_and(|age| age > KEPT_FOR);
        for old in trash.entries().filter(is_old) {
            let _ = std::fs::remove_dir_all(old.path());
        }
        trash
    }

    fn entries(&self) -> impl Iterator<Item = std::fs::DirEntry> + use<> {
        std::fs::read_dir(self.runs.join(FOLDER)).into_iter().flatten().flatten()
    }

    /// Takes a file, or a whole folder.
    pub(crate) fn put(&self, path: &Path) -> Answer<Deleted> {
        self.put_part(path, None)
    }

    /// Takes some files of a folder, or all of it.
    pub(crate) fn put_part(&self, path: &Path, files: Option<Vec<PathBuf>>) -> Answer<Deleted> {
        let folder = self.runs.join(FOLDER);
        std::fs::create_dir_all(&folder)?;
        let own = tempfile::Builder::new().prefix("deleted-").tempdir_in(folder)?.keep();
        let origin = Origin { format: FORMAT, path: path.strip_prefix(&self.runs)?.into(), is_part: files.is_some() };
        files::write_file(&own.join(Origin::FILE), serde_json::to_string(&origin)?)?;

        let kept = own.join(path.file_name().unwrap_or_default());
        match &files {
            Some(files) => move_files(path, &kept, files)?,
            None => std::fs::rename(path, kept)?,
        }
        Ok(Deleted { undo: own.file_name().unwrap_or_default().to_string_lossy().into() })
    }

    /// The newest first.
    fn list(&self) -> Vec<Discarded> {
        let discarded = |entry: std::fs::DirEntry| {
            let id =
                Vec::from_iter(Origin::of(&entry.path())?.path.iter().map(|part| part.to_string_lossy().into_owned()));
            let deleted = time_of(&entry)?.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_secs();
            Some(Discarded { undo: entry.file_name().into_string().ok()?, id: id.join("/"), deleted })
        };
        let mut list = Vec::from_iter(self.entries().filter_map(discarded));
        list.sort_by_key(|row| std::cmp::Reverse(row.deleted));
        list
    }

    fn restore(&self, token: &str) -> Answer<PathBuf> {
        let _alone = lock(&self.restoring);
        let own = inside(&self.runs.join(FOLDER), token).filter(|_| !token.contains(['/', '\\']));
        let found = own.and_then(|own| Some((Origin::of(&own)?, own)));
        let (origin, own) = found.ok_or_else(|| ApiError::missing("such deletion to undo"))?;

        let path = self.runs.join(&origin.path);
        let kept = own.join(path.file_name().unwrap_or_default());
        let files = origin.is_part.then(|| files::files_below(&kept));
        let places =
            files.as_ref().map_or(vec![path.clone()], |files| files.iter().map(|file| path.join(file)).collect());
        if let Some(taken) = places.iter().find(|place| place.symlink_metadata().is_ok()) {
            let name = taken.file_name().unwrap_or_default().display();
            return Err(ApiError::conflict(format!("there is another {name} now; rename or delete that first")));
        }

        std::fs::create_dir_all(path.parent().unwrap_or(&path))?;
        match &files {
            Some(files) => move_files(&kept, &path, files)?,
            None => std::fs::rename(kept, &path)?,
        }

        let _ = std::fs::remove_file(own.join(Origin::FILE));
        let _ = std::fs::remove_dir(own);
        Ok(path)
    }
}

/// What has been deleted or replaced in the last week, the newest first.
#[utoipa::path(get, path = "/api/trash", responses((status = 200, description = "Done", body = Vec<Discarded>)))]
pub(crate) async fn list(State(lab): Shared) -> Answer<Json<Vec<Discarded>>> {
    lab.work(Lane::Desk, |lab| Ok(Json(lab.trash.list()))).await
}

/// Moves files from below one folder to below another, and removes the folders that this leaves empty.
fn move_files(from: &Path, to: &Path, files: &[PathBuf]) -> std::io::Result<()> {
    for file in files {
        let target = to.join(file);
        std::fs::create_dir_all(target.parent().unwrap_or(to))?;
        std::fs::rename(from.join(file), target)?;
        for folder in file.ancestors().skip(1) {
            let _ = std::fs::remove_dir(from.join(folder));
        }
    }
    Ok(())
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Restored {
    /// Its path below the folder of runs.
    id: String,
}

/// Bring back a result or a variant from the trash.
#[utoipa::path(
    post,
    path = "/api/undo/{token}",
    params(("token" = String, Path)),
    responses((status = 200, description = "Done", body = Restored))
)]
pub(crate) async fn undo(
    State(lab): Shared,
    Address(extract::Path(token)): Address<extract::Path<String>>,
) -> Answer<Json<Restored>> {
    lab.work(Lane::Desk, move |lab| {
        let path = lab.trash.restore(&token)?;
        lab.refresh_index();
        Ok(Json(Restored { id: lab.id_of(&path) }))
    })
    .await
}
