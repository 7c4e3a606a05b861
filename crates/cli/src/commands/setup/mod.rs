//! `assay setup`: campaigns, gates and duels of Setup Chess.

mod play;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use assay_harness::plan::Listener;
use assay_harness::runner::Session;
use assay_runs::campaign::{Campaign, Contender, Gate, Payoffs, Side, Venue};

use crate::interrupt::{self, Interrupted};
use crate::output::say;
use crate::progress::Stages;
use crate::{catalogue, values};

/// Setup Chess: solve for the best mix of armies, and test armies and drafters
#[derive(clap::Subcommand)]
#[command(
    after_help = "Example:\n  assay setup duel drafter twelve-bishops\n\nA SIDE is `drafter`, `random`, an army's name, \
    ranks 3, 2 and 1 such as .BB..BP./.BBPBPB./B.BBK.BB, a list such as \"Ka1 Qa2 Qb2\", or a campaign's folder."
)]
pub(crate) enum Command {
    Solve(SolveArgs),
    Gate(GateArgs),
    Duel(DuelArgs),
    Play(play::Args),
}

/// How the games are played.
#[derive(clap::Args)]
#[command(next_help_heading = "Games")]
struct Games {
    /// The UCI engine of the chess phase [default: assay's]
    #[arg(long, value_name = "PROGRAM")]
    engine: Option<PathBuf>,
    /// An option of that engine; may be repeated
    #[arg(long = "option", value_name = "NAME=VALUE", value_parser = values::option)]
    options: Vec<(String, String)>,
    /// Nodes for each move, varied by up to 15%
    #[arg(long, value_name = "N", default_value_t = 5000, value_parser = clap::value_parser!(u64).range(1..=1 << 40))]
    nodes: u64,
    /// Put armies on the board at once, without a draft
    #[arg(long)]
    stamped: bool,
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The folder. The same command resumes it [default: one under runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Play only this share of the games, into a file of its own
    #[arg(long, value_name = "I/N", value_parser = values::shard)]
    shard: Option<(u32, u32)>,
    /// Games at once [default: every core]
    #[arg(long, value_name = "N", value_parser = values::workers)]
    workers: Option<usize>,
    /// Resume although the engine or one of its files has changed, and pool the games
    #[arg(long)]
    accept_changes: bool,
}

fn contender(engine: Option<PathBuf>, options: Vec<(String, String)>, nodes: u64) -> Result<Contender> {
    let command =
        engine.map_or_else(|| Ok(catalogue::catalogue()?.command), |program| anyhow::Ok((program, Vec::new())))?;
    Ok(Contender { command, options, nodes })
}

impl Games {
    fn payoffs(&self) -> Payoffs {
        if self.stamped { Payoffs::Stamped } else { Payoffs::Drafted }
    }

    /// Runs a job to its summary, or says why it is not yet whole.
    fn play(
        self,
        second: Option<Contender>,
        job: impl FnOnce(&Venue, &mut Listener) -> Result<Option<String>>,
    ) -> Result<()> {
        let stop = interrupt::on_signal()?;
        let mut stages = Stages::default();
        let mut session = Session::new(self.workers, &stop);
        session.shard = self.shard;
        session.accepts_changes = self.accept_changes;
        let contenders = [contender(self.engine, self.options, self.nodes)?].into_iter().chain(second).collect();
        let venue = Venue { contenders, out: self.out, session };

        let summary = job(&venue, &mut |event| stages.follow(event));
        drop(stages);
        let summary = summary?;
        ensure!(
            summary.is_some() || !stop.is_requested(),
            Interrupted("The finished games are kept, and the same command resumes.")
        );
        Ok(say(summary.unwrap_or(
            "This shard's games are played as far as they can be planned. Once the other shards' are too, \
            run the shards again for the next stage, or the command without --shard to finish."
                .into(),
        ))?)
    }
}

fn margin(text: &str) -> Result<f64> {
    text.parse().ok().filter(|margin| (0.0..=0.5).contains(margin)).context("expected a number from 0 to 0.5")
}

/// Run a campaign: a pool of armies, their payoff matrix, its equilibrium, and rounds of challengers
#[derive(clap::Args)]
#[command(after_help = "Example:\n  assay setup solve --pin twelve-bishops --rounds 5 --out runs/campaign")]
pub(crate) struct SolveArgs {
    /// The first pool: armies, and the groups archetypes, champions and bots
    #[arg(long, value_name = "ARMY", num_args = 1.., default_values = ["archetypes", "champions", "bots"])]
    pool: Vec<String>,
    /// More armies for it, one on each line of a file, after `NAME:` if it has one
    #[arg(long, value_name = "FILE")]
    armies: Option<PathBuf>,
    /// Also breed answers to these
    #[arg(long, value_name = "ARMY", num_args = 1..)]
    pin: Vec<String>,
    /// Rounds of challengers. More of them extend a campaign
    #[arg(long, value_name = "N", default_value_t = 3)]
    rounds: u32,
    /// Pairs of games for each two armies; four times as many within the mix
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u64).range(1..=1000))]
    pairs: u64,
    /// New armies in each round
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u16).range(1..=1000))]
    challengers: u16,
    /// Pairs of games in a challenger's screen; its leaders get four times as many afresh
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u64).range(1..=1000))]
    screen_pairs: u64,
    /// How far over one half a challenger must score against the mix
    #[arg(long, value_name = "SCORE", default_value_t = 0.03, value_parser = margin)]
    margin: f64,
    /// How far over the mix's own score it must score against a pinned opponent
    #[arg(long, value_name = "SCORE", default_value_t = 0.08, value_parser = margin)]
    pin_margin: f64,
    /// Past this size, the weakest armies outside the mix are dropped
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = clap::value_parser!(u16).range(2..=500))]
    max_pool: u16,
    #[command(flatten)]
    games: Games,
}

