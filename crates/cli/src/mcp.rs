//! `reins mcp`.

use std::io::{self, BufRead, IsTerminal, Read};
use std::path::{absolute, is_separator};

use clap::{ArgGroup, Args, Subcommand};
use reins_kernel::Kernel;
use reins_protocol::{ErrorCode, McpChange, McpInfo, McpServer, McpSwitch, ReinsError, Result};
use serde::Serialize;
use serde_json::json;

use crate::language::Words;
use crate::mcp_import::{self, ImportArgs};
use crate::output::{Output, table};

const MAX_SECRET_BYTES: u64 = 64 << 10;

#[derive(Subcommand)]
pub enum McpCommand {
    /// List the servers
    List,
    /// Add a server, by its command or its URL
    Add(AddArgs),
    /// Add the servers that the harnesses have, or those in a file
    Import(ImportArgs),
    /// Switch a server on: as a whole, or for harnesses or projects
    Enable(SwitchArgs),
    /// Switch a server off: as a whole, or for harnesses or projects
    Disable(SwitchArgs),
    /// Read a secret from stdin, or ask for it unseen, and keep it in the OS keyring
    Secret {
        name: String,
        /// The variable or header that gets it
        key: String,
    },
    /// Forget a server, and its secrets
    Remove { name: String },
    /// Connect to a server and list its tools; exits with 1 if that fails
    Test { name: String },
}

#[derive(Args)]
#[command(group = ArgGroup::new("transport").required(true).args(["url", "command"]))]
pub struct AddArgs {
    name: String,
    /// Give it only to this harness; may be repeated
    #[arg(long, value_name = "ID")]
    harness: Vec<String>,
    /// Give it only to this project and its worktrees; may be repeated
    #[arg(long, value_name = "DIR")]
    project: Vec<String>,
    /// Where it listens. Streamable HTTP is tried, and then the older SSE
    #[arg(long)]
    url: Option<String>,
    /// It speaks only the older SSE transport
    #[arg(long, conflicts_with = "command")]
    sse: bool,
    /// A header, such as 'Authorization: Bearer $TOKEN'; may be repeated
    #[arg(long, value_name = "NAME: VALUE", conflicts_with = "command")]
    header: Vec<String>,
    /// A variable for the command, as NAME=value or 'NAME=$OTHER'; may be repeated
    #[arg(long, value_name = "NAME=VALUE", conflicts_with = "url")]
    env: Vec<String>,
    /// A variable or header whose value is a line of stdin, and is kept in the OS keyring; may be repeated
    #[arg(long, value_name = "NAME")]
    secret: Vec<String>,
    /// How long one call may take [default: 120]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u32>,
    /// The program and its arguments
    #[arg(last = true)]
    command: Vec<String>,
}

#[derive(Args)]
pub struct SwitchArgs {
    name: String,
    /// A harness's id, or `all`; may be repeated
    #[arg(long, value_name = "ID", conflicts_with = "project")]
    harness: Vec<String>,
    /// A project's folder, or `all`; may be repeated
    #[arg(long, value_name = "DIR")]
    project: Vec<String>,
}

#[derive(Serialize)]
struct Row {
    name: String,
    #[serde(flatten)]
    server: McpServer,
    unset: Vec<String>,
}

const NONE_YET: Words = (
    "There are no MCP servers yet. Add one with `reins mcp add NAME -- COMMAND`, or run `reins mcp import`.",
    "还没有 MCP 服务器。可用 `reins mcp add NAME -- COMMAND` 添加，或运行 `reins mcp import`。",
);

impl McpCommand {
    pub fn needs_the_user(&self) -> Option<&'static str> {
        (!matches!(self, Self::List | Self::Test { .. })).then_some("change MCP servers")
    }
}

