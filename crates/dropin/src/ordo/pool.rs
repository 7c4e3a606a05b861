//! The players and games of a list, and what the user's files say about them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use assay_common::{files, text};
use assay_pgn as pgn;
use assay_rules::Color;
use assay_stats::ordo::{Belief, Meeting, Model, Relation};

use super::Args;

const USUAL_AVERAGE: f64 = 2300.0;
const USUAL_DRAW_RATE: f64 = 50.0;
/// An uncertainty below this is none.
const CERTAIN: f64 = 1e-7;
/// The bad games that are named one by one.
const NAMED_PROBLEMS: u64 = 5;

/// Shows `take` the fields of each row of a file that has any.
pub(super) fn each_row(path: Option<&Path>, mut take: impl FnMut(&[&str]) -> Result<()>) -> Result<()> {
    let Some(path) = path else { return Ok(()) };
    let source = files::read_file(path).with_context(|| format!("cannot read {}", path.display()))?;

    for (line, number) in source.lines().zip(1..) {
        // Ordo allows spaces before a quoted field.
        let line = text::decode(line.trim().as_bytes())
            .split(',')
            .map(|part| if part.trim_start().starts_with('"') { part.trim_start() } else { part })
            .collect::<Vec<_>>()
            .join(",");
        let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(line.as_bytes());
        let row = reader.records().next().transpose()?.unwrap_or_default();
        let fields = Vec::from_iter(row.iter().map(str::trim).filter(|field| !field.is_empty()));
        if !fields.is_empty() {
            take(&fields).with_context(|| format!("{}: line {number}", path.display()))?;
        }
    }
    Ok(())
}

fn number(field: &str) -> Result<f64> {
    let number = field.parse().ok().filter(|number: &f64| number.abs() <= 1e6);
    number.with_context(|| format!("'{}' is not a number up to a million", text::excerpt(field)))
}

fn belief(value: f64, deviation: Option<f64>) -> Belief {
    deviation
        .filter(|&deviation| deviation > CERTAIN)
        .map_or(Belief::Exactly(value), |deviation| Belief::About(value, deviation))
}

impl Args {
    pub(super) fn games_files(&self) -> Result<Vec<PathBuf>> {
        let mut files = Vec::from_iter(self.pgn.clone());
        if let Some(path) = &self.pgn_list {
            let list = files::read_file(path).with_context(|| format!("cannot read {}", path.display()))?;
            files.extend(
                list.lines()
                    .map(|line| line.trim().trim_matches('"'))
                    .filter(|line| !line.is_empty())
                    .map(PathBuf::from),
            );
        }

        files.extend_from_slice(&self.files);
        ensure!(!files.is_empty(), "name a file of games with -p");
        Ok(files)
    }

    /// The model, without any player.
    pub(super) fn model(&self) -> Model {
        let draw_error = self.draw.and(self.draw_error).map(|percent| percent / 100.0);
        Model {
            scale: self.scale,
            average: self.average.unwrap_or(USUAL_AVERAGE),
            ratings: Vec::new(),
            relations: Vec::new(),
            advantage: match self.white_auto {
                true => Belief::Unknown,
                false => belief(self.white.unwrap_or(0.0), self.white.and(self.white_error)),
            },
            draw_rate: match self.draw_auto {
                true => Belief::Unknown,
                false => belief(self.draw.unwrap_or(USUAL_DRAW_RATE) / 100.0, draw_error),
            },
            is_likelihood: self.likelihood
                || self.white_error.or(self.draw_error).is_some()
                || self.loose_anchors.is_some()
                || self.relations.is_some(),
        }
    }
}

#[derive(Default)]
pub(super) struct Pool {
    pub(super) names: Vec<String>,
    /// By any spelling.
    players: HashMap<String, usize>,
    pub(super) meetings: Vec<Meeting>,
    /// Games that are unfinished, unreadable or left out.
    pub(super) discarded: u64,
}

impl Pool {
    fn enrol(&mut self, name: &str) -> usize {
        if let Some(&player) = self.players.get(name) {
            return player;
        }

        self.players.insert(name.into(), self.names.len());
        self.names.push(text::one_line(name));
        self.names.len() - 1
    }

    fn find(&self, name: &str) -> Result<usize> {
        let unknown = || text::unknown("player", name, self.names.iter().map(String::as_str));
        self.players.get(name).copied().with_context(unknown)
    }

