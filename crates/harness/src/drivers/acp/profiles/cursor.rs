//! Cursor's row and profile, from its documents and from published probes of build 2026.10.14.

use std::path::{Path, PathBuf};

use reins_process::Launch;
use reins_protocol::{
    Access, Answer, BridgeRoute, Capabilities, Failure, FailureClass, Hazard, InstructionRoute, Proof, Question,
    QuestionOption, RequestKind, SessionConfig,
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::catalog::{Harness, Vendor};
use crate::drivers::acp::ask::{Ask, Response};
use crate::drivers::acp::driver;
use crate::drivers::acp::event::Event;
use crate::drivers::acp::profile::{Ending, Habits, Profile};
use crate::drivers::acp::tool::Outcome;
use crate::drivers::acp::wire::{ToolContent, ToolUpdate};
use crate::failure::classify;

const INSTALL: &str = if cfg!(windows) {
    "irm 'https://cursor.com/install?win32=true' | iex"
} else {
    "curl -fsSL https://cursor.com/install | bash"
};

pub fn harness() -> Harness {
    Harness {
        id: "cursor".into(),
        name: "Cursor".to_owned(),
        program: "cursor-agent".to_owned(),
        args: vec!["acp".to_owned()],
        // It never asks about an edit, and the model can leave its `plan` and `ask` modes by itself.
        capabilities: Capabilities {
            access: vec![Access::Full],
            bridge: BridgeRoute::Mcp,
            instructions: InstructionRoute::FirstPrompt,
            hazard: Some(Hazard::ActsUnasked),
            images: true,
            questions: true,
            resume: true,
            rewind: false,
            ..Capabilities::default()
        },
        vendor: Some(Vendor {
            install: Some(INSTALL),
            update: Some(INSTALL),
            login: "cursor-agent login",
            homepage: "https://cursor.com/cli",
            proof: Proof::Documents,
            home_variable: None,
            interactive: None,
        }),
        driver: driver(&Cursor),
    }
}

pub struct Cursor;

impl Profile for Cursor {
    fn prepare(&self, launch: &mut Launch, config: &SessionConfig) {
        if let Some(model) = &config.model {
            // Its automatic choice has one name in the list and another on the command line.
            let model = if model == "default[]" { "auto" } else { model };
            launch.args.insert(0, format!("--model={model}").into());
        }
        if let Some(version) = behind_windows_shim(&launch.program) {
            launch.program = version.join("node.exe");
            launch.args.insert(0, version.join("index.js").into());
        }
    }

    fn habits(&self) -> Habits {
        // A model that is set over the protocol is saved in the user's settings.
        Habits { takes_model_at_start: true, ..Habits::default() }
    }

    fn ask(&self, method: &str, params: &Value) -> Option<Ask> {
        let tool_id = &params["toolCallId"];
        match method {
            "cursor/ask_question" => {
                let asked = Vec::<Asked>::deserialize(&params["questions"]).ok().filter(|all| !all.is_empty())?;
                let questions = asked.iter().map(|each| each.question(params["title"].as_str())).collect();
                Some(Ask::new(tool_id, RequestKind::Questions { questions }, move |answer| answered(&asked, answer)))
            }
            "cursor/create_plan" => {
                let plan = params["plan"].as_str()?.to_owned();
                Some(Ask::new(tool_id, RequestKind::Plan { plan }, |answer| match answer {
                    Answer::Refuse { reason } => declined("rejected", reason.as_deref()),
                    _ => json!({"outcome": {"outcome": "accepted"}}).into(),
                }))
            }
            _ => None,
        }
    }

    /// Its documents call these notifications, but they come as requests.
    fn extension(&self, method: &str, params: &Value) -> Option<Vec<Event>> {
        match method {
            "cursor/update_todos" => {
                let entries = Vec::deserialize(&params["todos"]).ok()?;
                Some(vec![Event::Checklist { entries, merge: params["merge"] == true }])
            }
            // Each repeats what its tool call shows.
            "cursor/task" | "cursor/generate_image" => Some(Vec::new()),
            _ => None,
        }
    }

    fn looks_like_failure(&self, chunk: &str) -> bool {
        let Some(error) = chunk.trim_start_matches('\n').strip_prefix("Error: ") else { return false };
        chunk.starts_with("\n\n") || error.starts_with("RetriableError:")
    }

    /// The text names a gRPC status in brackets.
    fn failure(&self, ending: &Ending) -> Option<Failure> {
        let text = ending.held?.trim().trim_start_matches("Error: ");
        let class = match text.split_once('[').and_then(|(_, rest)| rest.split_once(']')) {
            Some(("unauthenticated", _)) => Some(FailureClass::Login),
            Some(("resource_exhausted", _)) => Some(FailureClass::Quota),
            Some(("unavailable" | "canceled" | "deadline_exceeded", _)) => Some(FailureClass::Connection),
            Some(("internal", _)) => Some(FailureClass::Service),
            _ => None,
        };
        Some(classify(class, None, text))
    }

    /// A new file's texts have the remains of a diff's header in them.
    fn mend(&self, update: &mut ToolUpdate) {
        for part in update.content.iter_mut().flatten() {
            if let ToolContent::Diff { old_text, new_text: Some(new), .. } = part
                && old_text.take_if(|old| old == "-- /dev/null").is_some()
                && new.starts_with("++ b/")
            {
                *new = new.split_once('\n').map_or("", |(_, content)| content).to_owned();
            }
        }
    }

    fn outcome(&self, raw_output: &Value) -> Option<Outcome> {
        let text: String = ["stdout", "stderr"].iter().filter_map(|stream| raw_output[stream].as_str()).collect();
        Some(Outcome::of_command(&text, Some(raw_output["exitCode"].as_i64()?)))
    }
}

/// The folder of the newest version, which `cursor-agent.cmd` would run through PowerShell. Their names are dates.
fn behind_windows_shim(program: &Path) -> Option<PathBuf> {
    program.extension().filter(|extension| extension.eq_ignore_ascii_case("cmd"))?;
    let versions = program.with_file_name("versions").read_dir().ok()?.flatten().map(|entry| entry.path());
    versions.filter(|version| ["node.exe", "index.js"].iter().all(|file| version.join(file).is_file())).max()
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Asked {
    id: String,
    prompt: String,
    #[serde(default)]
    options: Vec<Choice>,
    allow_multiple: Option<bool>,
}

#[derive(Deserialize)]
struct Choice {
    id: String,
    label: String,
}

impl Asked {
    fn question(&self, title: Option<&str>) -> Question {
        let option = |choice: &Choice| QuestionOption { label: choice.label.clone(), description: None };
        Question {
            text: self.prompt.clone(),
            header: title.map(str::to_owned),
            options: self.options.iter().map(option).collect(),
            multiple: self.allow_multiple == Some(true),
        }
    }

    /// With none, a word is the user's own.
    fn selection(&self, words: &[String]) -> Option<Value> {
        let id = |word: &String| self.options.iter().find(|choice| choice.label == *word).map(|choice| &choice.id);
        Some(json!({"questionId": self.id, "selectedOptionIds": words.iter().map(id).collect::<Option<Vec<_>>>()?}))
    }
}

/// An answer can only name options, so the user's own words go as the reason for skipping.
fn answered(asked: &[Asked], answer: &Answer) -> Response {
    let answers = match answer {
        Answer::Reply { answers } => asked.iter().zip(answers),
        Answer::Refuse { reason } => return declined("skipped", reason.as_deref()),
        Answer::Allow | Answer::AllowSession | Answer::AllowAlways { .. } => return declined("skipped", None),
    };
    match answers.clone().map(|(each, words)| each.selection(words)).collect::<Option<Vec<_>>>() {
        Some(answers) => json!({"outcome": {"outcome": "answered", "answers": answers}}).into(),
        None => {
            let lines: String =
                answers.map(|(each, words)| format!("\n{} {}", each.prompt, words.join(", "))).collect();
            declined("skipped", Some(&format!("The user answered in their own words:{lines}")))
        }
    }
}

fn declined(outcome: &str, reason: Option<&str>) -> Response {
    let mut result = json!({"outcome": {"outcome": outcome}});
    if let Some(reason) = reason {
        result["outcome"]["reason"] = json!(reason);
    }
    Response { result, before: None, has_reason: true }
}
