//! Draws a session's events: replies as they stream, and one line for each tool call once it has ended.

use std::collections::BTreeMap;
use std::time::Instant;

use reins_protocol::*;

use super::markdown::Markdown;
use super::screen::Screen;
use crate::language;
use crate::output::Output;
use crate::page::{Page, Tint};
use crate::run::progress::{describe, unseen};
use crate::traj::words;

const SPINNER: [char; 10] = ['⠋', '⠙', '⠹', '⠸', '⠼', '⠴', '⠦', '⠧', '⠇', '⠏'];
/// How much of the end of a failed call's output is shown.
const FAILURE_LINES: usize = 4;
const KEPT_BYTES: usize = 8 << 10;

pub struct View {
    pub screen: Screen,
    /// The turn whose prompt is on the screen already, since the user typed it there.
    pub typed_turn: Option<TurnNumber>,
    output: Output,
    items: BTreeMap<ItemId, Shown>,
    /// The reply that the cursor is in.
    streaming: Option<(ItemId, Markdown)>,
    steps: Vec<PlanStep>,
    context: Option<ContextUse>,
    began: Instant,
}

struct Shown {
    item: Item,
    /// How much of its text has been heard.
    units: u32,
    /// A plan's text, or the end of a tool's.
    text: String,
    drawn: bool,
}

impl View {
    pub fn new(output: &Output) -> Self {
        Self {
            screen: Screen::new(output),
            typed_turn: None,
            output: *output,
            items: BTreeMap::new(),
            streaming: None,
            steps: Vec::new(),
            context: None,
            began: Instant::now(),
        }
    }

    pub fn show(&mut self, event: &Event) {
        match event {
            Event::TurnStarted { turn, .. } => {
                self.began = Instant::now();
                self.items.retain(|_, shown| shown.item.turn == *turn || shown.item.status == ItemStatus::Running);
            }
            Event::Item { item } => self.item(item),
            Event::Text { item, offset, text } => self.text(*item, *offset, text),
            Event::Snapshots { snapshots, .. } => {
                if let Some(warning) = crate::undo::no_undo(snapshots, &self.output) {
                    self.end_reply();
                    self.screen.whole(&[(Tint::Yellow, warning)]);
                }
            }
            Event::Retracted { item } => drop(self.items.remove(item)),
            Event::Context { context } => self.context = Some(*context),
            Event::RequestOpened { .. } | Event::TurnEnded { .. } => self.end_reply(),
            event => {
                if let Some(line) = crate::handoff::line(event, &self.output) {
                    self.end_reply();
                    self.screen.whole(&[(Tint::Yellow, line)]);
                }
            }
        }
    }

    /// Draws a line about the session's team.
    pub fn news(&mut self, line: crate::page::Piece) {
        self.end_reply();
        self.screen.line([line]);
    }

    /// Draws items of the past.
    pub fn recall(&mut self, items: Vec<ItemView>) {
        for ItemView { item, text } in items {
            self.item(&Item { status: ItemStatus::Running, ..item.clone() });
            self.text(item.id, 0, &text);
            self.item(&item);
        }
    }

    /// Draws a plan that waits for approval, unless it has just streamed.
    pub fn plan(&mut self, plan: &str) {
        let is_it =
            |shown: &Shown| matches!(shown.item.kind, ItemKind::Plan { .. }) && shown.text.trim() == plan.trim();
        if !self.items.values().any(is_it) {
            self.stream(ItemId::MAX, plan);
            self.end_reply();
            self.screen.gap();
        }
        self.screen.line([(Tint::Yellow, self.output.say(("? Carry out this plan", "? 执行此计划")).to_owned())]);
    }

    /// Says what is going on, while nothing streams.
    pub fn tick(&mut self) {
        let mut running = self.items.values().rev().filter(|shown| shown.item.status == ItemStatus::Running);
        let doing = running.find_map(|shown| match &shown.item.kind {
            ItemKind::Tool { call } if !shown.drawn => Some(describe(call, &self.output)),
            ItemKind::Reasoning => Some(self.output.say(("Thinking", "思考中")).to_owned()),
            _ => None,
        });
        let doing = doing.unwrap_or_else(|| self.output.say(("Working", "处理中")).to_owned());
        let elapsed = self.began.elapsed();
        let frame = SPINNER[(elapsed.as_millis() / 120) as usize % SPINNER.len()];
        self.screen.status(&format!("{frame} {}{} · {doing}", elapsed.as_secs(), self.output.say(("s", "秒"))));
    }

    pub fn footer(&mut self, Turn { status, usage, started_at, ended_at, .. }: &Turn) {
        let (page, say) = (Page::new(&self.output, 0), |words| self.output.say(words));
        let tokens = (words::tokens(usage) > 0).then(|| {
            let (input, output) = (words::count(usage.input_tokens), words::count(usage.output_tokens));
            match self.output.is_chinese() {
                true => format!("输入 {input}，输出 {output} token"),
                false => format!("{input} tokens in, {output} out"),
            }
        });
        let share = self.context.and_then(|ContextUse { used, window }| used.saturating_mul(100).checked_div(window));
        let parts = [
            Some(say(language::status(*status)).to_owned()),
            ended_at.map(|ended_at| words::duration(&page, ended_at - started_at)),
            tokens,
            Some(words::cost(&page, usage)).filter(|cost| !cost.is_empty()),
            share.filter(|share| *share > 0).map(|share| format!("{} {share}%", say(("context", "上下文")))),
        ];
        let text = parts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
        self.screen.gap();
        self.screen.note(&text);
    }

