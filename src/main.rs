fn main() -> std::process::ExitCode {
    reseat::main()
}
