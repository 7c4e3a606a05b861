//! How a result stands. That follows from its files and its locks, whoever plays it.

use std::path::PathBuf;
use std::sync::Arc;

use assay_analysis::has_effects;
use assay_common::files;
use assay_common::text::shell_line;
use assay_harness::plan::Outlook;
use assay_harness::record::Invocation;
use assay_render::Section;
use assay_runs::experiment::{Experiment, ExperimentConfig};
use assay_runs::guide::Guide;
use assay_runs::tournament::{Duel, Summary, Tournament};
use assay_runs::{About, Config, Failure, Kind, State};
use serde::Serialize;
use utoipa::ToSchema;

use crate::folders::{ATLAS, Run, Sort};
use crate::jobs::{End, Progress};
use crate::memo::Stamp;
use crate::{Lab, games, lock};

/// The setting that extends a run when it rises.
#[derive(Clone, Serialize, ToSchema)]
pub(crate) struct Extent {
    pub(crate) key: &'static str,
    /// Missing if the run has no such limit.
    pub(crate) value: Option<i64>,
    /// The games of a pairing for each step of the value, in a tournament.
    #[serde(skip_serializing_if = "Option::is_none")]
    games_each: Option<u64>,
}

#[derive(Clone, Serialize, ToSchema)]
struct Played {
    stage: String,
    done: u64,
    total: u64,
}

/// What takes some reading to find out.
pub(crate) struct Facts {
    pub(crate) state: State,
    title: Option<String>,
    played: Option<Played>,
    config: Option<ExperimentConfig>,
    is_comparable: bool,
    command: Option<String>,
    pub(crate) extent: Option<Extent>,
    pub(crate) hindrance: Option<String>,
    pub(crate) standing: Option<Summary>,
    /// Why it has no report, and will get none.
    failure: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Run)]
pub(crate) struct Description {
    /// Its path below the folder of runs.
    id: String,
    /// Such as `experiment`, `patch test`, `atlas` or `PGN file`.
    kind: &'static str,
    /// `queued`, `running`, `analysing`, `complete`, `stopped` or `failed`.
    pub(crate) state: &'static str,
    pub(crate) error: Option<String>,
    /// While it is queued or played.
    pub(crate) progress: Option<Progress>,
    /// The games of its current stage, until it is complete.
    played: Option<Played>,
    title: Option<String>,
    /// Its experiment.toml.
    #[schema(value_type = Option<Object>)]
    config: Option<ExperimentConfig>,
    /// Seconds since 1970.
    changed: Option<u64>,
    /// The command that makes or resumes it.
    command: Option<String>,
    /// Whether this server plays it, or has it in its queue.
    is_own: bool,
    has_games: bool,
    /// Whether it has effects for /api/compare.
    is_comparable: bool,
    extent: Option<Extent>,
    /// Why the lab cannot resume or extend it.
    hindrance: Option<String>,
    /// How a tournament of two stands, as in its results.json.
    #[serde(rename = "match")]
    #[schema(value_type = Option<Object>)]
    duel: Option<Duel>,
    /// Only when it is started: it had all its games, so that none is played.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) was_complete: bool,
    /// Only when one run is asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) files: Option<Vec<String>>,
}

impl Run {
    pub(crate) fn kind(&self) -> Option<About> {
        if let Sort::Run(kind) = self.sort { Some(kind) } else { None }
    }

    /// How far it has come, and any tables of its figures so far.
    pub(crate) fn outlook(&self, lab: &Lab) -> Option<(Outlook, Vec<Section>)> {
        self.kind()?.read(&self.path, lab.site()).ok()?.outlook().ok()
    }

    fn settings_file(&self) -> Option<PathBuf> {
        Some(self.path.join(self.kind()?.settings))
    }

    /// The subcommand that goes on from its settings, and the key that extends it.
    fn resumption(&self) -> Option<[&'static str; 2]> {
        Some([self.kind()?.verb?, self.kind()?.growing.first()?])
    }

    fn command(&self) -> Option<String> {
        if let Some(([verb, _], settings)) = self.resumption().zip(self.settings_file()) {
            let out = if self.sort == Sort::Run(assay_runs::tournament::ABOUT) { "-out" } else { "--out" };
            return Some(format!("assay {verb} {}", shell_line([settings.to_str()?, out, self.path.to_str()?])?));
        }

        if self.is_guide() {
            let Guide { variant, minutes, seed, .. } = Guide::stored_in(&self.path).ok()?;
            let flags = format!("--minutes {minutes} --seed {seed} --out {}", shell_line([self.path.to_str()?])?);
            return Some(format!("assay variants guide {} {flags}", shell_line([variant.definition()])?));
        }

        match Invocation::read(&self.path) {
            Some(made) => {
                let words = shell_line(made.words.iter().map(String::as_str))?;
                Some(format!("{} && {words}", shell_line(["cd", made.directory.to_str()?])?))
            }
            None if self.sort == Sort::Run(assay_runs::campaign::ABOUT) => None,
            None => shell_line(["assay", "analyze", self.games().ok()?.to_str()?]),
        }
    }

