//! Reads and writes `[mcp.NAME]`. An error is what follows the key's name in the message.

use std::collections::BTreeMap;

use reins_agent::mcp;
use reins_protocol::McpServer;
use toml_edit::{InlineTable, Item, Value};

use super::Edit;
use super::read::{Fault, list, must_be, switch, text};

pub(super) fn assign(
    servers: &mut BTreeMap<String, McpServer>,
    name: &str,
    key: &str,
    item: &Item,
) -> Result<(), Fault> {
    mcp::check_name(name).map_err(|why| Fault::Wrong(format!("is under a name that {why}")))?;
    let server = servers.entry(name.to_owned()).or_default();
    let ids = || list(item).map(|ids| ids.iter().map(|id| id.trim().to_lowercase()).collect::<Vec<_>>());
    match key {
        "command" => {
            let command = list(item).unwrap_or_default();
            mcp::check_command(&command).map_err(Fault::Wrong)?;
            server.command = Some(command);
        }
        "env" => {
            server.env = list(item)?;
            server.env.iter().try_for_each(|entry| mcp::check_variable(entry)).map_err(Fault::Wrong)?;
        }
        "cwd" => server.cwd = text(item)?,
        "url" => {
            server.url = text(item)?;
            server.url.iter().try_for_each(|url| mcp::check_url(url)).map_err(Fault::Wrong)?;
        }
        "sse" => server.sse = switch(item)?,
        "headers" => {
            server.headers = list(item)?;
            server.headers.iter().try_for_each(|header| mcp::check_header(header)).map_err(Fault::Wrong)?;
        }
        "timeout" => {
            let seconds = item.as_integer().and_then(|seconds| u32::try_from(seconds).ok());
            let seconds = seconds.filter(|seconds| (1..=86_400).contains(seconds));
            server.timeout = Some(seconds.ok_or_else(|| must_be("a number of seconds from 1 to 86400"))?);
        }
        "enabled" => server.enabled = switch(item)?,
        "harnesses" => server.harnesses = Some(ids()?),
        "except_harnesses" => server.except_harnesses = ids()?,
        "projects" => server.projects = Some(list(item)?),
        "except_projects" => server.except_projects = list(item)?,
        _ => return Err(Fault::Unknown),
    }
    match server.command.is_some() && server.url.is_some() && matches!(key, "command" | "url") {
        true => Err(Fault::Wrong("is one too many: a server has either a `command` or a `url`".into())),
        false => Ok(()),
    }
}

/// Only the keys that differ, so that the others keep their comments and spelling.
pub fn mcp_edits(name: &str, old: Option<&McpServer>, new: &McpServer) -> Vec<Edit> {
    let table = vec!["mcp".to_owned(), name.to_owned()];
    let Some(old) = old else {
        let values: InlineTable = values(new).into_iter().filter_map(|(key, value)| Some((key, value?))).collect();
        return vec![(table, Some(values.into()))];
    };
    let written = |value: &Option<Value>| value.as_ref().map(Value::to_string);
    let changed = values(new).into_iter().zip(values(old)).filter(|(new, old)| written(&new.1) != written(&old.1));
    changed.map(|((key, value), _)| ([table.as_slice(), &[key.to_owned()]].concat(), value)).collect()
}

fn values(server: &McpServer) -> [(&'static str, Option<Value>); 12] {
    let list = |words: &Vec<String>| words.iter().collect::<Value>();
    let unless_empty = |words: &Vec<String>| (!words.is_empty()).then(|| list(words));
    [
        ("command", server.command.as_ref().map(list)),
        ("env", unless_empty(&server.env)),
        ("cwd", server.cwd.as_ref().map(Value::from)),
        ("url", server.url.as_ref().map(Value::from)),
        ("sse", server.sse.then(|| true.into())),
        ("headers", unless_empty(&server.headers)),
        ("timeout", server.timeout.map(|seconds| i64::from(seconds).into())),
        ("enabled", (!server.enabled).then(|| false.into())),
        ("harnesses", server.harnesses.as_ref().map(list)),
        ("except_harnesses", unless_empty(&server.except_harnesses)),
        ("projects", server.projects.as_ref().map(list)),
        ("except_projects", unless_empty(&server.except_projects)),
    ]
}
