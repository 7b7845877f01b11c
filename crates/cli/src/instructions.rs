//! `reins session instructions`.

use reins_kernel::Kernel;
use reins_protocol::{GivenInstructions, InstructionRoute, Result, SessionId};

use crate::output::Output;

pub async fn show(kernel: &Kernel, session: SessionId, output: &Output) -> Result<()> {
    let given = kernel.session_instructions(session).await?;
    let section = |GivenInstructions { harness, turn, route, text, .. }: &GivenInstructions| {
        let route = output.say(match route {
            InstructionRoute::SystemPrompt => ("in its system prompt", "在系统提示词中"),
            InstructionRoute::FirstPrompt => ("before the prompt", "在提示词之前"),
        });
        let text = if text.is_empty() {
            output.say(("There was nothing to give.", "没有可提供的内容。"))
        } else {
            text
        };
        format!("── {turn} · {harness} · {route}\n{text}\n")
    };
    output.result(&given, || match given.is_empty() {
        true => output
            .say(("No thread of this session has been given any yet.", "此会话的线程尚未收到任何指令。"))
            .to_owned(),
        false => given.iter().map(section).collect::<Vec<_>>().join("\n"),
    });
    Ok(())
}
