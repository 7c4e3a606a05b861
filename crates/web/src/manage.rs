//! The routes that change a result: stop, resume, extend, rename and delete.

use assay_common::files;
use assay_runs::guide::Guide;
use axum::Json;
use axum::extract::{Path, Query, State};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use crate::catalogue::VARIANTS;
use crate::error::{Address, Answer, ApiError, Body, Id, within};
use crate::folders::{Run, Sort, pgn_ending};
use crate::lanes::Lane;
use crate::request::MAX_GAMES;
use crate::status::Description;
use crate::trash::Deleted;
use crate::{Lab, Shared};

const MAX_NAME_BYTES: usize = 120;

/// Stop a run. Its finished games are kept.
#[utoipa::path(
    post,
    path = "/api/runs/{id}/stop",
    params(("id" = String, Path)),
    responses((status = 200, description = "Done", body = Description))
)]
pub(crate) async fn stop(State(lab): Shared, Address(Path(id)): Id) -> Answer<Json<Description>> {
    let run = lab.run(&id)?;
    while let Some(job) = lab.jobs.find(&run.id) {
        job.stop.request();
        job.end.subscribe().wait_for(Option::is_some).await?;
    }
    lab.work(Lane::Desk, move |lab| Ok(Json(run.describe(lab)))).await
}

impl Run {
    /// Queues it, to go as far as its settings say or to a new extent.
    fn go_on(&self, lab: &Lab, extent: Option<u32>, keeps_running: bool) -> Answer<Json<Description>> {
        let hindrance = self.facts(lab).hindrance.clone();
        let (Some(kind), None) = (self.kind(), &hindrance) else {
            return Err(ApiError::conflict(hindrance.unwrap_or_default()));
        };

        let run = match self.is_guide() {
            true => Guide::stored_in(&self.path).map(|guide| lab.making(guide)),
            false => kind.resume(&self.path, lab.settings.workers, extent, lab.site()),
        };
        let run = run.map_err(|error| ApiError::conflict(format!("{error:#}")))?;
        lab.submit(run, 0, keeps_running)?;
        Ok(Json(self.describe(lab)))
    }

    /// Fails while it, or a result within it, is played or waits its turn.
    fn check_at_rest(&self, lab: &Lab) -> Answer<()> {
        let is_busy =
            |run: &Run| run.is_playing() || lab.jobs.find(&run.id).is_some() || files::Lock::is_on_folder(&run.path);
        let listing = lab.refresh_index();
        let mut within = listing.runs.iter().filter(|run| run.path.starts_with(&self.path)).chain([self]);

        match within.find(|run| is_busy(run)) {
            Some(run) => Err(ApiError::conflict(format!("{} is being played; stop it first", run.id))),
            None => Ok(()),
        }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct Resumption {
    /// The run goes on when nobody follows it.
    #[serde(default)]
    keep_running: bool,
}

/// Resume a run.
#[utoipa::path(
    post,
    path = "/api/runs/{id}/resume",
    params(("id" = String, Path), Resumption),
    responses((status = 200, description = "Done", body = Description))
)]
pub(crate) async fn resume(
    State(lab): Shared,
    Address(Path(id)): Id,
    Address(Query(how)): Address<Query<Resumption>>,
) -> Answer<Json<Description>> {
    lab.work(Lane::Desk, move |lab| lab.run(&id)?.go_on(lab, None, how.keep_running)).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Extension {
    /// A higher value of the run's `extent`.
    to: u32,
}

/// Play a run further. It goes on until it ends or is stopped.
#[utoipa::path(
    post,
    path = "/api/runs/{id}/extend",
    params(("id" = String, Path)),
    request_body = Extension,
    responses((status = 200, description = "Done", body = Description))
)]
pub(crate) async fn extend(
    State(lab): Shared,
    Address(Path(id)): Id,
    Body(Extension { to }): Body<Extension>,
) -> Answer<Json<Description>> {
    lab.work(Lane::Desk, move |lab| {
        let run = lab.run(&id)?;
        let now = run.facts(lab).extent.as_ref().and_then(|extent| extent.value).unwrap_or(0);
        within("to", Some(i64::from(to)), now + 1, MAX_GAMES as i64)?;

        run.check_at_rest(lab)?;
        run.go_on(lab, Some(to), true)
    })
    .await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Renaming {
    /// Without any folder. A PGN file keeps its ending.
    name: String,
}

fn check_name(name: &str) -> Answer<()> {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || " -_+.,()=".contains(c));
    let problem = if name.is_empty() || name.len() > MAX_NAME_BYTES {
        format!("give from 1 to {MAX_NAME_BYTES} letters")
    } else if !is_plain || name.starts_with('.') || name.ends_with('.') {
        "use letters, digits, spaces and - _ + . , ( ) =, with no full stop at either end".into()
    } else {
        return Ok(());
    };
    Err(ApiError::field("name", problem))
}

/// Rename a result, within its folder.
#[utoipa::path(
    post,
    path = "/api/runs/{id}/rename",
    params(("id" = String, Path)),
    request_body = Renaming,
    responses((status = 200, description = "Done", body = Description))
)]
pub(crate) async fn rename(
    State(lab): Shared,
    Address(Path(id)): Id,
    Body(Renaming { name }): Body<Renaming>,
) -> Answer<Json<Description>> {
    lab.work(Lane::Desk, move |lab| {
        let run = lab.run(&id)?;
        let name = name.trim();
        check_name(name)?;
        run.check_at_rest(lab)?;

        let ending = pgn_ending(&run.id).filter(|_| run.sort == Sort::Loose && pgn_ending(name).is_none());
        let path = run.path.with_file_name(format!("{name}{}", ending.unwrap_or_default()));
        if path != run.path && (path.symlink_metadata().is_ok() || path == lab.settings.runs.join(VARIANTS)) {
            return Err(ApiError::field("name", format!("the name {name} is taken")).with_conflict());
        }

        std::fs::rename(&run.path, &path)?;
        assay_runs::follow_move(&path);
        run.forget_reports_apart(lab);
        lab.refresh_index();
        Ok(Json(lab.run(&lab.id_of(&path))?.describe(lab)))
    })
    .await
}

/// Move a result's own files to the trash.
#[utoipa::path(
    post,
    path = "/api/runs/{id}/delete",
    params(("id" = String, Path)),
    responses((status = 200, description = "Done", body = Deleted))
)]
pub(crate) async fn delete(State(lab): Shared, Address(Path(id)): Id) -> Answer<Json<Deleted>> {
    lab.work(Lane::Desk, move |lab| {
        let run = lab.run(&id)?;
        run.check_at_rest(lab)?;

        // A folder that has the user's files too stays, with those in it.
        let own = run.path.is_dir().then(|| assay_runs::own_files(&run.path, run.has_parts()));
        let deleted = lab.trash.put_part(&run.path, own.filter(|own| *own != files::files_below(&run.path)))?;
        run.forget_reports_apart(lab);
        lab.refresh_index();
        Ok(Json(deleted))
    })
    .await
}
