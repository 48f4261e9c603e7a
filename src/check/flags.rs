//! The `--forbid-*` checks. Unlike a table's globs theirs ignore case, and their patterns also hold for plain text.

use regex::Regex;
use regex_syntax::hir::{Class, Hir, HirKind};

use super::area::Area;
use super::command::command_pattern;
use super::outcome::{BadValue, MAX_MATCHES, NOT_FULLY_CHECKED, Outcome};
use super::pattern::LazyRegex;
use super::scene::{File, Found, Scene, Side};
use crate::invariant::{Certainty, Checks};
use crate::paths::Glob;
use crate::repo::{ChangeKind, surplus};
use crate::shell::{CommandPattern, Invocation};
use crate::subject::{Extent, Subject};

#[derive(Debug, Default)]
pub(super) struct Flags {
    paths: Vec<(String, Glob)>,
    commands: Vec<(String, CommandPattern)>,
    patterns: Vec<Regex>,
}

impl Flags {
    pub(super) fn compile(checks: &Checks) -> Result<Self, BadValue> {
        let mut flags = Self::default();
        for path in &checks.forbid_paths {
            fast_glob::validate(path).map_err(|error| BadValue::new("glob", path, error))?;
            let glob = Glob::exact(path.trim());
            if glob.pattern().is_empty() || path.starts_with('!') {
                return Err(BadValue::new("glob", path, "it must name the paths to forbid, such as `src/auth/**`"));
            }
            flags.paths.push((path.clone(), glob));
        }
        for command in &checks.forbid_commands {
            flags.commands.push((command.clone(), command_pattern(command)?));
        }
        for pattern in &checks.forbid_patterns {
            let regex = LazyRegex::for_file(pattern).get()?.clone();
            if regex.is_match("") {
                let reason = "it matches the empty text, so it would block everything";
                return Err(BadValue::new("regular expression", pattern, reason));
            }
            flags.patterns.push(regex);
        }
        Ok(flags)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.paths.is_empty() && self.commands.is_empty() && self.patterns.is_empty()
    }

    pub(super) fn programs(&self) -> impl Iterator<Item = &str> {
        self.commands.iter().map(|(_, pattern)| pattern.program())
    }

    /// Whether one of them could see a violation in this kind of subject.
    pub(super) fn are_for(&self, subject: Subject<'_>) -> bool {
        match subject {
            Subject::Change(_) => !self.paths.is_empty() || !self.patterns.is_empty(),
            _ => !self.is_empty(),
        }
    }

    pub(super) fn apply(&self, area: &Area, scene: &Scene<'_>, outcome: &mut Outcome) {
        let files = || scene.files.iter().filter(|file| !file.touch.is_snippet() && area.holds(file.touch).is_some());
        for (text, glob) in &self.paths {
            for file in files() {
                let path = file.path().to_lowercase();
                if glob.covers(&path) || (file.touch.extent == Extent::Tree && glob.goes_with(&path)) {
                    let reason = format!("it changes a path that `{text}` forbids");
                    outcome.hit(file.touch.certainty, reason, scene.file_evidence(file));
                }
            }
        }
        for (text, pattern) in &self.commands {
            let runs = scene
                .deeds
                .runs
                .iter()
                .filter(|run| pattern.matches(&run.invocation) && area.holds_run(&run.invocation));
            for run in runs.take(MAX_MATCHES) {
                outcome.hit(run.certainty, format!("it runs `{text}`"), scene.quote(run.invocation.span.clone()));
            }
        }
        for regex in &self.patterns {
            search_source(regex, area, scene, outcome);
            // What a plan or a command does to a file without showing it, is no text of theirs.
            let shows_text = |file: &&File<'_>| file.touch.span.is_none() || !file.text(Side::After).pieces.is_empty();
            files().filter(shows_text).for_each(|file| search_file(regex, file, scene, outcome));
        }
        if scene.deeds.may_run_more() && !(self.commands.is_empty() && self.patterns.is_empty()) {
            outcome.cannot_see("it may run more than it spells out");
        } else if self.paths.iter().any(|(_, glob)| scene.deeds.may_touch_more_in(glob.folder())) {
            outcome.cannot_see("it may change files that it does not name");
        }
    }
}

