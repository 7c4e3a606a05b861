//! The rated players in order, with all that is printed of them.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use assay_stats::normal_cdf;
use assay_stats::ordo::{Fit, Model, Spread, Standing, errors_in};

use super::Args;
use super::pool::Pool;

/// Losses, draws and wins.
#[derive(Clone, Copy, Default)]
pub(super) struct Results(pub(super) [u64; 3]);

impl Results {
    fn add(&mut self, more: [u64; 3]) {
        for (count, more) in self.0.iter_mut().zip(more) {
            *count += more;
        }
    }

    pub(super) fn games(self) -> u64 {
        self.0.iter().sum()
    }

    pub(super) fn points(self) -> f64 {
        self.0[2] as f64 + self.0[1] as f64 / 2.0
    }

    pub(super) fn percent(self) -> f64 {
        100.0 * self.points() / self.games() as f64
    }
}

#[derive(Clone, Default)]
pub(super) struct Record {
    pub(super) all: Results,
    pub(super) by_opponent: BTreeMap<usize, Results>,
}

/// A line of the table. An older version has no rank of its own.
pub(super) struct Entry {
    pub(super) player: usize,
    pub(super) rank: usize,
    pub(super) is_older: bool,
}

pub(super) struct List<'a> {
    pub(super) names: &'a [String],
    pub(super) fit: Fit,
    pub(super) spread: Option<Spread>,
    /// The standard errors in an error.
    pub(super) width: f64,
    /// Each player's error, where there are simulations.
    pub(super) errors: Vec<f64>,
    pub(super) records: Vec<Record>,
    /// Everyone who has games, the best first.
    pub(super) order: Vec<usize>,
    pub(super) entries: Vec<Entry>,
}

impl<'a> List<'a> {
    pub(super) fn new(args: &Args, pool: &'a Pool, model: &Model) -> Result<List<'a>> {
        let fit = model.fit(&pool.meetings);
        let threads = rayon::ThreadPoolBuilder::new().num_threads(args.cpus.into()).build()?;
        let mut spread =
            (args.simulations > 1).then(|| threads.install(|| model.simulate(&fit, &pool.meetings, args.simulations)));
        if args.pool_relative {
            spread.iter_mut().for_each(Spread::centre);
        }

        let players = pool.names.len();
        let width = errors_in(args.confidence / 100.0);
        let error = |player: usize| match &spread {
            Some(spread) if fit.standings[player] == Standing::Rated => width * spread.rating(player),
            _ => 0.0,
        };
        let errors = (0..players).map(error).collect();

        let mut records = vec![Record::default(); players];
        for meeting in &pool.meetings {
            let [losses, draws, wins] = meeting.results;
            for (player, other, results) in
                [(meeting.white, meeting.black, meeting.results), (meeting.black, meeting.white, [wins, draws, losses])]
            {
                records[player].all.add(results);
                records[player].by_opponent.entry(other).or_default().add(results);
            }
        }

        let mut order = Vec::from_iter((0..players).filter(|&player| fit.standings[player] != Standing::NoGames));
        order.sort_by(|&a, &b| fit.ratings[b].total_cmp(&fit.ratings[a]));

        let older: HashSet<usize> = model.relations.iter().map(|relation| relation.players[1]).collect();
        let mut entries = Vec::new();
        let mut rank = 0;
        for &player in order.iter().filter(|&&player| records[player].all.games() >= args.threshold) {
            let is_older = older.contains(&player);
            rank += usize::from(!is_older);
            if !(is_older && args.remove_older) {
                entries.push(Entry { player, rank, is_older });
            }
        }
        Ok(List { names: &pool.names, fit, spread, width, errors, records, order, entries })
    }

    pub(super) fn lead(&self, player: usize, other: usize) -> f64 {
        self.fit.ratings[player] - self.fit.ratings[other]
    }

    /// The standard error of a lead. A rating that is only a bound has none.
    pub(super) fn deviation(&self, player: usize, other: usize) -> Option<f64> {
        let spread = self.spread.as_ref()?;
        [player, other]
            .iter()
            .all(|&one| self.fit.standings[one] == Standing::Rated)
            .then(|| spread.lead(player, other))
    }

    /// The confidence, in percent, that one player is better than another.
    pub(super) fn superiority(&self, player: usize, other: usize) -> Option<f64> {
        let errors = self.lead(player, other) / self.deviation(player, other)?;
        Some(if errors.is_nan() { 50.0 } else { 100.0 * normal_cdf(errors) })
    }

    /// The mean of some figure of a player's opponents, over its games.
    pub(super) fn of_opponents(&self, player: usize, figure: impl Fn(usize, f64) -> f64) -> f64 {
        let record = &self.records[player];
        let shares = record
            .by_opponent
            .iter()
            .map(|(&other, results)| (other, results.games() as f64 / record.all.games() as f64));
        shares.map(|(other, share)| share * figure(other, share)).sum()
    }
}
