//! Tells the kinds of statement apart, and files each with its exceptions.

use super::clauses::{
    asks_leave, exception, fixes, given_up, needs_approval, phrases, predicate, until_verb, with_subject,
};
use super::form::{Action, Ban, Context, Exception, Literal, Pattern, Reading, Thing};
use super::order::{Order, main_verb};
use super::phrase::Cursor;
use super::thing::circumstance;
use super::{limit, segment};
use crate::reader::english::{Ending, Tags, Token, lexicon};

/// A rule says what it is about early on, and a long one must not cost more for each statement.
const MAX_SUBJECT_WORDS: usize = 12;

#[derive(Default)]
pub(super) struct Compiler {
    pub(super) reading: Reading,
    /// What a later "it" or "them" stands for.
    pub(super) topic: Vec<Thing>,
    /// The order before a contrast: "Use X in Y" before ", not Z".
    pub(super) last_order: Option<Order>,
    /// The words of the statement before, which a bare "no X" or a "there" leans on.
    pub(super) lead: Option<Thing>,
    /// The subject of the statement before, which "… and must not be edited" goes on with.
    pub(super) subject: Vec<Token>,
    /// The subjects of all statements so far, which say what the rule is about.
    pub(super) subjects: Vec<Token>,
    /// A place or condition that opens the sentence holds for all of it.
    pub(super) fronted: Vec<Context>,
    pub(super) exceptions: Vec<Exception>,
}

/// How much has been read, so that what a statement adds can be told.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Size {
    pub(super) bans: usize,
    pub(super) taboos: usize,
    pub(super) permits: usize,
    pub(super) orders: usize,
    pub(super) releases: usize,
    others: usize,
}

impl Compiler {
    pub(super) fn sentence(&mut self, sentence: Vec<Token>) {
        (self.last_order, self.lead, self.subject, self.fronted) = (None, None, Vec::new(), Vec::new());
        let opening = self.size();
        for segment in segment::segments(sentence) {
            let before = self.size();
            self.exceptions.clear();
            let mut statement = self.take_qualifiers(&segment);
            // "X is frozen: bug fixes only"
            if let [kind @ .., only] = statement
                && only.is(Tags::ONLY)
                && before.bans > opening.bans
                && let Some(fixes) = fixes(kind)
            {
                self.exceptions.push(fixes);
                statement = &[];
            }
            self.statement(statement);
            let has = |tags: Tags| segment.iter().any(|token| token.is(tags));
            // A permission with a proviso can be broken, and "`make clean` or the like" by more than it names.
            let has_proviso = has(Tags::CONDITION) || !self.exceptions.is_empty();
            self.reading.partial |= self.size() == before
                || self.reading.permits.len() > before.permits && has_proviso
                || self.reading.bans.len() > before.bans && has(Tags::UNLISTED);
            self.note_practices(if statement.is_empty() { &segment } else { statement }, before);
            self.subjects
                .extend(self.subject.iter().take(MAX_SUBJECT_WORDS.saturating_sub(self.subjects.len())).cloned());
            // "No X and no Y, except in tests" and "Never X. Except in tests."
            let stands_alone = segment[0].is(Tags::EXCEPT | Tags::UNLESS) && statement.is_empty();
            let first = if stands_alone { Size::default() } else { opening };
            let bans = self.reading.bans[first.bans..before.bans].iter_mut().map(|ban| &mut ban.exceptions);
            let taboos = self.reading.taboos[first.taboos..before.taboos].iter_mut().map(|taboo| &mut taboo.exceptions);
            let duties = self.reading.duties.iter_mut().filter(|_| stands_alone).map(|duty| &mut duty.exceptions);
            bans.chain(taboos).chain(duties).for_each(|exceptions| exceptions.extend(self.exceptions.iter().cloned()));
            if self.reading.bans.len() == before.bans || self.last_order.is_some() {
                self.lead = self.lead.take().or_else(|| circumstance(&statement.iter().collect::<Vec<_>>()));
            }
        }
    }

