//! A team, the list of teams and the list of roles, as text.

use console::Term;
use reins_kernel::Kernel;
use reins_protocol::*;
use serde::Serialize;
use serde_json::json;

use super::words;
use crate::output::{Output, table};
use crate::page::{Page, Piece, Tint, cut, one_line};
use crate::traj::words::{clock, duration};

const PIPED_WIDTH: u16 = 160;
const TITLE_COLUMNS: usize = 48;
const LATEST_MESSAGES: usize = 12;

#[derive(Serialize)]
struct Shown<'a> {
    session: &'a SessionId,
    #[serde(flatten)]
    team: &'a Team,
}

pub fn team(lead: &SessionId, team: &Team, output: &Output) {
    if output.json {
        return output.json_line(&Shown { session: lead, team });
    }
    if team.members.is_empty() && team.tasks.is_empty() && team.pause.is_none() {
        let words = output.say(("This session has no team. To make one:", "此会话没有团队。组建团队："));
        return output.print(&format!("{words}\n  reins team new --session {lead} --member ROLE\n"));
    }
    let terminal = Term::stdout();
    let mut page = Page::new(output, terminal.size_checked().map_or(PIPED_WIDTH, |(_, columns)| columns).into());
    heading(&mut page, lead, team);
    members(&mut page, team);
    lanes(&mut page, team, output);
    messages(&mut page, team, output);
    let holdups = words::holdups(team, lead, output);
    if !holdups.is_empty() {
        page.line([]);
        page.text(&holdups.join("\n"));
    }
    page.print(terminal.features().colors_supported());
}

fn heading(page: &mut Page, lead: &SessionId, team: &Team) {
    let Team { tasks, spent, budget, .. } = team;
    let done = tasks.iter().filter(|task| task.progress.state == TaskState::Done).count();
    let progress = format!(" · {done}/{} {}", tasks.len(), page.say(("tasks done", "个任务已完成")));
    page.line([(Tint::Bold, format!("{} {lead}", page.say(("Team", "团队")))), (Tint::Plain, progress)]);
    // Delegates are outside the budget.
    if team.members.iter().any(|member| !member.delegate) {
        let time = duration(page, i64::try_from(spent.millis).unwrap_or(i64::MAX));
        let allowed = duration(page, i64::from(budget.minutes) * 60_000);
        let cost = spent.cost_usd.map_or("–".to_owned(), dollars);
        let (label, turns) = (page.say(("Budget: ", "预算：")), page.say(("turns", "轮")));
        let (used, most, limit) = (spent.turns, budget.turns, dollars(budget.cost_usd));
        page.line([(Tint::Faint, format!("{label}{used} / {most} {turns} · {time} / {allowed} · {cost} / {limit}"))]);
    }
    if let Some(TeamBranch { session, name }) = &team.branch {
        page.line([(Tint::Faint, format!("{}{name} · reins merge {session}", page.say(("Branch: ", "分支："))))]);
    }
}

fn members(page: &mut Page, team: &Team) {
    let row = |Member { id, spec, delegate, state, spent, session, .. }: &Member| {
        let (state, tint) = words::member_state(*state);
        let model = spec.config.model.as_ref().map(|model| format!(" {model}")).unwrap_or_default();
        [
            (Tint::Faint, id.to_string()),
            (Tint::Bold, spec.name.clone()),
            (Tint::Plain, if *delegate { page.say(("delegate", "受托方")).to_owned() } else { spec.role.clone() }),
            (Tint::Plain, format!("{}{model}", spec.config.harness)),
            (tint, page.say(state).to_owned()),
            (Tint::Faint, crate::traj::words::counted(page, spent.turns, "turn", ("turns", "轮"))),
            (Tint::Faint, spent.cost_usd.map(dollars).unwrap_or_default()),
            (Tint::Faint, session.to_string()),
        ]
    };
    let rows: Vec<_> = team.members.iter().map(row).collect();
    if !rows.is_empty() {
        page.section(("Members", "成员"));
        page.table(rows, &[0, 5, 6]);
    }
}

/// The tasks, in a lane for each owner.
fn lanes(page: &mut Page, team: &Team, output: &Output) {
    let mut rows = Vec::new();
    for owner in team.members.iter().map(Some).chain([None]) {
        let mut name = owner.map_or(output.say(("anyone", "未分配")), |owner| &owner.spec.name).to_owned();
        for task in team.tasks.iter().filter(|task| task.progress.owner == owner.map(|owner| owner.id)) {
            let (state, tint, sign) = words::task_state(task.progress.state);
            rows.push([
                (Tint::Bold, std::mem::take(&mut name)),
                (tint, format!("{sign} #{}", task.id)),
                (Tint::Plain, task.spec.title.clone()),
                (tint, output.say(state).to_owned()),
                remarks(task, output),
            ]);
        }
    }
    if !rows.is_empty() {
        page.section(("Tasks", "任务"));
        page.table(rows, &[]);
    }
}

