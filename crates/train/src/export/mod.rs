//! Games with scores, as the data that other trainers read.

mod packing;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use assay_pgn::{self as pgn, RawGame, score_of_comment, tags};
use assay_rules::{Color, Game, Outcome, Variant};

use crate::Totals;
use crate::dataset::is_quiet;

/// What a comment's mate is read as, and what viriformat is given for it.
const MATE: i16 = 10_000;
const VIRI_MATE: i16 = 32_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    /// `FEN | centipawns | result`, both from White's side.
    Text,
    Bullet,
    Viri,
}

impl Format {
    /// Fails unless it can hold a variant's positions.
    pub fn check(self, variant: &Variant) -> Result<()> {
        let is_chess = ["chess", "chess960"].iter().any(|name| variant.is_called(name));
        ensure!(
            self == Format::Text || is_chess,
            "bulletformat and viriformat hold only chess and Chess960; use --format text for {}",
            variant.name()
        );
        Ok(())
    }
}

/// A plan to convert games.
pub struct Export {
    pub variant: &'static Variant,
    pub files: Vec<PathBuf>,
    pub format: Format,
    /// Both players must be rated at least this.
    pub min_rating: Option<u32>,
    /// viriformat holds whole games, whatever this says. Its trainer does the choosing.
    pub only_quiet: bool,
}

/// White's score of the position before each move. An engine's comment speaks of that, and `[%eval]` of the one after.
fn scores(raw: &RawGame, game: &Game) -> Vec<Option<i16>> {
    let mut scores = vec![None; game.moves().len() + 1];
    for (ply, (comment, (position, _))) in raw.comments().iter().zip(game.steps()).enumerate() {
        if let Some(score) = score_of_comment(comment, position.turn()) {
            scores[ply + usize::from(comment.contains("[%eval "))] = Some(score as i16);
        }
    }
    scores
}

impl Export {
    fn convert(&self, raw: &RawGame, outcome: Outcome, bytes: &mut Vec<u8>) -> Result<u64> {
        let game = raw.replay(self.variant, usize::MAX)?;
        let plies =
            Vec::from_iter(game.steps().zip(scores(raw, &game)).take(game.first_null_move().unwrap_or(usize::MAX)));
        let mut positions = 0;

        // In viriformat each move needs a score, so a gap begins a new game.
        for run in plies.split(|ply| ply.1.is_none()).filter(|run| !run.is_empty()) {
            if self.format == Format::Viri {
                bytes.extend(packing::viri_start(&run[0].0.0, outcome)?);
            }
            for &((position, m), score) in run {
                let score = score.unwrap_or_default();
                let is_mate = score.abs() >= MATE;
                match self.format {
                    Format::Viri => bytes.extend(packing::viri_move(
                        &position,
                        m,
                        if is_mate { VIRI_MATE * score.signum() } else { score },
                    )?),
                    _ if is_mate || (self.only_quiet && !is_quiet(&position, m)) => continue,
                    Format::Bullet => bytes.extend(packing::bullet(&position, score, outcome)?),
                    Format::Text => writeln!(
                        bytes,
                        "{} | {score} | {:.1}",
                        position.fen(),
                        f64::from(outcome.half_points(Color::White)) / 2.0
                    )?,
                }
                positions += 1;
            }
            if self.format == Format::Viri {
                bytes.extend(packing::VIRI_END);
            }
        }
        Ok(positions)
    }

    /// A game's result, if it is wanted. That of a game which a fault decided says nothing of its positions.
    fn outcome(&self, raw: &RawGame) -> Result<Option<Outcome>> {
        if let Some(problem) = raw.problem() {
            anyhow::bail!(problem);
        }

        let is_strong = |tag| raw.tag(tag).and_then(|rating| rating.parse().ok()) >= self.min_rating;
        let is_forfeit = raw.tag("Termination").is_some_and(|ending| tags::is_fault(&ending.to_lowercase()));
        let is_ours = raw.variant().is_ok_and(|own| own == self.variant)
            || raw.variant_name().is_some_and(|name| self.variant.is_called(&name));
        Ok(raw.result()?.filter(|_| is_ours && !is_forfeit && is_strong("WhiteElo") && is_strong("BlackElo")))
    }

    /// Writes the data. `warn` hears of each game that cannot be read.
    pub fn run(&self, out: &mut dyn Write, mut warn: impl FnMut(String)) -> Result<Totals> {
        self.format.check(self.variant)?;
        let mut totals = Totals::default();
        for file in &self.files {
            let add = |raw: &RawGame, _: &[u8], line: u64| {
                let mut bytes = Vec::new();
                match self
                    .outcome(raw)
                    .and_then(|outcome| outcome.map_or(Ok(0), |outcome| self.convert(raw, outcome, &mut bytes)))
                {
                    Ok(positions) => {
                        out.write_all(&bytes)?;
                        totals.games += u64::from(positions > 0);
                        totals.positions += positions;
                    }
                    Err(error) => warn(format!("{}:{line}: {error}", file.display())),
                }
                anyhow::Ok(true)
            };

            let input = pgn::open(file).with_context(|| format!("cannot read {}", file.display()))?;
            pgn::each_game(input, add).with_context(|| format!("cannot convert {}", file.display()))?;
        }

        ensure!(
            totals.positions > 0,
            "no finished {} game has scores in its comments, such as {{+0.25/12}} or [%eval 0.25]",
            self.variant.name()
        );
        Ok(totals)
    }
}

#[test]
fn the_example_of_viriformats_specification_and_a_position_in_each_other_format() {
    let text = "[Result \"1-0\"]\n\n1. e4 {+0.10/9} e5 {-0.20/9} 2. Qh5 {-0.30/9} Ke7 {-M2/9} 3. Qxe5# {+M1/9} 1-0";
    let convert = |format: Format| {
        let export =
            Export { variant: Variant::standard(), files: Vec::new(), format, min_rating: None, only_quiet: true };
        let mut bytes = Vec::new();
        export
            .convert(pgn::Games::new(text.as_bytes()).next_game().unwrap(), Outcome::Win(Color::White), &mut bytes)
            .unwrap();
        bytes
    };
    let hex = |bytes: &[u8]| String::from_iter(bytes.iter().map(|byte| format!("{byte:02x}")));

    // The example has the halves of each byte of pieces exchanged. This is what viriformat's reader takes.
    let start = "ffff00000000ffff1642256100000000888888889ecaade94000010000000200";
    assert_eq!(hex(&convert(Format::Viri)), format!("{start}0c070a0034091400c309e2ff3c0d007d2709007d00000000"));
    assert_eq!(
        hex(&convert(Format::Bullet)[32..64]),
        "ffff00001000efff1342253100000000888888889bcaadb9ecff000404000000"
    );
    let lines = String::from_utf8(convert(Format::Text)).unwrap();
    assert_eq!(lines.lines().nth(1).unwrap(), "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1 | 20 | 1.0");
    assert_eq!(lines.lines().count(), 3);
}
