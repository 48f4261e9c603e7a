//! Statements of what to do: they set duties, rule out rival tools, and are the remedies of bans.

use super::clauses::{phrases, predicate, with_subject};
use super::form::{Action, Ban, Context, Duty, Exception, Literal, Pattern, Relation, Thing};
use super::phrase::Cursor;
use super::statement::Compiler;
use super::thing::circumstance;
use crate::reader::english::{Ending, Tags, Term, Token, lexicon};
use crate::shell::CommandPattern;

#[derive(Clone)]
pub(super) struct Order {
    pub(super) subjects: Vec<Thing>,
    pub(super) pattern: Pattern,
    /// Whether it says where its things go, as "tokens go in cookies" does.
    pub(super) is_placement: bool,
}

/// Where the verb of a statement with a subject is; none for an order.
pub(super) fn main_verb(tokens: &[Token]) -> Option<usize> {
    let cursor = Cursor(tokens);
    let is_auxiliary = |at: usize| tokens[at].is(Tags::MODAL | Tags::NEEDED | Tags::BE | Tags::HAVE | Tags::BELONG);
    // A plural subject has a plain verb, and a singular one a verb in -s.
    let agrees = |at: usize| {
        let noun = tokens[..at].iter().rfind(|token| !token.is(Tags::FILLER));
        let fits = noun.is_some_and(|noun| {
            noun.is_content() && (noun.is_literal() || (noun.ending == Ending::S) != (tokens[at].ending == Ending::S))
        });
        fits && tokens[at].is(Tags::VERB)
            && matches!(tokens[at].ending, Ending::None | Ending::S)
            && tokens.get(at + 1).is_some_and(|next| !is_plural_noun(&tokens[at], next))
    };
    if cursor.at_verb(false) {
        // "Test files use …" starts with a noun after all.
        let run = tokens.iter().take_while(|token| token.is_content() || token.is(Tags::FILLER)).count();
        let is_verb = |&at: &usize| {
            is_auxiliary(at)
                || (at > 1 && agrees(at) && (tokens[at].is(Tags::BROAD) || tokens[at].ending == Ending::None))
        };
        return (1..tokens.len().min(run + 1))
            .find(is_verb)
            .filter(|_| !cursor.at(Tags::BROAD | Tags::KEEP | Tags::PREFER));
    }
    let in_relative = |at: usize| tokens[at - 1].is(Tags::RELATIVE);
    (1..tokens.len())
        .find(|&at| is_auxiliary(at) && !in_relative(at))
        .or_else(|| (1..tokens.len()).find(|&at| agrees(at)))
}

/// In "unit tests mock it" and "crash reports go there", the word in -s is the subject, and `next` the verb.
fn is_plural_noun(word: &Token, next: &Token) -> bool {
    let is_surer_verb = word.term == Term::of("test") || next.is(Tags::BROAD) || next.text == "go";
    is_surer_verb
        && word.ending == Ending::S
        && !word.is(Tags::BROAD)
        && next.is(Tags::VERB)
        && next.ending == Ending::None
}

/// Of "the files in `data/`", the folder is the subject.
fn subjects_of(tokens: &[Token]) -> Vec<Thing> {
    let Pattern { things, contexts, .. } = Cursor(tokens).objects(Vec::new());
    let place = contexts.into_iter().next().filter(|context| context.any.iter().all(Thing::is_place));
    place.filter(|_| things.iter().all(Thing::is_blank)).map_or(things, |place| place.any)
}

/// "Pass `--atomic` to `helm upgrade`" requires `helm upgrade --atomic`.
fn flag_duty(order: &Pattern, exceptions: &[Exception]) -> Option<Duty> {
    let [a, b] = order.all_things().collect::<Vec<_>>()[..] else { return None };
    let (command, flag) = match (&a.literal, &b.literal) {
        (Some(Literal::Command(_)), Some(Literal::Flag(_))) => (a, b),
        (Some(Literal::Flag(_)), Some(Literal::Command(_))) => (b, a),
        _ => return None,
    };
    let text = format!("{} {}", command.text, flag.text);
    let pattern = CommandPattern::parse(&text).ok()?;
    let occasion = vec![lexicon().term(pattern.program())];
    let things = vec![Thing::command(text, pattern)];
    Some(Duty { things, occasion, is_order: true, exceptions: exceptions.to_vec() })
}

