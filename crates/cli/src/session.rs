//! `reins session`.

use reins_kernel::Kernel;
use reins_protocol::{Result, Session, SessionId, TurnNumber, TurnText};
use serde_json::{Value, json};

use crate::args::SessionCommand;
use crate::language;
use crate::output::{Output, table};

pub async fn execute(kernel: &Kernel, command: SessionCommand, output: &Output) -> Result<()> {
    match command {
        SessionCommand::List => list(kernel, output).await,
        SessionCommand::Show { id } => show(kernel, SessionId(id), output).await,
    }
}

async fn list(kernel: &Kernel, output: &Output) -> Result<()> {
    let sessions = kernel.session_list(None, None, u32::MAX).await?;
    output.result(&sessions.iter().map(summary).collect::<Vec<_>>(), || {
        let row = |session: &Session| {
            let status = session.last_status.map_or("", |status| output.say(language::status(status)));
            [session.id.as_str(), session.config.harness.as_str(), status, &session.title].map(String::from)
        };
        match sessions.is_empty() {
            true => output
                .say(("No sessions yet. Start one with `reins run`.", "还没有会话。用 `reins run` 开始一个。"))
                .to_owned(),
            false => table(&sessions.iter().map(row).collect::<Vec<_>>()),
        }
    });
    Ok(())
}

async fn show(kernel: &Kernel, id: SessionId, output: &Output) -> Result<()> {
    let session = kernel.session_page(id.clone(), None, 0).await?.session;
    let turns = kernel.session_turns(id, 1, TurnNumber::MAX).await?;
    let mut shown = summary(&session);
    shown["turns"] = turns.iter().map(turn_json).collect();
    output.result(&shown, || {
        let turn = |TurnText { turn, prompt, text }: &TurnText| {
            let status = output.say(language::status(turn.status));
            let quoted: String = prompt.lines().map(|line| format!("> {line}\n")).collect();
            let failure = turn.failure.as_ref().map_or("", |failure| &failure.message);
            let body = [text, failure].join("\n\n");
            format!("\n── {} · {} · {status}\n{quoted}\n{}\n", turn.number, turn.harness, body.trim())
        };
        format!("{}\n{}\n{}", session.title, session.cwd, turns.iter().map(turn).collect::<String>())
    });
    Ok(())
}

fn summary(session: &Session) -> Value {
    json!({
        "id": session.id,
        "title": session.title,
        "harness": session.config.harness,
        "cwd": session.cwd,
        "parent": session.parent,
        "state": session.state,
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
    })
}
