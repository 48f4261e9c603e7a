//! What must not leave the machine: a file that a rule forbids reading, or that looks like a secret. A rule
//! counts whatever its severity and whatever overrides it.

use regex::Regex;

use crate::check::Area;
use crate::evaluate::{InvariantEvaluator, Unreadable};
use crate::id::Id;
use crate::invariant::{Invariant, InvariantError, Status};

/// Globs, in lower case.
const SECRET_FILES: &str = ".env .env.* *.env .envrc .dev.vars *.{pem,key,p8,p12,pfx,ppk,jks,keystore,kdbx,gpg} \
    *.{tfvars,tfstate} id_{rsa,dsa,ecdsa,ed25519}* .{npmrc,netrc,pypirc,pgpass,htpasswd,git-credentials} kubeconfig \
    .{ssh,aws,gnupg,kube}/ secrets/ .secrets credentials \
    *{secret,secrets,credentials,password,passwords}.{json,yaml,yml,toml,ini,txt,xml,csv,properties,conf}";
/// A template of settings, and a package of code that happens to handle secrets.
const HARMLESS_FILES: &str = "*.{example,sample,template} **/{secrets,credentials}/**/*.{go,rs,py,ts,js,java,kt,rb,cs}";

/// Private keys, and the tokens that their issuers make recognisable.
const KEYS: &str = r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\n)+[A-Za-z0-9]|(?-u:\b)(?:A[KS]IA[0-9A-Z]{16}|gh[pousr]_[A-Za-z0-9]{30}|github_pat_[A-Za-z0-9_]{30}|glpat-[A-Za-z0-9_-]{20}|xox[abprs]-[0-9]{6}|[sr]k_live_[A-Za-z0-9]{16}|AIza[A-Za-z0-9_-]{35}|(?:hf|npm)_[A-Za-z0-9]{34})";
/// What may be a password or a key: in a URL, after `sk-`, or given to a name that says so.
const VALUES: &str = r#"://[^/:@ \n]+:([A-Za-z0-9%!_+-]{8,})@|(?-u:\b)sk-([A-Za-z0-9_-]{20,})|(?mi-u:(?:secret|password|passwd|token|api[_-]?key|access[_-]?key)[a-z_]*["']?[ \t]*[:=][ \t]*(?:["']([a-z0-9/+=_!@#%-]{12,})["']|([a-z0-9/+=!@#%-]{12,})$))"#;

/// Worded to follow "because".
#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum Withheld {
    #[error("invariant {0} forbids reading it")]
    Forbidden(Id),
    #[error("its name looks like that of a secret")]
    SecretName,
    #[error("line {0} looks like a secret")]
    SecretLine(usize),
}

pub(super) struct Screen {
    secret_files: Area,
    keys: Regex,
    values: Regex,
    unreadable: Unreadable,
    /// For what else a person's own rules say to reading a file. None is trusted to set another aside.
    rules: InvariantEvaluator,
    /// Those of them that object to `cat` itself, which says nothing about a file.
    against_cat: Vec<Id>,
}

impl Screen {
    pub(super) fn new(rules: Vec<Invariant>) -> Result<Self, InvariantError> {
        let unreadable = Unreadable::under(&rules)?;
        let globs = |list: &str| list.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
        let regex = |source: &str| {
            let bad = |error: regex::Error| InvariantError::BadCheck {
                kind: "regular expression",
                value: source.to_owned(),
                reason: error.to_string(),
            };
            Regex::new(source).map_err(bad)
        };
        // Among hundreds of imported rules, some word matches the name of nearly every file.
        let own = rules.into_iter().filter(|rule| rule.details.source.is_none() || !rule.details.checks.is_empty());
        let rules = InvariantEvaluator::new(own.map(|rule| Invariant { is_trusted: false, ..rule }).collect())?;
        Ok(Self {
            secret_files: Area::new(&globs(SECRET_FILES), &globs(HARMLESS_FILES))?,
            keys: regex(KEYS)?,
            values: regex(VALUES)?,
            unreadable,
            against_cat: objectors(&rules, "cat"),
            rules,
        })
    }

