//! What the reader finds, as hits, each with what the rules of higher scopes say to it.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::approach::{Approach, Origin};
use super::english::{Term, identifiers};
use super::leave::Appeal;
use super::matcher::{Breach, Fit, Match};
use super::rule::{Action, Reading, Thing};
use crate::id::Id;
use crate::invariant::{Certainty, Evidence, Hit, Invariant, Leave, MAX_HITS, Tier};
use crate::subject::{Subject, file_evidence};

/// A rule that outranks the one in hand.
pub(crate) struct Superior<'r> {
    id: Id,
    reading: &'r Reading,
    /// Whether it holds for a file.
    covers: Box<dyn Fn(&str) -> bool + 'r>,
    permitted: Vec<Vec<(usize, Fit)>>,
}

impl Superior<'_> {
    fn appeal<'e, 'a>(&'e self, approach: &'e Approach<'a>, word: usize) -> Appeal<'e, 'a> {
        Appeal { approach, higher: self.reading, permitted: &self.permitted, word }
    }

    fn holds_at(&self, evidence: &Evidence) -> bool {
        evidence.file.as_deref().is_none_or(&self.covers)
    }
}

impl Approach<'_> {
    /// None for a rule that is only about paths, where none of them is here. Holding every hit against every
    /// such rule would take the square of their number.
    pub(crate) fn superior<'r>(
        &self,
        id: Id,
        reading: &'r Reading,
        covers: impl Fn(&str) -> bool + 'r,
    ) -> Option<Superior<'r>> {
        let Reading { permits, orders, bans, releases, limits, tolerated, .. } = reading;
        let patterns = permits.iter().chain(orders).chain(releases).chain(bans.iter().map(|ban| &ban.pattern));
        let mut things = patterns.flat_map(|pattern| &pattern.things).peekable();
        let is_general = reading.partial || things.peek().is_none() || !(limits.is_empty() && tolerated.is_empty());
        if !is_general && things.all(|thing| thing.is_path() && self.mentions(thing).is_empty()) {
            return None;
        }
        let permitted = permits.iter().map(|permit| self.find(permit)).collect();
        Some(Superior { id, reading, covers: Box::new(covers), permitted })
    }

    /// The places, among those that are wanted, where the approach goes against a rule.
    pub(crate) fn hits<'s, 'r: 's>(
        &self,
        rule: &Invariant,
        reading: &Reading,
        is_wanted: &dyn Fn(&Evidence) -> bool,
        superiors: &dyn Fn() -> &'s [Superior<'r>],
    ) -> Vec<Hit> {
        let (mut hits, mut standing, mut allowed) = (Vec::new(), 0, FxHashSet::default());
        for found in self.breaches(reading) {
            let (Match { word, breach, fit }, evidence) = (found, self.evidence(found.word));
            if standing > MAX_HITS {
                break;
            } else if !is_wanted(&evidence) {
                continue;
            }
            let higher = || superiors().iter().filter(|higher| higher.holds_at(&evidence));
            let matters = LazyCell::new(|| self.matters(reading, found));
            let leave = match higher().find(|higher| higher.appeal(self, word).allows(breach)) {
                Some(allowing) => Some(Leave::Given(allowing.id)),
                None => higher()
                    .any(|higher| higher.appeal(self, word).may_allow(reading, breach, &matters))
                    .then_some(Leave::Perhaps),
            };
            let host = self.sentence_of(word).host;
            allowed.extend(matches!(leave, Some(Leave::Given(_))).then_some(host));
            standing += usize::from(leave.is_none());
            // Nobody has looked at how an imported rule is read.
            let is_vouched = rule.details.source.is_none() || self.is_named(found);
            let certainty = Certainty::sure_if(fit == Fit::Sure && is_vouched);
            let sign_at = matches!(breach, Breach::Taboo(_)).then_some(host);
            hits.push((sign_at, Hit { tier: Tier::Reader, certainty, reason: reason(breach), evidence, leave }));
        }
        // A sign beside what a higher rule allows is the same act in other words.
        hits.retain(|(sign_at, hit)| {
            matches!(hit.leave, Some(Leave::Given(_))) || !sign_at.is_some_and(|host| allowed.contains(&host))
        });
        hits.into_iter().map(|(_, hit)| hit).collect()
    }

    /// Whether a match is at a path or a command that its rule names. "Never force push" names `git push -f`.
    fn is_named(&self, found: Match<'_>) -> bool {
        let (Breach::Ban(ban), word) = (found.breach, &self.words[found.word]) else { return false };
        let mut things = ban.pattern.things.iter().filter(|_| ban.implied_by.is_none());
        match (&word.path, self.command_of(found.word)) {
            (Some(path), _) => things.any(|thing| thing.is_path() && thing.covers(path)),
            (_, Some(command)) => {
                let flags = command.run.flags.iter().map(|flag| &flag.name);
                // The name of a branch or a file has a rule's words only by chance.
                let subcommands = command.run.words.iter().take_while(|word| !word.contains(['/', '.', ' '])).take(2);
                let spelled = [&command.run.program].into_iter().chain(subcommands).chain(flags);
                let terms: Vec<_> = spelled.flat_map(|text| identifiers(text)).map(Term::named).collect();
                let is_spelled =
                    |thing: &Thing| identifiers(&thing.text).all(|name| terms.contains(&Term::named(name)));
                let is_named = |thing: &Thing| match thing.snippet() {
                    Some(code) => self.source[command.run.span.clone()].contains(code.text()),
                    None => thing.is_specific() || (is_spelled(thing) && !ban.pattern.actions.contains(&Action::Read)),
                };
                things.any(is_named)
            }
            _ => false,
        }
    }

    /// Whether a higher rule allows what a check has found.
    pub(crate) fn leave_for(&self, hit: &Hit, superiors: &[Superior<'_>]) -> Option<Leave> {
        let gives_leave = |higher: &&Superior<'_>| higher.permitted.iter().any(|found| !found.is_empty());
        let mut permitting =
            superiors.iter().filter(gives_leave).filter(|higher| higher.holds_at(&hit.evidence)).peekable();
        permitting.peek()?;
        let words = self.words_at(&hit.evidence);
        let allows = |higher: &&Superior<'_>| {
            words.iter().any(|&word| higher.appeal(self, word).permits_here().next().is_some())
        };
        permitting.find(allows).map(|higher| Leave::Given(higher.id))
    }

    fn words_at(&self, evidence: &Evidence) -> Vec<usize> {
        if let (Subject::Change(change), Some(path)) = (self.subject, &evidence.file) {
            let is_line = evidence.span.is_some();
            let is_here = |at: &usize| {
                self.sentence_of(*at)
                    .site
                    .is_some_and(|(file, line)| change.files[file].path == *path && (!is_line || line == evidence.line))
                    && is_line == (self.words[*at].origin == Origin::Line)
            };
            return (0..self.words.len()).filter(is_here).collect();
        }
        let Some(span) = evidence.span.as_ref().filter(|_| evidence.file.is_none()) else { return Vec::new() };
        let overlaps =
            |at: &usize| self.words[*at].token.span.start < span.end && span.start < self.words[*at].token.span.end;
        // A plan's step is quoted with its verb and whatever else it names, and the last word is what was found.
        let mut words: Vec<_> = (0..self.words.len()).filter(overlaps).collect();
        let last_path =
            words.iter().copied().rfind(|&at| self.words[at].origin == Origin::Prose && self.words[at].path.is_some());
        words.retain(|&at| {
            last_path.is_none_or(|path| self.words[at].origin != Origin::Prose || self.same_thing(at, path))
        });
        words
    }

    fn evidence(&self, at: usize) -> Evidence {
        let (Subject::Change(change), Some((file, line))) = (self.subject, self.sentence_of(at).site) else {
            return Evidence::quote(self.source, &self.lines, self.extent(at));
        };
        match self.line_of(at) {
            Some((_, text)) => Evidence::on_line(&change.files[file].path, line, text),
            None => file_evidence(&change.files[file]),
        }
    }
}

fn reason(breach: Breach<'_>) -> String {
    match breach {
        Breach::Ban(ban) => format!("the rule forbids {}", ban.describe()),
        Breach::Taboo(taboo) => format!("the rule is against {}", taboo.practice.name),
        Breach::Duty(_) => "it leaves out what the rule requires".to_owned(),
        Breach::Limit(limit, value) => {
            format!("{value} is past the rule's limit of {} {}", limit.value, limit.unit_text)
        }
    }
}
