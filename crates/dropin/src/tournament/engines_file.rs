//! CuteChess's `engines.json`, from which `conf=NAME` takes an engine.

use std::path::PathBuf;

use anyhow::{Context, Result};
use assay_common::{files, text};
use serde::Deserialize;
use serde_json::Value;

const FILE: &str = "engines.json";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Entry {
    name: String,
    command: String,
    working_directory: String,
    stderr_file: String,
    protocol: String,
    restart: String,
    init_strings: Vec<String>,
    timeout_scale_factor: Option<f64>,
    validate_claims: Option<bool>,
    whitepov: bool,
    ponder: bool,
    debug: bool,
    options: Vec<Setting>,
}

#[derive(Deserialize)]
struct Setting {
    name: String,
    #[serde(default)]
    value: Value,
}

/// The file in the working folder, or else the one of CuteChess's window.
fn read() -> Result<(PathBuf, Vec<Entry>)> {
    let shared = dirs::config_dir().map(|folder| folder.join("cutechess").join(FILE));
    let path = [PathBuf::from(FILE)].into_iter().chain(shared).find(|path| path.exists()).unwrap_or(FILE.into());
    let entries = files::read_file(&path).and_then(|source| Ok(serde_json::from_str(&source)?));
    let entries = entries.with_context(|| format!("cannot read {}", path.display()))?;
    Ok((path, entries))
}

/// The names of the engines in the file.
pub fn configured_engines() -> Result<Vec<String>> {
    Ok(read()?.1.into_iter().map(|entry| text::one_line(&entry.name)).collect())
}

/// An engine of the file, in the words of `-engine`.
pub(crate) fn words(name: &str) -> Result<Vec<String>> {
    let (path, entries) = read()?;
    let entry = entries.iter().find(|entry| entry.name == name).with_context(|| {
        format!(
            "{}: {}",
            path.display(),
            text::unknown("engine", name, entries.iter().map(|entry| entry.name.as_str()))
        )
    })?;

    let texts = [
        ("name", &entry.name),
        ("cmd", &entry.command),
        ("dir", &entry.working_directory),
        ("stderr", &entry.stderr_file),
        ("proto", &entry.protocol),
        ("restart", &entry.restart),
    ];
    let texts = texts.into_iter().chain(entry.init_strings.iter().map(|line| ("initstr", line)));
    let mut words =
        Vec::from_iter(texts.filter(|(_, value)| !value.is_empty()).map(|(key, value)| format!("{key}={value}")));

    let is_trusted = entry.validate_claims == Some(false);
    let switches =
        [("whitepov", entry.whitepov), ("ponder", entry.ponder), ("debug", entry.debug), ("trust", is_trusted)];
    words.extend(switches.into_iter().filter(|(_, is_on)| *is_on).map(|(key, _)| key.to_owned()));
    words.extend(entry.timeout_scale_factor.map(|factor| format!("tscale={factor}")));

    for Setting { name, value } in &entry.options {
        match value {
            // A button has no value.
            Value::Null => {}
            Value::String(value) => words.push(format!("option.{name}={value}")),
            Value::Number(number) => words.push(format!("option.{name}={}", number.as_f64().unwrap_or_default())),
            value => words.push(format!("option.{name}={value}")),
        }
    }
    Ok(words)
}
