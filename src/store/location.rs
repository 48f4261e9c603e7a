//! The address of a database. No message and no `Display` shows its password.

use std::fmt;
use std::path::{Path, PathBuf};

use url::{Position, Url};

use super::error::{Result, StoreError};

/// Our limits come first, so that the user's own parameters replace them.
const TIME_LIMITS: &str = "connect_timeout=5&tcp_user_timeout=15000&keepalives_idle=10";
const SYSTEM_ROOTS: &str = "sslrootcert=system";

/// Where a database is.
pub(crate) enum Location {
    Sqlite(PathBuf),
    Postgres(PostgresUrl),
}

pub(crate) struct PostgresUrl {
    /// With the first of the hosts.
    url: Url,
    /// libpq takes none or several, and a URL has room for one.
    hosts: String,
}

impl Location {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        // These messages leave the text out, because a password may be anywhere in a bad URL.
        let refuse = |why: &str| StoreError::Connect(why.to_owned());
        match text.trim().split_once("://") {
            Some((scheme, rest)) if matches!(&*scheme.to_lowercase(), "postgres" | "postgresql") => {
                let why = "the PostgreSQL URL is malformed; percent-encode `/`, `#` and `?` in a password";
                PostgresUrl::parse(rest).map(Self::Postgres).ok_or_else(|| refuse(why))
            }
            Some(("sqlite", path)) => Ok(Self::Sqlite(path.into())),
            None if !names_a_server(text) || Path::new(text).is_file() => Ok(Self::Sqlite(text.into())),
            _ => Err(refuse("its address is neither a SQLite path nor a postgres:// URL")),
        }
    }
}

/// Whether a text is a server's address that was mistyped. Taken for a path, it would become a database with no rules.
fn names_a_server(text: &str) -> bool {
    let has_drive = text.get(1..3).is_some_and(|after| after == ":/" || after == ":\\");
    let mut parts = text.split(['/', '\\']).skip(has_drive.into()).peekable();
    let opens_as_one = parts.peek().is_some_and(|first| first.contains([':', '@', '=']));
    let has_password = |part: &str| part.contains("password=") || (part.contains(':') && part.contains('@'));
    opens_as_one || text.starts_with("postgres//") || text.starts_with("postgresql//") || parts.any(has_password)
}

impl PostgresUrl {
    /// Takes what follows the scheme.
    fn parse(text: &str) -> Option<Self> {
        let (authority, rest) = text.split_at(text.find(['/', '?', '#']).unwrap_or(text.len()));
        let (user, hosts) = authority.split_at(authority.rfind('@').map_or(0, |at| at + 1));
        let with_host = |host: &str| {
            let unnamed = if host.is_empty() || host.starts_with(':') { "localhost" } else { "" };
            Url::parse(&format!("postgres://{user}{unnamed}{host}{rest}")).ok()
        };
        let url = hosts.split(',').map(with_host).collect::<Option<Vec<_>>>()?.swap_remove(0);
        let is_sound = url.fragment().is_none() && !url.path().contains('@');
        is_sound.then(|| Self { url, hosts: hosts.to_owned() })
    }

    fn parameters(&self) -> impl Iterator<Item = &str> {
        self.url.query().unwrap_or_default().split('&').filter(|pair| !pair.is_empty())
    }

    /// What libpq is given.
    pub(super) fn connection_string(&self) -> String {
        let mut parameters: Vec<_> = [TIME_LIMITS].into_iter().chain(self.parameters()).map(str::to_owned).collect();
        parameters.extend(self.system_roots());
        let user = &self.url[..Position::BeforeHost];
        format!("{user}{}{}?{}", self.hosts, self.url.path(), parameters.join("&"))
    }

    /// The OpenSSL that is built in does not know where this system keeps its certificates. With a weaker `sslmode`
    /// nothing is added, and libpq refuses the pair.
    fn system_roots(&self) -> Option<String> {
        let is_weak = |pair: &str| pair.starts_with("sslmode=") && pair != "sslmode=verify-full";
        if !self.parameters().any(|pair| pair == SYSTEM_ROOTS) || self.parameters().any(is_weak) {
            return None;
        }
        let file = openssl_probe::probe().cert_file?;
        let escaped: String = file.to_string_lossy().bytes().map(|byte| format!("%{byte:02X}")).collect();
        Some(format!("sslmode=verify-full&sslrootcert={escaped}"))
    }

    /// libpq quotes the part of a URL that it cannot read.
    pub(super) fn hide_password(&self, message: &str) -> String {
        let in_query = self.parameters().filter_map(|pair| pair.split_once("password=")).map(|(_, value)| value);
        let passwords = self.url.password().into_iter().chain(in_query).filter(|password| !password.is_empty());
        passwords.fold(message.to_owned(), |text, password| text.replace(password, "***"))
    }
}

impl std::ops::Deref for PostgresUrl {
    type Target = Url;

    fn deref(&self) -> &Url {
        &self.url
    }
}

impl fmt::Display for PostgresUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "postgres://{}{}", self.hosts, self.url.path())
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(path) => path.display().fmt(f),
            Self::Postgres(url) => url.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_reaches_libpq_with_its_hosts_and_is_shown_without_its_user() {
        for (text, shown, given) in [
            ("postgres://u@h1:1,h2:2/db", "postgres://h1:1,h2:2/db", "postgres://u@h1:1,h2:2/db?LIMITS"),
            ("postgres://u@/db?host=/sock", "postgres:///db", "postgres://u@/db?LIMITS&host=/sock"),
            ("PostgreSQL://u:p@ss@[::1]:5,:6", "postgres://[::1]:5,:6", "postgres://u:p%40ss@[::1]:5,:6?LIMITS"),
        ] {
            let Ok(Location::Postgres(url)) = Location::parse(text) else { panic!("{text}") };
            assert_eq!(url.to_string(), shown);
            assert_eq!(url.connection_string(), given.replace("LIMITS", TIME_LIMITS));
        }
    }

    #[test]
    fn a_path_is_told_from_a_mistyped_address() {
        for path in ["agents.db", "/srv/a@b/agents.db", "./a:b.db", r"C:\rules\agents.db", "postgres/agents.db"] {
            assert!(matches!(Location::parse(path), Ok(Location::Sqlite(_))), "{path}");
        }
        for address in ["db:5432/agents", "ada@db/agents", "host=db", "postgres//db/agents", "pg//ada:secret@db"] {
            assert!(Location::parse(address).is_err(), "{address}");
        }
    }
}
