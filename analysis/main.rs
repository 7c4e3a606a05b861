fn main() -> std::process::ExitCode {
    assay_cli::analysis_main()
}
