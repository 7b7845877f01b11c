//! The few programs that may outlive Reins: git, and the user's editor.

use std::ffi::OsStr;
use std::process::Command;

/// As `Command::new`, but Windows opens no console for it, as it would for each program that the app starts.
pub fn windowless(program: impl AsRef<OsStr>) -> Command {
    #[allow(unused_mut, reason = "only Windows changes it")]
    let mut command = Command::new(program);
    #[cfg(windows)]
    {
        use std::os::windows::process::CommandExt;
        command.creation_flags(windows_sys::Win32::System::Threading::CREATE_NO_WINDOW);
    }
    command
}
