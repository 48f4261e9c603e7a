//! Statements of what to do: they set duties, rule out rival tools, and are the remedies of bans.

use super::clauses::{has, phrases, predicate, with_subject};
use super::compiler::{Compiler, Order};
use super::cursor::Cursor;
use super::form::{Action, Ban, Context, Duty, Pattern};
use super::noun::circumstance;
use super::thing::Thing;
use crate::reader::english::{Ending, Tags, Term, Token};
use crate::shell::{is_program, is_wrapper};

/// What a statement says of its subject.
#[derive(Clone, Copy, PartialEq)]
enum Voice {
    /// "Tests use X", and an order.
    Active,
    /// "X is logged"
    Passive,
    /// "X is required"
    Needed,
    /// "X goes in Y"
    Placed,
}

/// Where the verb of a statement with a subject is; none for an order.
pub(super) fn main_verb(tokens: &[Token]) -> Option<usize> {
    let is_auxiliary = |at: usize| tokens[at].is(Tags::MODAL | Tags::NEEDED | Tags::BE | Tags::HAVE | Tags::BELONG);
    let cursor = Cursor(tokens);
    if cursor.at_order() {
        // "Test files use …" starts with a noun after all.
        let run = Cursor(tokens).take_while(|token| token.is_content() || token.is(Tags::FILLER)).len();
        let is_sure = |at: usize| tokens[at].is(Tags::BROAD) || tokens[at].ending == Ending::None;
        let verb = (1..tokens.len().min(run + 1))
            .find(|&at| is_auxiliary(at) || (at > 1 && is_sure(at) && agrees(tokens, at)));
        return verb.filter(|_| !cursor.at(Tags::BROAD | Tags::KEEP | Tags::PREFER));
    }
    let auxiliary = (1..tokens.len()).find(|&at| is_auxiliary(at) && !tokens[at - 1].is(Tags::RELATIVE));
    auxiliary.or_else(|| (1..tokens.len()).find(|&at| agrees(tokens, at)))
}

/// A plural subject has a plain verb, and a singular one a verb in -s.
fn agrees(tokens: &[Token], at: usize) -> bool {
    let (verb, noun) = (&tokens[at], tokens[..at].iter().rfind(|token| !token.is(Tags::FILLER)));
    let fits = |noun: &Token| {
        noun.is_literal() || (noun.is_content() && (noun.ending == Ending::S) != (verb.ending == Ending::S))
    };
    // In "unit tests mock it", the word in -s is the subject, and the next is the verb.
    let is_noun = |next: &Token| verb.ending == Ending::S && !verb.is(Tags::BROAD) && next.is_verb(Ending::None);
    let is_finite = verb.is_verb(Ending::None) || verb.is_verb(Ending::S);
    is_finite && noun.is_some_and(fits) && tokens.get(at + 1).is_some_and(|next| !is_noun(next))
}

/// "X belongs in Y", from the words after the verb.
pub(super) fn placement(subject: &[Token], place: &[Token]) -> Pattern {
    let mut pattern = Cursor(subject).objects(vec![Action::Use]);
    pattern.narrow(Cursor(place).after(Tags::IN | Tags::TO | Tags::ON).things());
    pattern
}

/// Of "the files in `data/`", the folder is the subject.
fn subjects_of(tokens: &[Token]) -> Vec<Thing> {
    let Pattern { things, contexts, .. } = Cursor(tokens).subject();
    let place = contexts.into_iter().next().filter(|context| context.is_all(Thing::is_place));
    place.filter(|_| things.iter().all(Thing::is_blank)).map_or(things, |place| place.any)
}

