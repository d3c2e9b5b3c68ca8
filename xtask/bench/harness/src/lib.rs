//! What the benchmark binaries and their driver share.
//!
//! A *row* is one workload, a *contender* is chaski or a peer, and a *case* is one contender
//! running one row. The driver starts a process for each case.

mod row;
mod serve;
mod stopwatch;

pub use row::{Case, Row, Target, Unit};
pub use serve::serve;
pub use stopwatch::{END_MARK, START_MARK, Stopwatch};

/// Compiles one workload once for each contender, into a `Vec<Case>`.
///
/// In the workload, `lib` and `rt` both name the contender's module under `crate::contenders`.
/// For `kanal + monoio`, a library on another's runtime, they name the first and the second.
/// An `async` workload runs as a task of a fresh `rt`.
#[macro_export]
#[expect(clippy::crate_in_macro_def, reason = "each binary has its own contenders")]
macro_rules! cases {
    ([chaski, $($peers:tt)+], |$ops:ident| $workload:expr) => {{
        let mut cases = vec![$crate::cases!(@one chaski, $ops, $workload)];
        cases.extend($crate::cases!([$($peers)+], |$ops| $workload));
        cases
    }};
    ([$($lib:ident $(+ $rt:ident)?),+ $(,)?], |$ops:ident| $workload:expr) => {
        if cfg!(feature = "chaski-only") {
            Vec::new()
        } else {
            vec![$($crate::cases!(@one $lib $(+ $rt)?, $ops, $workload)),+]
        }
    };
    (@one $lib:ident $(+ $rt:ident)?, $ops:ident, $workload:expr) => {{
        #[allow(unused_imports)]
        use crate::contenders::{$lib as lib, $lib as rt};
        {
            $(use crate::contenders::$rt as rt;)?
            $crate::Case::new(concat!(stringify!($lib) $(, "+", stringify!($rt))?), |$ops| $workload)
        }
    }};
    ($contenders:tt, async |$ops:ident| $workload:expr) => {
        $crate::cases!($contenders, |$ops| rt::run(async move { $workload }))
    };
}

/// The sum of `0..count`, which workloads check their results against.
pub fn sum_below(count: u64) -> u64 {
    count * count.saturating_sub(1) / 2
}

/// A fixed, well-mixed function of `seed` (the finalizer of SplitMix64).
pub fn scatter(seed: u64) -> u64 {
    let mixed = (seed ^ (seed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ (mixed >> 31)
}
