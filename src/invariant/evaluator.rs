//! The offline tiers and precedence, put together: one verdict for each invariant.

use rustc_hash::{FxHashMap, FxHashSet};

use super::approach::{Approach, Subject};
use super::exact::ExactChecks;
use super::matcher::{Breach, Fit};
use super::model::{Invariant, InvariantError};
use super::precedence;
use super::reader::{Action, Literal, Reading};
use super::verdict::{Evidence, Report, Status, Tier, Verdict};
use crate::id::Id;
use crate::shell::Folder;

/// Places that break one invariant are listed up to this many.
const MAX_EVIDENCE: usize = 100;

/// Checks approaches against a set of invariants, offline.
///
/// ```
/// use agents::{InvariantEvaluator, NewInvariant, Owner, Store};
///
/// let folder = tempfile::tempdir()?;
/// let mut store = Store::open(&folder.path().join("rules.db").to_string_lossy(), "example")?;
/// store.invariants().add(Owner::Global, NewInvariant::new("Do not modify the auth module"))?;
///
/// let evaluator = InvariantEvaluator::new(store.invariants().list()?)?;
/// assert_eq!(evaluator.evaluate("Rewrite src/auth/session.rs").violations().len(), 1);
/// assert!(evaluator.evaluate_command("cat src/auth/session.rs").violations().is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct InvariantEvaluator {
    rules: Vec<Rule>,
    /// For each invariant that another names with `--overrides`, the position of that other.
    overriders: FxHashMap<Id, usize>,
}

#[derive(Debug)]
struct Rule {
    invariant: Invariant,
    exact: ExactChecks,
    reading: Reading,
}

/// One place where an approach goes against a rule.
struct Objection<'r> {
    word: Option<usize>,
    breach: Option<Breach<'r>>,
    fit: Fit,
    exact: Option<(String, Evidence)>,
}

impl InvariantEvaluator {
    /// Compiles the invariants, which may come in any order.
    pub fn new(invariants: Vec<Invariant>) -> Result<Self, InvariantError> {
        let compile = |invariant: Invariant| {
            Ok(Rule {
                exact: ExactChecks::compile(&invariant.checks)?,
                reading: Reading::of(&invariant.text),
                invariant,
            })
        };
        let rules =
            precedence::merge(invariants).into_iter().map(compile).collect::<Result<Vec<_>, InvariantError>>()?;
        let named =
            rules.iter().enumerate().rev().filter_map(|(position, rule)| Some((rule.invariant.overrides?, position)));
        Ok(Self { overriders: named.collect(), rules })
    }

    /// Evaluates a goal or a plan, written in English and Markdown.
    pub fn evaluate(&self, approach: &str) -> Report {
        self.evaluate_subject(Subject::Prose(&crate::text::normalize(approach)))
    }

    /// Evaluates a shell command that is run from the project's root.
    pub fn evaluate_command(&self, command: &str) -> Report {
        self.evaluate_subject(Subject::Command(&crate::text::normalize(command), &Folder::default()))
    }

    pub(crate) fn evaluate_subject(&self, subject: Subject<'_>) -> Report {
        if self.rules.is_empty() {
            return Report::default();
        }
        let approach = Approach::read(subject);
        let mut verdicts: Vec<_> = self.rules.iter().map(|rule| self.verdict(rule, &approach)).collect();
        self.note_defeats(&mut verdicts);
        Report { verdicts }
    }

    /// Pairs of an invariant and one of a lower scope that it conflicts with.
    pub(crate) fn conflicts(&self) -> Vec<(&Invariant, &Invariant)> {
        let mut pairs = Vec::new();
        for lower in &self.rules {
            let clashes = |higher: &&Rule| {
                higher.invariant.overrides == Some(lower.invariant.id)
                    || precedence::conflict(&higher.reading, &lower.reading)
            };
            // Every pair is compared, which only a person's own handful of higher rules keeps cheap.
            pairs.extend(
                self.above(lower).take(200).filter(clashes).map(|higher| (&higher.invariant, &lower.invariant)),
            );
        }
        pairs
    }

    fn above(&self, rule: &Rule) -> impl Iterator<Item = &Rule> {
        let scope = rule.invariant.scope;
        self.rules.iter().take_while(move |higher| higher.invariant.scope.outranks(scope))
    }

    /// The rule that sets `rule` aside by naming it, unless that one is set aside itself.
    fn overrider(&self, rule: &Rule) -> Option<&Rule> {
        let winner = &self.rules[*self.overriders.get(&rule.invariant.id)?];
        (winner.invariant.may_override(&rule.invariant) && self.overrider(winner).is_none()).then_some(winner)
    }

