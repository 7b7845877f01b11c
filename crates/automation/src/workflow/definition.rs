//! A workflow as it is read from its file.

use reins_protocol::*;

use super::condition::Condition;
use super::template::Template;

pub(super) const DEFAULT_PARALLEL: u32 = 4;

#[derive(Default)]
pub struct Workflow {
    pub description: String,
    pub inputs: Vec<WorkflowInput>,
    pub steps: Vec<Step>,
    /// By line. With any, the rest may be incomplete.
    pub mistakes: Vec<WorkflowMistake>,
    pub(super) parallel: u32,
}

/// Other steps are named by their place in the file, from 0.
pub struct Step {
    pub shown: WorkflowStep,
    pub action: Action,
    /// Where its harness is named.
    pub harness_line: u32,
    pub(super) needs: Vec<usize>,
    pub(super) needs_line: u32,
    /// The steps that it names, which it must need, each with the line that does.
    pub(super) uses: Vec<(usize, u32)>,
    pub(super) condition: Option<(Condition, u32)>,
    pub(super) fix: Option<(usize, u32)>,
    pub(super) worktree: Option<(usize, u32)>,
    pub(super) timeout: Option<u32>,
    pub(super) delay: u32,
    pub(super) env: Vec<(String, Template)>,
}

pub enum Action {
    Prompt {
        who: Who,
        access: Access,
        prompt: Template,
    },
    Line(String),
    Arguments(Vec<Template>),
    /// With no commands, the project's.
    Gate(Option<Vec<String>>),
    Review {
        who: Who,
        goal: Template,
        plan: Option<Template>,
        base: Option<Template>,
    },
    Pause(Template),
}

/// Only inputs are filled in, so it is known before anything runs.
pub struct Who {
    pub(super) harness: Template,
    pub(super) model: Template,
}

impl Step {
    pub(super) fn who(&self) -> Option<&Who> {
        match &self.action {
            Action::Prompt { who, .. } | Action::Review { who, .. } => Some(who),
            _ => None,
        }
    }

    /// The harness that the file itself names.
    pub fn named_harness(&self) -> Option<HarnessId> {
        let name = self.who()?.harness.literal()?.trim();
        (!name.is_empty()).then(|| HarnessId(name.to_lowercase()))
    }

    pub fn runs_commands(&self) -> bool {
        matches!(self.action, Action::Line(_) | Action::Arguments(_) | Action::Gate(_))
    }
}

impl Workflow {
    /// A gate or a review compares the run's folder with how it was at the start.
    pub fn needs_baseline(&self) -> bool {
        let compares =
            |step: &Step| matches!(step.action, Action::Gate(_) | Action::Review { plan: None, base: None, .. });
        self.steps.iter().any(|step| compares(step) && step.worktree.is_none())
    }

    /// Its steps as tasks of the graph.
    pub(super) fn tasks(&self) -> Vec<Task> {
        let task = |(index, step): (usize, &Step)| Task {
            id: task_id(index),
            spec: TaskSpec { needs: step.needs.iter().copied().map(task_id).collect(), ..TaskSpec::default() },
            by: Party::User,
            resolves: None,
            progress: TaskProgress::default(),
        };
        self.steps.iter().enumerate().map(task).collect()
    }

    /// For each step, whether this one needs it, directly or through others.
    pub(super) fn before(&self, index: usize) -> Vec<bool> {
        let (mut found, mut left) = (vec![false; self.steps.len()], self.steps[index].needs.clone());
        while let Some(need) = left.pop() {
            if !std::mem::replace(&mut found[need], true) {
                left.extend(&self.steps[need].needs);
            }
        }
        found
    }
}

pub(super) fn task_id(index: usize) -> TaskId {
    index as TaskId + 1
}

pub(super) fn index_of(task: TaskId) -> usize {
    task.saturating_sub(1) as usize
}
