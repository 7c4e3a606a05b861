//! The programs that assay can stand in for.

use serde::{Deserialize, Serialize};

/// fastchess or cutechess-cli. They differ in their defaults, schedules, adjudication and reports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Peer {
    #[default]
    Fastchess,
    Cutechess,
}
