//! One game between two players, with every move checked and timed.

use std::sync::Arc;
use std::time::{Duration, Instant};

use assay_common::Rng;
use assay_rules::{Color, Ending, Game, Move, Outcome};

use super::window::Window;
use crate::game::adjudication::{Counting, Streaks};
use crate::game::clock::Clock;
use crate::game::scrutiny::{Remark, Search};
use crate::game::search_info::{Score, SearchInfo};
use crate::game::verdict::{Cause, Fault, Verdict};
use crate::plan::Conditions;
use crate::players::protocol::{RunningEngine, Turn};
use crate::players::spec::{EngineSpec, Protocol};

/// What is noted as a game goes on.
pub(super) struct Minutes<'a> {
    /// One for each move played.
    pub search_infos: Vec<SearchInfo>,
    pub remarks: Vec<Remark>,
    pub window: Option<&'a Window>,
}

impl Minutes<'_> {
    fn note(&mut self, m: Move, search_info: SearchInfo) {
        if let Some(window) = self.window {
            window.play(m, &search_info);
        }
        self.search_infos.push(search_info);
    }
}

/// The seeds of what is left to chance in a game.
pub(super) struct Luck {
    /// Of Black's and White's node limits, if those vary.
    pub jitters: [Option<u64>; 2],
    /// Of the moves from the players' own books. The games of one opening share it.
    pub book: u64,
}

pub(super) fn forfeit(game: &Game, culprit: Color, fault: Fault) -> Verdict {
    let is_drawn = fault == Fault::OutOfTime && !game.position().can_win(!culprit);
    Verdict {
        outcome: if is_drawn { Outcome::Draw } else { Outcome::Win(!culprit) },
        cause: Cause::Fault(culprit, fault),
    }
}

/// An engine that has not moved so long after its time ran out is hanging, and not late.
const HANG: Duration = Duration::from_secs(5);

/// Games under a node limit repeat themselves, unless it varies by this share either way.
const JITTER: f64 = 0.15;

fn jittered(nodes: u64, seed: u64, game: &Game) -> u64 {
    let draw = Rng::derive(&[seed, game.moves().len() as u64]).unit();
    (nodes as f64 * (1.0 + JITTER * (2.0 * draw - 1.0))).ceil() as u64
}

/// Asks for one move, with the clocks of a game's start. `None` is a resignation.
pub(super) async fn ask(player: &mut RunningEngine, game: &Game) -> Result<Option<(Move, SearchInfo)>, Fault> {
    let spec = player.spec().clone();
    let clocks = [(); 2].map(|()| spec.limits.tc.as_ref().map(Clock::new));
    let time = clocks[0].as_ref().map_or(Duration::ZERO, |clock| clock.left);

    let started = Instant::now();
    let turn = Turn { game, clocks: &clocks, nodes: spec.limits.nodes, deadline: started + time + spec.stall };
    let (m, search_info) = player.think(&turn).await?;
    Ok(m.map(|m| (m, SearchInfo { time: started.elapsed(), ..search_info })))
}

/// Plays one move of `game`, for its score.
pub(super) async fn probe(player: &mut RunningEngine, game: &mut Game, search_infos: &mut Vec<SearchInfo>) -> Verdict {
    let us = game.position().turn();
    match ask(player, game).await {
        Ok(Some((m, search_info))) => {
            search_infos.push(search_info);
            game.play(m);
            let outcome = game.ending().map_or(Outcome::Draw, |(outcome, _)| outcome);
            Verdict { outcome, cause: Cause::Probe }
        }
        Ok(None) => Verdict { outcome: Outcome::Win(!us), cause: Cause::Resignation },
        Err(fault) => forfeit(game, us, fault),
    }
}

/// A move from a player's own book that repeats no position.
fn book_move(spec: &EngineSpec, game: &Game, seed: u64) -> Option<Move> {
    let own = spec.quirks.book.as_ref().filter(|own| game.moves().len() < own.plies)?;
    let m = Rng::derive(&[seed, game.moves().len() as u64]).choose_weighted(&own.book.moves(game.position()).ok()?)?;
    (!game.earlier_keys().contains(&game.position().after(m).key())).then_some(m)
}

/// The clocks of Black and White after an opening.
fn clocks<'a>(specs: &'a [Arc<EngineSpec>; 2], game: &Game) -> [Option<Clock<'a>>; 2] {
    let mut clocks = specs.each_ref().map(|spec| {
        let mut clock = Clock::new(spec.limits.tc.as_ref()?);
        if spec.quirks.is_prepaid {
            clock.prepay();
        }
        Some(clock)
    });

    // An XBoard engine counts the opening's moves towards its first period, so both clocks do.
    if specs.iter().any(|spec| spec.protocol == Protocol::Xboard) {
        for (position, _) in game.steps() {
            clocks[position.turn() as usize].iter_mut().for_each(Clock::count_move);
        }
    }
    clocks
}

