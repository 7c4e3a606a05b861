//! What one side of a test has beside its revision: options, and a network.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use assay_harness::builds::{EvalFile, Repository};
use assay_harness::players::spec::{EngineSpec, Options};
use serde::{Deserialize, Serialize};

use crate::settings::Scalar;

/// OpenBench's names: of the variable by which a build is given a network, and of the option where it is not built in.
const VARIABLE: &str = "EVALFILE";
const OPTION: &str = "EvalFile";

pub(super) type SideOptions = BTreeMap<String, Scalar>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Network {
    pub file: PathBuf,
    pub hash: String,
    /// Otherwise the engine is given it in an option.
    pub is_built_in: bool,
}

impl Network {
    /// A file as it is now, for a commit that is built by `build`, if the user has given a command.
    pub(super) fn pin(file: &Path, repository: &Repository, commit: &str, build: Option<&str>) -> Result<Network> {
        Ok(Network {
            hash: EvalFile::hash_of(file)?,
            file: std::path::absolute(file)?,
            is_built_in: build.is_some_and(|line| line.contains(VARIABLE)) || repository.mentions(commit, VARIABLE),
        })
    }

    pub(super) fn built_in(&self) -> Option<EvalFile> {
        self.is_built_in.then(|| EvalFile { path: self.file.clone(), hash: self.hash.clone() })
    }
}

/// What to call each of some networks: its file's name, with as many folders as tell it from the others.
pub(super) fn names(files: &[PathBuf]) -> Vec<String> {
    let name = |file: &PathBuf| {
        let parts = Vec::from_iter(file.iter());
        let mut ends = (0..parts.len()).rev().map(|first| PathBuf::from_iter(&parts[first..]));
        let end = ends.find(|end| files.iter().filter(|other| other.ends_with(end)).count() == 1);
        end.as_deref().unwrap_or(file).to_string_lossy().into_owned()
    };
    files.iter().map(name).collect()
}

/// The options of both sides, with a side's own in their place.
pub(super) fn options(shared: &Options, own: &SideOptions, network: Option<&Network>) -> Options {
    let mut own = Vec::from_iter(own.iter().map(|(name, value)| (name.clone(), value.to_string())));
    if let Some(network) = network.filter(|network| !network.is_built_in) {
        own.push((OPTION.into(), network.file.to_string_lossy().into()));
    }

    let is_kept = |option: &&(String, String)| !own.iter().any(|(name, _)| name.eq_ignore_ascii_case(&option.0));
    let kept = Vec::from_iter(shared.iter().filter(is_kept).cloned());
    [kept, own].concat()
}

/// The value that a player has for an option.
pub(super) fn value_of<'a>(engine: &'a EngineSpec, option: &str) -> Option<&'a str> {
    engine.options.iter().find(|(name, _)| name.eq_ignore_ascii_case(option)).map(|(_, value)| value.as_str())
}

pub(super) fn in_words(options: &SideOptions) -> String {
    Vec::from_iter(options.iter().map(|(name, value)| format!("{name}={value}"))).join(" ")
}
