//! The command line, environment and first preferences of a browser.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

use reins_process::{Environment, Launch};
use reins_protocol::InstalledBrowser;
use serde_json::json;

use crate::proxy::Proxy;

const FLAGS: &[&str] = &[
    "--headless=new",
    "--remote-debugging-pipe",
    "--window-size=1280,800",
    "--no-first-run",
    "--no-default-browser-check",
    "--mute-audio",
    "--deny-permission-prompts",
    "--disable-gpu",
    "--disable-extensions",
    "--disable-default-apps",
    "--disable-component-extensions-with-background-pages",
    // The profile is thrown away, so the user's keyring is not asked for a key to it.
    "--password-store=basic",
    "--use-mock-keychain",
    // A tab behind a pop-up goes on.
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-background-timer-throttling",
    // What Chromium would send by itself. The first switch is far from covering it all.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-breakpad",
    "--disable-domain-reliability",
    "--disable-client-side-phishing-detection",
    "--disable-field-trial-config",
    "--metrics-recording-only",
    "--no-pings",
    // These services have no switch, so they get an address that leads nowhere. A `data:` one crashes processes.
    "--gcm-checkin-url=about:blank",
    "--gaia-config-contents={\"urls\":{\"list_accounts_url\":{\"url\":\"about:blank\"}}}",
    "--component-updater=url-source=about:blank",
    "--disable-features=AimEnabled,AimServerEligibilityEnabled,AutofillServerCommunication,BackForwardCache,\
     CertificateTransparencyComponentUpdater,DialMediaRouteProvider,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,\
     MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch,Prerender2,Translate",
];

/// Chromium speaks on descriptors 3 and 4, and the supervisor passes on only stdin and stdout.
const MOVE_PIPES: &str = r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null"#;
/// On Windows it takes two handles. These are the constants that stand for stdin and stdout.
const WINDOWS_PIPES: &str = "--remote-debugging-io-pipes=4294967286,4294967285";

/// The variables that it needs on Unix, and the starts of the names of more. The others may hold keys.
const VARIABLES: [&str; 8] = ["PATH", "HOME", "USER", "LANG", "LANGUAGE", "TZ", "TMPDIR", "LD_LIBRARY_PATH"];
const FAMILIES: [&str; 4] = ["LC_", "XDG_", "FONTCONFIG_", "NIX_LD"];

/// What a browser is started with.
#[derive(Clone)]
pub struct Setup {
    pub installed: InstalledBrowser,
    /// The user's, with their proxy.
    pub environment: Environment,
    /// See [`Launch::supervisor`].
    pub supervisor: PathBuf,
}

impl Setup {
    /// Makes a profile in `folder`, and says how to start a browser on it.
    pub(crate) fn prepare(&self, folder: &Path, proxy: &Proxy) -> io::Result<Launch> {
        let profile = folder.join("profile");
        write_preferences(&profile)?;
        let mut data = OsString::from("--user-data-dir=");
        data.push(&profile);
        let own = self.installed.path.as_str();
        let (program, first) =
            if cfg!(windows) { (own, vec![WINDOWS_PIPES]) } else { ("/bin/sh", vec!["-c", MOVE_PIPES, own]) };
        let flags = first.into_iter().chain(FLAGS.iter().copied()).chain(proxy.flags.iter().map(String::as_str));
        let flags = flags.chain((!self.installed.sandboxed).then_some("--no-sandbox")).map(OsString::from);

        let is_needed = |name: &OsStr| {
            let name = name.to_string_lossy();
            cfg!(windows) || VARIABLES.contains(&&*name) || FAMILIES.iter().any(|start| name.starts_with(start))
        };
        let env = Environment::from_vars(self.environment.vars().filter(|(name, _)| is_needed(name)));
        // Chromium 156's pages crash if its profile's path is not ASCII and the locale is not UTF-8, as in a service.
        let env = if cfg!(target_os = "linux") { env.without("LC_ALL").with("LC_CTYPE", "C.UTF-8") } else { env };
        Ok(Launch {
            program: program.into(),
            args: flags.chain([data, "about:blank".into()]).collect(),
            cwd: folder.to_owned(),
            // Crash reports would go to the user's own profile.
            env: env.with("CHROME_CONFIG_HOME", folder).with("DBUS_SESSION_BUS_ADDRESS", "disabled:"),
            supervisor: self.supervisor.clone(),
        })
    }
}

fn write_preferences(profile: &Path) -> io::Result<()> {
    let preferences = json!({
        // An address such as `mailto:` makes no request that could be held, and would start another program.
        "policy": {"url_blocklist": ["*"], "url_allowlist": ["http://*", "https://*"]},
        // Guessing at the next page would connect to a site before the user is asked.
        "net": {"network_prediction_options": 2},
        "webrtc": {"ip_handling_policy": "disable_non_proxied_udp"},
        "alternate_error_pages": {"enabled": false},
        "safebrowsing": {"enabled": false},
        "search": {"suggest_enabled": false},
        "signin": {"allowed": false, "allowed_on_next_startup": false},
        "browser": {"enable_spellchecking": false},
        "spellcheck": {"dictionaries": [], "dictionary": ""},
        "credentials_enable_service": false,
        "profile": {"password_manager_leak_detection": false},
        "autofill": {"profile_enabled": false, "credit_card_enabled": false},
    });
    std::fs::create_dir_all(profile.join("Default"))?;
    std::fs::write(profile.join("Default/Preferences"), preferences.to_string())?;
    std::fs::write(profile.join("Local State"), json!({"dns_over_https": {"mode": "off"}}).to_string())
}
