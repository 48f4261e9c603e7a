//! The `agents` command.

fn main() -> std::process::ExitCode {
    agents::run_command_line()
}
