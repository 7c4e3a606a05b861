//! The uncommitted work as a commit: what `git stash` would keep, with the new files.

use std::fs::File;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use assay_common::files;

use super::git::{Repository, answer_of, cache_folder};

/// The mode of a submodule in an index or a tree.
pub(super) const GITLINK: &str = "160000";

/// A copy of a repository's index. It knows the files that were added by force, and those that a sparse checkout
/// leaves out.
struct Index<'a> {
    repository: &'a Repository,
    folder: tempfile::TempDir,
}

impl Index<'_> {
    fn copy_of(repository: &Repository) -> Result<Index<'_>> {
        let index = Index { repository, folder: tempfile::tempdir()? };
        let original = repository.git_dir.join("index");
        if original.exists() {
            // By the index's own time, git tells which files may have changed as it was written.
            std::fs::copy(&original, index.path())?;
            File::options().write(true).open(index.path())?.set_modified(original.metadata()?.modified()?)?;
        } else {
            index.ask(&["read-tree", "HEAD"])?;
        }
        Ok(index)
    }

    fn path(&self) -> PathBuf {
        self.folder.path().join("index")
    }

    fn ask(&self, args: &[&str]) -> Result<String> {
        answer_of(self.repository.git(args)?.env("GIT_INDEX_FILE", self.path()))
    }

    /// Adds the untracked files, but for other repositories and what assay has written.
    fn add_new_files(&self) -> Result<()> {
        let root = &self.repository.root;
        let usual_runs = self.ask(&["ls-files", "runs"])?.is_empty().then(|| root.join("runs"));
        let ours = [Some(cache_folder()?), usual_runs].into_iter().flatten();
        let ours = Vec::from_iter(ours.filter_map(|folder| folder.canonicalize().ok()).filter(|folder| folder != root));

        let mut pathspecs = String::new();
        for name in self.ask(&["ls-files", "-z", "--others", "--exclude-standard"])?.split_terminator('\0') {
            let path = root.join(name);
            let is_ours = ours.iter().any(|folder| path.starts_with(folder)) || files::is_result(&path);
            if !name.ends_with('/') && !is_ours {
                pathspecs += &format!(":(literal){name}\0");
            }
        }

        if !pathspecs.is_empty() {
            let list = self.folder.path().join("new-files");
            std::fs::write(&list, pathspecs)?;
            self.ask(&["add", "--sparse", "--pathspec-file-nul", &format!("--pathspec-from-file={}", list.display())])?;
        }
        Ok(())
    }

    /// Points each submodule that is checked out at a snapshot of its own.
    fn add_submodules(&self) -> Result<()> {
        for entry in self.ask(&["ls-files", "-z", "--stage"])?.split_terminator('\0') {
            let Some((_, name)) = entry.split_once('\t').filter(|_| entry.starts_with(GITLINK)) else { continue };
            let folder = self.repository.root.join(name);
            if folder.join(".git").exists() {
                let commit = Repository::open(&folder)?.snapshot()?;
                self.ask(&["update-index", "--cacheinfo", GITLINK, &commit, name])?;
            }
        }
        Ok(())
    }
}

impl Repository {
    /// The work tree as a commit on `HEAD`, or `HEAD` itself if nothing has changed.
    pub(super) fn snapshot(&self) -> Result<String> {
        let head = self.commit_of("HEAD").context("the repository has no commit yet")?;
        let index = Index::copy_of(self)?;
        let conflicts = index.ask(&["ls-files", "--unmerged"])?;
        ensure!(conflicts.is_empty(), "{} has conflicts that are not resolved yet", self.root.display());

        index.ask(&["add", "--update", "--sparse"])?;
        index.add_new_files()?;
        index.add_submodules()?;
        let tree = index.ask(&["write-tree"])?;

        match self.commit_of("MERGE_HEAD") {
            Some(merging) => self.commit_on(&[&head, &merging], &tree),
            None if tree == self.tree(&head)? => Ok(head),
            None => self.commit_on(&[&head], &tree),
        }
    }
}
