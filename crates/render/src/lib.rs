//! The one renderer. A [`Document`] becomes text for a terminal, Markdown or a page with charts; rows become JSON and CSV.

pub mod charts;
mod curves;
mod data;
mod diagram;
mod document;
mod elo;
mod html;
mod labels;
mod plain;
mod svg;

use std::path::Path;

use anyhow::{Context, Result};
use assay_common::files;
pub use charts::{Mark, heat_map, intervals};
pub use curves::Curve;
pub use data::{inert, write_csv, write_json, write_table};
pub use diagram::{Diagram, Form, Ground, Highlight, Man, Tile};
pub use document::{Cell, Document, Filter, Section, signed};
pub use elo::{Elo, rounded};
pub use html::{SCRIPT, STYLE, fragment};
pub use plain::terminal;
pub use svg::Figure;

/// Writes a document as `NAME.md` and `NAME.html`.
pub fn write_document(document: &Document, folder: &Path, name: &str) -> Result<()> {
    std::fs::create_dir_all(folder).with_context(|| format!("cannot create the folder {}", folder.display()))?;
    files::write_file(&folder.join(format!("{name}.md")), plain::markdown(document))?;
    Ok(files::write_file(&folder.join(format!("{name}.html")), html::page(document))?)
}
