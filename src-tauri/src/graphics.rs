//! Chooses how the page is drawn on a Linux machine with no GPU.
//!
//! WebKitGTK would composite each whole frame in an OpenGL that is emulated on the CPU, which takes far more time and
//! memory than painting only what has changed.

use std::env;

/// The user's own value, such as `0`, is kept.
const SWITCH: &str = "WEBKIT_DISABLE_DMABUF_RENDERER";

/// Call it before any thread starts.
pub fn choose() {
    if cfg!(target_os = "linux") && env::var_os(SWITCH).is_none() && !has_gpu() {
        #[allow(unsafe_code, reason = "WebKitGTK reads this from the environment alone")]
        // SAFETY: there is no other thread yet that could read the environment.
        unsafe {
            env::set_var(SWITCH, "1");
        }
    }
}

pub fn paints_on_cpu() -> bool {
    cfg!(target_os = "linux") && env::var_os(SWITCH).is_some_and(|value| value != "0")
}

/// Looks for a render node, or the device of a driver that has none: NVIDIA's, WSL's, Arm's and Vivante's.
fn has_gpu() -> bool {
    let holds = |folder: &str, starts: &[&str]| {
        let mut names = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
        names.any(|name| starts.iter().any(|start| name.to_string_lossy().starts_with(start)))
    };
    holds("/dev/dri", &["renderD"]) || holds("/dev", &["nvidia", "dxg", "mali", "galcore"])
}
