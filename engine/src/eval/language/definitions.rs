//! Features that are defined in the language, and the file that holds them.

use std::path::Path;

use assay_common::{files, text};
use assay_rules::Variant;
use serde::{Deserialize, Serialize};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::parser::parse;
use super::program::Program;
use super::sentence::Wording;
use super::syntax::{ExpressionError, Number};
use crate::eval::FEATURES;
use crate::{EngineError, FileError};

const FORMAT: u32 = 1;
const MAX_NAME_BYTES: usize = 60;
const MAX_SENTENCE_BYTES: usize = 1000;
/// Centipawns for a raw value of 1, until the feature is tuned.
const USUAL_WEIGHT: f32 = 10.0;
const MAX_WEIGHT: f32 = 20_000.0;
/// These stand for sets in a list of features.
const RESERVED: [&str; 4] = ["all", "classic", "none", "default"];

/// A definition as a file has it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    expression: String,
    says: Option<String>,
    /// In the middlegame and the endgame.
    weight: Option<[f32; 2]>,
}

/// A feature that is defined in the language.
#[derive(Clone, Debug)]
pub struct Definition {
    name: String,
    entry: Entry,
    tree: Number,
    /// The file, and the line and column at which the expression starts in it.
    place: Option<(String, usize, usize)>,
}

impl PartialEq for Definition {
    fn eq(&self, other: &Definition) -> bool {
        self.name == other.name && self.entry == other.entry
    }
}

impl Definition {
    pub fn new(name: &str, expression: &str) -> Result<Definition, ExpressionError> {
        let entry = Entry { expression: expression.into(), ..Entry::default() };
        Ok(Definition { name: name.into(), entry, tree: parse(expression)?, place: None })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn expression(&self) -> &str {
        &self.entry.expression
    }

    /// What it measures: its own sentence, or one that follows from its expression.
    pub fn sentence(&self, variant: &Variant) -> String {
        self.entry.says.as_deref().map_or_else(|| Wording(variant).sentence(&self.tree), text::one_line)
    }

    /// The same feature with a sentence of its own, and with centipawns for the middlegame and the endgame.
    pub fn described(mut self, says: String, weight: [f32; 2]) -> Definition {
        self.entry.says = Some(says);
        self.entry.weight = Some(weight);
        self
    }

    pub(crate) fn weight(&self) -> [f32; 2] {
        self.entry.weight.unwrap_or([USUAL_WEIGHT; 2])
    }

    /// An error in its expression, as a user should see it.
    fn blame(&self, error: ExpressionError) -> EngineError {
        let before = &self.expression()[..error.at];
        let (lines, column) =
            (before.matches('\n').count(), before.rsplit('\n').next().unwrap_or_default().chars().count());
        let place = match &self.place {
            Some((file, line, start)) if lines == 0 => format!("{file}:{line}:{}", start + column),
            Some((file, line, _)) => format!("{file}:{}:{}", line + lines, column + 1),
            None => format!("column {}", column + 1),
        };
        EngineError::Expression { place, feature: self.name.clone(), reason: error }
    }
}

impl Program {
    /// Compiles some features together, so that they share their sets.
    pub fn of<'a>(
        variant: &'static Variant,
        definitions: impl IntoIterator<Item = &'a Definition>,
    ) -> Result<Program, EngineError> {
        let mut program = Program::empty(variant);
        for definition in definitions {
            program.add(&definition.tree).map_err(|error| definition.blame(error))?;
        }
        Ok(program)
    }
}

/// Some defined features, in the order of their names.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Definitions {
    list: Vec<Definition>,
    /// Those that a variant cannot have are left out of it, and are no error.
    is_library: bool,
}

impl std::ops::Deref for Definitions {
    type Target = [Definition];

    fn deref(&self) -> &[Definition] {
        &self.list
    }
}

impl Definitions {
    /// With the built-in features, they fill a [`FeatureSet`](crate::FeatureSet).
    pub const MAX: usize = 100;
    /// What stands for the built-in library in the place of a file's name.
    pub const LIBRARY: &str = "library";

    /// Reads a feature file, the library, or the text of [`Definitions::to_line`].
    pub fn load(source: &str) -> Result<Definitions, EngineError> {
        if source == Definitions::LIBRARY {
            let library = Definitions::parse("the library", include_str!("../../../data/features.toml"), "features")?;
            return Ok(Definitions { is_library: true, ..library });
        } else if source.starts_with('{') {
            return Definitions::parse("the stored features", &format!("features = {source}"), "features");
        }

        let path = Path::new(source);
        let refuse = |error: FileError| error.of("feature file", path);
        let source = files::read_file(path).map_err(|error| refuse(error.into()))?;
        let file: File = toml::from_str(&source).map_err(|error| refuse(FileError::in_toml(&source, &error)))?;
        if let Some(found) = file.format.filter(|&format| format != FORMAT) {
            return Err(refuse(FileError::Format { found: found as usize, known: "format 1" }));
        } else if file.features.is_empty() {
            return Err(refuse(FileError::Content("it has nothing under [features]".into())));
        }
        Definitions::parse(&path.display().to_string(), &source, "features")
    }

