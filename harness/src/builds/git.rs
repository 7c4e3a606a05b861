//! A user's git repository, which is only read. The objects that merges and snapshots make go to our cache.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, bail, ensure};
use assay_common::text;

/// The name of the uncommitted work.
pub(super) const WORK_TREE: &str = ".";
/// The variables by which a hook or a script points git at a repository.
const REPOSITORY_VARIABLES: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];

/// Where builds are kept: `ASSAY_CACHE`, or `assay` in the user's cache folder.
pub(super) fn cache_folder() -> Result<PathBuf> {
    let named = std::env::var_os("ASSAY_CACHE").map(PathBuf::from);
    let folder = named.or_else(|| Some(dirs::cache_dir()?.join("assay")));
    Ok(std::path::absolute(folder.context("there is no folder for builds; set ASSAY_CACHE")?)?)
}

/// Makes a command, and any git that it runs, find its repository by its folder alone.
pub(super) fn forget_repository(command: &mut Command) -> &mut Command {
    for variable in REPOSITORY_VARIABLES {
        command.env_remove(variable);
    }
    command
}

#[derive(Clone)]
pub struct Repository {
    /// The top of the work tree.
    pub root: PathBuf,
    /// The `.git` of this work tree, and the one that all its work trees share.
    pub(super) git_dir: PathBuf,
    pub(super) common_dir: PathBuf,
    /// Our own store of objects.
    pub(super) objects: PathBuf,
    /// The stores that are read beside ours: the repository's, and those of submodules.
    pub(super) alternates: Vec<PathBuf>,
    /// Whether our store has the history that a shallow clone lacks.
    pub(super) is_deepened: Cell<bool>,
}

fn output_of(command: &mut Command) -> Result<Output> {
    command.stdin(Stdio::null()).output().context("cannot run git; is it installed?")
}

pub(super) fn answer_of(command: &mut Command) -> Result<String> {
    let output = output_of(command)?;
    ensure!(output.status.success(), "git: {}", text::one_line(text::decode(&output.stderr).trim()));
    Ok(text::decode_verbatim(&output.stdout).trim_end().into())
}

impl Repository {
    /// The repository that a folder is in.
    pub fn open(folder: &Path) -> Result<Repository> {
        let ask = ["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir"];
        let paths = answer_of(forget_repository(&mut Command::new("git")).arg("-C").arg(folder).args(ask));
        let paths = paths.with_context(|| {
            let shown = std::path::absolute(folder).unwrap_or(folder.into());
            format!("{} is not in a git repository; go there, or name it with --repo", shown.display())
        })?;

        let [root, git_dir, common_dir] = Vec::from_iter(paths.lines())[..] else {
            bail!("git did not say where the repository is");
        };
        Ok(Repository {
            root: root.into(),
            git_dir: git_dir.into(),
            common_dir: common_dir.into(),
            objects: cache_folder()?.join("objects"),
            alternates: vec![Path::new(common_dir).join("objects")],
            is_deepened: Cell::new(false),
        })
    }

    /// Where its tests are kept, out of the work tree's way.
    pub fn runs_folder(&self) -> PathBuf {
        self.common_dir.join("assay")
    }

    pub(super) fn git(&self, args: &[&str]) -> Result<Command> {
        std::fs::create_dir_all(&self.objects).with_context(|| format!("cannot create {}", self.objects.display()))?;
        let mut command = Command::new("git");
        forget_repository(&mut command).arg("-C").arg(&self.root);
        command.args(["-c", "core.splitIndex=false", "-c", "core.fsmonitor=false"]);

        // The quotes keep a separator in a path from parting it in two.
        let mut alternates = Vec::new();
        for store in &self.alternates {
            alternates.push(format!("\"{}\"", store.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\"")));
        }
        command.env("GIT_OBJECT_DIRECTORY", &self.objects);
        command.env("GIT_ALTERNATE_OBJECT_DIRECTORIES", alternates.join(if cfg!(windows) { ";" } else { ":" }));
        if self.is_deepened.get() {
            command.env("GIT_SHALLOW_FILE", self.objects.join("no-shallow-commits"));
        }

