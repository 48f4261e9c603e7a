//! Statements with a "not" or a "no" in them. Most forbid; some release from a duty, and some only remark.

use super::clauses::{acts_of_code, noun_phrases, phrases, predicate, until_verb, with_subject};
use super::form::{Action, Context, Duty, Exception, Literal, Pattern, Relation, Thing};
use super::order::Order;
use super::phrase::{Cursor, is_joint};
use super::statement::Compiler;
use super::thing::circumstance;
use crate::reader::english::{Ending, Tags, Token, lexicon};
use crate::shell::{CommandPattern, is_program};

impl Compiler {
    pub(super) fn negative(&mut self, before: &[Token], negation: &Token, after: &[Token]) {
        let subject = until_verb(before);
        let mut rest = Cursor(after);
        rest.skip(Tags::FILLER | Tags::BE | Tags::PERSON);
        let next = rest.0.first().map_or("", |token| token.text.as_str());
        if negation.text.starts_with("no need") {
            return self.reading.releases.extend(phrases(rest.0));
        }
        if matches!(next, "need to" | "have to")
            || (rest.at(Tags::NEEDED)
                && rest.0[0].ending != Ending::Ed
                && rest.0.len() > 1
                && rest.0[0].is(Tags::NEEDED)
                && !after[0].is(Tags::BE)
                && !before.last().is_some_and(|last| last.is(Tags::BE)))
        {
            return self.reading.releases.extend(phrases(&rest.0[1..]));
        }
        if let Some(needed) = after
            .iter()
            .position(|token| token.is(Tags::NEEDED) && token.ending != Ending::S)
            .filter(|_| rest.at(Tags::NEEDED) || negation.is(Tags::NO))
        {
            return self.reading.releases.extend(phrases(if negation.is(Tags::NO) {
                until_verb(&after[..needed])
            } else {
                subject
            }));
        }
        if matches!(next, "afraid to" | "hesitate to" | "shy about") {
            return self.permit(phrases(&rest.0[1..]));
        }
        if let Some(siblings) = self.sibling_commands(rest.0).filter(|_| before.is_empty()) {
            return self.ban(vec![siblings]);
        }
        if next == "forget" {
            return self.positive(&rest.0[1 + usize::from(rest.0.get(1).is_some_and(|token| token.is(Tags::TO)))..]);
        }
        // In "prompts live in files, not inline in the code", nothing is inlined.
        let is_manner = self.last_order.as_ref().is_some_and(|order| order.is_placement)
            && rest.0.get(1).is_some_and(|next| next.is(Tags::IN));
        let has_modal = before.iter().any(|token| token.is(Tags::MODAL | Tags::MAY));
        let mut patterns = if rest.at(Tags::ALLOWED) {
            predicate(subject, &rest.0[1..])
        } else if rest.at(Tags::MAY) {
            with_subject(subject, &rest.0[1..])
        } else if rest.at(Tags::BELONG) {
            let (mut pattern, mut place) = (Cursor(subject).objects(vec![Action::Use]), Cursor(&rest.0[1..]));
            place.skip(Tags::IN);
            pattern.narrow(place.things());
            vec![pattern]
        } else if subject.is_empty() && has_modal && Cursor(after).at(Tags::BE) {
            with_subject(&self.subject, after)
        } else if !subject.is_empty() {
            self.subject = subject.to_vec();
            of_subject(before, negation, after)
        } else if negation.is(Tags::NOT)
            && (has_modal || rest.at_verb(false) && !is_manner && (rest.0.len() > 1 || self.last_order.is_none()))
        {
            if rest.0.is_empty() { Vec::new() } else { rest.verb_phrases() }
        } else if let Some(order) = self.last_order.clone().filter(|_| negation.is(Tags::NOT)) {
            self.contrast(&order, rest)
        } else if negation.is(Tags::NOT)
            && rest.0.first().is_some_and(|first| {
                first.is_content() && !first.is_literal() && !first.is(Tags::NAME) && first.ending == Ending::None
            })
        {
            rest.verb_phrases()
        } else if negation.is(Tags::AVOID) && matches!(&*negation.text, "hands off" | "stay out of") {
            vec![rest.objects(vec![Action::Change])]
        } else {
            self.bare(negation, rest.0)
        };
        // "Never merge without a review" requires the review; it does not forbid merging.
        if let Some(at) = after.iter().position(|token| token.is(Tags::WITHOUT)) {
            let things: Vec<_> = phrases(&after[at + 1..]).into_iter().flat_map(|pattern| pattern.things).collect();
            let occasion =
                circumstance(&after[..at].iter().collect::<Vec<_>>()).map(|thing| thing.terms).unwrap_or_default();
            if !things.is_empty() {
                self.reading.duties.push(Duty {
                    things,
                    occasion,
                    exceptions: self.exceptions.clone(),
                    is_order: true,
                });
            }
            patterns.clear();
        }
        // "Structs in `include/` are frozen: do not reorder their fields"
        if subject.is_empty() && after.iter().any(|token| token.text == "their") {
            let places = Cursor(&self.subject).objects(Vec::new()).contexts.into_iter().flat_map(|context| context.any);
            let folders: Vec<_> = places.filter(Thing::is_path).collect();
            patterns.iter_mut().for_each(|pattern| pattern.narrow(folders.clone()));
        }
        if after.last().is_some_and(|last| last.text == "there")
            || subject.len() < before.len() && after.iter().any(|token| token.text == "there")
        {
            let there = self.lead.iter().cloned().collect::<Vec<_>>();
            patterns
                .iter_mut()
                .filter(|pattern| !there.is_empty() && !pattern.all_things().any(Thing::is_path))
                .for_each(|pattern| pattern.contexts.push(Context::new(Relation::Topic, "in", there.clone())));
        }
        self.ban(patterns);
    }

