//! A command line as the programs that it runs: through wrappers, nested shells and `cd`.

use std::ops::Range;

use super::files::{self, Access, FileEffect};
use super::invocation::Invocation;
use super::syntax::{SimpleCommand, Step, Syntax};
use super::tools::{QUERIES, SHELLS};
use super::variables::Variables;
use crate::paths;

const MAX_NESTING: usize = 8;
/// Bounds what one stage of a pipeline hands to the next, so that a long one stays linear.
const MAX_PIPED: usize = 32;

/// Where a command starts. Both are empty where that is unknown.
#[derive(Debug, Clone, Default)]
pub(crate) struct Folder {
    pub(crate) root: String,
    pub(crate) current: String,
    /// The branch that is checked out, if that is known.
    pub(crate) branch: Option<String>,
}

impl Folder {
    /// A path as the rules name it: from the root, where it is inside it.
    pub(crate) fn locate(&self, path: &str) -> String {
        paths::within(&self.root, &paths::join(&self.current, path)).to_owned()
    }
}

#[derive(Debug, Default)]
pub(crate) struct Script {
    pub(crate) invocations: Vec<Invocation>,
    /// Whether it may run something that is not written in it, or was not fully understood.
    pub(crate) opaque: bool,
    folder: Folder,
    branch: Option<String>,
    variables: Variables,
}

impl Script {
    pub(crate) fn parse(text: &str, folder: &Folder) -> Self {
        let mut script = Self { folder: folder.clone(), branch: folder.branch.clone(), ..Self::default() };
        script.read(text, None, 0);
        script
    }

    pub(crate) fn may_run_more(&self) -> bool {
        self.opaque
    }

    pub(crate) fn may_touch_more(&self) -> bool {
        self.opaque
    }

    /// A nested script is reported at the place of the `outer` command that runs it.
    fn read(&mut self, text: &str, outer: Option<&Range<usize>>, depth: usize) {
        let syntax = Syntax::parse(text);
        self.opaque |= !syntax.complete;
        let mut folders = Vec::new();
        for step in syntax.steps {
            match step {
                Step::Enter => folders.push(self.folder.current.clone()),
                Step::Leave => self.folder.current = folders.pop().unwrap_or_default(),
                Step::Run(mut command) => {
                    command.span = outer.cloned().unwrap_or(command.span);
                    let expanded = self.variables.expand(&command);
                    // A branch that was not taken may have set the variable.
                    self.opaque |= !expanded.is_empty();
                    let commands = if expanded.is_empty() { vec![command] } else { expanded };
                    commands.into_iter().for_each(|command| self.run(command, depth));
                }
                Step::Loop(name, values) => self.variables.bind(&name, values),
            }
        }
    }

    fn run(&mut self, mut command: SimpleCommand, depth: usize) {
        if depth > MAX_NESTING {
            self.opaque = true;
            return;
        }
        for (name, value) in
            command.assignments.iter().filter(|_| command.words.is_empty()).filter_map(|pair| pair.split_once('='))
        {
            self.variables.bind(name, vec![value.to_owned()]);
        }
        let feeder = self.invocations.last().filter(|_| command.fed);
        let fed_by: Vec<_> = feeder
            .iter()
            .flat_map(|feeder| feeder.fed_by.iter().take(MAX_PIPED).chain([&feeder.program]))
            .cloned()
            .collect();
        // A filter such as `tail` hands on the names that it was given.
        let feeds = |run: &&Invocation| !run.files.is_empty() || run.fed_by.is_empty();
        let lister = feeder.and_then(|_| self.invocations.iter().rev().take(MAX_PIPED).find(feeds));
        let piped_paths: Vec<_> = lister
            .iter()
            .flat_map(|lister| &lister.files)
            .filter(|file| file.access != Access::Run)
            .take(MAX_PIPED)
            .map(|file| file.path.clone())
            .collect();
        if let Some(feeder) = feeder.filter(|feeder| matches!(&*feeder.program, "echo" | "printf")) {
            command.input.get_or_insert_with(|| feeder.words.join(" "));
        }
        let find_action = split_find(&mut command.words);
        let (mut words, mut wrappers) = (command.words.as_slice(), Vec::new());
        loop {
            while let Some(assignment) = words.first().filter(|word| is_assignment(word)) {
                command.assignments.push(assignment.clone());
                words = &words[1..];
            }
            let (mut run, inner) = Invocation::read(words);
            (run.span, run.fed_by, run.setting) = (command.span.clone(), fed_by.clone(), wrappers.clone());
            run.assignments.clone_from(&command.assignments);
            if inner.is_empty() || wrappers.len() > MAX_NESTING {
                self.opaque |= !inner.is_empty() || words.first().is_some_and(|name| name.contains(['$', '`', '/']));
                let takes_paths = wrappers.iter().any(|wrapper| wrapper == "xargs")
                    || run.words.iter().any(|word| word.starts_with("$("));
                self.finish(run, &command, if takes_paths { &piped_paths } else { &[] }, depth);
                break;
            }
            wrappers.push(run.program.clone());
            self.invocations.push(run);
            words = inner;
        }
        if let Some(words) = find_action {
            self.run(SimpleCommand { span: command.span, words, fed: true, ..SimpleCommand::default() }, depth + 1);
        }
    }

