//! Breaks our own remarks at spaces to fit a terminal. Leaves results, and all that goes into a pipe, as they are.

use console::{Term, measure_text_width, strip_ansi_codes};

/// `= ` opens a note under a diagnostic.
const LABELS: [&str; 5] = ["help: ", "note: ", "warning: ", "error: ", "= "];

pub(super) fn remarks(text: &str, stream: &Term) -> String {
    let Some((_, columns)) = stream.size_checked() else { return text.to_owned() };
    let fit = |line: &str| {
        // A user's or a model's text has been made printable, so a line that opens with a colour is ours.
        let bare = strip_ansi_codes(line);
        let label = LABELS.iter().find(|label| bare.trim_start().starts_with(**label));
        match label.filter(|_| line.trim_start().starts_with('\x1b')) {
            Some(label) => fill(line, bare.len() - bare.trim_start().len() + label.len(), columns.into()),
            None => line.to_owned(),
        }
    };
    text.split('\n').map(fit).collect::<Vec<_>>().join("\n")
}

fn fill(line: &str, indent: usize, width: usize) -> String {
    let mut in_code = false;
    let spans = line.split(|c| {
        in_code ^= c == '`';
        c == ' ' && !in_code
    });
    let fits = |span: &str| indent + measure_text_width(span) <= width;
    let mut words = spans.flat_map(|span| if fits(span) { vec![span] } else { span.split(' ').collect() });
    let mut text = words.next().unwrap_or_default().to_owned();
    let mut column = measure_text_width(&text);
    for word in words {
        let length = measure_text_width(word);
        if column > indent && column + 1 + length > width {
            text += &format!("\n{:indent$}{word}", "");
            column = indent + length;
        } else {
            text += &format!(" {word}");
            column += 1 + length;
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::fill;

    #[test]
    fn a_command_stays_whole_where_it_fits_and_a_word_always_does() {
        assert_eq!(
            fill("help: now see `agents log -n 3`, ok", 6, 26),
            "help: now see\n      `agents log -n 3`,\n      ok"
        );
        assert_eq!(fill("help: see `agents log -n 3`", 6, 18), "help: see `agents\n      log -n 3`");
        assert_eq!(fill("note: /a/very/long/path is `odd", 6, 14), "note: /a/very/long/path\n      is `odd");
    }
}
