//! The user's proxy, as Chromium takes it. A password is given over the pipe, and never on the command line.

use percent_encoding::percent_decode_str;
use reins_process::Environment;
use reins_protocol::{ReinsError, Result};
use url::{Host, Url};

/// It has no `Debug`, so that the password cannot be logged by accident.
#[derive(Default)]
pub struct Proxy {
    /// With none, Chromium follows the system's settings.
    pub flags: Vec<String>,
    pub logins: Vec<Login>,
}

pub struct Login {
    pub origin: url::Origin,
    pub user: String,
    pub password: String,
}

impl Proxy {
    pub fn of(environment: &Environment) -> Result<Self> {
        let variable = |name: &str| {
            let spellings = [name.to_owned(), name.to_uppercase()];
            spellings.iter().filter_map(|name| environment.get(name)?.to_str()).find(|value| !value.is_empty())
        };
        let direct = variable("no_proxy").unwrap_or_default();
        if direct.trim() == "*" {
            return Ok(Self { flags: vec!["--no-proxy-server".to_owned()], logins: Vec::new() });
        }
        let (mut proxy, mut servers) = (Self::default(), Vec::new());
        for scheme in ["http", "https"] {
            let Some(address) = variable(&format!("{scheme}_proxy")).or(variable("all_proxy")) else { continue };
            // Going direct instead would show the user's address to the site.
            let server = proxy.add(address).ok_or_else(|| {
                ReinsError::invalid(format!("The proxy for {scheme} is not an address that the browser can use"))
                    .hint("Ask the user to correct it, as in http://proxy.example:8080.")
            })?;
            servers.push(format!("{scheme}={server}"));
        }
        if !servers.is_empty() {
            let hosts: Vec<_> = direct.split([',', ' ']).filter(|host| !host.is_empty()).map(bypass_rule).collect();
            proxy.flags = vec![
                format!("--proxy-server={}", servers.join(";")),
                format!("--proxy-bypass-list={}", hosts.join(";")),
            ];
        }
        Ok(proxy)
    }

    fn add(&mut self, address: &str) -> Option<String> {
        let (scheme, rest) = address.trim().split_once("://").unwrap_or(("http", address.trim()));
        let url = Url::parse(&format!("{scheme}://{rest}")).ok()?;
        let scheme = match url.scheme() {
            "socks5h" => "socks5",
            known @ ("http" | "https" | "socks5") => known,
            _ => return None,
        };
        if !url.username().is_empty() {
            let plain = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
            let (user, password) = (plain(url.username()), plain(url.password().unwrap_or_default()));
            self.logins.push(Login { origin: url.origin(), user, password });
        }
        Some(format!("{scheme}://{}:{}", url.host_str()?, url.port_or_known_default().unwrap_or(1080)))
    }
}

/// In `NO_PROXY` a name covers those below it too.
fn bypass_rule(host: &str) -> String {
    let name = host.trim_start_matches(['*', '.']);
    match Host::parse(name) {
        Ok(Host::Domain(_)) => format!("{name};*.{name}"),
        _ if host.parse::<std::net::Ipv6Addr>().is_ok() => format!("[{host}]"),
        _ => host.to_owned(),
    }
}
