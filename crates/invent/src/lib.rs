//! Tools for variant designers: a playtest of some rules, and rules written by a language model.

mod author;
mod chat;
mod dialect;
mod playtest;

pub use author::{MAX_SENTENCE_CHARS, Proposal, propose};
pub use chat::Model;
pub use playtest::Playtest;

/// The rule files of `configs/variants`.
pub const EXAMPLES: [&str; 5] = [
    include_str!("../../../configs/variants/atomic-hill.ini"),
    include_str!("../../../configs/variants/check-house.ini"),
    include_str!("../../../configs/variants/pawn-race.ini"),
    include_str!("../../../configs/variants/queen-hunt.ini"),
    include_str!("../../../configs/variants/greedy.ini"),
];
