//! Mistakes in how steps name each other.

use reins_protocol::WorkflowStepKind;
use reins_tasks::graph::cycle;

use super::definition::{Workflow, index_of};
use super::fields::Source;

pub(super) fn check(workflow: &Workflow, source: &Source) {
    let (steps, tasks) = (&workflow.steps, workflow.tasks());
    let id = |index: usize| steps[index].shown.id.as_str();
    let mut in_cycles = Vec::new();
    for (index, (step, task)) in steps.iter().zip(&tasks).enumerate() {
        if !in_cycles.contains(&task.id)
            && let Some(path) = cycle(task.id, &task.spec.needs, |task| tasks.get(index_of(task)))
        {
            let names = path.iter().map(|task| id(index_of(*task))).collect::<Vec<_>>().join(" → ");
            source.mistake(step.needs_line, format!("steps need each other in a cycle: {names}. Take one need out"));
            in_cycles.extend(path);
        }
        let before = workflow.before(index);
        for (used, line) in step.uses.iter().filter(|(used, _)| !before[*used]) {
            let message = match *used == index {
                true => "a step cannot refer to itself".to_owned(),
                false => format!(
                    "`{}` does not need `{}`, which may not have run yet. Add it to `needs`",
                    id(index),
                    id(*used)
                ),
            };
            source.mistake(*line, message);
        }
        if let Some((condition, line)) = &step.condition {
            for failed in condition.failures().filter(|failed| !steps[*failed].shown.may_fail) {
                let message =
                    format!("this step never runs after `{}` fails. Give that one `may_fail = true`", id(failed));
                source.mistake(*line, message);
            }
        }
        if let Some((fixer, line)) = step.fix {
            let fixer = &steps[fixer].shown;
            if fixer.kind != WorkflowStepKind::Prompt {
                source.mistake(
                    line,
                    format!("`{}` has no prompt, so it cannot fix anything. Name a step with one", fixer.id),
                );
            } else if fixer.worktree != step.shown.worktree {
                source.mistake(line, format!("`{}` works in another folder. Give both the same `worktree`", fixer.id));
            }
            if step.shown.retries == 0 {
                source.mistake(line, "a fix comes before a retry, and this step has none. Add `retries`");
            }
        }
        if let Some((owner, line)) = step.worktree
            && steps[owner].worktree.is_none_or(|(its_owner, _)| its_owner != owner)
        {
            source.mistake(line, format!("`{}` makes no worktree. Name a step with `worktree = true`", id(owner)));
        }
    }
}
