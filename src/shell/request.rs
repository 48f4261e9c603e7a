//! A command to look for, as a user writes it in a rule.

use super::folder::Folder;
use super::pattern::CommandPattern;
use super::script::Script;

impl CommandPattern {
    /// Reads a command as a user writes it. In a pipeline, the last stage is what is looked for.
    pub(crate) fn parse(text: &str) -> Result<Self, &'static str> {
        // `<branch>` and `...` stand for anything, and to a shell the first would be a redirection.
        let is_blank = |word: &&str| matches!(*word, "..." | "…") || (word.starts_with('<') && word.ends_with('>'));
        let line = text.split_whitespace().filter(|word| !is_blank(word)).collect::<Vec<_>>().join(" ");
        shlex::split(&line).ok_or("a quotation mark is not closed")?;
        let mut invocations = Script::parse(&line, &Folder::default()).invocations;
        let wanted = invocations.pop().filter(|run| !run.program.is_empty()).ok_or("it names no program")?;
        if invocations.iter().any(|other| other.span != wanted.span && !wanted.fed_by.contains(&other.program)) {
            return Err("it is several commands; give each its own flag");
        }
        let wrappers = invocations
            .into_iter()
            .filter(|outer| outer.span == wanted.span && matches!(&*outer.program, "sudo" | "doas" | "npx"));
        let has_gap = text.split_whitespace().nth(1).is_some_and(|word| is_blank(&word));
        let absent = Vec::from_iter(wanted.restores_by_checkout().then_some("--staged"));
        Ok(Self { wrappers: wrappers.map(|outer| outer.program).collect(), wanted, absent, has_gap })
    }
}