/// The verdict on a search that ended in a fault.
fn failed_search(game: &Game, spec: &EngineSpec, counting: Counting, fault: Fault) -> Verdict {
    let us = game.position().turn();
    match fault {
        Fault::FalseClaim(outcome, _) if outcome == Outcome::Win(us) && game.position().may_declare_win() => {
            Verdict { outcome, cause: Cause::Rules(Ending::Impasse) }
        }
        Fault::FalseClaim(outcome, _) if spec.quirks.is_trusted => Verdict { outcome, cause: Cause::Trust },
        Fault::Stalled if spec.limits.is_timed() && counting.flag_always_loses => {
            Verdict { outcome: Outcome::Win(!us), cause: Cause::Fault(us, Fault::OutOfTime) }
        }
        Fault::Stalled if spec.limits.is_timed() => forfeit(game, us, Fault::OutOfTime),
        fault => forfeit(game, us, fault),
    }
}

fn by_rules(game: &Game) -> Option<Verdict> {
    game.ending().map(|(outcome, ending)| Verdict { outcome, cause: Cause::Rules(ending) })
}

/// What a neutral judge makes of the game, from the side that has just moved. One that fails says no more.
async fn opinion(judge: &mut Option<RunningEngine>, game: &Game) -> SearchInfo {
    let Some(player) = judge else { return SearchInfo::default() };
    let Ok(answer) = ask(player, game).await else {
        *judge = None;
        return SearchInfo::default();
    };

    let score = answer.and_then(|(_, search_info)| search_info.score);
    SearchInfo { score: score.map(Score::negated), ..SearchInfo::default() }
}

/// Plays `game` to its end. `players` are Black and White.
pub(super) async fn play(
    players: [&mut RunningEngine; 2],
    judge: &mut Option<RunningEngine>,
    luck: Luck,
    game: &mut Game,
    conditions: &Conditions,
    minutes: &mut Minutes<'_>,
) -> Verdict {
    let Conditions { adjudication, scrutiny, .. } = conditions;
    let specs = [players[0].spec().clone(), players[1].spec().clone()];
    let mut clocks = clocks(&specs, game);
    let mut streaks = Streaks::default();
    let mut verdict = adjudication.judge_opening(game);

    loop {
        if let Some(verdict) = verdict {
            return verdict;
        }

        let us = game.position().turn();
        let spec = &specs[us as usize];
        if let Some(m) = book_move(spec, game, luck.book) {
            let search_info = SearchInfo { is_book: true, ..SearchInfo::default() };
            clocks[us as usize].iter_mut().for_each(Clock::count_move);
            game.play(m);
            verdict = by_rules(game).or_else(|| adjudication.judge(game, &search_info, false, &mut streaks));
            minutes.note(m, search_info);
            continue;
        }

        let player = &mut *players[us as usize];
        let allowed = match clocks[us as usize].as_ref().map(|clock| clock.left).or(spec.limits.move_time) {
            Some(time) => time + spec.margin,
            None => spec.quirks.untimed_move.unwrap_or(spec.stall),
        };
        let nodes =
            spec.limits.nodes.map(|nodes| luck.jitters[us as usize].map_or(nodes, |seed| jittered(nodes, seed, game)));
        let started = Instant::now();
        let deadline = started + allowed;
        let (m, mut search_info) = match player.think(&Turn { game, clocks: &clocks, nodes, deadline }).await {
            Ok((Some(m), search_info)) => (m, SearchInfo { time: started.elapsed(), ..search_info }),
            Ok((None, _)) => return Verdict { outcome: Outcome::Win(!us), cause: Cause::Resignation },
            Err(Fault::Stalled) if spec.is_on_trial && !player.is_only_late(deadline + HANG).await => {
                return forfeit(game, us, Fault::Stalled);
            }
            Err(fault) => return failed_search(game, spec, adjudication.counting, fault),
        };
        for clock in clocks[us as usize].iter_mut() {
            clock.charge(search_info.time);
        }

        if scrutiny.is_needed() {
            let search = Search {
                game,
                best: m,
                transcript: player.transcript(),
                main_line: player.main_line(),
                format: player.move_format(game.position()),
                time_left: clocks[us as usize].as_ref().map_or(Duration::ZERO, |clock| clock.left),
                earlier: minutes.search_infos.last().and_then(|search_info| search_info.score),
            };
            scrutiny.examine(&search, &mut search_info, &mut minutes.remarks);
        }

        game.play(m);
        verdict = by_rules(game);
        if verdict.is_none() && conditions.judge.is_some() {
            let is_asked = adjudication.needs_score(game, &streaks);
            let opinion = if is_asked { opinion(judge, game).await } else { SearchInfo::default() };
            verdict = adjudication.judge(game, &opinion, false, &mut streaks);
        } else if verdict.is_none() {
            verdict = adjudication.judge(game, &search_info, spec.quirks.is_trusted, &mut streaks);
        }
        minutes.note(m, search_info);
        if verdict.is_none()
            && let Err(fault) = player.ponder(&Turn { game, clocks: &clocks, nodes, deadline }).await
        {
            return forfeit(game, us, fault);
        }
    }
}
