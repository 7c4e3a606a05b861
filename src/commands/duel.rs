//! `assay match`: a two-engine tournament of our own agents, with its PGN on standard output.

use anyhow::{Context, Result, anyhow};
use assay_rules::pgn::tags;

use crate::{catalogue, values};

/// Opening plies when there is more than one game, since agents would otherwise repeat themselves.
const OPENING_PLIES: u32 = 6;

/// Play games between two agents and print them as PGN
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  assay match --white material,mobility --black random\n  assay match --variant atomic --white classic --black material --games 100 --swap > games.pgn"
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

pub(crate) fn run(args: Args) -> Result<()> {
    let variant = args.rules.variant()?;
    let engine = catalogue::catalogue()?;
    let values::Limit { depth, nodes, tc } = args.limit;
    let limit = tc
        .map(|tc| format!("tc={tc}"))
        .or(nodes.map(|nodes| format!("nodes={nodes}")))
        .unwrap_or(format!("depth={}", depth.unwrap_or(2)));
    let mut words = vec!["-each".into(), format!("cmd={}", engine.command.0.display()), "arg=engine".into(), limit];
    words.extend([format!("option.Weights={}", args.weights), format!("option.Seed={}", args.seed)]);

    for (flag, agent) in [("--white", &args.white), ("--black", &args.black)] {
        let (name, options) = if agent.eq_ignore_ascii_case("random") {
            ("random".into(), vec![("Random".into(), "true".into())])
        } else {
            let features = catalogue::feature_names(agent, variant).map_err(|error| anyhow!(error)).context(flag)?;
            let options = engine.agent_options(Some(&features), args.search == "plain");
            (tags::agent_name(features.iter().map(String::as_str)), options)
        };

        words.extend(["-engine".into(), format!("name={name}")]);
        words.extend(options.iter().map(|(name, value)| format!("option.{name}={value}")));
    }

    let flags = format!(
        "-games 1 -rounds {} {} -openings format=random plies={} -maxmoves {} -srand {} -concurrency {} -use-affinity -pgnout file=- -event",
        args.games,
        if args.swap { "-repeat" } else { "-noswap" },
        args.opening_plies.unwrap_or(if args.games > 1 { OPENING_PLIES } else { 0 }),
        args.max_plies.div_ceil(2),
        args.seed,
        args.workers,
    );
    words.extend(flags.split(' ').chain(["assay match", "-variant", variant.definition()]).map(String::from));
    super::tournament::play(&words)
}
