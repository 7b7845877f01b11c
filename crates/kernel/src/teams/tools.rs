//! Joins the tools for delegation and teams to the runner. Who calls comes from the thread's session alone.

use std::sync::{Arc, Weak};
use std::time::Duration;

use futures::future::BoxFuture;
use reins_protocol::*;
use reins_session::bridge::{Caller, Tool, ToolSpec};
use reins_tasks::tools::answers::{self, Told};
use reins_tasks::tools::{Arguments, Seat, TeamTool, require_named};
use serde_json::Value;
use tokio::time::{Instant, timeout_at};

use crate::{Kernel, Shared};

struct Offered {
    /// The kernel keeps threads, so a thread must not keep the kernel.
    kernel: Weak<Shared>,
    tool: TeamTool,
    seat: Seat,
    longest_wait: Duration,
}

impl Tool for Offered {
    fn spec(&self) -> ToolSpec {
        self.tool.spec(self.seat)
    }

    fn call(&self, caller: Caller, arguments: Value) -> BoxFuture<'static, Result<String>> {
        let (shared, tool, answer_by) = (self.kernel.upgrade(), self.tool, Instant::now() + self.longest_wait);
        Box::pin(async move {
            let shared = shared.ok_or_else(|| ReinsError::new(ErrorCode::Disconnected, "Reins is closing"))?;
            let call = Call::admit(Kernel { shared, local_only: false }, &caller.session, tool, answer_by).await?;
            call.run(tool, Arguments(&arguments)).await
        })
    }
}

impl Kernel {
    pub(crate) async fn team_tools(&self, session: &SessionId, capabilities: &Capabilities) -> Vec<Arc<dyn Tool>> {
        let switches = self.settings().await.collaboration;
        if !switches.enabled {
            return Vec::new();
        }
        let Ok(Some((_, who))) = self.place_of(session).await else { return Vec::new() };
        let (seat, longest_wait) = (seat_of(who), capabilities.longest_tool_wait());
        let offer = |&tool| Arc::new(Offered { kernel: Arc::downgrade(&self.shared), tool, seat, longest_wait }) as _;
        TeamTool::offered(seat, switches.teams_on()).iter().map(offer).collect()
    }

    /// The lead of the graph that a session may act on, and as whom. Delegates, reviewers and subagents have none.
    async fn place_of(&self, session: &SessionId) -> Result<Option<(SessionId, Party)>> {
        let parent = match self.store().session(session).await {
            // Its harness is started ahead of it.
            Err(error) if error.code == ErrorCode::NotFound => None,
            found => found?.parent,
        };
        let Some(lead) = parent else { return Ok(Some((session.clone(), Party::Lead))) };
        let (team, _) = reins_tasks::team::read(self.store(), &lead, None).await?;
        let member = team.members.iter().find(|member| member.session == *session);
        let member = member.filter(|member| !member.delegate && member.state != MemberState::Removed);
        Ok(member.map(|member| (lead, Party::Member { member: member.id })))
    }

    /// Refuses a prompt that names a harness which could not be used.
    pub(crate) async fn check_naming(&self, prompt: &Prompt) -> Result<()> {
        for harness in prompt.harnesses() {
            if !self.settings().await.collaboration.enabled {
                return Err(switched_off("Collaboration is"));
            }
            let HarnessInfo { name, installed, .. } = self.harness_info(harness).await?;
            if !installed {
                return Err(ReinsError::new(ErrorCode::NotInstalled, format!("{name} is named, but is not installed"))
                    .hint("Set it up, or name another harness. `reins harness list` shows those that are ready."));
            }
        }
        Ok(())
    }
}

fn seat_of(who: Party) -> Seat {
    if who == Party::Lead { Seat::Lead } else { Seat::Member }
}

fn switched_off(what_is: &str) -> ReinsError {
    ReinsError::new(ErrorCode::Unsupported, format!("{what_is} switched off"))
        .hint("The switch is in Settings → Collaboration.")
}

/// One call, by someone who may make it now.
#[derive(Clone)]
pub(super) struct Call {
    pub kernel: Kernel,
    pub lead: Session,
    pub answer_by: Instant,
    who: Party,
    /// As it was when the call came.
    caller: Session,
}

impl Call {
    async fn admit(kernel: Kernel, session: &SessionId, tool: TeamTool, answer_by: Instant) -> Result<Self> {
        let Some((lead, who)) = kernel.place_of(session).await? else {
            return Err(ReinsError::new(ErrorCode::InsideSession, "You are not a member of a team"));
        };
        let switches = kernel.settings().await.collaboration;
        if !switches.enabled {
            return Err(switched_off("Collaboration is"));
        }
        if !TeamTool::offered(seat_of(who), switches.teams_on()).contains(&tool) {
            return Err(switched_off("Teams are"));
        }
        let (lead, caller) = (kernel.store().session(&lead).await?, kernel.store().session(session).await?);
        Ok(Self { kernel, lead, answer_by, who, caller })
    }

