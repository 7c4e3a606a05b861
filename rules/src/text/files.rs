//! Reading files however they were saved, and writing them so that nothing is lost.

use std::fs::{File, OpenOptions};
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use super::decode;

/// The largest config, book or weights file.
const MAX_FILE_BYTES: u64 = 16 << 20;

/// Turns UTF-16 with a byte order mark into UTF-8, drops a leading mark, and passes anything else through.
pub(crate) fn without_bom<R: Read>(reader: R) -> impl Read {
    encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader)
}

/// Reads a small text file in any usual encoding, with its line ends turned into `\n`.
pub fn read_file(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    without_bom(File::open(path)?).take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("it is larger than {} MB", MAX_FILE_BYTES >> 20)));
    }
    // Not `decode`: composing accents would change the paths that a config names.
    let text = String::from_utf8(bytes).unwrap_or_else(|error| decode(error.as_bytes()).into_owned());
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Writes a file so that a crash or a full disk leaves either all of it or what was there before.
pub fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> io::Result<()> {
    stream_file(path, |file| file.write_all(contents.as_ref()))
}

/// Like [`write_file`], for contents that need not all be in memory.
pub fn stream_file(path: &Path, write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> io::Result<()> {
    let mut draft = path.as_os_str().to_owned();
    draft.push(format!(".{}.tmp", std::process::id()));
    let written = File::create(&draft)
        .map(|file| BufWriter::with_capacity(1 << 16, file))
        .and_then(|mut file| write(&mut file).and_then(|()| file.flush()));
    written.and_then(|()| std::fs::rename(&draft, path)).map_err(|error| {
        let _ = std::fs::remove_file(&draft);
        io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
    })
}

/// Opens a file that others may go on reading. It gives `None` if another writer has opened it in this way.
#[cfg(not(windows))]
pub fn open_alone(path: &Path, options: &mut OpenOptions) -> io::Result<Option<File>> {
    let file = options.open(path)?;
    // A file system without locks, as some clusters have, is no reason to refuse.
    Ok((!matches!(file.try_lock(), Err(std::fs::TryLockError::WouldBlock))).then_some(file))
}

/// A lock would keep readers out too on Windows, so there the file is shared for all but writing.
#[cfg(windows)]
pub fn open_alone(path: &Path, options: &mut OpenOptions) -> io::Result<Option<File>> {
    const SHARE_READ_AND_DELETE: u32 = 1 | 4;
    const SHARING_VIOLATION: i32 = 32;
    match std::os::windows::fs::OpenOptionsExt::share_mode(options, SHARE_READ_AND_DELETE).open(path) {
        Err(error) if error.raw_os_error() == Some(SHARING_VIOLATION) => Ok(None),
        opened => opened.map(Some),
    }
}
