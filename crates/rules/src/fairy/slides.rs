//! How far a slider gets on the board of twelve files, by kindergarten bitboards: a multiplication gathers the pieces on a
//! line into an index, and a small table has the reach. It needs no special instruction, and no work at start-up.

/// A 1 at the start of each rank that begins in the lower 64 bits.
const RANK_STARTS: u64 = 0x1001_0010_0100_1001;
const FIVE_RANKS: u64 = (1 << 60) - 1;

/// The places that a slider reaches on a line of twelve, by its own place and by the pieces on the inner ten.
static REACH: [[u16; 1024]; 12] = {
    let mut table = [[0; 1024]; 12];
    let mut index = 0;
    while index < 12 * 1024 {
        let place = index / 1024;
        let blockers = (index as u32 % 1024) << 1 | 1 | 1 << 11;
        let highest = (blockers & (u32::MAX << (place + 1)) | 1 << 11).trailing_zeros();
        let lowest = (blockers & ((1 << place) - 1) | 1).ilog2();
        table[place][index % 1024] = (2 << highest) - (1 << lowest);
        index += 1;
    }
    table
};

/// The first five ranks, and the last five.
#[inline(always)]
pub(super) fn halves(squares: u128) -> [u64; 2] {
    [squares as u64 & FIVE_RANKS, (squares >> 60) as u64 & FIVE_RANKS]
}

/// Some files of the first rank, on all ranks.
#[inline(always)]
pub(super) fn on_every_rank(files: u64) -> u128 {
    let lower = files.wrapping_mul(RANK_STARTS);
    u128::from((lower & FIVE_RANKS) >> 4) << 64 | u128::from(lower)
}

/// The reach along a rank or a diagonal, each of whose squares has a file of its own.
#[inline(always)]
pub(super) fn across_files(file: u8, line: u128, occupied: u128) -> u128 {
    let pieces = line & occupied;
    let folded = pieces as u64 | (pieces >> 60) as u64;
    let inner_files = folded.wrapping_mul(RANK_STARTS << 5) >> 54;

    let lower = u64::from(REACH[usize::from(file)][inner_files as usize]).wrapping_mul(RANK_STARTS);
    (u128::from(lower >> 4) << 64 | u128::from(lower)) & line
}

/// The reach along a file.
#[inline(always)]
pub(super) fn along_file(file: u8, rank: u8, line: u128, occupied: u128) -> u128 {
    /// Multiplying by this moves bit `12 n` to `44 + n`, and bit `n` to `12 n`.
    const TRANSPOSE: u64 = 1 | 1 << 11 | 1 << 22 | 1 << 33 | 1 << 44;

    let [lower, upper] = halves(line & occupied).map(|half| half >> file);
    let inner_ranks = (lower | upper << 5).wrapping_mul(TRANSPOSE << 10) >> 55;

    let reach = u64::from(REACH[usize::from(rank)][inner_ranks as usize]);
    let [lower, upper] = [reach & 31, reach >> 5 & 31].map(|ranks| (ranks * TRANSPOSE) << file);
    (u128::from(upper) << 60 | u128::from(lower & FIVE_RANKS)) & line
}