    fn item(&mut self, item: &Item) {
        let fresh = || Shown { item: item.clone(), units: 0, text: String::new(), drawn: false };
        let shown = self.items.entry(item.id).or_insert_with(fresh);
        shown.item = item.clone();
        let (drawn, ended) = (shown.drawn, item.status != ItemStatus::Running);
        match &item.kind {
            ItemKind::Tool { call } if !drawn && (ended || call.background) => {
                shown.drawn = true;
                let output = std::mem::take(&mut shown.text);
                self.tool(item, call, &output);
            }
            ItemKind::Notice { notice } if !drawn => {
                shown.drawn = true;
                self.end_reply();
                self.screen.line([(Tint::Yellow, format!("! {}", self.output.say(notice.words())))]);
            }
            ItemKind::Plan { steps } if item.parent.is_none() && !steps.is_empty() => self.checklist(steps),
            _ if ended && self.streaming.as_ref().is_some_and(|(id, _)| *id == item.id) => self.end_reply(),
            _ => {}
        }
    }

    fn text(&mut self, id: ItemId, offset: u32, text: &str) {
        let Some(shown) = self.items.get_mut(&id) else { return };
        let news = unseen(&mut shown.units, offset, text);
        match shown.item.kind {
            _ if news.is_empty() => {}
            ItemKind::Tool { .. } => {
                shown.text.push_str(&news);
                let excess = shown.text.len().saturating_sub(KEPT_BYTES);
                let start = (excess..).find(|at| shown.text.is_char_boundary(*at)).unwrap_or_default();
                shown.text.drain(..start);
            }
            _ if shown.item.parent.is_some() => {}
            ItemKind::Message => self.stream(id, &news),
            ItemKind::Plan { .. } => {
                shown.text.push_str(&news);
                self.stream(id, &news);
            }
            ItemKind::Prompt { steer, .. } if steer || self.typed_turn != Some(shown.item.turn) => {
                self.end_reply();
                self.screen.gap();
                self.screen
                    .whole(&[(Tint::Cyan, "› ".to_owned()), (Tint::Bold, news.trim_end().replace('\n', "\n  "))]);
            }
            ItemKind::Notice { .. } => self.screen.note(&format!("  {}", news.trim())),
            ItemKind::Prompt { .. } | ItemKind::Reasoning | ItemKind::Screenshot { .. } => {}
        }
    }

    fn stream(&mut self, id: ItemId, text: &str) {
        if self.streaming.as_ref().is_none_or(|(open, _)| *open != id) {
            self.end_reply();
            self.screen.gap();
        }
        let (_, markdown) = self.streaming.get_or_insert_with(|| (id, Markdown::default()));
        // With no colours, the markers are the only styling.
        let pieces =
            if self.screen.styles_replies { markdown.push(text) } else { vec![(Tint::Plain, text.to_owned())] };
        self.screen.reply(&pieces);
    }

    fn end_reply(&mut self) {
        if let Some((_, mut markdown)) = self.streaming.take() {
            self.screen.reply(&markdown.flush());
            self.screen.end_line();
        }
    }

    fn tool(&mut self, item: &Item, call: &ToolCall, output: &str) {
        let say = |words| format!(" · {}", self.output.say(words));
        let (sign, tint, remark) = match (item.status, call.exit_code) {
            (ItemStatus::Running, _) => ('•', Tint::Cyan, say(("in the background", "后台运行"))),
            (ItemStatus::Refused, _) => ('✗', Tint::Yellow, say(("refused", "已拒绝"))),
            (ItemStatus::Stopped, _) => ('■', Tint::Faint, say(("stopped", "已停止"))),
            (_, Some(code)) if code != 0 => ('✗', Tint::Red, format!("{} {code}", say(("exit", "退出码")))),
            (ItemStatus::Failed, _) => ('✗', Tint::Red, say(("failed", "失败"))),
            (ItemStatus::Completed, _) => ('✓', Tint::Green, String::new()),
        };
        let indent = if item.parent.is_some() { "    " } else { "  " };
        self.end_reply();
        let what = describe(call, &self.output);
        self.screen.line([(tint, format!("{indent}{sign} ")), (Tint::Faint, what), (tint, remark)]);
        if tint == Tint::Red {
            let lines: Vec<_> = output.lines().filter(|line| !line.trim().is_empty()).collect();
            for line in &lines[lines.len().saturating_sub(FAILURE_LINES)..] {
                self.screen.line([(Tint::Faint, format!("{indent}  {line}"))]);
            }
        }
    }

    /// A new list is drawn whole; after that, only the steps that change.
    fn checklist(&mut self, steps: &[PlanStep]) {
        let before = std::mem::replace(&mut self.steps, steps.to_vec());
        for step in steps.iter().filter(|step| !before.contains(step)) {
            let (sign, tint) = match step.status {
                StepStatus::Pending => ("[ ]", Tint::Faint),
                StepStatus::Active => ("[>]", Tint::Cyan),
                StepStatus::Done => ("[x]", Tint::Faint),
            };
            self.end_reply();
            self.screen.line([(tint, format!("  {sign} {}", step.text))]);
        }
    }
}
