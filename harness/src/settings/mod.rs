//! Settings as people write them: TOML files, flags that override them, and the keys that all runs share.

mod catalogue;
mod common;
mod error;
mod file;
mod judging;

pub use catalogue::Catalogue;
pub use common::choose_variant;
pub(crate) use common::{Common, Config, EngineConfig, MOST_OPENING_PLIES, portable, run_config};
pub use error::SettingError;
pub(crate) use error::within;
pub(crate) use file::{Scalar, anchor, check_format, from_table, overridden};
pub use file::{fingerprint, load};