    /// Reads one table of a TOML text. Errors call that text `origin`.
    pub(crate) fn parse(origin: &str, source: &str, table: &str) -> Result<Definitions, EngineError> {
        let refuse = |error: FileError| error.of("features of", Path::new(origin));
        let document = DeTable::parse(source).map_err(|error| refuse(FileError::in_toml(source, &error)))?;
        let entries = document.get_ref().get(table).and_then(|table| table.get_ref().as_table());

        let mut definitions = Definitions::default();
        for (name, value) in entries.into_iter().flatten() {
            let at_line =
                |problem: String| refuse(FileError::AtLine { line: text::line_at(source, name.span().start), problem });
            let (entry, start) = read_entry(value).map_err(|error| at_line(error.message().into()))?;
            let place = place_of(source, start);
            let mut definition = Definition {
                name: name.get_ref().to_string(),
                entry,
                tree: Number::Constant(0.0),
                place: Some((origin.into(), place.0, place.1)),
            };

            definition.tree = parse(definition.expression()).map_err(|error| definition.blame(error))?;
            definitions.add(definition).map_err(|error| at_line(error.to_string()))?;
        }
        Ok(definitions)
    }

    /// Adds a feature, unless it is there already.
    pub fn add(&mut self, definition: Definition) -> Result<(), EngineError> {
        let name = definition.name.as_str();
        let refuse = |reason: String| Err(EngineError::Definition { feature: text::excerpt(name), reason });
        let is_word = |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let mut taken = FEATURES.iter().map(|feature| feature.name()).chain(RESERVED);

        if !name.split('_').all(is_word) || name.len() > MAX_NAME_BYTES {
            return refuse(format!(
                "needs a name of up to {MAX_NAME_BYTES} letters and digits, with single underscores between"
            ));
        } else if taken.any(|taken| text::same_name(taken, name)) {
            return refuse("has a name that is built in; give it another".into());
        } else if definition.entry.says.as_ref().is_some_and(|says| says.len() > MAX_SENTENCE_BYTES) {
            return refuse(format!("may say {MAX_SENTENCE_BYTES} characters"));
        } else if !definition.weight().iter().all(|weight| weight.abs() <= MAX_WEIGHT) {
            return refuse(format!("needs a weight within ±{MAX_WEIGHT}"));
        }

        let is_same = |twin: &Definition| {
            twin.name == name && twin.expression().split_whitespace().eq(definition.expression().split_whitespace())
        };
        match self.iter().find(|other| text::same_name(&other.name, name)) {
            Some(twin) if is_same(twin) => Ok(()),
            Some(_) => refuse("is defined twice, in different ways".into()),
            None if self.len() == Definitions::MAX => {
                refuse(format!("is one too many: there may be {}", Definitions::MAX))
            }
            None => {
                self.list.insert(self.partition_point(|other| other.name.as_str() < name), definition);
                Ok(())
            }
        }
    }

    /// Those for a variant. One that names a piece or a square which the variant lacks is an error.
    pub fn in_variant(&self, variant: &'static Variant) -> Result<Definitions, EngineError> {
        let mut list = self.list.clone();
        if self.is_library {
            list.retain(|definition| Program::of(variant, [definition]).is_ok());
        }
        Program::of(variant, &list)?;
        Ok(Definitions { list, is_library: false })
    }

    /// Those that pass a test.
    pub fn only(mut self, is_kept: impl Fn(&Definition) -> bool) -> Definitions {
        self.list.retain(is_kept);
        self
    }

    fn entries(&self) -> impl Iterator<Item = String> {
        self.iter().map(|Definition { name, entry, .. }| {
            // JSON's strings are TOML's too, and never span lines.
            let quoted = |text: &str| serde_json::Value::from(text).to_string().replace('\u{7f}', " ");
            let says = entry.says.as_deref().map_or(String::new(), |says| format!(", says = {}", quoted(says)));
            let weight =
                entry.weight.map_or(String::new(), |[early, late]| format!(", weight = [{early:?}, {late:?}]"));
            format!("{name} = {{ expression = {}{says}{weight} }}", quoted(&entry.expression))
        })
    }

    /// All of them on one line, which needs no file.
    pub fn to_line(&self) -> String {
        format!("{{ {} }}", Vec::from_iter(self.entries()).join(", "))
    }

    /// The lines of a TOML table.
    pub(crate) fn to_table(&self) -> String {
        self.entries().map(|entry| entry + "\n").collect()
    }

    /// The text of a feature file.
    pub fn to_toml(&self) -> String {
        format!("format = {FORMAT}\n\n[features]\n{}", self.to_table())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: Option<u32>,
    #[serde(default)]
    features: toml::Table,
}

/// An expression alone, or a table with one; and the byte at which the expression's quotes open.
fn read_entry(value: &Spanned<DeValue>) -> Result<(Entry, usize), toml::de::Error> {
    if let Some(expression) = value.get_ref().as_str() {
        return Ok((Entry { expression: expression.into(), ..Entry::default() }, value.span().start));
    }

    let start = value.get_ref().get("expression").unwrap_or(value).span().start;
    Ok((Entry::deserialize(toml::de::ValueDeserializer::from(value.clone()))?, start))
}

/// The line and column of the first character of the TOML string whose quotes open at `start`.
fn place_of(source: &str, start: usize) -> (usize, usize) {
    let rest = &source[start..];
    let inside = match rest.strip_prefix("\"\"\"").or(rest.strip_prefix("'''")) {
        Some(inside) => inside.strip_prefix("\r\n").or(inside.strip_prefix('\n')).unwrap_or(inside),
        None => rest.get(1..).unwrap_or(rest),
    };

    let before = &source[..source.len() - inside.len()];
    (text::line_at(source, before.len()), before.rsplit('\n').next().unwrap_or_default().chars().count() + 1)
}
