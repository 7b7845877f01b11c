//! The terminal that Reins itself runs in.

#![allow(unsafe_code, reason = "the standard library cannot discard a terminal's input")]

/// Throws away what was typed at stdin and not read yet. It does nothing if stdin is no terminal.
pub fn discard_typed_input() {
    #[cfg(unix)]
    // SAFETY: It takes two integers and touches no memory of ours.
    unsafe {
        libc::tcflush(libc::STDIN_FILENO, libc::TCIFLUSH);
    }
    #[cfg(windows)]
    // SAFETY: The handle is only borrowed, and the call fails cleanly on one that is no console.
    unsafe {
        use std::os::windows::io::AsRawHandle;
        windows_sys::Win32::System::Console::FlushConsoleInputBuffer(std::io::stdin().as_raw_handle());
    }
}
