//! A gate's reviews in a terminal: their flags, the question about the base, and how they are shown.

use std::io::IsTerminal;

use clap::{Args, ValueEnum};
use reins_kernel::{Kernel, SESSION_VARIABLE};
use reins_protocol::*;
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::output::Output;
use crate::page::one_line;
use crate::run::Interrupts;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum When {
    Always,
    Risk,
    Off,
}

#[derive(Args, Default, PartialEq)]
pub struct ReviewFlags {
    /// When another harness reviews the diff against the base branch, as the last check
    #[arg(long, value_name = "WHEN", ignore_case = true)]
    review: Option<When>,
    /// The harness for that [default: the final-reviewer role's]
    #[arg(long, value_name = "HARNESS[:MODEL]")]
    reviewer: Option<String>,
    /// When another harness must pass the plan before work starts
    #[arg(long, value_name = "WHEN", ignore_case = true)]
    plan_review: Option<When>,
    /// The harness for that [default: the plan-reviewer role's]
    #[arg(long, value_name = "HARNESS[:MODEL]")]
    plan_reviewer: Option<String>,
    /// A path that fires the reviews on risk; may be repeated [default: schema and security code]
    #[arg(long, value_name = "GLOB")]
    risk_path: Vec<String>,
    /// A change across this many modules fires them too; 0 for never [default: 3]
    #[arg(long, value_name = "N")]
    risk_modules: Option<u32>,
    /// How long each review may take [default: 900]
    #[arg(long, value_name = "SECONDS")]
    review_timeout: Option<u32>,
}

#[derive(Args)]
pub struct ReviewOrders {
    /// The branch that the review compares with, where that is not clear; it is remembered for the project
    #[arg(long, value_name = "BRANCH")]
    base: Option<String>,
    /// Have the latest plan reviewed now; exits with 0 only if it passes
    #[arg(long, conflicts_with = "override_plan")]
    check_plan: bool,
    /// Let work start without a plan that has passed
    #[arg(long)]
    override_plan: bool,
}

impl ReviewFlags {
    pub fn any(&self) -> bool {
        *self != Self::default()
    }

    /// A review that no flag changes goes on following the project.
    pub fn apply(&self, setting: &mut GateSetting, gate: &Gate) -> Result<()> {
        let review = self.changed(gate.review.clone(), self.review, self.reviewer.as_deref());
        let plan = self.changed(gate.plan.clone(), self.plan_review, self.plan_reviewer.as_deref());
        let any = |holds: fn(&ReviewCheck) -> bool| review.iter().chain(&plan).any(holds);
        if (!self.risk_path.is_empty() || self.risk_modules.is_some()) && !any(|check| check.risk.is_some()) {
            return Err(ReinsError::new(ErrorCode::Usage, "No review fires on risk")
                .hint("Add `--review risk` or `--plan-review risk`."));
        }
        if self.review_timeout.is_some() && !any(|_| true) {
            return Err(ReinsError::new(ErrorCode::Usage, "The gate has no review").hint("Add `--review always`."));
        }
        if self.review.is_some() || review != gate.review {
            setting.review = Some(ReviewSetting { check: review });
        }
        if self.plan_review.is_some() || plan != gate.plan {
            setting.plan = Some(ReviewSetting { check: plan });
        }
        Ok(())
    }

    fn changed(&self, old: Option<ReviewCheck>, when: Option<When>, who: Option<&str>) -> Option<ReviewCheck> {
        if when == Some(When::Off) || old.is_none() && when.is_none() && who.is_none() {
            return None;
        }
        let mut check = old.unwrap_or_else(|| ReviewCheck::by(None, None));
        if let Some(who) = who {
            let (harness, model) = who.split_once(':').map_or((who, None), |(harness, model)| (harness, Some(model)));
            (check.harness, check.model) = (Some(harness.to_lowercase().as_str().into()), model.map(str::to_owned));
        }
        check.risk = match when {
            Some(When::Risk) => check.risk.or(Some(Risk { paths: None, modules: DEFAULT_RISK_MODULES })),
            Some(_) => None,
            None => check.risk,
        };
        if let Some(risk) = &mut check.risk {
            risk.paths = Some(self.risk_path.clone()).filter(|paths| !paths.is_empty()).or(risk.paths.take());
            risk.modules = self.risk_modules.unwrap_or(risk.modules);
        }
        check.timeout = self.review_timeout.unwrap_or(check.timeout);
        Some(check)
    }
}

impl ReviewOrders {
    pub fn any(&self) -> bool {
        self.base.is_some() || self.check_plan || self.override_plan
    }

