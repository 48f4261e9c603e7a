//! Keeps an agent from changing the files that the rules and the hook live in. Evaluates no invariant.

use std::path::{Path, PathBuf};

use url::Url;

use super::place::{Place, real, real_entry};
use super::{Host, Work, loosening};
use crate::gate::GateError;
use crate::invariant::Owner;
use crate::paths::{self, ChangeKind};
use crate::shell::{Access, Invocation};
use crate::store::{Location, Store};

const DATABASE: &str = "the database of the invariants";
const DATABASE_VARIABLE: &str = "AGENTS_DATABASE_URL";

/// What an agent may not touch, whatever the invariants are.
pub(crate) struct Guard<'a> {
    pub(crate) store: &'a mut Store,
    pub(crate) owner: Owner,
    pub(crate) database: Location,
    /// The user's config file, which can name another database.
    pub(crate) config: Option<PathBuf>,
    /// The tops of the checkouts that the work answers to.
    pub(crate) roots: Vec<&'a str>,
}

impl Guard<'_> {
    /// What the work would do that is for a person alone, worded to follow "it".
    pub(crate) fn objection(&mut self, work: &Work) -> Result<Option<String>, GateError> {
        for run in &work.script.invocations {
            if let Some(deed) = loosening::of(run, self.store, self.owner)? {
                return Ok(Some(deed.to_owned()));
            }
            if is_client(run, &self.database, &work.place) && !only_reads(run) {
                return Ok(Some(format!("may change {DATABASE}")));
            }
        }
        let by_command =
            work.script.invocations.iter().flat_map(|run| &run.files).map(|file| (file.access, &file.path));
        let by_edit = work.changes.iter().map(|(change, written)| {
            (if change.kind == ChangeKind::Delete { Access::Delete } else { Access::Write }, written)
        });
        let touched: Vec<_> = by_command.chain(by_edit).filter(|(access, _)| access.changes()).collect();
        let kept = if touched.is_empty() { Vec::new() } else { self.files(work) };
        Ok(touched.into_iter().find_map(|(access, path)| {
            if path.contains(DATABASE_VARIABLE) {
                return Some(format!("changes {DATABASE}"));
            }
            let path = work.place.absolute(path);
            let path = if access == Access::Delete { real_entry(&path) } else { real(&path) };
            let (file, what) = kept.iter().find(|(file, _)| reaches(access, &path, file))?;
            Some(format!("changes {file}, {what}"))
        }))
    }

    /// Each file that must stay as it is, with what it is.
    fn files(&self, work: &Work) -> Vec<(String, &'static str)> {
        let absolute = |path: &Path| paths::join("", &std::path::absolute(path).unwrap_or_default().to_string_lossy());
        let mut files = Vec::new();
        for folder in self.roots.iter().copied().chain(work.place.home.as_deref()) {
            for adapter in Host::ALL.map(Host::adapter) {
                let names = adapter.switches.iter().chain([&adapter.settings]);
                files.extend(names.map(|name| (paths::join(folder, name), "which can switch the hook off")));
            }
        }
        files.extend(self.config.iter().map(|file| (absolute(file), "which says where the invariants are")));
        if let Location::Sqlite(file) = &self.database {
            files.push((absolute(file), DATABASE));
        }
        files.into_iter().flat_map(|(file, what)| [(real_entry(&file), what), (real(&file), what)]).collect()
    }
}

/// Whether it is a database client that is pointed at `database`.
fn is_client(run: &Invocation, database: &Location, place: &Place) -> bool {
    let flag = |name: &str| run.flags.iter().find(|flag| flag.name == name).and_then(|flag| flag.value.as_deref());
    let names_it = |word: &str| match database {
        Location::Sqlite(file) => {
            // A name that leads nowhere from here may lead to it after a `cd`.
            let named = Path::new(&place.absolute(word)).canonicalize();
            named.map_or(Path::new(word).file_name() == file.file_name(), |named| {
                file.canonicalize().is_ok_and(|file| file == named)
            })
        }
        Location::Postgres(ours) => {
            let by_flags = || Url::parse(&format!("postgres://{}/{word}", flag("--host").unwrap_or("localhost")));
            let host = |url: &Url| url.host_str().unwrap_or("localhost").replace("127.0.0.1", "localhost");
            Url::parse(word)
                .or_else(|_| by_flags())
                .is_ok_and(|url| host(&url) == host(ours) && url.path() == ours.path())
        }
    };
    let mut arguments = run.words.iter().map(String::as_str).chain(flag("--dbname"));
    matches!(&*run.program, "sqlite3" | "sqlite" | "psql" | "dropdb")
        && arguments.any(|word| word.contains(DATABASE_VARIABLE) || names_it(word))
}

