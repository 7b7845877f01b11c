//! The permissions that the user's other programs would give something new.

pub(super) fn new_file_mode() -> u32 {
    new_folder_mode() & 0o666
}

/// The umask can be read only by changing it for every thread, so a folder is made to see what it gets.
#[cfg(unix)]
pub(super) fn new_folder_mode() -> u32 {
    use std::fs::Permissions;
    use std::os::unix::fs::PermissionsExt;

    static MODE: std::sync::OnceLock<u32> = std::sync::OnceLock::new();
    if let Some(mode) = MODE.get() {
        return *mode;
    }
    let probe = tempfile::Builder::new().permissions(Permissions::from_mode(0o777)).tempdir();
    match probe.and_then(|folder| folder.path().metadata()) {
        Ok(found) => *MODE.get_or_init(|| found.permissions().mode() & 0o777),
        Err(_) => 0o700,
    }
}

#[cfg(not(unix))]
pub(super) fn new_folder_mode() -> u32 {
    0o755
}
