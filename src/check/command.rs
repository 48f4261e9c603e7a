//! A check on a command: all of its keys must hold for one simple command of the line.

use fast_glob::glob_match;

use super::area::{Area, Globs};
use super::outcome::{BadValue, MAX_MATCHES, Outcome};
use super::pattern::LazyRegex;
use super::scene::Scene;
use crate::invariant::{Certainty, Check, InvariantError};
use crate::shell::{Access, CommandPattern, Invocation};

#[derive(Debug)]
pub(super) struct CommandCheck {
    area: Area,
    command: Option<CommandPattern>,
    /// Each with the part of the command that it is held against, and whether it must match.
    regexes: Vec<(LazyRegex, Part, bool)>,
    message: Option<LazyRegex>,
    branches: Vec<String>,
    reads: Globs,
    certainty: Certainty,
    reason: String,
    /// The words of the rule, where the check has `runs`.
    rule_words: Vec<String>,
}

type Part = fn(&Invocation) -> String;

enum Answer {
    Holds,
    Fails,
    /// What cannot be seen, as a sentence.
    Unknown(&'static str),
}

impl Answer {
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Fails, _) | (_, Self::Fails) => Self::Fails,
            (Self::Holds, answer) | (answer, _) => answer,
        }
    }
}

impl CommandCheck {
    pub(super) fn new(check: &Check, rule_text: &str) -> Result<Self, InvariantError> {
        let regexes: [(_, Part, _); 4] = [
            (&check.runs, Invocation::line, true),
            (&check.unless, Invocation::line, false),
            (&check.env, Invocation::environment, true),
            (&check.unless_env, Invocation::environment, false),
        ];
        let regex = |(source, part, must): (&Option<String>, _, _)| {
            Some((LazyRegex::for_command(source.as_ref()?), part, must))
        };
        Ok(Self {
            area: Area::new(&check.paths, &check.except)?,
            command: check.command.as_deref().map(command_pattern).transpose()?,
            regexes: regexes.into_iter().filter_map(regex).collect(),
            message: check.message.as_deref().map(LazyRegex::for_file),
            branches: check.branch.clone(),
            reads: Globs::new(&check.reads)?,
            certainty: Certainty::sure_if(!check.doubtful),
            reason: reason(check),
            rule_words: check
                .runs
                .iter()
                .flat_map(|_| rule_text.split(|c: char| !c.is_alphanumeric()))
                .map(str::to_lowercase)
                .collect(),
        })
    }

    pub(super) fn program(&self) -> Option<&str> {
        self.command.as_ref().map(CommandPattern::program)
    }

    pub(super) fn apply(
        &self,
        rule_area: &Area,
        scene: &Scene<'_>,
        outcome: &mut Outcome,
    ) -> Result<(), InvariantError> {
        let is_here = |run: &Invocation| rule_area.holds_run(run) && self.area.holds_run(run);
        for run in scene.deeds.runs.iter().filter(|run| is_here(&run.invocation)) {
            match self.answer(&run.invocation)? {
                Answer::Holds if self.excuses_launcher(&run.invocation, scene)? => {}
                Answer::Holds if outcome.hits.len() < MAX_MATCHES || self.certainty == Certainty::Sure => {
                    let evidence = scene.quote(run.invocation.span.clone());
                    // Under "always use `uv run`", the `pytest` in `uv run pytest` is just what the rule asks for.
                    let is_as_asked =
                        run.invocation.launchers.iter().any(|launcher| self.rule_words.contains(launcher));
                    let certainty = run.certainty.min(self.certainty).min(Certainty::sure_if(!is_as_asked));
                    outcome.hit(certainty, self.reason.clone(), evidence);
                }
                Answer::Unknown(what) => outcome.cannot_see(what),
                _ => {}
            }
        }
        if scene.deeds.may_run_more() {
            outcome.cannot_see("it may run more than it spells out");
        }
        Ok(())
    }

    /// Whether `unless` matches a command such as `uv run pytest`, and so also lets off the one that it launches.
    fn excuses_launcher(&self, run: &Invocation, scene: &Scene<'_>) -> Result<bool, BadValue> {
        let outer = scene.deeds.runs.iter().map(|other| &other.invocation).filter(|_| !run.launchers.is_empty());
        for launcher in outer
            .filter(|other| run.launchers.contains(&other.program) && other.span == run.span)
            .take(run.launchers.len())
        {
            for (regex, part, _) in self.regexes.iter().filter(|(.., must)| !must) {
                if regex.is_match(&part(launcher))? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn answer(&self, run: &Invocation) -> Result<Answer, BadValue> {
        if self.command.as_ref().is_some_and(|pattern| !pattern.matches(run)) {
            return Ok(Answer::Fails);
        }
        for (regex, part, must) in &self.regexes {
            if regex.is_match(&part(run))? != *must {
                return Ok(Answer::Fails);
            }
        }
        Ok(self.message_answer(run)?.and(self.branch_answer(run)).and(self.reads_answer(run)))
    }

    fn reads_answer(&self, run: &Invocation) -> Answer {
        let mut read = run.files.iter().filter(|file| file.access == Access::Read).map(|file| &file.path);
        let is_recursive =
            matches!(&*run.program, "rg" | "ag") || ["-r", "--recursive"].iter().any(|flag| run.has(flag));
        if self.reads.is_empty() || read.clone().any(|path| self.reads.are_named_by(path)) {
            Answer::Holds
        } else if (is_recursive && !run.files.iter().any(|file| file.access == Access::Delete))
            || read.any(|path| path.contains(['*', '?', '[', '$', '`']))
        {
            Answer::Unknown("it may read files that it does not name")
        } else {
            Answer::Fails
        }
    }

    fn message_answer(&self, run: &Invocation) -> Result<Answer, BadValue> {
        let Some(regex) = &self.message else { return Ok(Answer::Holds) };
        Ok(match run.message() {
            Some(message) if regex.is_match(&message.text)? => Answer::Holds,
            Some(message) if !message.is_whole => Answer::Unknown("its message is not written out"),
            _ => Answer::Fails,
        })
    }

    fn branch_answer(&self, run: &Invocation) -> Answer {
        let is_named = |branch: &String| self.branches.iter().any(|glob| glob_match(glob, branch));
        match run.branches() {
            _ if self.branches.is_empty() => Answer::Holds,
            Some(branches) if branches.iter().any(is_named) => Answer::Holds,
            Some(_) => Answer::Fails,
            None => Answer::Unknown("the branch that it acts on is not known"),
        }
    }
}

pub(super) fn command_pattern(text: &str) -> Result<CommandPattern, BadValue> {
    CommandPattern::parse(text).map_err(|reason| BadValue::new("command", text, reason))
}

fn reason(check: &Check) -> String {
    let regex = |source: &str| LazyRegex::for_command(source);
    let parts = [
        check.command.as_ref().map(|command| format!("it runs `{command}`")),
        check.runs.as_deref().map(|source| format!("the command matches {}", regex(source))),
        check.env.as_deref().map(|source| format!("its variables match {}", regex(source))),
        check.message.as_deref().map(|source| format!("its message matches {}", regex(source))),
        (!check.branch.is_empty()).then(|| format!("it acts on the branch `{}`", check.branch.join("` or `"))),
        (!check.reads.is_empty()).then(|| format!("it reads `{}`", check.reads.join("` or `"))),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", and ")
}
