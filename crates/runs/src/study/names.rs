//! From the names and rule files that a study is given to its variants.

use std::path::Path;

use anyhow::{Result, ensure};
use assay_common::text;
use assay_rules::{RuleFile, Variant};

use crate::settings::SettingError;

const MOST_VARIANTS: usize = 32;

/// A variant and its parent.
type Named = (&'static Variant, Option<&'static Variant>);

pub(super) fn is_rule_file(path: &Path) -> bool {
    path.is_file() || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ini"))
}

fn has_section(file: &RuleFile, name: &str) -> bool {
    file.names().iter().any(|own| text::same_name(own, name))
}

fn section(file: &RuleFile, name: &str) -> Result<Named> {
    let variant = file.variant(Some(name))?;
    Ok((variant, file.parent_of(variant)))
}

fn find(name: &str, files: &[&RuleFile]) -> Result<Named> {
    let file = files.iter().find(|file| has_section(file, name)).or(files.first());
    match file.filter(|_| !name.starts_with('[')) {
        Some(file) => section(file, name),
        None => Variant::find(name).map(|variant| (variant, variant.parent())).map_err(Into::into),
    }
}

enum Entry<'a> {
    Name(&'a str),
    File(RuleFile),
}

impl Entry<'_> {
    fn read(entry: &str) -> Result<Entry<'_>> {
        let is_file = !entry.starts_with('[') && is_rule_file(Path::new(entry));
        Ok(if is_file { Entry::File(RuleFile::load(Path::new(entry))?) } else { Entry::Name(entry) })
    }

    fn file(&self) -> Option<&RuleFile> {
        if let Entry::File(file) = self { Some(file) } else { None }
    }
}

/// Keeps the order of the entries, since the others are compared with the first.
fn look_up(entries: &[&str], variant_file: Option<&Path>) -> Result<Vec<Named>> {
    let mut entries = entries.iter().map(|entry| Entry::read(entry)).collect::<Result<Vec<_>, _>>()?;
    entries.extend(variant_file.map(RuleFile::load).transpose()?.map(Entry::File));
    let files = Vec::from_iter(entries.iter().filter_map(Entry::file));
    let is_named = |file| entries.iter().any(|entry| matches!(entry, Entry::Name(name) if has_section(file, name)));

    let mut named = Vec::new();
    for entry in &entries {
        match entry {
            Entry::Name(name) => named.push(find(name, &files)),
            // A file stands for all its sections, unless some of them are named.
            Entry::File(file) if is_named(file) => {}
            Entry::File(file) => {
                named.extend(file.names().into_iter().take(MOST_VARIANTS + 1).map(|name| section(file, name)))
            }
        }
    }
    named.into_iter().collect()
}

/// The variants of some entries, each once. An entry is a name, a definition or a rule file.
pub(super) fn resolve(entries: &[&str], variant_file: Option<&Path>) -> Result<Vec<Named>> {
    let mut distinct = Vec::<Named>::new();
    for (variant, parent) in look_up(entries, variant_file).map_err(|error| SettingError::invalid("variants", error))? {
        match distinct.iter().find(|(other, _)| other.name() == variant.name()) {
            Some((other, _)) => ensure!(*other == variant, "two different variants are called {}", variant.name()),
            None => distinct.push((variant, parent)),
        }
    }

    ensure!(!distinct.is_empty(), "name a variant or a rule file to study; `assay variants` lists the names");
    ensure!(
        distinct.len() <= MOST_VARIANTS,
        "a study may have {MOST_VARIANTS} variants; name the sections that you want"
    );
    Ok(distinct)
}
