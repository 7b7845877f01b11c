//! Where every HTTP client starts, so that all have TLS and heed the user's proxy.

use std::net::IpAddr;

use reqwest::{ClientBuilder, NoProxy, Proxy, Url};

use crate::Environment;

const LOOPBACK: &str = "localhost,127.0.0.0/8,::1";

/// For any host. It trusts the system's certificates, and takes its proxy from `environment`.
pub fn remote(environment: &Environment) -> reqwest::Result<ClientBuilder> {
    let variable = |name: &str| {
        let spellings = [name.to_owned(), name.to_uppercase()];
        spellings.iter().filter_map(|name| environment.get(name)?.to_str()).find(|value| !value.is_empty())
    };
    let direct = NoProxy::from_string(&format!("{LOOPBACK},{}", variable("no_proxy").unwrap_or_default()));
    let proxies = [
        variable("https_proxy").map(Proxy::https),
        variable("http_proxy").map(Proxy::http),
        variable("all_proxy").map(Proxy::all),
    ];
    let client = builder().user_agent(concat!("Reins/", env!("CARGO_PKG_VERSION")));
    proxies.into_iter().flatten().try_fold(client, |client, proxy| Ok(client.proxy(proxy?.no_proxy(direct.clone()))))
}

/// For plain HTTP on this machine. It spends no time on reading certificates.
pub fn loopback() -> ClientBuilder {
    builder().tls_certs_only([])
}

/// Whether its host is this machine, by name or by address.
pub fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

/// Whether what is sent there is kept from the network: it is encrypted, or stays on this machine.
pub fn is_confidential(url: &Url) -> bool {
    url.scheme() == "https" || (url.scheme() == "http" && is_loopback(url))
}

fn builder() -> ClientBuilder {
    // This fails only when it has been done before.
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but is small and cross-builds with a C compiler"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder().no_proxy()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_http_is_confidential_only_on_this_machine() {
        let judge = |url: &str| is_confidential(&url.parse().unwrap());
        for url in ["https://example.com", "http://LOCALHOST:1", "http://127.9.0.1", "http://[::1]:1"] {
            assert!(judge(url), "{url}");
        }
        for url in ["http://example.com", "http://localhost.example.com", "http://127.0.0.1@a.com", "ftp://localhost"] {
            assert!(!judge(url), "{url}");
        }
    }
}
