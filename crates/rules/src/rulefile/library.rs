//! The variants that are known by name from rule files of our own.

use std::sync::{LazyLock, OnceLock};

use assay_common::text;

use super::{RuleError, RuleFile, build};
use crate::Variant;

const PARENTS: &str = include_str!("parents.ini");

pub(super) static LIBRARY: LazyLock<RuleFile> = LazyLock::new(|| {
    RuleFile::parse("the library", &[PARENTS, include_str!("library.ini")].concat()).expect("a test reads the library")
});

fn is_built_in(name: &str) -> bool {
    Variant::built_in().any(|variant| variant.is_called(name))
}

/// Whether no other file may give a section this name.
pub(super) fn is_reserved(name: &str) -> bool {
    static LINES: LazyLock<usize> = LazyLock::new(|| PARENTS.lines().count());
    is_built_in(name) || LIBRARY.section(name).is_some_and(|section| section.line <= *LINES)
}

/// Why a section of the library cannot be played, if it is there only to say so.
pub(super) fn lacking_rule(name: &str) -> Option<String> {
    LIBRARY.ancestry(LIBRARY.section(name)?).err().map(|problem| problem.1)
}

/// The names of its variants that can be played, but for those that are built in.
pub(crate) fn library_names() -> impl Iterator<Item = &'static str> + Clone {
    RuleFile::parents().into_iter().filter(|name| !is_built_in(name))
}

/// The variant with a name, if the library has a section for it.
pub(crate) fn from_library(name: &str) -> Option<Result<&'static Variant, RuleError>> {
    type Built = OnceLock<Result<&'static Variant, RuleError>>;
    static BUILT: LazyLock<Vec<Built>> = LazyLock::new(|| LIBRARY.sections.iter().map(|_| OnceLock::new()).collect());

    let library: &'static RuleFile = &LIBRARY;
    let mut sections = library.sections.iter().zip(BUILT.iter());
    let (section, built) =
        sections.find(|(section, _)| text::same_name(&section.name, name) && !is_built_in(&section.name))?;
    let build = || {
        let built = library
            .settings(section)
            .and_then(|settings| build::variant(&section.name, &settings, Some(&section.remark)));
        built.map_err(|(_, problem)| RuleError::Whole(format!("{} cannot be played: {problem}", section.name)))
    };
    Some(built.get_or_init(build).clone())
}
