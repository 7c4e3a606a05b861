//! Writing a tree's files into a folder, with its submodules.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::git::{Repository, answer_of};
use super::snapshot::GITLINK;

const MAX_NESTING: usize = 16;

/// Where a repository or a submodule has its own submodules.
struct Parent {
    /// Its folder in the user's work tree, and its `.git`. Neither need exist.
    work_tree: PathBuf,
    git_dir: PathBuf,
    /// What relative URLs count from.
    url: String,
    nesting: usize,
}

/// A submodule's URL, which counts from its parent's if it starts with `./` or `../`.
fn absolute_url(parent: &str, mut url: &str) -> String {
    if !url.starts_with("./") && !url.starts_with("../") {
        return url.into();
    }

    let mut parent = parent.trim_end_matches('/');
    let mut separator = "/";
    url = url.trim_start_matches("./");
    while let Some(rest) = url.strip_prefix("../") {
        let cut = parent.rfind(['/', ':']).unwrap_or(0);
        separator = if parent[cut..].starts_with(':') { ":" } else { "/" };
        parent = &parent[..cut];
        url = rest;
    }
    format!("{parent}{separator}{url}")
}

impl Repository {
    /// Writes a tree's files into an empty folder.
    pub(super) fn check_out(&self, tree: &str, folder: &Path) -> Result<()> {
        let url = self.ask(&["config", "remote.origin.url"]).unwrap_or_else(|_| self.root.to_string_lossy().into());
        let top = Parent { work_tree: self.root.clone(), git_dir: self.git_dir.clone(), url, nesting: 0 };
        self.check_out_below(&top, tree, folder)
    }

    fn check_out_below(&self, parent: &Parent, tree: &str, folder: &Path) -> Result<()> {
        ensure!(parent.nesting <= MAX_NESTING, "submodules may be nested {MAX_NESTING} deep");
        let scratch = tempfile::tempdir()?;
        let prefix = format!("--prefix={}/", folder.display());
        for args in [&["read-tree", tree][..], &["checkout-index", "--all", &prefix]] {
            let mut git = self.git(&["-c", "core.sparseCheckout=false", "-c", "submodule.recurse=false"])?;
            answer_of(git.args(args).env("GIT_INDEX_FILE", scratch.path().join("index")))?;
        }

        for entry in self.ask(&["ls-tree", "-r", "-z", "--full-tree", tree])?.split_terminator('\0') {
            let Some((about, path)) = entry.split_once('\t').filter(|_| entry.starts_with(GITLINK)) else { continue };
            let commit = about.rsplit(' ').next().unwrap_or_default();
            self.check_out_submodule(parent, tree, path, commit, &folder.join(path))
                .with_context(|| format!("cannot check out the submodule {path}"))?;
        }
        Ok(())
    }

    /// The name and the URL that a tree's `.gitmodules` gives the submodule at a path.
    fn submodule(&self, tree: &str, path: &str) -> Option<(String, String)> {
        let blob = format!("--blob={tree}:.gitmodules");
        let paths = self.ask(&["config", &blob, "-z", "--get-regexp", r"^submodule\..*\.path$"]).ok()?;
        let (key, _) = paths.split('\0').filter_map(|entry| entry.split_once('\n')).find(|entry| entry.1 == path)?;
        let name = key.strip_prefix("submodule.")?.strip_suffix(".path")?;
        Some((name.into(), self.ask(&["config", &blob, &format!("submodule.{name}.url")]).ok()?))
    }

    /// Takes the commit from the user's copy of the submodule, or else from its URL.
    fn check_out_submodule(&self, parent: &Parent, tree: &str, path: &str, commit: &str, folder: &Path) -> Result<()> {
        let work_tree = parent.work_tree.join(path);
        let listed = self.submodule(tree, path);
        let git_dir = if work_tree.join(".git").exists() {
            Repository::open(&work_tree)?.common_dir
        } else if let Some((name, _)) = &listed {
            let own = parent.git_dir.join("modules").join(name);
            if own.exists() { own } else { self.common_dir.join("modules").join(name) }
        } else {
            // git itself leaves such a folder empty.
            return Ok(());
        };

        let mut with_submodule = self.clone();
        if git_dir.exists() {
            with_submodule.alternates.push(git_dir.join("objects"));
        }
        let url = listed.map(|(_, url)| absolute_url(&parent.url, &url)).unwrap_or_default();
        if with_submodule.commit_of(commit).is_none() && self.fetch(&url, &[commit]).is_err() {
            self.fetch(&url, &["+refs/*:refs/fetched/*"])?;
        }

        ensure!(with_submodule.commit_of(commit).is_some(), "neither your copy nor {url} has its commit {commit}");
        with_submodule.check_out_below(&Parent { work_tree, git_dir, url, nesting: parent.nesting + 1 }, commit, folder)
    }
}

#[test]
fn a_relative_url_counts_from_the_parents() {
    assert_eq!(absolute_url("https://example.org/me/engine.git/", "../nets.git"), "https://example.org/me/nets.git");
    assert_eq!(absolute_url("git@example.org:me/engine", "../../you/nets"), "git@example.org:you/nets");
    assert_eq!(absolute_url("/srv/engine", "./nets"), "/srv/engine/nets");
    assert_eq!(absolute_url("/srv/engine", "https://example.org/nets"), "https://example.org/nets");
}
