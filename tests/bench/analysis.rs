//! The analysis of a large archive.

use std::fmt::Write as _;
use std::fs::File;
use std::io::Write;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Instant;

use assay_common::Rng;
use assay_pgn::Writer;
use assay_rules::{Color, Game, Outcome, Position, Variant};

use crate::measure::{Target, amount, measure, ratio};
use crate::outside;

/// Who plays in an archive, and how much.
struct Pool {
    players: usize,
    /// A player meets those that are up to this many places above or below it.
    reach: usize,
    /// The Elo from one place to the next.
    step: f64,
    most_bytes: usize,
    most_games: usize,
}

/// Writes an archive in the shape of a Lichess dump, with clock comments in every other game.
fn write_archive(path: &Path, pool: Pool) {
    let mut rng = Rng::new(1);
    let random_moves = |index: usize| {
        let mut game = Game::new(Position::start(Variant::standard()));
        let plies = 30 + rng.below(90);

        while game.moves().len() < plies {
            let m = *rng.choose(&game.position().legal_moves()).unwrap();
            game.play(m);
            if game.ending().is_some() {
                game.truncate(0);
            }
        }

        let clock = |ply: usize, out: &mut String| {
            _ = index.is_multiple_of(2).then(|| write!(out, " [%clk 0:02:{:02}] ", 59 - ply / 2))
        };

        let text = Writer::default().finish(&game, None, clock).replace('\n', " ");
        text.trim().trim_end_matches('*').to_owned()
    };

    let games: Vec<String> = (0..20_000).map(random_moves).collect();
    let mut file = std::io::BufWriter::new(File::create(path).unwrap());
    let mut written = 0;
    for _ in 0..pool.most_games {
        if written >= pool.most_bytes {
            break;
        }

        let white = rng.below(pool.players);
        let lowest = white.saturating_sub(pool.reach);
        let other = lowest + rng.below((white + pool.reach).min(pool.players - 1) - lowest);
        let black = other + usize::from(other >= white);
        let ratings = [white, black].map(|player| 1500 + (pool.step * player as f64) as usize);
        let luck = rng.unit();
        let expected = 1.0 / (1.0 + 10f64.powf((ratings[1] as f64 - ratings[0] as f64 - 30.0) / 400.0));
        let result = if (luck - expected).abs() < 0.02 {
            Outcome::Draw
        } else {
            Outcome::Win(Color::from_white(luck < expected))
        }
        .as_str();
        let text = format!(
            "[Event \"Rated Blitz game\"]\n[Site \"https://example.org/{:08x}\"]\n[Date \"2024.03.09\"]\n[Round \"-\"]\n[White \"player{white}\"]\n\
             [Black \"player{black}\"]\n[Result \"{result}\"]\n[UTCDate \"2024.03.09\"]\n[UTCTime \"12:00:00\"]\n[WhiteElo \"{}\"]\n[BlackElo \"{}\"]\n\
             [WhiteRatingDiff \"+5\"]\n[BlackRatingDiff \"-5\"]\n[ECO \"A00\"]\n[Opening \"Irregular Opening\"]\n[TimeControl \"180+0\"]\n\
             [Termination \"Normal\"]\n\n{}{result}\n\n",
            rng.next_u64() as u32,
            ratings[0],
            ratings[1],
            rng.choose(&games).unwrap(),
        );
        file.write_all(text.as_bytes()).unwrap();
        written += text.len();
    }

    file.into_inner().unwrap().sync_all().unwrap();
}

/// Reads every tag and every move, as the analysis does, and plays none.
#[derive(Default)]
struct Reading {
    tag_bytes: usize,
    plies: usize,
}

impl pgn_reader::Visitor for Reading {
    type Tags = ();
    type Movetext = ();
    type Output = ();

    fn begin_tags(&mut self) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    fn tag(&mut self, (): &mut (), _: &[u8], value: pgn_reader::RawTag) -> ControlFlow<()> {
        self.tag_bytes += value.as_bytes().len();
        ControlFlow::Continue(())
    }

    fn begin_movetext(&mut self, (): ()) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    fn san(&mut self, (): &mut (), _: pgn_reader::SanPlus) -> ControlFlow<()> {
        self.plies += 1;
        ControlFlow::Continue(())
    }

    fn end_game(&mut self, (): ()) {}
}

