//! Keeping a second writer out. The system drops a lock with its process, so none is ever stale.

use std::fs::{File, OpenOptions, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::write::cannot_write;

/// [`is_locked`] holds a lock for an instant, so a writer asks a few times before it gives up.
const ATTEMPTS: u32 = 10;
const PAUSE: Duration = Duration::from_millis(10);
const FOLDER_LOCK: &str = ".lock";

#[cfg(not(windows))]
fn try_alone(path: &Path, options: &mut OpenOptions) -> io::Result<Option<File>> {
    let file = options.open(path)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(_)) => try_record_lock(file),
    }
}

/// Some clusters' file systems have no `flock`, and only POSIX's locks.
#[cfg(not(windows))]
fn try_record_lock(file: File) -> io::Result<Option<File>> {
    use rustix::io::Errno;

    match rustix::fs::fcntl_lock(&file, rustix::fs::FlockOperation::NonBlockingLockExclusive) {
        Err(Errno::AGAIN | Errno::ACCESS) => Ok(None),
        // With no locks at all, a run is still safe from its shards, which share no file.
        Ok(()) | Err(_) => Ok(Some(file)),
    }
}

/// A lock would keep readers out too on Windows, so there the file is shared for all but writing.
#[cfg(windows)]
fn try_alone(path: &Path, options: &mut OpenOptions) -> io::Result<Option<File>> {
    const SHARE_READ_AND_DELETE: u32 = 1 | 4;
    const SHARING_VIOLATION: i32 = 32;
    match std::os::windows::fs::OpenOptionsExt::share_mode(options, SHARE_READ_AND_DELETE).open(path) {
        Err(error) if error.raw_os_error() == Some(SHARING_VIOLATION) => Ok(None),
        opened => opened.map(Some),
    }
}

/// Opens a file that others may go on reading. It gives `None` if another writer has opened it in this way.
pub fn open_alone(path: &Path, options: &mut OpenOptions) -> io::Result<Option<File>> {
    for _ in 0..ATTEMPTS {
        if let Some(file) = try_alone(path, options)? {
            return Ok(Some(file));
        }
        std::thread::sleep(PAUSE);
    }
    Ok(None)
}

/// Whether a writer has the file from [`open_alone`].
pub fn is_locked(path: &Path) -> bool {
    if cfg!(windows) {
        return matches!(try_alone(path, File::options().read(true)), Ok(None));
    }

    File::open(path).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// The right to write an output that is replaced whole, and so cannot carry a lock itself.
pub struct Lock {
    path: PathBuf,
    _file: File,
}

impl Lock {
    /// Locks a file, by way of another beside it.
    pub fn of_file(output: &Path) -> io::Result<Lock> {
        Lock::take(output.with_added_extension("lock")).map_err(|error| cannot_write(output, error))
    }

    /// Creates a folder if need be, and locks the reports in it.
    pub fn of_folder(folder: &Path) -> io::Result<Lock> {
        std::fs::create_dir_all(folder).map_err(|error| {
            io::Error::new(error.kind(), format!("cannot create the folder {}: {error}", folder.display()))
        })?;
        Lock::take(folder.join(FOLDER_LOCK)).map_err(|error| cannot_write(folder, error))
    }

    /// Whether some process is writing a folder's reports.
    pub fn is_on_folder(folder: &Path) -> bool {
        is_locked(&folder.join(FOLDER_LOCK))
    }

    fn take(path: PathBuf) -> io::Result<Lock> {
        loop {
            let file = open_alone(&path, File::options().write(true).create(true).truncate(false))?;
            let file = file.ok_or_else(|| io::Error::other("another process is writing it"))?;

            if file.metadata()?.len() > 0 {
                return Err(io::Error::other(format!("{} is in the way of its lock", path.display())));
            }

            // Its last holder may have removed it between our opening and our locking it.
            let ours = same_file::Handle::from_file(file.try_clone()?)?;
            if same_file::Handle::from_path(&path).is_ok_and(|named| named == ours) {
                return Ok(Lock { path, _file: file });
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
    }
}
