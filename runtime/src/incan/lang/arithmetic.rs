//! Numbers: division rounds down, and nothing overflows silently.

#[cold]
#[track_caller]
fn division_by_zero() -> ! {
    panic!("ZeroDivisionError: division by zero")
}

/// `left // right`, rounded towards negative infinity.
#[inline]
#[track_caller]
pub fn floor_div(left: i64, right: i64) -> i64 {
    if right == 0 {
        division_by_zero();
    }
    if right > 0 {
        return left.div_euclid(right);
    }
    left.strict_div(right) - i64::from(left > 0 && left % right != 0)
}

/// `left % right`, with the sign of `right`.
#[inline]
#[track_caller]
pub fn modulo(left: i64, right: i64) -> i64 {
    if right == 0 {
        division_by_zero();
    }
    let remainder = left.wrapping_rem_euclid(right);
    if right < 0 && remainder != 0 { remainder + right } else { remainder }
}

/// `base ** exponent`.
#[track_caller]
pub fn power(base: i64, exponent: i64) -> i64 {
    assert!(exponent >= 0, "ValueError: an int cannot be raised to a negative power");
    // Past `u32` only 0, 1 and -1 fit, and for those only the exponent's parity matters.
    base.strict_pow(u32::try_from(exponent).unwrap_or(64 + u32::from(exponent % 2 == 1)))
}

/// `left / right`.
#[inline]
#[track_caller]
pub fn divide(left: f64, right: f64) -> f64 {
    if right == 0.0 {
        division_by_zero();
    }
    left / right
}

/// `left % right`, with the sign of `right`.
#[inline]
#[track_caller]
pub fn float_modulo(left: f64, right: f64) -> f64 {
    if right == 0.0 {
        division_by_zero();
    }
    let remainder = left % right;
    if remainder != 0.0 && (remainder < 0.0) != (right < 0.0) {
        remainder + right
    } else {
        remainder
    }
}

/// `int(value)`.
#[track_caller]
pub fn truncate(value: f64) -> i64 {
    let fits = (i64::MIN as f64..i64::MAX as f64).contains(&value);
    assert!(fits, "ValueError: {value} does not fit in an int");
    value as i64
}

/// A Rust count as an `int`.
#[inline]
#[track_caller]
pub fn int(count: impl TryInto<i64>) -> i64 {
    count.try_into().ok().expect("OverflowError: the count does not fit in an int")
}

/// An `int` as a Rust count. A negative one is zero.
#[inline]
pub fn count(value: i64) -> usize {
    usize::try_from(value.max(0)).unwrap_or(usize::MAX)
}

/// `sum(values)`.
#[track_caller]
pub fn sum(values: &[i64]) -> i64 {
    let mut total = 0_i64;
    for &value in values {
        total = total.strict_add(value);
    }
    total
}

/// The numbers, for `+=` on a place that is costly to find twice.
pub trait AddTo {
    /// `self += amount`.
    fn add_to(&mut self, amount: Self);
}

impl AddTo for i64 {
    #[inline]
    #[track_caller]
    fn add_to(&mut self, amount: Self) {
        *self = self.strict_add(amount);
    }
}

impl AddTo for f64 {
    #[inline]
    fn add_to(&mut self, amount: Self) {
        *self += amount;
    }
}

/// `range(start, end, step)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    start: i64,
    end: i64,
    step: i64,
}

impl Range {
    /// From `start` towards `end`, which it never reaches.
    #[inline]
    #[track_caller]
    pub fn new(start: i64, end: i64, step: i64) -> Self {
        assert!(step != 0, "ValueError: range() arg 3 must not be zero");
        Self { start, end, step }
    }
}

impl Iterator for Range {
    type Item = i64;

    #[inline]
    fn next(&mut self) -> Option<i64> {
        let value = self.start;
        let is_inside = if self.step > 0 { value < self.end } else { value > self.end };
        self.start = value.saturating_add(self.step);
        is_inside.then_some(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn division_and_remainder_agree_with_the_rounded_down_quotient() {
        for left in -9..=9 {
            for right in (-4..=4).filter(|&right| right != 0) {
                let quotient = (left as f64 / right as f64).floor() as i64;
                assert_eq!(floor_div(left, right), quotient);
                assert_eq!(modulo(left, right), left - quotient * right);
                assert_eq!(float_modulo(left as f64, right as f64), modulo(left, right) as f64);
            }
        }
        assert_eq!(modulo(i64::MIN, -1), 0);
    }

    #[test]
    #[should_panic = "overflow"]
    fn the_one_quotient_that_does_not_fit_panics() {
        floor_div(i64::MIN, -1);
    }

    #[test]
    fn a_range_ends_at_the_largest_int() {
        assert_eq!(Vec::from_iter(Range::new(i64::MAX - 1, i64::MAX, 5)), [i64::MAX - 1]);
    }
}
