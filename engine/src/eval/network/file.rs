//! The file that holds a network.

use std::io::Read;
use std::path::Path;

use assay_common::{files, text};

use super::inputs::Layout;
use super::{Block, LANES, Network};
use crate::{EngineError, FileError};

const MAGIC: &[u8; 8] = b"ASSAYNET";
/// The format that leaves out blocks of zeros. Most of a fairy network's planes lie beyond its board.
const SPARSE: usize = 4;
/// Above the size of the largest network.
const MAX_BYTES: u64 = 32 << 20;
/// The magic, the format, the numbers of inputs and hidden units, the checksum, and the variant's name.
const HEADER_BYTES: usize = 64;
const NAME_AT: usize = 28;
const BLOCK_BYTES: usize = 2 * LANES;

/// Each block's worth of bytes as a 0 if all of them are, or else as a 1 and the bytes.
fn packed(bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    for block in bytes.chunks(BLOCK_BYTES) {
        let is_used = block.len() < BLOCK_BYTES || block.iter().any(|&byte| byte != 0);
        packed.push(is_used.into());
        if is_used {
            packed.extend(block);
        }
    }
    packed
}

/// The reverse, given up once it is longer than `most`.
fn unpacked(mut packed: &[u8], most: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while let Some((&is_used, rest)) = packed.split_first().filter(|_| bytes.len() <= most) {
        let length = if is_used == 0 { 0 } else { BLOCK_BYTES.min(rest.len()) };
        bytes.extend(if is_used == 0 { &[0; BLOCK_BYTES] } else { &rest[..length] });
        packed = &rest[length..];
    }
    bytes
}

impl Network {
    /// The bytes of a network file, in the oldest format that suits it.
    pub fn to_bytes(&self) -> Vec<u8> {
        let rows = self.rows.iter().flat_map(|block| block.0).chain([self.output_bias]);
        let values =
            Vec::from_iter(rows.chain(self.policy.iter().flat_map(|block| block.0)).flat_map(i16::to_le_bytes));
        let (format, values) =
            if self.layout.is_classic() { (self.layout.format(), values) } else { (SPARSE, packed(&values)) };

        let mut body = self.variant.as_bytes().to_vec();
        body.resize(HEADER_BYTES - NAME_AT, 0);
        body.extend(values);
        let shape = [format, self.inputs, self.hidden()].map(|number| (number as u32).to_le_bytes()).concat();
        [MAGIC, &shape[..], &files::fingerprint(&body).to_le_bytes(), &body].concat()
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Network, FileError> {
        let (header, values) = bytes
            .split_at_checked(HEADER_BYTES)
            .filter(|_| bytes.starts_with(MAGIC))
            .ok_or_else(|| FileError::Content("it is not an assay network".into()))?;
        let [format, inputs, hidden] = [2, 3, 4].map(|word| u32::from_le_bytes(header.as_chunks().0[word]) as usize);
        if !(1..=SPARSE).contains(&format) {
            return Err(FileError::Format { found: format, known: "formats 1 to 4" });
        }

        let layout = Layout::of(inputs)
            .filter(|layout| format == SPARSE || format == layout.format())
            .ok_or_else(|| FileError::Damaged(format!("no network of format {format} has {inputs} inputs")))?;
        let count = Network::parameters(inputs, hidden)?;
        let lengths = [2 * count, 2 * (count + Network::policy_parameters(inputs))];
        let values = if format == SPARSE { unpacked(values, lengths[1]) } else { values.to_vec() };
        if !lengths.contains(&values.len())
            || header[20..NAME_AT] != files::fingerprint(&bytes[NAME_AT..]).to_le_bytes()
        {
            return Err(FileError::Damaged("its size or checksum is wrong".into()));
        }

        let variant = text::one_line(text::decode(&header[NAME_AT..]).trim_end_matches('\0'));
        let values: Vec<i16> = values.as_chunks().0.iter().copied().map(i16::from_le_bytes).collect();
        let policy = values[count..].as_chunks().0.iter().copied().map(Block).collect();
        Ok(Network { policy, ..Network::from_values(&variant, layout, &values[..count]) })
    }

    /// Reads a network file.
    pub fn load(path: &Path) -> Result<Network, EngineError> {
        let mut bytes = Vec::new();
        let read = std::fs::File::open(path)
            .and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes))
            .map_err(FileError::Io);
        read.and_then(|_| Network::from_bytes(&bytes)).map_err(|error| error.of("network", path))
    }
}

#[test]
fn a_fairy_network_stores_only_its_board() {
    let variant = assay_rules::Variant::find("minishogi").unwrap();
    let inputs = super::inputs_of(variant);
    let network = Network::quantise(variant, &vec![0.5; Network::parameters(inputs, 64).unwrap()]);

    let bytes = network.to_bytes();
    assert_eq!(Network::from_bytes(&bytes).unwrap(), network);
    let rows = 2 * variant.pieces().count() * 25 + 3 * 128 + 3;
    assert!((0..inputs + 200).contains(&(bytes.len() - rows * BLOCK_BYTES)), "{} bytes for {rows} rows", bytes.len());
}