impl Compiler {
    pub(super) fn positive(&mut self, tokens: &[Token]) {
        let start = tokens
            .iter()
            .position(|token| !token.is(Tags::MODAL | Tags::FILLER | Tags::PERSON))
            .unwrap_or(tokens.len());
        let tokens = &tokens[start..];
        let (subject, predicate_tokens) = tokens.split_at(main_verb(tokens).unwrap_or(0));
        let mut rest = Cursor(predicate_tokens);
        let is_order = if subject.is_empty() {
            rest.at_verb(false)
        } else {
            rest.at(Tags::MODAL | Tags::NEEDED) || tokens.iter().any(|token| matches!(&*token.text, "always" | "every"))
        };
        rest.skip(Tags::MODAL | Tags::FILLER);
        let subjects = subjects_of(subject);
        if !subject.is_empty() {
            self.subject = subject.to_vec();
        }
        let needed = rest
            .0
            .iter()
            .take(3)
            .position(|token| token.is(Tags::NEEDED))
            .filter(|_| rest.at(Tags::BE) && !rest.0.iter().any(|token| token.text == "by"));
        let is_passive = rest.at(Tags::BE)
            && rest
                .0
                .get(1)
                .is_some_and(|next| next.ending == Ending::Ed || (next.is(Tags::VERB) && next.ending == Ending::None));
        let goes_to = !subject.is_empty()
            && matches!(rest.0, [verb, next, ..] if verb.term == Term::of("go") && next.is(Tags::TO | Tags::ON));
        let is_placement = rest.at(Tags::BELONG) || goes_to;
        let patterns = match needed {
            Some(at) => predicate(subject, &rest.0[at + 1..]),
            None if is_passive => with_subject(subject, rest.0),
            None if is_placement => {
                let mut place = Cursor(&rest.0[1..]);
                place.skip(Tags::IN | Tags::TO | Tags::ON);
                let mut pattern = Cursor(subject).objects(vec![Action::Use]);
                pattern.narrow(place.things());
                vec![pattern]
            }
            None if rest.at(Tags::BE | Tags::NEEDED | Tags::HAVE)
                || !subject.is_empty() && rest.0.first().is_some_and(|verb| verb.term == Term::of("get")) =>
            {
                vec![Cursor(&rest.0[1..]).objects(vec![Action::Use])]
            }
            None if subject.is_empty() => phrases(rest.0),
            None => rest.verb_phrases(),
        };
        let refers_back = patterns.iter().any(|pattern| pattern.things.iter().any(Thing::is_pronoun));
        if !subjects.is_empty() || is_order && !refers_back {
            self.topic = if subjects.is_empty() {
                patterns.iter().flat_map(|pattern| pattern.things.clone()).collect()
            } else {
                subjects.clone()
            };
        } else if !is_order && tokens.iter().all(Token::is_content) {
            self.topic = Cursor(tokens).things();
        }
        let is_about_subject = needed.is_some() || is_passive || is_placement;
        for mut pattern in patterns {
            pattern.things.retain(|thing| !thing.is_pronoun());
            pattern.contexts.extend(self.fronted.iter().cloned());
            if !subject.is_empty() || is_order {
                let occasion = circumstance(&subject.iter().filter(|_| needed.is_none()).collect::<Vec<_>>());
                // What "stays enabled" is itself the duty.
                let is_duty = needed.is_some() || is_passive && pattern.actions.contains(&Action::Use);
                self.require(&pattern, occasion, !is_duty && is_about_subject, is_order || needed.is_some());
            }
            if !is_about_subject {
                pattern.narrow(subjects.iter().filter(|thing| thing.is_place()).cloned().collect());
            }
            let has_rivals = self.rule_out_rivals(&pattern, tokens);
            self.last_order = Some(Order {
                subjects: if is_about_subject { Vec::new() } else { subjects.clone() },
                pattern: pattern.clone(),
                is_placement,
            });
            if is_order || has_rivals || !subject.is_empty() {
                self.reading.orders.push(pattern);
            }
        }
    }

