//! What an import would do with each server that it found. It never replaces one that Reins has.

use std::collections::{BTreeMap, BTreeSet};

use reins_agent::mcp::{check_server, secret_reference, secrets::ids};
use reins_process::Environment;
use reins_protocol::{McpCandidate, McpServer, McpSource, McpState};
use reins_redact::{PLACEHOLDER, redact};

use super::entry::Entry;
use super::secrets::{as_variables, replaced, unset};
use super::switches::without_switches;

const MAX_SHOWN: usize = 2000;

pub struct Found {
    pub(super) entry: Entry,
    pub(super) source: Option<McpSource>,
    pub(super) project: Option<String>,
    pub(super) is_trusted: bool,
}

pub struct Planned {
    pub shown: McpCandidate,
    /// What to save. It holds its secrets, if there is a keyring for them.
    pub server: McpServer,
    pub marked: Vec<String>,
}

pub fn plan(
    mut found: Vec<Found>,
    existing: &BTreeMap<String, McpServer>,
    has_keyring: bool,
    user: &Environment,
) -> Vec<Planned> {
    // The user's own come first, and so have the first claim to a name.
    found.sort_by_key(|found| (!found.is_trusted, found.project.is_some()));
    let mut merged: Vec<(Found, Vec<McpSource>)> = Vec::new();
    for mut found in found {
        let source = found.source.take();
        match merged.iter_mut().find(|(known, _)| is_duplicate(&known.entry, &found.entry)) {
            Some((known, sources)) => {
                let source = source.filter(|source| !sources.contains(source));
                sources.extend(source);
                known.entry.server.enabled |= found.entry.server.enabled && found.project == known.project;
            }
            None => merged.push((found, source.into_iter().collect())),
        }
    }

    let wanted: BTreeSet<String> = merged.iter().map(|(found, _)| found.entry.name.clone()).collect();
    let (mut given, mut planned) = (BTreeSet::<String>::new(), Vec::new());
    for (Found { entry, project, is_trusted, .. }, sources) in merged {
        let mut secrets = Vec::new();
        let masked = replaced(&entry.server, &entry.marked, None, |place, _| {
            secrets.push(place.to_owned());
            mask()
        });
        secrets.dedup();
        let is_it = |name: &String, known: &McpServer| {
            let shape = shape(known);
            // A secret in the keyring is not read for this, so only the name can tell two accounts apart.
            let is_namesake = (1..10).any(|count| numbered(&entry.name, count) == *name);
            shape == self::shape(&masked) && (secrets.is_empty() || is_namesake)
                || shape == self::shape(&as_variables(&entry.server, name, &entry.marked))
        };
        let present = existing.iter().find(|(name, known)| !given.contains(*name) && is_it(name, known));
        let is_free = |name: &String| {
            !existing.contains_key(name) && !given.contains(name) && (*name == entry.name || !wanted.contains(name))
        };
        let free = (1..).map(|count| numbered(&entry.name, count)).find(is_free).unwrap_or_default();
        let (name, state) = match (entry.problem.clone().or_else(|| check_server(&masked).err()), present) {
            (Some(why), _) => (entry.name.clone(), McpState::Unusable { why }),
            (_, Some((name, _))) => (name.clone(), McpState::Present),
            _ if !is_trusted => (free, McpState::Untrusted),
            _ if free != entry.name => (free, McpState::Clash { wanted: entry.name.clone() }),
            _ => (free, McpState::New),
        };
        if !matches!(state, McpState::Unusable { .. }) {
            given.insert(name.clone());
        }

        let mut server = if has_keyring { entry.server } else { as_variables(&entry.server, &name, &entry.marked) };
        server.projects = project.clone().map(|project| vec![project]);
        let marked = if has_keyring { entry.marked } else { Vec::new() };
        let identity = serde_json::json!([&name, &masked, &project]).to_string();
        let shown = McpCandidate {
            id: blake3::hash(identity.as_bytes()).to_hex()[..16].to_owned(),
            name,
            state,
            target: target(&masked),
            sources,
            project,
            enabled: server.enabled,
            secrets,
            unset: unset(if has_keyring { &masked } else { &server }, user),
            left_out: entry.left_out,
            variable_in_arguments: has_unfilled_argument(&masked),
        };
        planned.push(Planned { shown, server, marked });
    }
    planned
}

fn is_duplicate(known: &Entry, other: &Entry) -> bool {
    let both_work = known.problem.is_none() && other.problem.is_none();
    known == other || both_work && shape(&known.server) == shape(&other.server)
}

fn mask() -> String {
    secret_reference("0")
}

/// What makes two servers the same one.
fn shape(server: &McpServer) -> McpServer {
    let mut shape = McpServer { timeout: None, sse: false, ..without_switches(server) };
    for text in shape.env.iter_mut().chain(&mut shape.headers).chain(&mut shape.url) {
        *text = ids(server).into_iter().fold(text.clone(), |text, id| text.replace(&secret_reference(id), &mask()));
    }
    shape.env.sort();
    shape.headers.sort();
    shape
}

fn numbered(name: &str, count: usize) -> String {
    if count == 1 {
        return name.to_owned();
    }
    let ending = format!("-{count}");
    format!("{}{ending}", name.get(..32 - ending.len()).unwrap_or(name).trim_end_matches('_'))
}

fn target(masked: &McpServer) -> String {
    let line = masked.command.as_ref().map(|words| words.join(" ")).or(masked.url.clone()).unwrap_or_default();
    redact(&line.replace(&mask(), PLACEHOLDER)).chars().take(MAX_SHOWN).collect()
}

/// Some servers fill in their own variables, which `env` then names.
fn has_unfilled_argument(server: &McpServer) -> bool {
    let is_own = |name: &str| server.env.iter().any(|entry| entry.split('=').next() == Some(name));
    let mut names = server.command.iter().flatten().flat_map(|word| word.split("${").skip(1));
    names.any(|rest| !is_own(rest.split('}').next().unwrap_or_default()))
}
