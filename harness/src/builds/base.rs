//! What revisions are compared with, and how each one stands to it. A comparison that would mean nothing is refused.

use anyhow::{Context, Result, bail, ensure};

use super::git::{Repository, WORK_TREE};

const USUAL_BASES: [&str; 3] = ["main", "master", "trunk"];

pub struct Base {
    pub name: String,
    pub commit: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    /// It has all that the base has.
    Ahead,
    /// It lacks so many of the base's commits.
    Behind(u64),
    /// It is a commit or a tag in the base's own history, so many commits back.
    Past(u64),
}

fn short(name: &str) -> &str {
    name.strip_prefix("refs/heads/").or(name.strip_prefix("refs/remotes/")).unwrap_or(name)
}

impl Repository {
    /// The branch of this name here, if there is one, and those of the remotes.
    fn branches_called(&self, name: &str) -> Result<Vec<String>> {
        let mut branches = self.remote_branches(name)?;
        let local = format!("refs/heads/{name}");
        if self.commit_of(&local).is_some() {
            branches.insert(0, local);
        }
        Ok(branches)
    }

    /// The copies of the main branch: `main`, `master` or `trunk`, or else the branch that `origin` starts on.
    fn main_branches(&self) -> Result<Vec<String>> {
        let origins = self.ask(&["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"]).unwrap_or_default();
        let origins = origins.strip_prefix("refs/remotes/origin/");

        let mut names = USUAL_BASES.to_vec();
        names.sort_by_key(|&name| Some(name) != origins);
        for name in names.into_iter().chain(origins) {
            let branches = self.branches_called(name)?;
            if !branches.is_empty() {
                return Ok(branches);
            }
        }
        Ok(Vec::new())
    }

    /// The base of a repository without a main branch, where only one thing can be meant.
    fn only_other_branch(&self, revisions: &[String]) -> Result<String> {
        ensure!(self.commit_of("HEAD").is_some(), "the repository has no commit yet");
        if revisions == [WORK_TREE] {
            return Ok("HEAD".into());
        }

        let mut others = self.refs("refs/heads")?;
        others.retain(|branch| revisions.iter().all(|revision| revision != short(branch)));
        if let [only] = &others[..] {
            return Ok(only.clone());
        }
        let hint = if self.is_shallow() { ", which a shallow clone has to fetch first" } else { "" };
        bail!("there is no branch main, master or trunk; name the base with --base{hint}")
    }

    fn usual_base(&self, revisions: &[String]) -> Result<Base> {
        let mut bases = Vec::new();
        let mut branches = self.main_branches()?;
        if branches.is_empty() {
            branches.push(self.only_other_branch(revisions)?);
        }
        for branch in &branches {
            bases.push(Base { name: short(branch).into(), commit: self.resolve(branch)? });
        }

        // A revision that was begun on a remote's newer copy would get the credit for all that the local one lacks.
        let mut base = bases.remove(0);
        let commits = revisions.iter().map(|name| self.resolve(name)).collect::<Result<Vec<_>>>()?;
        for newer in bases {
            let is_built_on_it = |commit: &String| {
                !self.contains(&newer.commit, commit) && self.share_work(&base.commit, commit, &newer.commit)
            };
            if commits.iter().any(is_built_on_it) {
                base = newer;
            }
        }
        Ok(base)
    }

    /// The base that is named, or else the one that the revisions were made from.
    pub fn base(&self, name: Option<&str>, revisions: &[String]) -> Result<Base> {
        match name {
            Some(name) => Ok(Base { name: name.into(), commit: self.resolve(name)? }),
            None => self.usual_base(revisions),
        }
    }

    /// How a revision stands to the base. It fails if the revision is the base, or a branch that has been merged.
    pub fn relation(&self, base: &Base, name: &str, commit: &str) -> Result<Relation> {
        let Base { name: base_name, commit: base } = base;
        let shown = if name == WORK_TREE { "the work tree" } else { name };
        ensure!(
            self.tree(commit)? != self.tree(base)?,
            "{shown} has the same files as the base, {base_name}, so it would play itself; --base names another"
        );

        self.connect(base, commit)?;
        if self.contains(commit, base) {
            return Ok(Relation::Ahead);
        }

        let count = self.ask(&["rev-list", "--count", &format!("{commit}..{base}")])?;
        let count = count.parse().context("git did not count the commits")?;
        if !self.contains(base, commit) {
            return Ok(Relation::Behind(count));
        }
        ensure!(
            !self.is_branch(name)?,
            "{base_name} already has {shown}; to play that old commit as it is, name it as {commit:.10}"
        );
        Ok(Relation::Past(count))
    }

    /// The tree of a revision that is merged onto the base. It fails if that cannot be done, or changes nothing.
    pub fn merged_alone(&self, base: &Base, name: &str, commit: &str) -> Result<String> {
        let Base { name: base_name, commit: base } = base;
        let is_related = self.contains(commit, base) || self.merge_base(base, commit).is_some();
        ensure!(is_related, "{name} and {base_name} have no history in common");

        let merged = self.merged(base, &[commit.into()])?;
        let is_picked = || self.ask(&["cherry", base, commit]).is_ok_and(|commits| !commits.contains('+'));
        match merged {
            Some(tree) if tree != self.tree(base)? => Ok(tree),
            None if !is_picked() => bail!("{name} conflicts with {base_name}, which has moved on; rebase it"),
            _ => bail!("{base_name} already has the changes of {name}"),
        }
    }
}
