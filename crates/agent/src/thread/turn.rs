//! The loop: ask the model, carry out its calls, take in what the user has added, and ask again.

use std::sync::Arc;

use reins_harness::Report;
use reins_protocol::{ContextUse, Failure, FailureClass, Notice, OfferedSkill};
use tokio::task::{JoinSet, spawn_blocking};

use super::calls::{Batch, Bench, Toolset};
use super::compaction::{Compaction, MAX_FAILURES};
use super::desk::Desk;
use super::gauge::Gauge;
use super::history::{Change, History};
use super::parts::{Chosen, Parts};
use super::repeats::{Repeats, Verdict};
use super::reply::{self, Draft};
use super::{own_tools, prompt};
use crate::conversation::{Content, Entry, Picture, Step};
use crate::model::{ModelError, Reply, Request};
use crate::size;
use crate::tools::skill;

/// A turn may be dropped at any `await`. What it has done by then is kept here, for [`Thread::settle`].
pub struct Thread {
    id: String,
    pub desk: Arc<Desk>,
    pub parts: Arc<dyn Parts>,
    pub history: History,
    pub jobs: JoinSet<()>,
    /// Made for the first turn, and the same from then on.
    prefix: Option<Arc<Prefix>>,
    /// The prefix with the skills in it, which is made again only when they change.
    skilled: Option<(Vec<OfferedSkill>, Arc<Prefix>)>,
    gauge: Option<Gauge>,
    failed_compactions: u32,
    /// The model of the latest turn.
    author: String,
    draft: Draft,
    batch: Option<Batch>,
}

struct Prefix {
    system: String,
    toolset: Toolset,
}

/// What holds for a whole turn.
struct Terms {
    chosen: Chosen,
    effort: Option<String>,
    prefix: Arc<Prefix>,
}

impl Thread {
    pub fn new(id: String, desk: Arc<Desk>, parts: Arc<dyn Parts>, history: History) -> Self {
        Self {
            id,
            draft: Draft::new(desk.clone()),
            desk,
            parts,
            history,
            jobs: JoinSet::new(),
            prefix: None,
            skilled: None,
            gauge: None,
            failed_compactions: 0,
            author: String::new(),
            batch: None,
        }
    }

    pub async fn converse(&mut self) -> Result<(), Failure> {
        let terms = self.terms().await?;
        let mut repeats = Repeats::default();
        loop {
            if self.desk.has_input() {
                repeats = Repeats::default();
            }
            let Reply { blocks, cut_short, .. } = self.reply(&terms).await?;
            let step = Step { author: self.author.clone(), blocks, results: Vec::new() };
            if step.calls().next().is_none() {
                if cut_short {
                    self.desk
                        .notice(Notice::Warning, "The reply reached the model's limit on output, and was cut off.");
                }
                self.add_step(step);
                if self.desk.has_input() {
                    continue;
                }
                return Ok(());
            }

            let limit = self.gauge(&terms).result_bytes();
            let bench = Bench {
                desk: &self.desk,
                parts: &self.parts,
                toolset: &terms.prefix.toolset,
                jobs: &mut self.jobs,
                limit,
            };
            self.batch.insert(Batch::new(step, cut_short)).run(bench).await;
            let step = self.batch.take().map(Batch::into_step).unwrap_or_default();
            let verdict = repeats.add(&step);
            self.add_step(step);
            match verdict {
                Verdict::Fine => {}
                Verdict::Warn => self.desk.add_note(
                    "You keep making the same calls. Try another way, or tell the user what is in your way; \
                    otherwise the turn will be stopped.",
                ),
                Verdict::Stop => {
                    let message = "The model kept repeating the same calls, so the turn was stopped. \
                        Tell it what to try instead, or choose another model.";
                    return Err(Failure::new(FailureClass::Unknown, message));
                }
            }
        }
    }

