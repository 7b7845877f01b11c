//! A server reaches a thread if it is on as a whole, for the thread's harness, and for its project.

use std::path::{Path, PathBuf};

use reins_protocol::{McpServer, McpSwitch};

use crate::memory::ProjectKey;

/// The folder that stands for the project at `folder`, whose worktrees all have the same one.
pub fn project_of(folder: &str, home: Option<&Path>) -> String {
    let path = match (Path::new(folder).strip_prefix("~"), home) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => PathBuf::from(folder),
    };
    // One that is gone, or relative, must not pass for the repository around it.
    match path.is_absolute() && path.is_dir() {
        true => ProjectKey::of(&path).root().to_string_lossy().into_owned(),
        false => folder.to_owned(),
    }
}

/// Spells its projects as [`project_of`] does. People write them by hand too.
pub fn resolve_projects(server: &mut McpServer, home: Option<&Path>) {
    for folder in server.projects.iter_mut().flatten().chain(&mut server.except_projects) {
        *folder = project_of(folder, home);
    }
}

/// `project` and the server's projects are resolved.
pub fn is_on(server: &McpServer, harness: &str, project: &str) -> bool {
    let passes = |only: &Option<Vec<String>>, except: &[String], one: &str| {
        only.as_ref().is_none_or(|only| only.iter().any(|each| each == one)) && !except.iter().any(|each| each == one)
    };
    server.enabled
        && passes(&server.harnesses, &server.except_harnesses, harness)
        && passes(&server.projects, &server.except_projects, project)
}

/// Switching a server that is off as a whole on for one harness or project gives it to that one alone.
pub fn flip(server: &mut McpServer, target: &McpSwitch, on: bool) {
    let wakes = on && !server.enabled;
    server.enabled |= on;
    let (only, except, one) = match target {
        McpSwitch::Server => {
            server.enabled = on;
            return;
        }
        McpSwitch::Harness { id } => (&mut server.harnesses, &mut server.except_harnesses, id),
        McpSwitch::Project { path } => (&mut server.projects, &mut server.except_projects, path),
    };
    let Some(one) = one else {
        *only = (!on).then(Vec::new);
        except.clear();
        return;
    };
    if wakes {
        *only = Some(Vec::new());
    }
    let put = |list: &mut Vec<String>, wanted: bool| match wanted {
        true if !list.contains(one) => list.push(one.clone()),
        true => {}
        false => list.retain(|each| each != one),
    };
    put(except, !on && only.is_none());
    only.iter_mut().for_each(|only| put(only, on));
}

/// The server apart from who gets it.
pub fn without_switches(server: &McpServer) -> McpServer {
    let McpServer { command, env, cwd, url, sse, headers, timeout, .. } = server.clone();
    McpServer { command, env, cwd, url, sse, headers, timeout, ..McpServer::default() }
}
