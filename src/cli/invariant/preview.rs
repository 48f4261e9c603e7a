//! What an import would do or has done, for people and for scripts.

use serde_json::{Value, json};

use crate::cli::output::{self, BOLD, CYAN, DIM, GREEN, RED, YELLOW, paint};
use crate::evaluate::explain;
use crate::invariant::{Invariant, Severity};
use crate::rulefile::{Change, Effect, Import, Input, LeftOut};
use crate::text::{count, excerpt, printable};

/// Each effect with its word as an order and as a fact.
const EFFECTS: [(Effect, &str, &str); 5] = [
    (Effect::Added, "add", "added"),
    (Effect::Changed, "change", "changed"),
    (Effect::Removed, "remove", "removed"),
    (Effect::Kept, "keep", "kept"),
    (Effect::Unchanged, "have", "unchanged"),
];

pub(super) struct Preview<'a> {
    /// The file's.
    pub(super) name: &'a str,
    /// Where its rules go.
    pub(super) destination: String,
    pub(super) dry_run: bool,
    pub(super) left_out: &'a [LeftOut],
}

impl Preview<'_> {
    pub(super) fn json(&self, import: &Import) -> Value {
        let mut value = json!({"file": self.name, "dry_run": self.dry_run});
        for (effect, _, word) in EFFECTS {
            value[word] = json!(import.count(effect));
        }
        value["rules"] = import.changes.iter().map(change_json).collect();
        value["left_out"] = json!(self.left_out);
        value["created"] = json!(import.created);
        value
    }

    /// Each rule that something happens to, or that has a warning.
    pub(super) fn lines(&self, import: &Import) -> String {
        let is_news = |change: &&Change| change.effect != Effect::Unchanged || !change.warnings.is_empty();
        let shown: Vec<_> = import.changes.iter().filter(is_news).collect();
        let mut text = String::new();
        for group in shown.chunk_by(|a, b| a.owner == b.owner) {
            let rows: Vec<_> = group.iter().flat_map(|change| self.rows(change, import.writes)).collect();
            let title = group[0].owner.as_deref().unwrap_or("Rules");
            text += &format!("{}\n{}\n", paint(BOLD, title), output::table(2, &rows));
        }
        if !import.created.is_empty() {
            let rows: Vec<_> = import.created.iter().map(|what| vec![printable(what)]).collect();
            text += &format!("{}\n{}\n", paint(BOLD, "New in this database"), output::table(2, &rows));
        }
        if self.left_out.is_empty() { text } else { text + &left_out(self.name, self.left_out) + "\n" }
    }

    fn rows(&self, change: &Change, is_done: bool) -> Vec<Vec<String>> {
        let Change { effect, invariant, before, origin, warnings, .. } = change;
        let style = match effect {
            Effect::Added => GREEN,
            Effect::Removed => RED,
            Effect::Changed | Effect::Kept => YELLOW,
            Effect::Unchanged => DIM,
        };
        let words = EFFECTS.iter().filter(|(each, ..)| each == effect);
        let mut label: String = words.map(|&(_, order, fact)| if is_done { fact } else { order }).collect();
        label.extend(invariant.id.is_stored().then(|| format!(" {}", invariant.id)));
        let at = origin.as_ref().map(|(file, line)| lines_of(self.name, file, *line, *line)).unwrap_or_default();
        let mut rows = vec![vec![paint(DIM, &at), paint(style, &label), printable(&invariant.text)]];
        let mut detail =
            |style, label, text: &str| rows.push(vec![String::new(), paint(style, label), printable(text)]);
        if *effect == Effect::Added {
            detail(DIM, "read as", &super::show::read_as(&explain(invariant)));
        }
        if let Some(before) = before {
            let [was, now] = difference(before, invariant);
            detail(DIM, "was", &was);
            detail(DIM, "now", &now);
        } else if let Some(options) = invariant.options().filter(|_| *effect == Effect::Added) {
            detail(DIM, "with", &options);
        }
        warnings.iter().for_each(|warning| detail(YELLOW, "warning", warning));
        rows
    }

    pub(super) fn question(&self, import: &Import) -> String {
        format!("Import {} into {} ({})?", self.name, self.destination, tally(import))
    }

    pub(super) fn summary(&self, import: &Import) -> String {
        let (style, verb) = match () {
            () if import.writes => (GREEN, "Imported"),
            () if import.has_work() => (YELLOW, "Would import"),
            () => (GREEN, "Nothing to import from"),
        };
        let rest = format!("{} into {}: {}", self.name, self.destination, tally(import));
        let summary = format!("{} {}\n", paint(style, verb), printable(&rest));
        if import.input != Input::RuleFile && import.has_work() { summary + &guidance(import) } else { summary }
    }
}

