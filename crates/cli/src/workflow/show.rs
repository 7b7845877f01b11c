//! Workflows and their runs, as text and as JSON.

use std::collections::HashMap;

use reins_automation::workflow::{describe, status_of};
use reins_protocol::*;
use serde_json::{Value, json};

use crate::output::{Output, table};

/// Of each output that a run's summary shows.
const LINES_SHOWN: usize = 40;

fn status_word(status: WorkflowStatus, output: &Output) -> &'static str {
    output.say(match status {
        WorkflowStatus::Running => ("running", "运行中"),
        WorkflowStatus::Passed => ("passed", "已通过"),
        WorkflowStatus::Failed => ("failed", "失败"),
        WorkflowStatus::Cancelled => ("cancelled", "已取消"),
        WorkflowStatus::Interrupted => ("interrupted", "已中断"),
    })
}

fn kind_word(kind: WorkflowStepKind, output: &Output) -> &'static str {
    output.say(match kind {
        WorkflowStepKind::Prompt => ("prompt", "提示词"),
        WorkflowStepKind::Command => ("command", "命令"),
        WorkflowStepKind::Gate => ("gate", "门禁"),
        WorkflowStepKind::Review => ("review", "评审"),
        WorkflowStepKind::Pause => ("pause", "暂停"),
    })
}

fn standing(StepRun { step, progress }: &StepRun, output: &Output) -> String {
    let task = &progress.task;
    let word = output.say(match task.state {
        TaskState::Done if progress.skipped => ("skipped", "已跳过"),
        TaskState::Done => ("passed", "已通过"),
        TaskState::Failed => ("failed", "失败"),
        TaskState::Cancelled => ("cancelled", "已取消"),
        TaskState::Pending => ("pending", "待运行"),
        TaskState::Waiting => ("waits for you", "等待你的回答"),
        _ if task.briefing == Briefing::Repair => ("is being fixed", "修复中"),
        _ => ("running", "运行中"),
    });
    match task.round {
        0 => word.to_owned(),
        round => format!("{word} ({} {round}/{})", output.say(("retry", "重试")), step.retries),
    }
}

/// What was last said of each step, so that only a change is told.
#[derive(Default)]
pub struct News(HashMap<u32, String>);

impl News {
    pub fn tell(&mut self, run: &WorkflowRun, change: &WorkflowChange, output: &Output) {
        let WorkflowChange::Step { index, .. } = change else { return };
        let Some(step) = run.steps.get(*index as usize).filter(|_| !output.json) else { return };
        let line = format!("{}: {}\n", step.step.id, standing(step, output));
        if self.0.insert(*index, line.clone()).as_ref() != Some(&line) {
            output.progress(&line);
        }
    }
}

fn step_json(run: &WorkflowRun, StepRun { step, progress }: &StepRun) -> Value {
    json!({
        "id": step.id,
        "kind": step.kind,
        "status": status_of(progress),
        "output": progress.task.result,
        "exit_code": progress.exit_code,
        "retries": progress.task.round,
        "problem": describe(run, progress),
        "session": progress.session,
        "folder": progress.folder,
    })
}

pub fn steps_json(run: &WorkflowRun) -> Vec<Value> {
    run.steps.iter().map(|step| step_json(run, step)).collect()
}

