//! `assay tune`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use assay_common::files;
use assay_common::files::Output;
use assay_engine::{Chances, Selection, Weights};
use assay_rules::Role;
use assay_train::{Data, Labels, Library, Start, Tuning};

use crate::output::{note, say};

/// Fit assay's feature weights and piece-square tables to data sets, without playing
#[derive(clap::Args)]
#[command(after_help = "Example:\n  assay tune atomic.data --out atomic-weights.toml")]
pub(crate) struct Args {
    /// Data sets of one variant, from `assay datagen`
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// The weights file, for the engine's Weights option
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Take data sets of many variants, and write into the folder --out a first guess for any rules and each variant's weights
    #[arg(long, conflicts_with_all = ["features", "feature_file"])]
    library: bool,
    /// The features to fit; the others weigh nothing
    #[arg(long, value_name = "LIST", default_value = "all", allow_hyphen_values = true)]
    features: String,
    #[command(flatten)]
    feature_file: crate::values::FeatureFile,
    /// Passes over the data
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u32).range(1..))]
    epochs: u32,
    /// The search score's share of each label; the rest is the game's result
    #[arg(long, value_name = "SHARE", default_value_t = 0.25)]
    score_weight: f32,
    /// How much of a score's share passes on to the game's later scores
    #[arg(long, value_name = "SHARE", default_value_t = 0.0)]
    lookahead: f32,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

impl Args {
    fn labels(&self) -> Labels {
        Labels { score_weight: self.score_weight, lookahead: self.lookahead }
    }
}

fn tune_library(args: &Args) -> Result<()> {
    let library = Library::open(&args.data, args.labels())?;
    let mut names = vec!["guess.toml".to_owned()];
    for variant in library.variants() {
        let name = format!("weights/{}.toml", variant.name());
        ensure!(!names.contains(&name), "the data sets have two variants that are called {}", variant.name());
        names.push(name);
    }

    let _lock = files::Lock::of_folder(&args.out)?;
    let outputs = files::Outputs::of_result(&args.out, "library weights");
    outputs.check(&names)?;
    let guess = library.guess()?;
    let tuned = library.tune(&guess, args.epochs, args.seed)?;

    std::fs::create_dir_all(args.out.join("weights"))?;
    outputs.write(&names[0], guess.to_toml())?;
    for (name, tuned) in names[1..].iter().zip(tuned) {
        outputs.write(name, tuned.weights.to_toml())?;
        let [guessed, own] = tuned.losses;
        say(format_args!("{}: validation loss {guessed:.5} guessed, {own:.5} tuned", tuned.weights.variant().name()))?;
    }
    Ok(say(format_args!("Wrote {}", args.out.display()))?)
}

pub(crate) fn run(args: Args) -> Result<()> {
    if args.library {
        return tune_library(&args);
    }

    let data = Data::open(&args.data, args.labels())?;
    let defined = args.feature_file.definitions(Some(data.variant()))?;
    let Selection { built_in: features, defined } = Selection::parse(&args.features, &defined)?;
    let is_tuned = || {
        Weights::load(&args.out).is_ok_and(|old| {
            old.network().is_none() && files::read_file(&args.out).is_ok_and(|text| text == old.to_toml())
        })
    };
    let _lock = data.lock_output(&args.out, &[], args.feature_file.path())?;
    let output = Output::claim(&args.out, "tuned weights", is_tuned)?;
    let tuned =
        Tuning { features, defined, start: Start::Untuned, epochs: args.epochs, seed: args.seed }.run(&data, note)?;
    output.write(tuned.weights.to_toml())?;
    let [before, after] = tuned.losses;
    say(format_args!(
        "{} positions of {}; validation loss {before:.5} untuned, {after:.5} tuned",
        data.training_positions(),
        data.variant().name()
    ))?;
    if features.has_material() {
        let variant = data.variant();
        let pieces =
            variant.pieces().filter(|piece| piece.value != 0 && (piece.like != Role::Pawn || variant.has_pawns()));
        let width = pieces.clone().map(|piece| piece.noun.len()).fold(8, usize::max);
        say("Piece values in centipawns, apart from what the other features give a piece:")?;
        say(format_args!("  {:width$}middlegame  endgame", ""))?;

        for piece in pieces {
            let [middlegame, endgame] = tuned.weights.parameters()[Weights::piece_parameter(piece.kind)];
            say(format_args!("  {:width$}{middlegame:10.0}{endgame:9.0}", piece.noun))?;
        }
    }

    if let Some(Chances { even_win, scale }) = data.chances()? {
        say(format_args!(
            "In these games half are won at a score of {even_win:.0} centipawns, and the odds grow by e with every {scale:.0}"
        ))?;
    }
    Ok(say(format_args!("Wrote {}", args.out.display()))?)
}
