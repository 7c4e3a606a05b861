//! The revisions of a test, pinned to their commits, and which of them cannot share a build.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use assay_common::text;
use assay_harness::builds::{Base, Relation, Repository};
use serde::{Deserialize, Serialize};

use super::design::MAX_PATCHES;
use super::sides::Network;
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
    /// How many, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commits_behind: Option<u64>,
    /// Whether it is a commit or a tag in the base's own history.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_past: bool,
    /// The patches that it is an alternative to: git cannot merge them, or one is built on the other.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conflicts: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub network: Option<Network>,
}

/// What is to be tested against a base that differs from it in options or networks.
pub(super) struct Candidate {
    pub(super) name: String,
    pub(super) revision: String,
    pub(super) network: Option<PathBuf>,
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

impl Patch {
    /// How it stands to the base and how it plays, unless it simply has all that the base has.
    pub fn remark(&self, base: &str) -> Option<String> {
        let name = &self.name;
        let commits = self.commits_behind.map_or("some commits".into(), |count| text::counted(count, "commit"));
        if self.is_past {
            Some(format!("{name} is from the past of {base}, and plays as it is."))
        } else if self.is_behind && self.is_merged {
            Some(format!("{name} is {commits} behind {base}, and plays merged onto it."))
        } else if self.is_behind {
            Some(format!("{name} is {commits} behind {base}, and plays as it is, so their loss counts in its Elo."))
        } else {
            None
        }
    }
}

/// A patch, and the tree that it plays with by itself.
struct Pinned {
    patch: Patch,
    tree: String,
}

fn can_share_a_build(repository: &Repository, base: &str, [a, b]: [&Pinned; 2]) -> Result<bool> {
    let commits = [a, b].map(|pinned| pinned.patch.commit.clone());
    if !a.patch.is_merged || !b.patch.is_merged || repository.share_work(base, &commits[0], &commits[1]) {
        return Ok(false);
    }

    // One that has all the changes of the other is built on it, whatever its commits are.
    Ok(repository.merged(base, &commits)?.is_some_and(|both| both != a.tree && both != b.tree))
}

fn pin_one(repository: &Repository, base: &Base, name: &str, merges: bool, is_alone: bool) -> Result<Pinned> {
    let commit = repository.resolve(name)?;
    let relation = repository.relation(base, name, &commit)?;
    let is_merged = match relation {
        Relation::Ahead => merges && !is_alone,
        Relation::Behind(_) => merges,
        Relation::Past(_) => false,
    };

    let tree = if is_merged {
        let way_out = || format!("{name} cannot play merged onto {} (--no-merge plays it as it is)", base.name);
        repository.merged_alone(base, name, &commit).with_context(way_out)?
    } else {
        repository.tree(&commit)?
    };
    let patch = Patch {
        name: name.into(),
        is_behind: relation != Relation::Ahead,
        commits_behind: if let Relation::Behind(count) | Relation::Past(count) = relation { Some(count) } else { None },
        is_past: matches!(relation, Relation::Past(_)),
        network: None,
        conflicts: Vec::new(),
        commit,
        is_merged,
    };
    Ok(Pinned { patch, tree })
}

/// With `merges`, each revision plays merged onto the base, so that its Elo is that of its own changes.
pub(super) fn pin(repository: &Repository, base: &Base, names: &[String], merges: bool) -> Result<Vec<Patch>> {
    let mut all: Vec<Pinned> = Vec::new();
    for name in names {
        let mut pinned = pin_one(repository, base, name, merges, names.len() == 1)?;
        for earlier in &mut all {
            if earlier.tree == pinned.tree {
                bail!("{} and {name} have the same files; test one of them", earlier.patch.name);
            } else if !can_share_a_build(repository, &base.commit, [earlier, &pinned])? {
                earlier.patch.conflicts.push(name.clone());
                pinned.patch.conflicts.push(earlier.patch.name.clone());
            }
        }
        all.push(pinned);
    }
    Ok(all.into_iter().map(|pinned| pinned.patch).collect())
}

/// Candidates share no build, since a build of two would have only one side's options. One may have the files of the base.
pub(super) fn pin_rivals(
    repository: &Repository,
    base: &Base,
    candidates: &[Candidate],
    merges: bool,
    build: Option<&str>,
) -> Result<Vec<Patch>> {
    let mut patches = Vec::<Patch>::new();
    for Candidate { name, revision, network } in candidates {
        let commit = repository.resolve(revision)?;
        let network = network.as_ref().map(|file| Network::pin(file, repository, &commit, build)).transpose()?;
        let patch = if repository.tree(&commit)? == repository.tree(&base.commit)? {
            Patch { commit, ..Patch::default() }
        } else {
            pin_one(repository, base, revision, merges, true)?.patch
        };

        let hash = |network: &Option<Network>| network.clone().map(|network| network.hash);
        if let Some(twin) =
            patches.iter().find(|other| other.commit == patch.commit && hash(&other.network) == hash(&network))
        {
            bail!("{} and {name} have the same files; test one of them", twin.name);
        }
        let others = candidates.iter().map(|other| other.name.clone()).filter(|other| other != name);
        patches.push(Patch { name: name.clone(), conflicts: others.collect(), network, ..patch });
    }
    Ok(patches)
}
