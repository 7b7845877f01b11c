//! Servers' secrets in the OS keyring. An entry is never changed: a new secret gets a new id. So a change to the
//! settings that fails costs no secret, and one that succeeds can be seen in them.

use std::collections::BTreeSet;

use reins_protocol::{ErrorCode, McpServer, ReinsError, Result};

use super::references::{Part, parts_of};
use crate::providers::Slot;

pub fn new_id() -> String {
    uuid::Uuid::new_v4().simple().to_string().split_off(20)
}

pub fn ids(server: &McpServer) -> BTreeSet<&str> {
    parts_of(server).filter_map(|part| if let Part::Secret(id) = part { Some(id) } else { None }).collect()
}

/// What a secret is given to: the command line, or the URL's scheme, host and port. It is kept with the secret, so
/// that an edit to the settings file cannot send that elsewhere.
pub fn recipient(server: &McpServer) -> String {
    let text = match (&server.command, server.url.as_deref().unwrap_or_default()) {
        (Some(words), _) => words.join("\0"),
        (None, url) => match url.split_once("://").filter(|(scheme, _)| !scheme.contains('$')) {
            Some((scheme, rest)) => {
                let authority = rest.split(['/', '\\', '?', '#']).next().unwrap_or_default();
                format!("{scheme}://{}", authority.rsplit('@').next().unwrap_or_default())
            }
            // A variable names the host.
            None => url.split("${keyring:").next().unwrap_or_default().to_owned(),
        },
    };
    // Windows keeps only 1,280 characters in an entry.
    blake3::hash(text.as_bytes()).to_hex()[..32].to_owned()
}

pub async fn save(server: &McpServer, id: &str, secret: &str) -> Result<()> {
    slot(id).save(&recipient(server), secret).await
}

pub async fn load(server: &McpServer, id: &str) -> Result<String> {
    slot(id).load(&recipient(server)).await?.ok_or_else(|| {
        ReinsError::new(ErrorCode::Keyring, "The keyring has no such secret for this command or address")
            .hint("Enter it again in Settings → MCP servers, or with `reins mcp secret`.")
    })
}

pub async fn forget(id: &str) -> Result<()> {
    slot(id).clear().await
}

fn slot(id: &str) -> Slot {
    Slot::named(format!("MCP secret {id}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_bound_to_a_host_or_a_command_line() {
        let at = |url: &str| recipient(&McpServer { url: Some(url.into()), ..McpServer::default() });
        assert_eq!(at("https://a.test/mcp"), at("https://a.test?key=${keyring:0f}"));
        assert_eq!(at("https://${keyring:0a}@a.test/mcp"), at("https://${keyring:0b}@a.test/sse"));
        let run = |words: &[&str]| {
            let command = Some(words.iter().map(|word| (*word).to_owned()).collect());
            recipient(&McpServer { command, ..McpServer::default() })
        };
        let urls = ["https://a.test", "http://a.test", "https://a.test:1", "https://a.test@b.test", "${A}", "${B}"];
        let all: BTreeSet<_> = urls.map(at).into_iter().chain([run(&["a", "b"]), run(&["a b"])]).collect();
        assert_eq!(all.len(), 8);
    }
}
