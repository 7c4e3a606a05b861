//! The tags that assay adds to a game, which carry all that analysis and resuming need.

/// The version of these tags.
pub const VERSION: u32 = 1;

/// [`VERSION`].
pub const FORMAT: &str = "AssayFormat";
/// Identifies the plan that the game belongs to.
pub const RUN: &str = "AssayRun";
/// The game's number in that plan, from 1.
pub const GAME: &str = "AssayGame";
/// Shared by the two games of one opening.
pub const PAIR: &str = "AssayPair";
/// [`SCREEN`], [`FINAL`] or [`ROUND_ROBIN`]; absent outside experiments.
pub const STAGE: &str = "AssayStage";
/// The plan's seed.
pub const SEED: &str = "AssaySeed";
/// The search limits, such as `depth 2`.
pub const LIMITS: &str = "AssayLimits";
/// The options that every agent shares.
pub const OPTIONS: &str = "AssayOptions";
/// The experiment's factors, separated by commas.
pub const FACTORS: &str = "AssayFactors";
/// For each factor, `+` if the players that have it want more of it, `-` if less, and `?` if that is not clear.
pub const DIRECTIONS: &str = "AssayDirections";
/// What "off" and "on" mean for the factors that are not plain switches.
pub const LEVELS: &str = "AssayLevels";
/// For a variant from a rule file: its [`Variant::definition`](assay_rules::Variant::definition).
pub const RULES: &str = "AssayRules";
/// Why the game ended, in a few fixed words.
pub const ENDING: &str = "AssayEnding";
/// White's level of each factor, as a string of `0` and `1`.
pub const WHITE_FACTORS: &str = "WhiteFactors";
/// Black's level of each factor.
pub const BLACK_FACTORS: &str = "BlackFactors";
/// The name that White's engine gave itself.
pub const WHITE_ENGINE: &str = "WhiteEngine";
/// The name that Black's engine gave itself.
pub const BLACK_ENGINE: &str = "BlackEngine";

/// Who played White: the player's name, ` | `, and hashes of its program, its settings and the files that they name.
pub const WHITE_IDENTITY: &str = "WhiteIdentity";
/// Who played Black.
pub const BLACK_IDENTITY: &str = "BlackIdentity";
/// The computer that played the game, if that was not the one with the run's folder.
pub const HOST: &str = "AssayHost";
/// What the clocks were multiplied by there.
pub const PACE: &str = "AssayPace";
/// A hash of the file of openings.
pub const BOOK: &str = "AssayBook";
/// The values that White's parameters had in a tuning.
pub const WHITE_OPTIONS: &str = "WhiteOptions";
/// The values of Black's.
pub const BLACK_OPTIONS: &str = "BlackOptions";
/// After a fault: how the engine's process ended, and the last lines of its standard error.
pub const FAULT: &str = "AssayFault";
/// After a fault: a shell command that puts the last position to the engine again.
pub const REPLAY: &str = "AssayReplay";
/// The first level of each factor that has more than two, as `NAME=LEVEL`, separated by commas.
pub const FIRST_LEVELS: &str = "AssayFirstLevels";

/// In a study or a book: for each ply of the opening that the engine judged, 1 if the first move tried was good, else 0.
pub const TRIES: &str = "AssayTries";

/// The stage of a factorial's random subsets.
pub const SCREEN: &str = "screen";
/// The stage of a factorial's closing round robin.
pub const FINAL: &str = "final";
/// The stage that measures the factors which a screen holds on.
pub const APART: &str = "apart";
/// The stage in which a stronger player checks a screen's effects.
pub const CHECK: &str = "check";
/// The only stage of a round robin.
pub const ROUND_ROBIN: &str = "round-robin";

/// The [`ENDING`] of a game that reached the ply limit.
pub const CUT_OFF: &str = "maximum length";
/// The ending of a game that was adjudicated by scores.
pub const BY_SCORES: &str = "adjudication by score";

/// The [`ENDING`] of a game that was begun only for the score of its first move.
pub const PROBE: &str = "probe";

/// The [`ENDING`] of a game that was lost on time.
pub const TIME_FORFEIT: &str = "time forfeit";

/// Whether an [`ENDING`] is an engine's fault. These are the words of the `Termination` tag too.
pub fn is_fault(ending: &str) -> bool {
    ["abandoned", "stalled connection", TIME_FORFEIT, "illegal move", "rules infraction"].contains(&ending)
}

const AGENT: &str = "Agent_";

/// The name of the agent that has these factors on.
pub fn agent_name<'a>(factors: impl IntoIterator<Item = &'a str>) -> String {
    let mut factors: Vec<&str> = factors.into_iter().collect();
    factors.sort_unstable();
    format!("{AGENT}{}", factors.join("__"))
}

/// The factors that an agent's name lists; `None` for any other player.
pub fn agent_factors(name: &str) -> Option<impl Iterator<Item = &str>> {
    // A number in brackets only tells two equal agents apart.
    let name = name.strip_suffix(')').and_then(|name| name.rsplit_once(" (")).map_or(name, |parts| parts.0);
    Some(name.strip_prefix(AGENT)?.split("__").filter(|factor| !factor.is_empty()))
}
