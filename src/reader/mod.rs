//! A first guess at a rule's English, for a rule without checks and for prose. Blocks only when it is sure.
//!
//! [`Reading::of`] reads a rule and [`Approach::read`] a subject; `hits.rs` and `deeds.rs` hold one against the other.

mod approach;
mod deeds;
mod english;
mod hits;
mod leave;
mod matcher;
mod matter;
mod rule;
mod summary;
#[cfg(test)]
mod tests;
mod traits;

pub(crate) use approach::Approach;
pub(crate) use hits::Superior;
pub(crate) use leave::conflict;
pub(crate) use rule::Reading;
pub(crate) use summary::{Silence, looks_like_rule};
