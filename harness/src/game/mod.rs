//! The terms of one game: its opening, its clocks, and the ways in which it ends.

pub mod adjudication;
pub mod clock;
pub mod openings;
pub mod scrutiny;
pub mod search_info;
pub mod verdict;
