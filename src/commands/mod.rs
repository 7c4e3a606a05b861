//! The subcommands, a module each.

mod datagen;
pub(crate) mod engine;
mod tune;

/// A laboratory for chess and its variants: which parts of an engine win games, by how much, and which work together
#[derive(clap::Parser)]
#[command(name = "assay", version)]
pub(crate) enum Command {
    Engine(engine::Args),
    Datagen(datagen::Args),
    Tune(tune::Args),
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        match self {
            Command::Engine(args) => engine::run(args),
            Command::Datagen(args) => datagen::run(args),
            Command::Tune(args) => tune::run(args),
        }
    }
}
