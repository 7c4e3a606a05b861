//! The hash that stored files are known and checked by.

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
