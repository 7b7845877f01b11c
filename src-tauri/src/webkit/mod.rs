//! Tunes WebKitGTK. A variable that the user has set is kept.

#[cfg(target_os = "linux")]
mod caches;

use std::env;

/// With no GPU, each whole frame would be composited in an OpenGL that is emulated on the CPU. That takes far more
/// time and memory than painting only what has changed.
const NO_COMPOSITING: &str = "WEBKIT_DISABLE_DMABUF_RENDERER";

/// Overlay scroll bars fade in and out, and with no compositing each step paints their whole pane again.
const STEADY_SCROLL_BARS: (&str, &str) = ("GTK_OVERLAY_SCROLLING", "0");

/// JavaScriptCore spends memory for speed, the more so the more the machine has. The page stays open all day and
/// computes little, so it collects garbage early, and interprets its scripts.
const THRIFT: [(&str, &str); 4] = [
    ("JSC_forceMiniVMMode", "1"),
    // The garbage that a page or worker may hold before any is collected. It would be 32 MB for each. With much
    // less than this, the first collection would hold up the first frame.
    ("JSC_largeHeapSize", "8000000"),
    ("JSC_useJIT", "0"),
    // For WebKit's own processes. Each thread would otherwise keep a heap of its own in glibc.
    ("MALLOC_ARENA_MAX", "1"),
];

/// Call it before any thread starts.
pub fn tune() {
    if !cfg!(target_os = "linux") {
        return;
    }
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code, reason = "this process has read MALLOC_ARENA_MAX already")]
    // SAFETY: it takes two numbers, and no other thread is allocating yet.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 2);
    }
    tune_painting();
    choose(&THRIFT);
    #[cfg(target_os = "linux")]
    caches::keep_small();
}

/// All that the side window takes. Call it before any thread starts.
pub fn tune_painting() {
    if cfg!(target_os = "linux") && !has_gpu() {
        choose(&[(NO_COMPOSITING, "1"), STEADY_SCROLL_BARS]);
    }
}

fn choose(choices: &[(&str, &str)]) {
    for (name, value) in choices.iter().filter(|(name, _)| env::var_os(name).is_none()) {
        #[allow(unsafe_code, reason = "there is no other way to tell WebKitGTK")]
        // SAFETY: there is no other thread yet that could read the environment.
        unsafe {
            env::set_var(name, value);
        }
    }
}

pub fn paints_on_cpu() -> bool {
    cfg!(target_os = "linux") && env::var_os(NO_COMPOSITING).is_some_and(|value| value != "0")
}

/// WebKit's caret never stops blinking, as GTK's own does, and painting it on the CPU takes 1% of a core all day.
#[cfg(target_os = "linux")]
pub fn steady_caret() {
    use gtk::prelude::ObjectExt;

    if let Some(settings) = gtk::Settings::default().filter(|_| paints_on_cpu()) {
        // With `gtk-cursor-blink` off, WebKitGTK 2.50 draws frames without end.
        settings.set_property("gtk-cursor-blink-time", i32::MAX);
    }
}

/// Looks for a render node, or the device of a driver that has none: NVIDIA's, WSL's, Arm's and Vivante's.
fn has_gpu() -> bool {
    let holds = |folder: &str, starts: &[&str]| {
        let mut names = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
        names.any(|name| starts.iter().any(|start| name.to_string_lossy().starts_with(start)))
    };
    holds("/dev/dri", &["renderD"]) || holds("/dev", &["nvidia", "dxg", "mali", "galcore"])
}
