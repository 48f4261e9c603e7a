//! A throw-away PostgreSQL on loopback, with TLS. It never touches a cluster that is already there.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::tools::{self, Run, Server};

pub struct Postgres {
    /// Of the maintenance database, as a superuser.
    pub url: String,
    // Dropped in this order: the server ends before its folder goes.
    _server: Server,
    cluster: Cluster,
}

struct Cluster {
    programs: PathBuf,
    folder: TempDir,
    /// The user and group to run as, since PostgreSQL refuses root.
    owner: Option<(u32, u32)>,
}

/// The folder of the server's programs, which Debian keeps off `PATH`.
pub fn programs() -> Option<PathBuf> {
    let on_path = tools::find("initdb").and_then(|path| Some(path.canonicalize().ok()?.parent()?.to_owned()));
    let mut versions: Vec<_> = std::fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten().collect();
    versions.sort_by_key(|entry| entry.file_name().to_string_lossy().parse::<u32>().unwrap_or(0));
    let packaged = versions.into_iter().rev().map(|entry| entry.path().join("bin"));
    on_path.into_iter().chain(packaged).find(|folder| folder.join("postgres").is_file())
}

impl Postgres {
    pub fn start() -> Result<Self> {
        let cluster = Cluster::new(programs().context("PostgreSQL is not installed")?)?;
        // The hasher's keys come from the operating system.
        let password = format!("pw{:016x}", RandomState::new().hash_one(()));
        let port = tools::free_port()?.to_string();
        cluster.create(&password)?;

        let mut command = cluster.program("postgres");
        command.args(["-D", "data", "-h", "127.0.0.1", "-p", &port]);
        for setting in ["ssl=on", "unix_socket_directories=", "fsync=off", "max_connections=300"] {
            command.args(["-c", setting]);
        }
        let probe = ["--host", "127.0.0.1", "--port", &port, "--username", "agents", "--dbname", "postgres"];
        let is_ready = || cluster.program("pg_isready").args(probe).run_quietly().is_ok();
        let server = Server::start(&mut command, Duration::from_secs(60), is_ready)?;
        Ok(Self { url: format!("postgres://agents:{password}@127.0.0.1:{port}/postgres"), _server: server, cluster })
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        // A kill alone would leave its workers and its shared memory behind.
        if let Err(error) = self.cluster.program("pg_ctl").args(["stop", "-D", "data", "-m", "immediate"]).run_quietly()
        {
            eprintln!("warning: {error:#}");
        }
    }
}

impl Cluster {
    fn new(programs: PathBuf) -> Result<Self> {
        let id = |flag| anyhow::Ok(Command::new("id").args([flag, "nobody"]).read()?.trim().parse::<u32>()?);
        let owner = if tools::is_root() { Some((id("-u")?, id("-g")?)) } else { None };
        // Root's own TMPDIR may be closed to other users.
        let parent = if owner.is_some() { "/tmp".into() } else { std::env::temp_dir() };
        let folder = TempDir::with_prefix_in("agents-postgres-", parent)?;
        #[cfg(unix)]
        {
            std::fs::set_permissions(&folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
            std::os::unix::fs::chown(&folder, owner.map(|ids| ids.0), owner.map(|ids| ids.1))?;
        }
        Ok(Self { programs, folder, owner })
    }

    fn create(&self, password: &str) -> Result<()> {
        let file = self.folder.path().join("password");
        std::fs::write(&file, password)?;
        #[cfg(unix)]
        std::os::unix::fs::chown(&file, self.owner.map(|ids| ids.0), None)?;
        let initdb = "-D data -U agents --auth scram-sha-256 --pwfile password --encoding UTF8 --locale C --no-sync";
        self.program("initdb").args(initdb.split(' ')).run_quietly()?;
        let request = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=127.0.0.1 -keyout data/server.key";
        let mut openssl = self.command(Path::new("openssl"));
        openssl.args(request.split(' ')).args(["-out", "data/server.crt"]).run_quietly()?;
        // PostgreSQL refuses a key that others can read, and LibreSSL writes one.
        self.command(Path::new("chmod")).args(["600", "data/server.key"]).run_quietly()
    }

    fn program(&self, name: &str) -> Command {
        self.command(&self.programs.join(name))
    }

    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).env_clear().env("LC_ALL", "C");
        command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
        #[cfg(unix)]
        if let Some((user, group)) = self.owner {
            use std::os::unix::process::CommandExt;
            command.uid(user).gid(group);
        }
        command
    }
}
