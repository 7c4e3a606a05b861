//! Rule files in the format of Fairy-Stockfish's `variants.ini`: their sections, and how those inherit.

mod build;
mod cast;
mod checks;
mod fairy;
mod family;
mod keys;
mod library;
mod reader;
mod section;
mod settings;
mod values;

use std::collections::HashMap;
use std::path::Path;

use assay_common::{files, text};
pub use keys::{KeyKind, RULE_KEYS, RuleKey};
use library::LIBRARY;
pub(crate) use library::{from_library, library_names};
use section::Section;
use settings::{Problem, Settings};

use crate::Variant;

const MAX_SECTIONS: usize = 10_000;
const MAX_ANCESTORS: usize = 100;

/// What is wrong with a rule file, or with the choice of a variant from it.
#[derive(Clone, Debug, thiserror::Error)]
pub enum RuleError {
    #[error("{origin}:{line}: {problem}")]
    AtLine { origin: String, line: usize, problem: String },
    /// It concerns no one line.
    #[error("{0}")]
    Whole(String),
}

impl RuleError {
    fn at(origin: &str, line: usize, problem: String) -> RuleError {
        RuleError::AtLine { origin: origin.into(), line, problem }
    }

    /// The message without its place.
    pub fn problem(&self) -> &str {
        let (RuleError::AtLine { problem, .. } | RuleError::Whole(problem)) = self;
        problem
    }
}

/// The sections of a rule file. One that assay cannot play does not keep the others from being used.
pub struct RuleFile {
    origin: String,
    sections: Vec<Section>,
    by_name: HashMap<String, usize>,
}

impl RuleFile {
    /// Reads a file.
    pub fn load(path: &Path) -> Result<RuleFile, RuleError> {
        let source = files::read_file(path)
            .map_err(|error| RuleError::Whole(format!("cannot read {}: {error}", path.display())))?;
        RuleFile::parse(&path.display().to_string(), &source)
    }

    /// Reads text. Errors call it `origin`.
    pub fn parse(origin: &str, source: &str) -> Result<RuleFile, RuleError> {
        let mut file = RuleFile { origin: origin.into(), sections: Vec::new(), by_name: HashMap::new() };
        let lines =
            source.lines().map(|line| line.trim_matches(|c: char| c.is_whitespace() || "\u{feff}\u{1a}".contains(c)));
        for (text, line) in lines.zip(1..).filter(|(text, _)| !text.is_empty() && !text.starts_with(['#', ';'])) {
            if let Some(header) = text.strip_prefix('[') {
                let section = Section::open(header, line);
                let index = file.sections.len();
                let first = *file.by_name.entry(section.name.clone()).or_insert(index);
                if index >= MAX_SECTIONS {
                    return Err(RuleError::at(origin, line, format!("a rule file may have {MAX_SECTIONS} sections")));
                } else if let Some(twin) = file.sections.get_mut(first) {
                    twin.problem = Some((line, format!("{} is defined twice, first on line {}", twin.name, twin.line)));
                }
                file.sections.push(section);
            } else if let Some(section) = file.sections.last_mut() {
                if section.problem.is_none()
                    && let Err(problem) = section.read(text, line)
                {
                    section.problem = Some((line, problem.to_string()));
                }
            } else {
                let problem = format!("expected a section such as [name:chess], not '{}'", text::excerpt(text));
                return Err(RuleError::at(origin, line, problem));
            }
        }

        if file.sections.is_empty() {
            return Err(RuleError::Whole(format!("{origin} has no section such as [name:chess]")));
        }
        Ok(file)
    }

