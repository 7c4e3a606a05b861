//! When a search stops.

use std::time::{Duration, Instant};

use assay_rules::Move;

/// The most moves to go that a clock is shared among.
const MAX_MOVES_TO_GO: u32 = 30;
/// The moves that a clock is shared among if nothing says how long the game will be.
const USUAL_MOVES: u32 = 20;
/// How far one move may overrun its share.
const OVERRUN: u32 = 4;
/// So many increments, or overheads if those are less, are not planned with. A game that lives on its increment would
/// otherwise keep so little on the clock that one late wake-up loses it.
const CUSHION: u32 = 8;
const SHORT: Duration = Duration::from_millis(10);

/// The clock of the side to move.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clock {
    pub(crate) left: Duration,
    pub(crate) increment: Duration,
    pub(crate) moves_to_go: Option<u32>,
}

impl Clock {
    /// The share of a move that the search does not plan.
    pub(crate) fn usual_share(&self, reserve: Duration) -> Duration {
        self.share(reserve, USUAL_MOVES)
    }

    /// The usual time for one move, with `reserve` kept on the clock. With no moves to go, it lasts for `expected_moves`.
    fn share(&self, reserve: Duration, expected_moves: u32) -> Duration {
        let moves = self.moves_to_go.map_or(expected_moves, |moves| moves.saturating_add(1).min(MAX_MOVES_TO_GO));
        self.left.saturating_sub(reserve) / moves + self.increment / 2
    }
}

/// What ends a search. With no limit it runs until it is stopped.
#[derive(Clone, Debug, Default)]
pub struct Limits {
    pub(crate) depth: Option<u32>,
    pub(crate) nodes: Option<u64>,
    /// No new iteration starts past this many nodes.
    pub(crate) soft_nodes: Option<u64>,
    /// The same, while the side to move is in check or its best move captures or promotes.
    pub(crate) noisy_nodes: Option<u64>,
    pub(crate) time: Option<Duration>,
    pub(crate) clock: Option<Clock>,
    /// Look for a mate in this many moves.
    pub(crate) mate: Option<u32>,
    /// The clock stands still until [`Signal::PonderHit`](super::Signal::PonderHit).
    pub(crate) ponder: bool,
    /// The only root moves to consider, unless it is empty.
    pub(crate) moves: Vec<Move>,
}

impl Limits {
    /// A search to a depth.
    pub fn depth(plies: u32) -> Limits {
        Limits { depth: Some(plies), ..Limits::default() }
    }

    /// A search for a time.
    pub fn time(time: Duration) -> Limits {
        Limits { time: Some(time), ..Limits::default() }
    }

    /// A search that finishes the iteration in which it passes this many nodes, within reason.
    pub fn about_nodes(nodes: u64) -> Limits {
        Limits { soft_nodes: Some(nodes), nodes: Some(nodes.saturating_mul(20)), ..Limits::default() }
    }

    /// The same limits, with fewer nodes where the side to move is in check or its best move captures or promotes.
    pub fn with_noisy_nodes(self, nodes: u64) -> Limits {
        Limits { noisy_nodes: Some(nodes), ..self }
    }

    /// The same limits, and a depth beside them.
    pub fn with_depth(self, plies: u32) -> Limits {
        Limits { depth: Some(plies), ..self }
    }

    /// A search of exactly this many nodes.
    pub fn nodes(nodes: u64) -> Limits {
        Limits { nodes: Some(nodes), ..Limits::default() }
    }

    /// Like [`Limits::about_nodes`], and sure to be short.
    pub(crate) fn judging(nodes: u64, time: Duration) -> Limits {
        Limits { time: (time < Duration::from_secs(1)).then_some(time), ..Limits::about_nodes(nodes / 2) }
    }

    /// The nodes and the time that a placement may take. A depth stands for about the nodes that it takes in chess.
    pub(crate) fn for_draft(&self, overhead: Duration) -> (u64, Duration) {
        const MOST_NODES: u64 = 5_000_000;
        let nodes = [self.soft_nodes, self.nodes, self.depth.map(|depth| 40 << depth.min(20))];
        let times = [
            self.time.map(|time| time / 2),
            self.clock.map(|clock| clock.usual_share(overhead).min(clock.left.saturating_sub(overhead) / 8)),
        ];
        (
            nodes.into_iter().flatten().fold(MOST_NODES, u64::min),
            times.into_iter().flatten().fold(Duration::MAX, Duration::min),
        )
    }

    /// Whether nothing but depth ends the search.
    pub(super) fn is_depth_alone(&self) -> bool {
        self.depth.is_some() && self.nodes.is_none() && self.time.is_none() && self.clock.is_none()
    }

    pub(crate) fn is_unlimited(&self) -> bool {
        self.depth.or(self.mate).is_none() && self.nodes.is_none() && self.time.is_none() && self.clock.is_none()
    }
}

/// The time that one search may take.
pub(super) struct Timer {
    /// When our clock started; `None` while pondering.
    running_since: Option<Instant>,
    /// The usual time for this move, if a clock is being managed.
    share: Option<Duration>,
    hard: Duration,
}

impl Timer {
    pub(super) fn new(limits: &Limits, overhead: Duration, expected_moves: u32, now: Instant) -> Timer {
        let mut timer = Timer { running_since: (!limits.ponder).then_some(now), share: None, hard: Duration::MAX };
        if let Some(clock) = limits.clock {
            let usable = clock.left.saturating_sub(overhead);
            let cushion = overhead.min(clock.increment).saturating_mul(CUSHION);
            let share = clock.share(overhead.saturating_add(cushion), expected_moves);

            // A clock that has eaten into its cushion must fill up again, although iterations overrun their share.
            let share = if usable < cushion { share.mul_f64(usable.div_duration_f64(cushion)) } else { share };
            timer.share = Some(share);
            timer.hard = share.saturating_mul(OVERRUN).min(usable / 2);
        }

        if let Some(time) = limits.time {
            timer.hard = timer.hard.min(time.saturating_sub(overhead.min(time / 10)));
        }

        timer
    }

    pub(super) fn ponder_hit(&mut self) {
        self.running_since.get_or_insert_with(Instant::now);
    }

    /// Whether the usual pause between two looks at the clock would be much of its time.
    pub(super) fn is_short(&self) -> bool {
        self.hard < SHORT
    }

    pub(super) fn is_up(&self) -> bool {
        self.running_since.is_some_and(|since| since.elapsed() >= self.hard)
    }

    /// Whether to start no further iteration, when the move deserves `need` times its share.
    pub(super) fn has_had_enough(&self, need: f64) -> bool {
        let (Some(since), Some(share)) = (self.running_since, self.share) else { return false };
        since.elapsed().as_secs_f64() >= share.as_secs_f64() * need
    }
}

#[test]
fn a_clock_that_is_nearly_empty_spends_less_than_its_increment() {
    let milliseconds = Duration::from_millis;
    let hard = |left| {
        let clock = Clock { left: milliseconds(left), increment: milliseconds(1), moves_to_go: None };
        Timer::new(&Limits { clock: Some(clock), ..Limits::default() }, milliseconds(5), 20, Instant::now()).hard
    };
    assert_eq!([hard(13), hard(7), hard(5)], [milliseconds(2), Duration::from_micros(500), Duration::ZERO]);
}
