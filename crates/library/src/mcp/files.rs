//! The tables of servers in harnesses' own files. Nothing else in a file is kept, quoted or changed.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use reins_harness::native::{McpFile, Scope, Syntax};
use reins_protocol::{HarnessId, McpSource, McpUnreadable};
use serde_json::Value;

use super::plan::Found;
use super::{MAX_SERVERS, entry};

/// Claude Code keeps much else in the file that has its servers.
const MAX_BYTES: u64 = 16 << 20;
/// A file of plugin rows has one of these for each server.
const CLIENT_PLUGIN: &str = "mcp-client";

/// Gathers the servers of one file after another.
pub struct Search<'a> {
    /// The folder that was asked about, and the one that stands for its project.
    pub project: Option<(&'a Path, &'a str)>,
    pub is_trusted: bool,
    pub home: Option<&'a Path>,
}

impl Search<'_> {
    pub fn run(&self, files: &[(HarnessId, McpFile)]) -> (Vec<Found>, Vec<McpUnreadable>) {
        let (mut found, mut unreadable) = (Vec::new(), Vec::<McpUnreadable>::new());
        let folders = self.project.map(|(cwd, root)| vec![cwd, Path::new(root)]).unwrap_or_default();
        let global: BTreeSet<&PathBuf> =
            files.iter().filter(|(_, file)| file.scope == Scope::Global).map(|(_, file)| &file.path).collect();
        // In the home folder, a project's files are the user's own.
        for (harness, file) in
            files.iter().filter(|(_, file)| file.scope == Scope::Global || !global.contains(&file.path))
        {
            let path = file.path.to_string_lossy().into_owned();
            match servers(file, &folders) {
                Ok(servers) => found.extend(servers.into_iter().map(|(name, value, scope, off_in)| Found {
                    entry: entry::read(&name, &value, self.home).off_in(off_in),
                    source: Some(McpSource { harness: harness.clone(), path: path.clone() }),
                    project: self.project.filter(|_| scope == Scope::Project).map(|(_, root)| root.to_owned()),
                    is_trusted: self.is_trusted || file.scope == Scope::Global,
                })),
                Err(_) if unreadable.iter().any(|known| known.path == path) => {}
                Err(why) => unreadable.push(McpUnreadable { path, why }),
            }
        }
        (found, unreadable)
    }
}

/// Of the servers that these files switch on, as Reins would spell them.
pub fn names_in(files: &[McpFile], cwd: &Path) -> BTreeSet<String> {
    let all = files.iter().flat_map(|file| servers(file, &[cwd]).unwrap_or_default());
    let running = all.filter(|(_, value, _, off_in)| {
        entry::is_server(value) && entry::is_enabled(value) && !off_in.iter().any(|folder| Path::new(folder) == cwd)
    });
    running.map(|(name, ..)| entry::allowed_name(&name)).collect()
}

/// A server's name, table and scope, and the projects in which it is switched off.
type Listed = (String, Value, Scope, Vec<String>);

fn servers(file: &McpFile, folders: &[&Path]) -> Result<Vec<Listed>, String> {
    let Some(text) = text(&file.path)? else { return Ok(Vec::new()) };
    let document = parse(&text, file.syntax)?;
    let mut servers = Vec::new();
    // Claude Code keeps the servers that the user added or switched off for one project in the user's own file.
    let projects = document.get("projects").and_then(Value::as_object).filter(|_| !file.key.is_empty());
    let off_in = |name: &str| {
        let is_off =
            |project: &Value| project["disabledMcpServers"].as_array().is_some_and(|off| off.contains(&name.into()));
        projects
            .into_iter()
            .flatten()
            .filter(|(_, project)| is_off(project))
            .map(|(folder, _)| folder.clone())
            .collect()
    };
    let mut add = |named: Vec<(String, Value)>, scope| {
        servers.extend(named.into_iter().map(|(name, value)| (name.clone(), value, scope, off_in(&name))));
    };
    if file.key.is_empty() {
        add(plugin_rows(&document), file.scope);
    } else {
        add(table(&document, file.key)?, file.scope);
    }
    for (_, project) in projects.into_iter().flatten().filter(|(folder, _)| folders.contains(&Path::new(folder))) {
        add(table(project, file.key)?, Scope::Project);
    }
    match servers.len() > MAX_SERVERS {
        true => Err(format!("It has more than {MAX_SERVERS} servers")),
        false => Ok(servers),
    }
}

