//! What can be wrong with a setting. The key or the line is data, so that a form can point at it.

use std::fmt::Display;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum SettingError {
    #[error("{key} must be from {low} to {high}, not {value}")]
    OutOfRange { key: String, value: String, low: String, high: String },
    #[error("{problem}")]
    Invalid { key: String, problem: String },
    #[error("{}:{line}: {problem} (in `{quoted}`)", path.display())]
    InFile { path: PathBuf, line: usize, problem: String, quoted: String },
}

impl SettingError {
    pub fn invalid(key: &str, problem: impl Display) -> SettingError {
        SettingError::Invalid { key: key.into(), problem: format!("{problem:#}") }
    }

    /// The key that is to blame, if the error is about one.
    pub fn key(&self) -> Option<&str> {
        match self {
            SettingError::OutOfRange { key, .. } | SettingError::Invalid { key, .. } => Some(key),
            SettingError::InFile { .. } => None,
        }
    }
}

/// Fails unless a value, if it is given, is within a range.
pub fn within<T: PartialOrd + Display>(key: &str, value: Option<T>, low: T, high: T) -> Result<(), SettingError> {
    match value {
        Some(value) if !(low <= value && value <= high) => Err(SettingError::OutOfRange {
            key: key.into(),
            value: value.to_string(),
            low: low.to_string(),
            high: high.to_string(),
        }),
        _ => Ok(()),
    }
}
