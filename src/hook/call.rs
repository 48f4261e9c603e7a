//! The command line by which a host calls the hook, and how long that may take.

use std::time::Duration;

use super::hosts::shapes::{OR_BLOCK, OR_PASS};
use super::hosts::{Host, Moment};
use super::loosening::is_ours;
use crate::shell::{Folder, Script};

/// How much longer than our own deadline a host is told to wait. When it gives up first, the act goes ahead.
const GRACE: Duration = Duration::from_secs(10);
/// How long the programs of `succeeds` checks may take at most, when an agent stops.
pub(crate) const PROGRAMS_AT_STOP: Duration = Duration::from_secs(300);

/// How long the hook takes at most.
pub(crate) fn deadline(moment: Moment, judge: bool, seconds: Option<u64>) -> Duration {
    let own = Duration::from_secs(seconds.unwrap_or(if judge { 110 } else { 20 }));
    if moment == Moment::Stop { own.saturating_add(PROGRAMS_AT_STOP) } else { own }
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Call {
    /// Without what an entry adds for the case of a missing program.
    pub(super) line: String,
    /// Whether it runs no other program.
    pub(super) is_alone: bool,
    has_json: bool,
    has_judge: bool,
    deadline: Option<u64>,
}

impl Call {
    pub(super) fn plain(host: Host) -> Self {
        let line = format!("agents hook {}", host.adapter().name);
        Self { line, is_alone: true, has_json: false, has_judge: false, deadline: None }
    }

    /// None where a command does not run the hook of this host.
    pub(super) fn parse(host: Host, command: &str) -> Option<Self> {
        let line = [OR_BLOCK, OR_PASS].iter().find_map(|end| command.strip_suffix(end)).unwrap_or(command);
        let runs = Script::parse(line, &Folder::default()).invocations;
        let run = runs.iter().find(|run| is_ours(run) && run.words.iter().take(2).eq(["hook", host.adapter().name]))?;
        let after_flag = line.split_once("--deadline").map_or("", |(_, rest)| rest.trim_start_matches([' ', '=']));
        Some(Self {
            line: line.to_owned(),
            is_alone: runs.iter().all(|other| other.span == run.span),
            has_json: run.has("--json"),
            has_judge: run.has("--judge"),
            deadline: after_flag.split(' ').next().and_then(|seconds| seconds.parse().ok()),
        })
    }

    /// With the flags that it lacks.
    pub(super) fn completed(mut self, host: Host, judge: bool) -> Self {
        // For Cursor the flag changes nothing, and its entry stays one that an older release can run.
        let wanted = [("--json", host != Host::Cursor, &mut self.has_json), ("--judge", judge, &mut self.has_judge)];
        for (flag, _, has) in wanted.into_iter().filter(|(_, is_wanted, has)| *is_wanted && !**has) {
            self.line = format!("{} {flag}", self.line);
            *has = true;
        }
        self
    }

    /// In seconds.
    pub(super) fn timeout(&self, moment: Moment) -> u64 {
        deadline(moment, self.has_judge, self.deadline.map(|seconds| seconds.min(u32::MAX.into())))
            .saturating_add(GRACE)
            .as_secs()
    }
}
