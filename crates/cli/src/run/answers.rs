//! Answers a turn's approvals and questions: by the `--approve` flag, or by asking the terminal.

use std::collections::VecDeque;
use std::io::IsTerminal;

use futures::FutureExt;
use reins_kernel::{Kernel, SESSION_VARIABLE};
use reins_protocol::*;
use tokio::io::{AsyncBufReadExt, BufReader, Lines, Stdin};

use super::progress::describe;
use crate::args::Approve;
use crate::language::Words;
use crate::output::Output;
use crate::page::{Piece, Tint};

pub struct Answerer<'a> {
    kernel: &'a Kernel,
    session: &'a SessionId,
    approve: Option<Approve>,
    output: &'a Output,
    terminal: Option<Lines<BufReader<Stdin>>>,
    /// The first is the one on screen.
    waiting: VecDeque<Form>,
}

impl<'a> Answerer<'a> {
    pub fn new(kernel: &'a Kernel, session: &'a SessionId, approve: Option<Approve>, output: &'a Output) -> Self {
        // A harness's own terminal has no user at it.
        let has_user = std::io::stdin().is_terminal() && std::env::var_os(SESSION_VARIABLE).is_none();
        let terminal = has_user.then(|| BufReader::new(tokio::io::stdin()).lines());
        Self { kernel, session, approve, output, terminal, waiting: VecDeque::new() }
    }

    pub async fn hear(&mut self, event: &Event) -> Result<()> {
        match event {
            Event::RequestOpened { request } => match unasked(self.approve, &request.kind, self.terminal.is_some()) {
                Some(answer) => send(self.kernel, self.session, request.id, answer).await?,
                None if self.approve == Some(Approve::Wait) => self.say_waiting(),
                None => {
                    self.waiting.push_back(Form::new((**request).clone()));
                    if self.waiting.len() == 1 {
                        self.ask();
                    }
                }
            },
            // The app may answer first.
            Event::RequestSettled { request, .. } => match self.waiting.front() {
                Some(first) if first.request.id == *request => {
                    self.output.progress("\n");
                    self.next_request();
                }
                _ => self.waiting.retain(|waiting| waiting.request.id != *request),
            },
            _ => {}
        }
        Ok(())
    }

    /// The next line typed while something is asked, or none if the terminal has closed. Safe to cancel.
    pub async fn typed_line(&mut self) -> Option<String> {
        match self.terminal.as_mut().filter(|_| !self.waiting.is_empty()) {
            Some(terminal) => terminal.next_line().await.ok().flatten(),
            None => std::future::pending().await,
        }
    }

    pub async fn take_line(&mut self, line: Option<String>) -> Result<()> {
        let Some(form) = self.waiting.front_mut() else { return Ok(()) };
        match form.take_line(&line.unwrap_or_default()) {
            Some(answer) => {
                send(self.kernel, self.session, form.request.id, answer).await?;
                self.next_request();
            }
            None => self.ask(),
        }
        Ok(())
    }

    fn next_request(&mut self) {
        self.waiting.pop_front();
        self.ask();
    }

    fn ask(&mut self) {
        let Some(form) = self.waiting.front() else { return };
        // A `y` that was typed early, or for a request that the app has just answered, must not answer this one.
        reins_process::discard_typed_input();
        while let Some(Ok(Some(_))) = self.terminal.as_mut().and_then(|terminal| terminal.next_line().now_or_never()) {}
        let (details, choices) = form.wording(self.output);
        self.output.progress(&(details.into_iter().map(|(_, text)| text).collect::<String>() + choices));
    }

    fn say_waiting(&self) {
        if !self.output.json {
            self.output.progress(&format!("{}\n", self.output.say(WAITING)));
        }
    }
}

/// The answer that the flag gives, or that is given when nobody can be asked.
pub fn unasked(approve: Option<Approve>, kind: &RequestKind, has_user: bool) -> Option<Answer> {
    let is_approval = !matches!(kind, RequestKind::Questions { .. });
    match approve {
        Some(Approve::Wait) => None,
        Some(Approve::Yes) if is_approval => Some(Answer::Allow),
        Some(Approve::No) if is_approval => Some(Answer::Refuse { reason: None }),
        _ => (!has_user).then_some(Answer::Refuse { reason: None }),
    }
}

pub async fn send(kernel: &Kernel, session: &SessionId, request: RequestId, answer: Answer) -> Result<()> {
    let answered = tokio::select! {
        answered = kernel.session_answer(session.clone(), request, answer) => answered,
        // A plan gate's review may take minutes. Whoever follows the turn hears this Ctrl-C too, and stops it.
        Ok(()) = tokio::signal::ctrl_c() => Ok(()),
    };
    match answered {
        Err(error) if error.code == ErrorCode::TooLate => Ok(()),
        answered => answered,
    }
}

/// A request as a terminal asks it: one line for each answer.
pub struct Form {
    pub request: Request,
    /// Its questions that have been answered so far.
    replies: Vec<Vec<String>>,
}

impl Form {
    pub fn new(request: Request) -> Self {
        Self { request, replies: Vec::new() }
    }

