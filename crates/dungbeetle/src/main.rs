//! The `dungbeetle` command.

/// Breeding programs is mostly making and dropping small lists.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    dungbeetle::command_line(std::env::args_os()).into()
}
