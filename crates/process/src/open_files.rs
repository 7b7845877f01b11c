//! How many files this process may have open.

#![allow(unsafe_code, reason = "the standard library has no resource limits")]

/// macOS starts an app with room for 256, which some dozens of sessions and terminals would use up.
pub fn raise_open_file_limit() {
    #[cfg(unix)]
    {
        /// What Linux usually gives. Children inherit the limit, and some cannot `select` on a higher number.
        const ENOUGH: libc::rlim_t = 1024;
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: `limit` is valid for the write, and then for the read.
        unsafe {
            if libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit) == 0 && limit.rlim_cur < ENOUGH {
                limit.rlim_cur = ENOUGH.min(limit.rlim_max);
                libc::setrlimit(libc::RLIMIT_NOFILE, &limit);
            }
        }
    }
}