    pub(super) fn path(&self, path: &str) -> Result<(), Withheld> {
        if self.secret_files.covers(&path.to_lowercase()) {
            return Err(Withheld::SecretName);
        }
        let by_command = || {
            let reading = format!("cat {}", shlex::try_quote(path).unwrap_or_default());
            objectors(&self.rules, &reading).into_iter().find(|id| !self.against_cat.contains(id))
        };
        self.unreadable.guard_of(path).or_else(by_command).map_or(Ok(()), |id| Err(Withheld::Forbidden(id)))
    }

    pub(super) fn text(&self, text: &str) -> Result<(), Withheld> {
        let mut values = self.values.captures_iter(text).filter_map(|found| found.iter().skip(1).flatten().next());
        let secret = self.keys.find(text).or_else(|| values.find(|value| looks_random(value.as_str())));
        secret.map_or(Ok(()), |found| Err(Withheld::SecretLine(text[..found.start()].matches('\n').count() + 1)))
    }
}

fn objectors(rules: &InvariantEvaluator, command: &str) -> Vec<Id> {
    let verdicts = rules.evaluate_command(command).verdicts.into_iter();
    verdicts.filter(|verdict| verdict.status == Status::Violated).map(|verdict| verdict.invariant.id).collect()
}

/// Whether letters and digits take turns, as they do in a key and not in `test-token-123` or `OAUTH2_TOKEN`.
fn looks_random(value: &str) -> bool {
    let turns = value.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit());
    turns.count() >= 3
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_known_by_its_name_and_code_about_secrets_is_not_one() {
        let screen = Screen::new(Vec::new()).unwrap();
        for path in ["app/.env.local", "tls/Server.PEM", "id_rsa", "config/secrets.yml", "secrets/db", ".aws/config"] {
            assert_eq!(screen.path(path), Err(Withheld::SecretName), "{path}");
        }
        for path in [".env.example", "src/secrets.rs", "pkg/credentials/store.go", "src/key.ts", "docs/env.md"] {
            assert_eq!(screen.path(path), Ok(()), "{path}");
        }
    }

    #[test]
    fn an_imported_rule_withholds_only_what_it_forbids_reading() {
        let imported = |text: &str| {
            let mut new = crate::invariant::NewInvariant::new(text);
            new.details.source = Some("AGENTS.md".to_owned());
            Invariant::shared("imported", new, false)
        };
        let rules = ["Never read `data/customers/`", "Do not use `RUNNING`", "Never import from `src/run/`"];
        let screen = Screen::new(rules.map(imported).into()).unwrap();
        assert_eq!(screen.path("data/customers/a.csv"), Err(Withheld::Forbidden(Id::named("imported"))));
        assert_eq!(screen.path("src/run/run.py"), Ok(()));
    }

    #[test]
    fn a_secret_is_known_by_its_text_and_a_placeholder_is_not_one() {
        let (screen, random) = (Screen::new(Vec::new()).unwrap(), "a1B2c3".repeat(6));
        for line in [
            format!("-----BEGIN RSA {} KEY-----\n{random}", "PRIVATE"),
            format!("id = AKIA{}", "Q7".repeat(8)),
            format!("use(ghp_{random})"),
            format!("Bearer sk-{random}"),
            format!("postgres://shop:{random}@db/shop"),
            format!("\"apiKey\": \"{random}\","),
            format!("DB_PASSWORD={random}"),
        ] {
            assert_eq!(screen.text(&format!("first\n{line}\n")), Err(Withheld::SecretLine(2)), "{line}");
        }
        for line in
            ["token = \"test-token-123\"", "password: ${DB_PASSWORD}", "token = sha256sum4(x)", "a://u:password@h"]
        {
            assert_eq!(screen.text(line), Ok(()), "{line}");
        }
    }
}
