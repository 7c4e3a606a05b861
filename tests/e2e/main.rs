//! End-to-end tests, through the real binaries and against real peers.

mod analysis;
mod atlas;
mod books;
#[cfg(unix)]
mod data;
mod drop_in;
mod experiments;
mod fairy;
mod faults;
mod features;
mod field;
mod fixtures;
#[cfg(unix)]
mod hosts;
mod invent;
mod learn;
mod learning;
#[cfg(unix)]
mod manual;
mod ordo;
#[path = "../support/outside.rs"]
mod outside;
mod patches;
mod peers;
mod plans;
mod players;
#[cfg(unix)]
mod repository;
mod sandbox;
mod setup;
#[cfg(unix)]
mod sides;
#[cfg(unix)]
#[path = "../support/sshd.rs"]
mod sshd;
mod studies;
mod terminal;
mod tournaments;
mod tuning;
mod uci;
mod web;
mod xboard;
