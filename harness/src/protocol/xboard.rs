//! The client's side of the XBoard protocol.

use std::collections::HashSet;
use std::fmt::Write;
use std::time::{Duration, Instant};

use assay_protocol::Tokens;
use assay_rules::{Color, Move, Outcome, Position, Role, pgn};
use assay_text as text;

use super::offer::{Kind, Offer, Value};
use super::{Line, Score, Thought, Turn, legal_move};
use crate::clock::Period;
use crate::verdict::{Fault, Verdict};

/// How long an engine has to announce features, unless it asks for more with `done=0`.
const FEATURE_WAIT: Duration = Duration::from_secs(2);
/// The switches that we understand. Any other feature is rejected.
const SWITCHES: [&str; 16] = [
    "ping",
    "setboard",
    "playother",
    "san",
    "usermove",
    "time",
    "draw",
    "sigint",
    "sigterm",
    "reuse",
    "analyze",
    "colors",
    "debug",
    "nps",
    "memory",
    "smp",
];
/// Options that the protocol sets with a command: the feature, the option's names, and the command.
const COMMAND_OPTIONS: [(&str, [&str; 2], &str); 3] = [
    ("memory", ["Hash", "memory"], "memory"),
    ("smp", ["Threads", "cores"], "cores"),
    ("egt", ["SyzygyPath", "egtpath syzygy"], "egtpath syzygy"),
];
/// The protocol writes a mate in n moves as this plus n.
const MATE_SCORE: i64 = 100_000;

pub(super) struct XBoard {
    /// The switches that are on.
    features: HashSet<&'static str>,
    pings: u64,
    /// The plies of the game that the engine knows, and the position after them.
    known: Option<(usize, Position)>,
    /// Whether it has left force mode, and so answers a move by itself.
    is_playing: bool,
    /// The period of the last `level` command.
    period: Option<Period>,
    chess960: bool,
}

pub(super) fn option_command(name: &str, value: Value) -> String {
    match (COMMAND_OPTIONS.iter().find(|option| option.1.contains(&name)), value) {
        (Some((_, _, command)), Value::Text(text)) => format!("{command} {text}\n"),
        (_, Value::Text(text)) => format!("option {name}={text}\n"),
        (_, Value::Check(on)) => format!("option {name}={}\n", u8::from(on)),
        (_, Value::Button(true)) => format!("option {name}\n"),
        (_, Value::Button(false)) => String::new(),
    }
}

/// The `name=value` and `name="value"` pairs of a `feature` line.
fn feature_pairs(mut rest: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let (name, tail) = rest.split_once('=')?;
        let (tail, end) = tail.strip_prefix('"').map_or((tail, ' '), |quoted| (quoted, '"'));
        let (value, tail) = tail.split_once(end).unwrap_or((tail, ""));
        rest = tail;
        Some((name.trim(), value))
    })
}

fn read_option(description: &str, offer: &mut Offer) {
    let Some((name, control)) = description.split_once(" -") else { return };
    let mut tokens = Tokens::new(control);
    let kind = match tokens.next() {
        Some("check") => Kind::Check,
        Some("button" | "save" | "reset") => Kind::Button,
        Some("spin" | "slider") => {
            tokens.next();
            Kind::Spin(tokens.number().unwrap_or(i64::MIN), tokens.number().unwrap_or(i64::MAX))
        }
        Some("combo") => {
            Kind::Combo(tokens.rest().split("///").map(|choice| choice.trim().trim_start_matches('*').into()).collect())
        }
        _ => Kind::Text,
    };

    offer.add_option(name, kind);
}

/// Reads `ply score centiseconds nodes pv`.
fn read_thinking(mut tokens: Tokens) -> Option<Thought> {
    let depth = tokens.next()?.trim_end_matches(['.', '&']).parse().ok()?;
    let score = tokens.number()?.clamp(-10 * MATE_SCORE, 10 * MATE_SCORE);
    let _ = tokens.number()?;
    let nodes = tokens.number()?;
    let score = if score.abs() > MATE_SCORE {
        Score::Mate((score % MATE_SCORE) as i32)
    } else {
        Score::Centipawns(score as i32)
    };

    Some(Thought { score: Some(score), depth, nodes: nodes.try_into().ok(), time: Duration::ZERO })
}

