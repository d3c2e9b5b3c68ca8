//! A hint to the processor's cache.
#![allow(unsafe_code)]

/// Starts loading `LINES` cache lines from `address`, which need not be valid. Off x86-64 it does
/// nothing.
#[inline(always)]
pub(crate) fn prefetch<const LINES: usize>(address: *const impl Sized) {
    for _line in (0..LINES).map(|line| address.cast::<i8>().wrapping_add(64 * line)) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 processor has the instruction, and it never faults.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_line);
        }
    }
}
