//! Finds the step that a request is due. The server keeps no state for this: the conversation holds the script,
//! and the ids of the tool calls in it say how far the script has got.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::tools::{self, Call};

const MARKER: &str = "@script ";
/// How Grok asks for a summary. It refuses one of under 500 characters.
const ASKS_FOR_SUMMARY: &str = "Your task is to produce a faithful, concise summary";
/// How Qwen Code names the project. Its tools take only absolute paths.
const NAMES_FOLDER: &str = "I'm currently working in the directory: ";

/// The prompt that has the model play `steps`, a JSON list with one object for each reply.
pub fn script(steps: Value) -> String {
    format!("{MARKER}{steps}")
}

/// A script that plain words stand for, where a reader will see the prompt.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cue {
    pub prompt: String,
    pub steps: Vec<Value>,
}

/// An entry of a script that is no step. It answers prompts which the test does not write, such as a team's.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Reaction {
    when: String,
    then: Vec<Value>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    pub text: String,
    pub think: String,
    pub shell: Option<String>,
    pub write: Option<Write>,
    pub ask: Option<Ask>,
    pub subagent: Option<String>,
    pub tool: Option<String>,
    pub args: Map<String, Value>,
    pub verdict: Option<Value>,
    pub repeat: Option<usize>,
    pub delay_ms: u64,
    pub hold: bool,
    pub drop: bool,
    pub status: Option<u16>,
    pub headers: BTreeMap<String, String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Write {
    pub path: String,
    pub content: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ask {
    pub question: String,
    pub options: Vec<String>,
}

pub struct Reply {
    pub step: Step,
    pub call: Option<Call>,
    /// The one that was asked for.
    pub model: Value,
}

impl Step {
    fn calls_a_tool(&self) -> bool {
        let Self { shell, write, ask, subagent, tool, .. } = self;
        shell.is_some() || write.is_some() || ask.is_some() || subagent.is_some() || tool.is_some()
    }
}

impl Reply {
    pub fn whole_text(&self) -> String {
        self.step.text.repeat(self.step.repeat.unwrap_or(1))
    }
}

pub fn reply_to(request: &Value, cues: &[Cue]) -> serde_json::Result<Reply> {
    let reply = |step, call| Ok(Reply { step, call, model: request["model"].clone() });
    let say = |text: &str| reply(Step { text: text.to_owned(), ..Step::default() }, None);
    let conversation = request.get("messages").unwrap_or(&request["input"]);
    if user_texts(conversation).last().is_some_and(|text| text.starts_with(ASKS_FOR_SUMMARY)) {
        return say(&"The user greeted the model, which answered. ".repeat(12));
    }
    let scripts = scripts_begun(conversation, cues)?;
    let Some(newest) = scripts.last() else { return say("ok") };

    // Earlier scripts count, so that the same script sent twice starts again.
    let call_prefix = format!("call{}s", &blake3::hash(&serde_json::to_vec(&scripts)?).to_hex()[..10]);
    let played = strings(conversation).filter_map(|text| text.strip_prefix(&call_prefix)?.parse::<usize>().ok());
    let index = played.max().map_or(0, |last| last + 1);
    let Some(step) = newest.get(index) else { return say("done") };
    let mut step = Step::deserialize(step)?;
    if let Some(write) = &mut step.write
        && let Some(folder) = strings(conversation).find_map(|text| text.split_once(NAMES_FOLDER)?.1.lines().next())
    {
        write.path = std::path::Path::new(folder).join(&write.path).to_string_lossy().into_owned();
    }
    let key =
        user_texts(conversation).into_iter().rev().find_map(|text| text.rsplit_once("</verdict-")?.1.split('>').next());
    if let Some((verdict, key)) = step.verdict.as_ref().zip(key) {
        step.text += &format!("<verdict-{key}>{verdict}</verdict-{key}>");
    }
    if !step.calls_a_tool() {
        return reply(step, None);
    }

    let offered = tools::offered(request);
    if offered.is_empty() {
        // A request on the side, such as one for a title.
        return say("Scripted title");
    }
    let id = format!("{call_prefix}{index}");
    if let Some(call) =
        tools::call(&step, &offered, id.clone()).or_else(|| tools::wrapped(&step, &offered, request, id))
    {
        return reply(step, Some(call));
    }
    // This id is not a step's, so the same step is due again after the search.
    let search_id = format!("{call_prefix}{index}search");
    if !strings(conversation).any(|text| text == search_id)
        && let Some(search) = tools::search(&step, &offered, search_id)
    {
        return reply(Step::default(), Some(search));
    }
    say(&format!("NO SUCH TOOL among: {}", offered.iter().map(|tool| tool.name).collect::<Vec<_>>().join(", ")))
}

/// What the user wrote, leaving out tool results, which may quote a script.
fn user_texts(conversation: &Value) -> Vec<&str> {
    let mut texts = Vec::from_iter(conversation.as_str());
    for message in conversation.as_array().into_iter().flatten() {
        let field = match (message["role"].as_str(), message["type"].as_str()) {
            (Some("user"), _) => "text",
            // How Codex gives a subagent its task.
            (_, Some("agent_message")) => "encrypted_content",
            _ => continue,
        };
        let content = &message["content"];
        texts.extend(content.as_str());
        texts.extend(content.as_array().into_iter().flatten().filter_map(|part| part[field].as_str()));
    }
    texts
}

/// The steps of each script and reaction that the conversation has set off, oldest first.
fn scripts_begun(conversation: &Value, cues: &[Cue]) -> serde_json::Result<Vec<Vec<Value>>> {
    let (mut begun, mut reactions) = (Vec::new(), Vec::new());
    for text in user_texts(conversation) {
        let (mut scripts, prose) = scripts_in(text);
        scripts.extend(cues.iter().filter(|cue| text.contains(&cue.prompt)).map(|cue| cue.steps.clone()));
        for script in scripts {
            let (standing, steps): (Vec<_>, Vec<_>) = script.into_iter().partition(|entry| entry.get("when").is_some());
            if standing.is_empty() || !steps.is_empty() {
                begun.push(steps);
            }
            for entry in standing {
                reactions.push(Reaction::deserialize(entry)?);
            }
        }
        let matches = reactions.iter().filter_map(|reaction| Some((prose.rfind(&reaction.when)?, reaction)));
        begun.extend(matches.max_by_key(|(at, _)| *at).map(|(_, reaction)| reaction.then.clone()));
    }
    Ok(begun)
}

/// The scripts, and the text around them. A script inside another one, such as a subagent's task, is passed over
/// with it.
fn scripts_in(mut text: &str) -> (Vec<Vec<Value>>, String) {
    let (mut scripts, mut prose) = (Vec::new(), String::new());
    while let Some((before, rest)) = text.split_once(MARKER) {
        let mut values = serde_json::Deserializer::from_str(rest).into_iter();
        prose.push_str(before);
        text = rest;
        if let Some(Ok(steps)) = values.next() {
            scripts.push(steps);
            text = &rest[values.byte_offset()..];
        }
    }
    (scripts, prose + text)
}

/// Every string in a JSON value, at any depth.
pub fn strings(value: &Value) -> Box<dyn Iterator<Item = &str> + '_> {
    match value {
        Value::Array(values) => Box::new(values.iter().flat_map(strings)),
        Value::Object(fields) => Box::new(fields.values().flat_map(strings)),
        other => Box::new(other.as_str().into_iter()),
    }
}
