//! Finding Chrome, Edge or Chromium. Nothing is run, so it costs a few looks at the disk.

use std::path::{Path, PathBuf};

use reins_process::Environment;
use reins_protocol::InstalledBrowser;

const ON_LINUX: [&str; 8] = [
    "google-chrome-stable",
    "google-chrome",
    "/opt/google/chrome/chrome",
    "microsoft-edge-stable",
    "microsoft-edge",
    "/opt/microsoft/msedge/msedge",
    "chromium",
    "chromium-browser",
];
const ON_MACOS: [&str; 3] = ["Google Chrome", "Microsoft Edge", "Chromium"];
const ON_WINDOWS: [&str; 3] = [
    r"Google\Chrome\Application\chrome.exe",
    r"Microsoft\Edge\Application\msedge.exe",
    r"Chromium\Application\chrome.exe",
];

/// The one that the user has `chosen`, or else the first that is installed.
pub fn find(environment: &Environment, chosen: Option<&str>) -> Option<InstalledBrowser> {
    let path = match chosen {
        // A relative path would let the folder that Reins was started in supply the program.
        Some(chosen) if is_relative(chosen) => return None,
        Some(chosen) => environment.find(chosen)?,
        // A snap may not read the profile, which is in Reins's home.
        None => usual_places(environment)
            .iter()
            .filter_map(|place| environment.find(place))
            .find(|path| !path.starts_with("/snap"))?,
    };
    Some(InstalledBrowser { name: name_of(&path), path: path.to_str()?.to_owned(), sandboxed: !is_root() })
}

fn is_relative(chosen: &str) -> bool {
    let path = Path::new(chosen);
    path.is_relative() && path.components().count() > 1 && !path.starts_with("~")
}

fn usual_places(environment: &Environment) -> Vec<String> {
    if cfg!(windows) {
        let roots = ["ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"].map(|name| environment.get(name));
        let below = |rest| roots.into_iter().flatten().map(move |root| PathBuf::from(root).join(rest));
        ON_WINDOWS.into_iter().flat_map(below).map(|path| path.to_string_lossy().into_owned()).collect()
    } else if cfg!(target_os = "macos") {
        let app = |name| ["", "~"].map(|root| format!("{root}/Applications/{name}.app/Contents/MacOS/{name}"));
        ON_MACOS.into_iter().flat_map(app).collect()
    } else {
        ON_LINUX.map(str::to_owned).into()
    }
}

fn name_of(path: &Path) -> String {
    let file = path.file_stem().unwrap_or_default().to_string_lossy();
    let (whole, own) = (path.to_string_lossy().to_lowercase(), file.to_lowercase());
    match () {
        () if own.contains("edge") => "Microsoft Edge".to_owned(),
        () if whole.contains("chromium") => "Chromium".to_owned(),
        () if own.contains("chrome") => "Google Chrome".to_owned(),
        () => file.into_owned(),
    }
}

/// Chromium refuses to start as root with its sandbox on.
#[cfg(target_os = "linux")]
fn is_root() -> bool {
    std::fs::metadata("/proc/self").is_ok_and(|own| std::os::unix::fs::MetadataExt::uid(&own) == 0)
}

#[cfg(not(target_os = "linux"))]
fn is_root() -> bool {
    false
}
