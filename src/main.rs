fn main() -> std::process::ExitCode {
    assay::main()
}
