//! Reading TOML settings, with errors that name the line and suggest the nearest key.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use assay_common::{files, text};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::error::SettingError;

/// The version of every kind of config.
pub const FORMAT: u32 = 1;
const LIMIT_KEYS: [&str; 3] = ["depth", "nodes", "tc"];

/// Fails if a file says that it is of a format that this version does not read.
pub fn check_format(format: Option<impl Into<i64>>, path: &Path) -> Result<()> {
    let is_known = format.is_none_or(|format| format.into() == i64::from(FORMAT));
    ensure!(is_known, "{} is not of format {FORMAT}, the one that this version reads", path.display());
    Ok(())
}

/// A config with some keys replaced, as flags do. One search limit replaces all the others, and `engine` is merged.
pub fn overridden<T: DeserializeOwned>(mut table: toml::Table, keys: toml::Table) -> Result<T> {
    if LIMIT_KEYS.iter().any(|key| keys.contains_key(*key)) {
        table.retain(|key, _| !LIMIT_KEYS.contains(&key));
    }
    if keys.contains_key("variant_file") {
        table.remove("variant");
    }

    for (key, value) in keys {
        // Each key is checked alone, so that an error can name it.
        let alone = toml::Table::from_iter([(key.clone(), value.clone())]);
        from_table::<T>(&alone).map_err(|problem| SettingError::invalid(&key, problem))?;

        match table.get_mut(&key) {
            Some(old) if key == "engine" => merge(old, value),
            _ => _ = table.insert(key, value),
        }
    }
    from_table(&table)
}

/// Reads settings from their keys, or says what is wrong with them. It goes by way of text, since each config would
/// otherwise be compiled with a second reader.
pub fn from_table<T: DeserializeOwned>(table: &toml::Table) -> Result<T> {
    toml::from_str(&table.to_string()).map_err(|error| anyhow::anyhow!(explain(&error)))
}

fn merge(old: &mut toml::Value, new: toml::Value) {
    match (old, new) {
        (toml::Value::Table(old), toml::Value::Table(new)) => {
            for (key, value) in new {
                merge(old.entry(key).or_insert(false.into()), value);
            }
        }
        (old, new) => *old = new,
    }
}

/// Rewrites serde's complaint about an unknown name as a suggestion.
fn explain(error: &toml::de::Error) -> String {
    let message = error.message();
    let mut quoted = message.split('`').skip(1).step_by(2);
    match (message.split(" `").next(), quoted.next()) {
        (Some("unknown field"), Some(name)) => text::unknown("key", name, quoted),
        (Some("unknown variant"), Some(name)) => text::unknown("value", name, quoted),
        _ => text::one_line(message.trim()),
    }
}

/// Reads a TOML file.
pub fn load<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let source = files::read_file(path).with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(!source.trim().is_empty(), "{} is empty", path.display());
    toml::from_str(&source).map_err(|error| {
        let line = text::line_at(&source, error.span().map_or(0, |span| span.start));
        let quoted = text::excerpt(source.lines().nth(line - 1).unwrap_or_default().trim());
        SettingError::InFile { path: path.into(), line, problem: explain(&error), quoted }.into()
    })
}

/// The name of a plan in its games' tags, from the keys that decide them.
pub fn fingerprint(keys: &toml::Table) -> Result<String> {
    Ok(format!("{:016x}", files::fingerprint(toml::to_string(keys)?.as_bytes())))
}

/// Makes a path in a settings file relative to that file's folder.
pub fn anchor(path: &mut PathBuf, file: &Path) {
    *path = file.parent().unwrap_or(Path::new("")).join(&path);
}

/// A value that may be written as text, a number or a truth value, and is sent to an engine as text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected text, a number, true or false")]
pub enum Scalar {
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
