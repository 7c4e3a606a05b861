//! Players: how an engine is started, spoken to, checked, and known again.

pub(crate) mod compliance;
pub(crate) mod identity;
pub(crate) mod inspect;
pub(crate) mod installation;
pub(crate) mod log;
mod process;
pub(crate) mod protocol;
pub(crate) mod spec;
