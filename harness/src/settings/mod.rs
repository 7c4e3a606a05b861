//! Settings as people write them: TOML files, and flags that override them.

mod error;
mod file;

pub use error::{SettingError, within};
pub use file::{FORMAT, Scalar, anchor, check_format, fingerprint, from_table, load, overridden};
