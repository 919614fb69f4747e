//! The `splatscope` program.

fn main() -> std::process::ExitCode {
    splatscope::run_command_line()
}
