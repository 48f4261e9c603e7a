//! Takes the decoration off a line, and cuts prose into sentences. Leaves code spans and bare globs as they are.

use std::sync::LazyLock;

use regex::Regex;

use super::words;

#[expect(clippy::expect_used, reason = "the patterns are constants, and the tests run each")]
pub(super) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// Not a Markdown parser's work, which would take the stars out of `src/**/gen/**` and `__init__.py`.
static DECORATION: LazyLock<[Regex; 6]> = LazyLock::new(|| {
    [
        r"(?<a>)(?<b>)~~[^~]+~~|<!--.*?-->|</?(?:b|i|em|strong|u|br ?/?|summary|li|p)>|^\[![A-Za-z]+\]",
        r"(?<a>)!?\[(?<b>[^\]]*)\]\([^) ]*\)",
        r"(?<a>^|[^/*])\*{2,3}(?<b>[^\s/*.](?:[^*]*[^/*])?)\*{2,3}",
        r"(?<a>^|\s)__(?<b>\p{Lu}[^_]*)__",
        r"(?<a>^|\s)[*_](?<b>\p{L}[^*_]*[^\s*_/])[*_](?<c>$|[\s,:;!]|\.(?:$|\s))",
        r"(?<a>)\\(?<b>[_*])",
    ]
    .map(pattern)
});

/// What stands in for these inside a code span, while the decoration around it is taken off.
const SHIELDS: [(char, char); 7] = [
    ('*', '\u{f8f0}'),
    ('_', '\u{f8f1}'),
    ('[', '\u{f8f2}'),
    ('<', '\u{f8f3}'),
    ('~', '\u{f8f4}'),
    ('\\', '\u{f8f5}'),
    (' ', '\u{f8f6}'),
];

fn shield(text: &str) -> String {
    let (mut in_code, mut ticks) = (false, text.matches('`').count());
    let swap = |c: char| {
        ticks -= usize::from(c == '`');
        in_code ^= c == '`' && (in_code || ticks > 0);
        SHIELDS.iter().find(|(plain, _)| in_code && *plain == c).map_or(c, |(_, shield)| *shield)
    };
    text.chars().map(swap).collect()
}

fn unshield(text: &str) -> String {
    text.chars().map(|c| SHIELDS.iter().find(|(_, shield)| *shield == c).map_or(c, |(plain, _)| *plain)).collect()
}

pub(super) fn is_emoji(c: char) -> bool {
    matches!(c, '\u{1f000}'..='\u{1faff}' | '\u{2600}'..='\u{27bf}' | '\u{2b00}'..='\u{2bff}' | '\u{23e9}'..='\u{23fa}')
        || matches!(c, '\u{fe0f}' | '\u{200d}' | '\u{20e3}' | '\u{203c}' | '\u{2139}')
}

/// A line's words, and the sign that stood before them.
pub(super) struct Plain {
    pub(super) text: String,
    /// With ❌ or the like.
    pub(super) is_crossed: bool,
    /// With ✅ or the like.
    pub(super) is_ticked: bool,
}

pub(super) fn plain(line: &str) -> Plain {
    static SIGNS: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?::[a-z_]+:\s*)+"));
    let line = line.replace(['\u{200b}', '\u{ad}', '\u{feff}'], "").split_whitespace().collect::<Vec<_>>().join(" ");
    let line = DECORATION.iter().fold(shield(&line), |line, mark| mark.replace_all(&line, "${a}${b}${c}").into_owned());
    let line = unshield(&line.split_whitespace().collect::<Vec<_>>().join(" "));
    let rest = &line[SIGNS.find(&line).map_or(0, |signs| signs.end())..];
    let rest = rest.trim_start_matches(|c| is_emoji(c) || c == ' ');
    let signs = &line[..line.len() - rest.len()];
    let text = rest.trim_end_matches(|c| "❌🚫⛔🛑✅⚠❗‼🚨\u{fe0f} ".contains(c));
    let unquoted = text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).filter(|text| !text.contains('"'));
    Plain {
        text: unquoted.unwrap_or(text).to_owned(),
        is_crossed: signs.contains(['❌', '🚫', '⛔', '✗', '✘', '✖', '❎'])
            || signs.contains(":x:")
            || signs.contains(":no_entry"),
        is_ticked: signs.contains(['✅', '✓', '✔', '☑']) || signs.contains("check_mark:"),
    }
}

/// The sentences of a paragraph, each with how many words come before it. One that leans on the one
/// before stays with it.
pub(super) fn statements(text: &str) -> Vec<(usize, String)> {
    let shielded = shield(text);
    let pieces: Vec<_> = shielded.split(' ').flat_map(|word| word.split_inclusive(['。', '！'])).collect();
    let (mut all, mut before): (Vec<(usize, String)>, _) = (Vec::new(), 0);
    let goes_on = |word: &&str, next: &&str| {
        let is_short_form = ["e.g.", "i.e.", "vs.", "cf."].iter().any(|form| word.ends_with(form));
        let stops = word.trim_end_matches([')', '"', '”']).ends_with(['.', '!', '?']) && !is_short_form;
        !(word.ends_with(['。', '！']) || (stops && !next.starts_with(|c: char| c.is_lowercase() || c == '(')))
    };
    for sentence in pieces.chunk_by(goes_on).map(|sentence| unshield(&sentence.join(" "))) {
        let length = sentence.split(' ').count();
        match all.last_mut().filter(|_| words::leans(&sentence)) {
            Some((_, earlier)) => *earlier += &format!(" {sentence}"),
            None => all.push((before, sentence)),
        }
        before += length;
    }
    all
}
