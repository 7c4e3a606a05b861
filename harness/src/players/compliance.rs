//! Checking an engine against its protocol, one demand at a time and each in a new process.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use assay_common::{Rng, text};
use assay_rules::{Game, Position, Variant};

use super::protocol::{RunningEngine, Turn};
use super::spec::{EngineSpec, Protocol};
use crate::game::clock::{Clock, Limits};
use crate::game::scrutiny::{Rigour, Scrutiny, Search};
use crate::game::search_info::SearchInfo;
use crate::game::verdict::Fault;
use crate::stop::Stop;

/// How long an engine has for an answer that needs no thought, or a very short search.
const PATIENCE: Duration = Duration::from_secs(5);
/// The random games, and their most plies, from whose positions it is asked to move.
const GAMES: u64 = 8;
const PLIES: usize = 120;
/// The positions of each that it is asked about.
const QUESTIONS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Demand {
    Name,
    Variant,
    Moves,
    Fen,
    Score,
    Variations,
    Clock,
    MoveTime,
    Depth,
    Nodes,
    Listening,
    Quit,
}

/// Each demand with whether XBoard makes it too, what is asked, and what goes wrong without it.
const DEMANDS: [(Demand, bool, &str, &str); 12] = [
    (Demand::Name, true, "It introduces itself by name", "its games cannot be told from another build's"),
    (Demand::Variant, true, "It offers the variant, and gets ready for a game", "no game can start"),
    (Demand::Moves, true, "It follows a game's moves, and answers with legal ones", "an illegal move loses the game"),
    (Demand::Fen, true, "It plays legal moves from a FEN, for either side", "it cannot play from a book of positions"),
    (Demand::Score, true, "It reports a score and a depth", "games cannot be adjudicated, and give no training data"),
    (
        Demand::Variations,
        false,
        "Its variations are legal, and start with its move",
        "fishtest stops a test for this, and GUIs show nonsense",
    ),
    (Demand::Clock, true, "It moves within its clock", "it loses games on time"),
    (Demand::MoveTime, true, "It keeps to a time for one move", "it loses games under st="),
    (Demand::Depth, true, "It stops at a depth", "games under depth= stall, or are not the ones asked for"),
    (Demand::Nodes, false, "It stops at a number of nodes", "games under nodes= stall, or are not the ones asked for"),
    (
        Demand::Listening,
        false,
        "It answers isready and stop while it searches",
        "it cannot ponder or analyse, and a GUI hangs",
    ),
    (Demand::Quit, true, "It exits on quit", "its processes pile up, or are killed before they have saved their files"),
];

