fn main() -> std::process::ExitCode {
    assay::engine_main()
}
