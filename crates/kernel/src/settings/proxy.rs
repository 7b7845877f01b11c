//! The proxy that the settings name, joined with its password from the environment.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reins_process::Environment;
use reins_protocol::ProxySettings;
use url::Url;

const SCHEMES: [&str; 4] = ["http", "https", "socks5", "socks5h"];
const LOOPBACK: [&str; 4] = ["localhost", "127.0.0.1", "::1", "127.0.0.0/8"];

pub const NO_PASSWORD: &str =
    "must not hold a password; keep that in an environment variable, and name the variable in `proxy.password_env`";

/// It has no `Debug`, so that the password cannot be logged by accident.
pub struct Proxy {
    /// With the password.
    pub url: String,
    /// The hosts that are reached directly, as `NO_PROXY` lists them. Loopback is always among them.
    pub no_proxy: String,
}

impl Proxy {
    pub(crate) fn new(settings: &ProxySettings, environment: &Environment) -> Option<Self> {
        let variable = |name: &str| environment.get(name).and_then(|value| value.to_str());
        let mut url = settings.url.clone()?;
        if let Some(password) = settings.password_env.as_deref().and_then(variable)
            && let Some(at) = url.rfind('@')
        {
            url.insert_str(at, &format!(":{}", utf8_percent_encode(password, NON_ALPHANUMERIC)));
        }

        let lists = [variable("NO_PROXY"), variable("no_proxy"), settings.no_proxy.as_deref()];
        let mut hosts = Vec::new();
        for host in lists.into_iter().flatten().flat_map(|list| list.split([',', ';', '，', ' '])).chain(LOOPBACK) {
            if !host.is_empty() && !hosts.contains(&host) {
                hosts.push(host);
            }
        }
        // Most programs take `*` for every host only when it stands alone.
        Some(Self { url, no_proxy: if hosts.contains(&"*") { "*".to_owned() } else { hosts.join(",") } })
    }

    /// Programs differ in which spelling they read, so all are set.
    pub fn given_to(&self, environment: Environment) -> Environment {
        let Self { url, no_proxy } = self;
        let variables = [("http_proxy", url), ("https_proxy", url), ("all_proxy", url), ("no_proxy", no_proxy)];
        variables
            .into_iter()
            .fold(environment, |all, (name, value)| all.with(name, value).with(name.to_uppercase(), value))
    }
}

/// The address with its scheme, or what is wrong with it. The error never quotes it.
pub fn checked_url(text: &str) -> Result<String, String> {
    let (scheme, rest) = text.split_once("://").unwrap_or(("http", text));
    if rest.rsplit_once('@').is_some_and(|(user, _)| user.contains(':')) {
        return Err(NO_PASSWORD.to_owned());
    }
    // Not as `Url` prints it, which leaves out port 80; curl would then assume 1080.
    let address = format!("{}://{}", scheme.to_lowercase(), rest.trim_end_matches('/'));
    let is_proxy = |url: Url| {
        SCHEMES.contains(&url.scheme()) && url.has_host() && matches!(url.path(), "" | "/") && url.query().is_none()
    };
    match Url::parse(&address).is_ok_and(is_proxy) {
        true => Ok(address),
        false => Err("must be an http, https or socks5 address, as in http://proxy.example:8080".to_owned()),
    }
}
