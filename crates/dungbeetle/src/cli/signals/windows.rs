//! Console events on Windows.
//!
//! When the console is closed, Windows ends the process as soon as the handler returns. Tokio's
//! never returns, which gives the work about five seconds to stop the robot and save.

use std::io;
use std::task::{Context, Poll};

use dungbeetle_link::brake;
use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close, ctrl_logoff, ctrl_shutdown};

use super::request::{is_repeat, request_stop};

/// The status of a process that Windows itself ends for Ctrl-C.
const STATUS_CONTROL_C_EXIT: u32 = 0xC000_013A;

pub fn listen() -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    let mut interrupt = ctrl_c()?;
    let mut quit = ctrl_break()?;
    let mut close = ctrl_close()?;
    let mut log_off = ctrl_logoff()?;
    let mut shut_down = ctrl_shutdown()?;
    let attend = move |context: &mut Context| -> Poll<()> {
        while interrupt.poll_recv(context).is_ready() || quit.poll_recv(context).is_ready() {
            if is_repeat() {
                brake::hold_during(|| std::process::exit(STATUS_CONTROL_C_EXIT as i32));
            }
            request_stop();
        }
        while close.poll_recv(context).is_ready()
            || log_off.poll_recv(context).is_ready()
            || shut_down.poll_recv(context).is_ready()
        {
            request_stop();
        }
        Poll::Pending
    };
    std::thread::Builder::new()
        .name("signals".into())
        .spawn(move || runtime.block_on(std::future::poll_fn(attend)))?;
    Ok(())
}
