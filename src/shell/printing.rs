//! What `cat`, `tee`, `echo` and `printf` print, where the line says it all.

use super::effect::Content;
use super::invocation::Invocation;
use super::word::unescape;

/// A format is used again for each argument, which multiplies its length.
const MAX_PRINTED_BYTES: usize = 1 << 20;

/// `content_of` tells what a file holds, by its name in the command.
pub(super) fn output(run: &Invocation, content_of: impl Fn(&str) -> Content) -> Content {
    let arguments = run.spelled.get(1..).unwrap_or_default();
    let printed = match (&*run.program, arguments) {
        _ if run.has_hidden_operands() => None,
        ("", _) | (":" | "true", _) => Some(String::new()),
        ("tee", _) | ("cat", []) => return run.input.clone(),
        ("cat", [file]) if is_input(file) => return run.input.clone(),
        ("cat", [file]) if run.flags.is_empty() && run.is_one_file(file) => return content_of(file),
        ("echo", _) => Some(echo(arguments)),
        ("printf", [dashes, format, values @ ..]) if dashes == "--" => printf(format, values),
        ("printf", [format, values @ ..]) if format != "-v" => printf(format, values),
        _ => None,
    };
    printed.map_or(Content::Unseen, |text| Content::of(&text))
}

/// Whether a file's name stands for the command's input.
pub(super) fn is_input(file: &str) -> bool {
    matches!(file, "-" | "/dev/stdin")
}

fn echo(arguments: &[String]) -> String {
    let is_flag = |word: &&String| word.len() > 1 && word.trim_end_matches(['n', 'e', 'E']) == "-";
    let (flags, words) = arguments.split_at(arguments.iter().take_while(is_flag).count());
    let (flags, text) = (flags.concat(), words.join(" "));
    (if flags.contains('e') { unescape(&text) } else { text }) + if flags.contains('n') { "" } else { "\n" }
}

fn printf(format: &str, mut values: &[String]) -> Option<String> {
    let mut printed = String::new();
    loop {
        let (mut rest, before) = (format, values.len());
        while let Some((plain, directive)) = rest.split_once('%') {
            printed += &unescape(plain);
            let mut next = || values.split_off_first().map_or("", String::as_str);
            match directive.chars().next()? {
                '%' => printed.push('%'),
                's' | 'd' => printed += next(),
                'b' => printed += &unescape(next()),
                _ => return None,
            }
            rest = &directive[1..];
        }
        printed += &unescape(rest);
        if values.is_empty() || values.len() == before {
            return Some(printed);
        } else if printed.len() > MAX_PRINTED_BYTES {
            return None;
        }
    }
}
