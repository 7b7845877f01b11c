//! `reins plugin`.

use std::io::IsTerminal;

use clap::Subcommand;
use reins_kernel::Kernel;
use reins_protocol::*;
use serde_json::json;

use crate::language::Words;
use crate::output::{Output, table};
use crate::page::cut;

#[derive(Subcommand)]
pub enum PluginCommand {
    /// Install a folder with plugin.toml and plugin.wasm; it is off until you approve it
    Add {
        path: String,
        /// Update the plugin of the same name
        #[arg(long)]
        replace: bool,
    },
    /// List the plugins
    List,
    /// Print what a plugin adds, and its permissions
    Show { name: String },
    /// Approve the permissions that a plugin asks for now, and switch it on
    Approve {
        name: String,
        /// Do not ask at a terminal
        #[arg(long, short)]
        yes: bool,
    },
    /// Switch an approved plugin on
    Enable { name: String },
    /// Switch a plugin off, in running sessions too
    Disable { name: String },
    /// Delete a plugin and its approval
    Remove { name: String },
    /// Run a plugin's command with its words, or a tool with its JSON
    Run {
        #[arg(value_name = "PLUGIN:NAME")]
        name: String,
        arguments: Vec<String>,
        /// The project
        #[arg(long, value_name = "DIR", default_value = ".")]
        cwd: String,
        /// Call it from this session, and in its folder
        #[arg(long, value_name = "ID", conflicts_with = "cwd")]
        session: Option<String>,
    },
}

impl PluginCommand {
    pub fn needs_the_user(&self) -> Option<&'static str> {
        match self {
            Self::List | Self::Show { .. } => None,
            // That would go round the session's access.
            Self::Run { .. } => Some("run a plugin with this command"),
            _ => Some("change plugins"),
        }
    }
}

const NONE_YET: Words = (
    "There are no plugins yet. Add one with `reins plugin add PATH`.",
    "还没有插件。可用 `reins plugin add PATH` 添加。",
);

pub async fn execute(kernel: &Kernel, command: PluginCommand, output: &Output) -> Result<()> {
    let action = match command {
        PluginCommand::List => {
            let plugins = kernel.plugin_list().await?;
            let row = |plugin: &PluginInfo| {
                let state = output.say(state_of(plugin)).to_owned();
                [plugin.name.clone(), plugin.version.clone(), state, cut(&plugin.description, 60)]
            };
            let rows: Vec<_> = plugins.iter().map(row).collect();
            output.result(&plugins, || if rows.is_empty() { output.say(NONE_YET).to_owned() } else { table(&rows) });
            return Ok(());
        }
        PluginCommand::Show { name } => {
            let plugin = find(kernel, &name).await?;
            output.result(&plugin, || describe(&plugin, output));
            return Ok(());
        }
        PluginCommand::Run { name, arguments, cwd, session } => {
            let call =
                PluginRun { name, arguments: arguments.join(" "), cwd: Some(cwd), session: session.map(SessionId) };
            let text = kernel.plugin_run(call).await?;
            output.result(&json!({ "text": text }), || text.clone());
            return Ok(());
        }
        PluginCommand::Remove { name } => {
            kernel.plugin_change(PluginAction::Remove { name: name.clone() }).await?;
            output.result(&json!({ "name": name }), || format!("{} {name}", output.say(("Removed", "已移除"))));
            return Ok(());
        }
        PluginCommand::Approve { name, yes } => {
            let plugin = find(kernel, &name).await?;
            if plugin.state == PluginState::NeedsApproval && !yes && !output.json && std::io::stdin().is_terminal() {
                confirm(&plugin, output).await?;
            }
            PluginAction::Approve { name, permissions: plugin.permissions }
        }
        PluginCommand::Add { path, replace } => PluginAction::Add { path, replace },
        PluginCommand::Enable { name } => PluginAction::Enable { name },
        PluginCommand::Disable { name } => PluginAction::Disable { name },
    };
    let Some(plugin) = kernel.plugin_change(action).await? else { return Ok(()) };
    output.result(&plugin, || {
        let next = output.say(("It is off until you run:", "在运行以下命令之前，它保持关闭："));
        match plugin.state {
            PluginState::NeedsApproval => {
                format!("{}\n{next} reins plugin approve {}", describe(&plugin, output), plugin.name)
            }
            _ => describe(&plugin, output),
        }
    });
    Ok(())
}

