//! How to start and drive one engine.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::clock::Limits;

pub(crate) const DEFAULT_STARTUP_SECONDS: f64 = 10.0;
pub(crate) const DEFAULT_STALL_SECONDS: f64 = 60.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Protocol {
    #[default]
    Uci,
    Xboard,
}

/// Engine options by name, in the order in which they are set.
pub(crate) type Options = Vec<(String, String)>;

#[derive(Clone, Debug, Default)]
pub(crate) struct EngineSpec {
    pub(crate) name: String,
    pub(crate) command: PathBuf,
    pub(crate) args: Vec<String>,
    pub(crate) dir: Option<PathBuf>,
    /// Where its standard error goes; nowhere if `None`.
    pub(crate) stderr: Option<PathBuf>,
    pub(crate) protocol: Protocol,
    pub(crate) options: Options,
    pub(crate) limits: Limits,
    /// How far it may overstep its time.
    pub(crate) margin: Duration,
    /// A new process for each game.
    pub(crate) restart: bool,
    pub(crate) ponder: bool,
    /// Its scores are from White's side.
    pub(crate) white_pov: bool,
    /// How long it may take to introduce itself.
    pub(crate) startup: Duration,
    /// How long it may take over anything else that no clock limits.
    pub(crate) stall: Duration,
}
