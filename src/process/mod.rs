//! Child processes that end on time, and do not outlive this program.

mod group;
mod run;

pub(crate) use group::ProcessGroup;
pub(crate) use run::{Exited, RunError, run};
