//! Compiles an invariant's English into what it forbids, requires and permits. Sees no approach.

mod clauses;
mod compiler;
mod contrast;
mod cursor;
mod describe;
mod filing;
mod form;
mod idiom;
mod limit;
mod negative;
mod noun;
mod only;
mod order;
mod phrase;
mod practice;
mod segment;
mod statement;
mod thing;

pub(crate) use form::Reading;
pub(super) use form::{Action, Ban, Context, Duty, Exception, Limit, Pattern, Relation, Taboo};
pub(super) use thing::{Literal, Thing};
