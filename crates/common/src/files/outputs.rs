//! The one rule for outputs: assay replaces only what it wrote for the same purpose, and that nobody has changed since.
//!
//! A hidden list beside the outputs says which those are. Lines are only ever added to it, and before their files are
//! written, so it holds after a crash and with several writers.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::write::cannot_write;
use super::{content_hash, write_file};
use crate::text;

/// Each line has, between tabs: the format, `result` or `file`, the purpose, a hash of the contents, and the name.
pub const LEDGER: &str = ".assay-files";
const FORMAT: &str = "1";
/// In place of a hash: a file that grows, or a folder that other programs write into for us.
const ANY_CONTENTS: &str = "-";
/// The files by which a result from before the lists is known. Each starts with its format.
const INDEXES: [&str; 5] = ["results.json", "atlas.json", "compare.json", "gate.json", "pool.json"];
/// The most folders between a result's file and its list.
const MAX_DEPTH: usize = 3;

#[derive(Clone, PartialEq)]
struct Entry {
    /// Whether it is a part of a folder of results, and not a file that the user named.
    is_result: bool,
    purpose: String,
    hash: String,
    name: String,
}

fn read_ledger(folder: &Path) -> Vec<Entry> {
    let text = std::fs::read(folder.join(LEDGER)).unwrap_or_default();
    let mut entries = Vec::new();
    for line in String::from_utf8_lossy(&text).lines() {
        if let [FORMAT, sort, purpose, hash, name] = Vec::from_iter(line.splitn(5, '\t'))[..] {
            entries.push(Entry {
                is_result: sort == "result",
                purpose: purpose.into(),
                hash: hash.into(),
                name: name.into(),
            });
        }
    }
    entries
}

/// A path below a folder as the list has it, on any system.
fn listed_name(name: &Path) -> String {
    text::one_line(&Vec::from_iter(name.iter().map(|part| part.to_string_lossy())).join("/"))
}

fn hash_of(path: &Path) -> io::Result<String> {
    Ok(format!("{:016x}", content_hash(path)?))
}

/// The files in a folder and below it, by their paths from it.
pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter().flatten();
    let files = entries.filter(|entry| !entry.file_type().is_dir());
    files.filter_map(|entry| Some(entry.path().strip_prefix(folder).ok()?.into())).collect()
}

/// Whether a file is a part of some result, as assay wrote it.
pub fn is_result(path: &Path) -> bool {
    for folder in path.ancestors().skip(1).take(MAX_DEPTH) {
        let name = path.strip_prefix(folder).unwrap_or(path);
        for entry in read_ledger(folder).iter().filter(|entry| entry.is_result && name.starts_with(&entry.name)) {
            if entry.hash == ANY_CONTENTS || hash_of(path).is_ok_and(|hash| hash == entry.hash) {
                return true;
            }
        }
    }
    path.ends_with(LEDGER)
}

/// What one command writes into a folder.
pub struct Outputs {
    folder: PathBuf,
    purpose: String,
    is_result: bool,
    /// Whether a file that the list does not name was written before there were lists.
    inherits: bool,
}

impl Outputs {
    /// A folder of results.
    pub fn of_result(folder: &Path, purpose: &str) -> Outputs {
        let ledger = read_ledger(folder);
        let is_earlier_index = |index: &&str| {
            let mut head = Vec::new();
            if folder.join(index).is_file() {
                let _ = File::open(folder.join(index)).and_then(|file| file.take(40).read_to_end(&mut head));
            }
            head.retain(|byte| !byte.is_ascii_whitespace());
            head.starts_with(b"{\"format\":1,") && ledger.iter().all(|entry| entry.name != *index)
        };

        let inherits = INDEXES.iter().any(is_earlier_index);
        Outputs { folder: folder.into(), purpose: purpose.into(), is_result: true, inherits }
    }

    /// Whether the folder has a result from before the lists.
    pub fn is_inherited(&self) -> bool {
        self.inherits
    }

    /// Fails if writing one of these files, or into one of these folders, would replace what is not ours.
    pub fn check(&self, names: &[impl AsRef<Path>]) -> io::Result<()> {
        let ledger = read_ledger(&self.folder);
        for name in names {
            let name = name.as_ref();
            let path = self.folder.join(name);
            if let Some(file) = path.ancestors().skip(1).find(|folder| folder.is_file()) {
                let folder = path.parent().unwrap_or(file).display();
                return Err(io::Error::other(format!(
                    "cannot create the folder {folder}: {} is a file",
                    file.display()
                )));
            }
            self.check_one(&ledger, name).map_err(|problem| cannot_write(&path, problem))?;
        }
        Ok(())
    }

