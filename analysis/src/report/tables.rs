//! The model as CSV.

use std::path::Path;

use anyhow::{Context, Result};
use assay_render::{write_csv, write_table};
use serde_json::Value;

use crate::model::Report;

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
