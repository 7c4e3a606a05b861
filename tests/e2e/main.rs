//! End-to-end tests, through the real binaries and against real peers.

mod analysis;
mod atlas;
mod books;
mod drop_in;
mod experiments;
mod fairy;
mod faults;
mod features;
mod field;
mod fixtures;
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
#[cfg(unix)]
mod repository;
mod sandbox;
mod setup;
mod studies;
mod terminal;
mod tournaments;
mod tuning;
mod uci;
mod web;
mod xboard;
