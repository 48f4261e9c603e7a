//! An invocation as the texts that checks are held against.

use super::git;
use super::invocation::Invocation;
use super::tools::MESSAGES;
use crate::paths;

/// The message of a commit, a tag or a pull request.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Message {
    /// As much of it as the line shows.
    pub(crate) text: String,
    /// Whether nothing of it comes from a file, a variable or an editor.
    pub(crate) is_whole: bool,
}

impl Invocation {
    /// Its words as they are written, without quotes, the program's folder, and git's `-C` and `-c`. A here-document
    /// follows on a new line. `sudo` has only its own words, and a launcher such as `npx` also those that it runs.
    pub(crate) fn line(&self) -> String {
        let mut words: Vec<_> = self.spelled.iter().map(|word| Some(word.as_str())).collect();
        for at in git::global_positions(self) {
            words.iter_mut().skip(at).take(2).for_each(|word| *word = None);
        }
        if let Some(program) = words.first_mut() {
            *program = program.map(|path| paths::file_name(path).trim_end_matches(".exe"));
        }
        let line = words.into_iter().flatten().collect::<Vec<_>>().join(" ");
        match self.input.text().filter(|_| self.has_document && !self.wraps) {
            Some(document) => format!("{line}\n{}", document.trim_end_matches('\n')),
            None => line,
        }
    }

    /// The variables that the line gives it, and git's `-c` values, each as `NAME=value` and joined by a space.
    pub(crate) fn environment(&self) -> String {
        self.variables().chain(git::global_values(self, "-c")).collect::<Vec<_>>().join(" ")
    }

    /// None for a command that has no message.
    pub(crate) fn message(&self) -> Option<Message> {
        let (_, need) = MESSAGES.leading(&self.program, &self.words).next()?;
        let given = ["--title", "--subject", "--message", "--body", "--description"]
            .into_iter()
            .flat_map(|flag| self.values(flag));
        let from_file = self.message_file().map(|_| self.input.text());
        let mut parts: Vec<_> = given.map(Some).chain(from_file).collect();
        let is_borrowed = self.flags.iter().any(|flag| flag.name.starts_with("--fill") || flag.name == "--edit");
        if is_borrowed || (parts.is_empty() && need == "always") {
            parts.push(None);
        }
        let trailers: Vec<_> = self.values("--trailer").map(trailer).collect();
        let trailers = trailers.join("\n");
        parts.extend((!trailers.is_empty()).then_some(Some(&*trailers)));
        let is_whole = self.unknown.is_empty()
            && parts.iter().all(Option::is_some)
            && (from_file.is_none() || self.is_input_whole);
        let paragraphs: Vec<_> = parts.iter().flatten().map(|part| part.trim_end_matches('\n')).collect();
        (!parts.is_empty()).then(|| Message { text: paragraphs.join("\n\n"), is_whole })
    }

    pub(super) fn message_file(&self) -> Option<&str> {
        self.value("--file").or(self.value("--body-file")).filter(|_| MESSAGES.lists(&self.program, &self.words))
    }

    /// The branches that it acts on: those that it names, or else the one that is checked out. None if that is unknown.
    pub(crate) fn branches(&self) -> Option<&[String]> {
        self.branches.as_deref()
    }
}

/// Git takes `Key=value` for `Key: value`.
fn trailer(given: &str) -> String {
    match given.split_once('=').filter(|(key, _)| !key.contains(':')) {
        Some((key, value)) => format!("{key}: {value}"),
        None => given.to_owned(),
    }
}
