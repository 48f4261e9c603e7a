//! What every step of a run works with. Knows no node and no action.

use std::path::PathBuf;
use std::time::Duration;

use super::checkpoint::{Iteration, Journal, Origin, Storage};
use super::code::Interpreters;
use super::error::{AgentError, Result};
use super::schema::SchemaCompiler;
use super::template::Templates;
use super::value::Map;
use crate::gate::{Gate, Policy};
use crate::llm::{Model, Server};

/// What a run gets from outside.
pub(crate) struct Surroundings<'a> {
    pub(crate) origin: &'a Origin,
    pub(crate) storage: &'a Storage,
    pub(crate) models: Models<'a>,
    /// The same as the gate's, for the `invariants` evaluator.
    pub(crate) policy: Policy,
    /// The variables that templates may read.
    pub(crate) environment: Map,
    /// A program and the argument with which it calls [`super::serve_lua`].
    pub(crate) lua: (PathBuf, &'a str),
    /// Whether to go on at an interrupt, such as "before `ship`".
    pub(crate) goes_on: &'a dyn Fn(&str) -> bool,
}

/// What the user has configured.
pub(crate) struct Models<'a> {
    pub(crate) server: Option<Server>,
    pub(crate) model: Option<String>,
    pub(crate) judge: Option<String>,
    pub(crate) ollama: Option<String>,
    pub(crate) timeout: Duration,
    /// Finds a model that needs no server: the embedded one, or a coding agent's program.
    pub(crate) serverless: &'a dyn Fn(&str) -> std::result::Result<Model, String>,
}

pub(super) struct Run<'a, 'g> {
    /// The file's `variables`, `data` and `settings`.
    pub(super) constants: &'a Map,
    pub(super) surroundings: &'a Surroundings<'a>,
    pub(super) gate: &'a mut Gate<'g>,
    pub(super) templates: Templates,
    pub(super) schemas: SchemaCompiler,
    pub(super) interpreters: Interpreters<'a>,
    pub(super) journal: Journal<'a>,
    /// The finished iterations of the loop that is being resumed.
    pub(super) resumed: Vec<Iteration>,
    /// How many loops have been started.
    pub(super) loops: usize,
    pub(super) has_progress: bool,
    pub(super) steps: usize,
    pub(super) max_steps: usize,
}

impl Run<'_, '_> {
    /// Counts a node, or an action that code calls, against the limit that makes a cycle end.
    pub(super) fn count_step(&mut self) -> Result<()> {
        self.steps += 1;
        if self.steps > self.max_steps { Err(AgentError::TooManySteps(self.max_steps)) } else { Ok(()) }
    }
}
