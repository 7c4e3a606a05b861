//! Plays games between engine processes and records them as PGN.
//!
//! A [`plan`] says which games come next. The one [`runner`] has [`players`] play them, and keeps them in a [`record`].
//! A module uses only those that stand above it here.

pub mod guard;
mod stop;

pub mod game;

pub mod players;

pub mod settings;

pub mod builds;

pub mod plan;

pub mod record;

pub mod runner;

pub use stop::Stop;
