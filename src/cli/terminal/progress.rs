//! A command's progress on standard error: a line for each step, and a status line on a terminal.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;

use super::notify;
use reseat_api::printable;

/// Without a terminal, the status becomes a line this often.
const STATUS_EVERY: Duration = Duration::from_secs(10);

pub struct Progress {
    bar: ProgressBar,
    started: Instant,
    last: Mutex<(String, Instant)>,
}

impl Progress {
    pub fn start() -> Self {
        let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}");
        let bar = ProgressBar::new_spinner()
            .with_style(style.unwrap_or(ProgressStyle::default_spinner()));
        bar.enable_steady_tick(Duration::from_millis(200));
        Self {
            bar,
            started: Instant::now(),
            last: Mutex::new((String::new(), Instant::now())),
        }
    }

    /// Prints it, unless it is the last line again.
    pub fn step(&self, text: &str) {
        if std::mem::replace(&mut self.last.lock().0, text.into()) != text {
            self.bar.set_message("");
            self.print(text);
        }
    }

    pub fn status(&self, text: &str) {
        self.bar.set_message(printable(text, 400));
        if self.bar.is_hidden() && self.last.lock().1.elapsed() > STATUS_EVERY {
            self.print(text);
        }
    }

    fn print(&self, text: &str) {
        let seconds = self.started.elapsed().as_secs();
        self.last.lock().1 = Instant::now();
        self.bar
            .suspend(|| notify(&format!("{:>3}:{:02}  {text}", seconds / 60, seconds % 60)));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