    /// Completes the innermost invocation of a command. `piped` are the paths that stand in for `{}`.
    fn finish(&mut self, mut run: Invocation, command: &SimpleCommand, piped: &[String], depth: usize) {
        const PLACEHOLDER: &str = "{}";
        let mut folder = self.folder.clone();
        if run.program == "git" {
            super::git::interpret(&mut run, &mut self.branch);
            folder.current = paths::join(&folder.current, run.value("-C").unwrap_or("."));
        }
        run.folder = folder.locate(".");
        if !piped.is_empty() && !run.words.iter().any(|word| word == PLACEHOLDER || word.starts_with("$(")) {
            run.words.push(PLACEHOLDER.to_owned());
        }
        // `./deploy.sh`, perhaps after a wrapper.
        let own_path = command
            .words
            .iter()
            .find(|word| word.contains('/') && paths::file_name(word).eq_ignore_ascii_case(&run.written));
        let own_path = own_path.filter(|path| !path.starts_with('/')).map(|path| (Access::Run, path.clone()));
        let redirected = |access, paths: &[String]| paths.iter().map(|path| (access, path.clone())).collect::<Vec<_>>();
        for (access, path) in [
            own_path.into_iter().collect(),
            files::touched(&run),
            redirected(Access::Write, &command.writes),
            redirected(Access::Read, &command.reads),
        ]
        .concat()
        {
            self.opaque |= access.changes() && path.contains(['$', '`', '{']);
            let paths =
                if path == PLACEHOLDER || path.starts_with("$(") { piped.to_vec() } else { vec![folder.locate(&path)] };
            run.files.extend(paths.into_iter().map(|path| FileEffect { access, path }));
        }
        if QUERIES.lists(&run.program, &run.words) {
            let operand = run.words.iter().find(|word| word.contains(' ')).map(String::as_str);
            run.query = run.value("--command").or(operand).or(command.input.as_deref()).map(str::to_owned);
            // One word that is piped in is a subcommand all the same.
            let word = command.input.as_deref().map(str::trim).filter(|input| !input.contains(char::is_whitespace));
            run.words.extend(word.filter(|_| run.words.is_empty()).map(str::to_owned));
        }
        let is_shell = SHELLS.lists(&run.program, &[]);
        let nested = match &*run.program {
            "eval" => Some(run.words.join(" ")),
            "ssh" => run.words.get(1..).map(|words| words.join(" ")),
            _ if is_shell && run.has("-c") => {
                run.words.iter().find(|word| word.contains(' ')).or(run.words.first()).cloned()
            }
            _ if is_shell => command.input.clone(),
            _ => None,
        };
        self.opaque |= (is_shell && nested.is_none()) || matches!(&*run.program, "source" | ".");
        if matches!(&*run.program, "cd" | "pushd") {
            self.folder.current = paths::join(&folder.current, run.words.first().map_or("~", String::as_str));
            // No real folder is this deep, and a script of nothing but `cd` would otherwise grow it without end.
            self.folder.current.truncate(self.folder.current.floor_char_boundary(1024));
        }
        let remote = (run.program == "ssh").then(|| run.words.first().cloned()).flatten();
        self.invocations.push(run);
        if let Some(text) = nested {
            let first = self.invocations.len();
            self.read(&text, Some(&command.span), depth + 1);
            self.invocations[first..].iter_mut().for_each(|run| run.setting.extend(remote.clone()));
            self.folder = folder;
        }
    }
}

pub(crate) fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    })
}

/// Rewrites `find DIR -name GLOB …` as `find DIR/GLOB`, and returns its `-exec` command as `xargs` would run it.
fn split_find(words: &mut Vec<String>) -> Option<Vec<String>> {
    if !words.first()?.eq_ignore_ascii_case("find") {
        return None;
    }
    let position = |names: &[&str]| words.iter().position(|word| names.contains(&word.to_lowercase().as_str()));
    let action = position(&["-exec", "-execdir", "-ok"]).map(|at| {
        let command = words[at + 1..].iter().take_while(|word| !matches!(word.as_str(), ";" | "+"));
        std::iter::once("xargs".to_owned()).chain(command.cloned()).collect()
    });
    let name = position(&["-name", "-iname"])
        .filter(|&at| !matches!(words[at - 1].as_str(), "!" | "-not"))
        .and_then(|at| words.get(at + 1));
    let roots = words[1..].iter().take_while(|word| !word.starts_with(['-', '(', '!']));
    // The `**` keeps the name from being taken for a file at the top, or for its folder as a whole.
    let found = roots.map(|root| name.map_or(root.clone(), |name| format!("{root}/**/{name}")));
    let deletes = position(&["-delete"]).map(|_| "-delete".to_owned());
    *words = std::iter::once("find".to_owned()).chain(found).chain(deletes).collect();
    action
}
