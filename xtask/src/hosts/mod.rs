//! `cargo xtask hosts`: the installed hooks in fresh copies of the real clients, each driven by a scripted model.
//! The clients are confined as those of `real-programs` are.

mod act;
mod codex;
mod host;
mod stage;
mod trials;

use std::path::Path;

use anyhow::{Result, bail, ensure};

use crate::real_programs::client::Sandbox;
use crate::real_programs::isolation;
use host::{HOSTS, Host};
use stage::Stage;
use trials::{TRIALS, Trial};

pub fn run(names: &[&str]) -> Result<()> {
    let mut clients: Vec<_> = choose(names)?.0.iter().map(|host| host.client).collect();
    clients.dedup();
    isolation::restart("hosts", &clients, names)
}

pub fn run_isolated(binary: &Path, prefix: &Path, names: &[&str]) -> Result<()> {
    isolation::confirm()?;
    let (hosts, trials) = choose(names)?;
    let (mut ran, mut failed) = (0, 0);
    for host in hosts {
        println!("{}: {}", host.name, Sandbox::new(host.client, binary, prefix)?.version()?);
        for trial in trials.iter().filter(|trial| (trial.applies)(host)) {
            ran += 1;
            match Stage::new(host, binary, prefix).and_then(|mut stage| (trial.run)(&mut stage)) {
                Ok(()) => println!("  ok      {}", trial.name),
                Err(error) => {
                    failed += 1;
                    println!("  FAILED  {}: {error:#}", trial.name);
                }
            }
        }
    }
    ensure!(ran > 0, "none of these trials applies to these hosts");
    ensure!(failed == 0, "{failed} of {ran} trials failed");
    println!("All {ran} trials hold");
    Ok(())
}

/// The hosts and the trials that are named. Naming none of a kind means all of that kind.
fn choose(names: &[&str]) -> Result<(Vec<&'static Host>, Vec<&'static Trial>)> {
    fn named<T>(all: &'static [T], is_named: impl Fn(&T) -> bool) -> Vec<&'static T> {
        let takes_all = !all.iter().any(&is_named);
        all.iter().filter(|each| takes_all || is_named(each)).collect()
    }
    let hosts: Vec<_> = HOSTS.iter().map(|host| host.name).collect();
    let trials: Vec<_> = TRIALS.iter().map(|trial| trial.name).collect();
    if let Some(name) = names.iter().find(|name| !hosts.contains(name) && !trials.contains(name)) {
        bail!("`{name}` is neither a host ({}) nor a trial ({})", hosts.join(", "), trials.join(", "));
    }
    Ok((named(HOSTS, |host| names.contains(&host.name)), named(TRIALS, |trial| names.contains(&trial.name))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_narrow_their_own_kind_alone() {
        let (hosts, trials) = choose(&["gemini"]).unwrap();
        assert_eq!((hosts.len(), hosts[0].name, trials.len()), (1, "gemini", TRIALS.len()));
        let (hosts, trials) = choose(&["ask"]).unwrap();
        assert_eq!((hosts.len(), trials.len(), trials[0].name), (HOSTS.len(), 1, "ask"));
        assert!(choose(&["gemini", "geminy"]).is_err());
    }
}
