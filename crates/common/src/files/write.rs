//! Writing files whole or not at all, and never over an input.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// Endings that promise a format to which lines of text cannot be added.
const ARCHIVE_EXTENSIONS: [&str; 7] = ["gz", "zst", "zstd", "bz2", "xz", "zip", "7z"];

pub(crate) fn cannot_write(path: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
}

/// A file beside `path` with all of its contents, which is removed unless it is given a name.
fn draft(path: &Path, write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new(""));
    // The crate's own way of opening it would keep it from other users.
    let draft = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;

    let mut writer = BufWriter::with_capacity(1 << 16, draft.as_file());
    write(&mut writer)?;
    writer.flush()?;
    drop(writer);
    Ok(draft)
}

/// Writes a file so that a crash or a full disk leaves either all of it or what was there before.
pub fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> io::Result<()> {
    stream_file(path, |file| file.write_all(contents.as_ref()))
}

/// Like [`write_file`], for contents that need not all be in memory.
pub fn stream_file(path: &Path, write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> io::Result<()> {
    let written = draft(path, write).and_then(|draft| Ok(draft.persist(path)?));
    written.map(drop).map_err(|error| cannot_write(path, error))
}

/// Like [`write_file`], but fails with `AlreadyExists` in place of replacing a file.
pub fn create_file(path: &Path, contents: impl AsRef<[u8]>) -> io::Result<()> {
    let draft = draft(path, |file| file.write_all(contents.as_ref()));
    let written = draft.and_then(|draft| Ok(draft.persist_noclobber(path)?));
    written.map(drop).map_err(|error| cannot_write(path, error))
}

/// Fails if one of the `outputs` is one of the `inputs`, or another of the outputs, under any name.
pub fn check_apart(outputs: &[&Path], inputs: &[&Path]) -> io::Result<()> {
    let is_same = |a: &Path, b: &Path| match [a, b].map(Path::metadata) {
        [Ok(first), Ok(second)] => {
            first.is_file() && second.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
        }
        _ => std::path::absolute(a).is_ok_and(|a| std::path::absolute(b).is_ok_and(|b| a == b)),
    };

    for (index, &output) in outputs.iter().enumerate() {
        let problem = if inputs.iter().any(|input| is_same(output, input)) {
            "it is an input of this command; choose another name"
        } else if outputs[..index].iter().any(|other| is_same(output, other)) {
            "it is named for two outputs"
        } else {
            continue;
        };
        return Err(cannot_write(output, io::Error::other(problem)));
    }
    Ok(())
}

/// Fails if adding lines of text would damage a file: an archive, UTF-16, or anything else that is not plain text.
pub fn check_appendable(path: &Path) -> io::Result<()> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let mut head = Vec::new();
    if path.is_file() {
        File::open(path)?.take(256).read_to_end(&mut head)?;
    }

    // A power cut can leave zeros at the end of a text file.
    let end = head.iter().rposition(|&byte| byte != 0).unwrap_or(0);
    if ARCHIVE_EXTENSIONS.contains(&extension.as_str()) || head[..end].contains(&0) {
        let problem = "only plain text in UTF-8 is written, which would damage a compressed, binary or UTF-16 file; \
                       choose another name";
        return Err(cannot_write(path, io::Error::other(problem)));
    }
    Ok(())
}

/// Opens a text file, for this process alone, to add lines to it. With `empties` its old lines go first.
pub fn open_to_append(path: &Path, empties: bool) -> io::Result<File> {
    check_appendable(path)?;
    let open = || {
        let mut options = File::options();
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return options.append(true).open(path);
        }

        // Windows lets a file that is opened to append be neither cut nor opened again.
        let file = super::open_alone(path, options.write(true).append(!cfg!(windows)).create(true).truncate(false))?;
        let mut file = file.ok_or_else(|| io::Error::other("another process is writing it"))?;
        if empties {
            file.set_len(0)?;
        }
        file.seek(SeekFrom::End(0))?;
        Ok(file)
    };
    open().map_err(|error| cannot_write(path, error))
}