impl XBoard {
    pub(super) async fn greet(line: &mut Line<'_>) -> Result<XBoard, Fault> {
        let mut xboard = XBoard {
            features: ["time", "reuse"].into(),
            pings: 0,
            known: None,
            is_playing: false,
            period: None,
            chess960: false,
        };

        let limit = Instant::now() + line.spec.startup;
        let mut must_finish = false;
        let usual_limit = limit.min(Instant::now() + FEATURE_WAIT);
        line.process.send("xboard\nprotover 2\n", limit).await?;
        line.offer.variants = vec!["normal".into()];

        loop {
            let said = match line.process.line(if must_finish { limit } else { usual_limit }).await {
                // An engine of protocol version 1 says nothing.
                Err(Fault::Stalled) if !must_finish => return Ok(xboard),
                said => text::decode(said?).into_owned(),
            };

            for (name, value) in feature_pairs(said.strip_prefix("feature ").unwrap_or_default()) {
                let answer = if xboard.take_feature(name, value, &mut line.offer) { "accepted" } else { "rejected" };
                line.process.send(&format!("{answer} {}\n", text::excerpt(name)), limit).await?;
                match (name, value) {
                    ("done", "1") => return Ok(xboard),
                    ("done", _) => must_finish = true,
                    _ => {}
                }
            }
        }
    }

    /// Notes a feature, and says whether it is one that we know.
    fn take_feature(&mut self, name: &str, value: &str, offer: &mut Offer) -> bool {
        for (_, names, _) in
            COMMAND_OPTIONS.iter().filter(|option| option.0 == name && (value == "1" || value.contains("syzygy")))
        {
            names.iter().for_each(|option| {
                offer.add_option(option, if name == "egt" { Kind::Text } else { Kind::Spin(1, i64::MAX) })
            });
        }

        match (name, SWITCHES.iter().find(|&&switch| switch == name)) {
            (_, Some(switch)) if value == "1" => _ = self.features.insert(switch),
            (_, Some(switch)) => _ = self.features.remove(switch),
            ("myname", _) => offer.identity = text::excerpt(value),
            ("variants", _) => offer.variants = value.split(',').map(|variant| variant.trim().into()).collect(),
            ("option", _) => read_option(value, offer),
            _ => return matches!(name, "done" | "egt"),
        }

        true
    }