    pub(super) fn finish(mut self) -> Reading {
        let Reading { bans, orders, permits, taboos, .. } = &mut self.reading;
        let allowed: Vec<_> = orders.iter().chain(&*permits).flat_map(Pattern::all_things).collect();
        let named: Vec<_> =
            bans.iter().filter(|ban| ban.implied_by.is_none()).flat_map(|ban| ban.pattern.things.clone()).collect();
        for ban in bans.iter_mut().filter(|ban| ban.implied_by.is_some() && !ban.is_variant) {
            ban.pattern
                .things
                .retain(|rival| !allowed.iter().copied().chain(&named).any(|thing| thing.terms == rival.terms));
        }
        bans.retain(|ban| !ban.pattern.things.is_empty());
        // "Use migrations. No `create_all()` outside tests" excepts tests from the first sentence too.
        let places = bans
            .iter()
            .flat_map(|ban| &ban.exceptions)
            .filter(|exception| matches!(exception, Exception::Place(_) | Exception::Purpose(_)));
        for taboo in taboos.iter_mut().filter(|taboo| taboo.exceptions.is_empty()) {
            taboo.exceptions.extend(places.clone().cloned());
        }
        taboos.extend(bans.iter().flat_map(Ban::instances));
        self.reading
    }

    fn size(&self) -> Size {
        let Reading { bans, duties, limits, taboos, permits, orders, releases, .. } = &self.reading;
        Size {
            bans: bans.len(),
            taboos: taboos.len(),
            permits: permits.len(),
            orders: orders.len(),
            releases: releases.len(),
            others: duties.len() + limits.len(),
        }
    }

