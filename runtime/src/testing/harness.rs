//! The settings of a test, and the three ways to check one.

use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use super::run::{self, Fault, Plan, Run, Settings};
use super::search::{Orders, Search};
use super::trace::TraceFile;
use super::{Cut, Failure, FailureKind, Seed, Seeds, Summary, Verdict, VirtualClock};

/// Runs a test, once or in many orders, and explains a failure.
///
/// Every setting is also an option of `#[chaski::test]`, as in `#[chaski::test(seeds = 1000)]`.
/// Environment variables override them:
///
/// | Variable | Effect |
/// |---|---|
/// | `CHASKI_SEED` | as [`seed`](Self::seed) |
/// | `CHASKI_SEEDS` | as [`seeds`](Self::seeds), for the tests that have that setting |
/// | `CHASKI_TRACE` | as [`trace`](Self::trace) |
/// | `CHASKI_SPIN_LIMIT`, `CHASKI_JUMP_LIMIT` | as [`spin_limit`](Self::spin_limit) and [`jump_limit`](Self::jump_limit) |
/// | `CHASKI_STALL_LIMIT` | as [`stall_limit`](Self::stall_limit), in whole seconds |
///
/// ```
/// use chaski::{sync::Mutex, task::spawn, testing::Harness};
///
/// let summary = Harness::new().exhaustive().check(async |_clock| {
///     let total = Mutex::new(0);
///     let add = async |total: Mutex<i32>| *total.lock().await += 1;
///     for task in [spawn(add(total.clone())), spawn(add(total.clone()))] {
///         task.await.unwrap();
///     }
///     assert_eq!(*total.lock().await, 2);
/// });
/// assert_eq!(summary.unwrap().runs(), 3);
/// ```
#[derive(Clone, Debug)]
#[must_use = "a harness does nothing until it checks a test"]
pub struct Harness {
    orders: Orders,
    settings: Settings,
    trace: Option<PathBuf>,
    places: fn(&str) -> String,
}

impl Harness {
    /// A harness that runs a test once, first in, first out.
    pub fn new() -> Self {
        Self {
            orders: Orders::Plain,
            settings: Settings::DEFAULT,
            trace: None,
            places: str::to_owned,
        }
    }

    /// Runs the test under each of `seeds`: a count, or a range, with which CI shards can split a
    /// search.
    ///
    /// Under a seed any ready task may run next, also one that has just yielded, and so may any
    /// woken callback of a concurrent run. `join` and `race` keep their order. Seed 0 is first in,
    /// first out. Odd seeds choose at random, and even ones by priorities that now and then change
    /// (PCT), which finds the bugs that need one task to fall far behind.
    ///
    /// A failure is shrunk to the fewest departures from first in, first out that still fail.
    pub fn seeds(self, seeds: impl Into<Seeds>) -> Self {
        Self { orders: Orders::Seeds(seeds.into()), ..self }
    }

    /// Runs the test exactly once, as `seed` says.
    pub fn seed(self, seed: impl Into<Seed>) -> Self {
        Self { orders: Orders::One(seed.into()), ..self }
    }

    /// Runs the test in every order, fewest departures first. It fails if there are more than a
    /// million.
    pub fn exhaustive(self) -> Self {
        self.exhaustive_within(1_000_000)
    }

    /// As [`exhaustive`](Self::exhaustive), with another limit.
    pub fn exhaustive_within(self, schedules: u32) -> Self {
        Self { orders: Orders::All { limit: schedules }, ..self }
    }

    /// Writes a timeline of the run that failed, or else of the first: Perfetto's JSON if `file`
    /// ends in `.json`, and a picture if it ends in `.svg`.
    pub fn trace(self, file: impl Into<PathBuf>) -> Self {
        Self { trace: Some(file.into()), ..self }
    }

    /// Fails the test if any task is alive once it has finished and the ready tasks have run.
    pub fn forbid_leftovers(mut self) -> Self {
        self.settings.forbids_leftovers = true;
        self
    }

    /// How many polls in a row, with never a moment when every task waits, count as spinning. The
    /// default is ten million.
    pub fn spin_limit(mut self, polls: u64) -> Self {
        self.settings.spin_limit = polls;
        self
    }

    /// How many jumps of the clock, outside any `advance`, count as endless. The default is five
    /// million.
    pub fn jump_limit(mut self, jumps: u64) -> Self {
        self.settings.jump_limit = jumps;
        self
    }

    /// How long an idle test waits, in real time, for a blocking job or while the clock is held.
    /// The default is ten seconds.
    ///
    /// A test in real time waits this long when it has no timer, socket or blocking job, so that
    /// only another thread could wake it.
    pub fn stall_limit(mut self, wait: Duration) -> Self {
        self.settings.stall_limit = wait;
        self
    }

    /// Passes reports and the places in traces through `rewrite`, with which a compiler can turn
    /// the lines of generated Rust into those of its own source.
    pub fn places(self, rewrite: fn(&str) -> String) -> Self {
        Self { places: rewrite, ..self }
    }

