//! Opening books: Polyglot files, and JSON files of named lines.

use std::collections::HashMap;
use std::path::Path;
use std::sync::LazyLock;

use assay_common::{files, text};
use assay_rules::{Move, PolyglotBook, Position, Variant};
use serde::Deserialize;

use crate::FileError;

const FORMAT: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: u32,
    lines: Vec<Line>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    name: String,
    variant: Option<String>,
    moves: String,
    weight: Option<u16>,
}

/// For a variant and a position's key: each move, its weight and the index of its line's name.
type Continuations = HashMap<(&'static str, u64), Vec<(Move, u32, usize)>>;

pub(crate) enum Book {
    Polyglot(PolyglotBook),
    Lines { names: Vec<String>, moves: Continuations },
}

impl Book {
    pub(crate) fn empty() -> Book {
        Book::Lines { names: Vec::new(), moves: HashMap::new() }
    }

    pub(crate) fn built_in() -> &'static Book {
        static BOOK: LazyLock<Book> =
            LazyLock::new(|| Book::parse(include_str!("../data/book.json")).expect("a test reads the built-in book"));
        &BOOK
    }

    /// Reads a `.json` file as named lines, and any other as Polyglot.
    pub(crate) fn load(path: &Path) -> Result<Book, FileError> {
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
            Book::parse(&files::read_file(path)?)
        } else {
            Ok(Book::Polyglot(PolyglotBook::open(path)?))
        }
    }

    fn parse(json: &str) -> Result<Book, FileError> {
        let file: File = serde_json::from_str(json)?;
        if file.format != FORMAT {
            return Err(FileError::Format { found: file.format as usize, known: "format 1" });
        }

        let mut moves = Continuations::new();
        for (index, line) in file.lines.iter().enumerate() {
            let fail = |error: &dyn std::error::Error| {
                FileError::Content(format!("line '{}': {error}", text::excerpt(&line.name)))
            };
            let variant =
                line.variant.as_deref().map_or(Ok(Variant::standard()), Variant::find).map_err(|error| fail(&error))?;
            let mut position = Position::start(variant);

            // What follows the last dot of a word is its move, so move numbers may be written.
            for word in
                line.moves.split_whitespace().filter_map(|word| word.rsplit('.').next()).filter(|word| !word.is_empty())
            {
                let m = position.parse_move(word).map_err(|error| fail(&error))?;
                moves.entry((variant.uci_name(), position.key())).or_default().push((
                    m,
                    line.weight.unwrap_or(1).into(),
                    index,
                ));
                position = position.after(m);
            }
        }

        Ok(Book::Lines { names: file.lines.into_iter().map(|line| text::excerpt(&line.name)).collect(), moves })
    }

    /// The moves for a position, each with its weight and the name of its line.
    pub(crate) fn moves(&self, position: &Position) -> std::io::Result<Vec<(Move, u32, String)>> {
        Ok(match self {
            Book::Polyglot(book) => {
                book.moves(position)?.into_iter().map(|(m, weight)| (m, weight, String::new())).collect()
            }
            Book::Lines { names, moves } => {
                let found = moves.get(&(position.variant().uci_name(), position.key())).into_iter().flatten();
                found.map(|&(m, weight, line)| (m, weight, names[line].clone())).collect()
            }
        })
    }
}