    /// The variants that any section may name as its parent.
    pub fn parents() -> Vec<&'static str> {
        LIBRARY.names().into_iter().filter(|name| library::lacking_rule(name).is_none()).collect()
    }

    /// The names of its sections, in order.
    pub fn names(&self) -> Vec<&str> {
        let firsts = self.sections.iter().enumerate().filter(|(index, section)| self.by_name[&section.name] == *index);
        firsts.map(|(_, section)| section.name.as_str()).collect()
    }

    /// Its variants, without those that are refused.
    pub fn playable(&self) -> Vec<&'static Variant> {
        self.names().into_iter().filter_map(|name| self.variant(Some(name)).ok()).collect()
    }

    fn section(&self, name: &str) -> Option<&Section> {
        self.by_name.get(name).map(|&index| &self.sections[index])
    }

    /// A variant of the file, or else a built-in one. Without a name, the file must have one section.
    pub fn variant(&self, name: Option<&str>) -> Result<&'static Variant, RuleError> {
        let section = match name.map(|name| name.trim().to_lowercase()) {
            None if self.by_name.len() == 1 => &self.sections[0],
            None => {
                let names = text::excerpt(&self.names().join(", "));
                return Err(RuleError::Whole(format!("{} has several variants; name one: {names}", self.origin)));
            }
            Some(name) => {
                match self.section(&name).or_else(|| self.sections.iter().find(|own| text::same_name(&own.name, &name)))
                {
                    Some(section) => section,
                    None => {
                        let known = self.names().into_iter().chain(Variant::all().iter().map(|variant| variant.name()));
                        return Variant::find(&name).map_err(|error| match LIBRARY.section(&name) {
                            Some(_) => error,
                            None => RuleError::Whole(text::unknown("variant", &name, known)),
                        });
                    }
                }
            }
        };

        let built = self.settings(section).and_then(|settings| build::variant(&section.name, &settings, None));
        built.map_err(|(line, problem)| RuleError::at(&self.origin, line.unwrap_or(section.line), problem))
    }

    /// A section's settings, with all that it inherits.
    fn settings(&self, section: &Section) -> Result<Settings, Problem> {
        let mut settings = Settings::default();
        for (section, is_own) in self.ancestry(section)?.into_iter().rev() {
            section.apply(&mut settings, is_own)?;
        }
        Ok(settings)
    }

    /// Each key with the value that the last section has from its parent, be that section playable or not.
    pub fn inherited(&self) -> Result<Vec<(&'static RuleKey, String)>, RuleError> {
        let last = &self.sections[self.sections.len() - 1];
        let parent = last.parent.as_deref().unwrap_or("chess");
        let is_listed = library::is_reserved(parent) || parent == last.name;
        let settings = match (self.section(parent).filter(|_| !is_listed), LIBRARY.section(parent)) {
            (Some(own), _) => self.settings(own),
            (None, Some(listed)) => LIBRARY.settings(listed),
            (None, None) => Err((None, text::unknown("parent", parent, RuleFile::parents()))),
        };

        let settings =
            settings.map_err(|(line, problem)| RuleError::at(&self.origin, line.unwrap_or(last.line), problem))?;
        Ok(RULE_KEYS.iter().enumerate().map(|(index, key)| (key, settings.at(index).into())).collect())
    }

    /// A section and its ancestors, each with whether it is of the user's file.
    fn ancestry<'a>(&'a self, section: &'a Section) -> Result<Vec<(&'a Section, bool)>, Problem> {
        let is_users = !std::ptr::eq(self, &*LIBRARY);
        let mut chain: Vec<(&Section, bool)> = Vec::new();
        let mut next = (section, is_users);
        loop {
            let (section, is_own) = next;
            let fail = |problem: String| Err((Some(section.line), problem));
            if let Some((line, problem)) = &section.problem {
                return Err((Some(*line), problem.clone()));
            } else if is_own && library::is_reserved(&section.name) {
                return fail(format!("the name {} belongs to a built-in variant", section.name));
            } else if chain.iter().any(|earlier| std::ptr::eq(earlier.0, section)) {
                let names: Vec<&str> = chain.iter().map(|earlier| earlier.0.name.as_str()).collect();
                let cycle = text::excerpt(&names.join(" inherits from "));
                return fail(format!("the parents form a cycle: {cycle} inherits from {}", section.name));
            } else if chain.len() >= MAX_ANCESTORS {
                return fail(format!("a variant may have {MAX_ANCESTORS} ancestors"));
            }

            chain.push(next);
            let Some(parent) = &section.parent else { return Ok(chain) };

            // A section of the file hides one of the library, but not from itself.
            let listed = LIBRARY.section(parent);
            let is_listed = library::is_reserved(parent) || (listed.is_some() && *parent == section.name);
            next = match (self.section(parent).filter(|_| is_own && !is_listed), listed) {
                (Some(own), _) => (own, true),
                (None, Some(listed)) => match library::lacking_rule(parent) {
                    Some(problem) if is_own => return fail(format!("its parent {parent} cannot be played: {problem}")),
                    _ => (listed, false),
                },
                (None, None) => {
                    return fail(text::unknown("parent", parent, self.names().into_iter().chain(RuleFile::parents())));
                }
            };
        }
    }
}
