//! `assay play`: a game against the engine in the terminal.

use std::io::{IsTerminal, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use assay_common::Rng;
use assay_common::protocol::Tokens;
use assay_engine::{Engine, Iteration, Limits, Observer};
use assay_rules::{Color, Game, Move, Outcome, Position};

use crate::output::{self, say};
use crate::{input, values};

const HELP: &str =
    "Type a move (Nf3, g1f3, 0-0, N@e4), or: moves, hint, undo, board, fen, save FILE, resign, new, help, quit";

/// Play against the engine in the terminal
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  assay play --skill 3\n  assay play --variant atomic --color black --features material,mobility --depth 3 --verbose"
)]
pub(crate) struct Args {
    #[command(flatten)]
    rules: values::Rules,
    /// Your side
    #[arg(long, alias = "colour", default_value = "white", value_parser = ["white", "black", "random"])]
    color: String,
    /// Start from this position
    #[arg(long)]
    fen: Option<String>,
    /// The engine's features: a comma list, `classic` or `all`
    #[arg(long, value_name = "LIST", default_value = "all")]
    features: String,
    /// The engine's strength, from 0 to 20
    #[arg(long, value_name = "LEVEL", default_value_t = 20, value_parser = clap::value_parser!(u8).range(..=20))]
    skill: u8,
    /// The engine's time for each move
    #[arg(long, value_name = "MS", default_value_t = 1000, conflicts_with = "depth")]
    movetime: u32,
    /// Search to a depth, in place of a time
    #[arg(long, value_name = "N")]
    depth: Option<u32>,
    /// Any engine option, such as Weights=equal or OwnBook=true
    #[arg(long = "option", value_name = "NAME=VALUE", value_parser = values::option)]
    options: Vec<(String, String)>,
    /// [default: from the clock]
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// Show each depth of the engine's search
    #[arg(long)]
    verbose: bool,
}

/// Prints each depth of a search from this position, if there is one.
struct Commentary(Option<Position>);

impl Observer for Commentary {
    fn iteration(&mut self, done: &Iteration) {
        let Some(root) = self.0 else { return };
        let Iteration { depth, nodes, table_hits, null_cutoffs, reductions, .. } = done;
        let scores: Vec<String> = done
            .lines()
            .map(|line| format!("{} {}{}", root.san(line.pv[0]), if line.is_exact { "" } else { "<=" }, line.score))
            .collect();
        let rows: String = scores
            .chunks(5)
            .map(|row| {
                format!("\n   {}", row.iter().map(|score| format!(" {score:15}")).collect::<String>().trim_end())
            })
            .collect();
        // The game goes on, and reports the failure, when it next prints.
        let _ = say(format_args!(
            "depth {depth}: {nodes} nodes, {table_hits} table hits, {null_cutoffs} null-move cut-offs, {reductions} reductions{rows}"
        ));
    }
}

struct Sitting {
    engine: Engine,
    limits: Limits,
    human: Color,
    skill: u8,
    verbose: bool,
    resigned: bool,
}

impl Sitting {
    fn position(&self) -> Position {
        *self.engine.game().position()
    }

    fn result(&self) -> Option<(Outcome, &'static str)> {
        let by_rules = self.engine.game().ending().map(|(outcome, ending)| (outcome, ending.as_str()));
        by_rules.or(self.resigned.then_some((Outcome::Win(!self.human), "resignation")))
    }

    fn think(&mut self) -> Result<(Move, String)> {
        let result =
            self.engine.think(&self.limits, &mut Commentary(self.verbose.then(|| *self.engine.game().position())));
        let m = result.best.context("there is no legal move")?;
        Ok((
            m,
            format!("{}{}", self.position().san(m), result.score.map_or(String::new(), |score| format!(" ({score})"))),
        ))
    }

    /// Lets the engine move if it is its turn, and shows the board.
    fn advance(&mut self) -> Result<()> {
        while self.result().is_none() {
            if self.position().turn() != self.human {
                let (m, shown) = self.think()?;
                say(format_args!("assay plays {shown}"))?;
                self.engine.play(m);
            } else if self.position().legal_moves()[..] == [Move::PASS] {
                say("You have nothing to place, and pass.")?;
                self.engine.play(Move::PASS);
            } else {
                break;
            }
        }

        say(format_args!("\n{}\n", self.position().diagram(self.human)))?;
        match self.result() {
            Some((outcome, reason)) => say(format_args!(
                "Game over: {} ({reason}). You can save FILE, undo, start a new game or quit.",
                outcome.as_str()
            ))?,
            None if self.position().in_check() => say("Check.")?,
            None => {}
        }

        Ok(())
    }