/// The flags that a gate and a duel share.
#[derive(clap::Args)]
struct Trial {
    /// Pairs of games against each opponent. More of them extend a run
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u64).range(1..=100_000))]
    pairs: u64,
    /// Stop once an SPRT accepts one of two Elo differences
    #[arg(long, num_args = 2, value_names = ["ELO0", "ELO1"], allow_negative_numbers = true)]
    sprt: Option<Vec<f64>>,
    /// Nodes that a drafter may search for each placement
    #[arg(long, value_name = "N", default_value_t = 200_000)]
    draft_nodes: u64,
    #[command(flatten)]
    games: Games,
}

impl Trial {
    fn run(self, candidate: &str, field: Vec<Side>, second: Option<Contender>) -> Result<()> {
        let Trial { pairs, sprt, draft_nodes, games } = self;
        let candidate = Side::parse(candidate)?;
        let sprt = sprt.map(|elo| [elo[0], elo[1]]);
        let gate = Gate { candidate, field, pairs, sprt, payoffs: games.payoffs(), draft_nodes, seed: games.seed };
        games.play(second, |venue, report| gate.run(venue, report))
    }
}

/// Play an army, or a drafter with its mix, against a field
#[derive(clap::Args)]
#[command(after_help = "Example:\n  assay setup gate drafter --field champions --sprt 0 50 --pairs 100")]
pub(crate) struct GateArgs {
    #[arg(value_name = "SIDE")]
    candidate: String,
    /// Sides, and the groups archetypes, champions and bots [default: archetypes bots]
    #[arg(long, value_name = "SIDE", num_args = 1..)]
    field: Vec<String>,
    /// Armies for the field, one on each line of a file
    #[arg(long, value_name = "FILE")]
    armies: Option<PathBuf>,
    #[command(flatten)]
    trial: Trial,
}

/// Play two armies, two drafters or two engines against each other, in pairs of games
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  assay setup duel twelve-bishops four-queens\n  assay setup duel wall wall --second-engine fairy-stockfish"
)]
pub(crate) struct DuelArgs {
    #[arg(value_name = "SIDE")]
    first: String,
    #[arg(value_name = "SIDE")]
    second: String,
    /// The second side's engine [default: the first's]
    #[arg(long, value_name = "PROGRAM")]
    second_engine: Option<PathBuf>,
    /// An option of the second side's engine; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = values::option)]
    second_option: Vec<(String, String)>,
    /// The second side's nodes for each move [default: the first's]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1 << 40))]
    second_nodes: Option<u64>,
    #[command(flatten)]
    trial: Trial,
}

pub(crate) fn run(command: Command) -> Result<()> {
    match command {
        Command::Solve(args) => {
            let campaign = Campaign {
                armies: Side::list(&args.pool, args.armies.as_deref())?,
                pinned: Side::list(&args.pin, None)?,
                rounds: args.rounds,
                seed: args.games.seed,
                payoffs: args.games.payoffs(),
                pairs: args.pairs,
                challengers: args.challengers.into(),
                screen_pairs: args.screen_pairs,
                margin: args.margin,
                pinned_margin: args.pin_margin,
                max_pool: args.max_pool.into(),
            };
            args.games.play(None, |venue, report| campaign.run(venue, report))
        }
        Command::Gate(GateArgs { candidate, mut field, armies, trial }) => {
            if field.is_empty() && armies.is_none() {
                field = vec!["archetypes".into(), "bots".into()];
            }
            trial.run(&candidate, Side::list(&field, armies.as_deref())?, None)
        }
        Command::Duel(DuelArgs { first, second, second_engine, second_option, second_nodes, trial }) => {
            let games = &trial.games;
            let differs = second_engine.is_some() || !second_option.is_empty() || second_nodes.is_some();
            let inherited = if second_engine.is_none() { games.options.clone() } else { Vec::new() };
            let other = contender(
                second_engine.or(games.engine.clone()),
                [inherited, second_option].concat(),
                second_nodes.unwrap_or(games.nodes),
            )?;
            trial.run(&first, vec![Side::parse(&second)?], differs.then_some(other))
        }
        Command::Play(args) => play::run(args),
    }
}
