//! Asking a run to stop.

use std::sync::Arc;

/// Asks a run to stop. Games in progress are dropped, and are played again when it resumes.
#[derive(Clone, Default)]
pub struct Stop(Arc<tokio::sync::watch::Sender<bool>>);

impl Stop {
    /// Stops the run. It may be called from any thread.
    pub fn request(&self) {
        self.0.send_replace(true);
    }

    /// Whether that has been asked for.
    pub fn is_requested(&self) -> bool {
        *self.0.borrow()
    }

    /// Waits until it has been.
    pub async fn requested(&self) {
        let _ = self.0.subscribe().wait_for(|&requested| requested).await;
    }
}
