//! The hashes that stored files are known and checked by.

use std::io;
use std::path::Path;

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

/// The XXH3 hash of a file, which is quick enough for programs and networks. Games store it, so it may never change.
pub fn content_hash(path: &Path) -> io::Result<u64> {
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    io::copy(&mut io::BufReader::with_capacity(1 << 16, std::fs::File::open(path)?), &mut hasher)?;
    Ok(hasher.digest())
}
