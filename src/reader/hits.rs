//! What the reader finds, as hits, each with what the rules of higher scopes say to it.

use rustc_hash::FxHashSet;

use super::approach::{Approach, Origin};
use super::leave::contests;
use super::matcher::{Breach, Fit};
use super::rule::Reading;
use crate::id::Id;
use crate::invariant::{Certainty, Evidence, Hit, Invariant, Leave, MAX_HITS, Tier};
use crate::subject::{Subject, file_evidence};

/// A rule that outranks the one in hand.
pub(crate) struct Superior<'r> {
    pub(crate) id: Id,
    pub(crate) reading: &'r Reading,
    /// Whether it holds for a file.
    pub(crate) covers: Box<dyn Fn(&str) -> bool + 'r>,
}

impl Superior<'_> {
    fn holds_at(&self, evidence: &Evidence) -> bool {
        evidence.file.as_deref().is_none_or(&self.covers)
    }
}

impl Approach<'_> {
    /// The places, among those that are wanted, where the approach goes against a rule.
    pub(crate) fn hits<'s, 'r: 's>(
        &self,
        _rule: &Invariant,
        reading: &Reading,
        is_wanted: &dyn Fn(&Evidence) -> bool,
        superiors: &dyn Fn() -> &'s [Superior<'r>],
    ) -> Vec<Hit> {
        let (mut hits, mut standing, mut allowed) = (Vec::new(), 0, FxHashSet::default());
        for found in self.breaches(reading) {
            let (word, breach, evidence) = (found.word, found.breach, self.evidence(found.word));
            if standing > MAX_HITS {
                break;
            } else if !is_wanted(&evidence) {
                continue;
            }
            let higher = || superiors().iter().filter(|higher| higher.holds_at(&evidence));
            let may_allow = |higher: &Superior<'_>| match breach {
                Breach::Taboo(taboo) if contests(higher.reading, reading, taboo) => true,
                breach => self.may_be_allowed_by(higher.reading, word, breach),
            };
            let leave = match higher().find(|higher| self.is_allowed_by(higher.reading, word, Some(breach))) {
                Some(allowing) => Some(Leave::Given(allowing.id)),
                None => higher().any(may_allow).then_some(Leave::Perhaps),
            };
            let host = self.sentence_of(word).host;
            allowed.extend(matches!(leave, Some(Leave::Given(_))).then_some(host));
            standing += usize::from(leave.is_none());
            let certainty = Certainty::sure_if(found.fit == Fit::Sure);
            let sign_at = matches!(breach, Breach::Taboo(_)).then_some(host);
            hits.push((sign_at, Hit { tier: Tier::Reader, certainty, reason: reason(breach), evidence, leave }));
        }
        // A sign beside what a higher rule allows is the same act in other words.
        hits.retain(|(sign_at, hit)| {
            matches!(hit.leave, Some(Leave::Given(_))) || !sign_at.is_some_and(|host| allowed.contains(&host))
        });
        hits.into_iter().map(|(_, hit)| hit).collect()
    }

    /// Whether a higher rule allows what a check has found.
    pub(crate) fn leave_for(&self, hit: &Hit, superiors: &[Superior<'_>]) -> Option<Leave> {
        let mut permitting = superiors
            .iter()
            .filter(|higher| !higher.reading.permits.is_empty() && higher.holds_at(&hit.evidence))
            .peekable();
        permitting.peek()?;
        let words = self.words_at(&hit.evidence);
        let allowing =
            permitting.find(|higher| words.iter().any(|&word| self.is_allowed_by(higher.reading, word, None)));
        allowing.map(|higher| Leave::Given(higher.id))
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
        match self.words[at].origin {
            Origin::Line => {
                Evidence::on_line(&change.files[file].path, line, self.added[self.words[at].token.span.start])
            }
            _ => file_evidence(&change.files[file]),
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