    /// Checks a test on virtual time. Each run has a fresh runtime and clock.
    ///
    /// # Errors
    ///
    /// The first failure. [`FailureKind`] lists the causes.
    pub fn check<V: Verdict>(
        self,
        mut test: impl AsyncFnMut(VirtualClock) -> V,
    ) -> Result<Summary, Failure> {
        self.search(false, &mut |settings, plan, _| judge(settings, plan, &mut test))
    }

    /// Checks a test on the real clock. Its timers then decide part of the order, so a seed may
    /// not replay it. Nothing limits its spinning.
    ///
    /// # Errors
    ///
    /// As for [`check`](Self::check).
    pub fn check_real_time<V: Verdict>(
        mut self,
        mut test: impl AsyncFnMut() -> V,
    ) -> Result<Summary, Failure> {
        self.settings.is_real_time = true;
        self.check(async |_| test().await)
    }

    /// Checks that a test survives the cancellation of an operation at every point.
    ///
    /// The test passes the operation to [`Cut::run`], and then asserts what must hold whether or
    /// not it finished. The first run lets it finish, so it must be able to. Then, for each time
    /// that it suspended, one run drops it at once, and another when it has been woken and may
    /// already own what it waited for. With seeds, or exhaustively, each point gets every order.
    ///
    /// ```
    /// use chaski::{channel::channel, task::spawn, testing::Harness};
    ///
    /// let failure = Harness::new().sweep(async |_clock, cut| {
    ///     let (sender, receiver) = channel(1);
    ///     spawn(async move { (sender.send('a').await, sender.send('b').await) });
    ///     let read_pair = async || (receiver.recv().await, receiver.recv().await);
    ///     let pair = match cut.run(read_pair()).await {
    ///         Some(pair) => pair,
    ///         None => read_pair().await,
    ///     };
    ///     assert_eq!(pair, (Some('a'), Some('b')));
    /// });
    /// assert!(failure.unwrap_err().report().contains("dropped at suspension 2"));
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`check`](Self::check), and if the operation never suspends.
    pub fn sweep<V: Verdict>(
        self,
        mut test: impl AsyncFnMut(VirtualClock, Cut) -> V,
    ) -> Result<Summary, Failure> {
        self.search(true, &mut |settings, plan, cut| {
            judge(settings, plan, async |clock| test(clock, cut.clone()).await)
        })
    }

    fn search(
        mut self,
        sweeps: bool,
        test: &mut dyn FnMut(&Settings, Plan<'_>, &Cut) -> Run<()>,
    ) -> Result<Summary, Failure> {
        if let Some(seed) = variable("CHASKI_SEED")? {
            self.orders = Orders::One(seed);
        } else if let (Orders::Seeds(_), Some(seeds)) = (&self.orders, variable("CHASKI_SEEDS")?) {
            self.orders = Orders::Seeds(seeds);
        }
        let Settings { spin_limit, jump_limit, stall_limit, .. } = &mut self.settings;
        *spin_limit = variable("CHASKI_SPIN_LIMIT")?.unwrap_or(*spin_limit);
        *jump_limit = variable("CHASKI_JUMP_LIMIT")?.unwrap_or(*jump_limit);
        *stall_limit = variable("CHASKI_STALL_LIMIT")?.map_or(*stall_limit, Duration::from_secs);
        let from_variable = std::env::var_os("CHASKI_TRACE").filter(|file| !file.is_empty());
        let trace = from_variable.map(PathBuf::from).or(self.trace);
        let trace = trace.map(|file| TraceFile::new(file, self.places)).transpose()?;
        run::watch_panics();
        let mut test = |plan: Plan<'_>, cut: &Cut| test(&self.settings, plan, cut);
        Search::new(&mut test, trace)
            .run(&self.orders, sweeps)
            .map_err(|failure| Failure { report: (self.places)(&failure.report), ..failure })
    }
}

impl Default for Harness {
    fn default() -> Self {
        Self::new()
    }
}

fn judge<V: Verdict>(
    settings: &Settings,
    plan: Plan<'_>,
    test: impl AsyncFnOnce(VirtualClock) -> V,
) -> Run<()> {
    let Run { result, history } =
        run::execute(settings, plan, async |clock| test(clock).await.error());
    let result = result.and_then(|error| match error {
        Some(error) => {
            Err(Fault::new(FailureKind::Error, format!("the test returned an error: {error}")))
        }
        None => Ok(()),
    });
    Run { result, history }
}

fn variable<T: FromStr<Err: Display>>(name: &str) -> Result<Option<T>, Failure> {
    let text = std::env::var_os(name).filter(|text| !text.is_empty());
    (text.map(|text| text.to_string_lossy().parse()).transpose())
        .map_err(|error| Failure::new(FailureKind::Setup, format!("{name}: {error}")))
}