    async fn run(self, tool: TeamTool, arguments: Arguments<'_>) -> Result<String> {
        let team = self.team().await?;
        let (action, reply) = match tool {
            TeamTool::Delegate => return self.hand_out(self.delegation(arguments).await?, arguments).await,
            TeamTool::FollowUp => return self.hand_out(self.follow_up(&team, arguments).await?, arguments).await,
            TeamTool::Wait => return self.wait(&team, arguments).await,
            TeamTool::Add => return self.add(team, arguments).await,
            TeamTool::Status => return self.tell(answers::status(&team, self.who)).await,
            TeamTool::Cancel => (TeamAction::CancelTask { task: arguments.task(&team)?.id }, "It is cancelled."),
            TeamTool::Update => (arguments.update(&team, &self.named().await?)?, "Done."),
            TeamTool::Message => {
                (arguments.message(&team)?, "Sent. An answer will come as a prompt, once you are idle.")
            }
            TeamTool::Claim => {
                (TeamAction::Claim { task: arguments.task(&team)?.id }, "It is yours, and will be sent to you.")
            }
            TeamTool::GiveUp => (
                TeamAction::GiveUp { reason: arguments.required("reason")?.to_owned() },
                "The lead is told. End your turn.",
            ),
        };
        self.act(action).await.map(|_| reply.to_owned())
    }

    async fn team(&self) -> Result<Team> {
        self.kernel.team_get(self.lead.id.clone(), None).await
    }

    /// Read from the log at each call, so that an undo holds at once.
    pub async fn named(&self) -> Result<Vec<HarnessId>> {
        self.kernel.store().named_harnesses(&self.lead.id).await
    }

    pub async fn act(&self, action: TeamAction) -> Result<TeamReceipt> {
        self.kernel.team_act_as(&self.lead.id, self.who, action).await
    }

    /// The graph holds it within the lead's own.
    pub fn child_config(&self, harness: HarnessId, model: Option<String>, access: Option<Access>) -> SessionConfig {
        let access = access.unwrap_or(self.lead.config.access);
        SessionConfig { model, access, ..SessionConfig::new(harness) }
    }

    async fn delegation(&self, arguments: Arguments<'_>) -> Result<TeamAction> {
        let named = self.named().await?;
        let harness = require_named(arguments.required("harness")?, &named)?;
        let task = arguments.task_spec(&named)?;
        Ok(TeamAction::Delegate { config: self.child_config(harness, arguments.model()?, arguments.access()?), task })
    }

    async fn follow_up(&self, team: &Team, arguments: Arguments<'_>) -> Result<TeamAction> {
        let Some(delegate) = team.owner(arguments.task(team)?).filter(|owner| owner.delegate) else {
            return Err(ReinsError::invalid("That task was not delegated").hint("Give its owner a task, or a message."));
        };
        require_named(delegate.spec.config.harness.as_str(), &self.named().await?)?;
        Ok(TeamAction::FollowUp { member: delegate.id, prompt: arguments.required("prompt")?.to_owned() })
    }

    /// The runner does the work, so it goes on whatever becomes of this call.
    async fn hand_out(&self, action: TeamAction, arguments: Arguments<'_>) -> Result<String> {
        let until = if arguments.flag("wait")? == Some(false) { Instant::now() } else { self.answer_by };
        let task = self.act(action).await?.task.ok_or_else(|| ReinsError::internal("A delegation made no task"))?;
        let team = self.team_when(until, |team| answers::has_ended(team, task)).await?;
        let text = self.tell(answers::results(&team, &[task])).await?;
        match team.task(task).map(|task| task.progress.state) {
            Some(TaskState::Failed | TaskState::Cancelled) => Err(ReinsError::new(ErrorCode::Harness, text)),
            _ => Ok(text),
        }
    }

    async fn wait(&self, team: &Team, arguments: Arguments<'_>) -> Result<String> {
        let mut wanted = arguments.tasks("tasks", team)?;
        if wanted.is_empty() {
            wanted = answers::outstanding(team);
        }
        let seconds = arguments.number("seconds")?.filter(|seconds| *seconds > 0);
        let asked = seconds.map(|seconds| Instant::now() + Duration::from_secs(seconds.into()));
        let until = asked.map_or(self.answer_by, |asked| asked.min(self.answer_by));
        let team = self.team_when(until, |team| answers::wait_is_over(team, &wanted)).await?;
        self.tell(answers::waited(&team, &wanted)).await
    }

    /// The team once it is ready, or else as it is at that time.
    async fn team_when(&self, until: Instant, is_ready: impl Fn(&Team) -> bool + Send + Sync) -> Result<Team> {
        let ready = self.kernel.team_until(&self.lead.id, |team| is_ready(team).then(|| team.clone()));
        match timeout_at(until, ready).await {
            Ok(team) => team,
            Err(_) => self.team().await,
        }
    }

    /// A call that has outlasted its turn is heard by nobody, so its messages are left to wake the caller.
    async fn tell(&self, Told { text, read }: Told) -> Result<String> {
        if !read.is_empty() {
            let now = self.kernel.store().session(&self.caller.id).await?;
            if now.turns == self.caller.turns && now.last_status == Some(TurnStatus::Running) {
                // If this fails they are told twice, which is better than not at all.
                let _ = self.act(TeamAction::Read { messages: read }).await;
            }
        }
        Ok(text)
    }
}
