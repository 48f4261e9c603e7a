//! Which of a permission and a ban is the exception to the other: the narrower one.

use super::fit::{Breach, Fit, Match};
use crate::reader::approach::Approach;
use crate::reader::english::Term;
use crate::reader::rule::{Ban, Literal, Pattern, Reading, Thing};
use crate::shell::Folder;
use crate::subject::Subject;

impl Approach<'_> {
    /// Drops the matches that a rule's own permissions allow, as "`git stash list` is fine" does.
    pub(super) fn drop_permitted(&self, reading: &Reading, matches: &mut Vec<Match<'_>>) {
        for permit in &reading.permits {
            if matches.is_empty() {
                return;
            }
            let places = self.find(permit);
            for found in matches.iter_mut() {
                let here = places.iter().filter(|&&(word, _)| self.same_thing(word, found.word));
                let Some(allowed) = here.map(|&(_, fit)| fit).max() else { continue };
                let is_narrower = matches!(found.breach, Breach::Ban(ban) if is_carved_out(ban, permit));
                if is_narrower || (permit.contexts.is_empty() && is_beside_the_point(permit, found.breach, "")) {
                } else if allowed == Fit::Sure {
                    found.fit = Fit::No;
                } else if self.is_prose() {
                    found.fit = Fit::Doubtful;
                }
            }
            matches.retain(|found| found.fit > Fit::No);
        }
    }
}

/// "You may edit `src/`, but not `src/auth/`", and "you may push, but never to main".
fn is_carved_out(ban: &Ban, permit: &Pattern) -> bool {
    let has_more_conditions = ban.pattern.contexts.len() > permit.contexts.len();
    let is_within = |banned: &Thing| {
        let is_same = |allowed: &Thing| allowed.text == banned.text;
        permit.things.iter().any(|allowed| is_part(banned, allowed) || has_more_conditions && is_same(allowed))
    };
    ban.pattern.things.iter().any(is_within)
}

/// Whether `part` is some of `whole`, and not all of it.
fn is_part(part: &Thing, whole: &Thing) -> bool {
    match (&part.literal, &whole.literal) {
        (Some(Literal::Path(part)), Some(Literal::Path(whole))) => {
            whole.covers(part.pattern()) && !part.covers(whole.pattern())
        }
        (Some(Literal::Command(part)), Some(Literal::Command(whole))) => whole.includes(part) && !part.includes(whole),
        (Some(Literal::Command(part)), _) => part.program() == whole.text,
        (Some(Literal::Flag(_)), None) => whole.verbal || whole.name,
        (Some(Literal::Path(path)), None) => {
            let folders: Vec<_> = path.pattern().trim_end_matches(['/', '*']).split('/').map(Term::of).collect();
            folders.split_last().is_some_and(|(_, above)| above.iter().any(|folder| whole.terms == [*folder]))
        }
        (None, None) => {
            whole.words().all(|term| part.words().any(|own| own == term))
                && part.words().count() > whole.words().count()
        }
        _ => false,
    }
}

/// Whether a permission is for commands that would not go against the rule anyway, even with these `operands`.
/// Leave to run `git push` is then none to add `--force`.
pub(in crate::reader) fn is_beside_the_point(permit: &Pattern, breach: Breach<'_>, operands: &str) -> bool {
    let is_harmless = |thing: &Thing| {
        let (line, folder) = (format!("{} {operands}", thing.text), Folder::default());
        let probe = Approach::read(Subject::Command(&line, &folder));
        match breach {
            Breach::Ban(ban) => probe.find(&Pattern { contexts: Vec::new(), ..ban.pattern.clone() }).is_empty(),
            Breach::Taboo(taboo) => probe.signs_of(taboo.practice).is_empty(),
            Breach::Duty(_) | Breach::Limit(..) => false,
        }
    };
    permit.things.iter().all(|thing| thing.is_command() && is_harmless(thing))
}
