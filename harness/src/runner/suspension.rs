//! Noticing that the harness was suspended, as by Ctrl-Z or a batch system. Its deadlines passed meanwhile, through no
//! fault of any engine.

use std::sync::atomic::{AtomicU64, Ordering};

static WAKINGS: AtomicU64 = AtomicU64::new(0);

/// How often the process has been continued since this was first called.
pub(super) fn wakings() -> u64 {
    #[cfg(unix)]
    {
        static LISTEN: std::sync::Once = std::sync::Once::new();
        LISTEN.call_once(|| {
            // SAFETY: the handler only adds to an atomic, which is allowed in a signal.
            let _ =
                unsafe { signal_hook_registry::register(libc::SIGCONT, || _ = WAKINGS.fetch_add(1, Ordering::SeqCst)) };
        });
    }
    WAKINGS.load(Ordering::SeqCst)
}
