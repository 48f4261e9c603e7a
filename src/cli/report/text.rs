//! A report for a person, with bars.

use anstyle::Style;

use super::tally::{Activity, Counts, RuleActivity, State};
use crate::cli::output::{self, BOLD, CYAN, DIM, GREEN, RED, YELLOW, paint};
use crate::store::{EventKind, RecordedEvent};
use crate::text::{excerpt, printable};

const BAR_WIDTH: u64 = 20;
/// For each kind of event. The shades tell them apart where there is no colour.
const SHADES: [(Style, &str); 4] = [(RED, "█"), (YELLOW, "▓"), (CYAN, "▒"), (GREEN, "░")];
const MAX_ADVISED: usize = 5;

pub(super) fn render(activity: &Activity) -> String {
    let legend = parts(activity.counts).map(|((style, shade), words)| format!("{} {words}", paint(style, shade)));
    let legend = legend.reduce(|all, next| all + "  " + &next).unwrap_or_else(|| "nothing was recorded".to_owned());
    let fired = activity.invariants.iter().filter(|rule| rule.counts.total() > 0);
    let by_rule = fired.map(|rule| (printable(&rule.id), rule.counts, words_of(rule)));
    let by_day = activity.days.iter().map(|day| (day.day.to_string(), day.counts, String::new()));
    let sections = [
        section("By invariant", &bars(by_rule.collect())),
        section("By day (UTC)", &bars(by_day.collect())),
        section("Waived so often that they may be wrong", &advice(activity, State::OftenWaived)),
        section("Never fired; history shows whether they would", &advice(activity, State::NeverFires)),
        section("Never fired, and cannot block without checks or a judge", &advice(activity, State::CannotFire)),
        section("Latest", &activity.latest.iter().map(event_row).collect::<Vec<_>>()),
    ];
    format!("Since {}: {legend}\n{}", activity.since, sections.concat())
}

/// The kinds that occur, each with its shade and as in "3 blocked".
fn parts(counts: Counts) -> impl Iterator<Item = ((Style, &'static str), String)> {
    let all = SHADES.into_iter().zip(counts.each()).zip(EventKind::ALL).filter(|((_, count), _)| *count > 0);
    all.map(|((shade, count), kind)| (shade, format!("{count} {}", kind.name())))
}

fn section(title: &str, rows: &[Vec<String>]) -> String {
    if rows.is_empty() { String::new() } else { format!("\n{}\n{}", paint(BOLD, title), output::table(2, rows)) }
}

fn bars(lines: Vec<(String, Counts, String)>) -> Vec<Vec<String>> {
    // Up to the bar's width, one event is one cell.
    let full = lines.iter().map(|(_, counts, _)| counts.total()).fold(BAR_WIDTH, u64::max);
    let row = |(label, counts, words): (String, Counts, String)| {
        let cells = |((style, shade), count): ((Style, &str), u64)| {
            paint(style, &shade.repeat((count * BAR_WIDTH).div_ceil(full) as usize))
        };
        let numbers: Vec<_> = parts(counts).map(|(_, words)| words).collect();
        vec![label, SHADES.into_iter().zip(counts.each()).map(cells).collect(), numbers.join(", "), words]
    };
    lines.into_iter().map(row).collect()
}

fn advice(activity: &Activity, state: State) -> Vec<Vec<String>> {
    let rules: Vec<_> = activity.invariants.iter().filter(|rule| rule.state == state).collect();
    let row = |rule: &&RuleActivity| vec![printable(rule.mend.as_deref().unwrap_or_default()), words_of(rule)];
    let more = rules.len().saturating_sub(MAX_ADVISED);
    let rest = (more > 0).then(|| vec![format!("and {more} more"), paint(DIM, "--format json lists them all")]);
    rules.iter().take(MAX_ADVISED).map(row).chain(rest).collect()
}

fn words_of(rule: &RuleActivity) -> String {
    paint(DIM, &excerpt(rule.text.as_deref().unwrap_or("(not in force here)"), 60))
}

fn event_row(
    RecordedEvent { created_at, invariant_id, kind, door, actor, file, excerpt }: &RecordedEvent,
) -> Vec<String> {
    let place =
        file.as_ref().filter(|file| !excerpt.contains(*file)).map(|file| format!("{file}: ")).unwrap_or_default();
    let cells = [kind.clone(), invariant_id.clone(), format!("{actor}, {door}"), format!("{place}{excerpt}")];
    std::iter::once(paint(DIM, created_at)).chain(cells.iter().map(|cell| printable(cell))).collect()
}
