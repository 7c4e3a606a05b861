//! Annotating games: an engine's scores, marks for the moves that lost most, and better lines.

mod marks;
mod text;

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::ops::Range;
use std::sync::{Arc, Mutex};

use anyhow::{Result, anyhow, bail, ensure};
use assay_common::lock;
use assay_harness::Stop;
use assay_harness::players::spec::EngineSpec;
use assay_harness::runner::{Analyst, Opinion};
use assay_pgn::{Chunks, Games, RawGame, count_lines};
use assay_render::{Cell, Document, Section};
use assay_rules::{Color, Game, Variant};
pub use marks::{Accuracy, Mark, Remark};
use text::Source;

/// A worker takes so many positions of a game at a time, so that one long game has every core too.
const STRETCH: usize = 32;
const MOST_PLIES: usize = 10_000;
pub const USUAL_NODES: u64 = 100_000;
const LISTED_PLAYERS: usize = 50;

/// What games are annotated with.
pub struct Annotator {
    pub engine: Arc<EngineSpec>,
    /// The variant of games that name none.
    pub variant: Option<&'static Variant>,
    /// Those of a rule file, for the games that name them.
    pub sections: Vec<&'static Variant>,
    pub workers: usize,
    pub stop: Stop,
}

/// News of the work.
pub enum News {
    /// So many more positions have been searched.
    Positions(u64),
    /// The game that begins in a line is copied unchanged.
    Skipped { line: u64, why: String },
}

#[derive(Default)]
pub struct Summary {
    pub games: u64,
    pub skipped: u64,
    pub players: BTreeMap<String, Accuracy>,
}

/// One game of a file.
struct Entry<'a> {
    span: Range<usize>,
    names: [String; 2],
    source: Source<'a>,
    game: Result<Game>,
}

impl Annotator {
    fn replay(&self, raw: &RawGame) -> Result<Game> {
        if let Some(problem) = raw.problem() {
            bail!(problem);
        }
        ensure!(raw.plies() as usize <= MOST_PLIES, "it has more than {MOST_PLIES} plies");

        let given = match raw.variant_name() {
            _ if raw.tag(assay_pgn::tags::RULES).is_some() => None,
            Some(name) => self.variant.iter().chain(&self.sections).copied().find(|given| given.is_called(&name)),
            None => self.variant,
        };
        let mut game = raw.replay(given.map_or_else(|| raw.variant(), Ok)?, usize::MAX)?;
        game.truncate(game.first_null_move().unwrap_or(game.moves().len()));
        Ok(game)
    }

    /// The remarks on each of some games.
    fn remarks(&self, games: &[&Game], tell: &(dyn Fn(News) + Sync)) -> Result<Vec<Result<Vec<Remark>>>> {
        let stretches = |(place, game): (usize, &&Game)| {
            let positions = game.moves().len() + 1;
            (0..positions).step_by(STRETCH).map(move |first| (place, first..positions.min(first + STRETCH)))
        };
        let tasks = Mutex::new(games.iter().enumerate().flat_map(stretches));
        let found = Mutex::new(BTreeMap::<(usize, usize), Result<Vec<Option<Opinion>>>>::new());

        self.engine.identify(&self.stop, &mut drop)?;
        let work = || {
            let mut analyst = Analyst::new(&self.engine)?;
            let next = || lock(&tasks).next().filter(|_| !self.stop.is_requested());
            while let Some((place, plies)) = next() {
                let opinions = analyst.judge(games[place], plies.clone());
                tell(News::Positions(plies.len() as u64));
                lock(&found).insert((place, plies.start), opinions);
            }
            anyhow::Ok(())
        };
        std::thread::scope(|scope| {
            let workers = Vec::from_iter((0..self.workers).map(|_| scope.spawn(work)));
            workers.into_iter().try_for_each(|worker| worker.join().unwrap_or_else(|_| Err(anyhow!("a worker failed"))))
        })?;
        ensure!(!self.stop.is_requested(), "stopped");

        let mut found = lock(&found);
        let of_game = |(place, game): (usize, &&Game)| {
            let parts =
                Vec::from_iter(stretches((place, game)).filter_map(|(_, plies)| found.remove(&(place, plies.start))));
            let opinions = parts.into_iter().collect::<Result<Vec<_>>>()?.concat();
            ensure!(game.moves().is_empty() || opinions.iter().any(Option::is_some), "the engine gives no scores");
            Ok(marks::remarks(game, &opinions))
        };
        Ok(games.iter().enumerate().map(of_game).collect())
    }

