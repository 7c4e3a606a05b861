//! `assay features`.

use anyhow::Result;
use assay_engine::{FEATURES, FeatureSet, Selection};
use assay_rules::{Color, Position, Variant};
use assay_runs::features::{self, Shown};

use crate::output::say;
use crate::values;

/// List the evaluation features, or show some of them on a position
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  assay features --variant atomic\n  assay features --feature-file library knight_outposts --fen \"4k3/8/8/3N4/4P3/8/8/4K3 w - - 0 1\""
)]
pub(crate) struct Args {
    /// Features to show, each with its definition and the squares that count
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    #[command(flatten)]
    rules: values::Rules,
    #[command(flatten)]
    feature_file: values::FeatureFile,
    /// The position [default: the start]. Without names, it shows the feature file's features, or else all
    #[arg(long)]
    fen: Option<String>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let given = args.rules.given()?;
    let variant = given.unwrap_or(Variant::standard());
    if args.names.is_empty() && args.fen.is_none() {
        let built_in = given.map_or(FeatureSet::ALL, |variant| FeatureSet::ALL.offered_in(variant));
        return list(&Selection { built_in, defined: args.feature_file.definitions(given)? }, variant);
    }

    let defined = args.feature_file.definitions(Some(variant))?;
    let selection = match args.names.join(",") {
        list if !list.is_empty() => features::select(&list, variant, &defined)?,
        _ if defined.is_empty() => features::select("all", variant, &defined)?,
        _ => Selection { built_in: FeatureSet::NONE, defined },
    };
    let position = args.fen.map_or(Ok(Position::start(variant)), |fen| Position::from_fen(variant, &fen))?;
    Shown::all(&selection, variant).iter().try_for_each(|feature| show(feature, &position))
}

fn list(selection: &Selection, variant: &Variant) -> Result<()> {
    let width = selection.names().iter().map(String::len).fold(18, usize::max);
    for index in selection.built_in.indices() {
        let kind = if FeatureSet::CLASSIC.contains(index) { "classic" } else { "further" };
        say(format_args!("{:width$} {kind}  {}", FEATURES[index].name(), FEATURES[index].description()))?;
    }
    for definition in selection.defined.iter() {
        say(format_args!("{:width$} defined  {}", definition.name(), definition.sentence(variant)))?;
    }
    Ok(())
}

fn show(feature: &Shown, position: &Position) -> Result<()> {
    let rounded = |value: f32| (1000.0 * value).round() / 1000.0 + 0.0;
    say(format_args!("{}: {}", feature.name, feature.sentence))?;
    if let Some(expression) = &feature.expression {
        say(format_args!("= {}", assay_common::text::one_line(expression)))?;
    }

    if let Some(terms) = feature.terms(position) {
        let squares = Color::ALL.map(|color| feature.squares(position, color));
        say(format_args!("\n{}\n", position.marked_diagram(squares[0] | squares[1])))?;
        for (color, squares) in Color::ALL.into_iter().zip(squares) {
            let names = position.variant().shape().squares_of(squares);
            let names: String = names.map(|(file, rank)| format!(" {}{}", char::from(b'a' + file), rank + 1)).collect();
            let counted = if names.is_empty() { names } else { format!(", from{names}") };
            say(format_args!("{}: {}{counted}", color.fold_wb("White", "Black"), rounded(terms[color as usize])))?;
        }
    }

    let raw = feature.for_white(position) * position.turn().fold_wb(1.0, -1.0);
    Ok(say(format_args!("Raw value for the side to move: {}\n", rounded(raw)))?)
}