fn read_predicate(subject: &[Token], rest: Cursor<'_>) -> (Voice, Vec<Pattern>) {
    let needed = rest.0.iter().take(3).position(|token| token.is(Tags::NEEDED));
    let goes = !subject.is_empty() && rest.at(Tags::VISIT) && rest.has(1, |next| next.is(Tags::TO | Tags::ON));
    match needed {
        Some(at) if rest.at(Tags::BE) && !has(rest.0, Tags::WITH) => {
            (Voice::Needed, predicate(subject, &rest.0[at + 1..]))
        }
        _ if rest.at(Tags::BE) && rest.has(1, |next| next.ending == Ending::Ed || next.is_verb(Ending::None)) => {
            (Voice::Passive, with_subject(subject, rest.0))
        }
        _ if rest.at(Tags::BELONG) || goes => (Voice::Placed, vec![placement(subject, rest.rest())]),
        _ if rest.at(Tags::BE | Tags::NEEDED | Tags::HAVE) => {
            (Voice::Active, vec![Cursor(rest.rest()).objects(vec![Action::Use])])
        }
        _ if subject.is_empty() => (Voice::Active, phrases(rest.0)),
        _ => (Voice::Active, rest.verb_phrases()),
    }
}

/// "Pass `--atomic` to `helm upgrade`" requires `helm upgrade --atomic`, whenever that program is run.
fn flag_duty(order: &Pattern) -> Option<(Vec<Thing>, Vec<Term>)> {
    let find = |is_wanted: fn(&Thing) -> bool| order.all_things().find(|thing| is_wanted(thing));
    let (command, flag) = (find(Thing::is_command)?, find(Thing::is_flag)?);
    let whole =
        Thing::command(&format!("{} {}", command.text, flag.text)).filter(|_| order.all_things().count() == 2)?;
    Some((vec![whole], vec![Term::named(command.text.split(' ').next()?)]))
}

/// What an order requires, and the words of its occasion. With `is_passive`, its things are only the occasion.
fn duty(order: &Pattern, subject: Option<&Thing>, is_passive: bool) -> (Vec<Thing>, Vec<Term>) {
    let is_manner = |context: &&Context| context.is_means() || context.word.is_empty();
    let (manners, occasions): (Vec<_>, Vec<_>) = order.contexts.iter().partition(is_manner);
    let idle = Tags::KEEP | Tags::PREFER | Tags::CAUSE | Tags::VISIT | Tags::USE | Tags::READ | Tags::WRITE;
    let acts = order.actions.iter().filter_map(|action| match action {
        Action::Named(term, text) if !term.is(idle) => Some(Thing::act(text, *term)),
        _ => None,
    });
    let mut things: Vec<_> = manners.iter().flat_map(|context| context.any.clone()).chain(acts).collect();
    let mut occasion: Vec<_> = occasions.iter().flat_map(|context| &context.any).chain(subject).collect();
    // "Validate input" is broken by "without validation", not by "no input".
    if things.is_empty() && !is_passive {
        things.clone_from(&order.things);
    } else {
        occasion.extend(&order.things);
    }
    things.retain(|thing| thing.is_literal() || !thing.terms.is_empty());
    (things, occasion.iter().filter(|thing| !thing.everywhere).flat_map(|thing| thing.words()).collect())
}

