//! What has been deleted is kept for a while, so that the deletion can be undone.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use axum::Json;
use axum::extract::{self, State};
use serde::Serialize;
use utoipa::ToSchema;

use crate::error::{Address, Answer, Refusal};
use crate::lanes::Lane;
use crate::{Shared, lock};

const FOLDER: &str = ".trash";
const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 3600);

#[derive(Serialize, ToSchema)]
pub(crate) struct Deleted {
    /// For /api/undo.
    pub(crate) undo: String,
}

pub(crate) struct Trash {
    folder: PathBuf,
    /// Where each thing was, by the name of its folder here.
    origins: Mutex<HashMap<String, PathBuf>>,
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

    pub(crate) fn put(&self, path: &Path) -> Answer<Deleted> {
        std::fs::create_dir_all(&self.folder)?;
        let own = tempfile::Builder::new().prefix("deleted-").tempdir_in(&self.folder)?;
        std::fs::rename(path, own.path().join(path.file_name().unwrap_or_default()))?;

        let undo = own.keep().file_name().unwrap_or_default().to_string_lossy().into_owned();
        lock(&self.origins).insert(undo.clone(), path.into());
        Ok(Deleted { undo })
    }

    fn restore(&self, token: &str) -> Answer<PathBuf> {
        let mut origins = lock(&self.origins);
        let origin = origins.get(token).cloned().ok_or_else(|| Refusal::missing("such deletion to undo"))?;
        let name = origin.file_name().unwrap_or_default();
        if origin.symlink_metadata().is_ok() {
            return Err(Refusal::conflict(format!(
                "there is another {} now; rename or delete that first",
                name.display()
            )));
        }

        let own = self.folder.join(token);
        std::fs::create_dir_all(origin.parent().unwrap_or(&origin))?;
        std::fs::rename(own.join(name), &origin)?;
        let _ = std::fs::remove_dir(own);
        origins.remove(token);
        Ok(origin)
    }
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