    pub(super) fn read(args: &Args, files: &[PathBuf], warn: &mut dyn FnMut(String)) -> Result<Pool> {
        let mut pool = Pool::default();
        each_row(args.synonyms.as_deref(), |names| {
            ensure!(names.len() > 1 || !names[0].contains([';', '\t']), "expected names with commas between them");

            let player = pool.enrol(names[0]);
            for &name in &names[1..] {
                let known = *pool.players.entry(name.into()).or_insert(player);
                ensure!(known == player, "'{}' is another player's name already", text::excerpt(name));
            }
            Ok(())
        })?;

        let mut results: BTreeMap<(usize, usize), [u64; 3]> = BTreeMap::new();
        let mut problems = 0;
        for path in files {
            let take = |raw: &pgn::RawGame, _: &[u8], line: u64| {
                let names = raw.tag("White").zip(raw.tag("Black")).ok_or_else(|| "it lacks a player".to_owned());
                match names.and_then(|names| Ok((names, raw.result().map_err(|error| error.to_string())?))) {
                    Ok(((white, black), Some(outcome))) => {
                        let players = (pool.enrol(&white), pool.enrol(&black));
                        results.entry(players).or_default()[usize::from(outcome.half_points(Color::White))] += 1;
                    }
                    Ok((_, None)) => pool.discarded += 1,
                    Err(problem) => {
                        problems += 1;
                        if problems <= NAMED_PROBLEMS {
                            warn(format!("{}: the game at line {line} is left out: {problem}", path.display()));
                        }
                    }
                }
                std::io::Result::Ok(true)
            };
            files::open(path)
                .and_then(|input| pgn::each_game(input, take))
                .with_context(|| format!("cannot read {}", path.display()))?;
        }
        if problems > NAMED_PROBLEMS {
            warn(format!("{problems} games in all are left out, since they cannot be read"));
        }

        pool.discarded += problems;
        pool.meetings =
            results.into_iter().map(|((white, black), results)| Meeting { white, black, results }).collect();
        pool.select(args, warn)?;
        ensure!(!pool.meetings.is_empty(), "the input has no games to rate");
        Ok(pool)
    }

    fn select(&mut self, args: &Args, warn: &mut dyn FnMut(String)) -> Result<()> {
        let mut named = HashSet::new();
        each_row(args.include.as_deref().or(args.exclude.as_deref()), |fields| {
            match self.find(fields[0]) {
                Ok(player) => _ = named.insert(player),
                Err(error) if !args.no_warnings => warn(error.to_string()),
                Err(_) => {}
            }
            Ok(())
        })?;

        let counts = |player: &usize| named.contains(player) == args.include.is_some();
        for meeting in &mut self.meetings {
            let is_kept = counts(&meeting.white) && counts(&meeting.black);
            for (kind, games) in meeting.results.iter_mut().enumerate() {
                if !is_kept || (args.ignore_draws && kind == 1) {
                    self.discarded += std::mem::take(games);
                }
            }
        }
        self.meetings.retain(|meeting| meeting.results != [0; 3]);
        Ok(())
    }

    /// The model with the anchors and relations of the players.
    pub(super) fn model(&self, args: &Args) -> Result<Model> {
        let mut model = Model { ratings: vec![Belief::Unknown; self.names.len()], ..args.model() };
        let has_games: HashSet<usize> =
            self.meetings.iter().flat_map(|meeting| [meeting.white, meeting.black]).collect();
        let anchor = |name: &str| {
            let player = self.find(name)?;
            ensure!(has_games.contains(&player), "the anchor '{}' has no game that counts", text::excerpt(name));
            Ok(player)
        };

        each_row(args.loose_anchors.as_deref(), |fields| {
            let [name, rating, deviation] = fields else { bail!("expected \"player\",rating,uncertainty") };
            model.ratings[self.find(name)?] = belief(number(rating)?, Some(number(deviation)?));
            Ok(())
        })?;
        each_row(args.multi_anchors.as_deref(), |fields| {
            let [name, rating] = fields else { bail!("expected \"player\",rating") };
            model.ratings[anchor(name)?] = Belief::Exactly(number(rating)?);
            Ok(())
        })?;
        each_row(args.relations.as_deref(), |fields| {
            let [first, second, lead, deviation] = fields else {
                bail!("expected \"player\",\"player\",lead,uncertainty")
            };
            let deviation = number(deviation)?;
            ensure!(deviation > CERTAIN, "the uncertainty must be above 0");
            model.relations.push(Relation {
                players: [self.find(first)?, self.find(second)?],
                lead: number(lead)?,
                deviation,
            });
            Ok(())
        })?;
        if let Some(name) = &args.anchor {
            model.ratings[anchor(&text::decode(name.as_bytes())).context("-A")?] = Belief::Exactly(model.average);
        }

        let has_draws = self.meetings.iter().any(|meeting| meeting.results[1] > 0);
        ensure!(
            !(has_draws && model.is_likelihood && model.draw_rate == Belief::Exactly(0.0)),
            "-d is 0, and some games are drawn"
        );
        Ok(model)
    }
}
