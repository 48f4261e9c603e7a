//! Whether a command points a database client at the invariants. Connects to nothing.

use std::path::Path;

use url::Url;

use crate::shell::{Folder, Invocation};
use crate::store::Location;

pub(super) const DATABASE_VARIABLE: &str = "AGENTS_DATABASE_URL";

pub(super) fn may_change(run: &Invocation, database: &Location, start: &Folder) -> bool {
    is_client(run, database, start) && !only_reads(run)
}

/// Whether it is a database client that is pointed at `database`.
fn is_client(run: &Invocation, database: &Location, start: &Folder) -> bool {
    let flag = |name: &str| run.values(name).next();
    let names_it = |word: &str| match database {
        Location::Sqlite(file) => {
            // A name that leads nowhere from here may lead to it after a `cd`.
            let named = Path::new(&start.absolute(&start.locate(word))).canonicalize();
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
    use crate::shell::Script;

    #[test]
    fn a_shared_database_is_known_by_its_host_and_its_name() {
        let database = Location::parse("postgres://team@127.0.0.1/rules").unwrap();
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
            assert_eq!(may_change(run, &database, &Folder::default()), changes_it, "{command}");
        }
    }
}
