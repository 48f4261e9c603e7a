//! The mistakes in an action's parameters that show before anything runs. What a template decides waits for the run.

use serde_json::Value;

use super::evaluate::Evaluator;
use super::provider::Provider;
use super::registry::{Action, Operation};
use super::{reflection, step};
use crate::agent::code::Language;
use crate::agent::schema::SchemaCompiler;
use crate::agent::template::{self, has_template};
use crate::agent::yaml::{Checked, Item};

/// Parameters that hold code or steps, in which braces need not be a template.
const UNRENDERED: [&str; 4] = ["run", "generator", "evaluator", "corrector"];

pub(in crate::agent) struct ActionChecker {
    pub(in crate::agent) schemas: SchemaCompiler,
    /// Those of all the code seen so far.
    pub(in crate::agent) languages: Vec<Language>,
}

/// Checks an item with the function that will read it, if it is there and is no template.
fn literal<T>(item: &Item<'_>, read: impl FnOnce(&Value) -> Result<T, String>) -> Checked<Option<T>> {
    (item.exists() && !has_template(item.value)).then(|| item.at(read(item.value))).transpose()
}

impl ActionChecker {
    /// Checks the parameters of a node.
    pub(in crate::agent) fn check(&mut self, action: &Action, with: &Item<'_>) -> Checked<()> {
        let keys = with.value.as_object().into_iter().flat_map(|parameters| parameters.keys());
        keys.filter(|key| !UNRENDERED.contains(&key.as_str())).try_for_each(|key| template::check(&with.get(key)))?;
        self.parameters(action, with)
    }

    fn parameters(&mut self, action: &Action, with: &Item<'_>) -> Checked<()> {
        match action.operation {
            Operation::Loop => self.reflection_loop(with),
            Operation::Evaluate => self.evaluator(with, "evaluator_type").map(drop),
            Operation::Correct => self.correct(with),
            Operation::ValidateSchema => self.schema(with),
            Operation::CallModel => self.model(with),
        }
    }

    pub(in crate::agent) fn language(&mut self, name: &Item<'_>) -> Checked<Language> {
        let language = name.at(Language::named(name.optional_text()?))?;
        self.languages.push(language);
        Ok(language)
    }

    fn reflection_loop(&mut self, with: &Item<'_>) -> Checked<()> {
        let (evaluator, corrector) = (with.get("evaluator"), with.get("corrector"));
        with.warn_of_keys_beside("generator evaluator corrector max_iterations on_failure action");
        self.step(&with.get("generator"))?;
        if !evaluator.value.is_object() {
            return evaluator.must_be("a mapping with a `type`");
        }
        if self.evaluator(&evaluator, "type")? == Some(Evaluator::Custom) {
            evaluator.get("run").text()?;
        }
        if corrector.exists() {
            self.step(&corrector)?;
            literal(&corrector.get("mode"), step::Mode::named)?;
        }
        literal(&with.get("max_iterations"), reflection::max_iterations)?;
        literal(&with.get("on_failure"), reflection::on_failure).map(drop)
    }

    fn correct(&mut self, with: &Item<'_>) -> Checked<()> {
        match with.get("corrector_action") {
            name if name.exists() => self.action(&name, with),
            _ => self.code(with),
        }
    }

    fn schema(&mut self, with: &Item<'_>) -> Checked<()> {
        literal(&with.get("schema"), |schema| self.schemas.compile(schema)).map(drop)
    }

    fn model(&mut self, with: &Item<'_>) -> Checked<()> {
        literal(&with.get("provider"), Provider::named).map(drop)
    }

    fn evaluator(&mut self, item: &Item<'_>, type_key: &'static str) -> Checked<Option<Evaluator>> {
        let evaluator = literal(&item.get(type_key), Evaluator::named)?;
        let has_other_parameters = item.get("run").exists() || item.get("prompt").exists();
        if has_other_parameters && !item.get(type_key).exists() && !item.get("schema").exists() {
            // The default is a schema that accepts everything, which nobody who wrote these meant.
            return item.wrong(format!(
                "this evaluator needs `{type_key}: custom` for its `run`, or `{type_key}: llm` for its `prompt`"
            ));
        }
        let is_bare = evaluator.is_none_or(|kind| kind == Evaluator::Schema)
            && !has_template(item.get(type_key).value)
            && !item.get("schema").exists();
        let mut keys = item.value.as_object().into_iter().flat_map(|parameters| parameters.keys());
        if let Some(key) = keys.find(|key| is_bare && type_key == "type" && *key != "type") {
            return item
                .get(key)
                .wrong(format!("this evaluator has `{key}` and no `schema`, so it would accept everything"));
        }
        self.schema(item).and(self.model(item)).and(self.code(item)).map(|()| evaluator)
    }

    fn step(&mut self, step: &Item<'_>) -> Checked<()> {
        match step.get("action") {
            _ if step.get("with").exists() => {
                step.get("with").wrong("a step has its parameters beside `action`, not under `with`")
            }
            name if name.exists() => self.action(&name, step),
            _ if step.get("run").exists() => self.code(step),
            _ => step.must_be("a mapping with `action` or `run`"),
        }
    }

    fn action(&mut self, name: &Item<'_>, parameters: &Item<'_>) -> Checked<()> {
        let action = name.at(Action::named(name.text()?))?;
        if action.name == "reflection.correct" && parameters.value["corrector_action"] == *name.value {
            return name.wrong("`corrector_action` must be another action than reflection.correct");
        }
        self.parameters(action, parameters)
    }

    fn code(&mut self, item: &Item<'_>) -> Checked<()> {
        item.get("run").optional_text()?.map(|_| self.language(&item.get("language"))).transpose().map(drop)
    }
}
