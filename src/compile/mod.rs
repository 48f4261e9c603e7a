//! Has a model draft checks for rules, and proves them: one configuration of the reflection loop. Reaches a model only
//! through the gate, runs nothing that it wrote, and stores no rule.

mod batch;
mod eligibility;
mod losses;
mod outline;
mod proof;
mod proposal;
mod run;
#[cfg(test)]
mod tests;
mod workplace;

pub(crate) use batch::{CompileError, Proven};
pub(crate) use eligibility::{Allowance, Exemption, is_as_drafted};
pub(crate) use losses::{Unblocked, losses};
pub(crate) use run::{Compilation, compile};
pub(crate) use workplace::Workplace;
