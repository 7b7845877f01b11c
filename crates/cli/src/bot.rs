//! `reins bot`.

use std::io::{self, IsTerminal, Read};

use clap::{Args, Subcommand};
use reins_kernel::Kernel;
use reins_protocol::*;
use serde_json::json;

use crate::args::access_parser;
use crate::language::Words;
use crate::output::{Output, table};
use crate::provider::one_of;

const MAX_STDIN_BYTES: u64 = 16 << 10;

#[derive(Subcommand)]
pub enum BotCommand {
    /// Add a bot; it runs in the app, in `reins serve` or in the service
    Add(Box<AddArgs>),
    /// Show the bots, whether they are connected, and their last errors
    List,
    /// Forget a bot, its secret and its people; its sessions stay
    Remove { name: String },
    /// Switch a bot on, or have one that failed try again
    Enable { name: String },
    /// Switch a bot off
    Disable { name: String },
    /// Make a code for one person to send as `/pair CODE` within ten minutes
    Pair {
        name: String,
        /// What to call the person
        #[arg(long, value_name = "TEXT")]
        label: Option<String>,
        /// Send the requests of unattended work to the chat in which the code is used
        #[arg(long)]
        owner: bool,
    },
    /// Show a bot's paired people and their chats
    People {
        name: String,
        /// Unpair this person
        #[arg(long, value_name = "ID")]
        remove: Option<String>,
    },
    /// Choose the chat that gets the requests of schedules and other unattended work
    Owner {
        name: String,
        /// Its id, from `reins bot people`
        #[arg(required_unless_present = "none")]
        chat: Option<String>,
        /// Send them to no chat
        #[arg(long, conflicts_with = "chat")]
        none: bool,
    },
}

#[derive(Args)]
pub struct AddArgs {
    name: String,
    #[arg(long, value_parser = one_of(BotService::ALL, BotService::name))]
    service: BotService,
    /// From the service's console
    #[arg(long, value_name = "ID")]
    app_id: String,
    /// The environment variable that holds the app's secret
    #[arg(long, value_name = "VAR")]
    secret_env: Option<String>,
    /// Read the secret from stdin, or ask for it unseen in a terminal, and store it in the OS keyring
    #[arg(long, conflicts_with = "secret_env")]
    secret_stdin: bool,
    /// The address of the service's API [default: its own]
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// The whole address that gives QQ's tokens [default: its own]
    #[arg(long, value_name = "URL")]
    token_url: Option<String>,
    /// The project that its sessions work in
    #[arg(long, value_name = "DIR", default_value = ".")]
    cwd: String,
    /// The harness of its sessions [default: the first one installed]
    #[arg(long, value_name = "ID")]
    harness: Option<String>,
    /// The most that its sessions may do unasked
    #[arg(long, value_parser = access_parser(), default_value = "ask")]
    access: Access,
    /// Whom it answers in private chats
    #[arg(long, value_parser = one_of(ChatPolicy::ALL, ChatPolicy::name), default_value = "allow-list")]
    private: ChatPolicy,
    /// Whom it answers in groups
    #[arg(long, value_parser = one_of(ChatPolicy::ALL, ChatPolicy::name), default_value = "allow-list")]
    groups: ChatPolicy,
    /// Replace the bot of this name; with the same app it keeps its people and its stored secret
    #[arg(long)]
    replace: bool,
}

impl BotCommand {
    pub fn needs_the_user(&self) -> Option<&'static str> {
        match self {
            Self::List | Self::People { remove: None, .. } => None,
            Self::Pair { .. } => Some("make a pairing code, which grants approvals,"),
            _ => Some("change chat bots"),
        }
    }
}

pub async fn execute(kernel: &Kernel, command: BotCommand, output: &Output) -> Result<()> {
    let (name, action) = match command {
        BotCommand::Add(args) => return add(kernel, *args, output).await,
        BotCommand::List => {
            let bots = kernel.bot_list().await?;
            output
                .result(&bots, || if bots.is_empty() { output.say(NONE_YET).into() } else { describe(&bots, output) });
            return Ok(());
        }
        BotCommand::Remove { name } => {
            kernel.bot_change(name.clone(), BotAction::Remove).await?;
            output.result(&json!({ "name": name }), || format!("{} {name}", output.say(("Removed", "已移除"))));
            return Ok(());
        }
        BotCommand::Pair { name, label, owner } => {
            let made = kernel.bot_change(name, BotAction::Pair { label, owner }).await?;
            let how = (
                "Send this to the bot within ten minutes. It works once.",
                "请在十分钟内把这行发给机器人，仅可使用一次。",
            );
            let code = made.as_ref().map_or("", |made| made.code.as_str());
            output.result(&made, || format!("{}\n/pair {code}", output.say(how)));
            return Ok(());
        }
        BotCommand::People { name, remove } => {
            if let Some(person) = remove {
                kernel.bot_change(name.clone(), BotAction::Unpair { person }).await?;
            }
            let bot = named(kernel, &name).await?;
            output.result(&json!({ "people": bot.people, "chats": bot.chats }), || people(&bot, output));
            return Ok(());
        }
        BotCommand::Enable { name } => (name, BotAction::Enable { on: true }),
        BotCommand::Disable { name } => (name, BotAction::Enable { on: false }),
        BotCommand::Owner { name, chat, .. } => {
            kernel.bot_change(name.clone(), BotAction::Owner { chat }).await?;
            let bot = named(kernel, &name).await?;
            output.result(&bot, || people(&bot, output));
            return Ok(());
        }
    };
    kernel.bot_change(name.clone(), action).await?;
    let bot = named(kernel, &name).await?;
    // Not its status, which the process that runs it has had no time to change.
    let done = if bot.settings.enabled { ("Switched on", "已开启") } else { ("Switched off", "已关闭") };
    output.result(&bot, || format!("{} {}", output.say(done), bot.name));
    Ok(())
}