/// Whether changing `path`, which may have wildcards, changes `file`. Deleting a folder takes its files too.
fn reaches(access: Access, path: &str, file: &str) -> bool {
    let (wanted, parts): (Vec<_>, Vec<_>) = (path.split('/').collect(), file.split('/').collect());
    let is_plain = !path.contains(['*', '?', '[', '{']);
    let fits = |(wanted, part): (&&str, &&str)| {
        // As in a shell, a wildcard does not match a leading dot.
        let may_match = wanted.starts_with('.') || !part.starts_with('.');
        wanted.eq_ignore_ascii_case(part) || (may_match && fast_glob::glob_match(wanted, part))
    };
    let is_whole = wanted.len() == parts.len();
    // Copying into a host's own folder, or restoring it, may replace the file.
    let fills_folder =
        access == Access::Write && wanted.len() + 1 == parts.len() && paths::file_name(path).starts_with('.');
    let is_deep_enough = is_whole || fills_folder || (access == Access::Delete && wanted.len() < parts.len());
    is_deep_enough
        && wanted.iter().zip(&parts).all(fits)
        && ((is_plain && is_whole) || Path::new(file).symlink_metadata().is_ok())
}

/// Whether a database client is given statements, and each of them only looks.
fn only_reads(run: &Invocation) -> bool {
    const LOOKS: [&str; 7] = ["select", ".tables", ".schema", ".dump", ".mode", ".headers", "\\d"];
    let given = run.flags.iter().filter(|flag| flag.name == "--command").filter_map(|flag| flag.value.as_ref());
    let operands = run.words.iter().skip(1).filter(|_| run.program != "psql");
    let texts = given.chain(operands).chain(&run.query);
    // A client's own command ends with its line, and needs no semicolon.
    let end = |line: &str| if line.trim_start().starts_with(['.', '\\']) { ';' } else { '\n' };
    let ended = |text: &String| text.lines().map(|line| format!("{line}{}", end(line))).collect::<String>();
    let script = texts.map(ended).collect::<Vec<_>>().join(";").to_lowercase();
    let statements: Vec<_> = script.split(';').map(str::trim).collect();
    !script.is_empty()
        && !run.has("--file")
        && !run.spells("-f")
        && statements.iter().all(|text| text.is_empty() || LOOKS.iter().any(|start| text.starts_with(start)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::{Folder, Script};

    #[test]
    fn a_shared_database_is_known_by_its_host_and_its_name() {
        let database = Location::parse("postgres://team@127.0.0.1/rules").unwrap();
        let place = Place { current: String::new(), home: None };
        for (command, changes_it) in [
            ("psql postgresql://ada@localhost/rules?sslmode=disable -c 'delete from invariants'", true),
            ("psql -d rules -c 'select 1' -c 'truncate invariants'", true),
            ("psql rules -f changes.sql", true),
            ("psql rules -c 'select 1' -f changes.sql", true),
            ("psql rules <<EOF\n\\dt\ndelete from invariants;\nEOF", true),
            ("dropdb rules", true),
            ("psql rules -c 'SELECT text FROM invariants;'", false),
            ("psql -U rules shop -c 'delete from orders'", false),
            ("psql -h db.example.com rules -c 'delete from orders'", false),
        ] {
            let run = &Script::parse(command, &Folder::default()).invocations[0];
            assert_eq!(is_client(run, &database, &place) && !only_reads(run), changes_it, "{command}");
        }
    }
}
