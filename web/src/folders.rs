//! The folders of runs, and the files in them.

use std::path::{Component, Path, PathBuf};

use assay_harness::{Experiment, ExperimentConfig};
use assay_reports::State as RunState;
use assay_text as text;
use axum::extract::{self, State};
use axum::http::header;
use axum::response::IntoResponse;
use serde::Serialize;
use utoipa::ToSchema;

use crate::assets::media_type;
use crate::error::{Address, Answer, Refusal};
use crate::jobs::{End, Progress, lock};
use crate::{Lab, Shared};

pub(crate) const GAMES: &str = "games.pgn";
const REPORT: &str = "report.html";

/// A path that exists below `root`, and stays there when its links are followed.
pub(crate) fn inside(root: &Path, relative: &str) -> Option<PathBuf> {
    let is_plain =
        |part: Component| matches!(part, Component::Normal(name) if !name.as_encoded_bytes().starts_with(b"."));
    let is_plain = !relative.is_empty() && Path::new(relative).components().all(is_plain);
    is_plain.then(|| root.join(relative).canonicalize().ok())?.filter(|path| path.starts_with(root))
}

fn modified(path: &Path) -> Option<std::time::SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}

#[derive(Serialize, ToSchema)]
#[schema(as = Run)]
pub(crate) struct Description {
    /// The name of its folder.
    id: String,
    /// `queued`, `running`, `analysing`, `complete`, `stopped` or `failed`.
    state: &'static str,
    error: Option<String>,
    progress: Option<Progress>,
    title: Option<String>,
    /// Its experiment.toml.
    #[schema(value_type = Option<Object>)]
    config: Option<ExperimentConfig>,
    /// Seconds since 1970.
    changed: Option<u64>,
    /// Only when one run is asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) files: Option<Vec<String>>,
}

/// One run's folder.
pub(crate) struct Run {
    pub(crate) id: String,
    pub(crate) path: PathBuf,
}

impl Lab {
    pub(crate) fn run(&self, id: &str) -> Answer<Run> {
        let is_run = |path: &PathBuf| [Experiment::CONFIG, GAMES, REPORT].iter().any(|file| path.join(file).is_file());
        let path = inside(&self.settings.runs, id).filter(|path| !id.contains(['/', '\\']) && is_run(path));
        Ok(Run { id: id.into(), path: path.ok_or_else(|| Refusal::missing(format!("run '{}'", text::excerpt(id))))? })
    }

    /// Every run, the newest first.
    pub(crate) fn runs(&self) -> Answer<Vec<Run>> {
        let entries = std::fs::read_dir(&self.settings.runs)?.flatten();
        let mut runs: Vec<Run> = entries.filter_map(|entry| self.run(entry.file_name().to_str()?).ok()).collect();
        runs.sort_by_cached_key(|run| std::cmp::Reverse(run.changed()));
        Ok(runs)
    }
}

impl Run {
    pub(crate) fn file(&self, name: &str) -> Answer<PathBuf> {
        let path = inside(&self.path, name).filter(|path| path.is_file());
        path.ok_or_else(|| Refusal::missing(format!("file '{}' in this run", text::excerpt(name))))
    }

    fn changed(&self) -> Option<std::time::SystemTime> {
        [GAMES, REPORT, Experiment::CONFIG].iter().filter_map(|file| modified(&self.path.join(file))).max()
    }

    /// How it has ended; `None` while some process plays it.
    pub(crate) fn end(&self, lab: &Lab) -> Option<End> {
        match (assay_reports::state(&self.path, &lab.settings.catalogue), lab.jobs.failure(&self.id)) {
            (RunState::Playing, _) => None,
            (RunState::Complete, _) => Some(End::Complete),
            (RunState::Stopped | RunState::ReportOutOfDate, failure) => Some(failure.map_or(End::Stopped, End::Failed)),
        }
    }

    pub(crate) fn config(&self) -> Option<anyhow::Result<ExperimentConfig>> {
        self.file(Experiment::CONFIG).ok().map(|path| ExperimentConfig::load(&path))
    }

    pub(crate) fn describe(&self, lab: &Lab) -> Description {
        let progress = lab.jobs.find(&self.id).map(|job| lock(&job.progress).clone());
        let (state, error) = match &progress {
            Some(progress) => (progress.state, None),
            None => match self.end(lab) {
                None => ("running", None),
                Some(End::Complete) => ("complete", None),
                Some(End::Stopped) => ("stopped", None),
                Some(End::Failed(error)) => ("failed", Some(error)),
            },
        };

        let changed = self.changed().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
        Description {
            id: self.id.clone(),
            state,
            error,
            progress,
            title: assay_reports::title(&self.path),
            config: self.config().and_then(Result::ok),
            changed: changed.map(|since| since.as_secs()),
            files: None,
        }
    }

    /// The files that can be downloaded, from the folder and those directly in it.
    pub(crate) fn files(&self) -> Vec<String> {
        let names = |folder: &str| -> Vec<String> {
            let entries = std::fs::read_dir(self.path.join(folder)).into_iter().flatten().flatten();
            entries.filter_map(|entry| Some(format!("{folder}{}", entry.file_name().to_str()?))).collect()
        };
        let mut files: Vec<String> =
            names("").into_iter().flat_map(|name| [names(&format!("{name}/")), vec![name]].concat()).collect();
        files.retain(|name| media_type(name).is_some() && self.file(name).is_ok());
        files.sort_by(|a, b| (a.contains('/'), a).cmp(&(b.contains('/'), b)));
        files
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
    let path = lab.run(&id)?.file(&name)?;
    let kind = media_type(&name).ok_or_else(|| Refusal::missing("download of that kind"))?;
    let stream = tokio_util::io::ReaderStream::with_capacity(tokio::fs::File::open(path).await?, 1 << 16);
    Ok((
        [(header::CONTENT_TYPE, kind), (header::CONTENT_DISPOSITION, "attachment")],
        axum::body::Body::from_stream(stream),
    ))
}
