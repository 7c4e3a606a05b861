//! The client's side of the XBoard protocol.

use std::collections::HashSet;
use std::fmt::Write;
use std::time::{Duration, Instant};

use assay_common::protocol::Tokens;
use assay_common::text;
use assay_rules::{Color, Game, Move, Position, Role, Square, board, with_board};

use super::offer::{Kind, Offer, Value};
use super::reply::Reply;
use super::{Line, SearchInfo, Turn, Unsupported, legal_move};
use crate::game::clock::Period;
use crate::game::verdict::{Fault, Verdict};

/// How long an engine has to announce features, unless it asks for more with `done=0`.
const FEATURE_WAIT: Duration = Duration::from_secs(2);
/// GNU Chess 6.2 often starts with one thread waiting for another to let go of the input, which only a further line
/// brings about. So until an engine announces a feature, it hears `xboard` again this often.
const NUDGE_INTERVAL: Duration = Duration::from_millis(100);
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

#[derive(Default)]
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
    let default = tokens.clone().nth(1);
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

    offer.add_option(name, kind, default);
}

/// Fails if `edit` would give an engine other rights than a position has: it takes castling for granted where king and
/// rook are at home, and knows no en passant.
pub(super) fn check_editable(start: &Position) -> Result<(), Unsupported> {
    if start.fen() == Position::start(start.variant()).fen() {
        return Ok(());
    }
    let Some(board) = start.classic() else {
        return Err(Unsupported::FairyOpening(start.variant().name()));
    };

    let homes =
        [(Square::E1, Square::A1), (Square::E1, Square::H1), (Square::E8, Square::A8), (Square::E8, Square::H8)];
    let gains_a_right = homes.into_iter().any(|(king, rook)| {
        let color = Color::from_white(king == Square::E1);
        board.pieces(color, board::Kind::KING).contains(king.into())
            && (board.pieces(color, board::Kind::ROOK) & !board.castling_rooks()).contains(rook.into())
    });
    if gains_a_right || board.open_en_passant().any() {
        return Err(Unsupported::Rights(start.fen()));
    }
    Ok(())
}

fn write_level(period: Period, out: &mut String) {
    let seconds = period.time.as_secs_f64().ceil() as u64;
    let base = match seconds % 60 {
        0 => (seconds / 60).to_string(),
        rest => format!("{}:{rest:02}", seconds / 60),
    };
    let _ = writeln!(out, "level {} {base} {}", period.moves.unwrap_or(0), period.increment.as_secs_f64());
}

impl XBoard {
    pub(super) fn has_setboard(&self) -> bool {
        self.features.contains("setboard")
    }

    pub(super) async fn greet(&mut self, line: &mut Line) -> Result<(), Fault> {
        self.features = ["time", "reuse"].into();
        let limit = Instant::now() + line.spec.startup;
        let mut has_features = false;
        let mut must_finish = false;
        let usual_limit = limit.min(Instant::now() + FEATURE_WAIT);
        line.process.send("xboard\nprotover 2\n", limit).await?;
        line.offer.variants = vec!["normal".into()];

        loop {
            let nudge = (!has_features).then(|| Instant::now() + NUDGE_INTERVAL).filter(|&time| time < usual_limit);
            let said = match line.process.line(if must_finish { limit } else { nudge.unwrap_or(usual_limit) }).await {
                Err(Fault::Stalled) if nudge.is_some() => {
                    line.process.send("xboard\n", limit).await?;
                    continue;
                }
                // An engine of protocol version 1 says nothing.
                Err(Fault::Stalled) if !must_finish => return Ok(()),
                said => text::decode(said?).into_owned(),
            };

            if said.starts_with(super::xshogi::BANNER) {
                line.offer.name = text::excerpt(&said);
            } else if said.ends_with(") protover") && !line.offer.name.is_empty() {
                line.offer.variants.clear();
                return Ok(());
            }

            for (name, value) in feature_pairs(said.split_once("feature ").map_or("", |found| found.1)) {
                has_features = true;
                let answer = if self.take_feature(name, value, &mut line.offer) { "accepted" } else { "rejected" };
                line.process.send(&format!("{answer} {}\n", text::excerpt(name)), limit).await?;
                match (name, value) {
                    ("done", "1") => return Ok(()),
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
            for option in names.iter() {
                offer.add_option(option, if name == "egt" { Kind::Text } else { Kind::Spin(1, i64::MAX) }, None);
            }
        }

        match (name, SWITCHES.iter().find(|&&switch| switch == name)) {
            (_, Some(switch)) if value == "1" => _ = self.features.insert(switch),
            (_, Some(switch)) => _ = self.features.remove(switch),
            ("myname", _) => offer.name = text::excerpt(value),
            ("variants", _) => offer.variants = value.split(',').map(|variant| variant.trim().into()).collect(),
            ("option", _) => read_option(value, offer),
            _ => return matches!(name, "done" | "egt"),
        }

        true
    }

    /// The engine's name for the variant of a game.
    fn variant_name<'a>(line: &'a Line, start: &Position) -> Result<&'a str, Unsupported> {
        let variant = match start.variant() {
            variant if variant.is_orthodox() && start.needs_chess960() => {
                assay_rules::Variant::find("chess960").map_err(|_| Unsupported::Variant("Chess960"))?
            }
            variant => variant,
        };
        // Giveaway from a position without castling rights is antichess.
        let stand_in = || line.offer.variants.iter().map(String::as_str).find(|&name| name == variant.xboard_name());
        line.offer.variant_name(variant, variant.name()).or_else(stand_in).ok_or(Unsupported::Variant(variant.name()))
    }

