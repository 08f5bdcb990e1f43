fn main() -> std::process::ExitCode {
    lightbench::cli::main()
}
