//! Ctrl+C and its kin end the program as they always do, but leave no unfinished file.

use anyhow::Result;

use crate::io::Drafts;

#[cfg(unix)]
pub(super) fn handle() -> Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};

    // SIGHUP is left alone, or `nohup` would not work.
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGXFSZ])?;
    std::thread::Builder::new().spawn(move || {
        // Once its signal is caught, a write past the limit on file sizes fails like one to a full disk.
        for signal in signals.forever().filter(|&signal| signal != SIGXFSZ) {
            let mut drafts = Drafts::lock();
            drafts.discard();
            // A shell ends its loop only if the signal itself ended the program.
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    })?;
    Ok(())
}

#[cfg(windows)]
pub(super) fn handle() -> Result<()> {
    const STATUS_CONTROL_C_EXIT: u32 = 0xC000_013A;
    Ok(ctrlc::set_handler(|| {
        let mut drafts = Drafts::lock();
        drafts.discard();
        std::process::exit(STATUS_CONTROL_C_EXIT.cast_signed())
    })?)
}
