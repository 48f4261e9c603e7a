//! `cargo xtask test`. Outside CI a missing program skips its tests; it never does so silently.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::cargo;
use crate::postgres::{self, Postgres};
use crate::tools::{self, Run};

const POSTGRES_VARIABLE: &str = "AGENTS_TEST_POSTGRES";

struct Need {
    /// As Debian calls them.
    packages: &'static str,
    is_met: fn() -> bool,
    otherwise: &'static str,
}

const NEEDS: [Need; 5] = [
    Need {
        packages: "make perl",
        is_met: || tools::find("make").is_some() && works("perl", &["-MFindBin", "-MIPC::Cmd", "-e1"]),
        otherwise: "the bundled OpenSSL may not build",
    },
    Need { packages: "git", is_met: || works("git", &["--version"]), otherwise: "the tests that use git are skipped" },
    Need {
        packages: "python3",
        is_met: || works("python3", &["-c", "import json"]),
        otherwise: "the tests of Python steps are skipped",
    },
    Need {
        packages: "swi-prolog-core swi-prolog-core-packages",
        is_met: || works("swipl", &["-g", "use_module(library(time))", "-t", "halt"]),
        otherwise: "the tests of Prolog steps are skipped",
    },
    Need {
        packages: "postgresql openssl",
        is_met: || tools::variable(POSTGRES_VARIABLE).is_some() || can_start_postgres(),
        otherwise: "the PostgreSQL tests are skipped",
    },
];

pub fn run(arguments: &[&str]) -> Result<()> {
    let fixture = Fixture::prepare()?;
    if arguments.is_empty() {
        cargo::command("test --package xtask").run()?;
    }
    fixture.run(cargo::command("test --package agents --no-fail-fast").args(arguments))
}

/// What the tests need around them.
pub struct Fixture {
    postgres: Option<Postgres>,
    gaps: Vec<String>,
}

impl Fixture {
    pub fn prepare() -> Result<Self> {
        let mut missing: Vec<_> = NEEDS.iter().filter(|need| !(need.is_met)()).collect();
        if !missing.is_empty() && tools::is_root() && tools::find("apt-get").is_some() {
            install(&missing).unwrap_or_else(|error| eprintln!("warning: {error:#}"));
            missing.retain(|need| !(need.is_met)());
        }
        let gap = |need: &&Need| format!("{} (on Debian: apt-get install {})", need.otherwise, need.packages);
        let mut fixture = Self { postgres: None, gaps: missing.iter().map(gap).collect() };
        if tools::variable(POSTGRES_VARIABLE).is_none() && can_start_postgres() {
            match Postgres::start() {
                Ok(postgres) => fixture.postgres = Some(postgres),
                Err(error) => fixture.gaps.push(format!("the PostgreSQL tests are skipped: {error:#}")),
            }
        }
        let may_skip = std::env::var_os("CI").is_none();
        ensure!(may_skip || fixture.gaps.is_empty(), "CI is set and allows none of this:\n{}", fixture.gaps.join("\n"));
        Ok(fixture)
    }

    /// Runs a test command, and then says what it had to do without.
    pub fn run(&self, command: &mut Command) -> Result<()> {
        let result = command.envs(self.postgres.iter().map(|postgres| (POSTGRES_VARIABLE, &postgres.url))).run();
        self.gaps.iter().for_each(|gap| eprintln!("warning: {gap}"));
        result
    }
}

fn can_start_postgres() -> bool {
    postgres::programs().is_some() && tools::find("openssl").is_some()
}

fn works(program: &str, arguments: &[&str]) -> bool {
    Command::new(program).args(arguments).run_quietly().is_ok()
}

fn install(needs: &[&Need]) -> Result<()> {
    Command::new("apt-get").args(["update", "--quiet"]).run()?;
    Command::new("apt-get")
        .args(["install", "--yes", "--quiet", "--no-install-recommends"])
        .args(needs.iter().flat_map(|need| need.packages.split(' ')))
        .env("DEBIAN_FRONTEND", "noninteractive")
        .run()
}
