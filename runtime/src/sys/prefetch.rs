//! A hint to the processor's cache.
#![allow(unsafe_code)]

/// Starts loading the three cache lines at `address`, which need not be valid. Off x86-64 it does
/// nothing.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    for _line in [0, 64, 128].map(|offset| address.cast::<i8>().wrapping_add(offset)) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 processor has the instruction, and it never faults.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_line);
        }
    }
}
