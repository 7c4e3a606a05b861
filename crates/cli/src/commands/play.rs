//! `assay play`: a game against the engine in the terminal.

use std::io::{IsTerminal, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use assay_common::protocol::Tokens;
use assay_common::{Rng, files, text};
use assay_engine::{Engine, Iteration, Limits, Observer, RATINGS, Score};
use assay_rules::{Color, Game, Move, MoveFormat, Outcome, Position};

use crate::output::{self, say};
use crate::{input, values};

const HELP: &str = "Type a move (Nf3, g1f3, 0-0, N@e4), or: moves, hint, eval, undo, board, flip, fen, save FILE, load FILE|FEN, resign, new, help, quit";

/// Play against the engine in the terminal
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  assay play --elo 1500\n  assay play --variant atomic --color black --features material,mobility --depth 3 --verbose"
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
    /// Or the rating that it plays at, from 600 to 3000
    #[arg(long, visible_alias = "rating", value_name = "N", conflicts_with = "skill", value_parser = clap::value_parser!(i64).range(RATINGS))]
    elo: Option<i64>,
    /// Show moves as shogi's and xiangqi's players write them: P-7f and C2=5. Any notation may be typed
    #[arg(long)]
    native: bool,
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
    /// The options that weaken the engine, each with its value.
    handicap: [(&'static str, String); 2],
    /// The side whose end of the board is shown at the bottom.
    viewer: Color,
    format: MoveFormat,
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

    fn think(&mut self) -> Result<(Move, Option<Score>)> {
        let result =
            self.engine.think(&self.limits, &mut Commentary(self.verbose.then(|| *self.engine.game().position())));
        Ok((result.best.context("there is no legal move")?, result.score))
    }

    fn shown(&self, (m, score): (Move, Option<Score>)) -> String {
        let text = if m.is_stay() { "pass".into() } else { self.position().write_move(m, self.format) };
        text + &score.map_or(String::new(), |score| format!(" ({score})"))
    }

    /// Lets the engine move if it is its turn, and shows the board.
    fn advance(&mut self) -> Result<()> {
        while self.result().is_none() {
            if self.position().turn() != self.human {
                let (m, score) = self.think()?;
                say(format_args!("assay plays {}", self.shown((m, score))))?;
                self.engine.play(m);
            } else if self.position().legal_moves()[..] == [Move::PASS] {
                say("You have nothing to place, and pass.")?;
                self.engine.play(Move::PASS);
            } else {
                break;
            }
        }

        say(format_args!("\n{}\n", self.position().diagram(self.viewer)))?;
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

    /// Advice comes from the engine at full strength.
    fn advice(&mut self) -> Result<(Move, Option<Score>)> {
        self.engine.set_option("Skill Level", "20")?;
        self.engine.set_option("UCI_LimitStrength", "false")?;
        let advice = self.think();

        self.handicap.iter().try_for_each(|(name, value)| self.engine.set_option(name, value))?;
        self.engine.forget();
        advice
    }

    fn evaluate(&mut self) -> Result<()> {
        let turn = self.position().turn();
        let verdict = match self.advice()?.1.context("the engine has no score here")? {
            Score::Mate(moves) => format!(
                "{} wins in {}",
                self.side(turn ^ (moves < 0)),
                text::counted(moves.unsigned_abs().into(), "move")
            ),
            Score::Centipawns(score) => {
                format!("{:+.2} for {}", f64::from(turn.fold_wb(score, -score)) / 100.0, self.side(Color::White))
            }
        };
        Ok(say(format_args!("The evaluation: {verdict}"))?)
    }

    fn side(&self, color: Color) -> &'static str {
        self.position().variant().tradition().side(color)
    }

    /// Goes on from a position, or from the end of a file's last game. You have the side to move.
    fn load(&mut self, source: &str) -> Result<()> {
        let variant = self.position().variant();
        let path = Path::new(if source.is_empty() { "game.pgn" } else { source });
        let game = if path.is_file() || !source.contains(' ') {
            let text = files::read_file(path).with_context(|| format!("cannot read {}", path.display()))?;
            let mut games = assay_pgn::Games::new(text.as_bytes());
            let mut last = None;
            while let Some(raw) = games.next_game() {
                let is_own = raw.variant_name().is_none_or(|name| variant.is_called(&name));
                last = Some(raw.problem().map_or_else(
                    || Ok(raw.replay(if is_own { variant } else { raw.variant()? }, usize::MAX)?),
                    |problem| Err(anyhow!(problem)),
                ));
            }
            last.context("it has no game")
                .and_then(|game| game)
                .with_context(|| format!("cannot load {}", path.display()))?
        } else {
            Game::new(Position::from_fen(variant, source)?)
        };

        if game.start().variant() != variant {
            self.format = MoveFormat::San;
        }
        (self.human, self.viewer, self.resigned) = (game.position().turn(), game.position().turn(), false);
        self.engine.set_game(game);
        say(format_args!("You play {}.", self.side(self.human)))?;
        self.advance()
    }

    fn obey(&mut self, line: &str) -> Result<()> {
        let mut words = Tokens::new(line);
        let position = self.position();
        match words.next().unwrap_or_default().to_lowercase().as_str() {
            "" => {}
            "help" | "?" => say(HELP)?,
            "board" => self.advance()?,
            "fen" => say(position.fen())?,
            "sfen" => say(position.sfen().context("only shogi and its kin have SFEN")?)?,
            "load" => self.load(words.rest())?,
            "flip" => {
                self.viewer = !self.viewer;
                self.advance()?;
            }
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
                say(position.legal_moves().iter().map(|&m| self.shown((m, None))).collect::<Vec<_>>().join(" "))?
            }
            "hint" => {
                let advice = self.advice()?;
                say(format_args!("Try {}", self.shown(advice)))?;
            }
            "eval" => self.evaluate()?,
            "resign" => {
                self.resigned = true;
                self.advance()?;
            }
            _ => {
                self.engine.play(position.parse_typed(line.trim())?);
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
        ("UCI_LimitStrength".into(), args.elo.is_some().to_string()),
        ("UCI_Elo".into(), args.elo.unwrap_or(*RATINGS.end()).to_string()),
    ];
    own.iter().chain(&args.options).try_for_each(|(name, value)| engine.set_option(name, value))?;
    let human = Color::from_white(if args.color == "random" { rng.below(2) == 0 } else { args.color == "white" });
    let limits = args.depth.map_or(Limits::time(Duration::from_millis(args.movetime.into())), Limits::depth);
    let last_value = |name: &str| {
        own.iter()
            .chain(&args.options)
            .rfind(|option| option.0.eq_ignore_ascii_case(name))
            .map(|option| option.1.clone())
    };
    let handicap = ["Skill Level", "UCI_LimitStrength"].map(|name| (name, last_value(name).unwrap_or_default()));
    let format = if args.native { MoveFormat::native(variant) } else { MoveFormat::San };
    let mut sitting =
        Sitting { engine, limits, human, handicap, viewer: human, format, verbose: args.verbose, resigned: false };
    say(format_args!("{}. You play {human}.\n{HELP}", variant.summary()))?;
    sitting.advance()?;

    loop {
        if std::io::stdin().is_terminal() {
            write!(std::io::stdout(), "{}{} ", sitting.position().fullmoves(), sitting.human.fold_wb(".", "..."))
                .and_then(|()| std::io::stdout().flush())?;
        }

        let Some(line) = input::line()? else { return Ok(()) };
        if let Err(error) = sitting.obey(&line) {
            say(format_args!("{error:#}"))?;
        }
    }
}
