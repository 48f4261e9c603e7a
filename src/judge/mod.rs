//! What the judge is asked, and how its answers are checked and put together. Sends nothing, and stores nothing.

mod case;
mod evidence;
mod part;
mod question;
mod request;
mod ruling;

pub(crate) use case::{JudgeCase, PartRulings};
pub(crate) use question::{Question, Selection, batches, is_appealable};
pub(crate) use request::JudgeRequest;
pub(crate) use ruling::{Ruling, RulingError};