    /// With no answer, another question follows.
    pub fn take_line(&mut self, line: &str) -> Option<Answer> {
        match &self.request.kind {
            _ if line.trim().is_empty() => Some(Answer::Refuse { reason: None }),
            RequestKind::Questions { questions } => {
                self.replies.extend(questions.get(self.replies.len()).map(|question| reply_to(question, line.trim())));
                let complete = self.replies.len() >= questions.len();
                complete.then(|| Answer::Reply { answers: std::mem::take(&mut self.replies) })
            }
            kind => Some(verdict(kind, line.trim())),
        }
    }

    /// The lines that show what is asked now, and the words after which the answer is typed.
    pub fn wording(&self, output: &Output) -> (Vec<Piece>, &'static str) {
        let mut lines = Vec::new();
        let mut add = |tint, text: &str| lines.push((tint, format!("{}\n", text.trim_end())));
        if let Some(task) = &self.request.subagent {
            add(Tint::Faint, &format!("{}: {task}", output.say(("Subagent", "子智能体"))));
        }
        let choices = match &self.request.kind {
            RequestKind::Approval { call, reason, rules, scope } => {
                add(Tint::Yellow, &format!("? {}", describe(call, output)));
                reason.iter().chain(&call.input).for_each(|detail| add(Tint::Plain, detail));
                for change in &call.changes {
                    add(Tint::Bold, &change.path);
                    change.diff.lines().for_each(|line| add(diff_tint(line), line));
                    if change.full_diff.is_some() {
                        add(Tint::Yellow, output.say(("… The app shows the rest.", "…… 其余部分请在应用中查看。")));
                    }
                }
                if !rules.is_empty() {
                    add(Tint::Faint, &format!("{} {}", output.say(ALWAYS_ADDS), rules.join("  ")));
                }
                match scope {
                    Some(_) if !rules.is_empty() => (
                        "Allow? [y]es, [s]ession, [a]lways, [N]o, or a reason to refuse: ",
                        "允许吗？[y] 允许，[s] 本会话内允许，[a] 始终允许，[N] 拒绝，或输入拒绝理由：",
                    ),
                    Some(_) => (
                        "Allow? [y]es, [s]ession, [N]o, or a reason to refuse: ",
                        "允许吗？[y] 允许，[s] 本会话内允许，[N] 拒绝，或输入拒绝理由：",
                    ),
                    None => YES_OR_NO,
                }
            }
            RequestKind::Plan { plan } => {
                add(Tint::Plain, plan);
                YES_OR_NO
            }
            RequestKind::Questions { questions } => {
                if let Some(question) = questions.get(self.replies.len()) {
                    add(Tint::Yellow, &format!("? {}", question.text));
                    for (number, QuestionOption { label, description }) in (1..).zip(&question.options) {
                        add(
                            Tint::Plain,
                            &format!("  {number}. {label}  {}", description.as_deref().unwrap_or_default()),
                        );
                    }
                }
                ("A number, your own answer, or Enter to dismiss: ", "输入编号或你的回答，直接回车则跳过：")
            }
        };
        (lines, output.say(choices))
    }
}

fn diff_tint(line: &str) -> Tint {
    match line.chars().next() {
        Some('+') => Tint::Green,
        Some('-') => Tint::Red,
        Some('@') => Tint::Faint,
        _ => Tint::Plain,
    }
}

pub const WAITING: Words = ("Waiting for an answer in the app…", "正在等待应用中的回答…");

const YES_OR_NO: (&str, &str) =
    ("Allow? [y]es, [N]o, or a reason to refuse: ", "允许吗？[y] 允许，[N] 拒绝，或输入拒绝理由：");

const ALWAYS_ADDS: (&str, &str) =
    ("\"Always\" adds to your settings, for every project:", "“始终允许”会在设置中加入以下规则，对所有项目生效：");

fn verdict(kind: &RequestKind, line: &str) -> Answer {
    let rules = if let RequestKind::Approval { rules, .. } = kind { rules.as_slice() } else { &[] };
    match line.to_lowercase().as_str() {
        "a" | "always" if !rules.is_empty() => Answer::AllowAlways { rules: rules.to_vec() },
        "y" | "yes" => Answer::Allow,
        "s" | "session" if kind.accepts(&Answer::AllowSession) => Answer::AllowSession,
        "n" | "no" => Answer::Refuse { reason: None },
        _ => Answer::Refuse { reason: Some(line.to_owned()) },
    }
}

/// Numbers choose options; anything else is the user's own answer.
fn reply_to(question: &Question, line: &str) -> Vec<String> {
    let label = |word: &str| Some(question.options.get(word.parse::<usize>().ok()?.checked_sub(1)?)?.label.clone());
    let chosen: Option<Vec<_>> = line.split([',', ' ']).filter(|word| !word.is_empty()).map(label).collect();
    chosen.filter(|labels| labels.len() == 1 || question.multiple).unwrap_or_else(|| vec![line.to_owned()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_choose_options_and_other_words_stand() {
        let options = ["Red", "Blue"].map(|label| QuestionOption { label: label.into(), description: None }).into();
        let one = Question { text: String::new(), header: None, options, multiple: false };
        let many = Question { multiple: true, ..one.clone() };
        assert_eq!(reply_to(&one, "2"), ["Blue"]);
        assert_eq!(reply_to(&many, "1, 2"), ["Red", "Blue"]);
        for own_words in ["1, 2", "0", "3", "green"] {
            assert_eq!(reply_to(&one, own_words), [own_words]);
        }
    }
}
