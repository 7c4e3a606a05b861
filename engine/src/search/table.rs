//! The transposition table (TT), shared by all threads. An entry is one atomic word, so it can never be torn.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use assay_rules::Move;
use assay_rules::board::{Board, Geometry};
use memmap2::{MmapMut, MmapRaw};

type Bucket = [AtomicU64; 4];

const AGES: u8 = 64;

/// How a stored score relates to the true one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Bound {
    Upper = 1,
    Lower = 2,
    Exact = 3,
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) best: Move,
    pub(super) score: i32,
    pub(super) depth: i32,
    pub(super) bound: Bound,
}

impl Entry {
    /// Whether the score settles a search with this window.
    #[inline]
    pub(super) fn settles(&self, alpha: i32, beta: i32) -> bool {
        match self.bound {
            Bound::Exact => true,
            Bound::Lower => self.score >= beta,
            Bound::Upper => self.score <= alpha,
        }
    }
}

/// From the top, a word holds 16 bits each of key, move and score, 8 of depth, 6 of age and 2 of bound.
#[inline(always)]
fn unpack<G: Geometry>(word: u64, position: &Board<G>) -> Entry {
    let bound = [Bound::Upper, Bound::Upper, Bound::Lower, Bound::Exact][word as usize & 3];
    Entry { best: position.expand(move_bits(word)), score: ((word >> 16) as i16).into(), depth: depth(word), bound }
}

fn move_bits(word: u64) -> u16 {
    (word >> 32) as u16
}

fn depth(word: u64) -> i32 {
    ((word >> 8) as u8).into()
}

fn holds(word: u64, key: u64) -> bool {
    word >> 48 == key & 0xffff && word & 3 != 0
}

/// Starts to bring a value into the processor's cache.
#[inline]
pub(super) fn prefetch<T>(_value: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch changes no state, and every x86-64 processor has the instruction.
    unsafe {
        std::arch::x86_64::_mm_prefetch(std::ptr::from_ref(_value).cast(), std::arch::x86_64::_MM_HINT_T0);
    }
}

pub(crate) struct TranspositionTable {
    /// Whole pages, so that no bucket lies across two cache lines.
    memory: MmapRaw,
    age: u8,
    is_clean: bool,
}

impl TranspositionTable {
    /// A table of this size, unless the memory cannot be had. Its pages cost nothing until they are used.
    pub(crate) fn new(megabytes: usize) -> Option<TranspositionTable> {
        let memory = MmapRaw::from(MmapMut::map_anon(megabytes.max(1).checked_mul(1 << 20)?).ok()?);
        // With small pages nearly every probe would first wait for its address. A refusal only costs speed.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        Some(TranspositionTable { memory, age: 0, is_clean: true })
    }

    #[inline]
    fn buckets(&self) -> &[Bucket] {
        // SAFETY: the mapping is writable and starts on a page, any bits are a valid atomic, and while the table is
        // shared it is reached through these atomics alone.
        unsafe { std::slice::from_raw_parts(self.memory.as_ptr().cast(), self.memory.len() / size_of::<Bucket>()) }
    }

    pub(crate) fn clear(&mut self) {
        if !std::mem::replace(&mut self.is_clean, true) {
            // SAFETY: the bytes are those of the mapping, which nobody else is using.
            unsafe { self.memory.as_mut_ptr().write_bytes(0, self.memory.len()) };
            self.age = 0;
        }
    }

    pub(super) fn begin_search(&mut self) {
        self.age = (self.age + 1) % AGES;
        self.is_clean = false;
    }

    #[inline]
    fn bucket(&self, key: u64) -> &Bucket {
        &self.buckets()[((u128::from(key) * self.buckets().len() as u128) >> 64) as usize]
    }

    #[inline]
    pub(super) fn prefetch(&self, key: u64) {
        prefetch(self.bucket(key));
    }

    #[inline]
    pub(super) fn probe<G: Geometry>(&self, key: u64, position: &Board<G>) -> Option<Entry> {
        self.bucket(key)
            .iter()
            .map(|word| word.load(Relaxed))
            .find(|&word| holds(word, key))
            .map(|word| unpack(word, position))
    }

    fn searches_ago(&self, word: u64) -> i32 {
        (self.age.wrapping_sub(word as u8 >> 2) % AGES).into()
    }

    #[inline]
    pub(super) fn store<G: Geometry>(&self, key: u64, position: &Board<G>, entry: Entry) {
        let mut best = position.compress(entry.best);
        let worth = |slot: &&AtomicU64| match slot.load(Relaxed) {
            word if holds(word, key) => i32::MIN,
            0 => i32::MIN + 1,
            word => depth(word) - 4 * self.searches_ago(word),
        };

        let Some(slot) = self.bucket(key).iter().min_by_key(worth) else { return };
        let old = slot.load(Relaxed);
        if holds(old, key) {
            if entry.bound != Bound::Exact && entry.depth + 4 < depth(old) && self.searches_ago(old) == 0 {
                return;
            } else if entry.best == Move::NONE {
                best = move_bits(old);
            }
        }

        let low = u64::from(entry.score as u16) << 16 | u64::from(entry.depth as u8) << 8 | u64::from(self.age) << 2;
        slot.store(key << 48 | u64::from(best) << 32 | low | entry.bound as u64, Relaxed);
    }

    /// How many of a thousand entries this search has written.
    pub(super) fn permille_full(&self) -> usize {
        let sample = self.buckets().as_flattened().iter().take(if self.is_clean { 0 } else { 1000 });
        sample.map(|word| word.load(Relaxed)).filter(|&word| word != 0 && self.searches_ago(word) == 0).count()
    }
}
