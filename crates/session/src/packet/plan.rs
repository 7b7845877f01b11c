//! The latest plan, and what is still to do.

use reins_protocol::{
    ItemKind, ItemStatus, ItemView, PacketPart, PlanStep, ReinsError, Result, StepStatus, TurnNumber, TurnStatus,
};
use reins_store::{Material, blob_of};

use super::Brief;
use super::entry::{Entry, Section};
use super::text::clean;
use super::words::is_stock;

fn written(material: &Material) -> Option<&ItemView> {
    material.plans.items.iter().find(|view| !view.text.trim().is_empty())
}

/// A plan with neither text nor steps is a checklist that was cleared.
fn checklist(material: &Material) -> Option<(&ItemView, &[PlanStep])> {
    let view = material.checklist.as_ref()?;
    let ItemKind::Plan { steps } = &view.item.kind else { return None };
    let is_cleared = material.plans.items.iter().any(|later| later.item.id > view.item.id && later.text.is_empty());
    (!is_cleared && steps.iter().any(|step| step.status != StepStatus::Done)).then_some((view, steps))
}

fn step_line(step: &PlanStep) -> String {
    let mark = match step.status {
        StepStatus::Pending => "",
        StepStatus::Active => "(begun) ",
        StepStatus::Done => "(done) ",
    };
    format!("- {mark}{}", clean(&step.text))
}

pub fn open_todos(material: &Material, brief: &Brief) -> Section {
    let entries = checklist(material).filter(|(view, _)| view.item.turn >= brief.first).map(|(view, steps)| {
        let open = steps.iter().filter(|step| step.status != StepStatus::Done);
        open.map(move |step| Entry::new(&step_line(step), Some((&view.item).into()), 400))
    });
    Section::new(PacketPart::Todos, "Open todos", entries.into_iter().flatten())
}

/// As a part of the record.
pub fn latest(material: &Material, brief: &Brief) -> Section {
    let entry = written(material).filter(|view| view.item.turn >= brief.first).map(|view| {
        let standing = if view.item.status == ItemStatus::Completed { "" } else { ", not approved" };
        let text = format!("Plan (turn {}{standing}): {}", view.item.turn, clean(&view.text));
        Entry::new(&text, Some((&view.item).into()), brief.budget / 5)
    });
    Section::new(PacketPart::Plan, "Latest plan", entry)
}

/// The plan that a session would carry out.
pub struct FoundPlan {
    pub text: String,
    pub turn: TurnNumber,
    /// It was written as a plan, or calls itself one.
    pub is_declared: bool,
}

impl FoundPlan {
    pub fn fingerprint(&self) -> String {
        blob_of(clean(&self.text).as_bytes()).id.0
    }
}

pub fn latest_plan(material: &Material) -> Option<FoundPlan> {
    let (plan, is_declared) = find(material)?;
    Some(FoundPlan { text: text_of(plan), turn: plan.item.turn, is_declared })
}

/// As the order. One that was not approved counts too: declining it is how the user keeps its author from running it.
pub fn order(material: &Material, brief: &Brief) -> Result<Section> {
    let (plan, _) = find(material).ok_or_else(|| {
        ReinsError::invalid("The session has no plan to run")
            .hint("Ask the harness for a plan first, or hand over with Continue and say what to do.")
    })?;
    let mut entry = Entry::new("", Some((&plan.item).into()), brief.budget * 2 / 5);
    // It has a frame to itself, so it needs no indent.
    entry.text = text_of(plan);
    Ok(Section::new(PacketPart::Plan, "Plan", [entry]))
}

/// Many harnesses have no plan mode, and give a plan as a reply. Such a reply competes with a written plan only if it
/// calls itself a plan, so that a later list of findings does not. It also says whether the plan is of those two kinds.
fn find(material: &Material) -> Option<(&ItemView, bool)> {
    let replies = || {
        material.answers.iter().filter(|(reply, _)| {
            let turn = material.turns.get(&reply.item.turn);
            let only_talked =
                turn.is_some_and(|turn| turn.status == TurnStatus::Completed && turn.snapshots.changed == 0);
            only_talked && !reply.text.trim().is_empty()
        })
    };
    let titled = replies().find(|(reply, _)| reply.text.lines().any(is_plan_title));
    let likely = replies().find(|(reply, prompt)| {
        reply.text.lines().filter(|line| is_numbered(line)).count() > 1
            || prompt.as_ref().is_some_and(|prompt| !is_stock(prompt) && names_a_plan(&prompt.text))
    });
    let listed = checklist(material).map(|(view, _)| view);
    let declared = newer(written(material), titled.map(|(reply, _)| reply)).map(|plan| (plan, true));
    declared.or_else(|| newer(listed, likely.map(|(reply, _)| reply)).map(|plan| (plan, false)))
}

fn text_of(plan: &ItemView) -> String {
    let steps = match &plan.item.kind {
        ItemKind::Plan { steps } => steps.as_slice(),
        _ => &[],
    };
    let lines: Vec<_> = std::iter::once(clean(&plan.text)).chain(steps.iter().map(step_line)).collect();
    lines.join("\n").trim().to_owned()
}

fn newer<'a>(one: Option<&'a ItemView>, other: Option<&'a ItemView>) -> Option<&'a ItemView> {
    match (one, other) {
        (Some(one), Some(other)) if other.item.turn > one.item.turn => Some(other),
        _ => one.or(other),
    }
}

fn names_a_plan(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphabetic()).any(|word| word.eq_ignore_ascii_case("plan"))
        || ["计划", "方案"].iter().any(|word| text.contains(word))
}

fn is_plan_title(line: &str) -> bool {
    let line = line.trim();
    let title = match line.split_once([':', '：']) {
        Some((title, _)) => title,
        None if line.starts_with(['#', '*']) => line,
        None => return false,
    };
    title.len() <= 48 && names_a_plan(title)
}

fn is_numbered(line: &str) -> bool {
    let line = line.trim_start_matches([' ', '#', '*']);
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.len() < line.len() && (rest.starts_with(". ") || rest.starts_with([')', '、']))
}
