//! What names a run, and a range of runs, and how each is written.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

/// Names one run of a test: the same in any process, on any machine.
///
/// | Text | Run |
/// |---|---|
/// | `17` | the order and the random numbers of seed 17. Seed 0 is first in, first out |
/// | `17:2.1,5.3` | its random numbers, first in, first out but for two departures: at choice 2 the task 1 place from the front runs, and at choice 5 the one 3 places from it |
/// | `17:fifo` | its random numbers, and no departure |
/// | `17@4` | in a sweep, with the cut at point 4 |
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Seed {
    pub(super) number: u64,
    /// In place of the number's own order. Ascending.
    pub(super) departures: Option<Vec<Departure>>,
    /// Zero for none.
    pub(super) cut: u32,
}

/// A choice among ready tasks, or woken callbacks, that did not go to the one at the front.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Departure {
    /// How many choices came before. A lone ready task is no choice.
    pub(super) choice: u32,
    pub(super) place: u32,
}

impl Seed {
    pub(super) fn with_departures(&self, departures: Vec<Departure>) -> Self {
        Self { number: self.number, departures: Some(departures), cut: self.cut }
    }

    fn parse(text: &str) -> Option<Self> {
        let (text, cut) = text.split_once('@').unwrap_or((text, "0"));
        let (number, departures) = match text.split_once(':') {
            None => (text, None),
            Some((number, "fifo")) => (number, Some(Vec::new())),
            Some((number, list)) => {
                let list: Vec<_> = list.split(',').map(Departure::parse).collect::<Option<_>>()?;
                let ascends = list.is_sorted_by(|earlier, later| earlier.choice < later.choice);
                (number, Some(ascends.then_some(list)?))
            }
        };
        Some(Self { number: number.parse().ok()?, departures, cut: cut.parse().ok()? })
    }
}

impl Departure {
    fn parse(text: &str) -> Option<Self> {
        let (choice, place) = text.split_once('.')?;
        Some(Self { choice: choice.parse().ok()?, place: place.parse().ok()? })
    }
}

impl From<u64> for Seed {
    fn from(number: u64) -> Self {
        Self { number, ..Self::default() }
    }
}

impl FromStr for Seed {
    type Err = ParseSeedError;

    fn from_str(text: &str) -> Result<Self, ParseSeedError> {
        let expected = "a seed: write a number, or copy one such as `17:2.1,5.3` from a failure";
        Self::parse(text.trim()).ok_or_else(|| ParseSeedError { text: text.to_owned(), expected })
    }
}

impl fmt::Display for Seed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.number)?;
        if self.departures.as_ref().is_some_and(Vec::is_empty) {
            f.write_str(":fifo")?;
        }
        for (index, Departure { choice, place }) in self.departures.iter().flatten().enumerate() {
            write!(f, "{}{choice}.{place}", if index == 0 { ':' } else { ',' })?;
        }
        if self.cut > 0 { write!(f, "@{}", self.cut) } else { Ok(()) }
    }
}

/// The seeds to try: a count, which starts from zero, or a range. As text, `1000` or `500..1000`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Seeds(pub(super) Range<u64>);

impl From<u64> for Seeds {
    fn from(count: u64) -> Self {
        Self(0..count)
    }
}

impl From<Range<u64>> for Seeds {
    fn from(range: Range<u64>) -> Self {
        Self(range)
    }
}

impl FromStr for Seeds {
    type Err = ParseSeedError;

    fn from_str(text: &str) -> Result<Self, ParseSeedError> {
        let (start, end) = text.trim().split_once("..").unwrap_or(("0", text.trim()));
        match (start.parse(), end.parse()) {
            (Ok(start), Ok(end)) if start < end => Ok(Self(start..end)),
            _ => Err(ParseSeedError {
                text: text.to_owned(),
                expected: "one or more seeds: write a count such as `1000`, or a range such as `500..1000`",
            }),
        }
    }
}

impl fmt::Display for Seeds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.0)
    }
}

/// Text that is not a [`Seed`], or not [`Seeds`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseSeedError {
    text: String,
    expected: &'static str,
}

impl fmt::Display for ParseSeedError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` is not {}", self.text, self.expected)
    }
}

impl std::error::Error for ParseSeedError {}