        // With a fixed author and time, equal contents make equal commits.
        for role in ["AUTHOR", "COMMITTER"] {
            for (field, value) in [("NAME", "assay"), ("EMAIL", "assay@localhost"), ("DATE", "2000-01-01T00:00:00Z")] {
                command.env(format!("GIT_{role}_{field}"), value);
            }
        }
        command.args(args);
        Ok(command)
    }

    pub(super) fn ask(&self, args: &[&str]) -> Result<String> {
        answer_of(&mut self.git(args)?)
    }

    pub(super) fn commit_of(&self, name: &str) -> Option<String> {
        self.ask(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")]).ok()
    }

    pub(super) fn commit_on(&self, parents: &[&str], tree: &str) -> Result<String> {
        let mut args = vec!["commit-tree", "--no-gpg-sign", "-m", "Made for a test", tree];
        for parent in parents {
            args.extend(["-p", parent]);
        }
        self.ask(&args)
    }

    /// The full names of the refs under a prefix, such as `refs/heads`.
    pub(super) fn refs(&self, prefix: &str) -> Result<Vec<String>> {
        Ok(self.ask(&["for-each-ref", "--format=%(refname)", prefix])?.lines().map(String::from).collect())
    }

    /// The branches of this name that remotes have, with `origin`'s first.
    pub(super) fn remote_branches(&self, name: &str) -> Result<Vec<String>> {
        let mut remotes = Vec::from_iter(self.ask(&["remote"])?.lines().map(String::from));
        remotes.retain(|remote| remote != "origin");
        remotes.insert(0, "origin".into());

        let known = self.refs("refs/remotes")?;
        let branches = remotes.iter().map(|remote| format!("refs/remotes/{remote}/{name}"));
        Ok(branches.filter(|branch| known.contains(branch)).collect())
    }

    /// What git knows a revision by. A branch that only a remote has is found, as `git switch` finds it.
    fn find(&self, name: &str) -> Result<String> {
        let mut meanings = vec![format!("refs/heads/{name}"), format!("refs/tags/{name}")];
        if self.commit_of(name).is_some() {
            meanings.retain(|meaning| self.commit_of(meaning).is_some());
        } else {
            meanings = self.remote_branches(name)?;
            if meanings.is_empty() {
                let branches =
                    self.ask(&["for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes"])?;
                let hint = if self.is_shallow() { "; the clone is shallow, so it may have to be fetched" } else { "" };
                bail!("{}: {}{hint}", self.root.display(), text::unknown("revision", name, branches.lines()));
            }
        }

        let Some(first) = meanings.first() else { return Ok(name.into()) };
        ensure!(
            meanings.iter().all(|other| self.commit_of(other) == self.commit_of(first)),
            "'{name}' could mean {}, which differ; give one of those names",
            meanings.join(" or ")
        );
        Ok(first.clone())
    }

    /// The commit of a revision. `.` is a snapshot of the work tree without what git ignores.
    pub fn resolve(&self, name: &str) -> Result<String> {
        if name == WORK_TREE {
            return self.snapshot();
        }
        self.commit_of(&self.find(name)?).with_context(|| format!("'{name}' is not a commit"))
    }

    /// Whether a revision is given as a branch, and not as a tag or a commit.
    pub(super) fn is_branch(&self, name: &str) -> Result<bool> {
        let name = if name == WORK_TREE { "HEAD".into() } else { self.find(name)? };
        let full = self.ask(&["rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", &name])?;
        Ok(full.starts_with("refs/heads/") || full.starts_with("refs/remotes/"))
    }

    pub fn tree(&self, commit: &str) -> Result<String> {
        self.ask(&["rev-parse", "--verify", "--end-of-options", &format!("{commit}^{{tree}}")])
    }

    pub fn message(&self, commit: &str) -> Result<String> {
        self.ask(&["log", "-1", "--no-show-signature", "--format=%B", "--end-of-options", commit])
    }

    /// Whether a text file of a revision has a word in it.
    pub fn mentions(&self, revision: &str, word: &str) -> bool {
        self.ask(&["grep", "-I", "--quiet", "--word-regexp", "--fixed-strings", "-e", word, revision, "--", ":!*.md"])
            .is_ok()
    }

    /// The commits that lead from one to a later one by first parents, with both, and the first line of each one's message.
    pub fn line_of_commits(&self, first: &str, last: &str) -> Result<Vec<(String, String)>> {
        let log = |range: &[&str]| self.ask(&[&["log", "--no-show-signature", "--format=%H %s"], range].concat());
        let lines =
            [log(&["-1", first])?, log(&["--first-parent", "--reverse", &format!("{first}..{last}")])?].join("\n");
        let commit = |line: &str| {
            line.split_once(' ')
                .map_or((line.into(), String::new()), |(hash, subject)| (hash.into(), text::one_line(subject)))
        };
        Ok(lines.lines().map(commit).collect())
    }

    /// The parents that a commit names. A shallow clone hides them from git's other commands.
    pub(super) fn parents(&self, commit: &str) -> Vec<String> {
        let object = self.ask(&["cat-file", "commit", commit]).unwrap_or_default();
        let header = object.lines().take_while(|line| !line.is_empty());
        header.filter_map(|line| line.strip_prefix("parent ")).map(String::from).collect()
    }

    pub fn contains(&self, commit: &str, ancestor: &str) -> bool {
        self.ask(&["merge-base", "--is-ancestor", "--end-of-options", ancestor, commit]).is_ok()
            || self.parents(commit).iter().any(|parent| parent == ancestor)
    }

    pub(super) fn merge_base(&self, a: &str, b: &str) -> Option<String> {
        self.ask(&["merge-base", "--end-of-options", a, b]).ok()
    }

    /// Whether two revisions have commits in common that the base lacks, as when one is built on the other.
    pub fn share_work(&self, base: &str, a: &str, b: &str) -> bool {
        self.merge_base(a, b).is_some_and(|common| !self.contains(base, &common))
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
    pub fn merged(&self, base: &str, revisions: &[String]) -> Result<Option<String>> {
        let mut tree = self.tree(base)?;
        for revision in revisions {
            self.connect(base, revision)?;
            let needs_merge = !self.contains(base, revision) && !self.contains(revision, base);
            let alone = if needs_merge { self.merge(base, revision)? } else { Some(self.tree(revision)?) };
            let Some(alone) = alone else { return Ok(None) };

            let both = self.merge(&self.commit_on(&[base], &tree)?, &self.commit_on(&[base], &alone)?)?;
            let Some(both) = both else { return Ok(None) };
            tree = both;
        }
        Ok(Some(tree))
    }
}
