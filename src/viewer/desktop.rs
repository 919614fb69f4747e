//! What differs when the program is opened from Finder or Explorer, and not from a terminal.

#[cfg(windows)]
fn is_without_terminal() -> bool {
    std::os::windows::io::AsRawHandle::as_raw_handle(&std::io::stderr()).is_null()
}

#[cfg(unix)]
fn is_without_terminal() -> bool {
    const LAUNCHD: u32 = 1;
    let is_bundled = || std::env::current_exe().is_ok_and(|program| program.with_file_name("../Info.plist").exists());
    cfg!(target_os = "macos") && std::os::unix::process::parent_id() == LAUNCHD && is_bundled()
}

/// Otherwise the program would exit silently.
pub(crate) fn show_error_if_no_terminal(text: &str) {
    if is_without_terminal() {
        rfd::MessageDialog::new()
            .set_level(rfd::MessageLevel::Error)
            .set_title("splatscope")
            .set_description(text)
            .show();
    }
}

/// Finder starts a program in the root folder, where a screenshot or a plain file name could not be saved.
pub(super) fn leave_root_folder() {
    let is_in_root = std::env::current_dir().is_ok_and(|folder| folder.parent().is_none());
    if let Some(home) = std::env::home_dir().filter(|_| is_in_root && cfg!(unix) && is_without_terminal()) {
        std::env::set_current_dir(home).ok();
    }
}
