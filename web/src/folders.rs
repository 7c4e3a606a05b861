//! The folders of runs, and the files in them.

use std::path::{Component, Path, PathBuf};

use assay_harness::{Experiment, ExperimentConfig};
use assay_text as text;
use axum::extract::{self, State};
use axum::http::header;
use axum::response::IntoResponse;
use serde_json::{Value, json};

use crate::assets::media_type;
use crate::error::{Address, Answer, Refusal};
use crate::jobs::{End, lock};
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

    /// How it stands, if it is not being played here. A report is written only once all games are there.
    pub(crate) fn end(&self, lab: &Lab) -> End {
        let [report, games] = [REPORT, GAMES].map(|file| modified(&self.path.join(file)));
        let is_done = report.is_some() && (report >= games || !self.path.join(Experiment::CONFIG).exists());
        lab.jobs.failure(&self.id).map_or(if is_done { End::Complete } else { End::Stopped }, End::Failed)
    }

    pub(crate) fn config(&self) -> Option<anyhow::Result<ExperimentConfig>> {
        self.file(Experiment::CONFIG).ok().map(|path| ExperimentConfig::load(&path))
    }

    /// The heading of its report, which says what was played.
    fn title(&self) -> Option<String> {
        let mut start = Vec::new();
        std::io::Read::read_to_end(
            &mut std::io::Read::take(std::fs::File::open(self.file("report.md").ok()?).ok()?, 1000),
            &mut start,
        )
        .ok()?;
        let lines: Vec<String> = text::decode(&start)
            .lines()
            .step_by(2)
            .take(2)
            .map(|line| line.trim_start_matches("# ").replace('\\', ""))
            .collect();
        Some(lines.join(": "))
    }

    pub(crate) fn describe(&self, lab: &Lab) -> Value {
        let progress = lab.jobs.find(&self.id).map(|job| lock(&job.progress).clone());
        let (state, error) = match self.end(lab) {
            End::Complete => ("complete", None),
            End::Stopped => ("stopped", None),
            End::Failed(error) => ("failed", Some(error)),
        };

        json!({
            "id": self.id,
            "state": progress.as_ref().map_or(state, |progress| progress.state),
            "error": error,
            "progress": progress,
            "title": self.title(),
            "config": self.config().and_then(Result::ok),
            "changed": self.changed().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok()).map(|since| since.as_secs()),
        })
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