    fn entries<'a>(&self, chunk: &'a [u8]) -> Vec<Entry<'a>> {
        let mut games = Games::new(chunk);
        let mut entries = Vec::new();
        while let Some(raw) = games.next_game() {
            entries.push(Entry {
                span: raw.span(),
                names: ["White", "Black"].map(|side| raw.tag(side).map_or("?".into(), String::from)),
                source: Source {
                    text: &chunk[raw.span()],
                    words: raw.words(),
                    movetext: raw.movetext(),
                    is_closed: raw.is_closed(),
                },
                game: self.replay(raw),
            });
        }
        entries
    }

    /// The first game of some PGN, the remarks on it, and its text with those.
    pub fn first_game(&self, pgn: &[u8], most_plies: usize) -> Result<(Game, Vec<Remark>, Vec<u8>)> {
        let Some(Entry { source, game, .. }) = self.entries(pgn).into_iter().next() else { bail!("it holds no game") };
        let game = game?;
        ensure!((1..=most_plies).contains(&game.moves().len()), "the game must have from 1 to {most_plies} plies");

        let remarks = self.remarks(&[&game], &drop)?.remove(0)?;
        let text = source.annotated(&game, &remarks);
        Ok((game, remarks, text))
    }

    /// Copies PGN with remarks in it.
    pub fn annotate(&self, input: impl Read, out: &mut dyn Write, tell: &(dyn Fn(News) + Sync)) -> Result<Summary> {
        let mut summary = Summary::default();
        let (mut chunks, mut chunk, mut line) = (Chunks::new(input), Vec::new(), 1);
        while chunks.read(&mut chunk)? {
            let entries = self.entries(&chunk);
            let games = Vec::from_iter(entries.iter().filter_map(|entry| entry.game.as_ref().ok()));
            let mut remarks = self.remarks(&games, tell)?.into_iter();

            let mut copied = 0;
            for Entry { span, names, source, game } in entries {
                out.write_all(&chunk[copied..span.start])?;
                line += count_lines(&chunk[copied..span.start]);
                match game.and_then(|game| Ok((remarks.next().unwrap_or(Ok(Vec::new()))?, game))) {
                    Ok((remarks, game)) => {
                        out.write_all(&source.annotated(&game, &remarks))?;
                        summary.games += 1;
                        for (name, side) in names.into_iter().zip(Color::ALL) {
                            summary.players.entry(name).or_default().add(&game, &remarks, side);
                        }
                    }
                    Err(error) => {
                        out.write_all(source.text)?;
                        summary.skipped += 1;
                        tell(News::Skipped { line, why: format!("{error:#}") });
                    }
                }
                line += count_lines(source.text);
                copied = span.end;
            }
            out.write_all(&chunk[copied..])?;
            line += count_lines(&chunk[copied..]);
        }

        ensure!(summary.games > 0, "no game could be annotated");
        Ok(summary)
    }
}

impl Summary {
    /// For a terminal.
    pub fn table(&self, title: String) -> String {
        let mut players = Vec::from_iter(&self.players);
        players.sort_by_key(|(_, accuracy)| std::cmp::Reverse(accuracy.moves));
        let row = |(name, player): &(&String, &Accuracy)| {
            let mut cells = vec![Cell::text(*name), Cell::count(player.games), Cell::count(player.moves)];
            cells.push(Cell::percent(player.percent().map(|percent| percent / 100.0)));
            cells.push(Cell::number(player.centipawn_loss(), |loss| format!("{loss:.0}")));
            cells.into_iter().chain([player.inaccuracies, player.mistakes, player.blunders].map(Cell::count)).collect()
        };

        let columns = ["Player", "Games", "Moves", "Accuracy", "Mean loss", "Inaccuracies", "Mistakes", "Blunders"];
        let explanation =
            "The marks are for a loss of 5, 10 and 15 points in winning chances. The mean loss is in centipawns.";
        let copied = if self.skipped > 0 { format!(", and {} copied unchanged", self.skipped) } else { String::new() };
        assay_render::terminal(&Document {
            title,
            subtitle: format!("{} annotated{copied}", assay_common::text::counted(self.games, "game")),
            sections: vec![Section::new("Players", explanation, &columns, &players, LISTED_PLAYERS, row)],
            ..Document::default()
        })
    }
}
