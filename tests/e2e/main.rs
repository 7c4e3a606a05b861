//! End-to-end tests, through the real binaries and against real peers.

mod analysis;
mod experiments;
mod faults;
mod fixtures;
mod learning;
#[path = "../support/outside.rs"]
mod outside;
mod peers;
mod sandbox;
mod terminal;
mod tournaments;
mod uci;
mod xboard;
