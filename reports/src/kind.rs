//! The kinds of run that have a folder, each known by its file of settings.

use std::path::Path;

use assay_harness::lab::{Book, PatchTest, Study, Tuning};
use assay_harness::{Experiment, Tournament};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Experiment,
    Tournament,
    Campaign,
    PatchTest,
    Tuning,
    Study,
    Book,
}

/// What sets a kind of run apart.
#[derive(Clone, Copy)]
pub struct Traits {
    kind: Kind,
    pub noun: &'static str,
    /// The name of its settings.
    pub settings: &'static str,
    /// The subcommand that goes on from those settings, and the key that extends the run when it rises.
    pub resumption: Option<[&'static str; 2]>,
}

const fn traits(kind: Kind, noun: &'static str, settings: &'static str, resumption: [&'static str; 2]) -> Traits {
    Traits { kind, noun, settings, resumption: Some(resumption) }
}

const KINDS: [Traits; 7] = [
    traits(Kind::Experiment, "experiment", Experiment::CONFIG, ["run", "games"]),
    traits(Kind::Tournament, "tournament", Tournament::CONFIG, ["tournament", "rounds"]),
    Traits { kind: Kind::Campaign, noun: "campaign", settings: assay_setup::SETTINGS, resumption: None },
    traits(Kind::PatchTest, "patch test", PatchTest::CONFIG, ["test", "max_games"]),
    traits(Kind::Tuning, "tuning", Tuning::CONFIG, ["optimize", "games"]),
    traits(Kind::Study, "study", Study::CONFIG, ["variants study", "games"]),
    traits(Kind::Book, "book", Book::CONFIG, ["book", "positions"]),
];

impl Kind {
    /// The kind of run in a folder, and the name of its settings. A folder of games or reports alone has none.
    pub fn of(folder: &Path) -> Option<(Kind, &'static str)> {
        KINDS.iter().find(|traits| folder.join(traits.settings).is_file()).map(|traits| (traits.kind, traits.settings))
    }

    /// The kind whose settings have this name.
    pub fn with_settings(name: &str) -> Option<Kind> {
        KINDS.iter().find(|traits| traits.settings == name).map(|traits| traits.kind)
    }

    pub fn traits(self) -> Traits {
        KINDS.into_iter().find(|traits| traits.kind == self).expect("every kind is listed")
    }
}
