//! Findings in the formats that CI systems read. A user's text stays text in each.

mod case;
mod github;
mod junit;
mod sarif;

pub(in crate::cli) use case::Case;

use crate::cli::{Failure, Result};
use crate::invariant::Verdict;
use crate::text::printable;

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub(in crate::cli) enum ReportFormat {
    #[default]
    Text,
    Json,
    Sarif,
    Junit,
    Github,
}

impl ReportFormat {
    /// The report, for the three formats that are one. `subject` names what a finding without a file is in, and
    /// `verdicts` are those that the findings come from, if they do.
    pub(in crate::cli) fn render(
        self,
        suite: &str,
        subject: &str,
        cases: &[Case],
        verdicts: &[Verdict],
    ) -> Result<String> {
        Ok(match self {
            Self::Text | Self::Json => String::new(),
            Self::Sarif => printable(&format!("{:#}", sarif::log(subject, cases, verdicts))),
            Self::Junit => junit::report(suite, cases).to_string().map_err(Failure::failed)?,
            Self::Github => github::annotations(cases),
        })
    }
}
