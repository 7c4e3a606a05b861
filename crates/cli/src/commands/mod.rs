//! The subcommands.

pub(crate) mod analyze;
mod annotate;
mod atlas;
mod book;
mod compare;
mod completions;
mod compliance;
mod datagen;
mod discover;
mod duel;
mod endgame;
mod errand;
mod features;
mod guide;
mod help;
mod history;
mod init;
mod learn;
pub(crate) mod links;
mod optimize;
mod ordo;
mod play;
mod run;
mod serve;
mod session;
mod setup;
mod study;
mod submit;
mod test;
mod tournament;
mod train;
mod tune;
mod variants;

/// The headings of the help, each with the first of its commands. Those follow in the order of [`Command`].
const JOBS: [(&str, &str); 5] = [
    ("Make your engine stronger", "test"),
    ("Understand a variant", "variants"),
    ("Rate an archive", "analyze"),
    ("Teach assay's own engine", "learn"),
    ("Play, and the rest", "serve"),
];

/// A laboratory for chess and its variants: which parts of an engine win games, by how much, and which work together
#[derive(clap::Parser)]
#[command(name = "assay", version, after_help = "Example:\n  assay run --variant atomic")]
pub(crate) enum Command {
    Test(test::Args),
    Optimize(optimize::Args),
    Run(run::Args),
    Tournament(tournament::Args),
    History(history::Args),
    Init(init::Args),
    Links(links::Args),

    Variants(variants::Args),
    Discover(discover::Args),
    Book(book::Args),
    Atlas(atlas::Args),
    Features(features::Args),
    #[command(subcommand)]
    Setup(setup::Command),

    #[command(alias = "analyse")]
    Analyze(analyze::Args),
    Ordo(assay_dropin::ordo::Args),
    Compare(compare::Args),
    Annotate(annotate::Args),

    Learn(learn::Args),
    Datagen(datagen::Args),
    Tune(tune::Args),
    Train(train::Args),

    Serve(serve::Args),
    Play(play::Args),
    Match(duel::Args),
    Engine(assay_engine::Args),
    Submit(submit::Args),
    Completions(completions::Args),
    #[command(hide = true)]
    Errand(errand::Args),
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        match self {
            Command::Init(args) => init::run(args),
            Command::Atlas(args) => atlas::run(args),
            Command::Completions(args) => completions::run(args),
            Command::Errand(args) => errand::run(args),
            Command::Run(args) => run::run(args),
            Command::Test(args) => test::run(args),
            Command::Optimize(args) => optimize::run(args),
            Command::History(args) => history::run(args),
            Command::Match(args) => duel::run(args),
            Command::Tournament(args) => tournament::run(args),
            Command::Links(args) => links::run(args),
            Command::Ordo(args) => ordo::run(&args),
            Command::Analyze(args) => analyze::run(args),
            Command::Annotate(args) => annotate::run(args),
            Command::Compare(args) => compare::run(args),
            Command::Submit(args) => submit::run(args),
            Command::Features(args) => features::run(args),
            Command::Variants(args) => variants::run(args),
            Command::Discover(args) => discover::run(args),
            Command::Book(args) => book::run(args),
            Command::Play(args) => play::run(args),
            Command::Engine(args) => Ok(args.run()?),
            Command::Learn(args) => learn::run(args),
            Command::Datagen(args) => datagen::run(args),
            Command::Tune(args) => tune::run(args),
            Command::Train(args) => train::run(args),
            Command::Setup(command) => setup::run(command),
            Command::Serve(args) => serve::run(args),
        }
    }
}
