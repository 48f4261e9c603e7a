//! Finds the mistakes in a rule's checks and examples before it is stored, and says at which key each is.

use ast_grep_language::SupportLang;

use super::area::Globs;
use super::command::command_pattern;
use super::flags::Flags;
use super::outcome::BadValue;
use super::pattern::LazyRegex;
use super::structure::Structure;
use super::syntax::{LANGUAGES, language_of};
use crate::invariant::{Check, Companion, Details, Example, InvariantError, Match, NewInvariant};

const MAX_COMPANION_DEPTH: usize = 4;

#[derive(Debug, thiserror::Error)]
#[error("{error}")]
pub(crate) struct CheckError {
    /// The keys and positions that lead from the rule to the mistake, as `check`, `1`, `adds`.
    pub(crate) keys: Vec<String>,
    pub(crate) error: InvariantError,
}

impl From<CheckError> for InvariantError {
    fn from(error: CheckError) -> Self {
        error.error
    }
}

impl From<BadValue> for CheckError {
    fn from(bad: BadValue) -> Self {
        Self { keys: Vec::new(), error: bad.into() }
    }
}

type Result<T = ()> = std::result::Result<T, CheckError>;

fn at<T>(key: impl ToString, result: std::result::Result<T, impl Into<CheckError>>) -> Result {
    result.map(drop).map_err(|error| {
        let mut error = error.into();
        error.keys.insert(0, key.to_string());
        error
    })
}

fn each<T>(key: &str, items: &[T], validate: impl Fn(&T) -> Result) -> Result {
    at(key, items.iter().enumerate().try_for_each(|(position, item)| at(position, validate(item))))
}

fn refuse(kind: &'static str, key: &str, reason: impl ToString) -> Result {
    at(key, Err::<(), _>(BadValue::new(kind, key, reason)))
}

pub(crate) fn validate(rule: &NewInvariant) -> Result {
    let Details { paths, except, checks, breaks, keeps, complete, .. } = &rule.details;
    Flags::compile(&rule.checks)?;
    at("paths", Globs::new(paths))?;
    at("except", Globs::new(except))?;
    if *complete && checks.is_empty() && rule.checks.is_empty() {
        return refuse("key here", "complete", "the rule has no checks, so nothing would be seen");
    }
    each("check", checks, |check| validate_check(check, paths, 0))?;
    each("breaks", breaks, validate_example)?;
    each("keeps", keeps, validate_example)
}

fn validate_check(check: &Check, rule_paths: &[String], depth: usize) -> Result {
    validate_shape(check, rule_paths, depth)?;
    for (key, globs) in [("paths", &check.paths), ("except", &check.except), ("reads", &check.reads)] {
        at(key, Globs::new(globs))?;
    }
    each("branch", &check.branch, |glob| {
        Ok(fast_glob::validate(glob).map_err(|error| BadValue::new("glob", glob, error))?)
    })?;
    at("command", check.command.as_deref().map(command_pattern).transpose())?;
    for (key, source) in [
        ("if_contains", &check.if_contains),
        ("unless_contains", &check.unless_contains),
        ("runs", &check.runs),
        ("unless", &check.unless),
        ("env", &check.env),
        ("unless_env", &check.unless_env),
        ("message", &check.message),
    ] {
        at(key, source.as_deref().map(validate_regex).transpose())?;
    }
    for (key, wanted) in [("adds", &check.adds), ("removes", &check.removes), ("lacks", &check.lacks)] {
        match wanted {
            Some(Match::Regex(source)) => at(key, validate_regex(source))?,
            Some(Match::Structure(table)) => {
                at(key, Structure::new(table).validate(&languages(&check.paths, rule_paths)))?
            }
            None => {}
        }
    }
    let companion = |entry: &Companion| match entry {
        Companion::Glob(glob) => Ok(Globs::new(std::slice::from_ref(glob)).map(drop)?),
        Companion::Check(check) => validate_check(check, &[], depth + 1),
    };
    each("if_changed", &check.if_changed, companion)?;
    each("unless_changed", &check.unless_changed, companion)
}

/// Whether its keys can stand together.
fn validate_shape(check: &Check, rule_paths: &[String], depth: usize) -> Result {
    let is_counting = check.adds.is_some() || check.removes.is_some();
    match (check.command_key(), check.change_key()) {
        (Some(command), Some(change)) => refuse(
            "key here",
            change,
            format!("it is about a file and `{command}` is about a command; make two checks"),
        ),
        (Some(key), None) if depth > 0 => refuse("key here", key, "only files change together with a file"),
        (Some(key @ ("unless" | "unless_env")), None) => {
            refuse("key here", key, "it needs `runs`, `command` or another key that says which commands are meant")
        }
        _ if check.net.is_some() && !is_counting => refuse("key here", "net", "it needs `adds` or `removes`"),
        _ if check.succeeds.as_ref().is_some_and(|command| command.trim().is_empty() || depth > 0) => {
            refuse("key here", "succeeds", "it must name a command, in a check of the rule itself")
        }
        _ if depth > MAX_COMPANION_DEPTH => {
            Err(BadValue::new("check", "{ … }", format!("it is nested more than {MAX_COMPANION_DEPTH} deep")).into())
        }
        (None, None) if check.paths.is_empty() && check.except.is_empty() && rule_paths.is_empty() => {
            Err(BadValue::new("check", "{}", "it has no condition, so it would hit every change").into())
        }
        _ => Ok(()),
    }
}

fn validate_regex(source: &str) -> std::result::Result<(), BadValue> {
    LazyRegex::for_file(source).validate()
}

/// The languages that globs name by their extensions; all of them where one glob takes any file.
fn languages(check_paths: &[String], rule_paths: &[String]) -> Vec<SupportLang> {
    let named = |globs: &[String]| {
        let extensions = globs.iter().map(|glob| Some(crate::paths::file_name(glob).rsplit_once('.')?.1.to_owned()));
        let extensions = extensions.collect::<Option<Vec<_>>>()?.join(",");
        let mut languages: Vec<_> =
            extensions.split(['{', ',', '}']).filter_map(|extension| language_of(&format!("a.{extension}"))).collect();
        languages.dedup();
        Some(languages).filter(|languages| !languages.is_empty())
    };
    named(check_paths).or_else(|| named(rule_paths)).unwrap_or_else(|| LANGUAGES.to_vec())
}

fn validate_example(example: &Example) -> Result {
    let kinds = [example.command.is_some(), example.plan.is_some(), example.path.is_some(), !example.files.is_empty()];
    let has_text = example.before.is_some() || example.after.is_some();
    let reason = match () {
        () if kinds.into_iter().filter(|is_set| *is_set).count() != 1 => {
            "it needs just one of `command`, `plan`, `path` and `files`"
        }
        () if example.path.is_some() != has_text => "a `path` goes with `before`, `after` or both",
        () if example.files.iter().any(|file| file.before.is_none() && file.after.is_none()) => {
            "each of its `files` needs `before`, `after` or both"
        }
        () if example.branch.is_some() && example.command.is_none() => "a `branch` goes with a `command`",
        () => return Ok(()),
    };
    let name = example.path.as_ref().or(example.command.as_ref()).map_or("{ … }", String::as_str);
    Err(BadValue::new("example", name, reason).into())
}
