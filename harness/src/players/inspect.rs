//! Trying an engine once, before any game, so that a mistake in its settings is an error and not a heap of forfeits.

use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use assay_common::Rng;
use assay_rules::{Game, Position};

use super::log::Log;
use super::protocol::{Offer, RunningEngine, Trial};
use super::spec::EngineSpec;
use crate::game::openings::Openings;
use crate::game::verdict::Fault;

/// The random games, and their most plies, along which an engine's moves are counted against ours.
const PERFT_GAMES: u64 = 6;
const PERFT_PLIES: usize = 60;
const TRIAL_NODES: u64 = 1000;

/// Sees that an engine runs, plays from `start` and the openings by our rules, and takes all its options. Gives what
/// it says about itself.
pub async fn inspect(
    spec: &Arc<EngineSpec>,
    start: &Position,
    openings: &Openings,
    log: Option<&Arc<Log>>,
) -> Result<Offer> {
    let mut player = RunningEngine::spawn(spec, log)?;
    match player.greet().await {
        Ok(()) => {}
        Err(Fault::Stalled) => bail!(
            "it did not introduce itself within {:?}; check its protocol, or allow more start-up time",
            spec.startup
        ),
        Err(_) => {
            let last_words = player.last_words().await;
            bail!("it exited before it had introduced itself ({last_words}); check its command and protocol")
        }
    }

    player.check_game(start).await.map_err(|error| anyhow!("it {error}"))?;
    if !player.takes_any_position() {
        for position in openings.starts() {
            player.check_position(&position?).map_err(|error| anyhow!("it {error}"))?;
        }
    }
    for (name, value) in spec.options.iter().chain(spec.levels.iter().flatten()) {
        if let Err(error) = player.offer().check(name, value)
            && !spec.quirks.skips_bad_options
        {
            bail!(error);
        }
    }

    let offer = player.offer().clone();
    let no_levels = [Vec::new()];
    for options in if spec.levels.is_empty() { &no_levels[..] } else { &spec.levels } {
        match player.new_game(start, options).await {
            Ok(()) => {}
            Err(Fault::Refused(how)) => bail!("it {how}"),
            // Any other fault is left for the games to record.
            Err(_) => return Ok(offer),
        }
    }

    if !check_limit(&mut player, start).await? {
        return Ok(offer);
    }
    if start.variant().rules_for_others().is_some() {
        compare_rules(&mut player, start).await?;
    }
    player.quit().await;
    Ok(offer)
}

/// An engine that does not know `go nodes` searches on, and would stall in every game. So it is asked for a search that
/// must end at once. Says whether it is still fit to be asked more.
async fn check_limit(player: &mut RunningEngine, start: &Position) -> Result<bool> {
    let spec = player.spec().clone();
    let is_strict = !spec.limits.is_timed() && !spec.quirks.skips_bad_options && start.ending().is_none();
    let Some(nodes) = spec.limits.nodes.filter(|_| is_strict) else { return Ok(true) };

    let limit = format!("nodes {}", nodes.min(TRIAL_NODES));
    match player.try_limit(start, &limit, spec.startup.min(spec.stall)).await {
        Trial::Ended => Ok(true),
        Trial::Failed => Ok(false),
        Trial::Ignored => {
            bail!("it does not obey `go {limit}`, and searches on; give it another limit, such as a clock")
        }
    }
}

/// An engine may pass over a key of a rule file that it does not know, and would then lose by illegal moves.
async fn compare_rules(player: &mut RunningEngine, start: &Position) -> Result<()> {
    for seed in 0..PERFT_GAMES {
        let mut rng = Rng::new(seed);
        let mut game = Game::new(*start);
        if player.new_game(start, &Vec::new()).await.is_err() {
            return Ok(());
        }

        while game.ending().is_none() && game.moves().len() < PERFT_PLIES {
            let ours = game.position().legal_moves();
            let Some(theirs) = player.count_moves(&game).await else { return Ok(()) };
            if theirs != ours.len() as u64 {
                bail!(
                    "it plays {} by other rules: its perft finds {theirs} moves in {}, where there are {}; \
                     it may not know a key of the rule file",
                    start.variant().name(),
                    game.position().fen(),
                    ours.len()
                );
            }
            game.play(ours[rng.below(ours.len())]);
        }
    }
    Ok(())
}
