//! All that differs between hosts.

use std::path::Path;

use serde_json::Value;

use crate::hook::act::Act;
use crate::hook::error::Result;
use crate::hook::fields::Fields;

/// When a host calls the hook.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Moment {
    Start,
    Prompt,
    /// The agent is about to lose its context, and no start will follow.
    Compacting,
    Tool,
    AfterTool,
    Stop,
}

/// What is said where nothing is stopped.
#[derive(Debug, Default)]
pub(crate) struct Remarks {
    pub(crate) for_user: Option<String>,
    pub(crate) for_agent: Option<String>,
}

pub(crate) struct Adapter {
    /// As on our command line.
    pub(crate) name: &'static str,
    pub(crate) title: &'static str,
    /// The file that holds the hook, from the project's root.
    pub(crate) settings: &'static str,
    /// Its folder in the user's home, and the variable that names another.
    pub(crate) user_folder: (&'static str, Option<&'static str>),
    /// What its user still has to do once the hook is installed.
    pub(crate) next_step: &'static str,
    /// What goes to stdout at an event where nothing is stopped. Never an approval.
    pub(crate) pass: fn(&str, &Remarks) -> Option<Value>,
    /// What goes to stdout beside exit 2 and the reason on stderr.
    pub(crate) block: fn(&str) -> Option<Value>,
    /// With `--json`, a block from its reason and a word for the user, where the host shows that better.
    pub(crate) deny: Option<fn(&str, &str) -> Denial>,
    /// None where a question would hang, or let the act through.
    pub(crate) ask: Option<fn(&str) -> Value>,
    /// The `decision` that sends the agent back to work, where exit 2 does not.
    pub(crate) send_back: Option<&'static str>,
    /// Other files in which hooks can be switched off.
    pub(in crate::hook) switches: &'static [&'static str],
    /// The folders in its user's folder where the agent writes plans and notes.
    pub(in crate::hook) notes: &'static [&'static str],
    pub(in crate::hook) allows_comments: bool,
    /// A settings file with nothing in it.
    pub(in crate::hook) blank: &'static str,
    pub(in crate::hook) events: &'static [(Moment, &'static str)],
    /// The item of an event's array that runs a command, with a time-out in seconds.
    pub(in crate::hook) entry: fn(Moment, &str, u64) -> Value,
    pub(in crate::hook) read: fn(&Fields<'_>, Option<&Path>) -> Result<Act>,
}

pub(crate) enum Denial {
    /// With exit 0.
    Alone(Value),
    /// With exit 2 and the reason on stderr.
    Beside(Value),
}

impl Adapter {
    pub(crate) fn event(&self, moment: Moment) -> &'static str {
        self.events.iter().find(|(own, _)| *own == moment).map_or("", |(_, name)| name)
    }

    pub(in crate::hook) fn moment_of(&self, event: &str) -> Option<Moment> {
        self.events.iter().find(|(_, name)| name.eq_ignore_ascii_case(event)).map(|(moment, _)| *moment)
    }

    /// Whether what the agent should hear about an act has to wait until the act is done.
    pub(crate) fn speaks_after_tools(&self) -> bool {
        !self.event(Moment::AfterTool).is_empty()
    }

    /// The file that holds the hook for all of a user's projects, from its user's folder.
    pub(crate) fn user_settings(&self) -> &'static str {
        self.settings.split_once('/').map_or(self.settings, |(_, rest)| rest)
    }
}
