//! Adds up the calls of the todo tools into one checklist, shown once in each turn that changes it.

use reins_protocol::{ItemKind, ItemStatus, PlanStep, StepStatus};
use serde_json::Value;

use super::report_item;
use super::tools::text;
use crate::drivers::stdio::Outbox;

#[derive(Default)]
pub struct Todos {
    /// By Claude Code's id.
    steps: Vec<(String, PlanStep)>,
    turns: u64,
}

impl Todos {
    /// Takes a call that has succeeded.
    pub fn update(&mut self, tool: &str, input: &Value, result: &Value, out: &mut Outbox) {
        let id = text(&input["taskId"]);
        match (tool, self.steps.iter().position(|(known, _)| known == id)) {
            ("TaskCreate", _) => self.steps.push(step(&result["task"], "subject")),
            ("TaskUpdate", Some(place)) if input["status"] == "deleted" => drop(self.steps.remove(place)),
            ("TaskUpdate", Some(place)) => {
                let step = &mut self.steps[place].1;
                step.status = input["status"].as_str().map_or(step.status, status);
                if let Some(subject) = input["subject"].as_str() {
                    subject.clone_into(&mut step.text);
                }
            }
            ("TaskList", _) => self.steps = steps(&result["tasks"], "subject"),
            ("TodoWrite", _) => self.steps = steps(&input["todos"], "content"),
            _ => return,
        }
        if tool != "TaskList" || !self.steps.is_empty() {
            let kind = ItemKind::Plan { steps: self.steps.iter().map(|(_, step)| step.clone()).collect() };
            report_item(&format!("todos{}", self.turns), None, kind, ItemStatus::Completed, None, out);
        }
    }

    pub fn end_turn(&mut self) {
        self.turns += 1;
        if self.steps.iter().all(|(_, step)| step.status == StepStatus::Done) {
            self.clear();
        }
    }

    pub fn clear(&mut self) {
        self.steps.clear();
    }
}

fn steps(list: &Value, title: &str) -> Vec<(String, PlanStep)> {
    list.as_array().into_iter().flatten().map(|todo| step(todo, title)).collect()
}

fn step(todo: &Value, title: &str) -> (String, PlanStep) {
    (
        text(&todo["id"]).to_owned(),
        PlanStep { text: text(&todo[title]).to_owned(), status: status(text(&todo["status"])) },
    )
}

fn status(name: &str) -> StepStatus {
    match name {
        "in_progress" => StepStatus::Active,
        "completed" => StepStatus::Done,
        _ => StepStatus::Pending,
    }
}