fn remarks(Task { spec, progress, resolves, .. }: &Task, output: &Output) -> Piece {
    let say = |words| output.say(words);
    let parts = [
        (!spec.needs.is_empty()).then(|| format!("{} {}", say(("needs", "依赖")), words::numbers(&spec.needs))),
        resolves.map(|task| format!("{} #{task}", say(("resolves", "解决冲突")))),
        (progress.round > 0).then(|| format!("{}{}", say(("failed checks: ", "检查未通过次数：")), progress.round)),
        progress.problem.as_ref().map(|problem| words::problem(problem, output)),
        (progress.problem == Some(TaskProblem::ChecksFailed)).then(|| {
            let failed = progress.checks.iter().filter(|result| result.status != CheckStatus::Passed);
            failed.map(|result| crate::gate::name(&result.check, output)).collect::<Vec<_>>().join(", ")
        }),
    ];
    (Tint::Faint, parts.into_iter().flatten().collect::<Vec<_>>().join(" · "))
}

fn messages(page: &mut Page, team: &Team, output: &Output) {
    let earlier = team.messages.len().saturating_sub(LATEST_MESSAGES);
    if !team.messages.is_empty() {
        page.section(("Messages", "消息"));
    }
    if earlier > 0 {
        let words = page.say(("earlier; --json has them all", "条更早的消息，可用 --json 查看"));
        page.line([(Tint::Faint, format!("  {earlier} {words}"))]);
    }
    for message in team.messages.iter().skip(earlier) {
        let waits = !message.delivered && message.to != Party::User;
        page.line([
            (Tint::Faint, format!("  {}  ", clock(message.at, "%T"))),
            (Tint::Yellow, if waits { page.say(("(not yet read) ", "（未读）")) } else { "" }.to_owned()),
            (Tint::Plain, words::message(team, message, output)),
        ]);
    }
}

fn dollars(cost: f64) -> String {
    format!("${cost:.2}")
}

pub async fn list(kernel: &Kernel, output: &Output) -> Result<()> {
    let sessions = kernel.session_list(Shelf::Current, None, None, u32::MAX).await?;
    let leads: Vec<_> = sessions.iter().filter_map(|session| Some((session, session.team?))).collect();
    let as_json = |(session, team): &(&Session, TeamSummary)| {
        let TeamSummary { members, delegates, active, needs_user } = team;
        json!({
            "session": session.id, "title": session.title, "cwd": session.cwd,
            "members": members, "delegates": delegates, "active": active, "needs_user": needs_user,
        })
    };
    let row = |(session, team): &(&Session, TeamSummary)| {
        let state = match team {
            TeamSummary { needs_user: true, .. } => ("needs you", "等你处理"),
            TeamSummary { active: true, .. } => ("working", "工作中"),
            _ => ("at rest", "空闲"),
        };
        [
            session.id.to_string(),
            output.say(state).to_owned(),
            format!("{}{}", output.say(("members: ", "成员：")), team.members),
            format!("{}{}", output.say(("delegates: ", "受托方：")), team.delegates),
            cut(&one_line(&session.title), TITLE_COLUMNS),
        ]
    };
    output.result(&leads.iter().map(as_json).collect::<Vec<_>>(), || match leads.is_empty() {
        true => {
            output.say(("No teams. `reins team new` makes one.", "没有团队。可用 `reins team new` 组建。")).to_owned()
        }
        false => table(&leads.iter().map(row).collect::<Vec<_>>()),
    });
    Ok(())
}

pub async fn roles(kernel: &Kernel, output: &Output) -> Result<()> {
    let (roles, settings) = (kernel.role_list().await?, kernel.settings().await.collaboration);
    let as_json = |Role { name, description, read_only, path, problem, .. }: &Role| {
        let RoleDefault { harness, model } = settings.role(name);
        json!({
            "name": name, "description": description, "read_only": read_only,
            "harness": harness, "model": model, "path": path, "problem": problem,
        })
    };
    let row = |role: &Role| {
        [
            role.name.clone(),
            settings.role(&role.name).harness.map(|harness| harness.to_string()).unwrap_or_default(),
            if role.read_only { output.say(("read-only", "只读")) } else { "" }.to_owned(),
            one_line(role.problem.as_ref().map_or(&role.description, |problem| &problem.message)),
        ]
    };
    let rows: Vec<_> = roles.iter().map(row).collect();
    output.result(&roles.iter().map(as_json).collect::<Vec<_>>(), || table(&rows));
    Ok(())
}
