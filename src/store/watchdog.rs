//! A deadline for a server that stops answering. libpq has none once it is connected, and a call into
//! it cannot be interrupted, so all that can be done is to tell whoever may end the process.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use diesel::connection::{Instrumentation, InstrumentationEvent};

use super::error::{Result, StoreError};

/// Longer than the server's own limit on a statement, whose error says more.
const ANSWER_SECONDS: u64 = 20;

/// Called on another thread, while the store is still waiting.
pub(crate) type OnSilence = fn(StoreError);

/// Sends whether an answer is awaited. Its thread ends when it is dropped.
pub(super) struct Watchdog(Sender<bool>);

impl Watchdog {
    /// Starts out waiting, since connecting already runs statements.
    pub(super) fn start(server: String, on_silence: OnSilence) -> Result<Self> {
        let (sender, receiver) = mpsc::channel();
        let watch = move || {
            let mut is_waiting = true;
            loop {
                match receiver.recv_timeout(Duration::from_secs(ANSWER_SECONDS)) {
                    Ok(now) => is_waiting = now,
                    Err(RecvTimeoutError::Timeout) if is_waiting => {
                        return on_silence(StoreError::Query(format!(
                            "{server} did not answer within {ANSWER_SECONDS} s"
                        )));
                    }
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return,
                }
            }
        };
        std::thread::Builder::new().spawn(watch).map_err(StoreError::query)?;
        Ok(Self(sender))
    }
}

impl Instrumentation for Watchdog {
    fn on_connection_event(&mut self, event: InstrumentationEvent<'_>) {
        let is_start = matches!(event, InstrumentationEvent::StartQuery { .. });
        if is_start || matches!(event, InstrumentationEvent::FinishQuery { .. }) {
            // It fails only once the thread has reported the silence.
            let _ = self.0.send(is_start);
        }
    }
}
