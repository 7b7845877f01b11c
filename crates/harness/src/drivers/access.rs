//! What an access level says to a tool call that the harness has asked about.

use std::path::{Component, Path, PathBuf};

use reins_protocol::{Access, SessionConfig, ToolAction, ToolCall};

use crate::trust::{can_name_commands, is_in_a_home};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Allow,
    Ask,
    /// With the reason to give the model.
    Refuse(&'static str),
}

pub const READ_ONLY: &str = "This session is read-only: nothing may be written. Say what you would change instead.";
pub const PLAN_MODE: &str = "This session is in plan mode: nothing may be written. Finish the plan instead.";
/// Goes with each prompt in plan mode, to a harness whose own is not used.
pub const PLAN_NOTE: &str = "(This turn is for planning: change nothing, and answer with a plan.)";

pub fn judge(config: &SessionConfig, project: &Path, call: &ToolCall) -> Verdict {
    let looks = matches!(call.action, ToolAction::Read | ToolAction::Search | ToolAction::Fetch);
    match (config.access, call.action) {
        // What a subagent does is judged call by call.
        (_, ToolAction::Subagent | ToolAction::Question) => Verdict::Allow,
        (_, ToolAction::Read) if within(project, &call.target).is_some() => Verdict::Allow,
        (Access::ReadOnly, _) if !looks => Verdict::Refuse(READ_ONLY),
        _ if config.plan && !looks => Verdict::Refuse(PLAN_MODE),
        (Access::Full, _) => Verdict::Allow,
        (Access::Edits, ToolAction::Edit) if edits_stay_in(project, call) => Verdict::Allow,
        _ => Verdict::Ask,
    }
}

/// What "allow for this session" covers: the same command, edits to the same files, or the same tool and target.
pub fn scope(call: &ToolCall) -> String {
    match call.action {
        ToolAction::Command => format!("command {}", call.target),
        ToolAction::Edit if !call.changes.is_empty() => {
            format!("edit {}", call.changes.iter().map(|change| change.path.as_str()).collect::<Vec<_>>().join("\n"))
        }
        _ => format!("tool {} {}", call.name, call.target),
    }
}

/// [`scope`], for a harness whose commands keep in `input` something that changes their meaning, such as a folder.
pub fn exact_scope(call: &ToolCall) -> String {
    match &call.input {
        Some(input) if call.action == ToolAction::Command => format!("command with {input} {}", call.target),
        _ => scope(call),
    }
}

fn edits_stay_in(project: &Path, call: &ToolCall) -> bool {
    let is_ordinary = |path: PathBuf| !path.iter().any(can_name_commands) && !is_in_a_home(project, &path);
    !call.changes.is_empty() && call.changes.iter().all(|change| within(project, &change.path).is_some_and(is_ordinary))
}

/// Where `path` really is, relative to the project, if that is inside it. It need not exist yet.
pub fn within(project: &Path, path: &str) -> Option<PathBuf> {
    // Some tools expand `~`.
    if path.is_empty() || path.starts_with('~') {
        return None;
    }
    let full = project.join(path);
    if reins_disk::is_elsewhere(&full, project) {
        return None;
    }
    let existing = full.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok())?;
    let rest = full.strip_prefix(existing).ok()?;
    if rest.components().any(|part| part == Component::ParentDir) {
        return None;
    }
    let real = reins_disk::real_path(existing).ok()?.join(rest);
    real.strip_prefix(reins_disk::real_path(project).ok()?).ok().map(Path::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::drivers::diff;

    fn edit(path: &str) -> ToolCall {
        ToolCall { action: ToolAction::Edit, changes: vec![diff::added(path, "x")], ..ToolCall::default() }
    }

    fn verdict(access: Access, plan: bool, project: &Path, call: &ToolCall) -> Verdict {
        judge(&SessionConfig { access, plan, ..SessionConfig::new("any".into()) }, project, call)
    }

    #[test]
    fn each_level_treats_commands_and_edits_as_it_promises() {
        let project = tempfile::tempdir().unwrap();
        let command = ToolCall { action: ToolAction::Command, target: "make".into(), ..ToolCall::default() };
        let verdicts = |call: &ToolCall| Access::ALL.map(|access| verdict(access, false, project.path(), call));
        use Verdict::*;
        assert_eq!(verdicts(&command), [Refuse(READ_ONLY), Ask, Ask, Allow]);
        assert_eq!(verdicts(&edit("新 folder/a.txt")), [Refuse(READ_ONLY), Ask, Allow, Allow]);
        assert_eq!(verdict(Access::Full, true, project.path(), &command), Refuse(PLAN_MODE));
    }

    #[test]
    fn edits_that_leave_the_project_or_plant_commands_ask() {
        let project = tempfile::tempdir().unwrap();
        for path in ["../a", "new/../../a", "/etc/a", "~/a", ".git/hooks/pre-commit", ".Claude/settings.json", ""] {
            assert_eq!(verdict(Access::Edits, false, project.path(), &edit(path)), Verdict::Ask, "{path}");
        }
    }

    #[test]
    fn another_systems_spelling_of_a_file_that_names_commands_asks() {
        let project = tempfile::tempdir().unwrap();
        for path in [".claude./settings.json", ".git /config", ".mcp.json::$DATA", ".mcp.jſon"] {
            assert_eq!(verdict(Access::Edits, false, project.path(), &edit(path)), Verdict::Ask, "{path}");
        }
    }

    #[test]
    fn reinss_home_asks_in_a_project_that_holds_it_and_not_in_a_worktree_that_it_holds() {
        let user = tempfile::tempdir().unwrap();
        for folder in ["data/run/sessions", "data/run/peers", "data/worktrees/app/one"] {
            std::fs::create_dir_all(user.path().join(folder)).unwrap();
        }
        let edits = |project: &str, path| verdict(Access::Edits, false, &user.path().join(project), &edit(path));
        assert_eq!([edits("", "data/settings.toml"), edits("data", "new/hooks.toml")], [Verdict::Ask; 2]);
        assert_eq!([edits("", "notes/a.md"), edits("data/worktrees/app/one", "a.rs")], [Verdict::Allow; 2]);
    }

    #[cfg(unix)]
    #[test]
    fn a_link_does_not_bring_the_outside_in() {
        let (project, outside) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        std::os::unix::fs::symlink(outside.path(), project.path().join("link")).unwrap();
        std::os::unix::fs::symlink(outside.path().join("missing"), project.path().join("dangling")).unwrap();
        for path in ["link/a.txt", "dangling"] {
            assert_eq!(verdict(Access::Edits, false, project.path(), &edit(path)), Verdict::Ask, "{path}");
        }
    }
}
