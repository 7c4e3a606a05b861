//! The revisions of a test, pinned to their commits, and which of them cannot share a build.

use std::path::Path;

use anyhow::Result;
use assay_text as text;
use serde::{Deserialize, Serialize};

use super::design::MAX_PATCHES;
use crate::builds::Repository;
use crate::settings::SettingError;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Patch {
    /// The revision as it was typed.
    pub name: String,
    pub commit: String,
    /// Whether it plays merged into the base. Otherwise it plays as it is.
    pub is_merged: bool,
    /// Whether the base has commits that it lacks.
    #[serde(default)]
    pub is_behind: bool,
    /// The patches that it is an alternative to: git cannot merge them, or one is built on the other.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conflicts: Vec<String>,
}

pub(super) fn check_names(names: &[String]) -> Result<(), SettingError> {
    let repeated = names.iter().enumerate().find(|&(place, name)| names[..place].contains(name));
    let problem = if names.is_empty() {
        "name a revision to test, such as a branch, or `.` for the uncommitted work".into()
    } else if names.len() > MAX_PATCHES {
        format!("a test takes at most {MAX_PATCHES} revisions, not {}", names.len())
    } else if let Some((_, name)) = repeated {
        format!("the revision '{}' is given twice", text::excerpt(name))
    } else {
        return Ok(());
    };
    Err(SettingError::invalid("revisions", problem))
}

fn can_share_a_build(repository: &Repository, base: &str, a: &Patch, b: &Patch) -> Result<bool> {
    if !a.is_merged || !b.is_merged || repository.share_work(base, &a.commit, &b.commit) {
        return Ok(false);
    }
    Ok(repository.merged(base, &[a.commit.clone(), b.commit.clone()])?.is_some())
}

/// One revision plays as it is, like in OpenBench. Several play merged into the base, where git can do that.
pub(super) fn pin(repository: &Repository, base: &str, names: &[String], out: Option<&Path>) -> Result<Vec<Patch>> {
    let mut patches: Vec<Patch> = Vec::new();
    for name in names {
        let commit = repository.resolve(name, out)?;
        let mut patch = Patch {
            name: name.clone(),
            is_merged: names.len() > 1 && repository.merged(base, std::slice::from_ref(&commit))?.is_some(),
            is_behind: !repository.contains(&commit, base),
            conflicts: Vec::new(),
            commit,
        };

        for earlier in &mut patches {
            if !can_share_a_build(repository, base, earlier, &patch)? {
                earlier.conflicts.push(patch.name.clone());
                patch.conflicts.push(earlier.name.clone());
            }
        }
        patches.push(patch);
    }
    Ok(patches)
}