    /// Takes back the human's last move, and the engine's answer.
    fn undo(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.resigned) {
            let last = self
                .engine
                .game()
                .steps()
                .enumerate()
                .filter(|(_, step)| step.0.turn() == self.human && step.1 != Move::PASS)
                .last();
            self.engine.truncate(last.context("you have no move to take back")?.0);
        }

        self.advance()
    }

    fn save(&self, path: &Path) -> Result<()> {
        let players = self.human.fold_wb(["You", assay_engine::NAME], [assay_engine::NAME, "You"]);
        output::append_game(path, self.engine.game(), players, self.result().map(|result| result.0))?;
        Ok(say(format_args!("Saved to {}", path.display()))?)
    }

    /// A hint comes from the engine at full strength.
    fn hint(&mut self) -> Result<()> {
        self.engine.set_option("Skill Level", "20")?;
        let hint = self.think();
        self.engine.set_option("Skill Level", &self.skill.to_string())?;
        self.engine.forget();
        Ok(say(format_args!("Try {}", hint?.1))?)
    }

    fn obey(&mut self, line: &str) -> Result<()> {
        let mut words = Tokens::new(line);
        let position = self.position();
        match words.next().unwrap_or_default().to_lowercase().as_str() {
            "" => {}
            "help" | "?" => say(HELP)?,
            "board" => self.advance()?,
            "fen" => say(position.fen())?,
            "undo" => self.undo()?,
            "save" => self.save(Path::new(Some(words.rest()).filter(|name| !name.is_empty()).unwrap_or("game.pgn")))?,
            "new" => {
                self.engine.truncate(0);
                self.resigned = false;
                self.advance()?;
            }
            _ if self.result().is_some() => {
                anyhow::bail!("the game is over; you can save FILE, undo, start a new game or quit")
            }
            "moves" => {
                say(position.legal_moves().iter().map(|&m| position.san(m).to_string()).collect::<Vec<_>>().join(" "))?
            }
            "hint" => self.hint()?,
            "resign" => {
                self.resigned = true;
                self.advance()?;
            }
            _ => {
                self.engine.play(position.parse_move(line.trim())?);
                self.advance()?;
            }
        }

        Ok(())
    }
}

pub(crate) fn run(args: Args) -> Result<()> {
    let variant = args.rules.variant()?;
    let seed = args.seed.unwrap_or_else(|| Rng::fresh_seed() as u32) & i32::MAX as u32;
    let mut rng = Rng::new(seed.into());
    let mut engine = Engine::default();
    engine.set_game(Game::new(
        args.fen
            .map_or_else(|| Ok(Position::random_start(variant, &mut rng)), |fen| Position::from_fen(variant, &fen))?,
    ));
    assay_runs::features::select(&args.features, variant, &Default::default()).map(|chosen| chosen.names())?;
    let own = [
        ("Features".into(), args.features),
        ("Skill Level".into(), args.skill.to_string()),
        ("Seed".into(), seed.to_string()),
    ];
    own.iter().chain(&args.options).try_for_each(|(name, value)| engine.set_option(name, value))?;
    let human = Color::from_white(if args.color == "random" { rng.below(2) == 0 } else { args.color == "white" });
    let limits = args.depth.map_or(Limits::time(Duration::from_millis(args.movetime.into())), Limits::depth);
    let mut sitting = Sitting { engine, limits, human, skill: args.skill, verbose: args.verbose, resigned: false };
    say(format_args!("{}. You play {human}.\n{HELP}", variant.summary()))?;
    sitting.advance()?;

    loop {
        if std::io::stdin().is_terminal() {
            write!(std::io::stdout(), "{}{} ", sitting.position().fullmoves(), human.fold_wb(".", "..."))
                .and_then(|()| std::io::stdout().flush())?;
        }

        let Some(line) = input::line()? else { return Ok(()) };
        if let Err(error) = sitting.obey(&line) {
            say(format_args!("{error:#}"))?;
        }
    }
}
