//! A session as a page to read: each item as it ended, with turns, requests and failures in their places.

mod clean;
mod page;
mod prose;
mod words;

use std::io::Write;

use reins_protocol::{
    Answer, EVENT_VERSION, Event, Exported, Failure, ItemId, ItemKind, Language, RequestKind, Result, StepStatus,
    Timestamp, ToolAction, ToolCall, TurnStatus, Usage,
};
use reins_store::{Log, StoredBody, StoredItem};
use reins_workspace::private::withhold;
use reins_workspace::snapshots::Ignored;

use self::page::{Page, Text};
use self::words::Words;
use crate::redaction::redact_shortened;
use crate::write::Job;

pub fn write(job: &Job, file: &mut dyn Write) -> Result<Exported> {
    let mut page = Page::new(job, file);
    let mut events_before = 0;
    for (index, log) in job.family.iter().enumerate() {
        let ignored = job.options.redact.then(|| Ignored::of(&log.session, job.logs.home));
        let mut writer = Writer { job, log, page: &mut page, ignored, last_item: 0, turn: None, in_undone: false };
        writer.head(index > 0)?;
        job.logs.events_without_text(log, |stored| {
            job.reach(events_before, stored.seq, 100)?;
            match stored.body {
                StoredBody::Other(json) if stored.version <= EVENT_VERSION => {
                    serde_json::from_str(json).map_or(Ok(()), |event| writer.event(stored.at, event))
                }
                _ => Ok(()),
            }
        })?;
        writer.end_turn(TurnStatus::Running, None, None)?;
        events_before += u64::from(log.head);
    }
    Ok(Exported { missing_blobs: page.missing_blobs, ..Exported::default() })
}

struct Writer<'a, 'page> {
    job: &'a Job<'a>,
    log: &'a Log,
    page: &'a mut Page<'page>,
    /// None if nothing is to be left out.
    ignored: Option<Ignored>,
    last_item: ItemId,
    /// When the open turn began, and what it has used.
    turn: Option<(Timestamp, Usage)>,
    /// The events belong to a turn that has left the conversation.
    in_undone: bool,
}

