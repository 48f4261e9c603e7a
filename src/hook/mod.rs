//! Reads what a coding agent is about to do, remembers where it began, and keeps the hook in its host's settings. Prints
//! nothing, and leaves the invariants to the gate.

mod act;
mod briefing;
mod call;
mod database;
mod error;
mod fields;
mod guard;
mod hosts;
mod links;
mod loosening;
pub(crate) mod markers;
mod opening;
mod payload;
mod readiness;
mod session;
pub(crate) mod settings;
mod undoing;
mod work;

pub(crate) use act::Act;
pub(crate) use briefing::{Briefing, MAX_CONTEXT_BYTES};
pub(crate) use call::{PROGRAMS_AT_STOP, deadline};
pub(crate) use error::HookError;
pub(crate) use guard::Guard;
pub(crate) use hosts::{Adapter, Denial, Host, Moment, Remarks};
pub(crate) use payload::{HostFolders, Payload};
pub(crate) use readiness::{Readiness, Surroundings, readiness};
pub(crate) use session::{Memory, Note, Origin, Pause, Session, SessionError, Span};
pub(crate) use undoing::Fault;
pub(crate) use work::Work;
