//! The table of ratings, as text and as CSV.

use std::fmt::Write;

use anyhow::{Context, Result, bail};
use assay_render::inert;
use assay_stats::ordo::Standing;

use super::Args;
use super::list::List;
use super::pool::each_row;

/// Each column's head and least width, by its number.
const COLUMNS: [(&str, usize); 15] = [
    ("PLAYER", 0),
    ("RATING", 6),
    ("ERROR", 6),
    ("POINTS", 7),
    ("PLAYED", 7),
    ("(%)", 5),
    ("CFS(%)", 7),
    ("W", 4),
    ("D", 4),
    ("L", 4),
    ("D(%)", 5),
    ("OppAvg", 7),
    ("OppErr", 7),
    ("OppN", 5),
    ("OppDiv", 7),
];
const PLAYER: usize = 0;
const ERROR: usize = 2;
const SUPERIORITY: usize = 6;
/// A longer name sticks out.
const MAX_NAME_WIDTH: usize = 50;
const MAX_COLUMN_WIDTH: usize = 1000;

/// Text as a field of CSV.
pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", inert(text).replace('"', "\"\""))
}

pub(super) struct Layout {
    chosen: Vec<usize>,
    columns: [(String, usize); 15],
    /// Of ratings.
    pub(super) decimals: usize,
    score_decimals: usize,
}

impl Layout {
    pub(super) fn new(args: &Args) -> Result<Layout> {
        let mut chosen = Vec::from_iter(args.columns.iter().map(|&column| usize::from(column)));
        if args.cfs_show && !chosen.contains(&SUPERIORITY) {
            chosen.push(SUPERIORITY);
        }

        let mut columns = COLUMNS.map(|(head, width)| (head.to_owned(), width));
        each_row(args.column_format.as_deref(), |fields| {
            let [number, width, head] = fields else { bail!("expected column,width,\"head\"") };
            let column = number
                .parse()
                .ok()
                .and_then(|number: usize| columns.get_mut(number))
                .context("a column is from 0 to 14")?;
            let width = width.parse().ok().filter(|&width| width <= MAX_COLUMN_WIDTH);
            *column = ((*head).into(), width.with_context(|| format!("a width is from 0 to {MAX_COLUMN_WIDTH}"))?);
            Ok(())
        })?;

        let (decimals, score_decimals) = match args.decimals[..] {
            [decimals] => (decimals, 1),
            [decimals, score_decimals] => (decimals, score_decimals),
            _ => bail!("-N takes one or two numbers"),
        };
        Ok(Layout { chosen, columns, decimals: decimals.into(), score_decimals: score_decimals.into() })
    }

    /// A figure of the table, unless it is not known. CSV has its own decimals for some.
    fn cell(&self, list: &List, line: usize, column: usize, is_csv: bool) -> Option<String> {
        let player = list.entries[line].player;
        let record = &list.records[player];
        let [losses, draws, wins] = record.all.0.map(|count| count as f64);
        let decimals = |in_text: usize, in_csv: usize| if is_csv { in_csv } else { in_text };
        let error = |value: f64| (value > 1e-6).then_some(value);

        let (value, decimals) = match column {
            1 => (list.fit.ratings[player], self.decimals),
            ERROR => (error(list.errors[player])?, self.decimals),
            3 => (record.all.points(), decimals(1, 2)),
            4 => (record.all.games() as f64, 0),
            5 => (record.all.percent(), decimals(self.score_decimals, 2)),
            SUPERIORITY => (list.superiority(player, list.entries.get(line + 1)?.player)?, 0),
            7 => (wins, 0),
            8 => (draws, 0),
            9 => (losses, 0),
            10 => (100.0 * draws / record.all.games() as f64, decimals(self.score_decimals, 1)),
            11 => (list.of_opponents(player, |other, _| list.fit.ratings[other]), self.decimals),
            12 => (error(list.of_opponents(player, |other, _| list.errors[other]))?, self.decimals),
            13 => (record.by_opponent.len() as f64, 0),
            _ => (list.of_opponents(player, |_, share| -share.ln()).exp(), 1),
        };
        let text = format!("{value:.decimals$}");
        Some(if text.parse() == Ok(0.0) { text.replace('-', "") } else { text })
    }

    /// A column's head and cells, at their full width.
    fn text_column(&self, list: &List, column: usize) -> Vec<String> {
        let (head, least_width) = &self.columns[column];
        if column == PLAYER {
            let widest = list.entries.iter().map(|entry| list.names[entry.player].chars().count()).max().unwrap_or(0);
            let width = widest.min(MAX_NAME_WIDTH).max(head.chars().count()) + 1;
            let names = list.entries.iter().map(|entry| {
                let rank = if entry.is_older { String::new() } else { entry.rank.to_string() };
                let mark = match list.fit.standings[entry.player] {
                    Standing::AllWins => '>',
                    Standing::AllLosses => '<',
                    Standing::Rated | Standing::NoGames => ' ',
                };
                format!("{rank:>4} {:width$} {mark} :", list.names[entry.player])
            });
            return [format!("   # {head:width$}   :")].into_iter().chain(names).collect();
        }

        let unknown = if column == SUPERIORITY { "---" } else { "----" };
        let cells = (0..list.entries.len()).map(|line| self.cell(list, line, column, false).unwrap_or(unknown.into()));
        let cells = Vec::from_iter([head.clone()].into_iter().chain(cells));
        let width = cells.iter().map(|cell| cell.chars().count() + 1).fold(*least_width, usize::max);
        cells.iter().map(|cell| format!(" {cell:>width$}")).collect()
    }

    pub(super) fn text(&self, list: &List) -> String {
        let shown = self.chosen.iter().filter(|&&column| column != ERROR || list.spread.is_some());
        let columns = Vec::from_iter(shown.map(|&column| self.text_column(list, column)));
        let mut text = String::from("\n");
        for line in 0..=list.entries.len() {
            text.extend(columns.iter().map(|cells| cells[line].as_str()).chain(["\n"]));
        }

        let deviations = list.spread.as_ref().map(|spread| [spread.advantage(), 100.0 * spread.draw_rate()]);
        let [of_advantage, of_draws] =
            deviations.map(|both| both.map(|value| format!(" +/- {value:.2}"))).unwrap_or_default();
        let _ = writeln!(text, "\nWhite advantage = {:.2}{of_advantage}", list.fit.advantage);
        let _ = writeln!(text, "Draw rate (equal opponents) = {:.2} %{of_draws}\n", 100.0 * list.fit.draw_rate);
        text
    }

    pub(super) fn csv(&self, list: &List) -> String {
        let row = |cell: &dyn Fn(usize) -> String| {
            Vec::from_iter(self.chosen.iter().map(|&column| cell(column))).join(",") + "\n"
        };
        let mut text = row(&|column| {
            format!("{}{}", if column == PLAYER { "\"#\"," } else { "" }, quoted(&self.columns[column].0))
        });
        for (line, entry) in list.entries.iter().enumerate() {
            text += &row(&|column| match column {
                PLAYER => format!("{},{}", entry.rank, quoted(&list.names[entry.player])),
                _ => self.cell(list, line, column, true).unwrap_or("\"-\"".into()),
            });
        }
        text
    }
}