    /// What `/compact` does.
    pub async fn compact(&mut self, focus: &str) -> Result<(), Failure> {
        let terms = self.terms().await?;
        if self.history.entries.is_empty() {
            self.desk.notice(Notice::Warning, "There is nothing to compact yet.");
            return Ok(());
        }
        self.compaction(&terms).summarise(0, focus).await?;
        self.compacted(&terms);
        Ok(())
    }

    /// Keeps what a turn that broke off had got.
    pub fn settle(&mut self) {
        let blocks = self.draft.take_text();
        self.add_step(Step { author: self.author.clone(), blocks, results: Vec::new() });
        if let Some(batch) = self.batch.take() {
            self.add_step(batch.into_step());
        }
    }

    /// Puts what waits for the model into the conversation.
    pub fn take_in(&mut self) {
        let inbox = self.desk.take_inbox();
        let (mut texts, mut images) = (inbox.notes, Vec::new());
        for input in inbox.inputs {
            // Apart from the prompt, so that it can be summarised if the two do not fit.
            if let Some(packet) = input.packet {
                self.history.change(Change::Add(Entry::User { content: packet.into() }));
            }
            texts.push(input.text);
            let pictures = input.images.into_iter();
            images.extend(pictures.map(|image| Picture { media_type: image.media_type, base64: image.base64 }));
        }
        if !texts.is_empty() {
            self.history.change(Change::Add(Entry::User { content: Content { text: texts.join("\n\n"), images } }));
        }
    }

    fn add_step(&mut self, step: Step) {
        if !step.blocks.is_empty() {
            self.history.change(Change::Add(Entry::Step(step)));
        }
    }

    async fn terms(&mut self) -> Result<Terms, Failure> {
        let config = self.desk.config.borrow().clone();
        let chosen = self.parts.choose(config.model).await?;
        self.author.clone_from(&chosen.model.facts().id);
        let prefix = match self.prefix.clone() {
            Some(prefix) => prefix,
            None => {
                let project = self.parts.project().to_owned();
                let (system, (mut tools, tool_warnings)) =
                    tokio::join!(spawn_blocking(move || prompt::system(&project)), self.parts.tools());
                let (mut system, warnings) =
                    system.map_err(|error| Failure::new(FailureClass::Unknown, error.to_string()))?;
                system.extend(self.parts.instructions().map(|added| format!("\n\n{added}")));
                for warning in warnings.iter().chain(&tool_warnings) {
                    self.desk.notice(Notice::Warning, warning);
                }
                tools.extend(own_tools::all());
                self.prefix.insert(Arc::new(Prefix { system, toolset: Toolset::new(tools) })).clone()
            }
        };
        let prefix = self.with_skills(prefix).await;
        if self.gauge.take_if(|gauge| !gauge.is_for(chosen.model.facts())).is_some() {
            self.failed_compactions = 0;
        }
        Ok(Terms { chosen, effort: config.effort, prefix })
    }

    async fn with_skills(&mut self, plain: Arc<Prefix>) -> Arc<Prefix> {
        let skills = self.parts.skills().await;
        if let Some((_, prefix)) = self.skilled.as_ref().filter(|(told, _)| *told == skills) {
            return prefix.clone();
        }
        let prefix = if skills.is_empty() {
            plain
        } else {
            let system = format!("{}{}", plain.system, skill::listing(&skills));
            Arc::new(Prefix { system, toolset: plain.toolset.with(skill::tool(skills.clone())) })
        };
        self.gauge = None;
        self.skilled.insert((skills, prefix)).1.clone()
    }

    fn gauge(&mut self, Terms { chosen, prefix, .. }: &Terms) -> &mut Gauge {
        self.gauge.get_or_insert_with(|| {
            Gauge::new(chosen.model.facts(), size::of_prefix(&prefix.system, &prefix.toolset.specs))
        })
    }

