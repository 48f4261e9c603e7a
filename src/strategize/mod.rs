//! Draft, gate, validate, review, correct: one configuration of the reflection loop. Reaches a
//! model only through the gate.

mod binding;
mod drafting;
mod files;
mod outline;
mod prompts;
mod review;
mod task;

pub(crate) use binding::{allowed, binding, is_binding, stops, widened};
pub(crate) use drafting::strategize;
pub(crate) use files::flaw;
pub(crate) use task::{Conclusion, Strategy, Task, title};
