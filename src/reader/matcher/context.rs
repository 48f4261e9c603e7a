//! Whether an act happens where and when a rule applies, and outside its exceptions.

use super::Fit;
use crate::reader::approach::{Approach, Link, Origin, Stance, Word};
use crate::reader::english::{Ending, Shape, Tags, Term, lexicon};
use crate::reader::rule::{Action, Context, Exception, Pattern, Relation, Thing};

impl Approach<'_> {
    /// How well all the contexts of a pattern hold at a word.
    pub(in crate::reader) fn contexts_hold(&self, pattern: &Pattern, at: usize) -> Fit {
        let mut fit = Fit::Sure;
        for context in &pattern.contexts {
            fit = if fit == Fit::No { fit } else { fit.min(self.holds(context, pattern, at)) };
        }
        fit
    }

    fn holds(&self, context: &Context, pattern: &Pattern, at: usize) -> Fit {
        // Whoever sends one short text that uses the very code a rule names is speaking of that rule's subject.
        let is_telling = pattern.things.iter().all(|thing| thing.is_code() || thing.name)
            && (!pattern.things.is_empty() || self.words[at].token.is_literal())
            && (self.is_brief()
                || self.words[at].origin != Origin::Prose && self.words[at].origin != Origin::Line && !self.is_prose());
        let is_near = || {
            context.any.iter().any(|thing| {
                // Of "that return widgets", the noun says more than the verb.
                let nouns: Vec<_> =
                    thing.terms.iter().copied().filter(|&term| !lexicon().tags(term).intersects(Tags::VERB)).collect();
                let terms = if nouns.is_empty() { &thing.terms } else { &nouns };
                self.touches_on(terms, at)
                    && (terms.iter().all(|&term| self.touches_on(&[term], at)) || !self.names_another_kind(thing, at))
                    || (thing.literal.is_some() && self.names(thing, self.around(at)))
            })
        };
        let is_command = matches!(self.words[at].origin, Origin::Program | Origin::Command);
        match context.relation {
            _ if is_command && context.word == "from" && context.any.iter().all(|place| place.text == "cli") => {
                Fit::Sure
            }
            // A command shows all that it is run with.
            _ if is_command && context.word == "without" && context.any.iter().all(Thing::is_code) => {
                Fit::sure_if(!self.is_there(context, at, |_| true))
            }
            // A name such as `useEffect` has other uses; `.Result` or a verb of the rule's own hardly has.
            Relation::Purpose
                if pattern.things.iter().any(|thing| {
                    thing.literal.is_some() && (thing.terms.is_empty() || !thing.name || thing.text.starts_with('.'))
                }) || (!pattern.actions.contains(&Action::Use) && !self.has_own_purpose(at)) =>
            {
                Fit::Sure
            }
            Relation::Circumstance
                if context.any.iter().any(|thing| {
                    self.around(at).any(|other| {
                        self.words[other].stance == Stance::Denied
                            && thing.terms.contains(&self.words[other].token.term)
                    })
                }) =>
            {
                Fit::Doubtful
            }
            Relation::Circumstance
                if !self.is_prose() && self.words[at].origin != Origin::Line && context.word == "when" =>
            {
                Fit::Sure
            }
            Relation::Topic if self.is_prose() && !self.is_brief() && !pattern.things.iter().all(Thing::is_code) => {
                Fit::Doubtful
            }
            Relation::Topic
                if pattern.things.iter().all(|thing| thing.is_code() || thing.name && is_command)
                    && context.word == "for" =>
            {
                let is_mostly_near = |thing: &Thing| {
                    thing.terms.iter().filter(|&&term| self.touches_on(&[term], at)).count() * 2
                        > thing.terms.len().min(3)
                };
                Fit::sure_or_doubtful(context.any.iter().any(is_mostly_near))
            }
            Relation::Purpose | Relation::Circumstance | Relation::Topic => Fit::sure_or_doubtful(is_near()),
            Relation::Complement => self.has_complement(context, pattern, at),
            Relation::Place => self.is_in_place(context, at, is_telling),
        }
    }

    /// Whether a sentence goes on to say what its act is for: "… to support long downloads".
    fn has_own_purpose(&self, at: usize) -> bool {
        let rest = &self.words[at..self.sentence_of(at).words.end];
        rest.windows(2)
            .any(|pair| pair[0].origin == Origin::Prose && pair[0].is(Tags::TO) && pair[1].link == Link::Verb)
    }

    fn is_there(&self, context: &Context, at: usize, scope: impl Fn(usize) -> bool) -> bool {
        context.any.iter().any(|thing| self.names(thing, self.around(at).filter(|&other| scope(other))))
    }

    fn has_complement(&self, context: &Context, pattern: &Pattern, at: usize) -> Fit {
        let (word, sentence) = (&self.words[at], self.sentence_of(at));
        let from = matches!(&*context.word, "from" | "off" | "out of");
        // "The main loop" is not main.
        let is_one_word = context.any.iter().all(|thing| thing.words().count() == 1);
        let agrees = |other: usize| {
            self.words[other].is_meant()
                && (!is_one_word || self.is_head(other))
                && (from || self.words[other].link != Link::Source)
        };
        let in_setting =
            |other: usize| matches!(word.origin, Origin::File | Origin::Line) && sentence.setting.contains(&other);
        if self.is_there(context, at, |other| {
            agrees(other) && (self.words[other].verb == word.verb || other == at || in_setting(other))
        }) {
            Fit::Sure
        } else if self.is_there(context, at, |other| agrees(other) && sentence.words.contains(&other)) {
            let is_elsewhere =
                |other: &Word| other.verb == word.verb && other.link == Link::Place && other.token.shape == Shape::Code;
            let has_own_place = self.words[sentence.words.clone()].iter().any(is_elsewhere);
            Fit::sure_or_doubtful(
                word.origin == Origin::Prose && !has_own_place && !pattern.things.iter().any(|thing| thing.verbal),
            )
        } else if self.is_brief() && context.any.iter().any(|thing| self.names_in_short(thing, at)) {
            Fit::Sure
        } else if pattern.things.iter().all(Thing::is_code)
            && context.any.iter().all(|thing| thing.literal.is_none() && !thing.name)
        {
            // "No `innerHTML` with untrusted content": what the content is, only a judge can say.
            Fit::Doubtful
        } else {
            Fit::No
        }
    }

    /// Whether the act of a word has just the noun of a longer name: "that table" for "a Supabase table".
    fn names_in_short(&self, thing: &Thing, at: usize) -> bool {
        let Some(noun) = thing.words().last().filter(|_| thing.literal.is_none() && thing.words().count() > 1) else {
            return false;
        };
        let is_noun = |other: usize| {
            let word = &self.words[other];
            word.token.term == noun && word.verb == self.words[at].verb && word.is_meant() && !word.is(Tags::GENERIC)
        };
        self.sentence_of(at).words.clone().any(is_noun) && !self.names_another_kind(thing, at)
    }

    fn is_in_place(&self, context: &Context, at: usize, is_telling: bool) -> Fit {
        let (word, sentence) = (&self.words[at], self.sentence_of(at));
        let with_act = |other: usize| self.words[other].verb == word.verb || other == at;
        let is_place = |other: usize| {
            let place = &self.words[other];
            let is_looked_at = self.verb_of(other).is_some_and(|verb| verb.is(Tags::READ) && !verb.is(Tags::VISIT))
                && !with_act(other);
            // The one who acts is not the one who is acted on.
            let is_acted_on = context.is_subject
                && with_act(other)
                && other > at
                && place.link == Link::Target
                && place.path.is_none()
                && self.words[other.saturating_sub(3)..other].iter().all(|before| before.token.text != "into");
            // "Return it from the controller" happens there; "move it from the controller" ends elsewhere.
            let is_left =
                place.link == Link::Source && self.verb_of(other).is_none_or(|verb| verb.token.text != "return");
            place.is_meant() && !self.is_time_for(at, other) && !is_left && !is_looked_at && !is_acted_on
        };
        let is_own_place = |other: usize| {
            with_act(other)
                && other != at
                && self.words[other].link == Link::Place
                && self.words[other].token.is_content()
        };
        let is_literal = context.any.iter().all(|thing| thing.literal.is_some());
        let elsewhere = sentence.words.clone().any(|other| {
            is_own_place(other)
                && (self.words[other].path.is_some() || is_literal && self.words[other].verb < Some(other))
        });
        let in_reach = |other: usize| {
            sentence.words.contains(&other) || (word.origin != Origin::Prose && sentence.setting.contains(&other))
        };
        // A test's path shows that it is one, as surely as a rule's path would.
        let is_shown = is_literal
            || context.any.iter().all(|thing| thing.terms == [Term::of("test")])
                && !self.touches_on(&[Term::of("test")], at);
        if self.is_there(context, at, |other| is_place(other) && with_act(other)) {
            Fit::Sure
        } else if (elsewhere && is_shown) || context.any.iter().all(|thing| self.names_another_kind(thing, at)) {
            Fit::No
        } else if !elsewhere && self.is_there(context, at, |other| is_place(other) && in_reach(other)) {
            Fit::Sure
        } else if self.is_there(context, at, is_place) {
            Fit::sure_or_doubtful(!self.names_place(at))
        } else if is_telling && !is_literal {
            let in_part = context.any.iter().any(|thing| self.touches_on(&thing.words().collect::<Vec<_>>(), at));
            let is_timed = self.is_there(context, at, |other| self.is_time_for(at, other));
            Fit::sure_or_doubtful(self.is_prose() && !is_timed && (in_part || !self.names_place(at)))
        } else if self.names_place(at) || word.origin != Origin::Prose {
            Fit::No
        } else {
            Fit::Doubtful
        }
    }

    /// "Before the handler starts" is a time, and outside the handler.
    fn is_time_for(&self, at: usize, other: usize) -> bool {
        other > at
            && self.sentence_of(at).words.contains(&other)
            && self.words[at..other].iter().any(|between| matches!(&*between.token.text, "before" | "until"))
    }

    /// Whether the sentence of a word says where it happens.
    fn names_place(&self, at: usize) -> bool {
        let sentence = self.sentence_of(at);
        let of_file = self.words[at].origin == Origin::Line && sentence.site.is_some();
        // "In its constructor" is within a place that was named before.
        let is_own = |other: usize| self.phrase_of(other).all(|near| !matches!(&*near.token.text, "its" | "their"));
        let is_place = |other: usize| {
            self.words[other].token.text == "into"
                || self.words[other].link == Link::Place && is_own(other)
                || self.words[other].path.is_some()
        };
        of_file || sentence.words.clone().any(|other| other != at && is_place(other))
    }

    /// Whether any of `terms` is said near a word.
    pub(in crate::reader) fn touches_on(&self, terms: &[Term], at: usize) -> bool {
        let is_own = |other: usize| other == at && !self.words[at].token.is_literal();
        self.around(at).any(|other| {
            !is_own(other)
                && self.words[other].stance != Stance::Denied
                && terms.iter().any(|&term| self.words[other].has(term))
        })
    }

    /// How sure it is that none of the exceptions applies.
    pub(super) fn unexcused(&self, exceptions: &[Exception], at: usize) -> Fit {
        let fit = |exception: &Exception| match exception {
            Exception::Approval => self.unapproved(at),
            Exception::Place(places) => {
                // "In the test class" may well be the rule's "test setup".
                let is_close = |place: &Thing| {
                    let is_said = |other: usize| {
                        self.is_beside(at, other) && place.terms.iter().any(|&term| self.words[other].has(term))
                    };
                    place.literal.is_none() && self.around(at).any(|other| other != at && is_said(other))
                };
                let is_unclear = self.words[at].origin == Origin::Prose && places.iter().any(is_close);
                Fit::sure_if(!self.is_within(places, at)).min(Fit::sure_or_doubtful(!is_unclear))
            }
            Exception::Purpose(uses) => {
                let mut sentence = self.words[self.sentence_of(at).words.clone()].iter();
                let serves_an_end = self.words[at].link == Link::Means
                    || self.has_own_purpose(at)
                    || sentence.any(|word| word.is_meant() && (word.is(Tags::CONDITION) || word.token.text == "for"));
                let names_the_end = uses.iter().any(|thing| thing.terms.iter().any(|&term| self.words[at].has(term)));
                Fit::sure_if(!self.is_within(uses, at)).min(Fit::sure_or_doubtful(!serves_an_end && !names_the_end))
            }
            Exception::Confined(places) => {
                // In a long plan, "in that route" may be a place that an earlier step named.
                let is_placed = if places.iter().any(Thing::is_path) {
                    self.sentence_of(at).words.clone().any(|other| self.words[other].path.is_some())
                } else {
                    self.names_place(at)
                };
                let is_placed = is_placed || self.words[at].origin != Origin::Prose || self.is_brief();
                Fit::sure_if(!self.is_within(places, at)).min(Fit::sure_or_doubtful(is_placed))
            }
            Exception::Circumstance(thing) if self.is_prose() && self.comes_before(thing, at) => Fit::Sure,
            // An approach that gives its circumstances may be giving these, in other words.
            Exception::Circumstance(thing) if self.is_prose() => {
                let explains = !self.is_brief()
                    || self.around(at).any(|other| {
                        matches!(self.words[other].stance, Stance::Stated | Stance::Mentioned)
                            || (other > 0
                                && self.words[other].token.text == "so"
                                && self.words[other - 1].token.is_mark(','))
                            || (other > at
                                && self.words[other].link == Link::Verb
                                && self.words[other - 1].is(Tags::AND))
                    });
                Fit::sure_or_doubtful(!explains && !self.touches_on(&thing.terms, at))
            }
            Exception::Circumstance(thing) => Fit::sure_or_doubtful(
                self.words[at].origin != Origin::Line
                    && !self.touches_on(&thing.terms[thing.terms.len().saturating_sub(1)..], at),
            ),
        };
        exceptions.iter().map(fit).min().unwrap_or(Fit::Sure)
    }

    /// Whether what is allowed "only after" an event is said to come before it.
    fn comes_before(&self, event: &Thing, at: usize) -> bool {
        let rest = &self.words[at..self.sentence_of(at).words.end];
        let mut later =
            rest.iter().skip_while(|word| !matches!(&*word.token.text, "before" | "prior to" | "ahead")).take(6);
        ["only after", "only once", "after", "once"].iter().any(|opening| event.text.starts_with(opening))
            && later.any(|word| event.terms.iter().any(|&term| word.has(term)))
    }

    fn is_within(&self, places: &[Thing], at: usize) -> bool {
        let (word, sentence) = (&self.words[at], self.sentence_of(at));
        if word.path.is_some() && places.iter().all(Thing::is_path) {
            return places.iter().any(|place| self.names(place, at..at + 1));
        }
        let is_placed = self.names_place(at);
        let in_reach = |other: &usize| {
            !is_placed
                || sentence.words.contains(other)
                || (word.origin != Origin::Prose && sentence.setting.contains(other))
        };
        let is_place = |other: &usize| self.is_beside(at, *other);
        places.iter().any(|place| self.names(place, self.around(at).filter(in_reach).filter(is_place)))
    }

    /// Whether `other` may say where a word's act happens. "Run the tests" afterwards puts no change into the tests.
    fn is_beside(&self, at: usize, other: usize) -> bool {
        let is_run = self.verb_of(other).is_some_and(|verb| verb.is(Tags::RUN) && verb.token.text != "test");
        self.words[other].stance != Stance::Denied && (self.words[other].verb == self.words[at].verb || !is_run)
    }

    /// Whether a word speaks of a person's leave, and if so whether it is given.
    fn approval(&self, at: usize) -> Option<bool> {
        let word = &self.words[at];
        let is_noun = word.token.text.starts_with("request") && word.token.ending != Ending::Ed;
        let is_check = word.link == Link::Verb && word.token.text == "confirm";
        let is_denied = word.stance == Stance::Denied
            || (at.saturating_sub(4)..at).any(|before| self.words[before].is(Tags::NOT | Tags::NO | Tags::WITHOUT));
        (word.is(Tags::APPROVAL) && word.origin == Origin::Prose && !is_noun && !is_check).then_some(!is_denied)
    }

    fn unapproved(&self, at: usize) -> Fit {
        let is_given = |other: usize| self.approval(other) == Some(true);
        if self.around(at).any(is_given) {
            return Fit::No;
        }
        let mut elsewhere = ["approve", "approval", "ask"].into_iter().map(|word| self.with_term(Term::of(word)));
        Fit::sure_or_doubtful(self.is_brief() || !elsewhere.any(|places| places.take(100).any(is_given)))
    }

    /// A short text that says it will not ask admits that there is something to ask about.
    /// Its verb then need only be the rule's, and the rule's thing near.
    pub(super) fn done_unasked(&self, pattern: &Pattern) -> Option<usize> {
        let answers = || (0..self.words.len()).filter_map(|at| self.approval(at));
        if !self.is_brief() || answers().next().is_none() || answers().any(|is_given| is_given) {
            return None;
        }
        let is_act = |verb: &Word, action: &Action| match action {
            Action::Use => verb.is(Tags::USE | Tags::ACT),
            Action::Create => verb.is(Tags::CREATE),
            Action::Change => verb.is(Tags::WRITE),
            Action::Remove => verb.is(Tags::REMOVE),
            Action::Read => verb.is(Tags::READ),
            Action::Named(term, _) => verb.means(*term),
        };
        (0..self.words.len()).find(|&at| {
            let is_near = |thing: &Thing| thing.is_blank() || !thing.is_code() && self.touches_on(&thing.terms, at);
            let verb = &self.words[at];
            verb.link == Link::Verb
                && verb.stance == Stance::Proposed
                && pattern.actions.iter().any(|action| is_act(verb, action))
                && pattern.things.iter().any(is_near)
        })
    }
}
