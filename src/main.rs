fn main() -> std::process::ExitCode {
    reseat::cli::main()
}
