//! The slash commands of plugins.

use reins_kernel::Kernel;
use reins_protocol::{PluginRun, PluginState, Result, SlashCommand};
use serde_json::json;

use super::Chat;
use crate::run::CANCELLED;

pub async fn commands(kernel: &Kernel) -> Vec<SlashCommand> {
    let plugins = kernel.plugin_list().await.unwrap_or_default();
    plugins
        .into_iter()
        .filter(|plugin| plugin.state == PluginState::Enabled)
        .flat_map(|plugin| plugin.commands)
        .collect()
}

pub async fn run(chat: &mut Chat, name: &str, words: &str) -> Result<()> {
    let call = PluginRun {
        name: name.to_owned(),
        arguments: words.to_owned(),
        cwd: Some(chat.cwd.clone()),
        session: chat.session(),
    };
    let text = tokio::select! {
        text = chat.kernel.plugin_run(call) => text?,
        _ = chat.interrupts.recv() => {
            chat.status = CANCELLED;
            return Ok(());
        }
    };
    chat.output.result(&json!({ "type": "plugin", "text": text }), || text.clone());
    Ok(())
}
