//! A result's report, which is brought up to date when it is asked for, and the download of its files.

use std::path::{Path, PathBuf};

use anyhow::Result;
use assay_analysis::{Analysis, Options};
use assay_common::files;
use assay_runs::State as RunState;
use axum::extract::{self, State};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;

use crate::assets::media_type;
use crate::error::{Address, Answer, ApiError};
use crate::folders::{Run, file_in, files_in, fingerprint};
use crate::lanes::Lane;
use crate::{Lab, Shared};

/// The folder, among the runs, of the reports on games that are no run's. They are made again at need.
const APART: &str = ".reports";

/// Analyses games into a new folder, in place of any beside it. It appears whole or not at all.
fn analyse(games: &Path, folder: &Path) -> Result<()> {
    let home = folder.parent().unwrap_or(folder);
    let analysis = Analysis::of_upload(games, &Options::default())?;
    std::fs::create_dir_all(home)?;
    let draft = tempfile::Builder::new().prefix(".").tempdir_in(home)?;
    assay_runs::AnalysisFolder::claim(draft.path(), &[])?.write(&analysis)?;

    let is_outdated =
        |entry: &std::fs::DirEntry| entry.path() != folder && !entry.file_name().as_encoded_bytes().starts_with(b".");
    for old in std::fs::read_dir(home)?.flatten().filter(is_outdated) {
        let _ = std::fs::remove_dir_all(old.path());
    }
    Ok(std::fs::rename(draft.path(), folder).or_else(|error| if folder.is_dir() { Ok(()) } else { Err(error) })?)
}

impl Run {
    fn home_of_reports_apart(&self, lab: &Lab) -> PathBuf {
        lab.settings.runs.join(APART).join(format!("{:016x}", files::fingerprint(self.id.as_bytes())))
    }

    /// Where the report on its games as they are now belongs, if it is no run. An earlier report in its own folder
    /// may have been made with other options, so it is left alone.
    pub(crate) fn report_apart(&self, lab: &Lab) -> Option<PathBuf> {
        let games = self.games().ok().filter(|_| self.kind().is_none())?;
        Some(self.home_of_reports_apart(lab).join(format!("{:016x}", fingerprint([&games]))))
    }

    pub(crate) fn forget_reports_apart(&self, lab: &Lab) {
        let _ = std::fs::remove_dir_all(self.home_of_reports_apart(lab));
    }

    /// Whether a report has to be written before its files are shown.
    pub(crate) fn lacks_report(&self, lab: &Lab) -> bool {
        let is_being_written = lab.jobs.find(&self.id).is_some() || files::Lock::is_on_folder(&self.path);
        let is_kept_apart = || self.report_apart(lab).is_some_and(|folder| folder.is_dir());
        !is_being_written && self.facts(lab).state == RunState::ReportOutOfDate && !is_kept_apart()
    }

    fn write_report(&self, lab: &Lab) -> Answer<()> {
        let written = match (self.kind(), self.report_apart(lab)) {
            (Some(kind), _) => kind.read(&self.path, lab.site()).and_then(|run| run.report()).map(drop),
            (None, Some(folder)) => analyse(&self.games()?, &folder),
            (None, None) => Ok(()),
        };
        written.map_err(|error| ApiError::new(StatusCode::UNPROCESSABLE_ENTITY, format!("{error:#}")))
    }

    /// The folders of its files. Those of the first hide those of the second.
    fn folders(&self, lab: &Lab) -> Vec<PathBuf> {
        let apart = self.report_apart(lab).filter(|_| self.facts(lab).state == RunState::ReportOutOfDate);
        apart.into_iter().chain([self.path.clone()]).collect()
    }

    pub(crate) fn file(&self, lab: &Lab, name: &str) -> Answer<PathBuf> {
        let found = self.folders(lab).iter().find_map(|folder| file_in(folder, name).ok());
        found.map_or_else(|| file_in(&self.path, name), Ok)
    }

    pub(crate) fn files(&self, lab: &Lab) -> Vec<String> {
        let mut files = Vec::from_iter(self.folders(lab).iter().flat_map(|folder| files_in(folder)));
        files.sort_by(|a, b| (a.contains('/'), a).cmp(&(b.contains('/'), b)));
        files.dedup();
        files
    }
}

impl Lab {
    /// A result, with its report brought up to date if it has all its games; or why that failed.
    pub(crate) async fn reported(self: &std::sync::Arc<Lab>, id: String) -> Answer<(Run, Answer<()>)> {
        let look = move |lab: &std::sync::Arc<Lab>| lab.run(&id).map(|run| (run.lacks_report(lab), run));
        let (lacks_report, run) = self.clone().work(Lane::Desk, look).await?;
        if !lacks_report {
            return Ok((run, Ok(())));
        }

        self.clone()
            .work(Lane::Work, move |lab| {
                let written = if run.lacks_report(lab) { run.write_report(lab) } else { Ok(()) };
                Ok((run, written))
            })
            .await
    }
}

/// Download one of a run's files.
#[utoipa::path(
    get,
    path = "/api/runs/{id}/files/{*path}",
    params(("id" = String, Path), ("path" = String, Path)),
    responses((status = 200, description = "Done", content_type = "*/*"))
)]
pub(crate) async fn download(
    State(lab): Shared,
    Address(extract::Path((id, name))): Address<extract::Path<(String, String)>>,
) -> Answer<impl IntoResponse> {
    // The games can be had although no report can be made of them.
    let (run, _) = lab.reported(id).await?;
    let kind = media_type(&name).ok_or_else(|| ApiError::missing("download of that kind"))?;
    let path = lab.work(Lane::Desk, move |lab| run.file(lab, &name)).await?;

    let stream = tokio_util::io::ReaderStream::with_capacity(tokio::fs::File::open(path).await?, 1 << 16);
    Ok((
        [(header::CONTENT_TYPE, kind), (header::CONTENT_DISPOSITION, "attachment")],
        axum::body::Body::from_stream(stream),
    ))
}
