//! The chat sites that a session can be taken to.

use toml_edit::Item;
use url::Url;

use super::read::{Fault, list, must_be};

const MAX_SITES: usize = 20;

/// Whether a chat site may be there, or lead there.
pub fn is_chat_address(url: &Url) -> bool {
    // On Windows, Tauri serves the app's own page and commands from such names.
    let is_tauris = url.domain().is_some_and(|name| name.trim_end_matches('.').ends_with(".localhost"));
    !is_tauris && reins_process::http::is_confidential(url)
}

pub(super) fn read(item: &Item) -> Result<Vec<String>, Fault> {
    let given = item.as_str().map_or_else(|| list(item), |one| Ok(vec![one.to_owned()]))?;
    let given: Vec<_> = given.iter().map(|site| site.trim()).filter(|site| !site.is_empty()).collect();
    if !(1..=MAX_SITES).contains(&given.len()) {
        return Err(must_be(format_args!("a list of 1 to {MAX_SITES} addresses")));
    }
    let mut sites = Vec::new();
    for site in given {
        let site = address(site)?;
        if !sites.contains(&site) {
            sites.push(site);
        }
    }
    Ok(sites)
}

fn address(text: &str) -> Result<String, Fault> {
    let url = Url::parse(&if text.contains("://") { text.to_owned() } else { format!("https://{text}") });
    match url.ok().filter(is_chat_address) {
        Some(url) if url.username().is_empty() && url.password().is_none() => Ok(url.into()),
        Some(_) => Err(Fault::Wrong("must not hold a user name or password; sign in on the site".to_owned())),
        None => Err(must_be("https addresses, as in https://chatgpt.com; http is only for this machine")),
    }
}

#[cfg(test)]
mod tests {
    use crate::settings::read::read;

    #[test]
    fn addresses_are_taken_as_people_write_them() {
        let text = "Chat_Sites = [' Claude.AI/new ', '', 'HTTP://localhost:3000', 'https://claude.ai/new']\r\n";
        assert_eq!(read(text).settings.chat_sites, ["https://claude.ai/new", "http://localhost:3000/"]);
        assert_eq!(read("chat_sites = 'http://[::1]:8/聊'").settings.chat_sites, ["http://[::1]:8/%E8%81%8A"]);
    }

    #[test]
    fn anything_but_https_or_loopback_is_a_mistake() {
        let wrong = [
            "'http://chat.example'",
            "'http://localhost.example'",
            "'https://tauri.localhost'",
            "'tauri://localhost'",
            "'file:///tmp/chat.html'",
            "'javascript:alert(1)'",
            "'https://me:hunter2@chat.example'",
            "3",
            "",
        ];
        for site in wrong {
            let mistakes = read(&format!("chat_sites = [{site}]")).mistakes;
            assert!(mistakes.len() == 1 && !mistakes[0].message.contains("hunter2"), "{site}: {mistakes:?}");
        }
    }
}