impl Compiler {
    pub(super) fn positive(&mut self, tokens: &[Token]) {
        let tokens = Cursor(tokens).after(Tags::MODAL | Tags::FILLER | Tags::PERSON).0;
        let (subject, rest) = tokens.split_at(main_verb(tokens).unwrap_or(0));
        let (rest, subjects) = (Cursor(rest), subjects_of(subject));
        let is_order = if subject.is_empty() {
            rest.at_order()
        } else {
            rest.at(Tags::MODAL | Tags::NEEDED) || has(tokens, Tags::EACH)
        };
        let (voice, patterns) = read_predicate(subject, rest.after(Tags::MODAL | Tags::FILLER));
        let objects: Vec<_> = patterns.iter().flat_map(|pattern| pattern.things.clone()).collect();
        if !subject.is_empty() {
            self.subject = subject.to_vec();
        }
        if !subjects.is_empty() {
            self.topic.clone_from(&subjects);
        } else if !objects.iter().any(Thing::is_pronoun) && (is_order || tokens.iter().all(Token::is_content)) {
            self.topic = objects;
        }
        for mut pattern in patterns {
            pattern.things.retain(|thing| !thing.is_pronoun());
            pattern.contexts.extend(self.fronted.iter().cloned());
            let is_statement = is_order || !subject.is_empty();
            if is_statement {
                self.require(&pattern, subject, voice, is_order || voice == Voice::Needed);
            }
            let subjects = if voice == Voice::Active { subjects.clone() } else { Vec::new() };
            pattern.narrow(subjects.iter().filter(|thing| thing.is_place()).cloned().collect());
            let has_rivals = self.rule_out_rivals(&pattern, tokens);
            self.last_order = Some(Order { subjects, pattern: pattern.clone(), is_placement: voice == Voice::Placed });
            self.reading.orders.extend((is_statement || has_rivals).then_some(pattern));
        }
    }

    fn require(&mut self, order: &Pattern, subject: &[Token], voice: Voice, is_order: bool) {
        // What "stays enabled" is itself the duty.
        let is_passive = voice == Voice::Placed || (voice == Voice::Passive && !order.actions.contains(&Action::Use));
        let subject = circumstance(subject).filter(|_| voice != Voice::Needed);
        let (things, occasion) = flag_duty(order).unwrap_or_else(|| duty(order, subject.as_ref(), is_passive));
        if !things.is_empty() {
            self.reading.duties.push(Duty { things, occasion, exceptions: self.exceptions.clone(), is_order });
        }
    }

    /// Returns whether the order chooses a tool that has rivals.
    fn rule_out_rivals(&mut self, order: &Pattern, tokens: &[Token]) -> bool {
        let chooses = |action: &Action| *action == Action::Use || action.verb().is_some_and(|verb| verb.is(Tags::USE));
        let is_choice = order.actions.iter().all(chooses) && !Cursor(tokens).at(Tags::RUN);
        // "Write it in Go" chooses, and "set it in the callback" says where.
        let names_place = tokens.windows(2).any(|pair| pair[0].is(Tags::IN) && pair[1].is(Tags::DEFINITE));
        let by = if names_place { Tags::WITH | Tags::FROM } else { Tags::WITH | Tags::FROM | Tags::IN };
        let means = order.contexts.iter().filter(|context| context.tags.intersects(by) && !context.is_subject);
        let means = means.flat_map(|context| &context.any);
        let before = self.reading.bans.len();
        // "Run pytest through `uv run`" rules out pytest on its own.
        let is_program = |thing: &&Thing| is_program(thing.text.split(' ').next().unwrap_or_default());
        if let Some(wrapper) = means.clone().filter(|thing| thing.is_specific()).find(|thing| is_wrapper(&thing.text)) {
            let programs = order.things.iter().filter(is_program).cloned().collect();
            self.imply(Pattern::new(Action::Use, programs), wrapper, true);
        }
        for choice in order.things.iter().filter(|_| is_choice).chain(means).filter(|thing| thing.terms.len() == 1) {
            // A rival that the rule names has its own statement.
            let rivals = choice.terms[0].rivals().filter(|rival| !self.reading.says(rival)).map(Thing::named);
            let places = order.places().filter(|place| place.is_all(|thing| thing.terms != choice.terms));
            let pattern =
                Pattern { contexts: places.cloned().collect(), ..Pattern::new(Action::Use, rivals.collect()) };
            self.imply(pattern, choice, false);
        }
        self.reading.bans.len() > before
    }

    fn imply(&mut self, pattern: Pattern, choice: &Thing, is_variant: bool) {
        if !pattern.things.is_empty() {
            let (exceptions, implied_by) = (self.exceptions.clone(), Some(choice.clone()));
            self.reading.bans.push(Ban { pattern, exceptions, implied_by, is_variant });
        }
    }
}
