//! Holds a draft's list of files to the tree, and to the rules that ask for more than it has. A file that a rule
//! forbids is for the gate to stop.

use std::path::Path;

use crate::evaluate::{InvariantEvaluator, announced};
use crate::finding::{Finding, Level};
use crate::invariant::{InvariantError, Report, Status, Verdict};
use crate::paths::{self, ChangeKind};
use crate::repo::Change;
use crate::subject::Subject;
use crate::survey::Survey;
use crate::testplan::{PlannedFile, planned_files};

const CHECK: &str = "files";
const NO_LIST: &str =
    "no files are named; add a \"Files\" heading over a list, with items such as \"modify `src/app.py`\"";

/// `report` has the gate's verdicts on the draft. With a `survey`, a list was asked for.
pub(super) fn findings(
    draft: &str,
    root: &Path,
    survey: Option<&Survey>,
    report: &Report,
) -> Result<Vec<Finding>, InvariantError> {
    let mut files = planned_files(draft).unwrap_or_default();
    if files.is_empty() {
        return Ok(Vec::from_iter(survey.map(|_| Finding::error(CHECK, NO_LIST).on_line(1))));
    }
    let mut findings = Vec::new();
    for file in &files {
        findings.extend(misfit(file, root, survey).map(|why| Finding::error(CHECK, why).on_line(file.line)));
    }
    for file in &mut files {
        file.kind.get_or_insert(if exists(root, &file.path) { ChangeKind::Modify } else { ChangeKind::Create });
    }
    findings.extend(omissions(&files, report)?);
    Ok(findings)
}

fn exists(root: &Path, path: &str) -> bool {
    root.join(path).symlink_metadata().is_ok()
}

/// Why an entry names nothing in the project, whatever the tree holds.
pub(crate) fn flaw(path: &str) -> Option<String> {
    if path.is_empty() || paths::is_absolute(path) || path.split('/').next() == Some("..") {
        return Some(format!("`{path}` is no path in the project; give it from the project's root"));
    }
    path.contains(['*', '<']).then(|| format!("`{path}` is a pattern; give each file its own name"))
}

fn misfit(file: &PlannedFile, root: &Path, survey: Option<&Survey>) -> Option<String> {
    let path = &file.path;
    let absent = |verb: &str| {
        let remedy = match survey.and_then(|survey| survey.namesake(path)) {
            Some(other) => format!("`{other}` does"),
            None => "name a file that does, or list this one as created".to_owned(),
        };
        format!("`{path}` does not exist, so it cannot be {verb}; {remedy}")
    };
    flaw(path).or_else(|| match (file.kind, exists(root, path)) {
        (Some(ChangeKind::Create), true) => {
            Some(format!("`{path}` exists already; list it as modified, or create the file under another name"))
        }
        (Some(ChangeKind::Delete), false) => Some(absent("deleted")),
        (Some(ChangeKind::Modify) | None, false) => Some(absent("modified")),
        (Some(ChangeKind::Modify) | None, true) if root.join(path).is_dir() => {
            Some(format!("`{path}` is a folder; name the files in it that change"))
        }
        _ => None,
    })
}

/// What the rules object to only once the list is taken as the whole change, such as a missing changeset.
fn omissions(files: &[PlannedFile], report: &Report) -> Result<Vec<Finding>, InvariantError> {
    let rules = InvariantEvaluator::new(report.verdicts.iter().map(|verdict| verdict.invariant.clone()).collect())?;
    let whole = rules.evaluate_subject(Subject::Change(&Change { is_whole: true, ..announced(files) }))?;
    let is_news = |verdict: &&Verdict| {
        let is_told = |known: &Verdict| [Status::Waived, verdict.status].contains(&known.status);
        verdict.objects()
            && !report.verdicts.iter().any(|known| known.invariant.id == verdict.invariant.id && is_told(known))
    };
    let finding = |verdict: &Verdict| {
        let (rule, path) = (&verdict.invariant, verdict.evidence.as_ref().and_then(|evidence| evidence.file.as_ref()));
        let file = files.iter().find(|file| Some(&file.path) == path).unwrap_or(&files[0]);
        let message = format!(
            "these files do not meet {} invariant {} (\"{}\"): {}; change the list so that they do",
            rule.scope, rule.id, rule.text, verdict.reason
        );
        Finding::new(if verdict.blocks() { Level::Error } else { Level::Warning }, CHECK, message).on_line(file.line)
    };
    Ok(whole.verdicts.iter().filter(is_news).map(finding).collect())
}