/// The outcome of one demand.
pub struct Check {
    pub demand: &'static str,
    /// What the engine did instead, and why that matters.
    pub failure: Option<(String, &'static str)>,
}

/// An engine that has introduced itself in some protocol.
pub struct Compliance {
    spec: EngineSpec,
    variant: &'static Variant,
    runtime: tokio::runtime::Runtime,
}

fn fault(fault: Fault) -> anyhow::Error {
    match fault {
        Fault::Exited => anyhow!("it exits"),
        Fault::Stalled => anyhow!("it does not answer in time"),
        other => anyhow!("it {}", other.describe()),
    }
}

/// Random games, cut at several lengths. Between them they castle, promote and take en passant.
fn questions(variant: &'static Variant) -> Vec<Game> {
    let mut questions = Vec::new();
    for seed in 0..GAMES {
        let mut rng = Rng::new(seed);
        let mut game = Game::new(Position::random_start(variant, &mut rng));
        while game.ending().is_none() && game.moves().len() < PLIES {
            let moves = game.position().legal_moves();
            let is_special = |m: &&assay_rules::Move| m.is_castle() || m.is_en_passant() || m.is_promotion();
            game.play(moves.iter().find(is_special).copied().unwrap_or_else(|| moves[rng.below(moves.len())]));
        }

        for _ in 0..QUESTIONS {
            let mut question = game.clone();
            question.truncate(rng.below(game.moves().len().max(1)));
            questions.push(question);
        }
    }
    questions
}

/// Asks for a move in a new game, and checks its variations with some rigour.
async fn ask(player: &mut RunningEngine, game: &Game, allowed: Duration, rigour: Rigour) -> Result<SearchInfo> {
    let spec = player.spec().clone();
    let clocks = [(); 2].map(|()| spec.limits.tc.as_ref().map(Clock::new));
    player.new_game(game.start(), &Vec::new()).await.map_err(fault)?;

    let turn = Turn { game, clocks: &clocks, nodes: spec.limits.nodes, deadline: Instant::now() + allowed };
    let (best, mut search_info) = player.think(&turn).await.map_err(fault)?;
    let Some(best) = best else { return Ok(search_info) };

    let mut remarks = Vec::new();
    let (transcript, main_line) = (player.transcript(), player.main_line());
    let search = Search {
        format: assay_rules::MoveFormat::Coordinates,
        game,
        best,
        transcript,
        main_line,
        time_left: Duration::ZERO,
        earlier: None,
    };
    Scrutiny { rigour, ..Scrutiny::default() }.examine(&search, &mut search_info, &mut remarks);
    match remarks.first() {
        Some(remark) => bail!("{}, in '{}'", remark.flaw.describe("it", ""), text::excerpt(&remark.line)),
        None => Ok(search_info),
    }
}

/// Sends lines, and waits for one that starts with `answer`.
async fn exchange(player: &mut RunningEngine, lines: &str, answer: &str) -> Result<()> {
    let deadline = Instant::now() + PATIENCE;
    let said = async {
        player.process().send(lines, deadline).await?;
        while !player.process().line(deadline).await?.starts_with(answer.as_bytes()) {}
        Ok(())
    };
    said.await.map_err(fault).with_context(|| format!("no {answer}"))
}

impl Compliance {
    /// Starts an engine in a protocol, `uci` or `xboard`. Without one, XBoard is tried if UCI gets no answer.
    pub fn new(
        command: (PathBuf, Vec<String>),
        protocol: Option<&str>,
        variant: &'static Variant,
    ) -> Result<Compliance> {
        let protocols: &[Protocol] = match protocol.map(str::to_lowercase).as_deref() {
            None => &[Protocol::Uci, Protocol::Xboard],
            Some("uci") => &[Protocol::Uci],
            Some("xboard") => &[Protocol::Xboard],
            Some(other) => bail!(text::unknown("protocol", other, ["uci", "xboard"])),
        };

        let mut spec = EngineSpec::new("engine", command, Vec::new(), Limits::default());
        spec.stall = PATIENCE;
        spec.quirks.is_overheard = true;
        spec.identify(&Stop::default(), &mut drop)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;

        let mut compliance = Compliance { spec, variant, runtime };
        for &protocol in protocols {
            compliance.spec.protocol = protocol;
            let started = compliance.runtime.block_on(async {
                // An XBoard engine need not introduce itself, so a silent program passes for one only on request.
                let player = compliance.start(Limits::default()).await;
                player
                    .is_ok_and(|player| protocol == Protocol::Uci || protocols.len() == 1 || !player.name().is_empty())
            });
            if started {
                return Ok(compliance);
            }
        }
        bail!(
            "{} exits or does not introduce itself within {:?}, so no game can start; it must answer uci with uciok, \
             or protover 2 with its features, and flush each line",
            compliance.spec.command.display(),
            compliance.spec.startup
        )
    }

    pub fn protocol(&self) -> &'static str {
        if self.spec.protocol == Protocol::Uci { "UCI" } else { "XBoard" }
    }

