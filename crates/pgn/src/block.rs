//! Sixty-four bytes, compared all at once.

use wide::{CmpEq, CmpGt, CmpLt, i8x16};

/// Each test gives a bit for each byte.
pub(super) trait Block: Sized {
    /// The first bytes of a text, if it has enough. A value of the type shows that the processor can run its code.
    fn load(&self, text: &[u8]) -> Option<Self>;
    fn equal(&self, byte: u8) -> u64;
    /// Both ends are included, and are ASCII below 127.
    fn between(&self, low: u8, high: u8) -> u64;
}

/// For any processor.
#[derive(Default)]
pub(super) struct Portable([i8x16; 4]);

impl Portable {
    #[inline(always)]
    fn mask(&self, test: impl Fn(i8x16) -> i8x16) -> u64 {
        (0..4).fold(0, |mask, part| mask | u64::from(test(self.0[part]).move_mask() as u16) << (16 * part))
    }
}

impl Block for Portable {
    #[inline(always)]
    fn load(&self, text: &[u8]) -> Option<Portable> {
        let parts: &[[u8; 16]; 4] = text.as_chunks().0.first_chunk()?;
        Some(Portable(std::array::from_fn(|part| i8x16::new(parts[part].map(u8::cast_signed)))))
    }

    #[inline(always)]
    fn equal(&self, byte: u8) -> u64 {
        self.mask(|bytes| bytes.cmp_eq(i8x16::splat(byte as i8)))
    }

    #[inline(always)]
    fn between(&self, low: u8, high: u8) -> u64 {
        self.mask(|bytes| bytes.cmp_gt(i8x16::splat(low as i8 - 1)) & bytes.cmp_lt(i8x16::splat(high as i8 + 1)))
    }
}

#[cfg(target_arch = "x86_64")]
pub(super) use avx2::Avx2;

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::{
        __m256i, _mm256_add_epi8, _mm256_cmpeq_epi8, _mm256_cmpgt_epi8, _mm256_loadu_si256, _mm256_movemask_epi8,
        _mm256_set1_epi8,
    };

    /// It exists only on a processor with AVX2, BMI1, BMI2 and LZCNT.
    pub(crate) struct Avx2([__m256i; 2]);

    impl Avx2 {
        #[inline]
        pub(crate) fn detect() -> Option<Avx2> {
            let has_all = is_x86_feature_detected!("avx2")
                && is_x86_feature_detected!("bmi1")
                && is_x86_feature_detected!("bmi2")
                && is_x86_feature_detected!("lzcnt");
            // SAFETY: any bits are a valid vector.
            has_all.then(|| Avx2(unsafe { std::mem::zeroed() }))
        }

        #[inline(always)]
        fn bits(&self, [low, high]: [__m256i; 2]) -> u64 {
            // SAFETY: `self` exists, so the processor has AVX2; the assembly is empty.
            unsafe {
                let mut bits =
                    u64::from(_mm256_movemask_epi8(low) as u32) | u64::from(_mm256_movemask_epi8(high) as u32) << 32;
                // If the compiler saw where the bits come from, it would move the work on them back into vectors, byte by byte.
                std::arch::asm!("/* {} */", inout(reg) bits, options(pure, nomem, nostack, preserves_flags));
                bits
            }
        }
    }

    impl super::Block for Avx2 {
        #[inline(always)]
        fn load(&self, text: &[u8]) -> Option<Avx2> {
            let bytes = text.first_chunk::<64>()?.as_ptr();
            // SAFETY: `self` exists, so the processor has AVX2; the loads need no alignment and stay in the 64 bytes.
            Some(Avx2(unsafe { [_mm256_loadu_si256(bytes.cast()), _mm256_loadu_si256(bytes.add(32).cast())] }))
        }

        #[inline(always)]
        fn equal(&self, byte: u8) -> u64 {
            // SAFETY: `self` exists, so the processor has AVX2.
            unsafe {
                let wanted = _mm256_set1_epi8(byte as i8);
                self.bits([_mm256_cmpeq_epi8(self.0[0], wanted), _mm256_cmpeq_epi8(self.0[1], wanted)])
            }
        }

        #[inline(always)]
        fn between(&self, low: u8, high: u8) -> u64 {
            // SAFETY: `self` exists, so the processor has AVX2.
            unsafe {
                // The range is moved to the top of the signed bytes, where one comparison finds it.
                let shift = _mm256_set1_epi8((127 - high) as i8);
                let bar = _mm256_set1_epi8((126 - (high - low)) as i8);
                self.bits([
                    _mm256_cmpgt_epi8(_mm256_add_epi8(self.0[0], shift), bar),
                    _mm256_cmpgt_epi8(_mm256_add_epi8(self.0[1], shift), bar),
                ])
            }
        }
    }
}

#[test]
fn every_byte_is_classed_rightly() {
    fn check(kind: &impl Block) {
        for text in Vec::from_iter(0..=u8::MAX).chunks(64) {
            let block = kind.load(text).unwrap();
            for (low, high) in (0..127).flat_map(|high| (0..=high).map(move |low| (low, high))) {
                let expected =
                    text.iter().rev().fold(0, |bits, byte| bits << 1 | u64::from((low..=high).contains(byte)));
                assert_eq!(block.between(low, high), expected);
                assert!(low != high || block.equal(low) == expected);
            }
        }
        assert!(kind.load(&[0; 63]).is_none());
    }

    check(&Portable::default());
    #[cfg(target_arch = "x86_64")]
    Avx2::detect().iter().for_each(check);
}
