//! Small text files.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::text;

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

    Ok(text::decode_verbatim(&bytes).replace("\r\n", "\n").replace('\r', "\n"))
}
