//! When to look at the disk again. Each pause is many times as long as the last look took, so that a large repository
//! is looked at less often.

use std::time::{Duration, Instant};

const LEAST_POLLING_PAUSE: Duration = Duration::from_secs(1);
const TYPING_PAUSE: Duration = Duration::from_millis(500);
/// Even with a watcher, since one may drop events, and since credentials expire.
const WATCHED_PAUSE: Duration = Duration::from_mins(1);

pub struct Schedule {
    /// The editor has said that files came or went.
    pub is_asked: bool,
    last_look: Instant,
    cost: Duration,
    last_keystroke: Instant,
}

impl Default for Schedule {
    fn default() -> Self {
        Self { is_asked: false, last_look: Instant::now(), cost: Duration::ZERO, last_keystroke: Instant::now() }
    }
}

impl Schedule {
    pub fn typed(&mut self) {
        self.last_keystroke = Instant::now();
    }

    /// How long it is until the next look.
    pub fn wait(&self, is_watched: bool) -> Duration {
        let least = if is_watched { WATCHED_PAUSE } else { LEAST_POLLING_PAUSE };
        let due = if self.is_asked {
            self.last_look + self.cost * 5
        } else {
            (self.last_look + least.max(self.cost * 30)).max(self.last_keystroke + TYPING_PAUSE)
        };
        due.saturating_duration_since(Instant::now())
    }

    /// Whether a look is due, which then counts as taken.
    pub fn take_turn(&mut self, is_watched: bool) -> bool {
        let is_due = self.wait(is_watched).is_zero();
        if is_due {
            (self.is_asked, self.last_look) = (false, Instant::now());
        }
        is_due
    }

    pub fn took(&mut self, cost: Duration) {
        (self.cost, self.last_look) = (cost, Instant::now());
    }
}
