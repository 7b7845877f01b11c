//! The host call that reaches the network.

use std::collections::BTreeMap;
use std::error::Error;
use std::net::IpAddr;
use std::sync::Arc;

use reins_process::Environment;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::redirect::Policy;
use reqwest::{Client, Method};
use serde::Deserialize;
use serde_json::json;
use url::Url;

use crate::host::{Answer, Failure};

const MAX_BODY: usize = 1 << 20;
const MOST_REDIRECTS: usize = 5;
const METHODS: [Method; 6] = [Method::GET, Method::HEAD, Method::POST, Method::PUT, Method::PATCH, Method::DELETE];
/// With these, a request could reach another site than its URL names.
const OUR_HEADERS: [&str; 5] = ["host", "content-length", "transfer-encoding", "connection", "upgrade"];

#[derive(Deserialize)]
pub struct Fetch {
    url: String,
    method: Option<String>,
    #[serde(default)]
    headers: BTreeMap<String, String>,
    body: Option<String>,
}

pub async fn fetch(request: Fetch, hosts: &[String], environment: &Environment) -> Answer {
    let url = Url::parse(&request.url).map_err(|error| Failure::Told(format!("That is not a URL: {error}")))?;
    if !is_allowed(hosts, &url) {
        let place = format!("{}://{}", url.scheme(), site_of(&url));
        return Err(Failure::Stop(format!("it tried to reach {place:.200}, which is not among its hosts")));
    }
    let named = request.method.as_deref().unwrap_or("GET");
    let method = METHODS.into_iter().find(|method| method.as_str().eq_ignore_ascii_case(named));
    let method = method.ok_or_else(|| Failure::Told(format!("The method {named:.20} is not offered")))?;
    let (hosts, environment) = (hosts.to_vec(), environment.clone());
    // It reads the system's certificates.
    let client = tokio::task::spawn_blocking(move || client(hosts, &environment)).await;
    let mut sending = client.map_err(|error| Failure::Stop(error.to_string()))?.map_err(failed)?.request(method, url);
    for (name, value) in request.headers {
        if OUR_HEADERS.iter().any(|ours| ours.eq_ignore_ascii_case(&name)) {
            return Err(Failure::Told(format!("The header {name} cannot be set")));
        }
        sending = sending.header(name, value);
    }
    if let Some(body) = request.body {
        sending = sending.body(body);
    }
    let mut response = sending.send().await.map_err(failed)?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(failed)? {
        body.extend_from_slice(&chunk);
        if body.len() > MAX_BODY {
            return Err(Failure::Told("The response is over 1 MB".to_owned()));
        }
    }
    let headers: BTreeMap<_, _> = response
        .headers()
        .iter()
        .map(|(name, value)| (name.as_str(), String::from_utf8_lossy(value.as_bytes())))
        .collect();
    Ok(json!({ "status": response.status().as_u16(), "headers": headers, "text": String::from_utf8_lossy(&body) }))
}

fn client(hosts: Vec<String>, environment: &Environment) -> reqwest::Result<Client> {
    let redirects = Policy::custom(move |attempt| {
        if !is_allowed(&hosts, attempt.url()) {
            let refusal = format!("it leads to {}, which is not among the plugin's hosts", site_of(attempt.url()));
            attempt.error(refusal)
        } else if attempt.previous().len() > MOST_REDIRECTS {
            attempt.error("there were too many")
        } else {
            attempt.follow()
        }
    });
    reins_process::http::remote(environment)?.redirect(redirects).referer(false).dns_resolver(Arc::new(Outward)).build()
}

/// As a manifest writes it: with no port for 80 and 443.
fn site_of(url: &Url) -> String {
    let port = url.port().filter(|port| !matches!(port, 80 | 443)).map(|port| format!(":{port}"));
    format!("{}{}", url.host_str().unwrap_or_default(), port.unwrap_or_default())
}

fn is_allowed(hosts: &[String], url: &Url) -> bool {
    let site = site_of(url);
    let covers = |host: &String| host.strip_prefix('*').map_or(site == *host, |ending| site.ends_with(ending));
    matches!(url.scheme(), "http" | "https") && hosts.iter().any(covers)
}

/// A name's owner can point it at this machine, which is not what the user approved.
struct Outward;

impl Resolve for Outward {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await?;
            let kept: Vec<_> = found.filter(|address| may_stand_for(name.as_str(), address.ip())).collect();
            if kept.is_empty() {
                return Err("the name leads to this machine, or to a link-local address".into());
            }
            Ok(Box::new(kept.into_iter()) as Addrs)
        })
    }
}

fn may_stand_for(name: &str, address: IpAddr) -> bool {
    match address.to_canonical() {
        address if address.is_loopback() || address.is_unspecified() => name == "localhost",
        IpAddr::V4(address) => !address.is_link_local(),
        IpAddr::V6(address) => !address.is_unicast_link_local(),
    }
}

fn failed(error: reqwest::Error) -> Failure {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source());
    let causes: Vec<_> = causes.map(ToString::to_string).collect();
    // A proxy's address may hold its password.
    Failure::Told(format!("The request failed: {}", reins_redact::redact(&causes.join(": "))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_covers_its_own_name_and_port_and_no_other() {
        let hosts = ["a.example", "*.b.example", "c.example:8080"].map(String::from);
        let allowed = |url: &str| is_allowed(&hosts, &Url::parse(url).unwrap());
        for url in ["https://A.example/x", "http://a.example", "https://x.y.b.example", "http://c.example:8080"] {
            assert!(allowed(url), "{url}");
        }
        for url in [
            "https://a.example:8443",
            "https://x.a.example",
            "https://a.example.d.example",
            "https://a.example@d.example",
            "https://xb.example",
            "https://b.example",
            "https://x.b.example:81",
            "https://c.example",
            "ftp://a.example",
        ] {
            assert!(!allowed(url), "{url}");
        }
    }

    #[test]
    fn only_localhost_may_lead_to_this_machine() {
        for address in ["127.0.0.1", "::1", "::ffff:127.0.0.2", "0.0.0.0", "169.254.1.1", "fe80::1"] {
            assert!(!may_stand_for("a.example", address.parse().unwrap()), "{address}");
        }
        assert!(may_stand_for("localhost", "::1".parse().unwrap()));
        assert!(may_stand_for("a.example", "192.0.2.1".parse().unwrap()));
    }
}
