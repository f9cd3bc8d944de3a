//! The `sparkfit` command.

fn main() -> std::process::ExitCode {
    sparkfit::run()
}
