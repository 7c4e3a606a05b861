//! `assay variants endgame`.

use anyhow::Result;
use assay_common::text::counted;
use assay_endgame::{Endgames, Material, Summary};
use assay_rules::Variant;

use crate::output::say;
use crate::values;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  assay variants endgame chess KBNvK\n  assay variants endgame capablanca KAvK --json"
)]
pub(super) struct Args {
    #[command(flatten)]
    rules: values::NamedRules,
    /// The letters of the army that is to move, a v, and those of the other
    #[arg(value_name = "ARMIES")]
    material: String,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
}

/// A share that is not rounded to all or to none.
fn percent(share: f64) -> String {
    match 100.0 * share {
        percent if percent > 0.0 && percent < 0.05 => "under 0.1%".into(),
        percent if (99.95..100.0).contains(&percent) => "over 99.9%".into(),
        percent => format!("{percent:.1}%"),
    }
}

fn in_words(variant: &Variant, summary: &Summary) -> String {
    let [won, drawn, lost] = [summary.won, summary.drawn, summary.lost].map(percent);
    let mut lines = vec![
        format!(
            "{} in {}, with the first army to move: {} legal positions.",
            summary.material,
            variant.name(),
            summary.positions
        ),
        format!("Won: {won}. Drawn: {drawn}. Lost: {lost}."),
    ];

    if let (Some(moves), Some(fen)) = (summary.longest, &summary.longest_fen) {
        lines.push(format!("The longest win takes {}: {fen}", counted(moves.into(), "move")));
        if let Some(limit) = variant.move_limit().filter(|&limit| moves > limit) {
            lines.push(format!("The rule of {limit} moves is left aside, and may draw some of the wins."));
        }
    }
    if variant.punishes_perpetuals() && summary.drawn > 0.0 {
        lines.push(
            "The rules against perpetual checks and chases are left aside, and may decide some of the draws.".into(),
        );
    }
    lines.join("\n")
}

pub(super) fn run(args: Args) -> Result<()> {
    let variant = args.rules.variant()?;
    let summary = Endgames::new(variant)?.solve(&Material::parse(variant, &args.material)?)?;
    Ok(say(if args.json { serde_json::to_string_pretty(&summary)? } else { in_words(variant, &summary) })?)
}
