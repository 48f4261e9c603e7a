//! A command in the forms that a check's regular expressions are held against.

use super::invocation::Invocation;

/// The message of a commit, a tag or a pull request.
pub(crate) struct Message {
    pub(crate) text: String,
    /// False where some of it comes from a file or a variable.
    pub(crate) is_whole: bool,
}

impl Invocation {
    /// Its words as written, without quotes, joined by one space.
    pub(crate) fn line(&self) -> String {
        self.spelled.join(" ")
    }

    pub(crate) fn environment(&self) -> String {
        let settings = self.flags.iter().filter(|flag| self.program == "git" && flag.name == "-c");
        let pairs = self.assignments.iter().chain(settings.filter_map(|flag| flag.value.as_ref()));
        pairs.cloned().collect::<Vec<_>>().join(" ")
    }

    pub(crate) fn message(&self) -> Option<Message> {
        let parts: Vec<_> =
            self.flags.iter().filter(|flag| flag.is_text).filter_map(|flag| flag.value.clone()).collect();
        (!parts.is_empty()).then(|| Message { text: parts.join("\n\n"), is_whole: true })
    }

    /// The branches that it acts on; none where that is not known.
    pub(crate) fn branches(&self) -> Option<Vec<String>> {
        Some(self.words.iter().skip(2).chain(&self.setting).cloned().collect())
    }
}
