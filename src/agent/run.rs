//! Walks an agent's nodes.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::actions::Call;
use super::checkpoint::{Checkpoint, Journal, Position};
use super::code::{CodeKind, Interpreters, Language};
use super::context::{Run, Surroundings};
use super::definition::{Agent, Body, Node};
use super::error::{AgentError, Result};
use super::route::Route;
use super::schema::SchemaCompiler;
use super::state::State;
use super::template::Templates;
use super::value::{Map, to_update};
use super::yaml::Mistake;
use crate::gate::Gate;

pub(crate) enum RunEnding {
    Finished(Map),
    Paused {
        place: String,
        checkpoint: PathBuf,
        state: Map,
    },
    /// With a checkpoint, if there is finished work to keep.
    Failed {
        error: AgentError,
        checkpoint: Option<PathBuf>,
    },
}

/// Runs an agent from its start or from a checkpoint, with `input` laid over the state.
pub(crate) fn run(
    agent: &Agent,
    surroundings: &Surroundings<'_>,
    gate: &mut Gate<'_>,
    from: Option<Checkpoint>,
    input: Map,
) -> RunEnding {
    let mut templates = Templates::new(agent.constants.clone());
    ["env", "secrets"].into_iter().for_each(|name| templates.set(name, surroundings.environment.clone().into()));
    templates.set("checkpoint", json!({"dir": surroundings.storage.folder.to_string_lossy(), "last": null}));
    let mut run = Run {
        constants: &agent.constants,
        surroundings,
        gate,
        templates,
        schemas: SchemaCompiler::new(&agent.file),
        interpreters: Interpreters::new(&surroundings.lua, agent.limits),
        journal: Journal::new(surroundings.storage, surroundings.origin),
        resumed: Vec::new(),
        loops: 0,
        has_progress: from.is_some(),
        steps: 0,
        max_steps: agent.max_steps,
    };
    let ending = run.walk(agent, from, input);
    if !run.has_progress || matches!(ending, Ok(_) | Err(AgentError::Exhausted(_))) {
        run.journal.discard();
    }
    ending.unwrap_or_else(|error| RunEnding::Failed { error, checkpoint: run.journal.path().map(PathBuf::from) })
}

impl Run<'_, '_> {
    fn walk(&mut self, agent: &Agent, from: Option<Checkpoint>, input: Map) -> Result<RunEnding> {
        // All at once and now, so that a missing one stops the run before it has done anything.
        agent.languages.iter().try_for_each(|&language| {
            self.interpreters.start(language).map_err(|error| AgentError::NoInterpreter(language, error))
        })?;
        let mut state = State::new(agent.initial_state.clone());
        // The node, and how many of its steps are done; none if it has not been entered yet.
        let (mut at, mut done) = match from {
            Some(checkpoint) => self.resume(agent, checkpoint, &mut state, input)?,
            None => {
                state.merge(input);
                (self.follow(agent, &agent.entries, &state, 1)?.unwrap_or(0), None)
            }
        };
        while let Some(node) = agent.nodes.get(at) {
            if done.is_none()
                && node.pauses_before
                && let Some(paused) = self.interrupt(node, 0, &state)?
            {
                return Ok(paused);
            }
            self.count_step()?;
            let first = done.take().unwrap_or(0);
            for (step, (line, body)) in node.bodies.iter().enumerate().skip(first) {
                self.journal.begin(Position { node: node.name.clone(), step }, &state.values, &self.resumed)?;
                let update = self.perform(body, &state).map_err(|error| in_node(error, node, *line))?;
                state.merge(update);
                self.resumed.clear();
                self.has_progress = true;
            }
            if first < node.bodies.len()
                && node.pauses_after
                && let Some(paused) = self.interrupt(node, node.bodies.len(), &state)?
            {
                return Ok(paused);
            }
            at = match node.gotos.iter().find(|goto| goto.is_open(&self.templates, &state)) {
                Some(goto) => goto.to,
                None => self.follow(agent, &node.edges, &state, node.line)?.unwrap_or(at + 1),
            };
        }
        Ok(RunEnding::Finished(std::sync::Arc::unwrap_or_clone(state.values)))
    }

