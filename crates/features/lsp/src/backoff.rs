//! How long a missing or crashing server is left alone.

use std::time::{Duration, Instant};

const FIRST: Duration = Duration::from_secs(1);
const LONGEST: Duration = Duration::from_secs(10 * 60);

#[derive(Clone, Copy)]
pub(crate) struct Backoff {
    since: Instant,
    delay: Duration,
}

impl Backoff {
    /// For a failure at this moment, which follows `earlier` if that is given.
    pub(crate) fn after(earlier: Option<Self>) -> Self {
        Self { since: Instant::now(), delay: earlier.map_or(FIRST, |earlier| LONGEST.min(earlier.delay * 2)) }
    }

    pub(crate) fn is_over(&self) -> bool {
        self.since.elapsed() >= self.delay
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_delay_doubles_from_a_second_to_ten_minutes() {
        let all = std::iter::successors(Some(Backoff::after(None)), |last| Some(Backoff::after(Some(*last))));
        let seconds: Vec<_> = all.take(12).map(|backoff| backoff.delay.as_secs()).collect();
        assert_eq!(seconds, [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 600, 600]);
    }
}