async fn add(kernel: &Kernel, args: AddArgs, output: &Output) -> Result<()> {
    let AddArgs { name, service, app_id, secret_env, base_url, token_url, access, private, groups, replace, .. } = args;
    let harness = match args.harness.map(|id| HarnessId(id.to_lowercase())) {
        Some(id) => id,
        None => crate::run::setup::first_installed(kernel).await?,
    };
    let secret = if args.secret_stdin { Some(read_secret(output)?) } else { None };
    let (project, enabled) = (args.cwd, true);
    let settings = Box::new(BotSettings {
        service,
        app_id,
        secret_env,
        base_url,
        token_url,
        project,
        harness,
        access,
        private,
        groups,
        enabled,
    });
    kernel.bot_change(name.clone(), BotAction::Save { settings, secret, replace }).await?;
    let bot = named(kernel, &name).await?;
    output.result(&bot, || {
        let (added, next) = (output.say(("Added", "已添加")), output.say(("Pair yourself with: ", "为自己配对：")));
        format!("{added} {name}\n{}{next}reins bot pair {name}", output.say(WHERE_THEY_RUN), name = bot.name)
    });
    Ok(())
}

fn read_secret(output: &Output) -> Result<String> {
    let mut secret = String::new();
    let read = match io::stdin().is_terminal() {
        true => {
            output.progress(output.say(("Secret (it is not shown): ", "密钥（输入时不显示）：")));
            console::Term::stderr().read_secure_line()
        }
        false => io::stdin().take(MAX_STDIN_BYTES).read_to_string(&mut secret).map(|_| secret),
    };
    read.map_err(|error| ReinsError::io("read the secret", &error))
}

async fn named(kernel: &Kernel, name: &str) -> Result<BotInfo> {
    let name = name.trim().to_lowercase();
    kernel.bot_list().await?.into_iter().find(|bot| bot.name == name).ok_or_else(|| {
        ReinsError::new(ErrorCode::NotFound, format!("There is no bot `{name}`")).hint("See `reins bot list`.")
    })
}

fn describe(bots: &[BotInfo], output: &Output) -> String {
    let row = |BotInfo { name, settings, status, .. }: &BotInfo| {
        let status = output.say(match status {
            BotStatus::Off => ("off", "已关闭"),
            BotStatus::Stopped => ("not running", "未运行"),
            BotStatus::Connecting => ("connecting", "连接中"),
            BotStatus::Connected => ("connected", "已连接"),
            BotStatus::Failed => ("failed", "失败"),
        });
        let BotSettings { service, harness, access, private, groups, project, .. } = settings;
        let private = format!("{}{}", output.say(("private: ", "私聊：")), private.name());
        let groups = format!("{}{}", output.say(("groups: ", "群聊：")), groups.name());
        let cells: [&str; 8] =
            [name, service.name(), status, harness.as_str(), access.name(), &private, &groups, project];
        cells.map(str::to_owned)
    };
    let mut text = table(&bots.iter().map(row).collect::<Vec<_>>());
    for BotInfo { name, last_error, .. } in bots {
        let label = output.say((", last error: ", " 最近的错误："));
        text.extend(last_error.iter().map(|error| format!("{name}{label}{}\n", error.message)));
    }
    if bots.iter().any(|bot| bot.status == BotStatus::Stopped) {
        text += output.say(WHERE_THEY_RUN);
    }
    text
}

fn people(BotInfo { people, chats, .. }: &BotInfo, output: &Output) -> String {
    if people.is_empty() {
        return output
            .say(("Nobody is paired. See `reins bot pair`.", "还没有人配对。请使用 `reins bot pair`。"))
            .into();
    }
    let person = |BotPerson { id, label, .. }: &BotPerson| {
        [output.say(("person", "成员")).to_owned(), id.clone(), label.clone().unwrap_or_default()]
    };
    let chat = |BotChat { id, kind, owner, .. }: &BotChat| {
        let kind = output.say(if *kind == ChatKind::Group { ("group", "群聊") } else { ("private chat", "私聊") });
        let note = if *owner {
            output.say(("gets unattended work's requests", "接收无人值守任务的请求"))
        } else {
            ""
        };
        [kind.to_owned(), id.clone(), note.to_owned()]
    };
    table(&people.iter().map(person).chain(chats.iter().map(chat)).collect::<Vec<_>>())
}

const NONE_YET: Words =
    ("There are no bots yet. See `reins bot add --help`.", "还没有机器人。请参阅 `reins bot add --help`。");
const WHERE_THEY_RUN: Words = (
    "Bots run while the app, `reins serve` or the service (`reins service install`) does.\n",
    "机器人仅在应用、`reins serve` 或后台服务（`reins service install`）运行时工作。\n",
);