fn table(document: &Value, key: &[&str]) -> Result<Vec<(String, Value)>, String> {
    // A harness's older and shared files have one of the usual keys in place of its own.
    let own = key.iter().try_fold(document, |value, name| value.get(name));
    let found = own.or(document.get("mcpServers")).or(document.get("mcp_servers"));
    let Some(found) = found.filter(|found| !found.is_null()) else { return Ok(Vec::new()) };
    if let Some(listed) = found.as_array() {
        let named = |server: &Value| (server["name"].as_str().unwrap_or_default().to_owned(), server.clone());
        return Ok(listed.iter().map(named).collect());
    }
    let table = found.as_object().ok_or_else(|| format!("`{}` is not a table of servers", key.join(".")))?;
    // OpenCode 2 has them one level down, beside settings for all of them.
    match table.get("servers").filter(|inner| !entry::is_server(inner)).and_then(Value::as_object) {
        Some(inner) => {
            let beside = table.iter().filter(|(_, value)| entry::is_server(value));
            Ok(inner.iter().chain(beside).map(|(name, value)| (name.clone(), value.clone())).collect())
        }
        None => Ok(table.clone().into_iter().collect()),
    }
}

fn plugin_rows(document: &Value) -> Vec<(String, Value)> {
    let rows = document.as_array().into_iter().flatten();
    let rows = rows.flat_map(|row| row["insert"].as_array().map_or(std::slice::from_ref(row), Vec::as_slice));
    let server = |row: &Value| {
        let mut config = row["config"].as_object()?.clone();
        config.extend(row.get("disabled").map(|off| ("disabled".to_owned(), off.clone())));
        Some((row["config"]["serverName"].as_str().unwrap_or_default().to_owned(), Value::Object(config)))
    };
    rows.filter(|row| row["name"].as_str().is_some_and(|name| name.ends_with(CLIENT_PLUGIN)))
        .filter_map(server)
        .collect()
}

fn text(path: &Path) -> Result<Option<String>, String> {
    let failed = |error: std::io::Error| format!("It cannot be read: {error}");
    match fs::metadata(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
        Err(error) => return Err(failed(error)),
        Ok(file) if !file.is_file() => return Err("It is not a regular file".to_owned()),
        Ok(file) if file.len() > MAX_BYTES => return Err(format!("It is over {} MB", MAX_BYTES >> 20)),
        Ok(_) => {}
    }
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes)).map_err(failed)?;
    decode(&bytes).map(Some)
}

/// UTF-8, or what a BOM says.
pub(super) fn decode(bytes: &[u8]) -> Result<String, String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err("It is not UTF-8; save it with that encoding".to_owned()),
    }
}

/// The error names a line and quotes nothing: the line may hold a secret.
pub(super) fn parse(text: &str, syntax: Syntax) -> Result<Value, String> {
    let wrong = |format: &str, line: Option<usize>| match line {
        Some(line) => format!("It is not valid {format} at line {line}"),
        None => format!("It is not valid {format}"),
    };
    match syntax {
        Syntax::Json => jsonc_parser::parse_to_serde_value(text, &Default::default())
            .map_err(|error| wrong("JSON", Some(error.line_display()))),
        Syntax::Toml => toml_edit::de::from_str(text).map_err(|error| {
            let before = error.span().and_then(|span| text.get(..span.start));
            wrong("TOML", before.map(|before| before.matches('\n').count() + 1))
        }),
        Syntax::Yaml => {
            let failed = |error: yaml_serde::Error| wrong("YAML", error.location().map(|at| at.line()));
            let mut document: yaml_serde::Value = yaml_serde::from_str(text).map_err(failed)?;
            document.apply_merge().map_err(failed)?;
            serde_json::to_value(document).map_err(|_| wrong("YAML", None))
        }
    }
}