    /// Takes the opening context and the exceptions off a segment, and returns the statement between.
    fn take_qualifiers<'a>(&mut self, mut tokens: &'a [Token]) -> &'a [Token] {
        let opens = tokens
            .first()
            .is_some_and(|first| first.is(Tags::PREPOSITION | Tags::CONDITION | Tags::UNLESS | Tags::EXCEPT));
        if let Some(comma) = tokens.iter().position(|token| token.is_mark(',')).filter(|_| opens) {
            if tokens[0].is(Tags::UNLESS | Tags::EXCEPT) {
                self.exceptions.push(exception(&tokens[..comma]));
            } else {
                let mut front = Pattern::default();
                Cursor(&tokens[..comma]).contexts(&mut front);
                self.fronted = front.contexts;
            }
            tokens = &tokens[comma + 1..];
        }
        let waits =
            |at: usize| (tokens[at].is(Tags::WITHOUT) || tokens[at].text == "until") && asks_leave(&tokens[at..]);
        // "Whenever one exists" excepts the cases where none does.
        let is_proviso =
            |at: usize| tokens[at].is(Tags::CONDITION) && tokens.last().is_some_and(|last| last.text == "exists");
        let start =
            (0..tokens.len()).find(|&at| tokens[at].is(Tags::UNLESS | Tags::EXCEPT) || waits(at) || is_proviso(at));
        let (statement, rest) = tokens.split_at(start.unwrap_or(tokens.len()));
        self.exceptions.extend((!rest.is_empty()).then(|| exception(rest)));
        if rest.first().is_some_and(|first| first.text.starts_with("only"))
            && !statement.iter().any(|token| token.is(Tags::NOT | Tags::NO))
        {
            let (subject, predicate) = statement.split_at(main_verb(statement).unwrap_or(0));
            self.ban(if subject.is_empty() { phrases(statement) } else { with_subject(subject, predicate) });
            return &[];
        }
        &statement[..statement.len() - usize::from(statement.last().is_some_and(|last| last.is_mark(',')))]
    }

    fn statement(&mut self, tokens: &[Token]) {
        // "Controllers call services; they never use the database."
        if let [first, rest @ ..] = tokens
            && matches!(&*first.text, "they" | "it")
            && self.subject.first().is_some_and(|noun| !matches!(&*noun.text, "they" | "it"))
            && rest.iter().take(2).any(|token| token.text == "never" || token.text == "must")
        {
            // An "it" after that is what they act on.
            self.topic = self.last_order.iter().flat_map(|order| order.pattern.things.clone()).collect();
            return self.statement(&[&self.subject, rest].concat());
        }
        if let Some(tools) = given_up(tokens) {
            return self.ban(vec![Cursor(tools).objects(vec![Action::Use])]);
        }
        let start =
            tokens.iter().position(|token| token.is(Tags::ONLY) || !token.is(Tags::FILLER | Tags::PERSON | Tags::AND));
        let Some(tokens) = start.map(|start| &tokens[start..]) else { return };
        let find = |tags: Tags| tokens.iter().position(|token| token.is(tags));
        let is_predicate =
            |&at: &usize| at > 0 && (!tokens.get(at + 1).is_some_and(Token::is_content) || tokens[at - 1].is(Tags::BE));
        let predicate_at = |tags: Tags| (0..tokens.len()).filter(is_predicate).find(|&at| tokens[at].is(tags));
        // In "code that does not compile", the negation is not the rule's.
        let is_main = |&at: &usize| {
            let in_clause = tokens[..at].iter().any(|token| token.is(Tags::RELATIVE | Tags::CONDITION));
            let is_binding = at > 0 && matches!(&*tokens[at - 1].text, "must" | "should" | "shall" | "will" | "can");
            is_binding || !in_clause
        };
        let lifted = tokens
            .iter()
            .position(|token| token.is(Tags::NOT | Tags::ABOUT) || token.text == "against")
            .filter(|&at| tokens[0].is(Tags::OMIT) && tokens[..at].iter().any(|token| token.text.starts_with("rule")));
        if let Some(at) = lifted {
            // "Ignore the rule about not changing X"
            self.permit(phrases(
                &tokens[at + 1 + usize::from(tokens.get(at + 1).is_some_and(|next| next.is(Tags::NOT | Tags::NO)))..],
            ));
        } else if let Some(limit) = limit::read(tokens, &self.exceptions) {
            self.reading.limits.push(limit);
        } else if let Some(at) =
            (0..tokens.len()).filter(|&at| tokens[at].is(Tags::NOT | Tags::NO | Tags::AVOID)).find(is_main)
        {
            self.negative(&tokens[..at], &tokens[at], &tokens[at + 1..]);
        } else if let Some(at) = find(Tags::WITHOUT)
            .filter(|&at| at > 0 && matches!(&*tokens[at - 1].text, "built" | "compiled" | "written"))
        {
            self.ban(phrases(&tokens[at + 1..]));
        } else if let Some(at) = find(Tags::WITHOUT).filter(|&at| tokens[at].text == "free of") {
            let start = usize::from(tokens[0].is(Tags::KEEP));
            let place = Cursor(until_verb(&tokens[start..at])).things();
            let mut patterns = phrases(&tokens[at + 1..]);
            patterns.iter_mut().for_each(|pattern| pattern.narrow_to_subject(place.clone()));
            self.ban(patterns);
        } else if let Some(at) = predicate_at(Tags::FROZEN)
            .filter(|&at| !(tokens[at - 1].ending == Ending::Ed && tokens[at].text.starts_with("as ")))
        {
            self.freeze(&tokens[..at], &tokens[at], &tokens[at + 1..]);
        } else if let Some(at) =
            predicate_at(Tags::FORBIDDEN).filter(|&at| at > 1 || !tokens[0].is(Tags::MODIFY | Tags::REMOVE))
        {
            self.subject = until_verb(&tokens[..at]).to_vec();
            self.ban(predicate(&tokens[..at], &tokens[at + 1..]));
        } else if let Some(at) = find(Tags::ONLY) {
            self.only(&tokens[..at], &tokens[at + 1..]);
        } else if let Some(at) = predicate_at(Tags::ALLOWED)
            .filter(|&at| !tokens[..at].iter().any(|token| token.is(Tags::MODAL | Tags::NEEDED)))
        {
            self.permit(predicate(&tokens[..at], &tokens[at + 1..]));
        } else if let Some(at) = find(Tags::MAY) {
            self.permit(with_subject(&tokens[..at], &tokens[at + 1..]));
        } else if let Some(at) =
            find(Tags::TO).filter(|_| tokens[0].text == "leave" && Cursor(&tokens[1..]).at_verb(true))
        {
            // "Leave merging to the maintainers"
            self.ban(phrases(&tokens[1..at]));
        } else if let Some(gated) = needs_approval(tokens) {
            self.exceptions.push(Exception::Approval);
            self.ban(phrases(gated));
        } else if let Some(at) =
            tokens.iter().position(|token| token.text == "out of").filter(|&at| at > 0 && tokens[0].is(Tags::KEEP))
        {
            self.keep_out(&tokens[1..at], &tokens[at + 1..]);
        } else {
            self.positive(tokens);
            self.note_generated(tokens);
        }
    }

    /// "`docs/api/` is generated from the source" warns against editing it.
    fn note_generated(&mut self, tokens: &[Token]) {
        let subject = until_verb(tokens);
        let mut rest = Cursor(&tokens[subject.len()..]);
        rest.skip(Tags::BE | Tags::FILLER);
        let is_generated = rest.0.first().is_some_and(|verb| verb.term == lexicon().term("generated"));
        let things = Cursor(subject).things();
        if is_generated && !things.is_empty() && things.iter().all(Thing::is_path) {
            self.ban(vec![Pattern { actions: vec![Action::Change], things, by_hand: true, ..Pattern::default() }]);
        }
    }

    /// "X is read-only", "leave X alone".
    fn freeze(&mut self, before: &[Token], word: &Token, after: &[Token]) {
        let start = before.iter().position(|token| !token.is(Tags::KEEP | Tags::MODAL)).unwrap_or(before.len());
        let mut pattern = Cursor(until_verb(&before[start..])).objects(vec![Action::Change]);
        if Cursor(after).at(Tags::EXAMPLE) {
            pattern.things.extend(Cursor(&after[1..]).things());
        }
        pattern
            .things
            .iter_mut()
            .for_each(|thing| thing.existing |= word.text.starts_with("append") || word.text == "immutable");
        // In "the data in `raw/` is immutable", the folder says all.
        let folder = pattern.contexts.iter().position(|context| context.any.iter().all(Thing::is_path));
        if let Some(at) = folder.filter(|_| pattern.things.iter().all(|thing| thing.literal.is_none())) {
            let existing = pattern.things.iter().any(|thing| thing.existing);
            pattern.things =
                pattern.contexts.remove(at).any.into_iter().map(|thing| Thing { existing, ..thing }).collect();
        }
        let is_value = |thing: &Thing| {
            thing.literal.is_none()
                && thing.words().last().is_some_and(|noun| lexicon().tags(noun).contains(Tags::VALUE))
        };
        if word.text == "immutable" && pattern.things.iter().all(is_value) {
            pattern.actions = vec![Action::Named(lexicon().term("mutate"), "mutate".to_owned())];
        }
        // A program is read-only where it is run.
        pattern.things.iter_mut().for_each(|thing| thing.is_run = thing.name && word.text.starts_with("read"));
        if pattern.things.iter().all(|thing| thing.is_run) && Cursor(after).at(Tags::IN | Tags::ON | Tags::ABOUT) {
            Cursor(after).contexts(&mut pattern);
        }
        // "Off limits" is said of tools as well as of files.
        if word.is(Tags::FORBIDDEN) && pattern.things.iter().all(|thing| thing.name || thing.is_code()) {
            pattern.actions = vec![Action::Use];
        }
        self.ban(vec![pattern]);
    }

    /// "Keep X out of Y".
    fn keep_out(&mut self, what: &[Token], place: &[Token]) {
        let (mut pattern, any) = (Cursor(what).objects(vec![Action::Use]), Cursor(place).things());
        if any.iter().any(|thing| thing.everywhere) {
            pattern.actions = vec![Action::Named(lexicon().term("commit"), "commit".to_owned())];
        } else {
            pattern.narrow(any);
        }
        self.ban(vec![pattern]);
    }

    /// "X only in Y", "only use X in Y", "only edit Y", "only Y may X" and "X only".
    fn only(&mut self, before: &[Token], after: &[Token]) {
        let is_actor = |token: &Token| token.is_literal() || token.term == lexicon().term("ci");
        let is_verb =
            |&at: &usize| is_actor(&after[at - 1]) && after[at].is(Tags::VERB) && after[at].ending == Ending::S;
        let modal = after.iter().position(|token| token.is(Tags::MAY | Tags::MODAL));
        if let Some(at) = modal.or_else(|| (1..after.len()).find(is_verb)).filter(|_| before.is_empty()) {
            self.exceptions.push(Exception::Confined(Cursor(&after[..at]).things()));
            return self.ban(if modal.is_some() {
                phrases(&after[at + 1..])
            } else {
                Cursor(&after[at..]).verb_phrases()
            });
        }
        let joined: Vec<Token> = before.iter().chain(after).cloned().collect();
        // "Images are pushed by CI only"
        if let [act @ .., by, actor] = &joined[..]
            && by.text == "by"
            && is_actor(actor)
            && let (subject, predicate @ [_, ..]) = act.split_at(until_verb(act).len())
        {
            self.exceptions.push(Exception::Confined(Cursor(std::slice::from_ref(actor)).things()));
            return self.ban(with_subject(subject, predicate));
        }
        let is_place = |&at: &usize| joined[at].is(Tags::IN | Tags::ABOUT | Tags::CONDITION | Tags::FROM | Tags::ON);
        let trails = after.is_empty() && joined.first().is_some_and(|first| first.is_literal() || first.is(Tags::NAME));
        let place = (if trails { 0 } else { before.len() }..joined.len()).find(is_place);
        let edits = joined
            .iter()
            .find(|token| token.is(Tags::VERB))
            .is_some_and(|verb| verb.tags.contains(Tags::MODIFY | Tags::BROAD));
        let paths = Cursor(&joined[place.map_or(1.min(joined.len()), |at| at + 1)..]).things();
        if edits && !paths.is_empty() && paths.iter().all(Thing::is_path) {
            self.exceptions.push(Exception::Place(paths));
            let things = vec![Thing { text: "files".to_owned(), literal: Some(Literal::AnyPath), ..Thing::default() }];
            return self.ban(vec![Pattern { actions: vec![Action::Change], things, ..Pattern::default() }]);
        }
        let Some(at) = place.filter(|&at| at > 0) else { return self.positive(&joined) };
        // "Run only the tests for …" picks some of them, and bans none.
        if joined.len() == at + 1
            || matches!(before, [verb] if verb.is(Tags::RUN)) && Cursor(after).at(Tags::DETERMINER)
        {
            return self.positive(&joined[..at]);
        }
        self.exceptions.push(match exception(&joined[at..]) {
            Exception::Place(uses) if joined[at].text == "for" && uses.iter().all(|thing| !thing.is_place()) => {
                Exception::Purpose(uses)
            }
            // "Only in measured cases" is a reason, as "only when profiling" is, and no place.
            Exception::Place(places)
                if !joined[at + 1].is(Tags::VERB)
                    || joined[at + 1].ending == Ending::None
                    || joined[at + 1].ending == Ending::S =>
            {
                Exception::Confined(places)
            }
            Exception::Place(_) => {
                Exception::Circumstance(circumstance(&joined[at..].iter().collect::<Vec<_>>()).unwrap_or_default())
            }
            other => other,
        });
        let subject = until_verb(&joined[..at]);
        let mut rest = Cursor(&joined[subject.len()..at]);
        rest.skip(Tags::MODAL | Tags::MAY | Tags::ALLOWED);
        let is_bare = rest.0.iter().all(|token| token.is(Tags::BE | Tags::ALLOWED));
        self.ban(if is_bare { phrases(subject) } else { with_subject(subject, rest.0) });
    }
}
