//! Statements with a "not" or a "no" in them. Most forbid; some release from a duty, and some only remark.

use super::clauses::{find, has, noun_phrases, phrases, predicate, until_verb, with_subject};
use super::compiler::Compiler;
use super::cursor::Cursor;
use super::form::{Action, Context, Duty, Pattern, Relation};
use super::noun::{circumstance, telling_terms};
use super::order::placement;
use super::thing::{Literal, Thing};
use crate::reader::english::{Ending, Tags, Token};
use crate::shell::is_program;

impl Compiler {
    pub(super) fn negative(&mut self, before: &[Token], negation: &Token, after: &[Token]) {
        if let Some(released) = release(before, negation, after) {
            return self.reading.releases.extend(phrases(released));
        }
        let mut patterns = self.forbidden(before, negation, after);
        // "Never merge without a review" requires the review; it does not forbid merging.
        if let Some(at) = find(after, Tags::WITHOUT) {
            let things: Vec<_> = phrases(&after[at + 1..]).into_iter().flat_map(|pattern| pattern.things).collect();
            let (occasion, exceptions) = (telling_terms(&after[..at]), self.exceptions.clone());
            self.reading.duties.extend((!things.is_empty()).then_some(Duty {
                things,
                occasion,
                exceptions,
                is_order: true,
            }));
            return;
        }
        // "`include/` is frozen: do not reorder their fields", "… do not add any there"
        if !self.lead.is_empty() && after.iter().any(|token| matches!(&*token.text, "their" | "there")) {
            for pattern in patterns.iter_mut().filter(|pattern| !pattern.all_things().any(Thing::is_path)) {
                let paths: Vec<_> =
                    Cursor(&self.subject).subject().all_things().filter(|thing| thing.is_path()).cloned().collect();
                let (relation, any) = if paths.is_empty() {
                    (Relation::Circumstance, self.lead.clone())
                } else {
                    (Relation::Place, paths)
                };
                pattern.contexts.push(Context::new(relation, "in", any));
            }
        }
        self.ban(patterns);
    }

    fn forbidden(&mut self, before: &[Token], negation: &Token, after: &[Token]) -> Vec<Pattern> {
        let (subject, rest) = (until_verb(before), Cursor(after).after(Tags::FILLER | Tags::BE | Tags::PERSON));
        let has_modal = has(before, Tags::MODAL | Tags::MAY);
        if let Some(siblings) = self.sibling_commands(rest.0).filter(|_| before.is_empty()) {
            vec![siblings]
        } else if rest.at(Tags::ALLOWED) {
            predicate(subject, rest.rest())
        } else if rest.at(Tags::MAY) {
            with_subject(subject, rest.rest())
        } else if rest.at(Tags::BELONG) {
            vec![placement(subject, rest.rest())]
        } else if !subject.is_empty() {
            self.subject = subject.to_vec();
            of_subject(before, negation, after)
        } else if has_modal && Cursor(after).at(Tags::BE) {
            with_subject(&self.subject, after)
        } else if negation.is(Tags::NOT) {
            self.after_not(negation, rest, has_modal)
        } else {
            self.bare(negation, rest.0)
        }
    }

    /// What follows a "not" with no subject is an order, a contrast with the order before, or a thing.
    fn after_not(&mut self, negation: &Token, rest: Cursor<'_>, has_modal: bool) -> Vec<Pattern> {
        let may_be_verb = |first: &Token| first.is_content() && !first.is_literal() && !first.is(Tags::NAME);
        // In "prompts live in files, not inline in the code", nothing is inlined.
        let is_manner = |is_placement| rest.0.len() == 1 || (is_placement && rest.has(1, |next| next.is(Tags::IN)));
        match self.last_order.clone() {
            _ if rest.0.is_empty() => Vec::new(),
            _ if has_modal => rest.verb_phrases(),
            Some(order) if !rest.at_order() || is_manner(order.is_placement) => self.contrast(&order, rest),
            _ if rest.at_order() || rest.has(0, |first| may_be_verb(first) && first.ending == Ending::None) => {
                rest.verb_phrases()
            }
            _ => self.bare(negation, rest.0),
        }
    }

