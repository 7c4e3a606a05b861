//! Why a game ended.

use assay_pgn::tags;
use assay_rules::{Color, Ending, Outcome};

/// What an engine did wrong. It costs the game, and the process is replaced.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// It exited, or closed a pipe.
    Exited,
    /// It missed a deadline that no clock set.
    Stalled,
    OutOfTime,
    IllegalMove(String),
    /// It claimed a result, in the line given, that the rules do not bear out.
    FalseClaim(Outcome, String),
    /// It broke the protocol in the way described.
    Refused(String),
}

impl Fault {
    /// What the engine did, to follow its name.
    pub fn describe(&self) -> String {
        match self {
            Fault::Exited => "disconnects".into(),
            Fault::Stalled => "stalls".into(),
            Fault::OutOfTime => "loses on time".into(),
            Fault::IllegalMove(text) => format!("makes an illegal move: {text}"),
            Fault::FalseClaim(_, line) => format!("makes a false claim: {line}"),
            Fault::Refused(how) => how.clone(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    Rules(Ending),
    /// Both engines' scores, or the loser's.
    Scores,
    Tablebase,
    /// The mate score or the claim of an engine whose word is taken.
    Trust,
    CutOff,
    /// Only the first move and its score were wanted.
    Probe,
    Resignation,
    Fault(Color, Fault),
}

#[derive(Clone, Debug)]
pub struct Verdict {
    pub outcome: Outcome,
    pub cause: Cause,
}

pub fn side(color: Color) -> &'static str {
    color.fold_wb("White", "Black")
}

impl Verdict {
    /// The side at fault, if any.
    pub fn culprit(&self) -> Option<Color> {
        if let Cause::Fault(color, _) = self.cause { Some(color) } else { None }
    }

    /// The `Termination` tag, as CuteChess writes it.
    pub fn termination(&self) -> &'static str {
        match &self.cause {
            Cause::Rules(_) | Cause::Resignation => "normal",
            Cause::Scores | Cause::Tablebase | Cause::Trust | Cause::CutOff | Cause::Probe => "adjudication",
            Cause::Fault(_, Fault::Exited) => "abandoned",
            Cause::Fault(_, Fault::Stalled) => "stalled connection",
            Cause::Fault(_, Fault::OutOfTime) => tags::TIME_FORFEIT,
            Cause::Fault(_, Fault::IllegalMove(_)) => "illegal move",
            Cause::Fault(_, Fault::Refused(_) | Fault::FalseClaim(..)) => "rules infraction",
        }
    }

    /// The kind of ending, for tallies.
    pub fn ending(&self) -> &'static str {
        match &self.cause {
            Cause::Rules(ending) => ending.as_str(),
            Cause::Scores => tags::BY_SCORES,
            Cause::Tablebase => "adjudication by tablebase",
            Cause::Trust => "trusted claim",
            Cause::CutOff => tags::CUT_OFF,
            Cause::Probe => tags::PROBE,
            Cause::Resignation => "resignation",
            Cause::Fault(..) => self.termination(),
        }
    }

    /// Whether an engine has exited or stopped answering, where no clock ran out.
    pub fn is_crash(&self) -> bool {
        matches!(self.cause, Cause::Fault(_, Fault::Exited | Fault::Stalled))
    }

    /// The ending in a sentence, in CuteChess's words where it has them.
    pub fn describe(&self) -> String {
        match (&self.cause, self.outcome) {
            (Cause::Fault(color, _), Outcome::Draw) => {
                format!("Draw by timeout: {} is out of time, and {} cannot win", side(*color), side(!*color))
            }
            (Cause::Fault(color, Fault::Stalled), _) => format!("{}'s connection stalls", side(*color)),
            (Cause::Fault(color, fault), _) => format!("{} {}", side(*color), fault.describe()),
            (Cause::Rules(Ending::Checkmate), Outcome::Win(winner)) => format!("{} mates", side(winner)),
            (Cause::Rules(ending), Outcome::Win(winner)) => format!("{} wins: {}", side(winner), ending.as_str()),
            (Cause::Rules(ending), Outcome::Draw) => format!("Draw by {}", ending.as_str()),
            (Cause::Resignation, Outcome::Win(winner)) => format!("{} resigns", side(!winner)),
            (cause, outcome) => {
                let who =
                    if let Outcome::Win(winner) = outcome { format!("{} wins", side(winner)) } else { "Draw".into() };
                let why = match cause {
                    Cause::Tablebase => ": SyzygyTB",
                    Cause::Trust => ": trusted mate score",
                    Cause::CutOff => ": maximal game length",
                    Cause::Probe => ": only a score was asked for",
                    _ => "",
                };
                format!("{who} by adjudication{why}")
            }
        }
    }
}
