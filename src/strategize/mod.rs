//! Draft, gate, validate, review, correct: one configuration of the reflection loop. Reaches a
//! model only through the gate.

mod drafting;
mod outline;
mod prompts;
mod review;
mod task;

pub(crate) use drafting::strategize;
pub(crate) use task::{Conclusion, Strategy, Task, title};