async fn find(kernel: &Kernel, name: &str) -> Result<PluginInfo> {
    let found = kernel.plugin_list().await?.into_iter().find(|plugin| plugin.name.eq_ignore_ascii_case(name));
    found.ok_or_else(|| {
        ReinsError::new(ErrorCode::NotFound, format!("There is no plugin {name}"))
            .hint("`reins plugin list` names them.")
    })
}

async fn confirm(plugin: &PluginInfo, output: &Output) -> Result<()> {
    let question = output.say(("Approve? [y]es, [N]o: ", "批准吗？[y] 批准，[N] 不批准："));
    output.progress(&format!("{}\n{question}", describe(plugin, output)));
    let line = tokio::task::spawn_blocking(|| std::io::stdin().lines().next()?.ok()).await.ok().flatten();
    match line.unwrap_or_default().trim().to_lowercase().as_str() {
        "y" | "yes" => Ok(()),
        _ => Err(ReinsError::new(ErrorCode::Plugin, format!("{} was not approved, and stays off", plugin.name))),
    }
}

fn state_of(plugin: &PluginInfo) -> Words {
    match plugin.state {
        PluginState::Enabled if plugin.problem.is_some() => ("enabled; its listener failed", "已启用；监听器曾出错"),
        PluginState::Enabled => ("enabled", "已启用"),
        PluginState::Disabled => ("disabled", "已停用"),
        PluginState::NeedsApproval => ("needs approval", "待批准"),
        PluginState::Broken => ("broken", "已损坏"),
    }
}

fn describe(plugin: &PluginInfo, output: &Output) -> String {
    let PluginInfo { name, version, description, .. } = plugin;
    let mut text = format!("{name} {version} ({})\n", output.say(state_of(plugin)));
    text.extend(
        plugin.problem.iter().chain([description]).filter(|line| !line.is_empty()).map(|line| format!("{line}\n")),
    );
    let tools = plugin.tools.iter().map(|tool| [format!("  {}", tool.name), cut(&tool.description, 70)]);
    let commands =
        plugin.commands.iter().map(|command| [format!("  /{}", command.name), cut(&command.description, 70)]);
    let parts: [(Words, Vec<[String; 2]>); 3] = [
        (("It adds", "提供的功能"), tools.chain(commands).collect()),
        (("Permissions", "权限"), permission_rows(&plugin.permissions, output)),
        (
            ("New since you approved it", "上次批准后新增"),
            plugin.added.iter().flat_map(|added| permission_rows(added, output)).collect(),
        ),
    ];
    for (heading, rows) in parts.iter().filter(|(_, rows)| !rows.is_empty()) {
        text += &format!("\n{}\n{}", output.say(*heading), table(rows));
    }
    text
}

fn permission_rows(permissions: &PluginPermissions, output: &Output) -> Vec<[String; 2]> {
    let PluginPermissions { read, write, hosts, sessions, events } = permissions;
    let sessions = match sessions {
        PluginSessions::None => None,
        PluginSessions::Calling => Some(("the session that calls it", "调用它的会话")),
        PluginSessions::All => Some(("all sessions, of every project", "所有项目的全部会话")),
    };
    let kinds: [(Words, Vec<String>); 5] = [
        (("read files in", "读取文件"), read.clone()),
        (("read and write files in", "读写文件"), write.clone()),
        (("send requests to", "发送请求到"), hosts.clone()),
        (("read", "读取"), sessions.iter().map(|words| output.say(*words).to_owned()).collect()),
        (("run unasked at", "自动运行于"), events.iter().map(|event| event.name().to_owned()).collect()),
    ];
    let rows =
        |(verb, all): (Words, Vec<String>)| all.into_iter().map(move |one| [format!("  {}", output.say(verb)), one]);
    kinds.into_iter().flat_map(rows).collect()
}
