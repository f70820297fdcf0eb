fn main() -> std::process::ExitCode {
    k136_lint::run()
}
