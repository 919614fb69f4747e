//! Ctrl+C and similar signals end the program as they always do, but leave no unfinished file.

use anyhow::Result;

use crate::io::TempFiles;

#[cfg(unix)]
pub(super) fn handle() -> Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};

    // Under `nohup`, a closed terminal must go on being ignored.
    let hangup = (!is_ignored(SIGHUP)).then_some(SIGHUP);
    let mut signals =
        signal_hook::iterator::Signals::new([SIGINT, SIGQUIT, SIGTERM, SIGXFSZ].into_iter().chain(hangup))?;
    std::thread::Builder::new().spawn(move || {
        // Once its signal is caught, a write past the limit on file sizes fails like one to a full disk.
        for signal in signals.forever().filter(|&signal| signal != SIGXFSZ) {
            let _lock = remove_temp_files();
            // A shell ends its loop only if the signal itself ended the program.
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    })?;
    Ok(())
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "no safe call tells how a signal is handled")]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only fills in the present one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(windows)]
#[expect(unsafe_code, reason = "a closed console ends the program as soon as its handler returns")]
pub(super) fn handle() -> Result<()> {
    use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;

    extern "system" fn on_console_event(_event: u32) -> i32 {
        std::mem::forget(remove_temp_files());
        false.into()
    }
    // SAFETY: the handler has the signature that is asked for, and may run on any thread.
    let is_set = unsafe { SetConsoleCtrlHandler(Some(on_console_event), true.into()) } != 0;
    anyhow::ensure!(is_set, std::io::Error::last_os_error());
    Ok(())
}

fn remove_temp_files() -> TempFiles {
    let mut temp_files = TempFiles::lock();
    temp_files.discard();
    temp_files
}