    /// After "`terraform plan` is fine", the bare verbs of "never apply or destroy" are subcommands too.
    fn sibling_commands(&self, tokens: &[Token]) -> Option<Pattern> {
        let Some(Literal::Command(allowed)) = &self.reading.permits.last()?.things.last()?.literal else { return None };
        let tokens = &tokens[usize::from(tokens.len() > 1 && tokens[0].text == "run" && tokens[1].is_literal())..];
        let is_subcommand = |word: &Token| {
            word.text.bytes().all(|byte| byte.is_ascii_lowercase())
                && (word.is(Tags::VERB) || word.is_literal() && !is_program(&word.text))
        };
        let verbs = tokens.iter().filter(|token| !is_joint(token));
        let command = |verb: &Token| {
            let text = format!("{} {}", allowed.program(), verb.text);
            let pattern = CommandPattern::parse(&text).ok().filter(|_| is_subcommand(verb))?;
            Some(Thing::command(text, pattern))
        };
        let things = verbs.map(command).collect::<Option<Vec<_>>>().filter(|things| !things.is_empty())?;
        Some(Pattern { actions: vec![Action::Use], things, ..Pattern::default() })
    }

    /// "No X", where a bare verb is a noun: "no merge commits".
    fn bare(&mut self, negation: &Token, tokens: &[Token]) -> Vec<Pattern> {
        let end = tokens.iter().position(|token| token.is(Tags::BELONG)).unwrap_or(until_verb(tokens).len());
        let (things, rest) = tokens.split_at(end);
        // "Nothing new goes in X"
        if negation.text == "nothing" && rest.first().is_some_and(|verb| verb.is(Tags::BELONG)) {
            let places = Cursor(&rest[1..]).things().into_iter().map(|thing| Thing { fresh: true, ..thing });
            return vec![Pattern { actions: vec![Action::Create], things: places.collect(), ..Pattern::default() }];
        }
        // "Nothing in X may use Y"
        if negation.text == "nothing" && Cursor(things).at(Tags::IN) && Cursor(rest).at(Tags::MAY | Tags::MODAL) {
            return with_subject(&things[1..], &rest[1..]);
        }
        // "No test may use X", and "no other module may"
        if Cursor(rest).at(Tags::MAY | Tags::MODAL) && Cursor(&rest[1..]).at_verb(false) {
            if things.first().is_none_or(|first| first.text != "other") {
                return with_subject(things, &rest[1..]);
            }
            let named = self.reading.orders.iter().flat_map(Pattern::all_things);
            let places: Vec<_> = named.filter(|thing| thing.is_place()).cloned().collect();
            if places.is_empty() {
                return Vec::new();
            }
            self.exceptions.push(Exception::Confined(places));
            return acts_of_code(&rest[1..]);
        }
        // "No X may be committed"
        if rest.iter().any(|token| token.is(Tags::VERB) && token.ending == Ending::Ed)
            && !rest.iter().any(|token| token.is(Tags::ALLOWED))
        {
            return with_subject(things, &rest[1..]);
        }
        // "X is theirs: no edits or deletions"
        if !things.is_empty()
            && !self.topic.is_empty()
            && things.iter().all(|token| {
                token.is(Tags::MODIFY | Tags::REPLACE | Tags::REMOVE | Tags::OR | Tags::MANUAL) || token.is_mark(',')
            })
        {
            let by_hand = things.iter().any(|token| token.is(Tags::MANUAL));
            return vec![Pattern {
                actions: vec![Action::Change],
                things: self.topic.clone(),
                by_hand,
                ..Pattern::default()
            }];
        }
        let mut patterns = noun_phrases(things);
        // In "Reducers are pure: no I/O", it is reducers that may have none.
        let subjects = Cursor(&self.subject).things();
        for pattern in patterns.iter_mut().filter(|pattern| pattern.contexts.is_empty()) {
            if pattern.things.iter().all(|thing| !thing.name && thing.literal.is_none()) {
                pattern.narrow(subjects.clone());
            }
        }
        if let Some(verb) = rest.iter().position(|token| token.is_content() && !token.is(Tags::ALLOWED)) {
            let condition = circumstance(&rest[verb..].iter().collect::<Vec<_>>());
            patterns.iter_mut().for_each(|pattern| {
                pattern
                    .contexts
                    .extend(condition.clone().map(|thing| Context::new(Relation::Circumstance, "", vec![thing])))
            });
        }
        patterns
    }