fn reason(regex: &Regex) -> String {
    format!("it matches the forbidden pattern `{regex}`")
}

fn search_source(regex: &Regex, area: &Area, scene: &Scene<'_>, outcome: &mut Outcome) {
    let is_command = matches!(scene.subject, Subject::Command(..));
    let runs = scene.deeds.runs.iter().map(|run| &run.invocation);
    let is_exempt = |run: &&Invocation| is_command && (only_searches_for(run, regex) || !area.holds_run(run));
    let exempt: Vec<_> = runs.filter(is_exempt).take(MAX_MATCHES).collect();
    let is_proposed = |offset: usize| {
        !exempt.iter().any(|run| run.span.start < offset && offset < run.span.end)
            && !scene.deeds.carried.iter().any(|span| span.contains(&offset))
    };
    for found in regex.find_iter(scene.subject.source()).filter(|found| is_proposed(found.start())).take(MAX_MATCHES) {
        outcome.hit(Certainty::Sure, reason(regex), scene.quote(found.range()));
    }
}

/// Searching for a forbidden thing is how it gets removed.
fn only_searches_for(run: &Invocation, regex: &Regex) -> bool {
    let Some((sought, files)) = run.words.split_first() else { return false };
    let mut files = files.iter().chain(run.files.iter().map(|file| &file.path));
    matches!(&*run.program, "grep" | "rg" | "ag") && regex.is_match(sought) && !files.any(|file| regex.is_match(file))
}

fn search_file(regex: &Regex, file: &File<'_>, scene: &Scene<'_>, outcome: &mut Outcome) {
    if file.touch.file.kind == ChangeKind::Delete {
        return;
    }
    let (after, spans_lines) =
        (file.text(Side::After), regex_syntax::parse(regex.as_str()).is_ok_and(|hir| takes_line_end(&hir)));
    if let Some(why) = after.gap.as_ref().filter(|_| after.pieces.is_empty() || spans_lines) {
        outcome.cannot_see(format!("{} {NOT_FULLY_CHECKED}, because {why}", file.path()));
    }
    let new = matches(regex, file, Side::After, spans_lines);
    if new.is_empty() {
        return;
    }
    let lines = |side, found: &[Found]| found.iter().map(|found| file.matched_lines(side, found)).collect::<Vec<_>>();
    let old = matches(regex, file, Side::Before, spans_lines);
    for at in surplus(&lines(Side::Before, &old), &lines(Side::After, &new)).into_iter().take(MAX_MATCHES) {
        outcome.hit(Certainty::Sure, reason(regex), scene.evidence(file, Side::After, &new[at]));
    }
}

/// The matches within single lines, and those that need several. Line by line, `\s+$` finds no blank line.
fn matches(regex: &Regex, file: &File<'_>, side: Side, spans_lines: bool) -> Vec<Found> {
    let mut found = Vec::new();
    for (piece, part) in file.text(side).pieces.iter().enumerate() {
        let mut start = 0;
        for line in part.text.split_terminator('\n') {
            found
                .extend(regex.find_iter(line).map(|hit| Found { piece, span: start + hit.start()..start + hit.end() }));
            start += line.len() + 1;
        }
        let needs_several = |words: &str| words.contains('\n') && !words.lines().any(|line| regex.is_match(line));
        let long = spans_lines.then(|| regex.find_iter(&part.text)).into_iter().flatten();
        found.extend(
            long.filter(|hit| needs_several(hit.as_str().trim())).map(|hit| Found { piece, span: hit.range() }),
        );
    }
    found
}

fn takes_line_end(hir: &Hir) -> bool {
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.contains(&b'\n'),
        HirKind::Class(Class::Unicode(class)) => {
            class.iter().any(|range| (range.start()..=range.end()).contains(&'\n'))
        }
        HirKind::Class(Class::Bytes(class)) => class.iter().any(|range| (range.start()..=range.end()).contains(&b'\n')),
        kind => kind.subs().iter().any(takes_line_end),
    }
}
