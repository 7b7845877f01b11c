//! What a manifest asks for, in one spelling, and how that compares with what was approved.

use std::path::Path;

use reins_protocol::{PluginEvent, PluginPermissions, PluginSessions};
use serde::Deserialize;
use url::Url;

/// Stands for the folder of the calling session.
pub const PROJECT: &str = "project";
const MOST_ENTRIES: usize = 32;
const LONGEST_ENTRY: usize = 400;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Written {
    read: Vec<String>,
    write: Vec<String>,
    hosts: Vec<String>,
    sessions: Option<String>,
    events: Vec<String>,
}

impl Written {
    pub fn checked(self) -> Result<PluginPermissions, String> {
        let write = each("write", &self.write, folder)?;
        let mut read = each("read", &self.read, folder)?;
        read.retain(|folder| !write.contains(folder));
        let sessions = match self.sessions.map(|word| word.trim().to_lowercase()).as_deref() {
            None | Some("none") => PluginSessions::None,
            Some("calling") => PluginSessions::Calling,
            Some("all") => PluginSessions::All,
            Some(other) => return Err(format!("`permissions.sessions` is {other:?}, and not none, calling or all")),
        };
        let (hosts, events) = (each("hosts", &self.hosts, host)?, each("events", &self.events, event)?);
        Ok(PluginPermissions { read, write, hosts, sessions, events })
    }
}

/// What `wanted` has that `approved` lacks. A folder below an approved one counts, since it may be a link out of it.
pub fn beyond(wanted: &PluginPermissions, approved: &PluginPermissions) -> Option<PluginPermissions> {
    fn rest<T: Clone + PartialEq>(all: &[T], known: &[T]) -> Vec<T> {
        all.iter().filter(|one| !known.contains(one)).cloned().collect()
    }
    let added = PluginPermissions {
        read: rest(&rest(&wanted.read, &approved.read), &approved.write),
        write: rest(&wanted.write, &approved.write),
        hosts: rest(&wanted.hosts, &approved.hosts),
        sessions: if wanted.sessions > approved.sessions { wanted.sessions } else { PluginSessions::None },
        events: rest(&wanted.events, &approved.events),
    };
    (added != PluginPermissions::default()).then_some(added)
}

/// Control characters, and the marks that hide or reorder text.
pub fn is_hidden(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

fn each<T: PartialEq>(key: &str, entries: &[String], read: fn(&str) -> Result<T, String>) -> Result<Vec<T>, String> {
    if entries.len() > MOST_ENTRIES {
        return Err(format!("`permissions.{key}` has more than {MOST_ENTRIES} entries"));
    }
    let mut all = Vec::new();
    for entry in entries.iter().map(|entry| entry.trim()) {
        if entry.len() > LONGEST_ENTRY || entry.contains(is_hidden) {
            return Err(format!(
                "an entry of `permissions.{key}` is over {LONGEST_ENTRY} bytes or has a hidden character"
            ));
        }
        let one = read(entry).map_err(|why| format!("`{entry}` in `permissions.{key}` {why}"))?;
        if !all.contains(&one) {
            all.push(one);
        }
    }
    Ok(all)
}

fn folder(entry: &str) -> Result<String, String> {
    let parts: Vec<&str> = entry.split(['/', '\\']).collect();
    if parts.contains(&"..") {
        return Err("may not hold `..`".to_owned());
    }
    let first = match parts[0] {
        "~" => "~",
        first if first.eq_ignore_ascii_case(PROJECT) => PROJECT,
        // Not a share on another machine, which would be a way to a host.
        first if Path::new(entry).is_absolute() && !(cfg!(windows) && first.is_empty()) => first,
        _ => return Err("must be `project`, `~`, a path below either, or an absolute path".to_owned()),
    };
    let below: Vec<&str> = parts[1..].iter().copied().filter(|part| !matches!(*part, "" | ".")).collect();
    Ok(match below.is_empty() && matches!(first, "~" | PROJECT) {
        true => first.to_owned(),
        false => format!("{first}/{}", below.join("/")),
    })
}

/// As a URL spells it, so a name in another script is shown as its `xn--` form.
fn host(entry: &str) -> Result<String, String> {
    let (wildcard, rest) = entry.strip_prefix("*.").map_or(("", entry), |rest| ("*.", rest));
    let spelled = || {
        let url =
            Url::parse(&format!("https://{rest}")).ok().filter(|_| !rest.contains(['/', '\\', '@', '?', '#', '*']))?;
        let is_domain = url.domain().is_some_and(|name| name.trim_matches('.').contains('.'));
        let port = url.port().filter(|port| *port != 80).map(|port| format!(":{port}")).unwrap_or_default();
        (wildcard.is_empty() || is_domain).then_some(format!("{wildcard}{}{port}", url.host_str()?))
    };
    spelled().ok_or_else(|| "must be written like example.com, *.example.com or localhost:8080".to_owned())
}

fn event(entry: &str) -> Result<PluginEvent, String> {
    let found = PluginEvent::ALL.into_iter().find(|event| event.name().eq_ignore_ascii_case(entry));
    found.ok_or_else(|| format!("is none of {}", PluginEvent::ALL.map(PluginEvent::name).join(", ")))
}
