//! For a harness that can be passed no server: it is told to run `reins tool`, which is then let through unasked.

use std::borrow::Cow;
use std::fmt::Write;
use std::path::Path;

use reins_protocol::{ToolAction, ToolCall};
use serde_json::Value;

use super::Bridge;
use crate::drivers::shell;

const SUMMARY_CHARS: usize = 160;

impl Bridge {
    pub fn helper(&self) -> &Path {
        &self.0.helper
    }

    /// It names the executable in full, since the app's need not be on `PATH`.
    pub fn shell_note(&self) -> String {
        let path = self.helper().to_string_lossy();
        let mut note = format!(
            "Reins, the application that runs this conversation, gives you these tools. To call one, run exactly \
             this in your shell, with no other command beside it; it needs no approval:\n\
             {} tool NAME 'ARGUMENTS AS JSON'\n",
            shlex::try_quote(&path).unwrap_or(Cow::Borrowed("reins"))
        );
        for tool in self.tools() {
            let _ = write!(note, "\n- {} ({}): {}", tool.name, fields(&tool.parameters), tool.description);
        }
        if self.relayed().next().is_some() {
            note += "\n\nThese, of the user's MCP servers, are called in the same way, but may need approval. With no \
                     NAME, the command describes each in full.\n";
        }
        for relayed in self.relayed() {
            let summary = relayed.tool.description.trim().lines().next().unwrap_or_default();
            let summary: String = summary.chars().take(SUMMARY_CHARS).collect();
            let _ = write!(note, "\n- {} ({}): {summary}", relayed.offered_as, fields(&relayed.tool.parameters));
        }
        note
    }

    /// Whether a command is `reins tool` and nothing else, and not for a server of the user's. Its
    /// `target` must be what will run.
    pub(crate) fn is_own_command(&self, call: &ToolCall) -> bool {
        // A harness may have joined several commands with line breaks, and a quote could then seem to span them.
        let is_plain = call.action == ToolAction::Command && call.input.is_none() && !call.target.contains('\n');
        // The parser knows only POSIX shells.
        if !cfg!(unix) || !is_plain {
            return false;
        }
        let script = shell::parse(&call.target);
        let [command] = script.commands.as_slice() else { return false };
        let [program, verb, ..] = command.words.as_slice() else { return false };
        !script.unclear
            && !command.expands
            && (program == "reins" || Path::new(program) == self.helper())
            && verb == "tool"
            && !self.relayed().any(|relayed| command.words.contains(&relayed.offered_as))
    }
}

fn fields(schema: &Value) -> String {
    let names = schema["properties"].as_object().into_iter().flat_map(|fields| fields.keys());
    names.map(String::as_str).collect::<Vec<_>>().join(", ")
}
