//! The files that compare each two players.

use std::fmt::Write;

use super::list::List;
use super::table::quoted;

/// A row for each listed player, with the cells that it has against the others.
fn matrix(list: &List, cell: impl Fn(usize, usize) -> Option<String>) -> String {
    let numbers = String::from_iter((0..list.entries.len()).map(|number| format!(",{number}")));
    let mut text = format!("\"N\",\"NAME\"{numbers}\n");
    for (row, entry) in list.entries.iter().enumerate() {
        let _ = write!(text, "{row},{}", quoted(&format!("{:>21}", list.names[entry.player])));
        text.extend((0..list.entries.len()).filter_map(|column| cell(row, column)).map(|cell| format!(",{cell}")));
        text.push('\n');
    }
    text
}

fn figure(value: Option<f64>) -> String {
    value.map_or(String::new(), |value| format!("{value:.1}"))
}

pub(super) fn errors(list: &List) -> String {
    let deviation = |row: usize, column: usize| list.deviation(list.entries[row].player, list.entries[column].player);
    matrix(list, |row, column| (column < row).then(|| figure(deviation(row, column).map(|error| list.width * error))))
}

pub(super) fn superiorities(list: &List) -> String {
    let confidence =
        |row: usize, column: usize| list.superiority(list.entries[row].player, list.entries[column].player);
    matrix(list, |row, column| Some(if row == column { String::new() } else { figure(confidence(row, column)) }))
}

pub(super) fn head_to_head(list: &List, decimals: usize) -> String {
    let widest = |text: &dyn Fn(usize) -> String| {
        list.order.iter().map(|&player| text(player).chars().count()).max().unwrap_or(0)
    };
    let rating = |player: usize| format!("{:.decimals$}", list.fit.ratings[player]);
    let rank_width = list.order.len().to_string().len();
    let name_width = widest(&|player| list.names[player].clone());
    let rating_width = widest(&rating);
    let indent = " ".repeat(rank_width + 2);
    let label_width = name_width + rating_width + 1;
    let lead_width = 6 + decimals;
    let error_width = 4 + decimals;

    let mut text = String::from("Head to head statistics:\n\n");
    for (&player, rank) in list.order.iter().zip(1..) {
        let record = &list.records[player];
        let [losses, draws, wins] = record.all.0;
        let [losses_width, draws_width, wins_width] = record.all.0.map(|count| count.to_string().len());
        let _ = writeln!(
            text,
            "{rank:rank_width$}) {:name_width$} {:>rating_width$} : {:6} (+{wins},={draws},-{losses}), {:5.1} %\n",
            list.names[player],
            rating(player),
            record.all.games(),
            record.all.percent()
        );

        let counts = |[losses, draws, wins]: [String; 3]| {
            format!("( {wins:>wins_width$}, {draws:>draws_width$}, {losses:>losses_width$})")
        };
        let _ = write!(
            text,
            "{indent}{:label_width$} :  games {},   (%) : {:>lead_width$}",
            "vs.",
            counts(["-", "=", "+"].map(String::from)),
            "Diff"
        );
        text.extend(list.spread.as_ref().map(|_| format!(", {:>error_width$}, CFS (%)", "SD")));
        text.push('\n');

        let mut opponents = Vec::from_iter(&record.by_opponent);
        opponents.sort_by(|a, b| list.fit.ratings[*b.0].total_cmp(&list.fit.ratings[*a.0]));
        for (&other, results) in opponents {
            let _ = write!(
                text,
                "{indent}{:label_width$} : {:6} {}, {:5.1} : {:+lead_width$.decimals$}",
                list.names[other],
                results.games(),
                counts(results.0.map(|count| count.to_string())),
                results.percent(),
                list.lead(player, other)
            );
            if let Some((deviation, confidence)) = list.deviation(player, other).zip(list.superiority(player, other)) {
                let _ = write!(text, ", {deviation:error_width$.decimals$}, {confidence:6.1}");
            }
            text.push('\n');
        }
        text.push('\n');
    }
    text
}
