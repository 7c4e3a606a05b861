fn main() -> std::process::ExitCode {
    assay::analysis_main()
}