    pub async fn carry_out(self, kernel: &Kernel, session: &SessionId) -> Result<()> {
        if let Some(base) = self.base {
            kernel.gate_review(session.clone(), ReviewAction::SetBase { base }).await?;
        }
        if self.override_plan {
            kernel.gate_review(session.clone(), ReviewAction::OverridePlan).await?;
        }
        if self.check_plan {
            kernel.gate_review(session.clone(), ReviewAction::ReviewPlan).await?;
            kernel.gate_require_passed_plan(session).await?;
        }
        Ok(())
    }
}

/// Asks which branch is the base, if a review needs one and it is not clear.
pub async fn settle_base(kernel: &Kernel, id: &SessionId, interrupts: &mut Interrupts, output: &Output) -> Result<()> {
    let choices = kernel.gate_get(id.clone()).await?.base_choices;
    if choices.is_empty() {
        return Ok(());
    }
    let unclear = || ReinsError::unclear_base(id, &choices);
    if output.json || !std::io::stdin().is_terminal() || std::env::var_os(SESSION_VARIABLE).is_some() {
        return Err(unclear());
    }
    let listed: String = (1..).zip(&choices).map(|(number, name)| format!("  {number}. {name}\n")).collect();
    let question = output.say(("Which branch should the review compare with?", "评审应与哪个分支比较？"));
    output.progress(&format!("{question}\n{listed}{}", output.say(("A number or a name: ", "输入编号或名称："))));
    let mut lines = BufReader::new(tokio::io::stdin()).lines();
    let line = tokio::select! {
        line = lines.next_line() => line.ok().flatten(),
        _ = interrupts.recv() => None,
    };
    let typed = line.as_deref().map(str::trim).filter(|typed| !typed.is_empty()).ok_or_else(unclear)?;
    let numbered = typed.parse::<usize>().ok().and_then(|number| choices.get(number.checked_sub(1)?));
    let base = numbered.map_or(typed, String::as_str).to_owned();
    kernel.gate_review(id.clone(), ReviewAction::SetBase { base }).await
}

/// Why a turn failed, if the plan gate is still shut. A planner that revised its plan since has not done the work.
pub async fn held_back(kernel: &Kernel, session: &SessionId, turn: TurnNumber) -> Result<Option<Failure>> {
    let failure = kernel.session_turns(session.clone(), turn, turn).await?.pop().and_then(|text| text.turn.failure);
    let is_held = failure.is_some() && kernel.gate_require_passed_plan(session).await.is_err();
    Ok(failure.filter(|_| is_held))
}

/// Who gave a result, for the end of its line.
pub fn reviewer_of(result: &CheckResult) -> String {
    let Some(Reviewer { harness, model, session }) = result.review.as_ref().and_then(|review| review.reviewer.as_ref())
    else {
        return String::new();
    };
    let model = model.as_ref().map(|model| format!(":{}", one_line(model))).unwrap_or_default();
    format!(" · {harness}{model} · reins session show {session}")
}

/// The lines of `reins gate` about the reviews.
pub fn describe(state: &GateState, output: &Output) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(check) = &state.gate.review {
        let base = match &state.review_base {
            Some(base) => format!("{}{base}", output.say((", against ", "，比较对象："))),
            None if state.base_choices.is_empty() => String::new(),
            None => output.say((", against a base that is not clear (--base)", "，基础分支不明确（--base）")).into(),
        };
        lines.push(format!("{}{}{base}", output.say(("Final review: ", "最终评审：")), terms(check, output)));
    }
    if let Some(check) = &state.gate.plan {
        lines.push(format!("{}{}", output.say(("Plan gate: ", "计划门禁：")), terms(check, output)));
        let result = state.plan_review.as_ref().map(|review| &review.result);
        let standing = output.say(match result.map(|result| result.status) {
            Some(CheckStatus::Passed) => ("Open", "已放行"),
            Some(CheckStatus::Running) => ("The plan is being reviewed", "正在评审计划"),
            _ => ("Shut: no plan has passed", "未放行：尚无通过的计划"),
        });
        lines.push(format!("  {standing}{}", result.map(reviewer_of).unwrap_or_default()));
        lines.extend(result.iter().flat_map(|result| result.output.lines()).map(|line| format!("  {line}")));
    }
    lines
}

fn terms(ReviewCheck { harness, model, risk, .. }: &ReviewCheck, output: &Output) -> String {
    let who = harness.as_ref().map_or(output.say(("the role's harness", "角色的默认智能体")), HarnessId::as_str);
    let model = model.as_ref().map(|model| format!(":{model}")).unwrap_or_default();
    let Some(Risk { paths, modules }) = risk else { return format!("{who}{model}") };
    let usual = || output.say(("schema and security code", "数据结构与安全代码")).to_owned();
    let paths = paths.as_ref().map_or_else(usual, |paths| paths.join(", "));
    let wide = format!("; {modules} {}", output.say(("modules or more", "个及以上模块")));
    format!(
        "{who}{model}{} ({paths}{})",
        output.say((", on risk", "，仅在有风险时")),
        if *modules > 0 { &wide } else { "" }
    )
}
