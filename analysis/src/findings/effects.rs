//! What each factor is worth: the model's figures, and the classic ones beside them.

use assay_stats::{Encounter, FactorData, FactorModel};

use super::{Roster, records, some_of};
use crate::Options;
use crate::model::{ByCount, ByPresence, Finding, Marginal, ModelFit, Record, Report, Synergy, Triple, rounded};

/// The agents that played, each with its levels and results.
struct Agents(Vec<(u64, Record)>);

impl Agents {
    /// The number of the agents that pass a test, their games, and the unweighted mean of their score rates.
    fn of(&self, test: impl Fn(u64) -> bool) -> (u64, u64, Option<f64>) {
        let chosen = self.0.iter().filter(|agent| test(agent.0));
        let (agents, games, rates) =
            chosen.fold((0, 0, 0.0), |sum, (_, record)| (sum.0 + 1, sum.1 + record.games, sum.2 + record.score_rate));
        (agents, games, (agents > 0).then(|| rates / agents as f64))
    }

    /// The mean score rate of the agents that have all of these factors.
    fn with(&self, factors: u64) -> Option<f64> {
        self.of(|levels| levels & factors == factors).2
    }
}

fn indices(factors: u64) -> Vec<usize> {
    (0..64).filter(|index| factors >> index & 1 == 1).collect()
}

/// The terms of one order, marked as one family.
fn findings(model: &FactorModel, order: u32) -> Vec<(u64, Finding)> {
    let (terms, estimates): (Vec<u64>, Vec<_>) = model.terms(order).map(|term| (term.factors, term.estimate)).unzip();
    terms.into_iter().zip(Finding::family(&estimates)).collect()
}

/// The largest first, and undetermined ones last.
fn sort<T>(rows: &mut [T], key: impl Fn(&T) -> (Option<f64>, Option<f64>)) {
    rows.sort_by(|a, b| key(b).partial_cmp(&key(a)).unwrap_or(std::cmp::Ordering::Equal));
}

