//! A game to be played, and its PGN once it has been.

use std::fmt::Write;

use assay_rules::Game;
use assay_rules::pgn::{Writer, tags};

use crate::protocol::{Score, Thought};
use crate::spec::{EngineSpec, Options};
use crate::verdict::Verdict;

/// One side of a game.
pub(crate) struct Seat {
    /// An index into the arena's engines.
    pub(crate) engine: usize,
    pub(crate) name: String,
    /// Set for this game, on top of the engine's own options.
    pub(crate) options: Options,
    /// A seed by which its node limit varies from move to move.
    pub(crate) jitter: Option<u64>,
}

/// Everything that decides one game.
pub(crate) struct Assignment {
    /// From 1.
    pub(crate) number: u64,
    pub(crate) round: u64,
    /// White and Black.
    pub(crate) seats: [Seat; 2],
    pub(crate) opening: Game,
    /// The engines are given the opening's last position as their start, as those must be that know no draft.
    pub(crate) hides_opening: bool,
    pub(crate) tags: Vec<(&'static str, String)>,
}

/// How games are written.
#[derive(Clone, Debug, Default)]
pub(crate) struct Style {
    pub(crate) event: String,
    pub(crate) site: String,
    pub(crate) run: String,
    pub(crate) seed: u64,
    /// No comments on the moves.
    pub(crate) minimal: bool,
    /// Each move's time. Without it, games under depth or node limits are the same to the byte on every run.
    pub(crate) times: bool,
    pub(crate) nodes: bool,
}

/// A finished game.
pub(crate) struct Played {
    pub(crate) assignment: Assignment,
    pub(crate) game: Game,
    pub(crate) thoughts: Vec<Thought>,
    pub(crate) verdict: Verdict,
    /// The names that White's and Black's engines gave themselves.
    pub(crate) identities: [String; 2],
}

impl Played {
    pub(crate) fn to_pgn(&self, style: &Style, engines: &[EngineSpec]) -> String {
        let Played { assignment, game, verdict, .. } = self;
        let seats = &assignment.seats;
        let outcome = Some(verdict.outcome);
        let mut writer =
            Writer::new(&style.event, &style.site, assignment.round, [&seats[0].name, &seats[1].name], outcome);
        writer
            .tag(tags::FORMAT, tags::VERSION)
            .tag(tags::RUN, &style.run)
            .tag(tags::GAME, assignment.number)
            .start_tags(game.start());
        let [white, black] = [0, 1].map(|side| &engines[seats[side].engine].limits);

        match [white.time_tag(), black.time_tag()] {
            [white, black] if white == black => writer.tag("TimeControl", white),
            [white, black] => writer.tag("WhiteTimeControl", white).tag("BlackTimeControl", black),
        };

        writer.tag("Termination", verdict.termination()).tag("PlyCount", game.moves().len());
        let mut limits = [white.to_string(), black.to_string()].to_vec();
        limits.sort();
        limits.dedup();
        writer
            .tag(tags::ENDING, verdict.ending())
            .tag(tags::SEED, style.seed)
            .tag(tags::LIMITS, limits.join(" against "));
        writer.tag(tags::WHITE_ENGINE, &self.identities[0]).tag(tags::BLACK_ENGINE, &self.identities[1]);
        assignment.tags.iter().for_each(|(name, value)| _ = writer.tag(name, value));
        let book_plies = assignment.opening.moves().len();
        writer.finish(game, outcome, |ply, comment| {
            match ply.checked_sub(book_plies).map(|index| self.thoughts.get(index)) {
                _ if style.minimal => {}
                None => comment.push_str("book"),
                Some(thought) => thought.into_iter().for_each(|thought| write_thought(thought, style, comment)),
            }

            if ply + 1 >= game.moves().len() {
                comment.extend([if comment.is_empty() { "" } else { ", " }, &verdict.describe()]);
            }
        })
    }
}

/// `+0.13/12 0.290s`, as CuteChess and fastchess write it. Mates are counted in plies there.
fn write_thought(thought: &Thought, style: &Style, out: &mut String) {
    let _ = match thought.score {
        None => Ok(()),
        Some(Score::Centipawns(0)) => write!(out, "0.00/{}", thought.depth),
        Some(Score::Centipawns(value)) => write!(
            out,
            "{}{}.{:02}/{}",
            if value < 0 { '-' } else { '+' },
            value.abs() / 100,
            value.abs() % 100,
            thought.depth
        ),
        Some(Score::Mate(moves @ 1..)) => write!(out, "+M{}/{}", 2 * moves - 1, thought.depth),
        Some(Score::Mate(moves)) => write!(out, "-M{}/{}", -2 * moves, thought.depth),
    };

    if style.times {
        let _ = write!(
            out,
            "{}{}.{:03}s",
            if out.is_empty() { "" } else { " " },
            thought.time.as_secs(),
            thought.time.subsec_millis()
        );
    }

    if let Some(nodes) = thought.nodes.filter(|_| style.nodes) {
        let _ = write!(out, ", n={nodes}");
    }
}