    fn check_one(&self, ledger: &[Entry], name: &Path) -> io::Result<()> {
        const WAY_OUT: &str = "move it away, or choose another name for the output";
        let path = self.folder.join(name);
        let Ok(found) = path.symlink_metadata() else { return Ok(()) };
        let listed = Vec::from_iter(ledger.iter().filter(|entry| entry.name == listed_name(name)));
        if listed.iter().any(|entry| entry.hash == ANY_CONTENTS && entry.purpose == self.purpose) {
            return Ok(());
        } else if !found.is_file() {
            return Err(io::Error::other(format!("it is a folder, a link or a device; {WAY_OUT}")));
        } else if found.len() == 0 || (self.inherits && listed.is_empty()) {
            return Ok(());
        }

        let hash = hash_of(&path)?;
        match listed.iter().rfind(|entry| entry.hash == hash) {
            Some(entry) if entry.purpose == self.purpose => Ok(()),
            Some(entry) => {
                Err(io::Error::other(format!("it belongs to another output ({}); {WAY_OUT}", entry.purpose)))
            }
            None if listed.is_empty() => {
                Err(io::Error::other(format!("it exists, and assay did not write it; {WAY_OUT}")))
            }
            None => Err(io::Error::other(format!("it has been changed since assay wrote it; {WAY_OUT}"))),
        }
    }

    /// Like [`Outputs::check`], before it is known which files will go into a folder. One that has files of ours may
    /// have the user's beside them.
    pub fn check_folder(&self, name: &str) -> io::Result<()> {
        let path = self.folder.join(name);
        if !path.is_dir() {
            return self.check(&[Path::new(name).join("any")]);
        } else if read_ledger(&self.folder).iter().any(|entry| Path::new(&entry.name).starts_with(name)) {
            return Ok(());
        }
        self.check(&Vec::from_iter(files_below(&path).iter().map(|file| Path::new(name).join(file))))
    }

    fn note(&self, files: &[(&Path, String)]) -> io::Result<()> {
        let ledger = read_ledger(&self.folder);
        let sort = if self.is_result { "result" } else { "file" };
        let mut lines = String::new();
        for (name, hash) in files {
            let name = listed_name(name);
            let latest = ledger.iter().rfind(|entry| entry.name == name && entry.hash == *hash);
            if latest.is_none_or(|entry| entry.purpose != self.purpose) {
                lines += &format!("{FORMAT}\t{sort}\t{}\t{hash}\t{name}\n", self.purpose);
            }
        }

        if lines.is_empty() {
            return Ok(());
        }
        let path = self.folder.join(LEDGER);
        let written =
            File::options().append(true).create(true).open(&path).and_then(|mut file| file.write_all(lines.as_bytes()));
        written.map_err(|error| cannot_write(&path, error))
    }

    /// Notes files that grow, and folders that other programs write into, as ours.
    pub fn adopt(&self, names: &[impl AsRef<Path>]) -> io::Result<()> {
        self.note(&Vec::from_iter(names.iter().map(|name| (name.as_ref(), ANY_CONTENTS.to_owned()))))
    }

    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> io::Result<()> {
        let name = name.as_ref();
        self.check(&[name])?;
        self.note(&[(name, format!("{:016x}", xxhash_rust::xxh3::xxh3_64(contents.as_ref())))])?;
        write_file(&self.folder.join(name), contents)
    }

    /// Has `write` fill a scratch folder, and moves its files in: all of them, or none if one would replace what is
    /// not ours. Our files in the folders `renewed` that it did not write are out of date, and go.
    pub fn publish<T, E: From<io::Error>>(
        &self,
        renewed: &[&str],
        write: impl FnOnce(&Path) -> Result<T, E>,
    ) -> Result<T, E> {
        std::fs::create_dir_all(&self.folder).map_err(|error| cannot_write(&self.folder, error))?;
        let draft = tempfile::Builder::new().prefix(".draft-").tempdir_in(&self.folder);
        let draft = draft.map_err(|error| cannot_write(&self.folder, error))?;
        let written = write(draft.path())?;

        let names = files_below(draft.path());
        self.check(&names)?;
        let mut files = Vec::new();
        for name in &names {
            files.push((name.as_path(), hash_of(&draft.path().join(name))?));
        }
        self.note(&files)?;

        for folder in renewed {
            for old in files_below(&self.folder.join(folder)).iter().map(|file| Path::new(folder).join(file)) {
                if !names.contains(&old) && self.check(&[&old]).is_ok() {
                    std::fs::remove_file(self.folder.join(old))?;
                }
            }
        }
        for name in &names {
            let path = self.folder.join(name);
            let moved = std::fs::create_dir_all(path.parent().unwrap_or(&self.folder))
                .and_then(|()| std::fs::rename(draft.path().join(name), &path));
            moved.map_err(|error| cannot_write(&path, error))?;
        }
        Ok(written)
    }
}