/// `top` is the leaderboard's players from the top down.
pub(super) fn add(roster: &Roster, games: &[Encounter], top: &[usize], options: &Options, report: &mut Report) {
    let is_agent = |player: u32| roster.levels[player as usize].is_some();
    let encounters: Vec<Encounter> =
        games.iter().filter(|game| is_agent(game.white) && is_agent(game.black)).copied().collect();
    if roster.factors.is_empty() || encounters.is_empty() {
        return;
    }

    let levels: Vec<u64> = roster.levels.iter().map(|levels| levels.unwrap_or(0)).collect();
    let data = FactorData { factors: roster.factors.len(), levels: &levels, encounters: &encounters };
    let is_random = report.summary.screening_games > 0;
    let groups = super::levels::groups(&roster.factors);
    let switches = (u64::MAX >> (64 - data.factors)) & !groups.iter().sum::<u64>();
    let is_opposed =
        |game: &Encounter| (levels[game.white as usize] ^ levels[game.black as usize]) & switches == switches;
    let is_mirrored = is_random && switches.count_ones() > 1 && encounters.iter().all(is_opposed);
    if is_mirrored {
        let note = "Each agent met its opposite, so the effects are clear of synergies and say nothing of them. Elo adds up \
                    less well across such wide gaps, so a factorial's figures can differ by more than the margins.";
        report.notes.push(note.into());
    }

    let wanted_order = if is_mirrored { 1 } else { options.order };
    let order = if is_random { data.supported_order(wanted_order) } else { data.possible_order(wanted_order) };
    let (model, held_out_r2) =
        rayon::join(|| data.fit_levels(order, &groups), || (1..=order).map(|order| data.held_out_fit(order)).collect());

    let played = records(levels.len(), games).into_iter().zip(&roster.levels).filter(|(record, _)| *record != [0; 3]);
    let agents = Agents(played.filter_map(|(record, levels)| Some(((*levels)?, record.into()))).collect());
    let top: Vec<u64> = top.iter().take(options.top_k).map(|&player| levels[player]).collect();
    let name = |factors: u64, place: usize| roster.factors[indices(factors)[place]].clone();

    for (bit, finding) in findings(&model, 1) {
        let score_with = agents.with(bit);
        let score_without = agents.of(|levels| levels & bit == 0).2;
        let top_k_frequency =
            (!top.is_empty()).then(|| top.iter().filter(|&levels| levels & bit != 0).count() as f64 / top.len() as f64);
        let marginal = score_with.zip(score_without).map(|(with, without)| with - without);
        report.marginals.push(Marginal {
            feature: name(bit, 0),
            score_with,
            score_without,
            marginal,
            top_k_frequency,
            finding,
            ..Marginal::default()
        });

        for present in [true, false] {
            let (agents, games, score_rate) = agents.of(|levels| (levels & bit != 0) == present);
            report.score_by_feature_presence.push(ByPresence {
                feature: name(bit, 0),
                present,
                agents,
                games,
                score_rate,
            });
        }
    }

    let pairs = findings(&model, 2);
    for (a, b) in (0..data.factors).flat_map(|a| (a + 1..data.factors).map(move |b| (1 << a, 1 << b))) {
        if groups.iter().any(|group| group & (a | b) == a | b) {
            continue;
        }

        let score_both = agents.with(a | b);
        let finding = pairs.iter().find(|pair| pair.0 == a | b).map(|pair| pair.1).unwrap_or_default();
        let synergy = || Some(score_both? - agents.with(a)? - agents.with(b)? + agents.with(0)?);
        let mut names = [name(a, 0), name(b, 0)];
        names.sort();
        let synergy = synergy();
        let [a, b] = names;
        report.synergies.push(Synergy { a, b, score_both, synergy, finding });
    }

    report.three_way = findings(&model, 3)
        .into_iter()
        .map(|(term, finding)| Triple { a: name(term, 0), b: name(term, 1), c: name(term, 2), finding })
        .collect();
    let by_count = |feature_count: u32| {
        let (agents, games, score_rate) = agents.of(|levels| levels.count_ones() == feature_count);
        (agents > 0).then_some(ByCount { feature_count, agents, games, score_rate })
    };

    report.score_by_feature_count = (0..=data.factors as u32).filter_map(by_count).collect();
    sort(&mut report.marginals, |row| (row.finding.elo.elo, row.marginal));
    sort(&mut report.synergies, |row| (row.finding.elo.elo, row.synergy));
    sort(&mut report.three_way, |row| (row.finding.elo.elo, None));

    let fitted_games = encounters.iter().map(Encounter::games).sum();
    let widest = model.widest_effect();
    let more_games_needed =
        widest.map(|widest| widest.games_for_margin(fitted_games, options.precision).saturating_sub(fitted_games));
    report.model = Some(ModelFit {
        games: fitted_games,
        order,
        is_mirrored,
        held_out_r2,
        widest_margin: widest.map(|widest| rounded(widest.margin())),
        wanted_margin: options.precision,
        more_games_needed,
    });

    if is_random && options.white_advantage.is_none() {
        report.white_advantage = model.advantage().into();
    }

    warn(data, wanted_order, report);
}

/// Gives the reason for every `null`.
fn warn(data: FactorData, wanted_order: usize, report: &mut Report) {
    let order = report.model.as_ref().map_or(0, |model| model.order);
    if order < wanted_order.min(data.factors) {
        let terms = if order == 1 { "Synergies" } else { "Three-way terms" };
        let reason = if order < data.possible_order(wanted_order) {
            "they need at least five game pairs for each term"
        } else {
            "there are too many factors"
        };

        report.warnings.push(format!("{terms} are not fitted: {reason}."));
    }
    let effects: Vec<_> =
        report.marginals.iter().filter(|row| row.finding.elo.elo.is_none()).map(|row| &row.feature).collect();
    if !effects.is_empty() {
        let advice =
            if order > 1 { " --order 1 assumes that there are no synergies, and may separate them." } else { "" };
        report.warnings.push(format!(
            "These agents cannot separate some effects from other terms, so those have no Elo: {}.{advice}",
            some_of(effects)
        ));
    }

    let pairs = report.synergies.iter().filter(|row| order > 1 && row.finding.elo.elo.is_none()).count();
    match pairs + report.three_way.iter().filter(|row| row.finding.elo.elo.is_none()).count() {
        0 => {}
        count => report
            .warnings
            .push(format!("Synergies that these agents cannot separate from other terms have no Elo: {count}.")),
    }

    if report.marginals.iter().any(|row| row.marginal.is_none())
        || report.synergies.iter().any(|row| row.synergy.is_none())
    {
        report
            .warnings
            .push("A classic figure is missing where no agent has, or none lacks, the features in question.".into());
    }
}
