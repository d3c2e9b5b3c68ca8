//! Classic async bugs, each beside its fixed twin.
//!
//! An exhibit is one function that takes a [`Version`], so the twins differ only where the bug is.
//! The harness must catch the bug within 1,000 seeds, replay it, and pass the twin.

use chaski::testing::{Failure, FailureKind, Harness, Summary};

#[derive(Clone, Copy, PartialEq)]
enum Version {
    Buggy,
    Fixed,
}

/// What it takes to see a bug.
#[derive(PartialEq)]
enum Shows {
    /// It passes first in, first out.
    InSomeOrders,
    Always,
}

fn judge(
    check: impl Fn(Harness, Version) -> Result<Summary, Failure>,
    shows: Shows,
    kind: FailureKind,
) {
    let strict = || Harness::new().forbid_leftovers().spin_limit(1000).jump_limit(1000);
    assert_eq!(check(strict(), Version::Buggy).is_ok(), shows == Shows::InSomeOrders);

    let found = crate::fails(check(strict().seeds(1000), Version::Buggy), kind);
    let seed = found.seed().unwrap().to_string().parse::<chaski::testing::Seed>().unwrap();
    let replayed = crate::fails(check(strict().seed(seed), Version::Buggy), kind);
    assert_eq!(replayed.report(), found.report().replace(", the fewest that fail", ""));
    println!("{found}");

    assert!(check(strict().seeds(1000), Version::Fixed).unwrap().runs() >= 1000);
}

/// Makes a test of each exhibit: `name: how it shows, kind of failure, and swept or not`.
macro_rules! exhibits {
    ($($name:ident: $shows:ident, $kind:ident $(, $swept:ident)?;)*) => {
        mod caught {
            use chaski::testing::FailureKind;
            use crate::gallery::{Shows, judge};
            $(
                #[test]
                fn $name() {
                    judge(exhibits!(@check $name $($swept)?), Shows::$shows, FailureKind::$kind);
                }
            )*
        }
    };
    (@check $name:ident) => {
        |harness, version| harness.check(async |_| super::$name(version).await)
    };
    (@check $name:ident swept) => {
        |harness, version| harness.sweep(async |_, cut| super::$name(version, cut).await)
    };
}

mod cancellation;
mod deadlocks;
mod races;
mod strays;
