//! Finding a planner for someone who has named none. Nothing is used without a yes.

use crate::cli::operator::{ask, has_terminal};
use crate::cli::settings::{Settings, is_installed};
use crate::cli::{Failure, Result, output};
use crate::llm::{CodingAgent, Embedded, Model};

/// With no model named, a person is offered each coding agent that is installed, and then, with no server, the embedded
/// model. Anyone else is told the ways.
pub(super) fn offer_a_model(settings: &mut Settings) -> Result<Model> {
    let mut unnamed = Failure::failed("no model is named to plan with")
        .hint("name one with --model or AGENTS_MODEL, on the server at OPENAI_BASE_URL");
    let mut offers = Vec::new();
    for agent in CodingAgent::ALL.into_iter().filter(is_installed) {
        let (name, title) = (agent.model_name(), agent.title);
        unnamed = unnamed.hint(format!("or use {title}, which is installed, with --model {name}"));
        offers.push((name, format!("{title} can plan, review and judge"), "with your login and your quota"));
    }
    if let Ok(model) = settings.embedded(Embedded::DEFAULT) {
        let cost = if model.is_cached() { "already downloaded" } else { Embedded::DEFAULT_COST };
        unnamed = unnamed.hint(format!("or plan on this machine with --model local ({cost})"));
        let offer = ("local".to_owned(), format!("{model} can plan on this machine, with no key"), cost);
        offers.extend(settings.server()?.is_none().then_some(offer));
    }
    for (name, ability, cost) in offers.into_iter().filter(|_| has_terminal()) {
        output::note(&format!("no model is named, but {ability}"));
        if ask(&format!("Use it ({cost})?"))? {
            output::help(&format!("--model {name}, or AGENTS_MODEL={name}, uses it without asking"));
            settings.model = Some(name.clone());
            return settings.model_named(&name);
        }
    }
    Err(unnamed.hint("or check a strategy that is already written, with --draft FILE"))
}
