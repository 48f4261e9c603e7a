//! Has the judge rule on a batch of questions: from the cache where it can, and in smaller parts where it must.

use super::asking::Asker;
use super::cache::RulingCache;
use super::error::{Doubt, GateError};
use super::policy::Judge;
use crate::check::Area;
use crate::invariant::{Report, Verdict};
use crate::judge::{JudgeCase, PartRulings, Question};
use crate::store::{Store, StoreError};
use crate::subject::Subject;

/// Parts smaller than this show too little to judge by, and save little beside the instructions and the rules.
const MIN_BUDGET: usize = 2000;

/// What came of asking about a case.
#[derive(Default)]
struct Round {
    answers: Vec<PartRulings>,
    /// How many parts took no request.
    cached: usize,
    /// The first failure, with how many bytes of the subject its request had.
    failure: Option<(Doubt, usize)>,
}

/// Puts the judge's verdicts into the report. Where it failed, only the violations that it did find are new.
/// `before_asking` is called unless the cache has it all.
pub(super) fn decide(
    judge: &Judge,
    store: &mut Store,
    questions: &[Question],
    subject: Subject<'_>,
    report: &mut Report,
    before_asking: &mut dyn FnMut(),
) -> Result<Option<Doubt>, GateError> {
    let (asker, mut cache) = (Asker::new(&judge.model), RulingCache { store, model: &judge.model });
    let area = |Verdict { invariant, .. }: &Verdict| Area::new(&invariant.details.paths, &invariant.details.except);
    let areas = report.verdicts.iter().map(area).collect::<Result<Vec<_>, _>>()?;
    let covers = |position: usize, path: &str| areas[position].covers(path);
    let mut budget = judge.budget;
    loop {
        let case = JudgeCase::new(report, questions, subject, &covers, budget);
        let Round { answers, cached, failure } = round(&case, &asker, &mut cache, before_asking)?;
        if let Some((Doubt::Call(error), size)) = &failure
            && error.is_too_long()
            && matches!(subject, Subject::Change(_))
            && budget.min(*size) / 2 >= MIN_BUDGET
        {
            budget = budget.min(*size) / 2;
            tracing::debug!(budget, "asking again in smaller parts: {error}");
            continue;
        }
        asker.report(case.parts().len(), cached);
        for (position, verdict) in case.verdicts(&answers) {
            report.verdicts[position] = verdict;
        }
        return Ok(failure.map(|(doubt, _)| doubt));
    }
}

fn round(
    case: &JudgeCase<'_>,
    asker: &Asker<'_>,
    cache: &mut RulingCache<'_>,
    before_asking: &mut dyn FnMut(),
) -> Result<Round, StoreError> {
    let mut round = Round { answers: cache.passed_parts(case)?, ..Round::default() };
    let passed: Vec<_> = round.answers.iter().flat_map(|answer| answer.parts.clone()).collect();
    let (mut groups, mut requests) = (Vec::new(), Vec::new());
    for parts in case.pack(case.parts().filter(|part| passed.binary_search(part).is_err())) {
        let request = case.request(&parts);
        match cache.rulings(&request)? {
            Some(rulings) => round.answers.push(PartRulings { parts, rulings }),
            None => {
                groups.push(parts);
                requests.push(request);
            }
        }
    }
    round.cached = round.answers.iter().map(|answer| answer.parts.len()).sum();
    if !requests.is_empty() {
        before_asking();
    }
    asker.ask_all(&requests, |position, outcome| match outcome {
        Ok((reply, rulings)) => {
            let answer = PartRulings { parts: groups[position].clone(), rulings };
            cache.keep(case, &answer, reply);
            round.answers.push(answer);
        }
        Err(doubt) => drop(round.failure.get_or_insert((doubt, requests[position].size()))),
    });
    Ok(round)
}
