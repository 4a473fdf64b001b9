//! Shows how far a long call has got, on standard error.

use std::{
    io::{self, IsTerminal, Write},
    pin::pin,
    time::{Duration, Instant},
};

use hilt_client::Session;
use hilt_protocol::{Error, View, method::Method};
use hilt_sys::text::printable;

use crate::tell;

const REDRAW: Duration = Duration::from_millis(250);
/// Before the first line in a log, and between two.
const LOG_INTERVAL: Duration = Duration::from_secs(10);
const BAR_CELLS: u64 = 24;

/// Asks for `progress` now and then, until `work` is done.
pub(crate) async fn call<M: Method>(
    session: &Session,
    work: M,
    progress: impl Method<Output = Option<View>> + Copy,
) -> Result<M::Output, Error> {
    let (mut work, mut meter) = (pin!(session.call(work)), Meter::new());
    loop {
        match tokio::time::timeout(REDRAW, &mut work).await {
            Ok(outcome) => return outcome,
            Err(_) => meter.show(session.call(progress).await?),
        }
    }
}

/// One line that is drawn over and over on a terminal, and a line now and then elsewhere.
struct Meter {
    /// The label of the stage, with the time and the count at which it was first seen.
    stage: Option<(String, Instant, u64)>,
    logged: Instant,
    width: usize,
}

impl Meter {
    fn new() -> Self {
        Self { stage: None, logged: Instant::now(), width: 0 }
    }

    fn show(&mut self, progress: Option<View>) {
        let Some(line) = self.line(progress) else { return };
        if io::stderr().is_terminal() {
            self.draw(&printable(&line));
        } else if self.is_due_in_log() {
            self.logged = Instant::now();
            tell(&line);
        }
    }

    fn is_due_in_log(&self) -> bool {
        self.logged.elapsed() >= LOG_INTERVAL
    }

    fn line(&mut self, progress: Option<View>) -> Option<String> {
        let Some(View::Progress { label, done, total }) = progress else { return None };
        self.stage.take_if(|(known, _, first)| *known != label || *first > done);
        let (_, since, first) = self.stage.get_or_insert_with(|| (label.clone(), Instant::now(), done));
        let Some(total) = total else { return Some(format!("{label}…")) };
        let bar = "#".repeat((BAR_CELLS * done.min(total) / total.max(1)) as usize);
        let speed = match done - *first {
            0 => String::new(),
            more => format!(", {:.1} a second", more as f64 / since.elapsed().max(REDRAW).as_secs_f64()),
        };
        Some(format!("{label} [{bar:-<width$}] {done}/{total}{speed}", width = BAR_CELLS as usize))
    }

    fn draw(&mut self, line: &str) {
        let width = std::mem::replace(&mut self.width, line.chars().count());
        let _ = write!(io::stderr(), "\r{line:<width$}\r");
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        if self.width > 0 {
            self.draw("");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_work_is_not_logged_and_a_speed_is_given_once_it_is_known() {
        let mut meter = Meter::new();
        assert!(!meter.is_due_in_log());
        let mut line = |done| meter.line(Some(View::Progress { label: "Work".to_owned(), done, total: Some(16) }));
        assert!(line(5).unwrap().ends_with("] 5/16"));
        assert!(line(6).unwrap().ends_with(" a second"));
    }
}
