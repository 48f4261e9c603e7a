//! `agents compile`.

mod args;
mod drafter;
mod report;
mod review;
mod saving;

pub(super) use args::{Args, offer_for};
pub(super) use drafter::{Drafter, note_thin_history, progress_bar, ways_to_name_a_model};
pub(super) use report::{cost_line, json};
pub(super) use review::DraftReview;