impl Writer<'_, '_> {
    fn say(&self, (english, chinese): Words) -> &'static str {
        if self.job.options.language == Language::Zh { chinese } else { english }
    }

    /// Our own words in bold, and any remarks after them.
    fn label(&mut self, words: Words, remarks: &[String]) -> Result<()> {
        let remarks: String = remarks.iter().map(|remark| format!(" · {remark}")).collect();
        self.page.block(&format!("**{}**{remarks}", self.say(words)))
    }

    fn head(&mut self, is_child: bool) -> Result<()> {
        let session = &self.log.session;
        let title =
            if session.title.is_empty() { self.say(("Untitled session", "未命名会话")) } else { &session.title };
        let kind = if is_child { self.say(("Child session: ", "子会话：")) } else { "" };
        self.page.block(&format!("# {kind}{}", self.page.inline(title)))?;
        let started = moment(session.created_at);
        let facts = [
            (("Session", "会话"), Some(session.id.as_str())),
            (("Parent", "父会话"), session.parent.as_ref().map(|parent| parent.as_str())),
            (("Harness", "智能体"), Some(session.config.harness.as_str())),
            (("Model", "模型"), session.config.model.as_deref()),
            (("Project", "项目"), Some(session.cwd.as_str())),
            (("Started", "开始于"), Some(started.as_str())),
        ];
        let line =
            |(name, value): (Words, Option<&str>)| Some(format!("- {}: {}", self.say(name), self.page.inline(value?)));
        let facts: Vec<_> = facts.into_iter().filter_map(line).collect();
        self.page.block(&facts.join("\n"))
    }

    fn event(&mut self, at: Timestamp, event: Event) -> Result<()> {
        match event {
            Event::TurnStarted { turn, harness, .. } => {
                let undone = self.job.logs.undone(self.log, turn)?;
                self.in_undone = undone.conversation;
                self.turn = (!self.in_undone).then_some((at, Usage::default()));
                let name = self.say(("Turn {}", "第 {} 轮")).replace("{}", &turn.to_string());
                self.page.block(&format!("## {name} · {} · {}", self.page.inline(harness.as_str()), moment(at)))?;
                match (undone.conversation, undone.files) {
                    (true, _) => self.label(("This turn was undone", "本轮已撤销"), &[]),
                    (false, true) => self.label(("Its changes to files were undone", "本轮对文件的改动已撤销"), &[]),
                    (false, false) => Ok(()),
                }
            }
            Event::HandoffSettled { taken: false, .. } => self.label(("Its handoff failed", "本轮的交接未完成"), &[]),
            _ if self.in_undone => Ok(()),
            Event::HandedOff { handoff } => {
                let remarks = [self.page.inline(handoff.from.harness.as_str()), handoff.mode.name().to_owned()];
                self.label(("Handed over by", "交接自"), &remarks)
            }
            Event::Used { usage, .. } => {
                self.turn.iter_mut().for_each(|(_, used)| *used += usage);
                Ok(())
            }
            Event::TurnEnded { status, failure, .. } => self.end_turn(status, Some(at), failure),
            // It is written where it began, as it ended.
            Event::Item { item } if item.id > self.last_item => {
                self.last_item = item.id;
                let stored = self.job.logs.item(self.log, item.id)?.filter(|stored| !stored.retracted);
                let Some(mut stored) = stored else { return Ok(()) };
                if let ItemKind::Tool { call } = &mut stored.item.kind
                    && self.withholds(call)
                {
                    return self.label(call.action.verb(), &[self.page.inline(&call.target)]);
                }
                self.item(&stored)
            }
            Event::RequestOpened { mut request } => {
                if let RequestKind::Approval { call, .. } = &mut request.kind {
                    self.withholds(call);
                }
                self.request(&request.kind)
            }
            Event::RequestSettled { answer, .. } => self.answer(answer),
            _ => Ok(()),
        }
    }

    fn withholds(&self, call: &mut ToolCall) -> bool {
        self.ignored.as_ref().is_some_and(|ignored| withhold(call, ignored))
    }

    fn end_turn(&mut self, status: TurnStatus, at: Option<Timestamp>, failure: Option<Failure>) -> Result<()> {
        let Some((started, usage)) = self.turn.take() else { return Ok(()) };
        let mut remarks = Vec::new();
        // An interrupted turn is ended by the next launch, so its end says nothing of how long it ran.
        if let Some(at) = at.filter(|_| status != TurnStatus::Interrupted) {
            remarks.push(format!("{:.1} {}", at.saturating_sub(started) as f64 / 1000.0, self.say(("s", "秒"))));
        }
        if usage.input_tokens > 0 || usage.output_tokens > 0 {
            remarks.push(format!("{} {}", usage.input_tokens, self.say(("tokens in", "输入 token"))));
            remarks.push(format!("{} {}", usage.output_tokens, self.say(("tokens out", "输出 token"))));
        }
        remarks.extend(usage.cost_usd.filter(|cost| *cost > 0.0).map(|cost| format!("{cost:.4} USD")));
        self.label(words::turn_status(status), &remarks)?;
        let Some(Failure { message, stderr, .. }) = failure else { return Ok(()) };
        [Some(message), stderr].iter().flatten().try_for_each(|text| self.page.fenced(Text::Given(text), "text"))
    }

    fn item(&mut self, StoredItem { item, text_from, .. }: &StoredItem) -> Result<()> {
        let text = self.page.whole(item.full_text.as_ref(), Text::Logged(self.log, item.id, *text_from))?;
        let remarks = [item.parent.map(|_| ("in a subagent", "子智能体内")), words::item_status(item.status)];
        let mut remarks: Vec<_> = remarks.into_iter().flatten().map(|words| self.say(words).to_owned()).collect();
        match &item.kind {
            ItemKind::Prompt { images, pastes, steer, .. } => {
                let words = match steer {
                    true => ("Added during the turn", "运行中追加"),
                    false if item.kind.is_from_team() => ("From the team", "来自团队"),
                    false => ("Prompt", "提示词"),
                };
                self.label(words, &remarks)?;
                self.page.prose(text, "> ")?;
                for image in images {
                    self.label(("Image, not included", "图片（未包含）"), &[self.page.inline(&image.name)])?;
                }
                for paste in pastes {
                    self.label(("Pasted text", "粘贴的文本"), &[])?;
                    let text = self.page.whole(Some(&paste.blob), Text::Given(""))?;
                    self.page.fenced(text, "text")?;
                }
                Ok(())
            }
            ItemKind::Message => self.label(("Reply", "回复"), &remarks).and_then(|()| self.page.prose(text, "")),
            ItemKind::Reasoning => {
                self.label(("Reasoning", "思考"), &remarks).and_then(|()| self.page.prose(text, "> "))
            }
            ItemKind::Tool { call } => {
                if fits_label(call) {
                    remarks.insert(0, self.page.inline(&call.target));
                }
                if call.action == ToolAction::Other {
                    remarks.insert(0, self.page.inline(&call.name));
                }
                let exit = |code| format!("{} {code}", self.say(("exit code", "退出码")));
                remarks.extend(call.exit_code.filter(|code| *code != 0).map(exit));
                self.label(call.action.verb(), &remarks)?;
                self.call(call)?;
                self.page.fenced(text, "text")
            }
            ItemKind::Plan { steps } => {
                self.label(("Plan", "计划"), &remarks)?;
                self.page.prose(text, "")?;
                let tick = |status| if status == StepStatus::Done { 'x' } else { ' ' };
                let steps =
                    steps.iter().map(|step| format!("- [{}] {}", tick(step.status), self.page.inline(&step.text)));
                self.list(steps.collect())
            }
            ItemKind::Screenshot { image } => {
                self.label(("Screenshot, not included", "截图（未包含）"), &[self.page.inline(&image.name)])
            }
            ItemKind::Notice { notice } => {
                self.label(words::notice(*notice), &remarks)?;
                self.page.fenced(text, "text")
            }
        }
    }

    fn call(&mut self, call: &ToolCall) -> Result<()> {
        if !fits_label(call) && (call.action == ToolAction::Command || call.changes.is_empty()) {
            let language = if call.action == ToolAction::Command { "sh" } else { "text" };
            self.page.fenced(Text::Given(&call.target), language)?;
        }
        let mut input = call.input.clone().unwrap_or_default();
        if self.job.options.redact {
            redact_shortened(&mut input);
        }
        self.page.fenced(Text::Given(&input), "json")?;
        for change in &call.changes {
            let path = self.page.inline(&change.path);
            self.page.block(&format!(
                "{}: {path} (+{} −{})",
                self.say(words::change(change.kind)),
                change.added,
                change.removed
            ))?;
            let diff = self.page.whole(change.full_diff.as_ref(), Text::Given(&change.diff))?;
            self.page.fenced(diff, "diff")?;
        }
        Ok(())
    }

    fn request(&mut self, request: &RequestKind) -> Result<()> {
        match request {
            RequestKind::Approval { call, reason, .. } => {
                let remarks =
                    [Some(&call.target), reason.as_ref()].into_iter().flatten().filter(|text| !text.is_empty());
                let remarks: Vec<_> = remarks.map(|text| self.page.inline(text)).collect();
                self.label(("Asked for approval", "请求批准"), &remarks)
            }
            RequestKind::Plan { plan } => {
                self.label(("Asked to carry out a plan", "请求执行计划"), &[])?;
                self.page.prose(Text::Given(plan), "> ")
            }
            RequestKind::Questions { questions } => questions.iter().try_for_each(|question| {
                self.label(("Question", "问题"), &[self.page.inline(&question.text)])?;
                self.list(
                    question.options.iter().map(|option| format!("- {}", self.page.inline(&option.label))).collect(),
                )
            }),
        }
    }

    fn answer(&mut self, answer: Option<Answer>) -> Result<()> {
        let (words, said) = match answer {
            None => (("Not answered", "未答复"), Vec::new()),
            Some(Answer::Allow) => (("Allowed", "已允许"), Vec::new()),
            Some(Answer::AllowSession) => (("Allowed for the session", "已在本会话中允许"), Vec::new()),
            Some(Answer::AllowAlways { rules }) => (("Always allowed", "已始终允许"), rules),
            Some(Answer::Refuse { reason }) => (("Refused", "已拒绝"), Vec::from_iter(reason)),
            Some(Answer::Reply { answers }) => {
                (("Answered", "已回答"), answers.iter().map(|one| one.join(", ")).collect())
            }
        };
        let said: Vec<_> = said.iter().map(|text| self.page.inline(text)).collect();
        self.label(words, &said)
    }

    fn list(&mut self, lines: Vec<String>) -> Result<()> {
        if lines.is_empty() { Ok(()) } else { self.page.block(&lines.join("\n")) }
    }
}

/// A path or a short task goes beside its verb. A command always has a block.
fn fits_label(ToolCall { action, target, changes, .. }: &ToolCall) -> bool {
    *action != ToolAction::Command && changes.is_empty() && (1..=160).contains(&target.len()) && !target.contains('\n')
}

/// In UTC, so that the page is the same wherever it is made.
fn moment(at: Timestamp) -> String {
    jiff::Timestamp::from_millisecond(at).map(|at| at.strftime("%F %T UTC").to_string()).unwrap_or_default()
}
