use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{ItemId, RequestId, SessionId, ToolCall};

/// An approval or question that waits for the user. It belongs to the session: a background subagent can ask
/// when no turn is running.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Request {
    pub id: RequestId,
    /// The tool call that it is about.
    pub item: Option<ItemId>,
    /// The task of the subagent that asks, if one does.
    pub subagent: Option<String>,
    /// Set if it stands for a child's request. The answer goes there, with any grant that it makes.
    #[specta(optional)]
    pub origin: Option<RequestOrigin>,
    pub kind: RequestKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct RequestOrigin {
    pub session: SessionId,
    pub request: RequestId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum RequestKind {
    Approval {
        call: ToolCall,
        /// Why the harness asks, in its words.
        reason: Option<String>,
        /// What `allow_session` would cover: later approvals with an equal scope pass unasked. With none, that
        /// answer is not offered.
        scope: Option<String>,
        /// The allow rules that `allow_always` would add to the settings. With none, that answer is not offered.
        #[serde(default)]
        rules: Vec<String>,
    },
    /// The harness wants to leave plan mode and carry out this plan, which is Markdown.
    Plan {
        plan: String,
    },
    Questions {
        questions: Vec<Question>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Question {
    pub text: String,
    pub header: Option<String>,
    pub options: Vec<QuestionOption>,
    /// Several options may be chosen.
    pub multiple: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct QuestionOption {
    pub label: String,
    pub description: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Answer {
    Allow,
    AllowSession,
    /// Allows, and adds the approval's `rules` to the settings. It repeats them, so that only what was shown is added.
    AllowAlways {
        rules: Vec<String>,
    },
    /// Refuses an approval or plan, or dismisses questions. The model is told the reason.
    Refuse {
        reason: Option<String>,
    },
    /// One list for each question, of option labels or the user's own words.
    Reply {
        answers: Vec<Vec<String>>,
    },
}

impl RequestKind {
    pub fn accepts(&self, answer: &Answer) -> bool {
        match (self, answer) {
            (_, Answer::Refuse { .. }) | (Self::Approval { .. } | Self::Plan { .. }, Answer::Allow) => true,
            (Self::Approval { scope, .. }, Answer::AllowSession) => scope.is_some(),
            (Self::Approval { rules, .. }, Answer::AllowAlways { rules: shown }) => !rules.is_empty() && rules == shown,
            (Self::Questions { questions }, Answer::Reply { answers }) => questions.len() == answers.len(),
            _ => false,
        }
    }
}
