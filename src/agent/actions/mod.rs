//! What each action does.

mod assessment;
mod call;
mod check;
mod code;
mod evaluate;
mod judge;
mod model;
mod provider;
mod reflection;
mod registry;
mod step;

use serde_json::Value;

pub(super) use call::Call;
pub(super) use check::ActionChecker;
pub(crate) use reflection::history_entry;
pub(crate) use registry::ACTIONS;
pub(super) use registry::Action;
use registry::Operation;

use super::context::Run;
use super::error::Result;
use super::state::State;

impl Run<'_, '_> {
    pub(super) fn act(&mut self, action: &Action, call: Call<'_>, state: &State) -> Result<Value> {
        match action.operation {
            Operation::Loop => reflection::reflect(self, call, state),
            Operation::Evaluate => evaluate::evaluate_once(self, call, state),
            Operation::Correct => step::correct_once(self, call, state),
            Operation::ValidateSchema => evaluate::validate_schema(self, call, state),
            Operation::CallModel => model::call(self, call, state),
        }
    }
}