    /// ", not Y" after an order: Y is forbidden where the order holds.
    fn contrast(&mut self, order: &Order, mut rest: Cursor<'_>) -> Vec<Pattern> {
        let places =
            order.pattern.contexts.iter().filter(|context| context.relation == Relation::Place && !order.is_placement);
        let about = |things: &[&Thing]| {
            let verbs = order
                .pattern
                .actions
                .iter()
                .filter_map(|action| if let Action::Named(term, _) = action { Some(*term) } else { None });
            let terms: Vec<_> =
                things.iter().flat_map(|thing| thing.terms.iter().copied().chain(thing.head)).chain(verbs).collect();
            let text = things.first().map(|thing| thing.text.clone()).unwrap_or_default();
            (!terms.is_empty())
                .then(|| Context::new(Relation::Circumstance, "for", vec![Thing { text, terms, ..Thing::default() }]))
        };
        // "…, not the one in `std`"
        if let [article, one, place, others @ ..] = rest.0
            && article.text == "the"
            && one.text.starts_with("one")
            && place.is(Tags::PREPOSITION)
        {
            let contexts = vec![Context::new(Relation::Circumstance, &place.text, Cursor(others).things())];
            return vec![Pattern { contexts, ..order.pattern.clone() }];
        }
        // In "talk to X, never to Y", the "to" is the verb's.
        if !order.is_placement
            && order.pattern.actions == [Action::Use]
            && !order.pattern.things.iter().any(|thing| thing.verbal || thing.is_command())
            && order.pattern.contexts.iter().all(|context| context.word != "to")
        {
            rest.skip(Tags::TO);
        }
        if rest.at(Tags::PREPOSITION | Tags::CONDITION | Tags::MANUAL) {
            let mut pattern = Pattern { contexts: Vec::new(), ..order.pattern.clone() };
            rest.contexts(&mut pattern);
            // "…, never by X": X is the means that is forbidden.
            if pattern.contexts.first().is_some_and(Context::is_means) && !pattern.things.iter().any(Thing::is_command)
            {
                let things = pattern.contexts.remove(0).any;
                pattern.contexts.extend(about(&order.subjects.iter().chain(&order.pattern.things).collect::<Vec<_>>()));
                pattern = Pattern { actions: vec![Action::Use], things, ..pattern };
            } else if pattern.contexts.is_empty() && !pattern.by_hand {
                return Vec::new();
            }
            return vec![pattern];
        }
        let mut patterns = noun_phrases(rest.0);
        let Some(pattern) = patterns.first_mut() else { return patterns };
        if let Some(order) = self.reading.orders.last_mut() {
            order
                .contexts
                .extend(pattern.contexts.iter().filter(|context| context.relation == Relation::Place).cloned());
        }
        let is_named = pattern.things.iter().all(|thing| thing.name || thing.literal.is_some());
        if pattern.actions == [Action::Use]
            && order.pattern.actions == [Action::Change]
            && (!is_named || pattern.things.iter().all(Thing::is_path))
        {
            pattern.actions = vec![Action::Change];
        }
        if pattern.contexts.is_empty() {
            let occasions = order
                .pattern
                .contexts
                .iter()
                .filter(|context| context.relation == Relation::Circumstance)
                .flat_map(|context| &context.any);
            let mut related: Vec<_> =
                order.subjects.iter().filter(|thing| !thing.is_place()).chain(occasions).collect();
            // In "Return errors, not strings", a string alone is no violation.
            let is_everyday =
                !is_named && pattern.things.iter().all(|thing| thing.terms.len() == 1 && thing.head.is_none());
            related.extend(order.pattern.things.iter().filter(|thing| {
                order.is_placement || is_everyday && !thing.is_code() && order.pattern.actions != [Action::Use]
            }));
            let is_tool = |thing: &Thing| thing.terms.len() == 1 && lexicon().tags(thing.terms[0]).contains(Tags::NAME);
            // After "docstrings follow the Google style", NumPy is a style too.
            let is_of_style = order.pattern.things.iter().any(|thing| thing.head == Some(lexicon().term("style")));
            let is_rival = !is_of_style && pattern.things.iter().any(is_tool);
            // "Angular templates use X, not Y" only says where such code is found.
            let is_of_platform =
                |thing: &Thing| thing.terms.first().is_some_and(|&term| lexicon().tags(term).contains(Tags::PLATFORM));
            related.retain(|thing| {
                !(thing.everywhere || is_of_platform(thing) && pattern.things.iter().all(Thing::is_code))
            });
            let context = about(&related)
                .filter(|_| !related.is_empty() && !is_rival && !pattern.things.iter().all(Thing::is_command));
            pattern.contexts.extend(context.map(|context| Context {
                relation: if order.is_placement { Relation::Topic } else { context.relation },
                ..context
            }));
        }
        // In "write it in Go, not Java", Go is no place.
        let is_rival = |place: &&Context| {
            pattern.things.iter().chain(&place.any).all(|thing| thing.name && thing.literal.is_none())
        };
        let places: Vec<_> = places.filter(|place| !is_rival(place)).cloned().collect();
        pattern.contexts.extend(places);
        patterns
    }
}

