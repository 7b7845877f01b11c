//! Answers a turn's approvals and questions: by the `--approve` flag, or by asking the terminal.

use std::collections::VecDeque;
use std::fmt::Write;
use std::io::IsTerminal;

use futures::FutureExt;
use reins_kernel::{Kernel, SESSION_VARIABLE};
use reins_protocol::*;
use tokio::io::{AsyncBufReadExt, BufReader, Lines, Stdin};

use super::progress::describe;
use crate::args::Approve;
use crate::output::Output;

pub struct Answerer<'a> {
    kernel: &'a Kernel,
    session: &'a SessionId,
    approve: Option<Approve>,
    output: &'a Output,
    terminal: Option<Lines<BufReader<Stdin>>>,
    /// The first is the one on screen.
    waiting: VecDeque<Request>,
    /// Its questions that have been answered so far.
    replies: Vec<Vec<String>>,
}

impl<'a> Answerer<'a> {
    pub fn new(kernel: &'a Kernel, session: &'a SessionId, approve: Option<Approve>, output: &'a Output) -> Self {
        // A harness's own terminal has no user at it.
        let has_user = std::io::stdin().is_terminal() && std::env::var_os(SESSION_VARIABLE).is_none();
        let terminal = has_user.then(|| BufReader::new(tokio::io::stdin()).lines());
        Self { kernel, session, approve, output, terminal, waiting: VecDeque::new(), replies: Vec::new() }
    }

    pub async fn hear(&mut self, event: &Event) -> Result<()> {
        match event {
            Event::RequestOpened { request } => {
                let is_approval = !matches!(request.kind, RequestKind::Questions { .. });
                match self.approve {
                    Some(Approve::Wait) => self.say_waiting(),
                    Some(Approve::Yes) if is_approval => self.answer(request.id, Answer::Allow).await?,
                    Some(Approve::No) if is_approval => self.refuse(request.id).await?,
                    _ if self.terminal.is_none() => self.refuse(request.id).await?,
                    _ => {
                        self.waiting.push_back((**request).clone());
                        if self.waiting.len() == 1 {
                            self.ask();
                        }
                    }
                }
            }
            // The app may answer first.
            Event::RequestSettled { request, .. } => match self.waiting.front() {
                Some(first) if first.id == *request => {
                    self.output.progress("\n");
                    self.next_request();
                }
                _ => self.waiting.retain(|waiting| waiting.id != *request),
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
        let Some(request) = self.waiting.front() else { return Ok(()) };
        let line = line.unwrap_or_default();
        let answer = match &request.kind {
            _ if line.trim().is_empty() => Answer::Refuse { reason: None },
            RequestKind::Questions { questions } => {
                self.replies.extend(questions.get(self.replies.len()).map(|question| reply_to(question, line.trim())));
                if self.replies.len() < questions.len() {
                    self.ask();
                    return Ok(());
                }
                Answer::Reply { answers: std::mem::take(&mut self.replies) }
            }
            kind => verdict(kind, line.trim()),
        };
        self.answer(request.id, answer).await?;
        self.next_request();
        Ok(())
    }

    fn next_request(&mut self) {
        self.waiting.pop_front();
        self.replies.clear();
        self.ask();
    }

    fn ask(&mut self) {
        let Some(request) = self.waiting.front() else { return };
        // A `y` that was typed early, or for a request that the app has just answered, must not answer this one.
        reins_process::discard_typed_input();
        while let Some(Ok(Some(_))) = self.terminal.as_mut().and_then(|terminal| terminal.next_line().now_or_never()) {}
        let say = |words| self.output.say(words);
        let mut text = String::new();
        if let Some(task) = &request.subagent {
            let _ = writeln!(text, "{}: {task}", say(("Subagent", "子智能体")));
        }
        let choices = match &request.kind {
            RequestKind::Approval { call, reason, .. } => {
                let _ = writeln!(text, "? {}", describe(call, self.output));
                let diffs = call.changes.iter().map(|change| format!("{}\n{}", change.path, change.diff));
                for detail in reason.iter().chain(&call.input).cloned().chain(diffs) {
                    let _ = writeln!(text, "{}", detail.trim_end());
                }
                match request.kind.accepts(&Answer::AllowSession) {
                    true => (
                        "Allow? [y]es, [s]ession, [N]o, or a reason to refuse: ",
                        "允许吗？[y] 允许，[s] 本会话内允许，[N] 拒绝，或输入拒绝理由：",
                    ),
                    false => YES_OR_NO,
                }
            }
            RequestKind::Plan { plan } => {
                let _ = writeln!(text, "{}", plan.trim_end());
                YES_OR_NO
            }
            RequestKind::Questions { questions } => {
                let Some(question) = questions.get(self.replies.len()) else { return };
                let _ = writeln!(text, "? {}", question.text);
                for (number, option) in (1..).zip(&question.options) {
                    let _ = writeln!(
                        text,
                        "  {number}. {}  {}",
                        option.label,
                        option.description.as_deref().unwrap_or_default()
                    );
                }
                ("A number, your own answer, or Enter to dismiss: ", "输入编号或你的回答，直接回车则跳过：")
            }
        };
        self.output.progress(&(text + say(choices)));
    }

    fn say_waiting(&self) {
        if !self.output.json {
            self.output.progress(self.output.say(("Waiting for an answer in the app…\n", "正在等待应用中的回答…\n")));
        }
    }

    async fn refuse(&self, request: RequestId) -> Result<()> {
        self.answer(request, Answer::Refuse { reason: None }).await
    }

    async fn answer(&self, request: RequestId, answer: Answer) -> Result<()> {
        match self.kernel.session_answer(self.session.clone(), request, answer).await {
            Err(error) if error.code == ErrorCode::TooLate => Ok(()),
            answered => answered,
        }
    }
}

const YES_OR_NO: (&str, &str) =
    ("Allow? [y]es, [N]o, or a reason to refuse: ", "允许吗？[y] 允许，[N] 拒绝，或输入拒绝理由：");

fn verdict(kind: &RequestKind, line: &str) -> Answer {
    match line.to_lowercase().as_str() {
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