    /// In the conversation and not the system prompt, which would cost the cache.
    fn tell_of_plan_mode(&mut self) {
        let plan = self.desk.config.borrow().plan;
        if plan != self.history.planning {
            self.desk.add_note(if plan { prompt::PLAN_MODE_ON } else { prompt::PLAN_MODE_OFF });
            self.history.change(Change::Planning(plan));
        }
    }

    /// The next reply, with room made for it before, and again if the service finds that there is too little.
    async fn reply(&mut self, terms: &Terms) -> Result<Reply, Failure> {
        self.tell_of_plan_mode();
        self.take_in();
        let conversation = size::of_entries(&self.history.entries);
        if self.gauge(terms).is_nearly_full(conversation) {
            // The request may fit all the same, and the timeline shows the failure.
            let _ = self.make_room(terms).await;
        }
        let mut overflows = 0;
        loop {
            self.take_in();
            let conversation = size::of_entries(&self.history.entries);
            let request = Request {
                thread: &self.id,
                system: &terms.prefix.system,
                tools: &terms.prefix.toolset.specs,
                entries: &self.history.entries,
                effort: terms.effort.as_deref(),
            };
            let Chosen { model, retries } = &terms.chosen;
            match reply::ask(&self.desk, model.as_ref(), request, *retries, Some(&mut self.draft)).await {
                Ok(reply) => {
                    let gauge = self.gauge(terms);
                    let mut used = gauge.in_model_tokens(conversation);
                    if let Some(usage) = reply.usage.filter(|usage| usage.input_tokens > 0) {
                        gauge.measured(conversation, usage.input_tokens);
                        used = usage.input_tokens.saturating_add(usage.output_tokens);
                    }
                    let window = gauge.window;
                    self.desk.report(Report::Context(ContextUse { used, window }));
                    return Ok(reply);
                }
                Err(ModelError::Overflow { failure, window }) => {
                    self.draft.retract();
                    self.gauge(terms).overflowed(conversation, window);
                    overflows += 1;
                    if overflows > MAX_FAILURES || self.make_room(terms).await == Some(false) {
                        return Err(does_not_fit(&failure));
                    }
                }
                Err(ModelError::Passing { failure, .. } | ModelError::Final(failure)) => return Err(failure),
            }
        }
    }

    /// Whether it made any, or none if it failed and may be tried again.
    async fn make_room(&mut self, terms: &Terms) -> Option<bool> {
        if self.failed_compactions >= MAX_FAILURES {
            return Some(false);
        }
        let made = self.compaction(terms).make_room().await;
        match made {
            Ok(true) => self.compacted(terms),
            Ok(false) => {}
            Err(_) => self.failed_compactions += 1,
        }
        if self.failed_compactions >= MAX_FAILURES {
            let warning = "Compaction failed three times in a row, so it is off until you send /compact \
                or choose another model.";
            self.desk.notice(Notice::Warning, warning);
            return Some(false);
        }
        made.ok()
    }

    fn compaction<'a>(&'a mut self, terms: &'a Terms) -> Compaction<'a> {
        let room = self.gauge(terms).room();
        Compaction {
            thread: &self.id,
            desk: &self.desk,
            parts: self.parts.as_ref(),
            history: &mut self.history,
            main: terms.chosen.model.as_ref(),
            retries: terms.chosen.retries,
            room,
        }
    }

    fn compacted(&mut self, terms: &Terms) {
        self.failed_compactions = 0;
        if self.history.planning {
            self.desk.add_note(prompt::PLAN_MODE_ON);
        }
        let conversation = size::of_entries(&self.history.entries);
        let gauge = self.gauge(terms);
        let context = ContextUse { used: gauge.in_model_tokens(conversation), window: gauge.window };
        self.desk.report(Report::Context(context));
    }
}

fn does_not_fit(overflow: &Failure) -> Failure {
    let message = format!(
        "The conversation does not fit the model's context, and could not be made to. Send less at once, \
        send /compact, or choose a model with a larger context. The service said: {}",
        overflow.message
    );
    Failure::new(FailureClass::Rejected, message)
}
