//! Rule files in the format of Fairy-Stockfish's `variants.ini`: their sections, and how those inherit.

mod build;
mod keys;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::LazyLock;

use assay_text as text;

pub use keys::{KeyKind, RULE_KEYS, RuleKey};

use crate::Variant;

const MAX_SECTIONS: usize = 10_000;
const MAX_ANCESTORS: usize = 100;
/// It must fit in the header of a network.
const MAX_NAME_BYTES: usize = 32;

static PARENTS: LazyLock<RuleFile> =
    LazyLock::new(|| RuleFile::parse("the built-in parents", include_str!("parents.ini")).expect("a test reads them"));

/// A key's value, and the line of the user's file that gave it.
#[derive(Clone)]
struct Setting {
    value: String,
    line: Option<usize>,
}

/// By index in [`RULE_KEYS`].
type Settings = BTreeMap<usize, Setting>;

struct Section {
    name: String,
    parent: Option<String>,
    line: usize,
    settings: Settings,
    /// What lines for both sides at once have set.
    shorthand: Settings,
    /// The first thing that is wrong, and its line. It concerns this section and its heirs alone.
    problem: Option<(usize, String)>,
}

/// A line without the comment that white space and `#` or `;` begin.
fn without_comment(line: &str) -> &str {
    let mut marks = line.match_indices(['#', ';']).map(|(at, _)| &line[..at]);
    marks.find(|before| before.ends_with(char::is_whitespace)).unwrap_or(line)
}

impl Section {
    fn open(header: &str, line: usize) -> Section {
        let (inside, rest) = header.split_once(']').unwrap_or((header, "]"));
        let (name, parent) = inside.split_once(':').map_or((inside, None), |(name, parent)| (name, Some(parent)));
        let tidy = |name: &str| text::excerpt(&name.trim().to_lowercase());
        let name = tidy(name);
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        let problem = if !rest.trim().is_empty() && !rest.trim().starts_with(['#', ';']) {
            Some("expected [name] or [name:parent]".into())
        } else if !name.starts_with(|c: char| c.is_ascii_alphanumeric())
            || name.len() > MAX_NAME_BYTES
            || !name.chars().all(is_plain)
        {
            Some(format!("a variant's name is up to {MAX_NAME_BYTES} letters, digits and hyphens, not '{name}'"))
        } else {
            None
        };

        let settings = Settings::new();
        let shorthand = Settings::new();
        let problem = problem.map(|problem| (line, problem));
        Section { name, parent: parent.map(tidy), line, settings, shorthand, problem }
    }

    fn read(&mut self, text: &str, line: usize) -> Result<(), String> {
        let (name, value) = without_comment(text)
            .split_once('=')
            .ok_or_else(|| format!("expected key = value, not '{}'", text::excerpt(text)))?;
        let (settings, is_shorthand) = keys::read(name.trim(), value.trim())?;
        for (key, value) in settings {
            let map = if is_shorthand { &mut self.shorthand } else { &mut self.settings };
            let earlier = map.insert(key, Setting { value: value.clone(), line: Some(line) });
            if let Some(Setting { line: Some(earlier), .. }) = earlier.filter(|earlier| earlier.value != value) {
                return Err(format!("{} contradicts line {earlier}", name.trim()));
            }
        }

        Ok(())
    }
}

/// What is wrong with a rule file, or with the choice of a variant from it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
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
    pub fn load(path: &Path) -> Result<RuleFile, String> {
        let source =
            assay_files::read_file(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        RuleFile::parse(&path.display().to_string(), &source)
    }

    /// Reads text. Errors call it `origin`.
    pub fn parse(origin: &str, source: &str) -> Result<RuleFile, String> {
        RuleFile::try_parse(origin, source).map_err(|error| error.to_string())
    }

    /// Like [`RuleFile::parse`], with the line of an error as data.
    pub fn try_parse(origin: &str, source: &str) -> Result<RuleFile, RuleError> {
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
                let problem = section.problem.is_none().then(|| section.read(text, line).err()).flatten();
                section.problem = section.problem.take().or(problem.map(|problem| (line, problem)));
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
        PARENTS.names()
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
    pub fn variant(&self, name: Option<&str>) -> Result<&'static Variant, String> {
        self.try_variant(name).map_err(|error| error.to_string())
    }

    /// Like [`RuleFile::variant`], with the line of an error as data.
    pub fn try_variant(&self, name: Option<&str>) -> Result<&'static Variant, RuleError> {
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
                        return Variant::find(&name)
                            .map_err(|_| RuleError::Whole(text::unknown("variant", &name, known)));
                    }
                }
            }
        };

        let built = self.settings(section).and_then(|settings| build::variant(&section.name, &settings));
        built.map_err(|(line, problem)| RuleError::at(&self.origin, line.unwrap_or(section.line), problem))
    }

    /// A section's settings, with all that it inherits.
    fn settings(&self, section: &Section) -> Result<Settings, (Option<usize>, String)> {
        let mut settings = Settings::new();
        let mut chain = Vec::<&str>::new();
        let mut next = Some((section, true));
        while let Some((section, is_own)) = next {
            let fail = |problem: String| Err((Some(section.line), problem));
            if let Some((line, problem)) = &section.problem {
                return Err((Some(*line), problem.clone()));
            } else if is_own && (PARENTS.section(&section.name).is_some() || Variant::find(&section.name).is_ok()) {
                return fail(format!("the name {} belongs to a built-in variant", section.name));
            } else if chain.contains(&section.name.as_str()) {
                return fail(format!(
                    "the parents form a cycle: {} inherits from {}",
                    text::excerpt(&chain.join(" inherits from ")),
                    section.name
                ));
            } else if chain.len() >= MAX_ANCESTORS {
                return fail(format!("a variant may have {MAX_ANCESTORS} ancestors"));
            }

            chain.push(&section.name);
            for (&key, setting) in section.settings.iter().chain(&section.shorthand) {
                settings
                    .entry(key)
                    .or_insert_with(|| Setting { line: setting.line.filter(|_| is_own), ..setting.clone() });
            }

            let Some(parent) = &section.parent else { break };
            next = PARENTS
                .section(parent)
                .map(|parent| (parent, false))
                .or(self.section(parent).map(|parent| (parent, true)));
            if next.is_none() {
                let parents = RuleFile::parents().join(", ");
                return fail(format!(
                    "the parent '{parent}' is neither in the file nor supported; the built-in ones are {parents}"
                ));
            }
        }

        // As in Fairy-Stockfish, a section without a parent has only the men that it names.
        for man in ["king", "queen", "rook", "bishop", "knight", "pawn"] {
            settings.entry(keys::index(man)).or_insert(Setting { value: "-".into(), line: None });
        }

        Ok(settings)
    }
}
