//! The workflow commands of GitHub Actions.

use super::case::{Case, level};
use crate::finding::{Finding, Region};
use crate::text::{excerpt, printable};

/// The notice names this many of the undecided, and counts the rest.
const MAX_NAMED: usize = 5;

fn data(text: &str) -> String {
    printable(text).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

pub(super) fn annotations(cases: &[Case]) -> String {
    let mut text: String = cases.iter().flat_map(|case| &case.findings).map(annotation).collect();
    // One notice for all of them: a step may show only ten.
    let skipped: Vec<_> = cases.iter().filter_map(Case::skip_notice).collect();
    let mut lines: Vec<_> = skipped.iter().take(MAX_NAMED).map(|notice| excerpt(notice, 160)).collect();
    lines.extend((skipped.len() > MAX_NAMED).then(|| format!("and {} more", skipped.len() - MAX_NAMED)));
    text.extend((!lines.is_empty()).then(|| format!("::notice title=not decided::{}\n", data(&lines.join("\n")))));
    text
}

fn annotation((file, finding): &(Option<String>, Finding)) -> String {
    let span = match (finding.line, finding.region) {
        // GitHub takes columns only within one line, and counts the last one in.
        (Some(line), Some(Region { column, end_line, end_column })) if end_line == line => {
            format!("line={line},col={column},endColumn={},", column.max(end_column - 1))
        }
        (Some(line), Some(Region { end_line, .. })) => format!("line={line},endLine={end_line},"),
        (Some(line), None) => format!("line={line},"),
        (None, _) => String::new(),
    };
    let place = file.as_ref().map(|file| format!("file={},{span}", property(file))).unwrap_or_default();
    format!("::{} {place}title={}::{}\n", level(finding), property(&finding.check_name), data(&finding.message))
}
