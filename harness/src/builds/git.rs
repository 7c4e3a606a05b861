//! A user's git repository, which is only read. The objects that merges and snapshots make go to our cache.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, bail, ensure};
use assay_text as text;

/// The name of the uncommitted work.
const WORK_TREE: &str = ".";
/// The branches that are tried as the base, in this order.
const USUAL_BASES: [&str; 5] = ["main", "master", "trunk", "origin/HEAD", "HEAD"];

/// Where builds are kept: `ASSAY_CACHE`, or `assay` in the user's cache folder.
pub(super) fn cache_folder() -> Result<PathBuf> {
    let named = std::env::var_os("ASSAY_CACHE").map(PathBuf::from);
    let folder = named.or_else(|| Some(dirs::cache_dir()?.join("assay")));
    Ok(std::path::absolute(folder.context("there is no folder for builds; set ASSAY_CACHE")?)?)
}

pub struct Repository {
    /// The top of the work tree.
    pub root: PathBuf,
    /// The `.git` that all its work trees share.
    git_dir: PathBuf,
    /// Our own store of objects.
    objects: PathBuf,
}

fn output_of(command: &mut Command) -> Result<Output> {
    command.stdin(Stdio::null()).output().context("cannot run git; is it installed?")
}

fn answer_of(command: &mut Command) -> Result<String> {
    let output = output_of(command)?;
    ensure!(output.status.success(), "git: {}", text::one_line(text::decode(&output.stderr).trim()));
    Ok(text::decode_verbatim(&output.stdout).trim().into())
}

impl Repository {
    /// The repository that a folder is in.
    pub fn open(folder: &Path) -> Result<Repository> {
        let ask = ["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir"];
        let paths = answer_of(Command::new("git").arg("-C").arg(folder).args(ask)).with_context(|| {
            let shown = std::path::absolute(folder).unwrap_or(folder.into());
            format!("{} is not in a git repository; go there, or name it with --repo", shown.display())
        })?;

        let (root, git_dir) = paths.split_once('\n').context("git did not say where the repository is")?;
        Ok(Repository { root: root.into(), git_dir: git_dir.into(), objects: cache_folder()?.join("objects") })
    }

    /// Where its tests are kept, out of the work tree's way.
    pub fn runs_folder(&self) -> PathBuf {
        self.git_dir.join("assay")
    }

    fn git(&self, args: &[&str]) -> Result<Command> {
        std::fs::create_dir_all(&self.objects).with_context(|| format!("cannot create {}", self.objects.display()))?;
        let mut command = Command::new("git");
        command.arg("-C").arg(&self.root).args(["-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"]);
        // The quotes keep a colon in the path from parting it in two.
        let theirs = self.git_dir.join("objects").to_string_lossy().replace('\\', "\\\\").replace('"', "\\\"");
        command
            .env("GIT_OBJECT_DIRECTORY", &self.objects)
            .env("GIT_ALTERNATE_OBJECT_DIRECTORIES", format!("\"{theirs}\""));

        // With a fixed author and time, equal contents make equal commits.
        for role in ["AUTHOR", "COMMITTER"] {
            for (field, value) in [("NAME", "assay"), ("EMAIL", "assay@localhost"), ("DATE", "2000-01-01T00:00:00Z")] {
                command.env(format!("GIT_{role}_{field}"), value);
            }
        }
        command.args(args);
        Ok(command)
    }

    fn ask(&self, args: &[&str]) -> Result<String> {
        answer_of(&mut self.git(args)?)
    }

    /// Runs commands with an index of their own, and gives the last one's answer.
    fn with_own_index(&self, commands: &[&[&str]]) -> Result<String> {
        let folder = tempfile::tempdir()?;
        let index = folder.path().join("index");
        commands.iter().try_fold(String::new(), |_, args| answer_of(self.git(args)?.env("GIT_INDEX_FILE", &index)))
    }