    /// Makes each check as it is asked for. They end early if no game can start.
    pub fn checks(&self) -> impl Iterator<Item = Check> + '_ {
        let demands = DEMANDS.into_iter().filter(|row| row.1 || self.spec.protocol == Protocol::Uci);
        demands.scan(true, |can_play, (demand, _, words, why)| {
            let outcome = can_play.then(|| self.runtime.block_on(self.check(demand)))?;
            *can_play = outcome.is_ok() || demand != Demand::Variant;
            Some(Check { demand: words, failure: outcome.err().map(|error| (format!("{error:#}"), why)) })
        })
    }

    async fn start(&self, limits: Limits) -> Result<RunningEngine> {
        let mut player = RunningEngine::spawn(&Arc::new(EngineSpec { limits, ..self.spec.clone() }), None)?;
        player.greet().await.map_err(fault)?;
        Ok(player)
    }

    async fn seated(&self, limits: Limits) -> Result<RunningEngine> {
        let mut player = self.start(limits).await?;
        player.check_game(&Position::start(self.variant)).await.map_err(|error| anyhow!("it {error}"))?;
        Ok(player)
    }

    async fn ask_all(&self, games: impl Iterator<Item = Game>, rigour: Rigour) -> Result<()> {
        let limits = Limits::new(Some(3), None, Some("5+0.05"))?;
        let mut player = self.seated(limits.clone()).await?;
        for game in games {
            player.check_position(game.start()).map_err(|error| anyhow!("it {error}"))?;
            let place = || format!("at {}", game.position().fen());
            ask(&mut player, &game, PATIENCE, rigour).await.with_context(place)?;
        }
        Ok(())
    }

    async fn check(&self, demand: Demand) -> Result<()> {
        let start = Game::new(Position::start(self.variant));
        let games = || questions(self.variant).into_iter();
        let search = async |limits: Limits, allowed: Duration| {
            ask(&mut self.seated(limits).await?, &start, allowed, Rigour::None).await
        };

        match demand {
            Demand::Name => ensure!(!self.start(Limits::default()).await?.name().is_empty(), "it gives none"),
            Demand::Variant => {
                self.seated(Limits::default()).await?.new_game(start.start(), &Vec::new()).await.map_err(fault)?;
            }
            Demand::Moves => self.ask_all(games(), Rigour::None).await?,
            Demand::Fen => self.ask_all(games().map(|game| Game::new(*game.position())), Rigour::None).await?,
            Demand::Variations => self.ask_all(games(), Rigour::Sound).await?,
            Demand::Score => {
                // An engine's own book gives no score, so the positions are ones that no book has.
                let mut player = self.seated(Limits::new(Some(4), None, Some("10"))?).await?;
                let longest = games().max_by_key(|game| game.position().legal_moves().len().min(game.moves().len()));
                let search_info = ask(&mut player, &longest.unwrap_or(start), PATIENCE, Rigour::None).await?;
                ensure!(search_info.score.is_some() && search_info.depth > 0, "it moved without a line that has both");
            }
            Demand::Clock => _ = search(Limits::new(None, None, Some("2+0.02"))?, Duration::from_secs(2)).await?,
            Demand::MoveTime => {
                let time = Duration::from_secs(1);
                search(Limits { move_time: Some(time), ..Limits::default() }, time + time / 4).await?;
            }
            Demand::Depth => {
                let depth = search(Limits::new(Some(2), None, None)?, PATIENCE).await?.depth;
                ensure!(depth <= 2, "asked for depth 2, it reports {depth}");
            }
            Demand::Nodes => {
                let nodes = search(Limits::new(None, Some(10_000), None)?, PATIENCE).await?.nodes.unwrap_or(0);
                ensure!(nodes <= 100_000, "asked for 10000 nodes, it reports {nodes}");
            }
            Demand::Listening => {
                let mut player = self.seated(Limits::default()).await?;
                player.new_game(start.start(), &Vec::new()).await.map_err(fault)?;
                exchange(&mut player, "position startpos\ngo infinite\nisready\n", "readyok").await?;
                let has_moved = player.transcript().windows(9).any(|word| word == b"\nbestmove");
                ensure!(!has_moved, "it ends go infinite by itself");
                exchange(&mut player, "stop\n", "bestmove").await?;
            }
            Demand::Quit => {
                let mut player = self.start(Limits::default()).await?;
                let deadline = Instant::now() + PATIENCE;
                player.process().send("quit\n", deadline).await.map_err(fault)?;
                while player.process().line(deadline).await.is_ok() {}
                ensure!(Instant::now() < deadline, "it still runs after {PATIENCE:?}");
            }
        }
        Ok(())
    }
}
