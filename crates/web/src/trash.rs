//! What has been deleted is kept for a while, so that the deletion can be undone.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use axum::Json;
use axum::extract::{self, State};
use serde::Serialize;
use utoipa::ToSchema;

use crate::error::{Address, Answer, ApiError};
use crate::lanes::Lane;
use crate::{Shared, lock};

const FOLDER: &str = ".trash";
const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 3600);

#[derive(Serialize, ToSchema)]
pub(crate) struct Deleted {
    /// For /api/undo.
    pub(crate) undo: String,
}

#[derive(Clone)]
struct Origin {
    path: PathBuf,
    /// The files that were taken from a folder that stayed.
    files: Option<Vec<PathBuf>>,
}

pub(crate) struct Trash {
    folder: PathBuf,
    /// Where each thing was, by the name of its folder here.
    origins: Mutex<HashMap<String, Origin>>,
}

impl Trash {
    /// The trash among some runs, less what has been in it for long enough.
    pub(crate) fn open(runs: &Path) -> Trash {
        let folder = runs.join(FOLDER);
        let age = |entry: &std::fs::DirEntry| entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        let entries = std::fs::read_dir(&folder).into_iter().flatten().flatten();
        for old in entries.filter(|entry| age(entry).is_some_and(|age| age > KEPT_FOR)) {
            let _ = std::fs::remove_dir_all(old.path());
        }
        Trash { folder, origins: Mutex::default() }
    }

    /// Takes a file, or a whole folder.
    pub(crate) fn put(&self, path: &Path) -> Answer<Deleted> {
        self.put_part(path, None)
    }

    /// Takes some files of a folder, or all of it.
    pub(crate) fn put_part(&self, path: &Path, files: Option<Vec<PathBuf>>) -> Answer<Deleted> {
        std::fs::create_dir_all(&self.folder)?;
        let own = tempfile::Builder::new().prefix("deleted-").tempdir_in(&self.folder)?.keep();
        let kept = own.join(path.file_name().unwrap_or_default());
        match &files {
            Some(files) => move_files(path, &kept, files)?,
            None => std::fs::rename(path, kept)?,
        }

        let undo = own.file_name().unwrap_or_default().to_string_lossy().into_owned();
        lock(&self.origins).insert(undo.clone(), Origin { path: path.into(), files });
        Ok(Deleted { undo })
    }

    fn restore(&self, token: &str) -> Answer<PathBuf> {
        let mut origins = lock(&self.origins);
        let Origin { path, files } =
            origins.get(token).cloned().ok_or_else(|| ApiError::missing("such deletion to undo"))?;
        let places =
            files.as_ref().map_or(vec![path.clone()], |files| files.iter().map(|file| path.join(file)).collect());
        if let Some(taken) = places.iter().find(|place| place.symlink_metadata().is_ok()) {
            let name = taken.file_name().unwrap_or_default().display();
            return Err(ApiError::conflict(format!("there is another {name} now; rename or delete that first")));
        }

        let own = self.folder.join(token);
        let kept = own.join(path.file_name().unwrap_or_default());
        std::fs::create_dir_all(path.parent().unwrap_or(&path))?;
        match &files {
            Some(files) => move_files(&kept, &path, files)?,
            None => std::fs::rename(kept, &path)?,
        }

        let _ = std::fs::remove_dir(own);
        origins.remove(token);
        Ok(path)
    }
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

/// Bring back a result or a variant that this server has deleted.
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