    /// After "`terraform plan` is fine", the bare verbs of "never apply or destroy" are subcommands too.
    fn sibling_commands(&self, tokens: &[Token]) -> Option<Pattern> {
        let Some(Literal::Command(allowed)) = &self.reading.permits.last()?.things.last()?.literal else { return None };
        let is_subcommand = |word: &Token| word.is(Tags::VERB) || (word.is_literal() && !is_program(&word.text));
        let command = |verb: &Token| {
            let is_one_word = verb.text.bytes().all(|byte| byte.is_ascii_lowercase());
            Thing::command(&format!("{} {}", allowed.program(), verb.text))
                .filter(|_| is_one_word && is_subcommand(verb))
        };
        let verbs = tokens.iter().filter(|token| !token.is_joint() && token.text != "run");
        let things = verbs.map(command).collect::<Option<Vec<_>>>().filter(|things| !things.is_empty())?;
        Some(Pattern::new(Action::Use, things))
    }

    /// "No X", where a bare verb is a noun: "no merge commits".
    fn bare(&mut self, negation: &Token, tokens: &[Token]) -> Vec<Pattern> {
        let (things, rest) = tokens.split_at(find(tokens, Tags::BELONG).unwrap_or(until_verb(tokens).len()));
        let (has_modal, predicate) = (Cursor(rest).at(Tags::MAY | Tags::MODAL), Cursor(rest).rest());
        // "Nothing in X may use Y"
        if has_modal && negation.is(Tags::NO) && Cursor(things).at(Tags::IN) {
            return with_subject(&things[1..], predicate);
        }
        // "No other module" cannot be told from the one that may.
        if has_modal && Cursor(things).at(Tags::UNLISTED) {
            return Vec::new();
        }
        // "No test may use X", "no X may be committed"
        let is_passive = rest.iter().any(|token| token.is_verb(Ending::Ed)) && !has(rest, Tags::ALLOWED);
        if is_passive || (has_modal && Cursor(predicate).at_order()) {
            return with_subject(things, predicate);
        }
        let condition = circumstance(rest.iter().filter(|token| token.is_content() && !token.is(Tags::ALLOWED)));
        let mut patterns = noun_phrases(things);
        for pattern in &mut patterns {
            // In "Reducers are pure: no I/O", it is reducers that may have none.
            if pattern.contexts.is_empty() && pattern.is_of(|thing| !thing.name && !thing.is_literal()) {
                pattern.narrow(Cursor(&self.subject).things());
            }
            pattern
                .contexts
                .extend(condition.clone().map(|thing| Context::new(Relation::Circumstance, "", vec![thing])));
        }
        patterns
    }
}

/// What "no need to X", "you do not need X", "no X is needed" and "X is not required" release from.
fn release<'a>(before: &'a [Token], negation: &Token, after: &'a [Token]) -> Option<&'a [Token]> {
    let rest = Cursor(after).after(Tags::FILLER | Tags::BE | Tags::PERSON);
    let is_passive =
        rest.has(0, |verb| verb.ending == Ending::Ed) || before.last().is_some_and(|last| last.is(Tags::BE));
    let needed = after.iter().position(|token| token.is(Tags::NEEDED) && token.ending != Ending::S);
    match needed {
        _ if negation.is(Tags::RELEASE) => Some(rest.0),
        _ if rest.at(Tags::RELEASE) || (rest.at(Tags::NEEDED) && !is_passive && rest.0.len() > 1) => Some(rest.rest()),
        Some(at) if negation.is(Tags::NO) => Some(until_verb(&after[..at])),
        Some(_) if rest.at(Tags::NEEDED) => Some(until_verb(before)),
        _ => None,
    }
}

/// "Tests must not call X", "generated files are never edited", "controllers hold no SQL".
fn of_subject(before: &[Token], negation: &Token, after: &[Token]) -> Vec<Pattern> {
    let subject = until_verb(before);
    if negation.is(Tags::NO) {
        let noun = subject.split_last().filter(|(last, _)| last.is(Tags::VERB)).map_or(subject, |(_, noun)| noun);
        let mut patterns = phrases(after);
        patterns.iter_mut().for_each(|pattern| pattern.narrow(Cursor(noun).things()));
        return patterns;
    }
    // "It does not work" and "it never exits" describe; "it must not" forbids.
    let is_binding = has(before, Tags::BINDING | Tags::MAY);
    let is_remark = matches!(subject, [only] if only.is(Tags::PRONOUN | Tags::RELATIVE | Tags::FILLER));
    let is_order = negation.text != "not"
        || Cursor(after).at_order()
        || Cursor(after).at(Tags::BE | Tags::USE)
        || has(after, Tags::MANUAL);
    if is_binding || (is_order && !is_remark) { with_subject(subject, after) } else { Vec::new() }
}
