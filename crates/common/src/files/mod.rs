//! Reading files however they were saved, and writing them so that nothing is lost.

mod fingerprint;
mod lock;
mod outputs;
mod read;
mod stream;
mod write;

pub use fingerprint::{Fingerprint, content_hash, fingerprint};
pub use lock::{Lock, is_locked, open_alone};
pub use outputs::{LEDGER, Output, Outputs, files_below, is_result};
pub use read::read_file;
pub use stream::open;
pub use write::{check_apart, check_appendable, create_file, open_to_append, stream_file, write_file};
