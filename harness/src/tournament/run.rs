//! Playing a tournament, or what its PGN file lacks of it.

use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use assay_rules::pgn::tags;
use assay_rules::{Color, Outcome, Rng};

use super::config::{Dialect, System};
use super::schedule::Swiss;
use super::standings::Standings;
use super::{Tournament, open_for_writing};
use crate::openings::Openings;
use crate::pool::{Listener, Stop};
use crate::record::{Assignment, Played, Seat};
use crate::store::{GameFile, Results, Stored};

/// The games that the PGN file has of the last tournament with these settings.
#[derive(Default)]
struct Earlier {
    /// Each time that the same command ran to its end, the next began a new series.
    series: u32,
    seed: Option<u64>,
    /// Each game's result, and an index into `endings`.
    games: Vec<(u64, Outcome, u16)>,
    /// The kinds of ending, each with the side at fault.
    endings: Vec<(String, Option<Color>)>,
}

impl Earlier {
    fn note(&mut self, game: &Stored, id: &str) {
        let Some(series) = game.run.strip_prefix(id).and_then(|series| series.strip_prefix('.')?.parse().ok()) else {
            return;
        };

        if series > self.series {
            *self = Earlier {
                series,
                seed: game.raw.tag(tags::SEED).and_then(|seed| seed.parse().ok()),
                ..Earlier::default()
            };
        }

        let ending = game.raw.tag(tags::ENDING).unwrap_or_default();
        // A fault that ends in a draw is a flag that fell on the side to move.
        let to_move = || {
            Color::from_white(
                game.raw.tag("FEN").is_none_or(|fen| fen.contains(" w ")) == game.raw.plies().is_multiple_of(2),
            )
        };

        let culprit =
            tags::is_fault(&ending).then(|| if let Outcome::Win(winner) = game.outcome { !winner } else { to_move() });
        let known =
            self.endings.iter().position(|known| known.0 == ending && known.1 == culprit).unwrap_or_else(|| {
                self.endings.push((ending.into(), culprit));
                self.endings.len() - 1
            });
        if series == self.series {
            self.games.push((game.number, game.outcome, known as u16));
        }
    }
}

struct Session<'a> {
    out: &'a mut (dyn Write + Send),
    /// Whether `out` gets the games, and not the reports.
    prints_pgn: bool,
    pgn: Option<GameFile>,
    epd: Option<File>,
    standings: Standings,
    swiss: Swiss,
    results: Results,
    played: u64,
    /// The number of games at the last report of ratings.
    reported: u64,
}

impl Session<'_> {
    fn say(&mut self, text: String) -> Result<()> {
        if !self.prints_pgn {
            self.out.write_all((text + "\n").as_bytes())?;
        }
        Ok(())
    }
}

impl Listener for (&Tournament, &mut Session<'_>) {
    fn started(&mut self, assignment: &Assignment) -> Result<()> {
        let [white, black] = &assignment.seats;
        let schedule = &self.0.schedule;
        let of = if schedule.is_open_ended { String::new() } else { format!(" of {}", schedule.total()) };
        self.1.say(format!("Started game {}{of} ({} vs {})", assignment.number, white.name, black.name))
    }

    fn finished(&mut self, played: &Played, pgn: &str) -> Result<bool> {
        let (tournament, session) = self;
        let Played { assignment, verdict, .. } = played;
        match &mut session.pgn {
            Some(file) => file.append(pgn.as_bytes())?,
            None if session.prints_pgn => session.out.write_all(pgn.as_bytes())?,
            None => {}
        }

        if let Some(file) = &mut session.epd {
            let position = played.game.position();
            let fen = position.fen();
            let fields = fen.rsplitn(3, ' ').last().unwrap_or_default();
            file.write_all(
                format!("{fields} hmvc {}; fmvn {};\n", position.halfmoves(), position.fullmoves()).as_bytes(),
            )
            .context("cannot write the -epdout file")?;
        }

        session.played += 1;
        session.standings.add(
            tournament.schedule.fixture(assignment.number),
            verdict.outcome,
            verdict.ending(),
            verdict.culprit(),
        );
        let [white, black] = &assignment.seats;
        let config = &tournament.config;
        let games = session.standings.games;
        let mut text = format!(
            "Finished game {} ({} vs {}): {} {{{}}}",
            assignment.number,
            white.name,
            black.name,
            verdict.outcome.as_str(),
            verdict.describe()
        );
        if tournament.arena.engines.len() == 2
            && tournament.speaks(Dialect::Cutechess)
            && games.is_multiple_of(config.scoreinterval.unwrap_or(1))
        {
            text = format!("{text}\n{}", tournament.score_line(&session.standings));
        }

        if games.is_multiple_of(config.ratinginterval.unwrap_or(if config.dialect == Some(Dialect::Cutechess) {
            0
        } else {
            10
        })) {
            session.reported = games;
            text = format!("{text}\n{}", tournament.rating_report(&session.standings, &session.swiss.byes));
        }

        session.say(text)?;
        Ok(tournament.verdict(&session.standings).is_none())
    }
}

impl Tournament {
    fn verdict(&self, standings: &Standings) -> Option<bool> {
        self.sprt?.verdict(&standings.scores(self.schedule.is_paired()))
    }