    /// With `is_passive`, the order's things are its subject, which is the occasion and not the duty.
    fn require(&mut self, order: &Pattern, subject: Option<Thing>, is_passive: bool, is_order: bool) {
        if let Some(duty) = flag_duty(order, &self.exceptions).filter(|_| is_order) {
            return self.reading.duties.push(duty);
        }
        let is_manner = |word: &str| matches!(word, "with" | "through" | "via" | "using" | "by" | "behind" | "as" | "");
        let (manners, occasions): (Vec<_>, Vec<_>) =
            order.contexts.iter().partition(|context| is_manner(&context.word));
        let named = order
            .actions
            .iter()
            .filter_map(|action| if let Action::Named(term, text) = action { Some((*term, text)) } else { None });
        let acts: Vec<_> = named
            .filter(|(term, _)| {
                !lexicon().tags(*term).intersects(
                    Tags::KEEP | Tags::PREFER | Tags::CAUSE | Tags::VISIT | Tags::USE | Tags::READ | Tags::WRITE,
                )
            })
            .collect();
        let mut things: Vec<Thing> = manners.iter().flat_map(|context| context.any.clone()).collect();
        let mut occasion: Vec<_> = occasions.iter().flat_map(|context| &context.any).chain(&subject).collect();
        // "Validate input" is broken by "without validation", not by "no input".
        if things.is_empty() && acts.is_empty() && !is_passive {
            things.clone_from(&order.things);
        } else {
            things.extend(acts.iter().map(|(term, text)| Thing {
                text: (*text).clone(),
                terms: vec![*term],
                verbal: true,
                ..Thing::default()
            }));
            occasion.extend(&order.things);
        }
        // "Must be listed in `metrics.md`" is broken by leaving that file out.
        if things.is_empty() && is_order {
            things.extend(occasions.iter().flat_map(|context| &context.any).filter(|place| place.is_path()).cloned());
        }
        let occasion = occasion
            .iter()
            .filter(|thing| !thing.everywhere)
            .flat_map(|thing| thing.terms.iter().copied().chain(thing.head))
            .collect();
        things.retain(|thing| thing.literal.is_some() || !thing.terms.is_empty());
        if !things.is_empty() {
            self.reading.duties.push(Duty { things, occasion, exceptions: self.exceptions.clone(), is_order });
        }
    }

    /// Returns whether the order chooses a tool that has rivals.
    fn rule_out_rivals(&mut self, order: &Pattern, tokens: &[Token]) -> bool {
        let chooses = |action: &Action| {
            matches!(action, Action::Use)
                || matches!(action, Action::Named(term, _) if lexicon().tags(*term).intersects(Tags::USE))
        };
        let is_choice = order.actions.iter().all(chooses) && !tokens.first().is_some_and(|verb| verb.is(Tags::RUN));
        let is_means = |word: &str| matches!(word, "with" | "in" | "using" | "via" | "through" | "from");
        let means = order
            .contexts
            .iter()
            .filter(|context| is_means(&context.word) && !context.is_subject)
            // "Set it in the callback" says where, and chooses nothing.
            .filter(|context| {
                context.word != "in" || !tokens.windows(2).any(|pair| pair[0].text == "in" && pair[1].text == "the")
            })
            .flat_map(|context| &context.any);
        let before = self.reading.bans.len();
        // "Run pytest through `uv run`" rules out pytest on its own.
        let is_program = |thing: &&Thing| crate::shell::is_program(thing.text.split(' ').next().unwrap_or_default());
        let wrapper = means.clone().filter(is_program).find(|thing| crate::shell::is_wrapper(&thing.text));
        if let Some(wrapper) = wrapper {
            let things = order.things.iter().filter(is_program).cloned().collect();
            let pattern = Pattern { actions: vec![Action::Use], things, ..Pattern::default() };
            self.reading.bans.push(Ban {
                pattern,
                exceptions: self.exceptions.clone(),
                implied_by: Some(wrapper.clone()),
                is_variant: true,
            });
        }
        let is_one_name =
            |thing: &&Thing| thing.terms.len() == 1 || (thing.terms.len() == 2 && thing.literal.is_none());
        for choice in order.things.iter().filter(|_| is_choice).chain(means).filter(is_one_name) {
            let things: Vec<_> = lexicon().rivals_of(choice.terms[0]).map(Thing::named).collect();
            let contexts = order.contexts.iter().filter(|context| {
                context.relation == Relation::Place && !context.any.iter().any(|thing| thing.terms == choice.terms)
            });
            // "Use camelCase keys" chooses for keys alone.
            let noun = (choice.terms.len() > 1).then(|| {
                let text = choice.text.split_once(' ').map_or("", |(_, rest)| rest).to_owned();
                Context::new(
                    Relation::Topic,
                    "for",
                    vec![Thing { text, terms: choice.terms[1..].to_vec(), ..Thing::default() }],
                )
            });
            let contexts = contexts.cloned().chain(noun).collect();
            let pattern = Pattern { actions: vec![Action::Use], things, contexts, by_hand: false };
            if !pattern.things.is_empty() {
                self.reading.bans.push(Ban {
                    pattern,
                    exceptions: self.exceptions.clone(),
                    implied_by: Some(choice.clone()),
                    is_variant: false,
                });
            }
        }
        self.reading.bans.len() > before
    }
}
