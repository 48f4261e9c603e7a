//! The scripts, commands and queries that a program is handed to carry out.

use super::invocation::Invocation;
use super::tools::{QUERIES, SCRIPTS, SHELLS};

/// Bounds the commands that one `find` is read as.
const MAX_ACTIONS: usize = 8;

/// A script inside a command.
pub(super) struct Inner {
    pub(super) text: String,
    /// The machine that it runs on, if that is another.
    pub(super) host: Option<String>,
    /// Whether its `cd` lasts.
    pub(super) shares_shell: bool,
}

pub(super) fn script(run: &Invocation) -> Option<Inner> {
    let joined = |words: Option<&[String]>| words.filter(|words| !words.is_empty()).map(|words| words.join(" "));
    let by_table = |(named, which): (usize, &str)| match which {
        "all" => joined(run.words.get(named..)),
        "first" => run.words.get(named).cloned(),
        "remote" => joined(run.words.get(named + 1..)).or(run.input.text().map(str::to_owned)),
        flag => joined(Some(&run.values(flag).map(|value| format!("{value}\n")).collect::<Vec<_>>())),
    };
    let text = if !SHELLS.lists(&run.program, &[]) {
        SCRIPTS.leading(&run.program, &run.words).find_map(by_table).or_else(|| run.quoted_command.clone())
    } else if run.has("-c") {
        run.words.iter().find(|word| word.contains(' ')).or(run.words.first()).cloned()
    } else {
        run.input.text().map(str::to_owned)
    };
    let host = run.words.first().filter(|_| run.program == "ssh").cloned();
    Some(Inner { text: text?, host, shares_shell: run.program == "eval" })
}

pub(super) fn take_query(run: &mut Invocation) {
    if QUERIES.lists(&run.program, &run.words) {
        let operand = run.words.iter().find(|word| word.contains(' ')).map(String::as_str);
        run.query = run.value("--command").or(operand).or(run.input.text()).map(str::to_owned);
        // One word that is piped in is a subcommand all the same.
        let word = run.input.text().map(str::trim).filter(|input| !input.contains(char::is_whitespace));
        run.words.extend(word.filter(|_| run.words.is_empty()).map(str::to_owned));
    }
}

/// Rewrites `find DIR -name GLOB …` as `find DIR/**/GLOB`, and returns each `-exec` command as `xargs` would run it.
pub(super) fn split_find(run: &mut Invocation) -> Vec<Vec<String>> {
    if run.program != "find" {
        return Vec::new();
    }
    let words = &run.spelled;
    let positions = |names: &'static [&str]| (1..words.len()).filter(|&at| names.contains(&&*words[at].to_lowercase()));
    let actions = positions(&["-exec", "-execdir", "-ok", "-okdir"]).take(MAX_ACTIONS).map(|at| {
        let command = words[at + 1..].iter().take_while(|word| !matches!(word.as_str(), ";" | "+"));
        std::iter::once("xargs".to_owned()).chain(command.cloned()).collect()
    });
    let names = positions(&["-name", "-iname"]).filter(|&at| !matches!(words[at - 1].as_str(), "!" | "-not"));
    let names: Vec<_> = names.filter_map(|at| words.get(at + 1)).take(1).collect();
    let given = words[1..].iter().map(String::as_str).skip_while(|word| matches!(*word, "-H" | "-L" | "-P"));
    let mut roots: Vec<_> = given.take_while(|word| !word.starts_with(['-', '(', '!'])).collect();
    roots.extend(Some(".").filter(|_| roots.is_empty() && !names.is_empty()));
    // The `**` keeps the name from being taken for a file at the top, or for its folder as a whole.
    let found = roots.into_iter().map(|root| names.first().map_or(root.to_owned(), |name| format!("{root}/**/{name}")));
    let (actions, found) = (actions.collect(), found.collect());
    run.words = found;
    run.flags.retain(|flag| flag.name == "-delete" || flag.name.starts_with("-fp") || flag.name == "-fls");
    actions
}
