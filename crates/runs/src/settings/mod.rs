//! The keys that all runs share, and what follows from them.

mod catalogue;
mod common;
mod config;
mod judging;
mod playing;

pub(crate) use assay_harness::settings::{Scalar, anchor, check_format, fingerprint, overridden, within};
pub use assay_harness::settings::{SettingError, load};
pub use catalogue::Catalogue;
pub use common::choose_variant;
pub(crate) use common::{MOST_OPENING_PLIES, portable};
pub use config::{Common, Config, HasCommon};
pub(crate) use config::{EngineConfig, run_config};