    fn state(&self, lab: &Lab, stamp: Stamp) -> State {
        match self.sort {
            _ if stamp == Stamp::Playing => State::Playing,
            Sort::Loose => State::ReportOutOfDate,
            Sort::Atlas if self.path.join(ATLAS).is_file() => State::Complete,
            Sort::Atlas => State::Stopped,
            Sort::Run(_) | Sort::Analysis => assay_runs::state(&self.path, lab.site()),
        }
    }

    fn find_out(&self, lab: &Lab, stamp: Stamp) -> Facts {
        let state = self.state(lab, stamp);
        let is_unfinished = matches!(state, State::Playing | State::Stopped);
        let outlook = if is_unfinished { self.outlook(lab) } else { None };
        let settings = self.settings_file().map(|path| assay_harness::settings::load::<toml::Table>(&path));

        let hindrance = match &settings {
            _ if self.is_guide() => None,
            _ if self.resumption().is_none() => Some("only the command that made it can go on with it".into()),
            Some(Ok(settings)) => lab.objection_to(settings),
            Some(Err(error)) => Some(format!("{error:#}")),
            None => None,
        };
        let is_tournament = self.sort == Sort::Run(assay_runs::tournament::ABOUT);
        let standing = is_tournament.then(|| Tournament::standing_in(&self.path).ok()).flatten();
        let extent = self.resumption().map(|[_, key]| {
            let value = settings.as_ref().and_then(|settings| settings.as_ref().ok()?.get(key)?.as_integer());
            Extent { key, value, games_each: standing.as_ref().map(|standing| standing.round_games) }
        });

        let is_experiment = self.sort == Sort::Run(Experiment::ABOUT);
        Facts {
            state,
            title: (state == State::Complete).then(|| assay_runs::title(&self.path)).flatten(),
            played: outlook.map(|(outlook, _)| Played {
                stage: outlook.stage,
                done: outlook.done,
                total: outlook.total,
            }),
            config: self.settings_file().filter(|_| is_experiment).and_then(|path| ExperimentConfig::load(&path).ok()),
            is_comparable: state == State::Complete && has_effects(&self.path),
            command: self.command(),
            extent,
            hindrance,
            standing,
            failure: match state {
                State::Stopped => Failure::of(&self.path),
                State::ReportOutOfDate if self.kind().is_none() && !games::has_readable(self) => {
                    Some("it has no finished game that can be read".into())
                }
                _ => None,
            },
        }
    }

    pub(crate) fn facts(&self, lab: &Lab) -> Arc<Facts> {
        let stamp = self.stamp();
        lab.facts.get(&self.id, stamp, || self.find_out(lab, stamp).into())
    }

    pub(crate) fn describe(&self, lab: &Lab) -> Description {
        // A job that ends between these two looks is seen as playing, and never as stopped.
        let job = lab.jobs.find(&self.id).map(|job| lock(&job.progress).clone());
        let facts = self.facts(lab);
        let error = facts.failure.clone().filter(|_| job.is_none());

        let state = match (&job, facts.state) {
            (Some(progress), _) => progress.state,
            (None, _) if error.is_some() => "failed",
            (None, State::Playing) => "running",
            (None, State::ReportOutOfDate) if files::Lock::is_on_folder(&self.path) => "analysing",
            (None, State::Complete | State::ReportOutOfDate) => "complete",
            (None, State::Stopped) => "stopped",
        };
        let is_own = job.is_some();
        let progress = job.or_else(|| {
            let Played { stage, done, total } =
                facts.played.clone().unwrap_or(Played { stage: String::new(), done: 0, total: 0 });
            let progress = Progress { id: self.id.clone(), state, stage, done, total, ..Progress::default() };
            ["running", "analysing"].contains(&state).then_some(progress)
        });

        // The report on games that are no run's is kept apart from them.
        let apart = self.report_apart(lab).filter(|folder| facts.state == State::ReportOutOfDate && folder.is_dir());
        let apart = apart.map(|path| Run { id: lab.id_of(&path), path, sort: Sort::Analysis }.facts(lab));
        let reported = apart.as_ref().unwrap_or(&facts);

        Description {
            id: self.id.clone(),
            kind: self.sort.noun(),
            state,
            error,
            progress,
            played: facts.played.clone(),
            title: reported.title.clone(),
            config: facts.config.clone(),
            changed: self.changed().and_then(|time| Some(time.duration_since(std::time::UNIX_EPOCH).ok()?.as_secs())),
            command: facts.command.clone(),
            is_own,
            has_games: self.games().is_ok(),
            is_comparable: reported.is_comparable,
            extent: facts.extent.clone(),
            hindrance: facts.hindrance.clone(),
            duel: facts.standing.as_ref().and_then(|standing| standing.duel.clone()),
            was_complete: false,
            files: None,
        }
    }
}

impl Description {
    /// How the run has ended; `None` while it goes on.
    pub(crate) fn end(&self) -> Option<End> {
        match (self.state, &self.error) {
            (_, Some(error)) => Some(End::Failed(error.clone())),
            ("complete", _) => Some(End::Complete),
            ("stopped", _) => Some(End::Stopped),
            _ => None,
        }
    }
}
