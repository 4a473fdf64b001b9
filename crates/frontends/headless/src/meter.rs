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
/// Between two lines in a log.
const LOG_INTERVAL: Duration = Duration::from_secs(10);
const BAR_CELLS: u64 = 24;

/// Asks for `progress` now and then, until `work` is done.
pub(crate) async fn call<M: Method>(
    session: &Session,
    work: M,
    progress: impl Method<Output = Option<View>> + Copy,
) -> Result<M::Output, Error> {
    let (mut work, mut meter) = (pin!(session.call(work)), Meter::default());
    loop {
        match tokio::time::timeout(REDRAW, &mut work).await {
            Ok(outcome) => return outcome,
            Err(_) => meter.show(session.call(progress).await?),
        }
    }
}

/// One line that is drawn over and over on a terminal, and a line now and then elsewhere.
#[derive(Default)]
struct Meter {
    /// The label of the stage, with the time and the count at which it was first seen.
    stage: Option<(String, Instant, u64)>,
    logged: Option<Instant>,
    width: usize,
}

impl Meter {
    fn show(&mut self, progress: Option<View>) {
        let Some(View::Progress { label, done, total }) = progress else { return };
        if self.stage.take_if(|(known, _, first)| *known != label || *first > done).is_some() {
            self.logged = None;
        }
        let (_, since, first) = self.stage.get_or_insert_with(|| (label.clone(), Instant::now(), done));
        let line = match total {
            Some(total) => {
                let bar = "#".repeat((BAR_CELLS * done.min(total) / total.max(1)) as usize);
                let speed = (done - *first) as f64 / since.elapsed().max(REDRAW).as_secs_f64();
                format!("{label} [{bar:-<width$}] {done}/{total}, {speed:.1} a second", width = BAR_CELLS as usize)
            }
            None => format!("{label}…"),
        };
        if io::stderr().is_terminal() {
            self.draw(&printable(&line));
        } else if self.logged.is_none_or(|time| time.elapsed() >= LOG_INTERVAL) {
            self.logged = Some(Instant::now());
            tell(&line);
        }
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
