//! Keeps a child process, and all that it starts, from outliving this program.

use std::io;
use std::process::{Child, Command};

/// Ends every process of a group when it is dropped, or when this program ends in any way.
pub(crate) struct ProcessGroup(Option<Child>);

impl ProcessGroup {
    /// Has `member` start in a new group, with a shell that kills the group when its input ends. That input ends
    /// when this program does, even by a signal that cannot be caught.
    #[cfg(unix)]
    pub(crate) fn around(member: &mut Command) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        let mut command = Command::new("/bin/sh");
        command.args(["-c", "read -r _; kill -s KILL 0"]).process_group(0);
        let guard = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        member.process_group(guard.id() as i32);
        Ok(Self(Some(guard)))
    }

    #[cfg(not(unix))]
    pub(crate) fn around(_: &mut Command) -> io::Result<Self> {
        Ok(Self(None))
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        // Waiting closes the guard's input. It fails only for a guard that has already gone.
        let _ = self.0.as_mut().map(Child::wait);
    }
}