    pub(super) fn check_game(&self, line: &Line, start: &Position) -> Result<(), Unsupported> {
        let limits = &line.spec.limits;
        if limits.nodes.is_some() && (limits.is_timed() || !self.features.contains("nps")) {
            return Err(Unsupported::Limit(
                "cannot be limited by nodes: over XBoard that needs the feature nps, and no time limit beside it",
            ));
        }
        XBoard::variant_name(line, start).map(drop)
    }

    /// The commands that start a game, in force mode.
    fn setup(&self, line: &Line, start: &Position) -> Result<String, Fault> {
        let mut commands = String::from("new\n");
        let variant = XBoard::variant_name(line, start)?;
        if variant != "normal" {
            let _ = writeln!(commands, "variant {variant}");
        }

        commands += "force\n";
        let is_stand_in = self.has_setboard() && !start.variant().is_called(variant);
        if start.needs_chess960() || is_stand_in || start.fen() != Position::start(start.variant()).fen() {
            self.write_position(start, &mut commands);
        }

        let limits = &line.spec.limits;
        match (limits.nodes, limits.move_time, &limits.tc) {
            (Some(nodes), ..) => _ = writeln!(commands, "st 1\nnps {nodes}"),
            (_, Some(time), _) => _ = writeln!(commands, "st {}", time.as_secs_f64()),
            // It comes before the opening's moves, so that every engine counts those alike.
            (.., Some(tc)) => write_level(tc.first_period(), &mut commands),
            // Without this an engine would keep to its default clock, and might stop short of the depth.
            _ => _ = writeln!(commands, "st {}", (line.spec.stall.as_secs() / 2).max(1)),
        }
        if let Some(depth) = limits.depth {
            let _ = writeln!(commands, "sd {depth}");
        }

        // In old engines `easy` is a toggle, and `hard` is not.
        commands += if line.spec.ponder { "post\nhard\n" } else { "post\nhard\neasy\n" };
        Ok(commands)
    }

    pub(super) async fn new_game(&mut self, line: &mut Line, start: &Position, options: String) -> Result<(), Fault> {
        self.known = Some((0, *start));
        self.is_playing = false;
        self.period = line.spec.limits.tc.as_ref().map(|tc| tc.first_period());
        self.chess960 = start.needs_chess960();

        let deadline = line.new_game_deadline();
        let commands = options + &self.setup(line, start)?;
        line.process.send(&commands, deadline).await?;
        if !self.features.contains("ping") {
            return Ok(());
        }

        self.pings += 1;
        let pong = format!("pong {}", self.pings);
        line.process.send(&format!("ping {}\n", self.pings), deadline).await?;
        loop {
            let said = text::decode(line.process.line(deadline).await?);
            if Tokens::new(&said).eq(Tokens::new(&pong)) {
                return Ok(());
            } else if let Reply::SetupError = Reply::read(&said, start.turn()) {
                return Err(Fault::Refused(format!("reports: {}", text::one_line(&said))));
            }
        }
    }

    /// The lines that bring a new process to the game's last position, and ask it for a move.
    pub(super) fn replay_script(&self, line: &Line, game: &Game, options: &str) -> Option<String> {
        let mut script = format!("xboard\nprotover 2\n{options}{}", self.setup(line, game.start()).ok()?);
        self.write_moves(Some((0, *game.start())), game, &mut script);
        Some(script + "go\n")
    }

