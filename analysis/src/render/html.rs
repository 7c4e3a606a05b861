//! A document as one HTML file that needs nothing else.

use super::document::{Document, Filter, Section};

/// The style sheet of a report.
pub const STYLE: &str = include_str!("report.css");
/// The script that makes its tables sortable.
pub const SCRIPT: &str = include_str!("report.js");
/// A table with more rows than this starts folded, if a chart shows the same.
const OPEN_ROWS: usize = 15;
/// Warnings beyond this many start folded.
const OPEN_WARNINGS: usize = 6;

pub(super) fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// What tells the web lab which games lie behind a figure.
pub(super) fn games_attribute(filters: &[Filter]) -> String {
    if filters.is_empty() {
        String::new()
    } else {
        format!(" data-games=\"{}\"", escape(&serde_json::json!(filters).to_string()))
    }
}

fn list(items: &[String]) -> String {
    format!(
        "<ul>{}</ul>",
        items
            .iter()
            .map(|item| format!("<li>{}</li>\n", escape(item).replace(" ± ", "&nbsp;±&nbsp;")))
            .collect::<String>()
    )
}

/// The solid figures are used for their shape; the style sheet colours them.
fn board((caption, ranks): &(String, Vec<String>)) -> String {
    let figure = |letter: char| "KQRBNP".find(letter).and_then(|index| "♚♛♜♝♞♟".chars().nth(index));
    let square =
        |letter: char| format!("<i>{}</i>", figure(letter).map_or(String::new(), |figure| format!("{figure}\u{fe0e}")));
    let (squares, label): (String, _) = (ranks.concat().chars().map(square).collect(), escape(&ranks.join("/")));
    format!(
        "<figure class=\"army\"><figcaption>{}</figcaption><div role=\"img\" aria-label=\"{label}\">{squares}</div></figure>",
        escape(caption)
    )
}

fn table(section: &Section) -> String {
    if section.columns.is_empty() {
        return String::new();
    }

    let class = |column: usize| if section.is_text(column) { " class=\"text\"" } else { "" };
    let mut html = String::from("<div class=\"scroll\"><table><thead><tr>");
    html.extend(
        section
            .columns
            .iter()
            .enumerate()
            .map(|(column, name)| format!("<th scope=\"col\"{}><button>{}</button></th>", class(column), escape(name))),
    );
    html += "</tr></thead><tbody>\n";

    for row in &section.rows {
        html += "<tr>";
        for (column, cell) in row.iter().enumerate() {
            let value = cell.value.map_or(String::new(), |value| format!(" data-value=\"{value}\""));
            html += &format!("<td{}{value}{}>{}</td>", class(column), games_attribute(&cell.games), escape(&cell.text));
        }

        html += "</tr>\n";
    }
    html += "</tbody></table></div>";
    if section.omitted > 0 {
        html += &format!("<p class=\"muted\">{} more rows are in the CSV file.</p>", section.omitted);
    }

    let is_folded = !section.charts.is_empty() && (section.rows.len() > OPEN_ROWS || section.columns.len() > OPEN_ROWS);
    if is_folded { format!("<details><summary>The table</summary>{html}</details>") } else { html }
}

pub(super) fn section(section: &Section) -> String {
    let charts = section.charts.concat() + &section.boards.iter().map(board).collect::<String>();
    let title = section.title;
    let explanation = escape(&section.explanation);
    let table = table(section);
    format!(
        "<section><h2>{title}</h2><p class=\"muted\">{explanation}</p><div class=\"charts\">{charts}</div>{table}</section>\n"
    )
}

pub(super) fn page(document: &Document) -> String {
    let title = escape(&document.title);
    let mut body = format!("<header><h1>{title}</h1><p class=\"muted\">{}</p></header>\n", escape(&document.subtitle));
    if !document.conclusions.is_empty() {
        body +=
            &format!("<section class=\"conclusions\"><h2>Conclusions</h2>{}</section>\n", list(&document.conclusions));
    }

    if !document.warnings.is_empty() {
        let (open, folded) = document.warnings.split_at(document.warnings.len().min(OPEN_WARNINGS));
        let more = if folded.is_empty() {
            String::new()
        } else {
            format!("<details><summary>{} more</summary>{}</details>", folded.len(), list(folded))
        };

        body += &format!("<section class=\"warnings\"><h2>Warnings</h2>{}{more}</section>\n", list(open));
    }
    body.extend(
        document
            .links
            .iter()
            .map(|(label, address)| format!("<p><a href=\"{address}.html\">{}</a></p>\n", escape(label))),
    );
    body.extend(document.sections.iter().map(section));
    if !document.notes.is_empty() {
        body += &format!("<section class=\"muted\"><h2>Method and notes</h2>{}</section>\n", list(&document.notes));
    }

    format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <link rel=\"icon\" href=\"data:,\">\n<title>{title}</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n<main>\n{body}</main>\n<script>\n{SCRIPT}</script>\n</body>\n</html>\n",
    )
}
