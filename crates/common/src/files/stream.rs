//! Opening large text however it is stored.

use std::io::{self, Cursor, Read};
use std::path::Path;

/// The largest zstd window, as a power of two. Archives made with `--long` need more than the default.
#[cfg(feature = "archives")]
const MAX_ZSTD_WINDOW_LOG: u32 = 31;

/// The first bytes of zip, bzip2, xz, 7z, gzip and zstd.
const ARCHIVES: [&[u8]; 6] = [b"PK\x03\x04", b"BZh", b"\xfd7zX", b"7z\xbc\xaf", b"\x1f\x8b", b"\x28\xb5\x2f\xfd"];

type Stream = Box<dyn Read + Send>;

/// The first bytes of a stream, and the whole stream again.
fn peek(mut stream: Stream) -> io::Result<(Vec<u8>, Stream)> {
    let mut head = Vec::new();
    stream.by_ref().take(4).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(stream))))
}

/// The text of a file, or of standard input for `-`. Gzip, zstd and UTF-16 are known by their first bytes.
pub fn open(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    let raw: Stream = if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(std::fs::File::open(path)?) };
    let unpacked: Stream = match peek(raw)? {
        #[cfg(feature = "archives")]
        (head, raw) if head.starts_with(b"\x1f\x8b") => Box::new(flate2::read::MultiGzDecoder::new(raw)),
        // Parallel compressors put a skippable frame first.
        #[cfg(feature = "archives")]
        (head, raw) if matches!(head[..], [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18]) => {
            let mut decoder = zstd::Decoder::new(raw)?;
            decoder.window_log_max(MAX_ZSTD_WINDOW_LOG)?;
            Box::new(decoder)
        }

        (head, _) if ARCHIVES.iter().any(|magic| head.starts_with(magic)) => {
            return Err(io::Error::other("this kind of archive is not read; unpack it first, or pipe it in as -"));
        }
        (_, raw) => raw,
    };

    let (head, text) = peek(unpacked)?;
    Ok(if matches!(head[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
        Box::new(super::read::without_bom(text))
    } else {
        text
    })
}