    /// The engine's name for the variant of a game.
    fn variant_name<'a>(line: &'a Line, start: &Position) -> Result<&'a str, String> {
        let variant = match start.variant() {
            variant if variant.is_orthodox() && start.needs_chess960() => {
                assay_rules::Variant::find("chess960").map_err(|error| error.to_string())?
            }
            variant => variant,
        };
        line.offer
            .variant_name(variant, variant.xboard_name())
            .ok_or_else(|| format!("does not play {}", variant.name()))
    }

    pub(super) fn check_game(&self, line: &Line, start: &Position) -> Result<(), String> {
        let limits = &line.spec.limits;
        if limits.nodes.is_some() && (limits.is_timed() || !self.features.contains("nps")) {
            return Err(
                "cannot be limited by nodes: over XBoard that needs the feature nps, and no time limit beside it"
                    .into(),
            );
        }
        XBoard::variant_name(line, start).map(drop)
    }

    pub(super) async fn new_game(
        &mut self,
        line: &mut Line<'_>,
        start: &Position,
        mut commands: String,
    ) -> Result<(), Fault> {
        self.known = Some((0, *start));
        self.is_playing = false;
        self.period = None;
        self.chess960 = start.needs_chess960();
        commands += "new\n";
        let variant = XBoard::variant_name(line, start).map_err(Fault::Refused)?;
        if variant != "normal" {
            let _ = writeln!(commands, "variant {variant}");
        }

        commands += "force\n";
        if self.chess960 || start.fen() != Position::start(start.variant()).fen() {
            self.write_position(start, &mut commands);
        }

        let limits = &line.spec.limits;
        let _ = match (limits.nodes, limits.move_time) {
            (Some(nodes), _) => writeln!(commands, "st 1\nnps {nodes}"),
            (_, Some(time)) => writeln!(commands, "st {}", time.as_secs_f64()),
            // Without this an engine would keep to its default clock, and might stop short of the depth.
            _ if limits.tc.is_none() => writeln!(commands, "st {}", (line.spec.stall.as_secs() / 2).max(1)),
            _ => Ok(()),
        };

        limits.depth.into_iter().for_each(|depth| _ = writeln!(commands, "sd {depth}"));
        commands += if line.spec.ponder { "post\nhard\n" } else { "post\neasy\n" };
        let deadline = line.patience();
        line.process.send(&commands, deadline).await?;
        if self.features.contains("ping") {
            self.pings += 1;
            line.process.send(&format!("ping {}\n", self.pings), deadline).await?;

            while line.process.line(deadline).await? != format!("pong {}", self.pings).as_bytes() {}
        }
        Ok(())
    }

    fn write_position(&self, start: &Position, out: &mut String) {
        if self.features.contains("setboard") {
            let _ = writeln!(out, "setboard {}", start.fen());
            return;
        }

        // `edit` keeps the side to move, so a move has to be made first to give it to Black.
        if start.turn() == Color::Black {
            *out += if self.features.contains("usermove") { "usermove a2a3\n" } else { "a2a3\n" };
        }

        *out += "edit\n#\n";
        for color in Color::ALL {
            for role in Role::ALL {
                start.men(color, role).for_each(|square| _ = writeln!(out, "{}{square}", role.upper_char()));
            }
            *out += color.fold_wb("c\n", ".\n");
        }
    }

    fn write_clocks(&mut self, turn: &Turn, out: &mut String) {
        let us = turn.game.position().turn();
        let Some(own) = &turn.clocks[us as usize] else { return };
        let period = own.period();
        if self.period.replace(period) != Some(period) {
            let seconds = period.time.as_secs_f64().ceil() as u64;
            let _ = writeln!(
                out,
                "level {} {}:{:02} {}",
                period.moves.unwrap_or(0),
                seconds / 60,
                seconds % 60,
                period.increment.as_secs_f64()
            );
        }

        if self.features.contains("time") {
            let other = turn.clocks[!us as usize].as_ref().unwrap_or(own);
            let _ = writeln!(
                out,
                "time {}\notim {}",
                (own.left.as_millis() / 10).max(1),
                (other.left.as_millis() / 10).max(1)
            );
        }
    }

    /// Writes the moves that the engine has not heard of.
    fn write_moves(&mut self, turn: &Turn, out: &mut String) {
        let Some((plies, mut position)) = self.known else { return };
        for &m in &turn.game.moves()[plies..] {
            let in_san = self.features.contains("san") || (self.chess960 && m.is_castle());
            let text = if in_san { position.san(m) } else { m.uci(false) };
            let _ = writeln!(
                out,
                "{}{}",
                if self.features.contains("usermove") { "usermove " } else { "" },
                text.trim_end_matches(['+', '#'])
            );
            position = position.after(m);
        }
    }

    pub(super) async fn think(
        &mut self,
        line: &mut Line<'_>,
        turn: &Turn<'_>,
    ) -> Result<(Option<Move>, Thought), Fault> {
        let mut commands = String::new();
        let position = turn.game.position();
        if std::mem::replace(&mut self.is_playing, true) {
            self.write_clocks(turn, &mut commands);
            self.write_moves(turn, &mut commands);
        } else {
            self.write_moves(turn, &mut commands);
            self.write_clocks(turn, &mut commands);
            commands += "go\n";
        }

        line.process.send(&commands, turn.deadline).await?;
        let mut thought = Thought::default();
        loop {
            let said = text::decode(line.process.line(turn.deadline).await?);
            let mut tokens = Tokens::new(&said);

            match tokens.next().unwrap_or_default() {
                "move" => {
                    let m = legal_move(position, tokens.next().unwrap_or_default())?;
                    self.known = Some((turn.game.moves().len() + 1, position.after(m)));
                    return Ok((Some(m), thought));
                }
                "resign" => return Ok((None, thought)),
                "Illegal" => return Err(Fault::Refused(format!("rejects a legal move: {}", text::excerpt(&said)))),
                claim @ ("1-0" | "0-1" | "1/2-1/2") => {
                    // The referee has found no ending, so the only claim that stands is a concession.
                    let concedes = pgn::parse_result(claim.as_bytes()) == Some(Some(Outcome::Win(!position.turn())));
                    return if concedes {
                        Ok((None, thought))
                    } else {
                        Err(Fault::Refused(format!("makes a false claim: {}", text::excerpt(&said))))
                    };
                }
                _ => thought = read_thinking(Tokens::new(&said)).unwrap_or(thought),
            }
        }
    }

    /// Says whether the engine can play another game. Without `ping`, its old output could not be told from the new.
    pub(super) async fn end_game(&mut self, line: &mut Line<'_>, verdict: &Verdict) -> bool {
        let commands = format!("result {} {{{}}}\nforce\n", verdict.outcome.as_str(), verdict.ending());
        line.process.send(&commands, line.patience()).await.is_ok()
            && self.features.contains("ping")
            && self.features.contains("reuse")
    }
}