/// What the guessed rules can do, and how to correct a guess.
fn guidance(import: &Import) -> String {
    let rules: Vec<_> = import.changes.iter().filter(|change| change.origin.is_some()).collect();
    let blocking = rules.iter().filter(|change| can_block_offline(&change.invariant)).count();
    format!(
        "{} {blocking} of {} can block offline\n{} to correct a guess, `agents invariant remove ID...` removes stored \
         rules, and an import with `--severity warn` lets them only warn\n",
        paint(CYAN, "note:"),
        count(rules.len(), "rule"),
        paint(CYAN, "help:"),
    )
}

fn can_block_offline(invariant: &Invariant) -> bool {
    invariant.severity != Severity::Warn && explain(invariant).is_checked_offline
}

pub(super) fn left_out(name: &str, parts: &[LeftOut]) -> String {
    let row = |part: &LeftOut| {
        let at = lines_of(name, &part.file, part.line, part.last_line);
        vec![paint(DIM, &at), paint(DIM, part.reason.describe()), excerpt(&part.text, 100)]
    };
    format!("{}\n{}", paint(BOLD, "Left out"), output::table(2, &parts.iter().map(row).collect::<Vec<_>>()))
}

/// Names the file only if it is another than the one that was given.
fn lines_of(given: &str, file: &str, first: usize, last: usize) -> String {
    let (noun, lines) = if first == last { ("line", first.to_string()) } else { ("lines", format!("{first}-{last}")) };
    if file == given { format!("{noun} {lines}") } else { format!("{file}:{lines}") }
}

/// What an invariant was, and what it is, but for words and a source that have stayed.
pub(super) fn difference(old: &Invariant, new: &Invariant) -> [String; 2] {
    let options = |each: &Invariant| {
        let source = each.details.source.as_ref().filter(|_| old.details.source != new.details.source);
        each.options().unwrap_or_else(|| "no options".to_owned())
            + &source.map(|source| format!(", from {source}")).unwrap_or_default()
    };
    let words = if old.text == new.text { String::new() } else { format!("\"{}\", ", old.text) };
    [words + &options(old), options(new)]
}

fn tally(import: &Import) -> String {
    let part = |(effect, order, fact): (Effect, &str, &str)| match (import.count(effect), effect) {
        (0, _) => None,
        (number, Effect::Kept) => Some(format!("{} kept", count(number, "locked invariant"))),
        (number, _) if import.writes || effect == Effect::Unchanged => Some(format!("{number} {fact}")),
        (number, _) => Some(format!("{number} to {order}")),
    };
    let parts: Vec<_> = EFFECTS.into_iter().filter_map(part).collect();
    if parts.is_empty() { "no invariants".to_owned() } else { parts.join(", ") }
}

fn change_json(change: &Change) -> Value {
    let Change { effect, invariant, before, origin, warnings, .. } = change;
    let mut stored = json!(invariant);
    // In a preview, what is not stored yet has no id and no date.
    if !invariant.id.is_stored() {
        (stored["id"], stored["created_at"]) = (Value::Null, Value::Null);
    }
    stored["overrides"] = json!(invariant.overrides.filter(|id| id.is_stored() || id.is_named()));
    json!({
        "effect": effect,
        "file": origin.as_ref().map(|(file, _)| file),
        "line": origin.as_ref().map(|(_, line)| line),
        "invariant": stored,
        "before": before,
        "reading": explain(invariant),
        "warnings": warnings,
    })
}
