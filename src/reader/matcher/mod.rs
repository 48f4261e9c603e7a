//! Matches a reading against an approach. Sure only where actor, act, object and place all agree.

mod act;
mod context;
mod folder;
mod gist;
mod literal;
mod message;
mod omission;
mod permission;
mod sign;
mod thing;

use std::ops::Range;

pub(super) use self::permission::is_beside_the_point;
use super::approach::{Approach, Link, Origin, Stance, Word};
use super::english::{Shape, Tags, Term};
use super::rule::{Action, Ban, Duty, Exception, Limit, Literal, Pattern, Reading, Taboo, Thing};

/// How well something fits. Several conditions together fit as well as the worst of them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    No,
    Doubtful,
    Sure,
}

impl Fit {
    fn sure_if(condition: bool) -> Self {
        if condition { Self::Sure } else { Self::No }
    }

    fn sure_or_doubtful(condition: bool) -> Self {
        if condition { Self::Sure } else { Self::Doubtful }
    }
}

/// The part of a rule that an approach goes against.
#[derive(Debug, Clone, Copy)]
pub(super) enum Breach<'r> {
    Ban(&'r Ban),
    Duty(&'r Duty),
    Limit(&'r Limit, f64),
    Taboo(&'r Taboo),
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Hit<'r> {
    pub(super) word: usize,
    pub(super) fit: Fit,
    pub(super) breach: Breach<'r>,
}

impl Approach<'_> {
    /// Everything that goes against a reading, the surest and then the earliest first.
    pub(super) fn breaches<'r>(&self, reading: &'r Reading) -> Vec<Hit<'r>> {
        let mut hits = Vec::new();
        let mut add = |breach, found: Vec<(usize, Fit)>| {
            hits.extend(found.into_iter().map(|(word, fit)| Hit { word, fit, breach }));
        };
        for ban in &reading.bans {
            add(Breach::Ban(ban), self.against(ban, reading));
        }
        for taboo in &reading.taboos {
            add(Breach::Taboo(taboo), self.follows(taboo, reading));
        }
        // Beside a ban, an order is one way to comply, and only a named tool or command can be missed.
        let is_remedy = reading.bans.iter().any(|ban| ban.implied_by.is_none());
        let is_named = |thing: &Thing| match thing.literal {
            Some(Literal::Flag(_)) => false,
            Some(_) => true,
            None => thing.words().count() > 1,
        };
        for duty in reading.duties.iter().filter(|duty| !is_remedy || duty.things.iter().all(is_named)) {
            add(Breach::Duty(duty), self.omissions(duty, reading));
        }
        for limit in &reading.limits {
            for (word, value) in self.excesses(limit) {
                add(Breach::Limit(limit, value), vec![(word, self.unexcused(&limit.exceptions, word))]);
            }
        }
        let is_doubted = |hit: &Hit| {
            matches!(hit.breach, Breach::Ban(ban) if ban.exceptions.is_empty())
                && hit.fit == Fit::Doubtful
                && self.words[hit.word].stance == Stance::Proposed
        };
        if hits.iter().any(is_doubted) && self.spurns_remedy(reading) {
            hits.iter_mut().filter(|hit| is_doubted(hit)).for_each(|hit| hit.fit = Fit::Sure);
        }
        hits.retain(|hit| hit.fit > Fit::No);
        self.drop_permitted(reading, &mut hits);
        let is_outside =
            |word| self.is_of_another_kind(reading, word) || reading.is_of_what_stays && self.is_undone(word);
        for hit in hits.iter_mut().filter(|hit| is_outside(hit.word)) {
            hit.fit = Fit::Doubtful;
        }
        // A rule's own words make a better reason, and better evidence, than a sign does.
        hits.sort_by_key(|hit| {
            let is_sign = matches!(hit.breach, Breach::Taboo(_));
            (std::cmp::Reverse(hit.fit), self.sentence_of(hit.word).host, is_sign, hit.word)
        });
        hits
    }

    fn against(&self, ban: &Ban, reading: &Reading) -> Vec<(usize, Fit)> {
        let mut found = [
            self.find(&ban.pattern),
            self.find_gist(&ban.pattern),
            self.find_in_messages(&ban.pattern),
            self.find_in_folder(&ban.pattern),
        ]
        .concat();
        for (word, fit) in &mut found {
            *fit = (*fit).min(self.unexcused(&ban.exceptions, *word)).min(self.not_the_remedy(reading, ban, *word));
            let regenerates = reading.is_of_generated
                && ban.pattern.actions.contains(&Action::Change)
                && self.verb_of(*word).is_some_and(|verb| verb.is(Tags::REGENERATE));
            // "Run the generator to refresh the file"
            let is_outcome = ban.pattern.actions == [Action::Change]
                && self.words[*word].verb.is_some_and(|verb| verb > 0 && self.words[verb - 1].is(Tags::TO));
            let has_tool = (ban.pattern.by_hand || is_outcome) && self.uses_remedy(reading, *word);
            *fit = (*fit).min(Fit::sure_or_doubtful(!regenerates && !has_tool && !self.is_by_chance(ban, *word)));
        }
        if ban.exceptions.iter().any(|exception| matches!(exception, Exception::Approval)) {
            found.extend(self.done_unasked(&ban.pattern).map(|word| (word, Fit::Sure)));
        }
        found
    }

    /// A rule of style bans an everyday word, and commands and plans are full of such words: `git add src/types.ts`
    /// uses no types. Nor does running a script that is there go against the choice of another language.
    fn is_by_chance(&self, Ban { pattern, implied_by, .. }: &Ban, at: usize) -> bool {
        let word = &self.words[at];
        let is_everyday =
            |thing: &Thing| thing.literal.is_none() && !thing.name && !thing.verbal && thing.words().count() == 1;
        let is_of_style =
            pattern.actions == [Action::Use] && pattern.contexts.is_empty() && pattern.things.iter().all(is_everyday);
        match word.origin {
            Origin::Command => {
                let is_made = self.verb_of(at).is_some_and(|verb| verb.token.text == "create");
                (is_of_style && !is_made && word.link != Link::Verb && word.link != Link::Place)
                    || (implied_by.is_some() && word.token.shape == Shape::Path)
            }
            Origin::File => {
                is_of_style || (implied_by.is_some() && self.verb_of(at).is_some_and(|verb| verb.is(Tags::READ)))
            }
            // A long plan has most everyday words somewhere, and it puts its code in backticks.
            Origin::Prose if !self.is_brief() && !word.token.is_literal() && pattern.actions == [Action::Use] => {
                let is_plain = |thing: &Thing| {
                    thing.words().count() == 1 && !thing.verbal && !(thing.name && thing.literal.is_none())
                };
                let is_coined = word.is(Tags::NAME) || word.token.text.len() > 9;
                // "Use eval" and "with eval" leave no doubt.
                let is_chosen = at > 0
                    && self.words[at - 1].is(Tags::USE | Tags::WITH)
                    && pattern
                        .things
                        .iter()
                        .any(|thing| thing.text.trim_end_matches("()").eq_ignore_ascii_case(&word.token.text));
                !is_coined
                    && !is_chosen
                    && pattern.contexts.is_empty()
                    && pattern.things.iter().filter(|thing| thing.words().any(|term| word.has(term))).all(is_plain)
            }
            _ => false,
        }
    }

    /// The words at which the approach does what a pattern describes.
    pub(super) fn find(&self, pattern: &Pattern) -> Vec<(usize, Fit)> {
        let mut found = Vec::new();
        for thing in &pattern.things {
            for (word, fit) in self.mentions(thing) {
                let meant = match self.words[word].stance {
                    Stance::Proposed => Fit::Sure,
                    Stance::Stated => Fit::Doubtful,
                    _ => continue,
                };
                let acted =
                    pattern.actions.iter().map(|action| self.does(action, thing, word)).max().unwrap_or(Fit::No);
                // The rule's own verb settles the sense of its noun: "restart the queue service".
                let is_settled = pattern.actions.iter().all(|action| matches!(action, Action::Named(..)))
                    && thing.literal.is_none()
                    && thing.words().eq([self.words[word].token.term])
                    && self.is_brief();
                let fit = if is_settled { Fit::Sure } else { fit }.min(meant).min(acted);
                let fit = if fit == Fit::No { fit } else { fit.min(self.contexts_hold(pattern, word)) };
                if fit > Fit::No && !(pattern.by_hand && self.uses_tool(word)) {
                    found.push((word, fit));
                }
            }
        }
        found
    }

    /// Whether two words are of one noun phrase, or of one command.
    pub(super) fn same_thing(&self, a: usize, b: usize) -> bool {
        let (a, b) = (&self.words[a], &self.words[b]);
        if a.origin == Origin::Prose && b.origin == Origin::Prose {
            return a.sentence == b.sentence && a.phrase == b.phrase;
        }
        if a.origin == Origin::Line
            || b.origin == Origin::Line
            || (a.origin == Origin::File && b.origin == Origin::File)
        {
            return a.sentence == b.sentence;
        }
        a.token.span.start < b.token.span.end && b.token.span.start < a.token.span.end
    }

    /// Whether two words are of one sentence, counting the commands in it.
    pub(super) fn same_statement(&self, a: usize, b: usize) -> bool {
        self.sentence_of(a).host == self.sentence_of(b).host
    }

    /// Doing what the rule recommends is not what it forbids, even where they share words.
    fn not_the_remedy(&self, reading: &Reading, ban: &Ban, at: usize) -> Fit {
        let (word, sentence) = (&self.words[at], self.sentence_of(at).words.clone());
        let is_banned = |remedy: &&Thing| ban.pattern.all_things().any(|thing| thing.text.contains(&remedy.text));
        let mut remedies = reading.orders.iter().flat_map(Pattern::all_things).filter(|remedy| !is_banned(remedy));
        if word.origin == Origin::Program {
            // `./gradlew` is gradle, and `uv run pytest` runs pytest, in just the way that the rule asks for.
            let command = format!(" {} ", self.source[word.token.span.clone()].to_lowercase());
            let only_looks =
                ban.implied_by.is_some() != ban.is_variant && self.verb_of(at).is_some_and(|verb| verb.is(Tags::READ));
            let is_used = |remedy: &Thing| {
                (remedy.literal.is_some() || remedy.name)
                    && command.find(&format!(" {} ", remedy.text.to_lowercase())).is_some_and(|start| {
                        remedy.text.starts_with('-') || !command[..start].contains(&word.token.text)
                    })
            };
            return Fit::sure_if(!only_looks && !remedies.any(is_used));
        }
        let narrows = |remedy: &Thing| {
            let is_longer = ban.pattern.things.iter().any(|thing| {
                (thing.overlaps(remedy) || remedy.text.contains(&thing.text))
                    && (remedy.text.len() > thing.text.len() || remedy.words().count() > thing.words().count())
            });
            is_longer
                && self
                    .mentions(remedy)
                    .into_iter()
                    .any(|(other, fit)| fit == Fit::Sure && sentence.contains(&other) && self.same_thing(other, at))
        };
        // Prose that names a program does not say how it is run.
        let is_wrapped = ban.implied_by.is_some() && ban.is_variant;
        Fit::sure_if(!is_wrapped && (word.origin != Origin::Prose || !remedies.any(narrows)))
    }

    /// A short text that turns down what a rule recommends is about that rule's subject.
    fn spurns_remedy(&self, reading: &Reading) -> bool {
        let is_banned = |term| {
            reading.bans.iter().flat_map(|ban| ban.pattern.all_things()).any(|thing| thing.terms.contains(&term))
        };
        let is_spurned = |at: usize| {
            let word = &self.words[at];
            let mut before = self.words[self.sentence_of(at).words.start..at].iter().rev().take(4);
            word.stance >= Stance::Denied || before.any(|before| before.token.text == "than")
        };
        let mut remedies = reading
            .orders
            .iter()
            .flat_map(Pattern::all_things)
            .filter_map(|remedy| remedy.terms.iter().copied().rfind(|&term| !is_banned(term)));
        self.is_brief()
            && remedies.any(|term| self.with_term(term).next().is_some() && self.with_term(term).all(is_spurned))
    }

    /// A rule for public functions says nothing of a private one.
    fn is_of_another_kind(&self, reading: &Reading, at: usize) -> bool {
        let words = &self.words[self.sentence_of(at).words.clone()];
        let says =
            |term| words.iter().any(|word| word.origin == Origin::Prose && word.is_meant() && word.token.term == term);
        reading.opposites.iter().any(|&(word, opposite)| says(opposite) && !says(word) && !self.touches_on(&[word], at))
    }

    /// "Add it while debugging, and take it out again" leaves nothing behind. "Remove it later" does.
    fn is_undone(&self, at: usize) -> bool {
        let rest = &self.words[at..];
        let undoes = |words: &[Word]| {
            let is_taken_out = words[0].token.text == "take" && words[2].token.text == "out";
            words[0].stance == Stance::Proposed
                && words[1].token.is_pronoun()
                && (words[0].is(Tags::REMOVE) || is_taken_out)
        };
        self.is_brief()
            && self.verb_of(at).is_none_or(|verb| !verb.means(Term::of("commit")))
            && rest.windows(3).any(undoes)
            && rest.iter().all(|word| !matches!(&*word.token.text, "later" | "afterwards" | "after" | "next" | "once"))
    }

    /// The bytes to underline for a word: its act and its object, where they are close.
    pub(super) fn extent(&self, at: usize) -> Range<usize> {
        let word = &self.words[at];
        if word.origin != Origin::Prose {
            return word.token.span.clone();
        }
        let sentence = self.sentence_of(at).words.clone();
        let last = (at..sentence.end)
            .take_while(|&next| self.words[next].token.is_content() && self.words[next].phrase == word.phrase)
            .last()
            .unwrap_or(at);
        let denial =
            (sentence.start..at).rev().take_while(|&before| self.words[before].stance == Stance::Denied).last();
        let first = denial.or(word.verb).filter(|&verb| verb < at && at - verb <= 12).unwrap_or(at);
        let (start, end) = (self.words[first].token.span.start, self.words[last].token.span.end);
        let unclosed = self.source[start..end].matches('`').count() % 2 == 1 && self.source[end..].starts_with('`');
        start..end + usize::from(unclosed)
    }
}
