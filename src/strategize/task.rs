//! What a run is given, and what comes of it.

use std::num::NonZeroUsize;
use std::path::Path;

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};

use crate::finding::Finding;
use crate::gate::GateError;
use crate::id::Id;
use crate::invariant::Report;
use crate::llm::Model;
use crate::store::StoredAttempt;
use crate::survey::Survey;

const MAX_ATTEMPTS: NonZeroUsize = NonZeroUsize::MIN.saturating_add(2);

pub(crate) struct Task<'a> {
    pub(crate) plan: Id,
    pub(crate) goal: &'a str,
    /// The first attempt, where somebody has written it already.
    pub(crate) draft: Option<&'a str>,
    /// Without one there is only the given draft, and nothing corrects or reviews it.
    pub(crate) planner: Option<&'a Model>,
    /// The top of the tree that a draft's files are held to.
    pub(crate) root: &'a Path,
    /// The commit that is checked out there.
    pub(crate) head: Option<String>,
    /// What the planner is shown of that tree. With it, a draft must name its files.
    pub(crate) survey: Option<&'a Survey>,
    pub(crate) repair: bool,
    pub(crate) review: bool,
}

impl<'a> Task<'a> {
    pub(super) fn reviewer(&self) -> Option<&'a Model> {
        self.planner.filter(|planner| self.review && !planner.is_embedded())
    }

    pub(super) fn max_attempts(&self) -> NonZeroUsize {
        if self.planner.is_some() { MAX_ATTEMPTS } else { NonZeroUsize::MIN }
    }
}

#[derive(Debug)]
pub(crate) struct Strategy {
    pub(crate) text: String,
    pub(crate) needs_person: bool,
    /// What is still wrong with it, and any warnings.
    pub(crate) findings: Vec<Finding>,
    pub(crate) report: Report,
    pub(crate) reviewed: bool,
}

/// How a run ended. Its attempts are there however it ended.
pub(crate) struct Conclusion {
    pub(crate) attempts: Vec<StoredAttempt>,
    pub(crate) result: Result<Strategy, GateError>,
}

/// The words of a draft's first heading, if that is of the top level.
pub(crate) fn title(draft: &str) -> Option<String> {
    let events = Parser::new(&draft[crate::text::front_matter_end(draft)..]);
    let mut events = events.skip_while(|event| !matches!(event, Event::Start(Tag::Heading { .. })));
    events.next().filter(|event| matches!(event, Event::Start(Tag::Heading { level: HeadingLevel::H1, .. })))?;
    let words = |event| match event {
        Event::Text(text) => text.into_string(),
        Event::Code(code) => format!("`{code}`"),
        Event::SoftBreak => " ".to_owned(),
        _ => String::new(),
    };
    let title: String =
        events.take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_)))).map(words).collect();
    Some(title).filter(|title| !title.trim().is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_is_the_first_heading_and_no_section_or_comment() {
        for (draft, expected) in [
            ("---\nstatus: new\n---\n# Add **a** `--dry-run` flag\n# Later", Some("Add a `--dry-run` flag")),
            ("```sh\n# a comment\n```\nGreet\nvisitors\n=====", Some("Greet visitors")),
            ("## Requirements\n# Later", None),
            ("#\n", None),
        ] {
            assert_eq!(title(draft).as_deref(), expected);
        }
    }
}