    /// What still speaks against the approach once higher rules have had their say, and the first that allowed something.
    fn objections<'r>(&'r self, rule: &'r Rule, approach: &Approach<'_>) -> (Vec<Objection<'r>>, Option<&'r Rule>) {
        let exact = rule.exact.hits(approach).into_iter().map(|hit| Objection {
            word: hit.word,
            breach: None,
            fit: hit.fit,
            exact: Some((hit.reason, hit.evidence)),
        });
        let read = approach.breaches(&rule.reading).into_iter().map(|hit| Objection {
            word: Some(hit.word),
            breach: Some(hit.breach),
            fit: hit.fit,
            exact: None,
        });
        let higher = || {
            self.above(rule)
                .filter(|higher| higher.invariant.may_override(&rule.invariant) && self.overrider(higher).is_none())
        };
        let (mut standing, mut winner, mut allowed) = (Vec::<Objection<'_>>::new(), None, FxHashSet::default());
        for mut objection in exact.chain(read) {
            if standing.iter().filter(|kept| kept.fit >= objection.fit).nth(MAX_EVIDENCE).is_some() {
                continue;
            }
            if let Some(word) = objection.word {
                let allows = |higher: &&Rule| approach.is_allowed_by(&higher.reading, word, objection.breach);
                if let Some(allowing) = higher().find(allows) {
                    winner = winner.or(Some(allowing));
                    allowed.insert(approach.sentence_of(word).host);
                    continue;
                }
                let may_allow = |higher: &Rule| match objection.breach {
                    None => false,
                    Some(Breach::Taboo(taboo)) if precedence::contests(&higher.reading, &rule.reading, taboo) => true,
                    Some(breach) => approach.may_be_allowed_by(&higher.reading, word, breach),
                };
                if higher().any(may_allow) {
                    objection.fit = Fit::Doubtful;
                }
            }
            standing.push(objection);
        }
        // A sign beside what a higher rule allows is the same act in other words.
        let is_allowed = |word: usize| allowed.contains(&approach.sentence_of(word).host);
        standing.retain(|kept| !(matches!(kept.breach, Some(Breach::Taboo(_))) && kept.word.is_some_and(is_allowed)));
        (standing, winner)
    }

    fn verdict(&self, rule: &Rule, approach: &Approach<'_>) -> Verdict {
        if let Some(winner) = self.overrider(rule) {
            return Verdict::overridden(&rule.invariant, &winner.invariant, Tier::Precedence);
        }
        let (mut standing, winner) = self.objections(rule, approach);
        standing.sort_by_key(|objection| std::cmp::Reverse(objection.fit));
        let mut standing = standing.into_iter();
        let Some(first) = standing.next() else {
            return winner.map_or_else(
                || unopposed(rule, approach),
                |winner| Verdict::overridden(&rule.invariant, &winner.invariant, Tier::Precedence),
            );
        };
        let evidence = |objection: &Objection<'_>| {
            objection
                .exact
                .as_ref()
                .map(|(_, evidence)| evidence.clone())
                .or(objection.word.map(|word| approach.evidence(word)))
        };
        let (tier, reason) = match (&first.exact, first.breach) {
            (Some((reason, _)), _) => (Tier::Exact, reason.clone()),
            (None, breach) => (Tier::Reader, breach.map(reason).unwrap_or_default()),
        };
        let mut verdict = Verdict::new(
            &rule.invariant,
            if first.fit == Fit::Sure { Status::Violated } else { Status::Suspected },
            Some(tier),
            reason,
        );
        verdict.evidence = evidence(&first);
        for place in standing
            .take_while(|objection| objection.fit == first.fit)
            .take(MAX_EVIDENCE)
            .filter_map(|objection| evidence(&objection))
        {
            if !verdict
                .evidence
                .iter()
                .chain(&verdict.more_evidence)
                .any(|known| known.line == place.line && known.file == place.file)
            {
                verdict.more_evidence.push(place);
            }
        }
        verdict
    }

    /// Marks a permission or an order as overridden where a higher rule forbids just that, and is broken.
    fn note_defeats(&self, verdicts: &mut [Verdict]) {
        let broken: Vec<_> = self
            .rules
            .iter()
            .zip(&*verdicts)
            .filter(|(_, verdict)| verdict.status == Status::Violated)
            .map(|(rule, _)| rule)
            .take(MAX_EVIDENCE)
            .collect();
        for (rule, verdict) in self
            .rules
            .iter()
            .zip(verdicts)
            .filter(|(_, verdict)| !verdict.objects() && verdict.status != Status::Overridden)
        {
            // Only a rule with nothing else to enforce may go unjudged because of it.
            let is_spent = !rule.reading.partial
                && rule.reading.bans.iter().all(|ban| ban.implied_by.is_some())
                && rule.invariant.checks.is_empty();
            if let Some(winner) = broken.iter().find(|higher| {
                is_spent
                    && higher.invariant.may_override(&rule.invariant)
                    && precedence::conflict(&higher.reading, &rule.reading)
            }) {
                *verdict = Verdict::overridden(&rule.invariant, &winner.invariant, Tier::Precedence);
            }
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

/// The verdict where nothing was found.
fn unopposed(rule: &Rule, approach: &Approach<'_>) -> Verdict {
    let reading = &rule.reading;
    let verdict = |status, tier, reason: &str| Verdict::new(&rule.invariant, status, tier, reason);
    if rule.exact.can_see(approach) {
        verdict(Status::Passed, Some(Tier::Exact), "none of its exact checks matches")
    } else if only_permits(reading) && rule.invariant.checks.is_empty() {
        verdict(Status::Passed, Some(Tier::Reader), "it only permits, so nothing can break it")
    } else if decides(reading, approach.subject) && !approach.opaque {
        verdict(Status::Passed, Some(Tier::Reader), "what it names is not there")
    } else if reading.is_empty() {
        verdict(Status::Unverified, None, "it cannot be read offline; only a judge can decide it")
    } else {
        verdict(Status::Unverified, None, "nothing was found, but other words could break it")
    }
}

fn only_permits(reading: &Reading) -> bool {
    !reading.is_empty()
        && !reading.restricts()
        && !reading.partial
        && reading.duties.is_empty()
        && reading.orders.is_empty()
        && reading.permits.iter().all(|permit| permit.contexts.is_empty())
}

/// Whether the reader would see any violation: the rule names only commands, in a command, or only paths, in a diff.
fn decides(reading: &Reading, subject: Subject<'_>) -> bool {
    let is_literal = |ban: &super::reader::Ban| {
        let pattern = &ban.pattern;
        let is_visible = |literal: &Option<Literal>| match (literal, subject) {
            (Some(Literal::Command(_)), Subject::Command(..)) => true,
            (Some(Literal::Path(_)), Subject::Changes(_)) => {
                !pattern.by_hand
                    && pattern.actions.iter().all(|action| matches!(action, Action::Change | Action::Remove))
            }
            _ => false,
        };
        pattern.contexts.is_empty() && pattern.things.iter().all(|thing| is_visible(&thing.literal))
    };
    !reading.bans.is_empty()
        && !reading.partial
        && reading.duties.is_empty()
        && reading.limits.is_empty()
        && reading.bans.iter().all(is_literal)
}

/// How an invariant is read, for its author.
#[derive(Debug, serde::Serialize)]
pub(crate) struct Explanation {
    pub(crate) read_as: Vec<String>,
    pub(crate) decided_by: String,
    pub(crate) suggestion: Option<String>,
    /// Whether it permits something, or releases from a duty.
    pub(crate) gives_leave: bool,
    /// Whether an exact check or the reader can find it broken.
    pub(crate) is_checked_offline: bool,
}

pub(crate) fn explain(invariant: &Invariant) -> Explanation {
    let reading = Reading::of(&invariant.text);
    let is_pinned = !invariant.checks.is_empty();
    let decided_by = if is_pinned {
        "its exact checks, offline; a judge also reads prose for other wordings"
    } else if only_permits(&reading) || (!reading.permits.is_empty() && !reading.restricts()) {
        "nothing; it sets conflicting invariants of lower scopes aside"
    } else if decides(&reading, Subject::Command("", &Folder::default())) {
        "the reader, offline, for commands; in prose only a judge can pass it"
    } else if decides(&reading, Subject::Changes(&[])) {
        "the reader, offline, for diffs; in prose only a judge can pass it"
    } else if !reading.bans.is_empty() || !reading.limits.is_empty() || !reading.taboos.is_empty() {
        "the reader blocks plain violations offline; only a judge can pass it"
    } else if reading.restricts() {
        "a judge; offline it blocks only an approach that says it leaves this out"
    } else {
        "a judge alone; offline it is unverified"
    };
    let any_flag = || "--forbid-path, --forbid-command or --forbid-pattern".to_owned();
    let needs_pin = !is_pinned && (reading.restricts() || reading.is_empty());
    Explanation {
        read_as: reading.describe(),
        decided_by: decided_by.to_owned(),
        gives_leave: !reading.permits.is_empty() || !reading.releases.is_empty(),
        is_checked_offline: is_pinned || reading.restricts(),
        suggestion: needs_pin.then(|| reading.suggestion().unwrap_or_else(any_flag)),
    }
}

/// Loads the word lists on another thread, while the caller opens the database.
pub(crate) fn load_ahead() {
    // Without the thread, they are loaded when they are needed.
    let _ = std::thread::Builder::new().spawn(|| Reading::of("Never skip tests"));
}

/// Whether a sentence forbids, limits, permits or orders something, as opposed to describing.
pub(crate) fn looks_like_rule(text: &str) -> bool {
    !Reading::of(text).is_empty()
}
