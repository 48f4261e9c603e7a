//! Matches a reading against an approach. Sure only where actor, act, object and place are all accounted for.

mod account;
mod act;
mod ban;
mod context;
mod exception;
mod fit;
mod limit;
mod line;
mod literal;
mod message;
mod omission;
mod permission;
mod sign;
mod wording;

pub(super) use fit::{Breach, Fit, Match};
pub(super) use permission::is_beside_the_point;
