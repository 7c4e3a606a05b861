//! `assay match`: games between two of our own agents, with their PGN on standard output.

use anyhow::{Context, Result, ensure};
use assay_harness::plan::RunEvent;
use assay_pgn::tags;
use assay_rules::Variant;
use serde_json::{Map, Value, json};

use super::session;
use crate::interrupt::Interrupted;
use crate::output::note;
use crate::{catalogue, values};

/// Opening plies when there is more than one game, since agents would otherwise repeat themselves.
const OPENING_PLIES: u32 = 6;

/// Play games between two agents and print them as PGN
#[derive(clap::Args)]
#[command(
    after_help = "Without a limit, each move is searched to depth 2.\n\nExamples:\n  assay match --white material,mobility --black random\n  assay match --variant atomic --white classic --black material --games 100 --swap > games.pgn"
)]
pub(crate) struct Args {
    /// A comma list of features, or `random`
    #[arg(long, value_name = "AGENT")]
    white: String,
    /// A comma list of features, or `random`
    #[arg(long, value_name = "AGENT")]
    black: String,
    #[command(flatten)]
    rules: values::Rules,
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    games: u32,
    /// Play each opening twice, with colours swapped
    #[arg(long)]
    swap: bool,
    #[command(flatten)]
    limit: values::Limit,
    /// `equal`, `tuned` or a weights file
    #[arg(long, default_value = "equal")]
    weights: String,
    #[arg(long, default_value = "plain", value_parser = ["plain", "full"])]
    search: String,
    /// Random plies before the agents take over [default: 0 for one game, 6 for more]
    #[arg(long, value_name = "N")]
    opening_plies: Option<u32>,
    /// Longer games are cut off as draws, at the next full move
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..))]
    max_plies: u32,
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(..=i64::from(i32::MAX)))]
    seed: u32,
    /// Games at once. With more than one, games are printed as they end
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = values::workers)]
    workers: usize,
}

impl Args {
    /// A tournament's engine for a comma list of features, or for `random`.
    fn player(&self, agent: &str, variant: &'static Variant) -> Result<Value> {
        let engine = catalogue::catalogue()?;
        let mut options: Vec<(String, String)> =
            vec![("Weights".into(), self.weights.clone()), ("Seed".into(), self.seed.to_string())];
        let name = if agent.eq_ignore_ascii_case("random") {
            options.push(("Random".into(), "true".into()));
            "random".into()
        } else {
            let features =
                assay_runs::features::select(agent, variant, &Default::default()).map(|chosen| chosen.names())?;
            options.extend(engine.agent_options(Some(&features), self.search == "plain"));
            tags::agent_name(features.iter().map(String::as_str))
        };

        let values::Limit { depth, nodes, tc } = &self.limit;
        ensure!(*depth != Some(0) && *nodes != Some(0), "--depth and --nodes must be 1 or more");
        let depth = if nodes.is_none() && tc.is_none() { depth.or(Some(2)) } else { None };
        let order = Vec::from_iter(options.iter().map(|option| option.0.clone()));
        let options = Map::from_iter(options.into_iter().map(|(name, value)| (name, value.into())));
        let (cmd, arg) = engine.command;
        Ok(
            json!({ "name": name, "cmd": cmd, "arg": arg, "option": options, "order": order, "depth": depth, "nodes": nodes, "tc": tc }),
        )
    }
}

pub(crate) fn run(args: Args) -> Result<()> {
    let variant = args.rules.variant()?;
    let white = args.player(&args.white, variant).context("--white")?;
    let black = args.player(&args.black, variant).context("--black")?;
    let config = serde_json::from_value(json!({
        "event": "assay match",
        "variant": variant.definition(),
        "engine": [white, black],
        "rounds": args.games,
        "games": 1,
        "repeat": args.swap.then_some(true),
        "noswap": !args.swap,
        "openings": { "format": "random", "plies": args.opening_plies.unwrap_or(if args.games > 1 { OPENING_PLIES } else { 0 }) },
        "srand": args.seed,
        "maxmoves": args.max_plies.div_ceil(2),
        "concurrency": args.workers,
        "use-affinity": true,
        "pgnout": { "file": "-" },
    }))?;

    let mut warn = |event: RunEvent| {
        if let RunEvent::Note(warning) = event {
            note(format_args!("warning: {warning}"));
        }
    };
    let played = assay_dropin::tournament::play(config, &session::sitting()?, &mut std::io::stdout(), &mut warn)?;
    ensure!(played.is_some(), Interrupted("The finished games have been printed."));
    Ok(())
}
