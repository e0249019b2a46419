//! Signals on Linux and macOS.

use std::ffi::c_int;
use std::io;
use std::process::Command;

use dungbeetle_link::brake;
use signal_hook::consts::{
    SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ,
};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use super::request::{is_repeat, request_stop};

/// These always ask the work to stop.
const REQUESTS: [c_int; 3] = [SIGINT, SIGTERM, SIGHUP];
/// These kill the process as usual, unless that would leave a robot driving.
const KILLERS: [c_int; 6] = [SIGQUIT, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ];

pub fn listen() -> io::Result<()> {
    let wanted = [&REQUESTS[..], &KILLERS, &[SIGTSTP]].concat();
    let mut signals = Signals::new(not_ignored(&wanted).unwrap_or(wanted))?;
    std::thread::Builder::new()
        .name("signals".into())
        .spawn(move || signals.forever().for_each(react))?;
    Ok(())
}

fn react(signal: c_int) {
    let acts_as_usual = match signal {
        SIGTSTP => true,
        SIGINT | SIGQUIT if is_repeat() => true,
        _ => KILLERS.contains(&signal) && !brake::has_robots(),
    };
    if acts_as_usual {
        brake::hold_during(|| drop(emulate_default_handler(signal)));
    } else {
        request_stop();
    }
}

/// Leaves out the signals that this process was told to ignore, as by `nohup`. `None` if that
/// cannot be found out.
///
/// Asking `sigaction` takes unsafe code, and only Linux has the answer in a file. But a child
/// inherits what is ignored, and POSIX forbids a shell to trap such a signal. So a shell sends
/// itself each one, and prints those that it traps.
fn not_ignored(signals: &[c_int]) -> Option<Vec<c_int>> {
    const SCRIPT: &str =
        r#"for signal do trap "echo $signal" "$signal"; kill -"$signal" $$; done; exit 0"#;
    let numbers = signals.iter().map(c_int::to_string);
    let shell = Command::new("/bin/sh")
        .args(["-c", SCRIPT, "sh"])
        .args(numbers)
        .env_clear()
        .output();
    let printed = shell.ok().filter(|shell| shell.status.success())?.stdout;
    String::from_utf8_lossy(&printed)
        .lines()
        .map(|line| line.parse().ok())
        .collect()
}
