//! Questions and plans that wait for the user, in whatever shape an agent sends them.

use reins_protocol::{Answer, Question, QuestionOption, RequestKind};
use serde_json::{Value, json};

use super::wire::ToolUpdate;

/// A call for the access level to judge, and the results that let it run or not.
pub struct Gate {
    pub call: ToolUpdate,
    pub allow: Value,
    pub refuse: Value,
    /// After this long it is refused, since the agent would soon stop waiting and run it.
    pub seconds: u64,
}

pub struct Ask {
    /// The agent's id of the tool call that asks.
    pub tool_id: Option<String>,
    pub kind: RequestKind,
    /// When the turn is stopped, it is given a refusal.
    pub respond: Box<dyn FnOnce(&Answer) -> Response + Send>,
}

#[derive(Default)]
pub struct Response {
    pub result: Value,
    /// A request, as method and parameters, that must be answered before the result is sent.
    pub before: Option<(&'static str, Value)>,
    /// The result holds the user's reason for refusing. Otherwise that follows as a prompt.
    pub has_reason: bool,
}

impl From<Value> for Response {
    fn from(result: Value) -> Self {
        Self { result, ..Self::default() }
    }
}

impl Ask {
    /// `respond` gives a [`Response`], or only its result.
    pub fn new<R: Into<Response>>(
        tool_id: &Value,
        kind: RequestKind,
        respond: impl FnOnce(&Answer) -> R + Send + 'static,
    ) -> Self {
        Self { tool_id: tool_id.as_str().map(str::to_owned), kind, respond: Box::new(|answer| respond(answer).into()) }
    }
}

/// Reads the shape that most agents use: `[{question, header, multiSelect, options: [{label, description}]}]`.
pub fn questions(list: &Value) -> Option<Vec<Question>> {
    let text = |value: &Value| value.as_str().filter(|text| !text.is_empty()).map(str::to_owned);
    let option = |option: &Value| {
        let label = text(&option["label"]).or_else(|| text(option))?;
        Some(QuestionOption { label, description: text(&option["description"]) })
    };
    let question = |question: &Value| {
        Some(Question {
            text: text(&question["question"])?,
            header: text(&question["header"]),
            options: question["options"].as_array().into_iter().flatten().filter_map(option).collect(),
            multiple: question["multiSelect"] == true,
        })
    };
    list.as_array().filter(|list| !list.is_empty())?.iter().map(question).collect()
}

/// The result of a permission request: the option that was chosen, or with none that it was cancelled.
pub fn selected(option: Option<&str>) -> Value {
    json!({"outcome": option.map_or(json!({"outcome": "cancelled"}), |id| json!({"outcome": "selected", "optionId": id}))})
}
