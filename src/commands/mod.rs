//! The subcommands.

pub(crate) mod analyze;
mod datagen;
mod duel;
pub(crate) mod engine;
mod lists;
mod play;
mod run;
mod setup;
mod tournament;
mod train;
mod tune;

/// A laboratory for chess and its variants: which parts of an engine win games, by how much, and which work together
#[derive(clap::Parser)]
#[command(name = "assay", version, after_help = "Example:\n  assay run --variant atomic")]
pub(crate) enum Command {
    Run(run::Args),
    Match(duel::Args),
    Tournament(tournament::Args),
    #[command(alias = "analyse")]
    Analyze(analyze::Args),
    Compare(analyze::CompareArgs),
    Submit(run::SubmitArgs),
    Features(lists::FeaturesArgs),
    Variants(lists::VariantsArgs),
    Play(play::Args),
    Engine(engine::Args),
    Datagen(datagen::Args),
    Tune(tune::Args),
    Train(train::Args),
    #[command(subcommand)]
    Setup(setup::Command),
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        match self {
            Command::Run(args) => run::run(args),
            Command::Match(args) => duel::run(args),
            Command::Tournament(args) => tournament::run(args),
            Command::Analyze(args) => analyze::run(args),
            Command::Compare(args) => analyze::compare(args),
            Command::Submit(args) => run::submit(args),
            Command::Features(args) => lists::features(args),
            Command::Variants(args) => lists::variants(args),
            Command::Play(args) => play::run(args),
            Command::Engine(args) => engine::run(args),
            Command::Datagen(args) => datagen::run(args),
            Command::Tune(args) => tune::run(args),
            Command::Train(args) => train::run(args),
            Command::Setup(command) => setup::run(command),
        }
    }
}