    /// Plays the tournament and reports to `out`. If the PGN file holds an unfinished one with the same settings,
    /// that one is resumed. Says whether it came to its end.
    pub fn run(mut self, stop: &Stop, out: &mut (dyn Write + Send)) -> Result<bool> {
        let id = self.config.fingerprint()?;
        let mut earlier = Earlier::default();
        let players = self.arena.engines.len();
        let given_seed = self
            .config
            .srand
            .as_ref()
            .map(|seed| seed.to_string().parse().context("-srand takes a whole number, 0 or more"))
            .transpose()?;
        let fresh_seed = given_seed.unwrap_or_else(|| Rng::fresh_seed() >> 32);

        // The openings are checked before any file is touched.
        let mut openings = Openings::load(self.config.openings.as_ref(), self.variant, fresh_seed)?;
        let pgnout = self.config.pgnout.clone().filter(|pgnout| pgnout.file != Path::new("-"));
        let open = |pgnout: &super::config::PgnOut| {
            GameFile::open(&pgnout.file, |game| {
                earlier.note(&game, &id);
                Ok(())
            })
        };

        let mut session = Session {
            out,
            prints_pgn: self.config.pgnout.is_some() && pgnout.is_none(),
            pgn: pgnout.as_ref().map(open).transpose()?,
            epd: self.config.epdout.as_ref().map(|epdout| open_for_writing(&epdout.file, epdout.append)).transpose()?,
            standings: Standings::new(players),
            swiss: Swiss::new(players),
            results: Results::default(),
            played: 0,
            reported: 0,
        };

        if let Some(file) = session.pgn.as_mut().filter(|_| pgnout.is_some_and(|pgnout| pgnout.append == Some(false))) {
            file.clear()?;
            earlier = Earlier::default();
        }

        self.arena.stop = stop.clone();
        if let Some(seed) = earlier.seed.filter(|_| (earlier.games.len() as u64) < self.schedule.total()) {
            openings.reseed(seed);
            self.arena.style.run = format!("{id}.{}", earlier.series);
            self.arena.style.seed = seed;
            let is_finished = self.play(&mut session, &openings, &earlier)?;
            if session.played > 0 || !is_finished {
                return self.conclude(&mut session, is_finished);
            }

            // A test had already ended that one.
            session.standings = Standings::new(players);
            session.results = Results::default();
            openings.reseed(fresh_seed);
        }

        self.arena.style.run = format!("{id}.{}", earlier.series + 1);
        self.arena.style.seed = fresh_seed;
        let is_finished = self.play(&mut session, &openings, &Earlier::default())?;
        self.conclude(&mut session, is_finished)
    }

    /// Plays all rounds at once, or in a Swiss one after another. Says whether the end was reached.
    fn play(&mut self, session: &mut Session, openings: &Openings, earlier: &Earlier) -> Result<bool> {
        let is_swiss = self.schedule.system == System::Swiss;
        let batch = if is_swiss { self.schedule.round_games() } else { self.schedule.total() };
        let mut stored: HashMap<u64, Vec<_>> = HashMap::new();
        earlier.games.iter().for_each(|game| stored.entry(game.0.wrapping_sub(1) / batch).or_default().push(game));
        let mut must_announce = !earlier.games.is_empty();

        for index in 0..self.schedule.total() / batch {
            if is_swiss {
                let points = |player: usize| {
                    session.standings.half_points(player) + 2 * self.schedule.games * session.swiss.byes[player]
                };
                let points: Vec<u64> = (0..self.arena.engines.len()).map(points).collect();
                self.schedule.pairings = session.swiss.pair(&points);
            }

            for &&(number, outcome, ending) in
                stored.get(&index).into_iter().flatten().filter(|game| session.results.insert(game.0, game.1))
            {
                let (ending, culprit) = &earlier.endings[usize::from(ending)];
                session.standings.add(self.schedule.fixture(number), outcome, ending, *culprit);
            }

            let numbers = index * batch + 1..(index + 1) * batch + 1;
            if self.verdict(&session.standings).is_none() && session.standings.games < numbers.end - 1 {
                if std::mem::take(&mut must_announce) {
                    session
                        .say(format!("Resuming: the PGN file has {} games of this tournament", earlier.games.len()))?;
                }
                self.arena.play(
                    session.results.missing(numbers.clone()),
                    |number| self.assign(number, openings),
                    &mut (&*self, &mut *session),
                )?;
            }

            if self.verdict(&session.standings).is_some() || session.standings.games < numbers.end - 1 {
                return Ok(self.verdict(&session.standings).is_some());
            }
        }

        Ok(true)
    }

    fn assign(&self, number: u64, openings: &Openings) -> Result<Assignment> {
        let fixture = self.schedule.fixture(number);
        let seats = fixture.players.map(|engine| Seat {
            engine,
            name: self.name(engine).into(),
            options: Vec::new(),
            jitter: None,
        });

        let tags = fixture.pair.map(|pair| (tags::PAIR, pair.to_string())).into_iter().collect();
        Ok(Assignment {
            number,
            round: fixture.round + 1,
            seats,
            opening: openings.get(fixture.opening)?,
            hides_opening: false,
            tags,
        })
    }

    fn conclude(&self, session: &mut Session, is_finished: bool) -> Result<bool> {
        session.pgn.as_ref().map(GameFile::sync).transpose()?;
        if session.standings.games > session.reported {
            session.say(self.rating_report(&session.standings, &session.swiss.byes))?;
        }

        session.say(self.summary(&session.standings, &session.swiss.byes))?;
        if let (Some(test), Some(is_better)) = (self.sprt, self.verdict(&session.standings)) {
            let [elo0, elo1] = test.hypotheses();
            session.say(format!("SPRT ([{elo0:.2}, {elo1:.2}]) completed - H{} was accepted", u8::from(is_better)))?;
        }

        if is_finished {
            session.say("Finished match".into())?;
        }

        Ok(is_finished)
    }
}
