//! One subject against all the rules. A tier's view of the subject is made only once a rule needs it.

use std::cell::{LazyCell, OnceCell};

use super::rule::{Rule, Rules};
use super::{carried, own_file};
use crate::check::{self, Outcome, Scene};
use crate::invariant::{Certainty, Evidence, Hit, InvariantError, MAX_HITS, Status, Tier, Verdict};
use crate::reader::{self, Approach, Superior};
use crate::subject::{Deeds, Subject, Touch};

pub(super) struct Evaluation<'e, 'a> {
    rules: &'e Rules,
    subject: Subject<'a>,
    approach: &'e dyn Fn() -> &'e Approach<'a>,
    scene: &'e dyn Fn() -> &'e Scene<'e>,
    /// For the global and the project scope, the rules above it that could allow something in this subject.
    superiors: [OnceCell<Vec<Superior<'e>>>; 3],
}

impl<'a> Evaluation<'_, 'a> {
    /// In the order of the rules.
    pub(super) fn verdicts(rules: &Rules, subject: Subject<'a>) -> Vec<Result<Verdict, InvariantError>> {
        let approach = LazyCell::new(|| Approach::read(subject));
        let deeds = LazyCell::new(|| match subject {
            Subject::Prose(_) => {
                approach.deeds(&rules.iter().flat_map(|rule| rule.checker.programs()).collect::<Vec<_>>())
            }
            Subject::Command(text, folder) => carried::deeds(text, folder),
            Subject::Change(change) => {
                Deeds { touches: change.files.iter().map(Touch::of).collect(), ..Deeds::default() }
            }
        });
        let scene = LazyCell::new(|| {
            let scene = Scene::new(subject, &deeds);
            check::search_ahead(rules.iter().map(|rule| rule.checker), &scene);
            scene
        });
        let (approach, scene) = (|| &*approach, || &*scene);
        let evaluation =
            Evaluation { rules, subject, approach: &approach, scene: &scene, superiors: Default::default() };
        let mut verdicts: Vec<_> = rules.iter().map(|rule| evaluation.verdict(rule)).collect();
        note_defeats(rules, &mut verdicts);
        verdicts
    }
}

