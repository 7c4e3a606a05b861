//! Fetching what a clone lacks into our own store of objects: a shallow clone's history, and submodules' commits.

use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail};
use assay_common::files;

use super::command;
use super::git::{Repository, answer_of, forget_repository};
use crate::stop::Stop;

const FETCH_LIMIT: Duration = Duration::from_secs(600);

impl Repository {
    pub(super) fn is_shallow(&self) -> bool {
        self.common_dir.join("shallow").is_file()
    }

    /// Fetches commits or refs with their history. It goes by way of a scratch repository with the user's settings, so
    /// that none of their refs moves.
    pub(super) fn fetch(&self, remote: &str, wanted: &[&str]) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        let format = format!("--object-format={}", self.ask(&["rev-parse", "--show-object-format"])?);
        answer_of(forget_repository(&mut Command::new("git")).args(["init", "--bare", &format]).arg(scratch.path()))?;

        let settings = format!("include.path={}", self.common_dir.join("config").display());
        let mut fetch =
            self.git(&["-c", &settings, "fetch", "--no-tags", "--no-recurse-submodules", "--no-auto-gc"])?;
        fetch.arg("--end-of-options").arg(remote).args(wanted);
        fetch.env("GIT_DIR", scratch.path()).env("GIT_TERMINAL_PROMPT", "0");
        fetch.env_remove("GIT_ALTERNATE_OBJECT_DIRECTORIES");

        let fetched = command::run(&mut fetch, FETCH_LIMIT, &Stop::default())?;
        if let Some(failure) = &fetched.failure {
            bail!("`git fetch` {failure}{}", fetched.last_lines());
        }
        Ok(())
    }

    /// Makes sure that git can tell how two commits are related, which a shallow clone may hide.
    pub fn connect(&self, a: &str, b: &str) -> Result<()> {
        if !self.is_shallow() || self.is_deepened.get() || self.contains(a, b) || self.contains(b, a) {
            return Ok(());
        }
        if self.deepen()? || self.merge_base(a, b).is_some() {
            return Ok(());
        }
        bail!(
            "the clone is shallow, so git cannot tell how {a:.8} and {b:.8} are related, and no remote gave the \
             history; run `git fetch --unshallow`"
        )
    }

    /// Gets the history beyond a shallow clone's edge, and says whether that worked.
    fn deepen(&self) -> Result<bool> {
        let edge = files::read_file(&self.common_dir.join("shallow"))?;
        let edge = Vec::from_iter(edge.lines());
        let whole = Repository { is_deepened: true.into(), ..self.clone() };
        let walk = [&["rev-list", "--quiet", "--objects"], &edge[..]].concat();

        let mut is_whole = whole.ask(&walk).is_ok();
        for remote in self.ask(&["remote"])?.lines() {
            if !is_whole && self.fetch(remote, &edge).is_ok() {
                is_whole = whole.ask(&walk).is_ok();
            }
        }
        self.is_deepened.set(is_whole);
        Ok(is_whole)
    }
}
