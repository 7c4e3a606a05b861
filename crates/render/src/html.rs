//! A document as one HTML file that needs nothing else. The templates escape all that is not marked as markup.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::diagram::figure;
use super::document::{Document, Filter, Section};

/// The style sheet of a report.
pub const STYLE: &str = include_str!("report.css");
/// The script that makes its tables sortable.
pub const SCRIPT: &str = include_str!("report.js");
/// A table with more rows than this starts folded, if a chart shows the same.
const OPEN_ROWS: usize = 15;
/// Warnings beyond this many start folded.
const OPEN_WARNINGS: usize = 6;

/// What tells the web lab which games lie behind a figure.
pub(crate) fn games_attribute(filters: &[Filter]) -> Option<String> {
    (!filters.is_empty()).then(|| serde_json::json!(filters).to_string())
}

fn list(items: &[String]) -> Markup {
    html! {
        ul { @for item in items { li { (item.replace(" ± ", "\u{a0}±\u{a0}")) } "\n" } }
    }
}

fn board(caption: &str, ranks: &[String]) -> Markup {
    html! {
        figure.army {
            figcaption { (caption) }
            div role="img" aria-label=(ranks.join("/")) {
                @for letter in ranks.concat().chars() {
                    i { @if let Some(figure) = figure(letter) { (figure) "\u{fe0e}" } }
                }
            }
        }
    }
}

fn table(section: &Section) -> Markup {
    let class = |column: usize| section.is_text(column).then_some("text");
    html! {
        div.scroll tabindex="0" {
            table {
                thead { tr {
                    @for (column, name) in section.columns.iter().enumerate() {
                        th scope="col" class=[class(column)] { button { (name) } }
                    }
                } }
                tbody {
                    @for row in &section.rows {
                        "\n"
                        tr {
                            @for (column, cell) in row.iter().enumerate() {
                                td class=[class(column)] data-value=[cell.value] data-games=[games_attribute(&cell.games)] {
                                    (cell.text)
                                }
                            }
                        }
                    }
                }
            }
        }
        @if section.omitted > 0 {
            p.muted { (section.omitted) " more rows are in the CSV file." }
        }
    }
}

/// Sections as a part of a page.
pub fn fragment(sections: &[Section]) -> String {
    sections.iter().map(|part| section(part).into_string()).collect()
}

fn section(section: &Section) -> Markup {
    let is_long = section.rows.len() > OPEN_ROWS || section.columns.len() > OPEN_ROWS;
    html! {
        section {
            h2 { (section.title) }
            p.muted { (section.explanation) }
            div.charts {
                @for chart in &section.charts { (chart) }
                @for (caption, ranks) in &section.boards { (board(caption, ranks)) }
            }
            @if section.columns.is_empty() {
            } @else if is_long && !section.charts.is_empty() {
                details { summary { "The table" } (table(section)) }
            } @else {
                (table(section))
            }
            @if !section.diagrams.is_empty() {
                div.charts { @for position in &section.diagrams { (position) } }
            }
            @for (caption, text) in &section.listings {
                h3 { (caption) }
                pre tabindex="0" { (text) }
            }
        }
        "\n"
    }
}

fn body(document: &Document) -> Markup {
    let (open, folded) = document.warnings.split_at(document.warnings.len().min(OPEN_WARNINGS));
    html! {
        header { h1 { (document.title) } p.muted { (document.subtitle) } }
        @if !document.conclusions.is_empty() {
            section.conclusions { h2 { "Conclusions" } (list(&document.conclusions)) }
        }
        @if !open.is_empty() {
            section.warnings {
                h2 { "Warnings" }
                (list(open))
                @if !folded.is_empty() { details { summary { (folded.len()) " more" } (list(folded)) } }
            }
        }
        @for (label, address) in &document.links { p { a href={ (address) ".html" } { (label) } } }
        @for part in &document.sections { (section(part)) }
        @if !document.notes.is_empty() {
            section.muted { h2 { "Method and notes" } (list(&document.notes)) }
        }
    }
}

pub(crate) fn page(document: &Document) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { (document.title) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                main { (body(document)) }
                script { (PreEscaped(SCRIPT)) }
            }
        }
        "\n"
    };
    page.into_string()
}
