//! `assay tune`.

use std::path::PathBuf;

use anyhow::Result;
use assay_common::files;
use assay_common::files::Output;
use assay_engine::{Chances, Selection, Weights};
use assay_rules::Role;
use assay_train::{Data, Tuning};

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
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let data = Data::open(&args.data, assay_train::Labels::mixed(args.score_weight))?;
    let defined = args.feature_file.definitions(Some(data.variant()))?;
    let Selection { built_in: features, defined } = Selection::parse(&args.features, &defined)?;
    let is_tuned = || {
        Weights::load(&args.out).is_ok_and(|old| {
            old.network().is_none() && files::read_file(&args.out).is_ok_and(|text| text == old.to_toml())
        })
    };
    let _lock = data.lock_output(&args.out, &[], args.feature_file.path())?;
    let output = Output::claim(&args.out, "tuned weights", is_tuned)?;
    let tuned = Tuning { features, defined, values_of: None, epochs: args.epochs, seed: args.seed }.run(&data, note)?;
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
        let width = pieces.clone().map(|piece| piece.noun().len()).fold(8, usize::max);
        say("Piece values in centipawns, apart from what the other features give a piece:")?;
        say(format_args!("  {:width$}middlegame  endgame", ""))?;

        for piece in pieces {
            let [middlegame, endgame] = tuned.weights.parameters()[Weights::piece_parameter(piece.kind)];
            say(format_args!("  {:width$}{middlegame:10.0}{endgame:9.0}", piece.noun()))?;
        }
    }

    if let Some(Chances { even_win, scale }) = data.chances()? {
        say(format_args!(
            "In these games half are won at a score of {even_win:.0} centipawns, and the odds grow by e with every {scale:.0}"
        ))?;
    }
    Ok(say(format_args!("Wrote {}", args.out.display()))?)
}
