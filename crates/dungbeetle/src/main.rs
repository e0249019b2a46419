fn main() -> std::process::ExitCode {
    dungbeetle::cli::main(std::env::args_os()).into()
}
