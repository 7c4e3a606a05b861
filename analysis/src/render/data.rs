//! JSON and CSV.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::Value;

use crate::model::Report;

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    Ok(assay_files::stream_file(path, |file| {
        serde_json::to_writer_pretty(&mut *file, value).map_err(io::Error::from).and_then(|()| writeln!(file))
    })?)
}

/// A spreadsheet would run text that starts like a formula, so such text gets the apostrophe that marks it as text.
pub(crate) fn inert(text: &str) -> String {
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

fn write_csv(path: &Path, rows: impl Iterator<Item = Result<Vec<Value>>>) -> Result<()> {
    Ok(assay_files::stream_file(path, |file| {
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

pub(super) fn write_tables(report: &Report, folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).with_context(|| format!("cannot create the folder {}", folder.display()))?;
    macro_rules! tables {
        ($($field:ident),*) => { $(write_table(&folder.join(concat!(stringify!($field), ".csv")), &report.$field)?;)* };
    }

    tables!(
        levels,
        leaderboard,
        marginals,
        synergies,
        three_way,
        positions,
        head_to_head,
        terminations,
        game_lengths,
        score_by_feature_count,
        score_by_feature_presence
    );
    write_table(&folder.join("agents.csv"), &report.agents.rows)?;
    write_table(&folder.join("games.csv"), &report.game_list.rows)?;
    write_table(&folder.join("summary.csv"), std::slice::from_ref(&report.summary))?;
    let matrix = &report.matchup_matrix;
    let header = ["player"].into_iter().chain(matrix.players.iter().map(String::as_str)).map(Value::from).collect();
    let row = |(name, rates): (&String, &Vec<Option<f64>>)| {
        [Value::from(name.as_str())].into_iter().chain(rates.iter().map(|&rate| rate.into())).collect()
    };

    write_csv(
        &folder.join("matchup_matrix.csv"),
        [header].into_iter().chain(matrix.players.iter().zip(&matrix.score_rates).map(row)).map(Ok),
    )
}
