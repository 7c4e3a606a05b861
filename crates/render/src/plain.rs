//! A document as Markdown, and as text for a terminal.

use assay_common::text;
use textwrap::WordSplitter;
use textwrap::core::display_width;

use super::document::{Document, Section};
use crate::{Diagram, Highlight};

const TERMINAL_WIDTH: usize = 100;

/// Keeps text from being read as Markdown or HTML. An underscore inside a word means nothing, and stays readable.
fn escape(text: &str) -> String {
    let chars: Vec<char> = text::one_line(text).chars().collect();
    let mut escaped = String::new();
    for (index, &c) in chars.iter().enumerate() {
        let word_on =
            |side: &mut dyn Iterator<Item = &char>| side.filter(|&&c| c != '_').take(1).any(|c| c.is_alphanumeric());
        let is_inner = c == '_'
            && word_on(&mut chars[..index].iter().rev().take(3))
            && word_on(&mut chars[index..].iter().take(3));
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' if !is_inner => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }

    escaped
}

/// The header and the rows, with each cell padded to its column.
fn aligned(section: &Section, show: impl Fn(&str) -> String) -> Vec<Vec<String>> {
    let header = section.columns.iter().map(|column| show(column)).collect();
    let mut rows: Vec<Vec<String>> = [header]
        .into_iter()
        .chain(section.rows.iter().map(|row| row.iter().map(|cell| show(&cell.text)).collect()))
        .collect();
    for column in 0..section.columns.len() {
        let width = rows.iter().map(|row| display_width(&row[column])).fold(2, usize::max).min(TERMINAL_WIDTH);
        for cell in rows.iter_mut().map(|row| &mut row[column]) {
            let padding = " ".repeat(width.saturating_sub(display_width(cell)));
            cell.insert_str(if section.is_text(column) { cell.len() } else { 0 }, &padding);
        }
    }

    rows
}

pub(crate) fn markdown(document: &Document) -> String {
    let list = |title: &str, items: &[String]| {
        let bullets: String = items.iter().map(|item| format!("- {}\n", escape(item))).collect();
        if items.is_empty() { String::new() } else { format!("\n## {title}\n\n{bullets}") }
    };

    let mut text = format!("# {}\n\n{}\n", escape(&document.title), escape(&document.subtitle));
    text += &(list("Conclusions", &document.conclusions) + &list("Warnings", &document.warnings));
    text.extend(document.links.iter().map(|(label, address)| format!("\n[{}]({address}.md)\n", escape(label))));
    for section in &document.sections {
        let mut rows = aligned(section, escape);
        let rule = |(column, cell): (usize, &String)| {
            "-".repeat(display_width(cell) - 1) + if section.is_text(column) { "-" } else { ":" }
        };

        rows.insert(1, rows[0].iter().enumerate().map(rule).collect());
        text += &format!("\n## {}\n\n", section.title);
        if !section.explanation.is_empty() {
            text += &format!("{}\n\n", escape(&section.explanation));
        }
        for (caption, ranks) in &section.boards {
            let spaced =
                |rank: &String| format!("    {}\n", rank.chars().map(String::from).collect::<Vec<_>>().join(" "));
            text += &format!("**{}**\n\n{}\n", escape(caption), ranks.iter().map(spaced).collect::<String>());
        }

        text.extend(rows.iter().filter(|row| !row.is_empty()).map(|row| format!("| {} |\n", row.join(" | "))));
        if section.omitted > 0 {
            text += &format!("\n{} more rows are in the CSV file.\n", section.omitted);
        }
        for diagram in &section.diagrams {
            let [caption, remark] = [&diagram.caption, &diagram.remark].map(|words| escape(words));
            text += &format!("\n**{caption}.** {remark}\n\n{}", indented(&drawn(diagram)));
        }
        for (caption, listing) in &section.listings {
            text += &format!("\n**{}**\n\n{}", escape(caption), indented(listing));
        }
    }

    text + &list("Method and notes", &document.notes)
}

/// A diagram as text, with a star after each marked square.
fn drawn(diagram: &Diagram) -> String {
    let mut text = String::new();
    for rank in &diagram.ranks {
        for tile in rank {
            let occupant = if tile.occupant.is_empty() { "." } else { &tile.occupant };
            text += &format!("{occupant:>2}{}", if tile.highlight != Highlight::None { '*' } else { ' ' });
        }
        text.push('\n');
    }
    text + &diagram.fen
}

/// Lines as a block of code, which Markdown leaves as it is.
fn indented(listing: &str) -> String {
    listing.lines().map(|line| format!("    {}\n", text::one_line(line))).collect()
}

/// Breaks text into lines, the first after `lead` and the others under it.
fn wrapped(lead: &str, text: &str) -> String {
    let first = format!("{lead} ");
    let later = " ".repeat(first.len());
    let options = textwrap::Options::new(TERMINAL_WIDTH).initial_indent(&first).subsequent_indent(&later);
    textwrap::fill(&text::one_line(text), options.break_words(false).word_splitter(WordSplitter::NoHyphenation)) + "\n"
}

pub fn terminal(document: &Document) -> String {
    let mut text = text::one_line(&format!("{} ({})", document.title, document.subtitle)) + "\n";
    for section in &document.sections {
        text += &format!("\n{}\n", section.title);
        if !section.explanation.is_empty() {
            text += &wrapped(" ", &section.explanation);
        }
        let rows = aligned(section, text::excerpt);
        text.extend(rows.iter().filter(|row| !row.is_empty()).map(|row| format!("  {}\n", row.join("  ").trim_end())));
        if section.omitted > 0 {
            text += &format!("  and {} more\n", section.omitted);
        }
        for (caption, listing) in &section.listings {
            text += &format!("\n  {}\n{}", text::one_line(caption), indented(listing));
        }
    }

    text.push('\n');
    text.extend(document.conclusions.iter().map(|conclusion| wrapped("-", conclusion)));
    text.extend(document.warnings.iter().map(|warning| wrapped("warning:", warning)));
    text
}
