//! A run as Server-Sent Events.
//!
//! Each listener looks at the run when it is ready for more. Nothing is queued for it, so one that never reads costs
//! the run nothing.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use axum::response::sse::Event;
use axum::response::{IntoResponse, Response, Sse};
use serde_json::json;

use crate::error::{Answer, ApiError};
use crate::jobs::{End, Job};
use crate::lanes::Lane;
use crate::{Lab, lock};

const MAX_LISTENERS: usize = 200;
const INTERVAL: Duration = Duration::from_millis(500);

/// Counts as following a job until it is dropped.
struct Listener(Arc<Job>);

impl Drop for Listener {
    fn drop(&mut self) {
        self.0.listeners.fetch_sub(1, Relaxed);
    }
}

/// A run, and whether its last event is to carry all of `results.json`.
pub(crate) struct Subject {
    pub(crate) lab: Arc<Lab>,
    pub(crate) id: String,
    pub(crate) with_results: bool,
}

impl Subject {
    async fn results(&self) -> Answer<String> {
        let (run, written) = self.lab.reported(self.id.clone()).await?;
        written?;
        let read = move |lab: &Arc<Lab>| Ok(std::fs::read_to_string(run.file(lab, "results.json")?)?);
        self.lab.clone().work(Lane::Desk, read).await
    }

    async fn last_event(&self, end: End) -> Event {
        let id = json!(self.id);
        let (kind, data) = match end {
            End::Stopped => ("stopped", json!({ "id": id }).to_string()),
            End::Failed(message) => ("error", json!({ "id": id, "error": message }).to_string()),
            End::Complete if !self.with_results => ("complete", json!({ "id": id }).to_string()),
            // A line break in JSON can only be white space, so the file needs no parsing to go on one line.
            End::Complete => match self.results().await {
                Ok(results) => (
                    "complete",
                    results.replacen('{', &format!("{{\"id\":{id},"), 1).lines().map(str::trim_start).collect(),
                ),
                Err(refusal) => ("error", json!({ "id": id, "error": refusal.into_message() }).to_string()),
            },
        };

        Event::default().event(kind).data(data)
    }

    /// The events of a run that is not the lab's to play: any progress of another process, and then its end.
    pub(crate) fn watch(self) -> Response {
        let events = futures_util::stream::unfold(Some((self, Duration::ZERO)), async |state| {
            let (subject, pause) = state?;
            tokio::time::sleep(pause).await;

            let id = subject.id.clone();
            let described = subject.lab.clone().work(Lane::Desk, move |lab| Ok(lab.run(&id)?.describe(lab))).await;
            let end = match described {
                Ok(run) if run.end().is_none() => {
                    return Some((
                        Event::default().event("progress").json_data(run.progress),
                        Some((subject, INTERVAL)),
                    ));
                }
                Ok(run) => run.end()?,
                Err(refusal) => End::Failed(refusal.into_message()),
            };
            Some((Ok(subject.last_event(end).await), None))
        });

        Sse::new(events).into_response()
    }

    /// `progress` at once and then twice a second, and last `complete`, `stopped` or `error`.
    pub(crate) fn follow(self, job: Arc<Job>) -> Answer<Response> {
        let listener = Listener(job);
        if listener.0.listeners.fetch_add(1, Relaxed) >= MAX_LISTENERS {
            return Err(ApiError::busy(format!("a run may have {MAX_LISTENERS} listeners")));
        }

        let events = futures_util::stream::unfold(Some((self, listener, true)), async |state| {
            let (subject, listener, is_first) = state?;
            let mut ends = listener.0.end.subscribe();
            let end = async { ends.wait_for(Option::is_some).await.ok()?.clone() };
            if !is_first && let Ok(Some(end)) = tokio::time::timeout(INTERVAL, end).await {
                return Some((Ok(subject.last_event(end).await), None));
            }
            let event = Event::default().event("progress").json_data(&*lock(&listener.0.progress));
            Some((event, Some((subject, listener, false))))
        });

        Ok(Sse::new(events).into_response())
    }
}
