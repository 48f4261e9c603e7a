//! A command line as deeds: what it runs, and the files that it writes, with their texts where it carries them.
//! The one place for this, so that `check --command` and the hook agree.

use crate::invariant::Certainty;
use crate::shell::{Folder, Script};
use crate::subject::{Deeds, Run, touches_of};

pub(super) fn deeds<'a>(command: &str, folder: &Folder) -> Deeds<'a> {
    let script = Script::parse(command, folder);
    let (may_run_more, may_touch_more) = (script.may_run_more(), script.may_touch_more());
    let runs: Vec<_> =
        script.invocations.into_iter().map(|invocation| Run { invocation, certainty: Certainty::Sure }).collect();
    Deeds {
        touches: runs.iter().flat_map(touches_of).collect(),
        runs,
        carried: Vec::new(),
        may_run_more,
        may_touch_more,
    }
}
