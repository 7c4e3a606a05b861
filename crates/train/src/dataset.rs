//! The data set format: a header, then one checksummed record for each game, at four bytes a position or six under
//! fairy rules.

use std::fs::File;
use std::io::{BufReader, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use assay_common::files;
use assay_rules::{Color, Move, Outcome, Position, Variant};

const MAGIC: &[u8; 8] = b"ASSAYDAT";
/// The second format has longer FENs and moves, for fairy variants. Any other is still written in the first.
const FORMATS: [u32; 2] = [1, 2];
/// The largest block. It holds a game of [`MAX_PLIES`].
const MAX_BLOCK_BYTES: usize = 1 << 16;
/// What stands in a recipe before the fingerprints of the files that it names.
pub(crate) const FILES_MARK: &str = "; files";
pub(crate) const MAX_PLIES: usize = 10_000;

/// In place of a score: the position is not to be learned from.
pub(crate) const SKIP: i16 = i16::MIN;
/// In place of a score: only the game's result is known.
pub(crate) const UNSCORED: i16 = i16::MIN + 1;

const OUTCOMES: [Outcome; 3] = [Outcome::Win(Color::Black), Outcome::Draw, Outcome::Win(Color::White)];

/// Plies without progress after which a game counts as going round in circles.
const SHUFFLING_PLIES: u16 = 24;

/// Whether a position can be judged as it stands: nothing is forced, the move played changes no material, and
/// the game is not going round in circles.
pub(crate) fn is_quiet(position: &Position, m: Move) -> bool {
    !position.is_drafting()
        && !position.in_check()
        && position.victim(m).is_none()
        && !m.is_promotion()
        && position.halfmoves() < SHUFFLING_PLIES
}

fn format_of(variant: &Variant) -> u32 {
    FORMATS[usize::from(variant.is_fairy())]
}

/// The bytes of a FEN's length, and of a move.
fn widths(variant: &Variant) -> [usize; 2] {
    if variant.is_fairy() { [2, 4] } else { [1, 2] }
}

fn little_endian(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u32::from(byte))
}

/// One game.
pub(crate) struct Record {
    pub(crate) number: u32,
    pub(crate) outcome: Outcome,
    pub(crate) start: Position,
    /// Each move, with the score of the position before it for the side to move.
    pub(crate) plies: Vec<(Move, i16)>,
}

impl Record {
    pub(crate) fn positions(&self) -> u64 {
        self.plies.iter().filter(|ply| ply.1 != SKIP).count() as u64
    }

    pub(crate) fn encode(&self) -> Vec<u8> {
        let fen = self.start.fen();
        let mut bytes = self.number.to_le_bytes().to_vec();
        let [length_bytes, move_bytes] = widths(self.start.variant());
        bytes.push(self.outcome.half_points(Color::White));
        bytes.extend(&fen.len().to_le_bytes()[..length_bytes]);
        bytes.extend(fen.bytes());
        for (m, score) in &self.plies {
            bytes.extend(&m.code().to_le_bytes()[..move_bytes]);
            bytes.extend(score.to_le_bytes());
        }
        bytes
    }

    fn decode(bytes: &[u8], variant: &'static Variant) -> Option<Record> {
        let (&[n0, n1, n2, n3, outcome], rest) = bytes.split_first_chunk()?;
        let [length_bytes, move_bytes] = widths(variant);
        let (fen_length, rest) = rest.split_at_checked(length_bytes)?;
        let (fen, plies) = rest.split_at_checked(little_endian(fen_length) as usize)?;
        let ply = |bytes: &[u8]| {
            (Move::from_code(little_endian(&bytes[..move_bytes])), little_endian(&bytes[move_bytes..]) as i16)
        };
        Some(Record {
            number: u32::from_le_bytes([n0, n1, n2, n3]),
            outcome: *OUTCOMES.get(usize::from(outcome))?,
            start: Position::from_fen(variant, std::str::from_utf8(fen).ok()?).ok()?,
            plies: plies.chunks_exact(move_bytes + 2).map(ply).collect(),
        })
    }
}

/// Bytes between their length and their checksum.
fn block(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_le_bytes(), bytes, &(files::fingerprint(bytes) as u32).to_le_bytes()].concat()
}

/// Fails if a file that is about to be replaced is a data set, which took far longer to make than anything else.
pub(crate) fn check_is_none(path: &Path) -> Result<()> {
    ensure!(
        !path.is_file() || Reader::open(path).is_err(),
        "cannot write {}: it is a data set; choose another name",
        path.display()
    );
    Ok(())
}

pub(crate) struct Reader {
    path: PathBuf,
    input: BufReader<File>,
    pub(crate) variant: &'static Variant,
    /// How the data was made.
    pub(crate) recipe: String,
    /// The end of the last whole block.
    offset: u64,
}

