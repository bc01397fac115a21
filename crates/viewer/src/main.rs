//! The `ik-viewer` program.

fn main() -> std::process::ExitCode {
    viewer::main()
}