    fn resume(
        &mut self,
        agent: &Agent,
        mut from: Checkpoint,
        state: &mut State,
        input: Map,
    ) -> Result<(usize, Option<usize>)> {
        let at = agent
            .position_of(&from.position.node)
            .map_err(|why| AgentError::Checkpoint(format!("cannot resume: {why}")))?;
        let done = from.position.step;
        self.resumed = std::mem::take(&mut from.iterations);
        self.resumed.iter_mut().for_each(|iteration| iteration.hints.retain(|key, _| !input.contains_key(key)));
        state.merge(std::mem::take(&mut from.state));
        state.merge(input);
        self.note_checkpoint(&from.path);
        self.journal.take_over(from);
        Ok((at, Some(done)))
    }

    /// The target of the first open edge. Where none is open, an edge to the end is still taken.
    fn follow(&self, agent: &Agent, edges: &[Route], state: &State, line: usize) -> Result<Option<usize>> {
        let open = edges.iter().find(|edge| edge.is_open(&self.templates, state));
        match open.or(edges.iter().find(|edge| edge.to == agent.nodes.len())) {
            None if !edges.is_empty() => {
                Err(Mistake { line, message: "the condition of no edge from here holds".to_owned() }.into())
            }
            edge => Ok(edge.map(|edge| edge.to)),
        }
    }

    fn interrupt(&mut self, node: &Node, step: usize, state: &State) -> Result<Option<RunEnding>> {
        let checkpoint = self.journal.pause(Position { node: node.name.clone(), step }, &state.values)?;
        self.note_checkpoint(&checkpoint);
        let place = format!("{} `{}`", if step == 0 { "before" } else { "after" }, node.name);
        self.gate.operator.finished(&format!("Interrupt {place}"));
        Ok((!(self.surroundings.goes_on)(&place)).then(|| RunEnding::Paused {
            place,
            checkpoint,
            state: (*state.values).clone(),
        }))
    }

    fn note_checkpoint(&mut self, path: &std::path::Path) {
        let folder = self.surroundings.storage.folder.to_string_lossy();
        self.templates.set("checkpoint", json!({"dir": folder, "last": path.to_string_lossy()}));
    }

    /// Runs one body, and returns what it changes in the state.
    fn perform(&mut self, body: &Body, state: &State) -> Result<Map> {
        match body {
            Body::Code(language, code) => {
                let source = self.templates.render_code(code, state);
                let value = self.execute(*language, CodeKind::Node, &source, state)?.value;
                Ok(if value.is_null() { Map::new() } else { to_update(value) })
            }
            Body::Expression { code, key } => {
                let source = self.templates.render_code(code, state);
                Ok(Map::from_iter([(
                    key.clone(),
                    self.execute(Language::Python, CodeKind::Expression, &source, state)?.value,
                )]))
            }
            Body::Action { action, parameters, output } => {
                let result = self.act(action, Call::of_node(parameters), state)?;
                match output {
                    Value::Null => Ok(to_update(result)),
                    Value::String(key) => Ok(Map::from_iter([(key.clone(), result)])),
                    templates => {
                        let extra = Map::from_iter([("result".to_owned(), result)]);
                        let mut update =
                            to_update(self.templates.render(templates, state, &extra).map_err(AgentError::Failed)?);
                        update.values_mut().filter(|value| value.is_null()).for_each(|value| *value = "".into());
                        Ok(update)
                    }
                }
            }
        }
    }
}

fn in_node(error: AgentError, node: &Node, line: usize) -> AgentError {
    match error {
        AgentError::Failed(why) | AgentError::Misconfigured(why) => {
            Mistake { line, message: format!("node `{}` failed: {why}", node.name) }.into()
        }
        other => other,
    }
}