    fn commit_of(&self, name: &str) -> Option<String> {
        self.ask(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")]).ok()
    }

    fn commit_on(&self, parent: &str, tree: &str) -> Result<String> {
        self.ask(&["commit-tree", "--no-gpg-sign", "-p", parent, "-m", "Made for a test", tree])
    }

    /// The commit of a revision. `.` is a snapshot of the work tree without what git ignores, and without `out`.
    pub(crate) fn resolve(&self, name: &str, out: Option<&Path>) -> Result<String> {
        if name == WORK_TREE {
            let head = self.commit_of("HEAD").context("the repository has no commit yet")?;
            let inside =
                out.and_then(|out| Some(std::path::absolute(out).ok()?.strip_prefix(&self.root).ok()?.to_owned()));
            let results = inside.unwrap_or("runs".into());
            let forget = ["reset", "--quiet", &head, "--", "runs", &results.to_string_lossy()];
            let tree = self.with_own_index(&[&["read-tree", &head], &["add", "--all"], &forget, &["write-tree"]])?;
            return self.commit_on(&head, &tree);
        }

        self.commit_of(name).with_context(|| {
            let branches = self.ask(&["for-each-ref", "--format=%(refname:short)", "refs/heads"]).unwrap_or_default();
            format!("{}: {}", self.root.display(), text::unknown("revision", name, branches.lines()))
        })
    }

    pub(crate) fn usual_base(&self) -> Result<&'static str> {
        USUAL_BASES.into_iter().find(|name| self.commit_of(name).is_some()).context("the repository has no commit yet")
    }

    pub(crate) fn tree(&self, commit: &str) -> Result<String> {
        self.ask(&["rev-parse", "--verify", "--end-of-options", &format!("{commit}^{{tree}}")])
    }

    pub(crate) fn message(&self, commit: &str) -> Result<String> {
        self.ask(&["log", "-1", "--no-show-signature", "--format=%B", "--end-of-options", commit])
    }

    pub(crate) fn contains(&self, commit: &str, ancestor: &str) -> bool {
        self.ask(&["merge-base", "--is-ancestor", "--end-of-options", ancestor, commit]).is_ok()
    }

    /// Whether two revisions have commits in common that the base lacks, as when one is built on the other.
    pub(crate) fn share_work(&self, base: &str, a: &str, b: &str) -> bool {
        self.ask(&["merge-base", "--end-of-options", a, b]).is_ok_and(|common| !self.contains(base, &common))
    }

    /// The tree of a merge; `None` if the two conflict.
    fn merge(&self, a: &str, b: &str) -> Result<Option<String>> {
        let args = ["merge-tree", "--write-tree", "--allow-unrelated-histories", "--end-of-options", a, b];
        let output = output_of(&mut self.git(&args)?)?;
        match output.status.code() {
            Some(0) => Ok(text::decode(&output.stdout).lines().next().map(String::from)),
            Some(1) if !output.stdout.is_empty() => Ok(None),
            _ => bail!(
                "git cannot merge, which needs its version 2.38: {}",
                text::excerpt(&text::decode(&output.stderr))
            ),
        }
    }

    /// The base with the changes of some revisions, as a tree; `None` if they conflict. A revision that the base
    /// already contains stands for going back to it.
    pub(crate) fn merged(&self, base: &str, revisions: &[String]) -> Result<Option<String>> {
        let mut tree = self.tree(base)?;
        for revision in revisions {
            let alone =
                if self.contains(base, revision) { Some(self.tree(revision)?) } else { self.merge(base, revision)? };
            let Some(alone) = alone else { return Ok(None) };
            let Some(both) = self.merge(&self.commit_on(base, &tree)?, &self.commit_on(base, &alone)?)? else {
                return Ok(None);
            };
            tree = both;
        }
        Ok(Some(tree))
    }

    /// Writes a tree's files into an empty folder.
    pub(super) fn check_out(&self, tree: &str, folder: &Path) -> Result<()> {
        let prefix = format!("--prefix={}/", folder.display());
        self.with_own_index(&[&["read-tree", tree], &["checkout-index", "--all", &prefix]]).map(drop)
    }
}