pub fn run(run: &WorkflowRun, output: &Output) {
    let WorkflowRun { session, name, status, cwd, access, inputs, started_at, ended_at, .. } = run;
    let value = json!({
        "session": session, "name": name, "status": status, "cwd": cwd, "access": access, "inputs": inputs,
        "started_at": started_at, "ended_at": ended_at, "steps": steps_json(run),
    });
    output.result(&value, || {
        let mut text = String::new();
        // What failed, and what the run was for: the steps that no other needs.
        for StepRun { step, progress } in &run.steps {
            let is_last = !run.steps.iter().any(|other| other.step.needs.contains(&step.id));
            let has_failed = progress.task.state == TaskState::Failed;
            let lines: Vec<_> = progress.task.result.as_deref().unwrap_or_default().lines().collect();
            if has_failed && !step.may_fail || is_last && !lines.is_empty() {
                let why = describe(run, progress).map(|why| format!(" {why}")).unwrap_or_default();
                // A command's end matters most, and a reply's or a review's start.
                let cut = if step.harness.is_some() { 0 } else { lines.len().saturating_sub(LINES_SHOWN) };
                let shown: String = lines[cut..].iter().map(|line| format!("{line}\n")).collect();
                text += &format!("── {}{why}\n{}{shown}\n", step.id, if cut > 0 { "…\n" } else { "" });
            }
        }
        let row = |one: &StepRun| {
            let holds_worktree = one.step.worktree.as_ref() == Some(&one.step.id);
            let child = one.progress.session.as_ref().filter(|_| holds_worktree);
            let merge = child.map(|child| format!("reins merge {child}")).unwrap_or_default();
            [one.step.id.clone(), kind_word(one.step.kind, output).to_owned(), standing(one, output), merge]
        };
        text += table(&run.steps.iter().map(row).collect::<Vec<_>>()).trim_end();
        text += &format!("\n\n{name}: {}\n", status_word(*status, output));
        if !matches!(status, WorkflowStatus::Running | WorkflowStatus::Passed) {
            text += &format!("{} reins workflow resume {session}\n", output.say(("To go on:", "继续运行：")));
        }
        text
    });
}

pub fn step(run: &WorkflowRun, id: &str, output: &Output) -> Result<()> {
    let step = run.step(id.trim()).ok_or_else(|| {
        ReinsError::new(ErrorCode::NotFound, format!("This run has no step {id:?}"))
            .hint(format!("`reins workflow show {}` lists them.", run.session))
    })?;
    output.result(&step_json(run, step), || step.progress.task.result.clone().unwrap_or_default());
    Ok(())
}

pub fn runs(sessions: &[Session], output: &Output) {
    let runs = || sessions.iter().filter_map(|session| Some((session, session.workflow.as_ref()?)));
    let value = |(session, run): (&Session, &WorkflowSummary)| {
        let (id, cwd, at) = (&session.id, &session.cwd, session.created_at);
        json!({ "session": id, "name": run.name, "status": run.status, "cwd": cwd, "started_at": at })
    };
    output.result(&runs().map(value).collect::<Vec<_>>(), || {
        let row = |(session, run): (&Session, &WorkflowSummary)| {
            [session.id.to_string(), run.name.clone(), status_word(run.status, output).to_owned(), session.cwd.clone()]
        };
        match sessions.is_empty() {
            true => output.say(("No workflow has run yet.", "还没有运行过工作流。")).to_owned(),
            false => table(&runs().map(row).collect::<Vec<_>>()),
        }
    });
}

pub fn list(workflows: &[WorkflowInfo], output: &Output) {
    output.result(&workflows, || {
        let row = |one: &WorkflowInfo| {
            let source = output.say(match one.source {
                WorkflowSource::Shipped => ("shipped", "内置"),
                WorkflowSource::User => ("yours", "个人"),
                WorkflowSource::Project | WorkflowSource::File => ("project", "项目"),
            });
            let about = match one.mistakes.first() {
                Some(first) => {
                    format!("{} {}: {}", output.say(("Mistake on line", "有错误，行")), first.line, first.message)
                }
                None => one.description.clone(),
            };
            [one.name.clone(), source.to_owned(), about.lines().next().unwrap_or_default().to_owned()]
        };
        table(&workflows.iter().map(row).collect::<Vec<_>>())
    });
}

pub fn workflow(info: &WorkflowInfo, output: &Output) {
    output.result(info, || {
        let input = |input: &WorkflowInput| {
            let value = input.default.clone().unwrap_or_else(|| "…".to_owned());
            [format!("--input {}={value}", input.name), title_of(&input.description)]
        };
        let step = |step: &WorkflowStep| {
            let needs = if step.needs.is_empty() { String::new() } else { format!("← {}", step.needs.join(", ")) };
            [step.id.clone(), kind_word(step.kind, output).to_owned(), needs]
        };
        let parts = [
            format!("{}: {}", info.name, output.say(("no mistakes", "没有错误"))),
            info.description.clone(),
            table(&info.inputs.iter().map(input).collect::<Vec<_>>()),
            table(&info.steps.iter().map(step).collect::<Vec<_>>()),
        ];
        parts.iter().map(|part| part.trim_end()).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
    });
}
