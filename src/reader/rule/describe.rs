//! A reading in words, so that its author can see whether it was understood.

use super::form::{Action, Ban, Exception, Pattern, Reading};
use super::thing::{Literal, Thing};

impl Reading {
    pub(crate) fn is_empty(&self) -> bool {
        !self.restricts() && self.permits.is_empty() && self.releases.is_empty()
    }

    /// Whether anything could break it.
    pub(crate) fn restricts(&self) -> bool {
        !(self.bans.is_empty()
            && self.taboos.is_empty()
            && self.duties.iter().all(|duty| !duty.is_order)
            && self.limits.is_empty())
    }

    /// One short phrase for each thing that it forbids, requires or permits.
    pub(crate) fn describe(&self) -> Vec<String> {
        let bans = self.bans.iter().filter(|ban| !ban.is_variant).map(|ban| format!("forbids {}", ban.describe()));
        let limits = self.limits.iter().map(|limit| {
            format!("allows at {} {} {}", if limit.is_maximum { "most" } else { "least" }, limit.value, limit.unit_text)
        });
        // Beside a ban, an order is its remedy.
        let duties = self.duties.iter().filter(|duty| duty.is_order).map(|duty| {
            format!("{} {}", if self.bans.is_empty() { "requires" } else { "asks for" }, list(&duty.things))
        });
        let permits = self.permits.iter().map(|permit| format!("permits {}", permit.describe()));
        let releases = self.releases.iter().map(|release| format!("does not require {}", list(&release.things)));
        let mut practices: Vec<_> = self.taboos.iter().map(|taboo| taboo.practice.name).collect();
        practices.sort_unstable();
        practices.dedup();
        let signs = (!practices.is_empty()).then(|| format!("knows the signs of {}", practices.join(" and of ")));
        bans.chain(limits).chain(duties).chain(signs).chain(permits).chain(releases).collect()
    }

    /// The `--forbid-*` flag that would make an exact check of its first ban.
    pub(crate) fn suggestion(&self) -> Option<String> {
        let ban = self.bans.iter().find(|ban| ban.implied_by.is_none())?;
        let thing = ban.pattern.things.first()?;
        Some(match &thing.literal {
            Some(Literal::Path(_)) if thing.is_run => format!("--forbid-command '{}'", thing.text),
            Some(Literal::Path(_)) => format!("--forbid-path '{}'", thing.text),
            Some(Literal::Command(_)) => format!("--forbid-command '{}'", thing.text),
            Some(Literal::Code(_) | Literal::Flag(_)) => format!("--forbid-pattern='{}'", regex::escape(&thing.text)),
            None if thing.container && ban.pattern.actions.contains(&Action::Change) => {
                format!("--forbid-path '**/{}/**'", thing.text.rsplit(' ').nth(1)?)
            }
            None if thing.name && crate::shell::is_program(&thing.text) => format!("--forbid-command '{}'", thing.text),
            _ => return None,
        })
    }
}

impl Ban {
    pub(crate) fn describe(&self) -> String {
        let exceptions = self.exceptions.iter().map(|exception| match exception {
            Exception::Approval => ", unless approved".to_owned(),
            Exception::Place(places) | Exception::Confined(places) => format!(", except in {}", list(places)),
            Exception::Purpose(uses) => format!(", except for {}", list(uses)),
            Exception::Circumstance(thing) => format!(", with an exception ({})", thing.text),
        });
        let choice = self.implied_by.iter().map(|choice| format!(", since it chooses {}", choice.text));
        std::iter::once(self.pattern.describe()).chain(exceptions).chain(choice).collect()
    }
}

impl Pattern {
    fn describe(&self) -> String {
        let actions = self.actions.iter().map(|action| match action {
            Action::Use => "using".to_owned(),
            Action::Create => "adding".to_owned(),
            Action::Change => "changing".to_owned(),
            Action::Remove => "removing".to_owned(),
            Action::Read => "reading".to_owned(),
            Action::Named(_, verb) => format!("\"{verb}\" on"),
        });
        let mut actions: Vec<_> = actions.collect();
        actions.dedup();
        let mut text = list(&self.things);
        if !self.things.iter().all(|thing| thing.verbal) {
            text = format!("{} {text}", actions.join(" or "));
        }
        for context in &self.contexts {
            text = format!("{text} {}", format!("{} {}", context.word, list(&context.any)).trim());
        }
        if self.by_hand { format!("{text} by hand") } else { text }
    }
}

fn list(things: &[Thing]) -> String {
    let quoted = |thing: &Thing| match thing.literal {
        Some(Literal::AnyPath) => thing.text.clone(),
        Some(_) => format!("`{}`", thing.text),
        None => format!("\"{}\"", thing.text),
    };
    things.iter().map(quoted).collect::<Vec<_>>().join(" or ")
}
