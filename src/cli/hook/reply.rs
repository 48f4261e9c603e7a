//! An answer, in the form and with the exit code that its host takes.

use serde_json::json;

use super::reason;
use crate::cli::{Exit, output};
use crate::hook::{Adapter, Denial, Moment, Remarks};

/// The code with which every host is stopped. Wrong usage has it too, and so blocks as well.
pub(super) const BLOCK: Exit = Exit::Usage;

pub(super) enum Answer {
    Pass(Remarks),
    Block {
        reason: String,
        /// For the user alone, since it may name a way round the rule.
        advice: String,
    },
    Ask(String),
    /// The agent is to go on working.
    SendBack(String),
}

impl Answer {
    pub(super) fn silent() -> Self {
        Self::Pass(Remarks::default())
    }

    pub(super) fn block(reason: String) -> Self {
        Self::Block { advice: reason.lines().next().unwrap_or_default().to_owned(), reason }
    }

    pub(super) fn telling_user(text: Option<String>) -> Self {
        Self::Pass(Remarks { for_user: text, for_agent: None })
    }

    /// Without `json`, a tool is stopped by exit 2 alone, as the entries of earlier releases expect.
    pub(super) fn send(self, adapter: &Adapter, moment: Moment, json: bool) -> Exit {
        let (reply, complaint) = match self {
            Self::Pass(remarks) => ((adapter.pass)(adapter.event(moment), &remarks), None),
            Self::Block { reason, advice } => match adapter.deny.filter(|_| json).map(|deny| deny(&reason, &advice)) {
                Some(Denial::Alone(reply)) => (Some(reply), None),
                Some(Denial::Beside(reply)) => (Some(reply), Some(reason)),
                None => ((adapter.block)(&reason), Some(reason)),
            },
            Self::Ask(reason) => adapter.ask.map_or((None, Some(reason.clone())), |ask| (Some(ask(&reason)), None)),
            Self::SendBack(reason) => match adapter.send_back {
                Some(decision) => (Some(json!({"decision": decision, "reason": reason})), None),
                None => (None, Some(reason)),
            },
        };
        complaint.iter().for_each(|reason| output::say(reason));
        match reply.map(|reply| output::json(&reply)) {
            Some(Err(failure)) => {
                output::say(&reason::failed(&failure.message));
                BLOCK
            }
            _ if complaint.is_some() => BLOCK,
            _ => Exit::Success,
        }
    }
}
