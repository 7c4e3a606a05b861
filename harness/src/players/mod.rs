//! Players: how an engine is started, spoken to, checked, and known again.

pub mod compliance;
pub mod identity;
pub mod inspect;
pub mod installation;
pub mod log;
mod process;
pub mod protocol;
pub mod spec;