    fn write_position(&self, start: &Position, out: &mut String) {
        if self.features.contains("setboard") {
            let _ = writeln!(out, "setboard {}", start.variant().fen_for_xboard(&start.fen()));
            return;
        }

        // `edit` keeps the side to move, so a move has to be made first to give it to Black.
        if start.turn() == Color::Black {
            *out += if self.features.contains("usermove") { "usermove a2a3\n" } else { "a2a3\n" };
        }

        *out += "edit\n#\n";
        for color in Color::ALL {
            for role in Role::ALL {
                with_board!(start, |board| {
                    for square in board.pieces(color, board::Kind::of(role)) {
                        let _ = writeln!(out, "{}{square}", role.upper_char());
                    }
                });
            }
            *out += color.fold_wb("c\n", ".\n");
        }
    }

    fn write_clocks(&mut self, turn: &Turn, out: &mut String) {
        let us = turn.game.position().turn();
        let Some(own) = &turn.clocks[us as usize] else { return };
        let period = own.period();
        if self.period.replace(period) != Some(period) {
            write_level(Period { moves: own.moves_to_go, ..period }, out);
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
    fn write_moves(&self, known: Option<(usize, Position)>, game: &Game, out: &mut String) {
        let Some((plies, mut position)) = known else { return };
        for &m in &game.moves()[plies..] {
            let in_san = self.features.contains("san") || (self.chess960 && m.is_castle());
            let text = if in_san { position.san(m) } else { m.uci(false) };
            // In coordinates a `+` is a promotion.
            let text = if in_san { text.trim_end_matches(['+', '#']) } else { &text };
            let _ = writeln!(
                out,
                "{}{}",
                if self.features.contains("usermove") { "usermove " } else { "" },
                position.variant().move_for_xboard(text)
            );
            position = position.after(m);
        }
    }

    pub(super) async fn think(
        &mut self,
        line: &mut Line,
        turn: &Turn<'_>,
    ) -> Result<(Option<Move>, SearchInfo), Fault> {
        let mut commands = String::new();
        let position = turn.game.position();
        // A move from the player's own book has been made for the engine, which must not answer the one before it.
        if self.is_playing && self.known.is_some_and(|(plies, _)| plies + 1 < turn.game.moves().len()) {
            commands += "force\n";
            self.is_playing = false;
        }

        if std::mem::replace(&mut self.is_playing, true) {
            self.write_clocks(turn, &mut commands);
            self.write_moves(self.known, turn.game, &mut commands);
        } else {
            self.write_moves(self.known, turn.game, &mut commands);
            self.write_clocks(turn, &mut commands);
            commands += "go\n";
        }

        line.process.send(&commands, turn.deadline).await?;
        let mut search_info = SearchInfo::default();
        let mut has_exact_score = false;
        loop {
            let said = text::decode(line.process.line(turn.deadline).await?);
            let refusal = |what: &str| Err(Fault::Refused(format!("{what}: {}", text::excerpt(&said))));
            match Reply::read(&said, position.turn()) {
                Reply::Move(word) => {
                    let m = legal_move(position, &position.variant().move_of_xboard(word))?;
                    self.known = Some((turn.game.moves().len() + 1, position.after(m)));
                    return Ok((Some(m), search_info));
                }
                Reply::Resignation => return Ok((None, search_info)),
                // The referee has found no ending, so the only claim that stands is a concession.
                Reply::Claim(outcome) => return Err(Fault::FalseClaim(outcome, text::excerpt(&said))),
                Reply::IllegalMove => return refusal("rejects a legal move"),
                Reply::SetupError => return refusal("reports"),
                Reply::Thinking(newer, is_exact) if is_exact || !has_exact_score => {
                    search_info = newer;
                    has_exact_score = is_exact;
                }
                Reply::Thinking(..) | Reply::Other => {}
            }
        }
    }

    /// Says whether the engine can play another game. Without `ping`, its old output could not be told from the new.
    pub(super) async fn end_game(&mut self, line: &mut Line, verdict: &Verdict) -> bool {
        let commands = format!("result {} {{{}}}\nforce\n", verdict.outcome.as_str(), verdict.ending());
        line.process.send(&commands, line.patience()).await.is_ok()
            && self.features.contains("ping")
            && self.features.contains("reuse")
    }
}
