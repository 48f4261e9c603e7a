//! The rules as an agent is told them, before it breaks one.

use rustc_hash::FxHashSet;

use crate::check::Area;
use crate::invariant::precedence::Ranking;
use crate::invariant::{Invariant, Severity};
use crate::text::{count, excerpt, fingerprint};

/// Claude Code and Codex pass on 10,000 bytes of a hook's context.
pub(crate) const MAX_CONTEXT_BYTES: usize = 9_500;
const MAX_RULE_CHARS: usize = 400;
/// Room for the first and the last line.
const FRAME_BYTES: usize = 300;

pub(crate) struct Briefing {
    pub(crate) text: String,
    /// Of the rules in it, and of those that it only counts.
    pub(crate) fingerprints: Vec<String>,
}

impl Briefing {
    /// The rules that are not `told` yet, and hold everywhere or for one of `paths`. At most `room` bytes.
    pub(crate) fn of(rules: Vec<Invariant>, told: &FxHashSet<String>, paths: &[String], room: usize) -> Option<Self> {
        let ranking = Ranking::new(rules);
        let is_due = |rule: &&Invariant| {
            let own = &rule.details;
            let is_touched =
                || Area::new(&own.paths, &own.except).is_ok_and(|area| paths.iter().any(|path| area.covers(path)));
            ranking.overrider(rule).is_none() && (own.paths.is_empty() || is_touched())
        };
        let mut due: Vec<_> = ranking.invariants.iter().filter(is_due).collect();
        // Where not all fit, those come first that a person wrote or gave checks, and that stop the agent.
        let is_imported = |rule: &Invariant| rule.details.source.is_some() && rule.details.checks.is_empty();
        due.sort_by_key(|rule| (rule.scope, is_imported(rule), rule.severity == Severity::Warn));
        let mut lines: Vec<_> = due.into_iter().map(line).map(|line| (fingerprint(&line), line)).collect();
        lines.retain(|(own, _)| !told.contains(own));
        let mut left = room.checked_sub(FRAME_BYTES).filter(|_| !lines.is_empty())?;
        let fits = |line: &&str| left.checked_sub(line.len()).map(|rest| left = rest).is_some();
        let shown: Vec<_> = lines.iter().map(|(_, line)| &**line).filter(fits).collect();
        let title = if told.is_empty() { "the user has set these rules" } else { "these rules also hold" };
        let mut text =
            format!("agents: {title}, and your commands and changes are checked against them.\n{}", shown.concat());
        if shown.len() < lines.len() {
            text += &format!("`agents invariant list` shows {}.", count(lines.len() - shown.len(), "more rule"));
        }
        Some(Self { text: text.trim_end().to_owned(), fingerprints: lines.into_iter().map(|(own, _)| own).collect() })
    }
}

fn line(rule: &Invariant) -> String {
    let globs =
        |word, globs: &[String]| (!globs.is_empty()).then(|| format!("{word} {}", excerpt(&globs.join(", "), 200)));
    let severity = match rule.severity {
        Severity::Block => None,
        Severity::Ask => Some("needs the user's consent".to_owned()),
        Severity::Warn => Some("only warns".to_owned()),
    };
    let marks: Vec<_> = [globs("in", &rule.details.paths), globs("except", &rule.details.except), severity]
        .into_iter()
        .flatten()
        .collect();
    let marks = if marks.is_empty() { String::new() } else { format!(" ({})", marks.join("; ")) };
    format!("- {}{marks}\n", excerpt(&rule.text, MAX_RULE_CHARS))
}