impl<'e> Evaluation<'e, '_> {
    fn verdict(&self, rule: Rule<'e>) -> Result<Verdict, InvariantError> {
        let ranking = &self.rules.ranking;
        if let Some(winner) = ranking.overrider(rule.invariant) {
            return Ok(Verdict::overridden(rule.invariant, winner, Tier::Precedence));
        }
        if self.is_elsewhere(rule) {
            return Ok(Verdict::new(rule.invariant, Status::Passed, Some(Tier::Exact), "it holds for other paths"));
        }
        let mut outcome =
            if rule.checker.is_empty() { Outcome::default() } else { rule.checker.outcome((self.scene)())? };
        let mut hits = std::mem::take(&mut outcome.hits);
        self.drop_own_file(rule, &mut hits);
        if !hits.is_empty() && !self.superiors(rule).is_empty() {
            hits.iter_mut().for_each(|hit| hit.leave = (self.approach)().leave_for(hit, self.superiors(rule)));
        }
        if self.asks_reader(rule) {
            hits.extend(self.read_hits(rule));
        }
        Ok(ranking.verdict(rule.invariant, hits).unwrap_or_else(|| self.unopposed(rule, outcome)))
    }

    /// Checks replace the reader, so that their author can always end a false block. Only prose needs both.
    fn asks_reader(&self, rule: Rule<'_>) -> bool {
        !rule.checker.has_tables() || matches!(self.subject, Subject::Prose(_))
    }

    fn read_hits(&self, rule: Rule<'e>) -> Vec<Hit> {
        let is_wanted = |evidence: &Evidence| self.is_in_area(rule, evidence);
        let superiors = || self.superiors(rule);
        let mut hits = (self.approach)().hits(rule.invariant, rule.reading(), &is_wanted, &superiors);
        self.drop_own_file(rule, &mut hits);
        let area = &rule.checker.area;
        // A plan seldom says in which file each thing happens.
        if matches!(self.subject, Subject::Prose(_)) && !hits.is_empty() && !area.is_everywhere() {
            let names_area =
                (self.scene)().deeds.touches.iter().any(|touch| area.holds(touch) == Some(Certainty::Sure));
            let is_sure =
                names_area || rule.invariant.details.paths.is_empty() && (self.scene)().deeds.touches.is_empty();
            hits.iter_mut().for_each(|hit| hit.certainty = hit.certainty.min(Certainty::sure_if(is_sure)));
        }
        hits
    }

    fn superiors(&self, rule: Rule<'e>) -> &[Superior<'e>] {
        if rule.invariant.locked {
            return &[];
        }
        self.superiors[rule.invariant.scope as usize].get_or_init(|| {
            let ranking = &self.rules.ranking;
            let above = ranking.above(rule.invariant).filter(|&position| ranking.has_say(position, rule.invariant));
            let applying = above.map(|position| self.rules.get(position)).filter(|higher| !self.is_elsewhere(*higher));
            let superior = |higher: Rule<'e>| {
                (self.approach)()
                    .superior(higher.invariant.id, higher.reading(), |path| higher.checker.area.covers(path))
            };
            applying.filter_map(superior).collect()
        })
    }

    /// Whether all of the subject is known to lie outside the rule's paths.
    fn is_elsewhere(&self, rule: Rule<'_>) -> bool {
        let area = &rule.checker.area;
        if area.is_everywhere() || matches!(self.subject, Subject::Prose(_)) {
            return false;
        }
        let deeds = (self.scene)().deeds;
        !area.may_be_reached(deeds)
            && deeds.touches.iter().all(|touch| area.holds(touch).is_none())
            && !deeds.runs.iter().any(|run| area.holds_run(&run.invocation))
    }

    fn is_in_area(&self, rule: Rule<'_>, evidence: &Evidence) -> bool {
        let area = &rule.checker.area;
        match (self.subject, &evidence.file, &evidence.span) {
            _ if area.is_everywhere() => true,
            (_, Some(file), _) => area.covers(file),
            (Subject::Command(..), _, Some(span)) => {
                let runs = (self.scene)().deeds.runs.iter().map(|run| &run.invocation);
                runs.filter(|run| run.span.contains(&span.start)).any(|run| area.holds_run(run))
            }
            _ => true,
        }
    }

    fn drop_own_file(&self, rule: Rule<'_>, hits: &mut Vec<Hit>) {
        let Subject::Change(change) = self.subject else { return };
        for file in change.files.iter().filter(|file| file.path.ends_with(".toml")) {
            let is_in_text = |hit: &Hit| hit.evidence.span.is_some() && hit.evidence.file.as_ref() == Some(&file.path);
            if hits.iter().any(is_in_text) && own_file::defines(file, rule.invariant) {
                hits.retain(|hit| !is_in_text(hit));
            }
        }
    }

    /// The verdict where nothing was found.
    fn unopposed(&self, rule: Rule<'_>, outcome: Outcome) -> Verdict {
        let unverified = |reason: &str| Verdict::new(rule.invariant, Status::Unverified, None, reason);
        let passed = |tier, reason: &str| Verdict::new(rule.invariant, Status::Passed, Some(tier), reason);
        match outcome.blind_spot {
            Some(what) if outcome.is_conclusive || !self.asks_reader(rule) => unverified(&what),
            None if outcome.is_conclusive => passed(Tier::Exact, "none of its exact checks matches"),
            _ if rule.checker.has_tables() => {
                unverified("its checks found nothing, but they do not see every violation")
            }
            _ => match (self.approach)().silence(rule.reading()) {
                reader::Silence::OnlyPermits if rule.checker.is_empty() => {
                    passed(Tier::Reader, "it only permits, so nothing can break it")
                }
                reader::Silence::NotThere => passed(Tier::Reader, "what it names is not there"),
                reader::Silence::Unreadable => unverified("it cannot be read offline; only a judge can decide it"),
                _ => unverified("nothing was found, but other words could break it"),
            },
        }
    }
}

/// Marks a permission or an order as overridden where a higher rule forbids just that, and is broken.
fn note_defeats(rules: &Rules, verdicts: &mut [Result<Verdict, InvariantError>]) {
    let is_violated =
        |verdict: &Result<Verdict, _>| verdict.as_ref().is_ok_and(|verdict| verdict.status == Status::Violated);
    let broken: Vec<_> = rules
        .iter()
        .zip(&*verdicts)
        .filter(|(_, verdict)| is_violated(verdict))
        .map(|(rule, _)| rule)
        .take(MAX_HITS)
        .collect();
    for (rule, verdict) in rules.iter().zip(verdicts).filter_map(|(rule, verdict)| Some((rule, verdict.as_mut().ok()?)))
    {
        // Only a rule with nothing else to enforce may go unjudged because of it.
        let defeats = |higher: &&Rule<'_>| {
            higher.invariant.may_override(rule.invariant)
                && rule.checker.is_empty()
                && rule.reading().only_chooses()
                && reader::conflict(higher.reading(), rule.reading())
        };
        if !verdict.objects()
            && verdict.status != Status::Overridden
            && let Some(winner) = broken.iter().find(defeats)
        {
            *verdict = Verdict::overridden(rule.invariant, winner.invariant, Tier::Precedence);
        }
    }
}
