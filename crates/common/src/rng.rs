//! Seeded random numbers.
//!
//! A stored run is resumed by deriving its games from its seed again, so this sequence is part of the run format and
//! may never change. `rand` keeps the right to change its sampling between versions; SplitMix64 is fixed.
//! `tests/sequences.rs` pins it.

const GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

/// A SplitMix64 generator.
#[derive(Clone, Debug)]
pub struct Rng(u64);

impl Rng {
    /// The generator for a seed.
    pub const fn new(seed: u64) -> Rng {
        Rng(seed)
    }

    /// A seed that differs from call to call, for when the user gives none.
    pub fn fresh_seed() -> u64 {
        Rng::new(std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64).next_u64()
    }

    /// An independent generator for each path of numbers, such as seed, stage and pair.
    pub fn derive(path: &[u64]) -> Rng {
        Rng(path.iter().fold(0, |state, &step| Rng(state ^ step).next_u64()))
    }

    /// 64 random bits.
    pub const fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(GAMMA);
        let mut z = self.0;
        z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    }

    /// A number in `0..bound`.
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.next_u64()) * bound as u128) >> 64) as usize
    }

    /// A number in `0.0..1.0`.
    pub fn unit(&mut self) -> f64 {
        (self.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// One of `items`, unless there are none.
    pub fn choose<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len()))
    }

    /// One of `items`, with a chance in proportion to its weight.
    pub fn choose_weighted<T: Copy>(&mut self, items: &[(T, u32)]) -> Option<T> {
        let mut ticket = self.below(items.iter().map(|item| item.1 as usize).sum()) as i64;
        let drawn = items.iter().find(|item| {
            ticket -= i64::from(item.1);
            ticket < 0
        });
        drawn.map(|item| item.0)
    }

    /// Puts `items` in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}

#[test]
fn the_sequence_is_splitmix64() {
    let mut rng = Rng::new(1_234_567);
    assert_eq!([rng.next_u64(), rng.next_u64()], [6_457_827_717_110_365_317, 3_203_168_211_198_807_973]);
}