/// "Tests must not call X", "generated files are never edited", "controllers hold no SQL".
fn of_subject(before: &[Token], negation: &Token, after: &[Token]) -> Vec<Pattern> {
    let subject = until_verb(before);
    if negation.is(Tags::NO) {
        let mut patterns = phrases(after);
        let place =
            Cursor(&subject[..subject.len() - usize::from(subject.last().is_some_and(|last| last.is(Tags::VERB)))])
                .things();
        patterns.iter_mut().for_each(|pattern| pattern.narrow(place.clone()));
        return patterns;
    }
    // "It does not work" and "it never exits" describe; "it must not" forbids.
    let is_binding = before.iter().any(|token| {
        token.is(Tags::MODAL | Tags::MAY) && !matches!(&*token.text, "do" | "does" | "did" | "will" | "can")
    });
    let is_remark = subject.len() == 1 && (subject[0].is(Tags::PRONOUN | Tags::RELATIVE) || subject[0].text == "there");
    let is_order = negation.text != "not"
        || Cursor(after).at_verb(false)
        || after.first().is_some_and(|first| matches!(&*first.text, "be" | "used"))
        || after.iter().any(|token| token.is(Tags::MANUAL) || token.text == "directly");
    if is_binding || (is_order && !is_remark) { with_subject(subject, after) } else { Vec::new() }
}
