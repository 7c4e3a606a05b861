//! The terms of one game: its opening, its clocks, and the ways in which it ends.

pub(crate) mod adjudication;
pub(crate) mod clock;
pub(crate) mod openings;
pub(crate) mod peer;
pub(crate) mod scrutiny;
pub(crate) mod thought;
pub(crate) mod verdict;