/// A file that the user has named as a command's output.
pub struct Output {
    outputs: Outputs,
    name: PathBuf,
}

impl Output {
    /// Fails unless the file may be written. `is_earlier` tells by its contents whether one that no list names was
    /// written for this purpose before there were lists.
    pub fn claim(path: &Path, purpose: &str, is_earlier: impl FnOnce() -> bool) -> io::Result<Output> {
        let name = path.file_name().ok_or_else(|| cannot_write(path, io::Error::other("it names no file")))?;
        let folder = path.parent().unwrap_or(Path::new("")).into();
        let outputs =
            Outputs { folder, purpose: purpose.into(), is_result: false, inherits: path.is_file() && is_earlier() };
        outputs.check(&[name])?;
        Ok(Output { outputs, name: name.into() })
    }

    pub fn write(&self, contents: impl AsRef<[u8]>) -> io::Result<()> {
        std::fs::create_dir_all(&self.outputs.folder).map_err(|error| cannot_write(&self.outputs.folder, error))?;
        self.outputs.write(&self.name, contents)
    }

    /// The same, for contents that need not all be in memory.
    pub fn stream<T, E: From<io::Error>>(&self, write: impl FnOnce(&mut dyn Write) -> Result<T, E>) -> Result<T, E> {
        let Outputs { folder, .. } = &self.outputs;
        let path = folder.join(&self.name);
        let draft = std::fs::create_dir_all(folder)
            .and_then(|()| tempfile::Builder::new().make_in(folder, |name| File::create_new(name)));
        let draft = draft.map_err(|error| cannot_write(&path, error))?;

        let mut writer = io::BufWriter::new(draft.as_file());
        let written = write(&mut writer)?;
        writer.flush().map_err(|error| cannot_write(&path, error))?;
        drop(writer);

        self.outputs.check(&[&self.name])?;
        self.outputs.note(&[(&self.name, hash_of(draft.path())?)])?;
        draft.persist(&path).map_err(|error| cannot_write(&path, error.into()))?;
        Ok(written)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_replaced_only_for_its_purpose_and_while_it_is_unchanged() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.txt");
        let write = |purpose: &str, text: &str| Output::claim(&path, purpose, || false)?.write(text);
        write("book", "first").unwrap();
        write("book", "second").unwrap();
        assert!(write("weights", "third").unwrap_err().to_string().contains("another output (book)"));

        std::fs::write(&path, "edited").unwrap();
        assert!(write("book", "fourth").unwrap_err().to_string().contains("has been changed"));
        assert!(Output::claim(&path, "book", || true).is_err());
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "edited");
        assert!(!is_result(&path));
    }

    #[test]
    fn a_stored_list_still_names_its_files() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(LEDGER), include_str!("../../../../tests/fixtures/assay-files-1")).unwrap();
        std::fs::write(folder.path().join("book.epd"), "abc").unwrap();
        assert!(Output::claim(&folder.path().join("book.epd"), "book", || false).is_ok());
        assert!(is_result(&folder.path().join("slurm/finish.log")));
    }

    #[test]
    fn a_report_is_published_whole_or_not_at_all() {
        let folder = tempfile::tempdir().unwrap();
        let publish = |names: &[&str]| {
            Outputs::of_result(folder.path(), "study").publish(&["values"], |draft| {
                std::fs::create_dir(draft.join("values"))?;
                names.iter().try_for_each(|name| std::fs::write(draft.join(name), "ours"))
            })
        };
        publish(&["report.md", "values/old.ini"]).unwrap();
        std::fs::write(folder.path().join("values/mine.ini"), "mine").unwrap();
        assert!(publish(&["new.md", "values/mine.ini"]).is_err());
        publish(&["report.md"]).unwrap();

        assert_eq!(files_below(folder.path()), [LEDGER, "report.md", "values/mine.ini"].map(PathBuf::from));
        assert!(is_result(&folder.path().join("report.md")) && !is_result(&folder.path().join("values/mine.ini")));
    }
}
