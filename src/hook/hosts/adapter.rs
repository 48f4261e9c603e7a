//! All that differs between hosts.

use std::path::Path;

use serde_json::Value;

use crate::hook::act::Act;
use crate::hook::error::Result;
use crate::hook::fields::Fields;

type Reader = fn(&Fields<'_>, Option<&Path>) -> Result<(String, Act)>;

pub(crate) struct Adapter {
    /// As on our command line.
    pub(crate) name: &'static str,
    pub(crate) title: &'static str,
    /// The file that holds the hook, from the project's root.
    pub(crate) settings: &'static str,
    /// What its user still has to do once the hook is installed.
    pub(crate) next_step: &'static str,
    /// What goes to stdout when an act is let through, perhaps with a warning. Never an approval.
    pub(crate) pass: fn(Option<&str>) -> Option<Value>,
    /// What goes to stdout beside exit 2 and the reason on stderr.
    pub(crate) block: fn(&str) -> Option<Value>,
    /// Other files in which hooks can be switched off.
    pub(in crate::hook) switches: &'static [&'static str],
    pub(in crate::hook) allows_comments: bool,
    /// A settings file with nothing in it.
    pub(in crate::hook) blank: &'static str,
    pub(in crate::hook) event: &'static str,
    /// The item of the event's array that runs a command, with a time-out in seconds.
    pub(in crate::hook) entry: fn(&str, u64) -> Value,
    pub(in crate::hook) read: Reader,
}
