//! JSON and CSV.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use assay_common::files;
use serde::Serialize;
use serde_json::Value;

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    Ok(files::stream_file(path, |file| {
        serde_json::to_writer_pretty(&mut *file, value).map_err(io::Error::from).and_then(|()| writeln!(file))
    })?)
}

/// A spreadsheet would run text that starts like a formula, so such text gets the apostrophe that marks it as text.
pub fn inert(text: &str) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.into() }
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => inert(text),
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join(" "),
        other => other.to_string(),
    }
}

pub fn write_csv(path: &Path, rows: impl Iterator<Item = Result<Vec<Value>>>) -> Result<()> {
    Ok(files::stream_file(path, |file| {
        let mut writer = csv::Writer::from_writer(file);
        for row in rows {
            writer.write_record(row.map_err(io::Error::other)?.iter().map(cell))?;
        }
        writer.flush()
    })?)
}

/// Writes rows with their JSON fields as columns. An empty table still gets its header.
pub fn write_table<T: Serialize + Default>(path: &Path, rows: &[T]) -> Result<()> {
    let fields = |row: &T| match serde_json::to_value(row)? {
        Value::Object(fields) => Ok(fields),
        _ => anyhow::bail!("a table's row has no fields"),
    };

    let header = fields(&T::default())?.into_iter().map(|(name, _)| name.into()).collect();
    write_csv(
        path,
        [Ok(header)]
            .into_iter()
            .chain(rows.iter().map(|row| Ok(fields(row)?.into_iter().map(|(_, value)| value).collect()))),
    )
}
