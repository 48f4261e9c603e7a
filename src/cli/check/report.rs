//! The result of `check`, in each format.

use crate::cli::Result;
use crate::cli::output::reports::{Case, ReportFormat};
use crate::cli::output::{self, verdicts};
use crate::finding::Finding;
use crate::invariant::{Report, Status, Verdict};
use crate::text::excerpt;

pub(super) struct Checked<'a> {
    /// "approach", "command" or "diff".
    pub(super) name: &'a str,
    pub(super) text: &'a str,
    /// The file that the text came from, as it was named and from the repository's root.
    pub(super) file: Option<(String, String)>,
    pub(super) report: &'a Report,
    /// Why the gate could not tell, where it could not.
    pub(super) doubt: Option<&'a str>,
}

impl Checked<'_> {
    pub(super) fn print(&self, format: ReportFormat) -> Result<()> {
        let report = self.report;
        match format {
            ReportFormat::Json => output::json(&verdicts::to_json(report, self.doubt)),
            ReportFormat::Text => {
                let summary = if self.doubt.is_some() { undecided(report) } else { verdicts::summary(report) };
                let name = self.file.as_ref().map_or(self.name, |(named, _)| named);
                output::print(&(verdicts::objections(name, self.text, report) + &summary))?;
                let ways = verdicts::ways_forward_for(self.name, report, false);
                ways.iter().filter(|_| report.is_blocked()).for_each(|way| output::help(way));
                Ok(())
            }
            format => output::print(&format.render("invariants", self.name, &self.cases(), &report.verdicts)?),
        }
    }

    fn cases(&self) -> Vec<Case> {
        let whole = |name: &str, findings, skipped| Case { name: name.to_owned(), findings, skipped };
        let failed = self.doubt.map(|why| whole("evaluation", vec![(None, Finding::error("evaluation", why))], None));
        let nothing =
            || whole("invariants", Vec::new(), Some("no invariants apply here, so nothing was checked".to_owned()));
        let file = self.file.as_ref().map(|(_, from_root)| from_root.as_str());
        let case = |verdict: &Verdict| Case {
            name: format!("{} invariant {}: {}", verdict.invariant.scope, verdict.invariant.id, verdict.invariant.text),
            findings: verdict
                .findings()
                .into_iter()
                .map(|(own, finding)| (own.or(file).map(str::to_owned), finding))
                .collect(),
            skipped: (!matches!(verdict.status, Status::Passed | Status::Violated))
                .then(|| format!("{}: {}", verdict.status.name(), verdict.reason)),
        };
        let verdicts = &self.report.verdicts;
        verdicts.iter().map(case).chain(verdicts.is_empty().then(nothing)).chain(failed).collect()
    }
}

fn undecided(report: &Report) -> String {
    let row = |Verdict { invariant: rule, status, reason, .. }: &Verdict| {
        vec![
            status.name().to_owned(),
            format!("{} {}", rule.scope, rule.id),
            format!("{} ({})", excerpt(&rule.text, 200), excerpt(reason, 200)),
        ]
    };
    output::table(0, &report.verdicts.iter().filter(|verdict| verdict.status.is_open()).map(row).collect::<Vec<_>>())
}
