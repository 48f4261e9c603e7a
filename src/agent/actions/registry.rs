//! The actions that an agent can name.

#[derive(serde::Serialize)]
pub(crate) struct Action {
    pub(crate) name: &'static str,
    pub(crate) summary: &'static str,
    pub(crate) parameters: &'static [&'static str],
    #[serde(skip)]
    pub(super) operation: Operation,
}

#[derive(Clone, Copy)]
pub(super) enum Operation {
    Loop,
    Evaluate,
    Correct,
    ValidateSchema,
    CallModel,
}

pub(crate) static ACTIONS: [Action; 5] = [
    Action {
        name: "reflection.loop",
        summary: "Generate, evaluate and correct until an attempt passes",
        parameters: &["generator", "evaluator", "corrector", "max_iterations", "on_failure"],
        operation: Operation::Loop,
    },
    Action {
        name: "reflection.evaluate",
        summary: "Evaluate a value once",
        parameters: &[
            "data",
            "evaluator_type",
            "schema",
            "prompt",
            "model",
            "examples",
            "run",
            "language",
            "invariants",
            "strict",
        ],
        operation: Operation::Evaluate,
    },
    Action {
        name: "reflection.correct",
        summary: "Correct a value once",
        parameters: &["data", "errors", "corrector_action", "run", "prompt"],
        operation: Operation::Correct,
    },
    Action {
        name: "validate.schema",
        summary: "Validate a value against a JSON Schema",
        parameters: &["data", "schema"],
        operation: Operation::ValidateSchema,
    },
    Action {
        name: "llm.call",
        summary: "Ask a model, within the invariants",
        parameters: &["prompt", "system", "messages", "model", "provider", "api_base", "temperature", "timeout"],
        operation: Operation::CallModel,
    },
];

impl Action {
    /// Takes the format's aliases too, such as `actions.reflection_loop`.
    pub(in crate::agent) fn named(name: &str) -> Result<&'static Self, String> {
        let dotted = name.strip_prefix("actions.").map(|alias| alias.replacen('_', ".", 1));
        ACTIONS.iter().find(|action| action.name == dotted.as_deref().unwrap_or(name)).ok_or_else(|| {
            let names: Vec<_> = ACTIONS.iter().map(|action| action.name).collect();
            format!("there is no action `{name}`; the actions are {}", names.join(", "))
        })
    }
}
