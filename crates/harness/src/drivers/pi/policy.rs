//! What an access level says to a tool call.
//!
//! A path here can be more than a path: a URL, a list, a place in an archive, a name with a prefix that the tool
//! drops. Only one that is plainly in the project passes unasked.

use std::path::Path;

use reins_protocol::{SessionConfig, ToolAction, ToolCall};
use serde_json::Value;

use super::{Dialect, tools};
use crate::drivers::access::{self, Verdict, within};
use crate::drivers::read_only::{only_reads, writes_nothing};

/// Oh My Pi's own manuals, and what it has saved of this conversation.
const OWN_SCHEMES: [&str; 8] = ["agent", "artifact", "history", "local", "omp", "rule", "skill", "xd"];

pub fn judge(dialect: Dialect, config: &SessionConfig, project: &Path, call: &ToolCall, input: &Value) -> Verdict {
    let as_any = |action| access::judge(config, project, &ToolCall { action, ..ToolCall::default() });
    match call.action {
        _ if tools::is_bookkeeping(dialect, &call.name) => Verdict::Allow,
        ToolAction::Read | ToolAction::Search if looks_inside(dialect, project, input) => Verdict::Allow,
        ToolAction::Read => as_any(ToolAction::Search),
        // With no other arguments, such as a folder or variables.
        ToolAction::Command if call.name == "bash" && call.input.is_none() => match as_any(ToolAction::Command) {
            _ if only_reads(project, project, &call.target) => Verdict::Allow,
            Verdict::Refuse(_) if writes_nothing(&call.target) => as_any(ToolAction::Search),
            verdict => verdict,
        },
        ToolAction::Edit if !call.changes.iter().all(|change| is_plain_file(project, &change.path)) => {
            as_any(ToolAction::Edit)
        }
        // An isolated subagent's copy of the project is made, and merged, without any tool call.
        ToolAction::Subagent if is_isolated(input) => as_any(ToolAction::Other),
        _ => access::judge(config, project, call),
    }
}

/// What "allow for this session" covers.
pub fn scope(call: &ToolCall) -> Option<String> {
    match call.action {
        ToolAction::Edit if call.changes.is_empty() => None,
        // Their arguments are what they do: the folder that is searched, or the program that is started.
        ToolAction::Search | ToolAction::Subagent | ToolAction::Other if !call.name.starts_with("mcp__") => {
            Some(format!("{} {}", access::scope(call), call.input.as_deref().unwrap_or_default()))
        }
        _ => Some(access::exact_scope(call)),
    }
}

fn is_isolated(input: &Value) -> bool {
    super::wire::list(&input["tasks"]).iter().chain([input]).any(|task| task["isolated"] == true)
}

fn looks_inside(dialect: Dialect, project: &Path, input: &Value) -> bool {
    let path = match &input["path"] {
        _ if input.get("paths").is_some() => return false,
        Value::Null => return true,
        Value::String(path) => path,
        _ => return false,
    };
    if dialect == Dialect::Pi {
        return is_plain(project, path);
    }
    let is_list_separator = |c: char| c.is_whitespace() || ";,{}".contains(c);
    if let Some((scheme, rest)) = path.split_once("://") {
        return OWN_SCHEMES.contains(&scheme) && !rest.contains(is_list_separator) && !rest.contains("..");
    }
    let is_inside = |piece: &str| match piece.split_once([':', '?', '#']) {
        // Lines are chosen as `a.rs:10-20`, but `localhost:8080` is fetched, and so is `www.example.com`.
        Some((file, _)) if piece.contains(':') => is_plain(project, file) && project.join(file).exists(),
        Some((file, _)) => is_plain(project, file) && is_plain(project, piece) && !file.starts_with("www."),
        None => is_plain(project, piece) && !piece.starts_with("www."),
    };
    let path = relative(project, path);
    path.is_empty() || path.split(is_list_separator).chain([path]).filter(|piece| !piece.is_empty()).all(is_inside)
}

fn is_plain_file(project: &Path, path: &str) -> bool {
    is_plain(project, path) && !relative(project, path).contains('#')
}

/// Tools resolve `..` before links, and the file system after, so the two can differ on where a path leads.
fn is_plain(project: &Path, path: &str) -> bool {
    let rest = relative(project, path);
    let is_odd = |c: char| c == ':' || (c.is_whitespace() && c != ' ');
    within(project, path).is_some()
        && !rest.starts_with(['@', '[', '"', '\'', '¶', ' '])
        && !rest.ends_with(' ')
        && !rest.contains(is_odd)
        && !rest.split(['/', '\\']).any(|part| part == "..")
}

fn relative<'a>(project: &Path, path: &'a str) -> &'a str {
    Path::new(path).strip_prefix(project).ok().and_then(Path::to_str).unwrap_or(path)
}
