//! Approvals, plans and questions in a chat. Each gets a random tag, and an answer names one: so an answer that is
//! late or comes twice cannot settle the next request.

use reins_protocol::*;

use crate::bot::Bot;
use crate::command::{Verdict, reply_to};
use crate::host::Act;
use crate::pairing::random_word;
use crate::record::{Asked, Letter, Record, digest};
use crate::wire::{Button, Chat};
use crate::words;

const TAG_CHARS: usize = 5;
const MOST_BUTTONS: usize = 4;

fn digest_of(request: &Request) -> String {
    digest(&serde_json::to_string(request).unwrap_or_default())
}

impl Bot {
    /// Sends the session's requests that the chat has not had, and withdraws those that no longer wait for it.
    pub(crate) async fn put_requests(
        &self,
        record: &Record,
        session: &SessionId,
        audience: Option<(&Chat, &SessionPage)>,
    ) -> Result<()> {
        let (mut open, mut letters) = (Vec::new(), Vec::new());
        if let Some((chat, page)) = audience {
            for request in &page.requests {
                let digest = digest_of(request);
                let is_it = |old: &&Asked| old.session == *session && old.chat == chat.id && old.digest == digest;
                open.push(record.asked.iter().find(is_it).cloned().unwrap_or_else(|| {
                    let tag = random_word(TAG_CHARS);
                    let (card, shown_whole) = self.card(chat, &page.session, request, &tag);
                    letters.extend(card);
                    Asked { tag, chat: chat.id.clone(), session: session.clone(), digest: digest.clone(), shown_whole }
                }));
            }
        }
        let session = session.clone();
        self.change(move |record| {
            record.asked.retain(|asked| asked.session != session);
            record.asked.extend(open);
            record.post(letters);
            let Record { asked, outbox, .. } = record;
            outbox.retain(|letter| letter.tag.as_ref().is_none_or(|tag| asked.iter().any(|asked| asked.tag == *tag)));
        })
        .await
    }

    /// For a paired person.
    pub(crate) async fn settle(&self, chat: &Chat, tag: &str, verdict: Verdict) -> Result<()> {
        let record = self.file.read().await?;
        let too_late = format!("{}\n{}", self.say(words::TOO_LATE), self.waiting_here(&record, chat));
        let Some(asked) = record.asked.iter().find(|asked| asked.tag == tag && asked.chat == chat.id) else {
            return self.tell(chat, &too_late).await;
        };
        let requests = self.page(&asked.session).await?.map(|page| page.requests).unwrap_or_default();
        let Some(request) = requests.into_iter().find(|request| digest_of(request) == asked.digest) else {
            return self.tell(chat, self.say(words::TOO_LATE)).await;
        };
        let (answer, done) = match (verdict, &request.kind) {
            (Verdict::Allow, _) if !asked.shown_whole => {
                return self.tell(chat, &self.say(words::ONLY_DENY).replace("TAG", tag)).await;
            }
            (Verdict::Allow, _) => (Some(Answer::Allow), words::ALLOWED),
            (Verdict::Deny(reason), _) => (Some(Answer::Refuse { reason }), words::DENIED),
            (Verdict::Reply(text), RequestKind::Questions { questions }) => {
                (reply_to(questions, &text), words::ANSWERED)
            }
            (Verdict::Reply(_), _) => (None, words::ANSWERED),
        };
        let Some(answer) = answer.filter(|answer| request.kind.accepts(answer)) else {
            return self.tell(chat, &self.how_to_answer(&request.kind, tag)).await;
        };
        match self.host.act(asked.session.clone(), Act::Answer(request.id, answer)).await {
            Ok(()) => self.tell(chat, &format!("{}{tag}", self.say(done))).await,
            Err(error) if error.code == ErrorCode::TooLate => self.tell(chat, self.say(words::TOO_LATE)).await,
            Err(error) => Err(error),
        }
    }

    /// A line with the tags that wait in the chat, or nothing.
    pub(crate) fn waiting_here(&self, record: &Record, chat: &Chat) -> String {
        let tags: Vec<_> = record.asked.iter().filter(|one| one.chat == chat.id).map(|one| one.tag.as_str()).collect();
        if tags.is_empty() { String::new() } else { format!("{}{}", self.say(words::STILL_WAITING), tags.join(", ")) }
    }

    /// Its letters, and whether they show all of the request.
    fn card(&self, chat: &Chat, session: &Session, request: &Request, tag: &str) -> (Vec<Letter>, bool) {
        let button = |label: &str, value| Button { label: label.to_owned(), value };
        let mut buttons = vec![button(self.say(words::ALLOW), format!("/allow {tag}"))];
        let (heading, body) = match &request.kind {
            RequestKind::Approval { call, reason, .. } => (words::APPROVAL, describe(call, reason.as_deref())),
            RequestKind::Plan { plan } => (words::PLAN, plan.clone()),
            RequestKind::Questions { questions } => {
                buttons.clear();
                if let [Question { options, multiple: false, .. }] = questions.as_slice()
                    && options.len() <= MOST_BUTTONS
                {
                    let numbered = options.iter().zip(1..);
                    buttons.extend(numbered.map(|(option, n)| button(&option.label, format!("/answer {tag} {n}"))));
                }
                (words::QUESTION, questions.iter().map(|question| self.question(question)).collect())
            }
        };
        let who = request.subagent.as_deref().map(|who| format!(" › {}", title_of(who))).unwrap_or_default();
        let text = format!("{} · {}{who}\n\n{body}", self.say(heading), session.title);
        let (whole, mut footer) = (self.goes_whole(&text), self.how_to_answer(&request.kind, tag));
        if !whole {
            buttons.clear();
            footer = self.say(words::ONLY_DENY).replace("TAG", tag);
        }
        buttons.push(button(self.say(words::DENY), format!("/deny {tag}")));
        let mut letters = self.letters(chat, &text, &footer, buttons);
        letters.iter_mut().for_each(|letter| letter.tag = Some(tag.to_owned()));
        (letters, whole)
    }

    fn question(&self, Question { text, options, multiple, .. }: &Question) -> String {
        let line = |(QuestionOption { label, description }, number): (&QuestionOption, u32)| match description {
            Some(description) => format!("{number}. {label}: {description}\n"),
            None => format!("{number}. {label}\n"),
        };
        let several = if *multiple { self.say(words::SEVERAL) } else { "" };
        format!("{text}{several}\n{}\n", options.iter().zip(1..).map(line).collect::<String>())
    }

    fn how_to_answer(&self, kind: &RequestKind, tag: &str) -> String {
        let text = match kind {
            RequestKind::Questions { questions } if questions.len() > 1 => {
                format!("{}\n{}", self.say(words::HOW_TO_ANSWER), self.say(words::BETWEEN_ANSWERS))
            }
            RequestKind::Questions { .. } => self.say(words::HOW_TO_ANSWER).to_owned(),
            _ => self.say(words::HOW_TO_APPROVE).to_owned(),
        };
        text.replace("TAG", tag)
    }
}

fn describe(ToolCall { name, target, input, changes, .. }: &ToolCall, reason: Option<&str>) -> String {
    let mut lines = vec![format!("{name}: {target}")];
    lines.extend(changes.iter().map(|change| format!("{} +{} -{}", change.path, change.added, change.removed)));
    lines.extend(input.clone());
    lines.extend(reason.map(str::to_owned));
    lines.extend(changes.iter().map(|change| change.diff.clone()));
    lines.join("\n")
}
