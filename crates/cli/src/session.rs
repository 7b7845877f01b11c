//! `reins session`.

use std::process::ExitCode;

use clap::Subcommand;
use reins_kernel::Kernel;
use reins_protocol::{Mark, Result, SearchHit, Session, SessionId, Shelf, Snippet, TurnNumber, TurnText};
use serde_json::{Value, json};

use crate::language;
use crate::output::{Output, table};

#[derive(Subcommand)]
pub enum SessionCommand {
    /// List sessions, newest first
    List {
        /// List the archived ones instead
        #[arg(long, group = "shelf")]
        archived: bool,
        /// List the deleted ones that can still be restored
        #[arg(long, group = "shelf")]
        deleted: bool,
        /// List those that wait for you, are unread, or have a paused queue
        #[arg(long, group = "shelf")]
        attention: bool,
    },
    /// Show each turn's prompt and final message
    Show { id: String },
    /// Show the rules and memory that each of a session's threads was given
    Instructions { id: String },
    /// Search every session for these words; punctuation is text
    Search {
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// The most hits to show, up to 1000
        #[arg(long, default_value_t = 50)]
        limit: u32,
    },
    /// Save a session and its children as a zip or as Markdown, with secrets redacted
    Export(crate::export::ExportArgs),
    /// Start a new session from a session's first turns; the original is unchanged
    Fork(crate::fork::ForkArgs),
    /// Give a session a title
    Rename { id: String, title: String },
    /// Keep a session at the top of the sidebar
    Pin { id: String },
    /// Undo `pin`
    Unpin { id: String },
    /// Put a session away; search still finds it
    Archive { id: String },
    /// Stop and delete a session; it can be restored for 7 days
    Delete {
        id: String,
        /// Erase it at once and for good
        #[arg(long)]
        now: bool,
    },
    /// Bring back an archived or deleted session
    Restore { id: String },
}

pub async fn execute(kernel: &Kernel, command: SessionCommand, output: &Output) -> Result<ExitCode> {
    let done = |()| ExitCode::SUCCESS;
    let (id, marks): (_, &[_]) = match command {
        SessionCommand::List { archived: true, .. } => return list(kernel, Shelf::Archived, output).await.map(done),
        SessionCommand::List { deleted: true, .. } => return list(kernel, Shelf::Deleted, output).await.map(done),
        SessionCommand::List { attention: true, .. } => return list(kernel, Shelf::Attention, output).await.map(done),
        SessionCommand::List { .. } => return list(kernel, Shelf::Current, output).await.map(done),
        SessionCommand::Show { id } => return show(kernel, SessionId(id), output).await.map(done),
        SessionCommand::Instructions { id } => {
            return crate::instructions::show(kernel, SessionId(id), output).await.map(done);
        }
        SessionCommand::Search { text, limit } => return search(kernel, text, limit, output).await.map(done),
        SessionCommand::Export(args) => return crate::export::export(kernel, args, output).await,
        SessionCommand::Fork(args) => return crate::fork::execute(kernel, args, output).await.map(done),
        SessionCommand::Rename { id, title } => {
            kernel.session_rename(id.as_str().into(), title).await?;
            (id, &[])
        }
        SessionCommand::Pin { id } => (id, &[(Mark::Pinned, true)]),
        SessionCommand::Unpin { id } => (id, &[(Mark::Pinned, false)]),
        SessionCommand::Archive { id } => (id, &[(Mark::Archived, true)]),
        SessionCommand::Delete { id, now: true } => {
            return crate::storage::erase(kernel, SessionId(id), output).await.map(done);
        }
        SessionCommand::Delete { id, now: false } => (id, &[(Mark::Deleted, true)]),
        SessionCommand::Restore { id } => (id, &[(Mark::Deleted, false), (Mark::Archived, false)]),
    };
    let id = SessionId(id);
    for &(mark, on) in marks {
        kernel.session_mark(id.clone(), mark, on).await?;
    }
    let session = kernel.session_page(id.clone(), None, 0).await?.session;
    output.result(&summary(&session), || match session.deleted_at {
        Some(_) => format!("{} reins session restore {id}", output.say(("Deleted. To undo:", "已删除。如需撤销："))),
        None => format!("{id}  {}", session.title),
    });
    Ok(ExitCode::SUCCESS)
}

