//! Text as people really save and type it.

use std::borrow::Cow;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use unicode_normalization::{UnicodeNormalization, is_nfc};

/// The largest config, book or weights file.
const MAX_FILE_BYTES: u64 = 16 << 20;
const EXCERPT_CHARS: usize = 120;

/// Reads bytes as UTF-8, or as Windows-1252 (which covers Latin-1) if they aren't, with accents composed.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match std::str::from_utf8(bytes) {
        Ok(text) if text.is_ascii() || is_nfc(text) => Cow::Borrowed(text),
        Ok(text) => Cow::Owned(text.nfc().collect()),
        Err(_) => encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0,
    }
}

/// Turns UTF-16 with a byte order mark into UTF-8, drops a leading mark, and passes anything else through.
pub(crate) fn without_bom<R: Read>(reader: R) -> impl Read {
    encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader)
}

/// Reads a small text file in any usual encoding, with its line ends turned into `\n`.
pub fn read_file(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    without_bom(std::fs::File::open(path)?).take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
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
pub fn stream_file(path: &Path, write: impl FnOnce(&mut BufWriter<std::fs::File>) -> io::Result<()>) -> io::Result<()> {
    let mut draft = path.as_os_str().to_owned();
    draft.push(format!(".{}.tmp", std::process::id()));
    let written = std::fs::File::create(&draft)
        .map(|file| BufWriter::with_capacity(1 << 16, file))
        .and_then(|mut file| write(&mut file).and_then(|()| file.flush()));
    written.and_then(|()| std::fs::rename(&draft, path)).map_err(|error| {
        let _ = std::fs::remove_file(&draft);
        io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
    })
}

/// The number, from 1, of the line that a byte of some text is in.
pub fn line_at(source: &str, offset: usize) -> usize {
    1 + source.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

/// Whether two names are equal but for case, spaces, hyphens and underscores.
pub fn same_name(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|byte| !b" -_\t".contains(byte)).map(|byte| byte.to_ascii_lowercase())
    }
    letters(a).eq(letters(b))
}

/// Someone else's text on one line, with no control characters.
pub fn one_line(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { ' ' } else { c }).collect()
}

/// The start of someone else's text, fit to be quoted in a message.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(EXCERPT_CHARS) {
        Some((cut, _)) => one_line(&text[..cut]) + "...",
        None => one_line(text),
    }
}

/// The message for an unknown name, which suggests the nearest known one.
pub fn unknown<'a>(kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let name = excerpt(name);
    let likeness = |other: &str| {
        let (a, b) = (name.to_lowercase(), other.to_lowercase());
        strsim::jaro_winkler(&a, &b) + strsim::normalized_damerau_levenshtein(&a, &b)
    };
    match known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) => format!("unknown {kind} '{name}'; did you mean '{nearest}'?"),
        None => format!("unknown {kind} '{name}'"),
    }
}

/// A 64-bit FNV-1a hash of bytes that come in pieces. Stored runs are identified by it, so it may never change.
pub struct Fingerprint(u64);

impl Default for Fingerprint {
    fn default() -> Fingerprint {
        Fingerprint(0xcbf2_9ce4_8422_2325)
    }
}

impl Fingerprint {
    /// Takes the next piece.
    pub fn add(&mut self, bytes: &[u8]) -> &mut Fingerprint {
        self.0 = bytes.iter().fold(self.0, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3));
        self
    }

    /// The hash so far.
    pub fn value(&self) -> u64 {
        self.0
    }
}

/// The [`Fingerprint`] of some bytes.
pub fn fingerprint(bytes: &[u8]) -> u64 {
    Fingerprint::default().add(bytes).value()
}
