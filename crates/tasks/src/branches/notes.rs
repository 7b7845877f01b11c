//! What a member is told about its worktree when a task begins.

use super::Begun;

const MOST_LISTED: usize = 50;

/// `uncommitted` are the changes in the lead's checkout, whose top is `lead_folder`. `parted` says that the lead's
/// branch has commits that the team's lacks.
pub fn note(begun: &Begun, lead_folder: &str, uncommitted: &[String], parted: bool) -> String {
    let mut parts = vec![
        "Your folder is a git worktree of your own, with all the work that the team has finished. Reins commits and \
         merges your changes when the task's checks pass, so do not commit or switch branches."
            .to_owned(),
    ];
    match &begun.earlier {
        Some(commit) if !begun.conflicts.is_empty() => parts.push(format!(
            "These files conflict (paths are from the top of the worktree):\n{}\nBetween the markers, the team's side \
             comes first. Keep what both sides meant, and remove every marker. A file with none is binary, or was \
             deleted by one side: it is merged as you leave it, and `git show {commit}:PATH` gives the task's side.",
            list(&begun.conflicts)
        )),
        Some(_) => parts.push("The work that was done on this task before is already in your files.".to_owned()),
        None => {}
    }
    if let Some(kept) = &begun.kept {
        parts.push(format!("Earlier changes that were never merged have been moved from your folder to {kept}."));
    }
    if !uncommitted.is_empty() {
        parts.push(format!(
            "The lead's folder, {lead_folder:?}, has uncommitted changes that your worktree lacks:\n{}\nRead them there \
             if the task depends on them, and change nothing there.",
            list(uncommitted)
        ));
    }
    if parted {
        parts.push(format!(
            "Since the team began, commits that your worktree lacks have been made in the lead's folder, {lead_folder:?}."
        ));
    }
    reins_redact::redact(&parts.join("\n\n")).to_string()
}

/// Quoted, since a file's name may hold line breaks.
fn list(paths: &[String]) -> String {
    let mut lines: Vec<_> = paths.iter().take(MOST_LISTED).map(|path| format!("- {path:?}")).collect();
    if paths.len() > MOST_LISTED {
        lines.push(format!("- and {} more", paths.len() - MOST_LISTED));
    }
    lines.join("\n")
}