fn reading_pass(path: &Path) -> f64 {
    let started = Instant::now();
    let mut reader = pgn_reader::Reader::new(File::open(path).unwrap());
    let mut visitor = Reading::default();
    while reader.read_game(&mut visitor).unwrap().is_some() {}
    assert!(visitor.tag_bytes > 0 && visitor.plies > 0);
    started.elapsed().as_secs_f64()
}

/// Ordo's ratings of the smaller archive, on the logistic Elo's scale and without simulations. Gives the seconds that they took.
fn rate_with_ordo(folder: &Path, ordo: &Path) -> f64 {
    let scale = 400.0 * (0.76f64 / 0.24).log10();
    measure(folder, &format!("'{}' -q -W -a 0 -z {scale} -N 3 -p tenth.pgn -c ordo.csv", ordo.display())).seconds
}

/// The largest difference between our ratings of the smaller archive and those that Ordo has written.
fn distance_from_ordo(folder: &Path) -> f64 {
    let ours: serde_json::Value =
        serde_json::from_slice(&std::fs::read(folder.join("tenth/results.json")).unwrap()).unwrap();
    let table = std::fs::read_to_string(folder.join("ordo.csv")).unwrap();
    let distance = |row: &serde_json::Value| {
        let theirs = table.split(&format!("{},", row["name"])).nth(1).unwrap().split(',').next().unwrap();
        (theirs.parse::<f64>().unwrap() - row["elo"].as_f64().unwrap()).abs()
    };

    ours["leaderboard"].as_array().unwrap().iter().map(distance).fold(0.0, f64::max)
}

fn best_of_three(time: &dyn Fn() -> f64) -> f64 {
    (0..3).map(|_| time()).fold(f64::MAX, f64::min)
}

pub(crate) fn many_players(folder: &Path) {
    let path = folder.join("pool.pgn");
    write_archive(&path, Pool { players: 5000, reach: 50, step: 0.3, most_bytes: usize::MAX, most_games: 1_000_000 });

    let analyze = || measure(folder, "assay analyze pool.pgn --out pool");
    let ours = best_of_three(&|| analyze().seconds);
    let reading = best_of_three(&|| reading_pass(&path));
    ratio("Rating 5,000 players in a million games", ours, "pgn-reader", reading, "s", Target::AtMost(5.0));
    amount("Memory for that", analyze().memory[0], " MB", Target::AtMost(500.0));
}

pub(crate) fn run(folder: &Path) {
    const MB: f64 = 1000.0;
    for (name, most_bytes) in [("whole.pgn", 1_000_000_000), ("tenth.pgn", 100_000_000)] {
        write_archive(
            &folder.join(name),
            Pool { players: 200, reach: 200, step: 3.0, most_bytes, most_games: usize::MAX },
        );
    }
    let analyze = |name: &str| measure(folder, &format!("assay analyze {name}.pgn --out {name}"));
    let whole = best_of_three(&|| analyze("whole").seconds);
    let tenth = best_of_three(&|| analyze("tenth").seconds);
    ratio(
        "Analysis of 1 GB, with its reports",
        MB / whole,
        "pgn-reader",
        MB / best_of_three(&|| reading_pass(&folder.join("whole.pgn"))),
        "MB/s",
        Target::AtLeast(1.5),
    );
    ratio("Time for ten times the games", whole, "0.1 GB", tenth, "s", Target::AtMost(10.5));
    amount("Memory for 1 GB", analyze("whole").memory[0], " MB", Target::AtMost(200.0));
    if let Some(extract) = outside::program("pgn-extract") {
        let [ours, theirs] =
            ["assay analyze --verify --strict".into(), format!("'{}' -r --quiet -s", extract.display())]
                .map(|program: String| MB / measure(folder, &format!("{program} whole.pgn")).seconds);
        ratio("`--verify` of 1 GB", ours, "pgn-extract -r", theirs, "MB/s", Target::AtLeast(3.0));
    }

    if let Some(ordo) = outside::program("ordo") {
        let theirs = best_of_three(&|| rate_with_ordo(folder, &ordo));
        ratio("Analysis of 0.1 GB, with its reports", tenth, "Ordo, without errors", theirs, "s", Target::AtMost(1.0));
        amount(
            "Largest difference from Ordo's ratings, 0.1 GB",
            distance_from_ordo(folder),
            " Elo",
            Target::AtMost(1.0),
        );
    }
}
