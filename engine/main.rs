fn main() -> std::process::ExitCode {
    assay_engine::main()
}
