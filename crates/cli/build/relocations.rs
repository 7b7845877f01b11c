//! For the build scripts of `reins` and of the app.

use std::env;
use std::process::Command;

/// Each start of a program reads the whole table of relocations: megabytes, unless it is packed.
/// glibc reads a packed one from 2.36 on, so what is built on such a system needs at least that.
pub fn pack() {
    let target = env::var("TARGET").unwrap_or_default();
    if !target.ends_with("-linux-gnu") || env::var("HOST").ok() != Some(target) {
        return;
    }
    let Ok(said) = Command::new("getconf").arg("GNU_LIBC_VERSION").output() else { return };
    let said = String::from_utf8_lossy(&said.stdout);
    let minor = said.trim().strip_prefix("glibc 2.").and_then(|rest| rest.split('.').next()?.parse::<u32>().ok());
    if minor.is_some_and(|minor| minor >= 36) {
        println!("cargo::rustc-link-arg=-Wl,-z,pack-relative-relocs");
    }
}
