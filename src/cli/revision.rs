//! The rules file as `init` and `sync` would have it: worked out in memory, and written once.

use std::path::Path;

use serde_json::{Value, json};

use super::compile::note_thin_history;
use super::context::Context;
use super::output::{self, BOLD, DIM, GREEN, RED, YELLOW, paint};
use super::{Failure, Result};
use crate::evaluate::{RULES_FILE, explain};
use crate::id::Id;
use crate::invariant::{Invariant, NewInvariant, Owner, Severity};
use crate::onboard::{Sources, Update, UpdateKind, Updates, read_sources};
use crate::replay::noise::{Noise, Noisy, noisy, ordinary_history};
use crate::repo::{self, Git};
use crate::rulefile::Draft;
use crate::store::Action;
use crate::text::{count, excerpt, printable};

pub(super) struct Revision {
    pub(super) draft: Draft,
    pub(super) sources: Sources,
    /// The file's text at the start, if there was one.
    original: Option<String>,
    /// Its rules then.
    before: Vec<Invariant>,
}

impl Revision {
    pub(super) fn open(context: &mut Context) -> Result<Self> {
        if !context.copy.is_repository {
            return Err(Failure::failed("this folder is in no git repository")
                .hint("`git init` makes one; without git, `agents invariant import FILE` stores a file's rules"));
        }
        let file = context.shared_file()?;
        let original = file.as_ref().map(|file| file.text.clone());
        let draft = Draft::of(file, context.store.invariants().owned_by(Owner::Global)?)?;
        let sources = read_sources(Path::new(&context.copy.root), &draft.file.seen)?;
        sources.warnings.iter().for_each(|warning| output::note(warning));
        Ok(Self { before: draft.invariants(), draft, sources, original })
    }

    pub(super) fn has_file(&self) -> bool {
        self.original.is_some()
    }

    pub(super) fn is_changed(&self) -> bool {
        self.original.as_deref() != Some(self.draft.text())
    }

    pub(super) fn follow_sources(&mut self) -> Result<Updates> {
        let updates = Updates::of(&self.draft, &self.sources);
        updates.apply(&mut self.draft)?;
        Ok(updates)
    }

    /// Lets a rule only warn if it has gained words, paths or checks that would stand in the way of ordinary work.
    pub(super) fn lower_noisy(&mut self, context: &Context, commits: u32) -> Result<Noisy> {
        let is_as_before = |rule: &Invariant| {
            let meaning =
                |rule: &Invariant| (rule.text.clone(), rule.details.paths.clone(), rule.details.checks.clone());
            self.before.iter().any(|old| old.id == rule.id && meaning(old) == meaning(rule))
        };
        let mut rules = self.draft.invariants();
        rules.retain(|rule| rule.severity != Severity::Warn && !rule.locked && !is_as_before(rule));
        if rules.is_empty() {
            return Ok(Noisy::default());
        }
        rules.retain(|rule| explain(rule).is_checked_offline);
        let history = ordinary_history(&Git::at(&context.copy.root), commits as usize)?;
        if commits > 0 {
            note_thin_history(&context.copy, history.commits.len(), history.is_cut_short);
        }
        let branch = repo::current_branch(&context.copy.root)?.unwrap_or_else(|| "main".to_owned());
        let noisy = noisy(history, &rules, &branch).map_err(Failure::failed)?;
        let lowered = rules.iter().filter(|rule| noisy.rules.iter().any(|(id, _)| *id == rule.id));
        let changes: Vec<_> =
            lowered.map(|rule| (rule, NewInvariant { severity: Severity::Warn, ..rule.definition() })).collect();
        self.draft.change(&changes)?;
        Ok(noisy)
    }

    /// Logs what becomes of each rule.
    pub(super) fn write(self, context: &mut Context, reason: &str) -> Result<()> {
        let Self { draft: revised, original, before, .. } = self;
        let root = context.copy.root.clone();
        context.change_file(|store, draft, project| {
            if repo::Tree::working_copy(&root).read(RULES_FILE)? != original {
                return Err(Failure::failed(format!("{RULES_FILE} changed meanwhile, so it was not written"))
                    .hint("run this again"));
            }
            let of_project = |rule: &Invariant| Invariant { source_id: Some(project), ..rule.clone() };
            let after = revised.invariants();
            for old in before.iter().filter(|old| after.iter().all(|new| new.id != old.id)) {
                store.log_invariant(Action::Removed, &of_project(old), Some(reason), None)?;
            }
            for new in &after {
                match before.iter().find(|old| old.id == new.id) {
                    Some(old) if old == new => {}
                    Some(old) => store.log_change(old, &of_project(new), Some(reason))?,
                    None => store.log_invariant(Action::Added, &of_project(new), Some(reason), None)?,
                }
            }
            *draft = revised;
            Ok(())
        })
    }
}

/// Under the name of each source.
pub(super) fn updates_text<'a>(updates: impl IntoIterator<Item = &'a Update>) -> String {
    let rows = |update: &&Update| {
        let (style, label) = match update.kind {
            UpdateKind::Added => (GREEN, "new"),
            UpdateKind::Reworded => (YELLOW, "reworded"),
            UpdateKind::Moved => (YELLOW, "moved"),
            UpdateKind::Removed => (RED, "removed"),
            UpdateKind::Kept => (YELLOW, "kept"),
        };
        let line = update.line.map(|line| format!("line {line}")).unwrap_or_default();
        let remark =
            update.remark.iter().map(|remark| vec![String::new(), String::new(), paint(DIM, &excerpt(remark, 200))]);
        [vec![paint(DIM, &line), paint(style, label), excerpt(&update.rule.text, 200)]]
            .into_iter()
            .chain(remark)
            .collect::<Vec<_>>()
    };
    let section = |group: &[&Update]| {
        let source = paint(BOLD, group[0].rule.details.source.as_deref().unwrap_or_default());
        format!("{source}\n{}\n", output::table(2, &group.iter().flat_map(rows).collect::<Vec<_>>()))
    };
    Vec::from_iter(updates).chunk_by(|a, b| a.rule.details.source == b.rule.details.source).map(section).collect()
}

pub(super) fn updates_json(updates: &Updates) -> Value {
    let json = |Update { kind, line, rule, remark, .. }: &Update| json!({"effect": kind, "id": rule.id, "source": rule.details.source, "line": line, "text": rule.text, "remark": remark});
    updates.all.iter().map(json).collect()
}

pub(super) fn noise_text(noisy: &Noisy) -> String {
    let row = |(id, noise): &(Id, Noise)| {
        let why = match noise {
            Noise::BlockedCommits(own) => {
                format!("would have blocked {own} of the last {}", count(noisy.commits, "commit"))
            }
            Noise::BlockedCommand(command) => format!("would block `{command}`"),
        };
        vec![printable(&id.to_string()), why]
    };
    let rows: Vec<_> = noisy.rules.iter().map(row).collect();
    if rows.is_empty() {
        String::new()
    } else {
        format!("{}\n{}\n", paint(YELLOW, "These only warn"), output::table(2, &rows))
    }
}

pub(super) fn noise_json(noisy: &Noisy) -> Value {
    noisy.rules.iter().map(|(id, noise)| json!({"id": id, "why": noise})).collect()
}
