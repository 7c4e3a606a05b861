//! Reading TOML settings, with errors that name the line and suggest the nearest key.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use assay_text as text;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Rewrites serde's complaint about an unknown name as a suggestion.
pub(crate) fn explain(error: &toml::de::Error) -> String {
    let message = error.message();
    let mut quoted = message.split('`').skip(1).step_by(2);
    match (message.split(" `").next(), quoted.next()) {
        (Some("unknown field"), Some(name)) => text::unknown("key", name, quoted),
        (Some("unknown variant"), Some(name)) => text::unknown("value", name, quoted),
        _ => text::one_line(message.trim()),
    }
}

pub(crate) fn load<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let source = assay_files::read_file(path).with_context(|| format!("cannot read {}", path.display()))?;
    anyhow::ensure!(!source.trim().is_empty(), "{} is empty", path.display());
    toml::from_str(&source).map_err(|error| {
        let line = text::line_at(&source, error.span().map_or(0, |span| span.start));
        let quoted = text::excerpt(source.lines().nth(line - 1).unwrap_or_default().trim());
        anyhow!("{}:{line}: {} (in `{quoted}`)", path.display(), explain(&error))
    })
}

/// The name of a plan in its games' tags, from the keys that decide them.
pub(crate) fn fingerprint(keys: &toml::Table) -> Result<String> {
    Ok(format!("{:016x}", assay_files::fingerprint(toml::to_string(keys)?.as_bytes())))
}

/// Makes a path in a settings file relative to that file's folder.
pub(crate) fn anchor(path: &mut PathBuf, file: &Path) {
    *path = file.parent().unwrap_or(Path::new("")).join(&path);
}

/// A value that may be written as text, a number or a truth value, and is sent to an engine as text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected text, a number, true or false")]
pub(crate) enum Scalar {
    Bool(bool),
    Integer(i64),
    Float(f64),
    Text(String),
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Scalar::Bool(value) => value.fmt(f),
            Scalar::Integer(value) => value.fmt(f),
            Scalar::Float(value) => value.fmt(f),
            Scalar::Text(value) => value.fmt(f),
        }
    }
}