impl Reader {
    pub(crate) fn open(path: &Path) -> Result<Reader> {
        let open = || {
            let mut input = BufReader::with_capacity(1 << 16, File::open(path)?);
            let mut head = [0; 12];
            ensure!(input.read_exact(&mut head).is_ok() && head.starts_with(MAGIC), "it is not an assay data set");
            let format = u32::from_le_bytes([head[8], head[9], head[10], head[11]]);
            ensure!(FORMATS.contains(&format), "it has format {format}, and this version reads formats 1 and 2");
            let mut reader =
                Reader { path: path.into(), input, variant: Variant::standard(), recipe: String::new(), offset: 12 };
            let header = String::from_utf8(reader.block()?.context("its header is cut off")?)?;
            let (variant, recipe) = header.split_once('\n').context("its header is damaged")?;
            reader.variant = Variant::find(variant)?;
            ensure!(format == format_of(reader.variant), "its header is damaged");
            reader.recipe = recipe.into();
            Ok(reader)
        };

        open().with_context(|| format!("cannot read {}", path.display()))
    }

    /// The next block; `None` at the end, or at a last block that was cut off or ends in zeros.
    fn block(&mut self) -> Result<Option<Vec<u8>>> {
        let mut read = |length: usize| {
            let mut bytes = vec![0; length];
            match self.input.read_exact(&mut bytes) {
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok(None),
                result => result.map(|()| Some(bytes)),
            }
        };

        let Some(head) = read(4)? else { return Ok(None) };
        let length = u32::from_le_bytes([head[0], head[1], head[2], head[3]]) as usize;
        ensure!(length <= MAX_BLOCK_BYTES, "it is damaged at byte {}", self.offset);
        let Some(mut bytes) = read(length + 4)? else { return Ok(None) };
        let checksum = bytes.split_off(length);
        if length == 0 || checksum != (files::fingerprint(&bytes) as u32).to_le_bytes() {
            // After a power cut, a file may have its length without its last contents.
            let is_torn = checksum[3] == 0 && self.input.by_ref().bytes().all(|byte| byte.is_ok_and(|byte| byte == 0));
            ensure!(is_torn, "it is damaged at byte {}", self.offset);
            return Ok(None);
        }

        self.offset += length as u64 + 8;
        Ok(Some(bytes))
    }

    pub(crate) fn next_record(&mut self) -> Result<Option<Record>> {
        let offset = self.offset;
        let bytes = self.block().with_context(|| format!("cannot read {}", self.path.display()))?;
        let decode = |bytes: Vec<u8>| {
            Record::decode(&bytes, self.variant)
                .with_context(|| format!("{} is damaged at byte {offset}", self.path.display()))
        };
        bytes.map(decode).transpose()
    }
}

pub(crate) struct Writer {
    path: PathBuf,
    file: File,
}

impl Writer {
    /// Creates a data set, or reopens one of the same recipe and shows its games to `existing`.
    pub(crate) fn open(
        path: &Path,
        variant: &Variant,
        recipe: &str,
        mut existing: impl FnMut(Record),
    ) -> Result<Writer> {
        let shown = path.display();
        if let Some(folder) = path.parent() {
            std::fs::create_dir_all(folder).with_context(|| format!("cannot create the folder of {shown}"))?;
        }

        if !path.exists() {
            let header = block(format!("{}\n{recipe}", variant.definition()).as_bytes());
            files::write_file(path, [MAGIC, &format_of(variant).to_le_bytes()[..], &header].concat())?;
        }

        let file =
            files::open_alone(path, File::options().write(true)).with_context(|| format!("cannot write {shown}"))?;
        let mut file = file.with_context(|| format!("another process is writing {shown}"))?;
        let mut reader = Reader::open(path)?;
        // The first release did not note the files.
        let without_files = recipe.split(FILES_MARK).next();
        if reader.recipe != recipe
            && reader.recipe.split(FILES_MARK).next() == without_files
            && reader.recipe.contains(FILES_MARK)
        {
            bail!("a file that the options name has changed since {shown} was begun; choose another --out");
        } else if reader.variant != variant || reader.recipe.split(FILES_MARK).next() != without_files {
            bail!("{shown} was made differently ({}, {}); choose another --out", reader.variant.name(), reader.recipe);
        }

        while let Some(record) = reader.next_record()? {
            existing(record);
        }

        file.set_len(reader.offset)
            .and_then(|()| file.seek(std::io::SeekFrom::End(0)))
            .with_context(|| format!("cannot write {shown}"))?;
        Ok(Writer { path: path.into(), file })
    }

    pub(crate) fn append(&mut self, record: &Record) -> Result<()> {
        self.file.write_all(&block(&record.encode())).with_context(|| format!("cannot write {}", self.path.display()))
    }
}