async fn search(kernel: &Kernel, text: String, limit: u32, output: &Output) -> Result<()> {
    let hits = kernel.session_search(text, limit).await?;
    let line = |Snippet { before, matched, after }: &Snippet| format!("{before}{matched}{after}");
    let as_json = |SearchHit { session, item, snippet, .. }: &SearchHit| json!({ "session": session.id, "snippet": line(snippet), "title": session.title, "item": item });
    output.result(&hits.iter().map(as_json).collect::<Vec<_>>(), || match hits.is_empty() {
        true => output.say(("Nothing was found.", "没有找到任何内容。")).to_owned(),
        false => table(&hits.iter().map(|hit| [hit.session.id.to_string(), line(&hit.snippet)]).collect::<Vec<_>>()),
    });
    Ok(())
}

async fn list(kernel: &Kernel, shelf: Shelf, output: &Output) -> Result<()> {
    let sessions = kernel.session_list_with_children(shelf).await?;
    output.result(&sessions.iter().map(summary).collect::<Vec<_>>(), || {
        let row = |session: &Session| {
            let status = session.last_status.map_or("", |status| output.say(language::status(status)));
            let fork = if session.origin.is_some() { output.say((" (fork)", "（分叉）")) } else { "" };
            let title = format!("{}{}{fork}", if session.parent.is_some() { "└ " } else { "" }, session.title);
            [session.id.as_str(), session.config.harness.as_str(), status, &title].map(String::from)
        };
        match sessions.is_empty() {
            true => output.say(("No sessions.", "没有会话。")).to_owned(),
            false => table(&sessions.iter().map(row).collect::<Vec<_>>()),
        }
    });
    Ok(())
}

async fn show(kernel: &Kernel, id: SessionId, output: &Output) -> Result<()> {
    let session = kernel.session_page(id.clone(), None, 0).await?.session;
    let lineage = kernel.session_lineage(id.clone()).await?;
    let turns = kernel.session_turns(id, 1, TurnNumber::MAX).await?;
    let mut shown = summary(&session);
    shown["forks"] = lineage.forks.iter().map(|fork| fork.id.as_str()).collect();
    shown["turns"] = turns.iter().map(turn_json).collect();
    output.result(&shown, || {
        let turn = |TurnText { turn, prompt, text }: &TurnText| {
            let status = output.say(language::status(turn.status));
            let quoted: String = prompt.lines().map(|line| format!("> {line}\n")).collect();
            let failure = turn.failure.as_ref().map_or("", |failure| &failure.message);
            let body = [text, failure].join("\n\n");
            format!("\n── {} · {} · {status}\n{quoted}\n{}\n", turn.number, turn.harness, body.trim())
        };
        let lineage = crate::fork::lineage_lines(&session, &lineage, output);
        format!("{}\n{}\n{lineage}{}", session.title, session.cwd, turns.iter().map(turn).collect::<String>())
    });
    Ok(())
}

pub fn summary(session: &Session) -> Value {
    json!({
        "id": session.id,
        "title": session.title,
        "harness": session.config.harness,
        "cwd": session.cwd,
        "worktree": session.worktree,
        // For scripts it is the session that this one came from, in either way. Only a fork has an origin.
        "parent": session.parent.as_ref().or(session.origin.as_ref().map(|origin| &origin.session)),
        "origin": session.origin,
        "comparison": session.comparison,
        "state": session.state,
        "pinned": session.pinned,
        "archived": session.archived,
        "deleted_at": session.deleted_at,
        "queued": session.queued,
        "access": session.config.access,
        "model": session.config.model,
        "created_at": session.created_at,
        "updated_at": session.updated_at,
    })
}

fn turn_json(TurnText { turn, prompt, text }: &TurnText) -> Value {
    json!({
        "harness": turn.harness,
        "status": turn.status,
        "prompt": prompt,
        "text": text,
        "failure": turn.failure,
        "usage": turn.usage,
        "number": turn.number,
        "changed_files": turn.snapshots.changed,
        "no_undo": turn.snapshots.no_undo,
        "files_undone": turn.undone.files,
    })
}