pub async fn execute(kernel: &Kernel, command: McpCommand, output: &Output) -> Result<()> {
    match command {
        McpCommand::List => {
            let rows = rows(kernel).await?;
            output.result(&rows, || match rows.is_empty() {
                true => output.say(NONE_YET).to_owned(),
                false => table(&rows.iter().map(|row| cells(row, output)).collect::<Vec<_>>()),
            });
        }
        McpCommand::Add(args) => add(kernel, args, output).await?,
        McpCommand::Import(args) => mcp_import::execute(kernel, args, output).await?,
        McpCommand::Enable(args) => switch(kernel, args, true, output).await?,
        McpCommand::Disable(args) => switch(kernel, args, false, output).await?,
        McpCommand::Secret { name, key } => {
            let Row { name, mut server, .. } = row(kernel, &name).await?;
            put_secret(kernel, &mut server, &key, output).await?;
            let save = McpChange::Save { name: name.clone(), server: server.into(), secrets: vec![key], replace: true };
            change(kernel, save, output).await?;
            output
                .result(&row(kernel, &name).await?, || output.say(("It is in the keyring.", "已存入钥匙串。")).into());
        }
        McpCommand::Remove { name } => {
            change(kernel, McpChange::Remove { name: name.clone() }, output).await?;
            output.result(&json!({ "name": name }), || format!("{} {name}", output.say(("Removed", "已移除"))));
        }
        McpCommand::Test { name } => {
            let tools = kernel.mcp_test(name.clone(), Some(".".to_owned())).await?;
            output.result(&json!({ "name": name, "tools": tools }), || {
                let summary = |about: &str| about.lines().next().unwrap_or_default().chars().take(80).collect();
                let rows: Vec<[String; 2]> =
                    tools.iter().map(|tool| [tool.name.clone(), summary(&tool.description)]).collect();
                format!("{}{}\n{}", output.say(("Connected. Tools: ", "已连接。工具数：")), tools.len(), table(&rows))
            });
        }
    }
    Ok(())
}

async fn add(kernel: &Kernel, args: AddArgs, output: &Output) -> Result<()> {
    let AddArgs { name, harness, project, url, sse, header, env, secret, timeout, mut command } = args;
    // The server starts in each project's folder, where `./server` would be another program.
    if let Some(program) = command.first_mut().filter(|word| word.contains(is_separator) && !word.starts_with('~')) {
        let path = absolute(&program).map_err(|error| ReinsError::io("find the current folder", &error))?;
        *program = path.to_string_lossy().into_owned();
    }
    let mut folders = Vec::new();
    for folder in &project {
        folders.push(kernel.folder(folder).await?);
    }
    let given = |words: Vec<String>| Some(words).filter(|words| !words.is_empty());
    let (command, harnesses, projects) = (given(command), given(harness), given(folders));
    let mut server =
        McpServer { command, env, url, sse, headers: header, timeout, harnesses, projects, ..McpServer::default() };
    for key in &secret {
        put_secret(kernel, &mut server, key, output).await?;
    }
    let save = McpChange::Save { name: name.clone(), server: server.into(), secrets: secret, replace: false };
    change(kernel, save, output).await?;
    let row = row(kernel, &name).await?;
    let (added, next) = (output.say(("Added", "已添加")), output.say(("Try it with:", "可用以下命令测试：")));
    output.result(&row, || format!("{added} {0}\n{next} reins mcp test {0}", row.name));
    Ok(())
}

async fn switch(kernel: &Kernel, args: SwitchArgs, on: bool, output: &Output) -> Result<()> {
    let one = |word: String| Some(word).filter(|word| !word.eq_ignore_ascii_case("all"));
    let mut targets: Vec<_> = args.harness.into_iter().map(|id| McpSwitch::Harness { id: one(id) }).collect();
    for folder in args.project {
        let path = match one(folder) {
            Some(folder) => Some(kernel.folder(&folder).await?),
            None => None,
        };
        targets.push(McpSwitch::Project { path });
    }
    if targets.is_empty() {
        targets.push(McpSwitch::Server);
    }
    change(kernel, McpChange::Switch { name: args.name.clone(), targets, on }, output).await?;
    let row = row(kernel, &args.name).await?;
    output.result(&row, || table(&[cells(&row, output)]));
    Ok(())
}

