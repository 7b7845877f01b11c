//! A run's first state, and what follows from its inputs.

use std::collections::{BTreeMap, BTreeSet};

use reins_protocol::*;

use super::definition::{Action, Step, Workflow};
use super::library::File;
use super::template::{Reference, same, unknown};

const MAX_BYTES: usize = 32 << 10;

/// Why the input cannot have this value.
pub(super) fn fault(input: &WorkflowInput, value: &str) -> Option<&'static str> {
    let is_operator = |word: &String| ["&&", "||", "|", ";", ">", ">>", "<", "2>&1"].contains(&word.as_str());
    if value.len() > MAX_BYTES || value.contains('\0') {
        return Some("is over 32 KB, or is not text");
    }
    match (input.kind, shlex::split(value)) {
        (WorkflowInputKind::Arguments, None) => Some("has a quote that is never closed"),
        (WorkflowInputKind::Arguments, Some(words)) if words.iter().any(is_operator) => {
            Some("is a list of arguments, which no shell reads. Put a line with &&, | or > in a script")
        }
        _ => None,
    }
}

fn values(workflow: &Workflow, given: &BTreeMap<String, String>) -> Result<BTreeMap<String, String>> {
    let refuse = |message: String| ReinsError::invalid(message).hint("Give each input as `--input NAME=VALUE`.");
    let mut values = BTreeMap::new();
    for (name, value) in given {
        let known = || workflow.inputs.iter().map(|input| input.name.as_str());
        let Some(input) = workflow.inputs.iter().find(|input| same(&input.name, name.trim())) else {
            return Err(refuse(format!("There is an {}", unknown("input", name, known()))));
        };
        if let Some(fault) = fault(input, value) {
            return Err(
                ReinsError::invalid(format!("The input `{}` {fault}", input.name)).hint("Give it another value.")
            );
        }
        if values.insert(input.name.clone(), value.clone()).is_some() {
            return Err(refuse(format!("The input `{}` is given twice", input.name)));
        }
    }
    let mut missing = Vec::new();
    for WorkflowInput { name, default, .. } in &workflow.inputs {
        match default {
            Some(default) => drop(values.entry(name.clone()).or_insert_with(|| default.clone())),
            None if values.get(name).is_none_or(|value| value.trim().is_empty()) => missing.push(name.as_str()),
            None => {}
        }
    }
    match missing.is_empty() {
        true => Ok(values),
        false => Err(refuse(format!("These inputs need a value: {}", missing.join(", ")))),
    }
}

/// `request.cwd` must be the folder's one spelling.
pub fn new_run(session: SessionId, file: &File, workflow: &Workflow, request: &WorkflowStart) -> Result<WorkflowRun> {
    let mut run = WorkflowRun {
        session,
        name: file.name.clone(),
        cwd: request.cwd.clone(),
        access: request.access,
        unattended: request.unattended,
        inputs: values(workflow, &request.inputs)?,
        text: file.text.clone(),
        baseline: None,
        steps: Vec::new(),
        status: WorkflowStatus::Running,
        started_at: now(),
        ended_at: None,
    };
    let begun = |step: &Step| {
        let harness = config_of(step, &run).map(|config| config.harness.0);
        StepRun { step: WorkflowStep { harness, ..step.shown.clone() }, progress: StepProgress::default() }
    };
    run.steps = workflow.steps.iter().map(begun).collect();
    Ok(run)
}

/// Of the session that a prompt or a review runs in. A file can lower the run's access, and never raise it.
pub fn config_of(step: &Step, run: &WorkflowRun) -> Option<SessionConfig> {
    let who = step.who()?;
    Some(SessionConfig {
        model: Some(who.model.fill(run).trim().to_owned()).filter(|model| !model.is_empty()),
        access: match step.action {
            Action::Prompt { access, .. } => access.min(run.access),
            _ => Access::ReadOnly,
        },
        ..SessionConfig::new(HarnessId(who.harness.fill(run).trim().to_lowercase()))
    })
}

/// The harnesses that wrote what this step reviews: its plan, or else the files before it.
pub fn authors_of(workflow: &Workflow, index: usize, run: &WorkflowRun) -> BTreeSet<HarnessId> {
    let (step, before) = (&workflow.steps[index], workflow.before(index));
    let has_written = |other: usize, config: &SessionConfig| match &step.action {
        Action::Review { plan: Some(plan), .. } => {
            plan.references().any(|(reference, _)| matches!(reference, Reference::Step(used, _) if *used == other))
        }
        _ => {
            let is_beside = workflow.steps[other].shown.worktree == step.shown.worktree;
            before[other] && is_beside && config.access != Access::ReadOnly
        }
    };
    let prompts = workflow.steps.iter().enumerate().filter(|(_, step)| matches!(step.action, Action::Prompt { .. }));
    let author = |(other, step)| config_of(step, run).filter(|config| has_written(other, config));
    prompts.filter_map(author).map(|config| config.harness).collect()
}