async fn change(kernel: &Kernel, change: McpChange, output: &Output) -> Result<()> {
    if let Some(problem) = kernel.mcp_change(change).await? {
        let stays = output.say(("An old secret may still be in the keyring: ", "旧密钥可能仍在钥匙串中："));
        output.progress(&format!("{stays}{problem}\n"));
    }
    Ok(())
}

async fn put_secret(kernel: &Kernel, server: &mut McpServer, key: &str, output: &Output) -> Result<()> {
    // Nobody should type a secret only to hear that it cannot be kept.
    if let Some(problem) = kernel.keyring_problem().await? {
        return Err(ReinsError::new(ErrorCode::Keyring, problem)
            .hint("Export the secret, and name its variable: `--env 'NAME=$OTHER'` or `--header 'Name: $OTHER'`."));
    }
    let failed = |error| ReinsError::io("read the secret", &error);
    let mut line = String::new();
    if io::stdin().is_terminal() {
        output.progress(&format!("{key}{}", output.say((" (it is not shown): ", "（输入时不显示）："))));
        line = console::Term::stderr().read_secure_line().map_err(failed)?;
    } else {
        io::stdin().lock().take(MAX_SECRET_BYTES).read_line(&mut line).map_err(failed)?;
    }
    let secret = line.trim_start_matches('\u{feff}').trim();
    if secret.is_empty() {
        return Err(ReinsError::invalid(format!("No secret was given for `{key}`")).hint("Give it as a line of stdin."));
    }
    if server.url.is_none() {
        server.env.retain(|entry| entry.split('=').next() != Some(key));
        server.env.push(format!("{key}={secret}"));
        return Ok(());
    }
    let scheme = if key.eq_ignore_ascii_case("authorization") && !secret.contains(' ') { "Bearer " } else { "" };
    server.headers.retain(|entry| !entry.split(':').next().is_some_and(|name| name.trim().eq_ignore_ascii_case(key)));
    server.headers.push(format!("{key}: {scheme}{secret}"));
    Ok(())
}

async fn rows(kernel: &Kernel) -> Result<Vec<Row>> {
    let servers = kernel.mcp_list().await?.servers;
    Ok(servers.into_iter().map(|McpInfo { name, server, unset }| Row { name, server, unset }).collect())
}

async fn row(kernel: &Kernel, name: &str) -> Result<Row> {
    rows(kernel).await?.into_iter().find(|row| row.name.eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
        ReinsError::new(ErrorCode::NotFound, format!("There is no MCP server `{name}`"))
            .hint("`reins mcp list` shows them.")
    })
}

fn cells(Row { name, server, unset }: &Row, output: &Output) -> [String; 3] {
    let reach = |only: &Option<Vec<String>>, except: &[String], [all, none]: [Words; 2]| match only {
        Some(only) if only.is_empty() => output.say(none).to_owned(),
        Some(only) => only.join(", "),
        None if except.is_empty() => output.say(all).to_owned(),
        None => format!("{}{}{}", output.say(all), output.say((" but ", "，除了 ")), except.join(", ")),
    };
    let harnesses = [("all harnesses", "所有智能体"), ("no harness", "没有智能体")];
    let projects = [("all projects", "所有项目"), ("no project", "没有项目")];
    let mut state = match server.enabled {
        true => vec![
            reach(&server.harnesses, &server.except_harnesses, harnesses),
            reach(&server.projects, &server.except_projects, projects),
        ],
        false => vec![output.say(("off", "已关闭")).to_owned()],
    };
    state.extend((!unset.is_empty()).then(|| format!("{}{}", output.say(("not set: ", "未设置：")), unset.join(", "))));
    let command = server.command.as_ref().map(|words| words.join(" "));
    [name.clone(), state.join("; "), command.or(server.url.clone()).unwrap_or_default()]
}
