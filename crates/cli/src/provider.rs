//! `reins provider`.

use std::io::{self, IsTerminal, Read};
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use reins_kernel::Kernel;
use reins_protocol::{
    ErrorCode, FailureClass, KeyChoice, KeySource, ModelRole, ProviderDraft, ProviderInfo, ProviderList, ProviderModel,
    ProviderProtocol, ProviderTest, ReinsError, Result,
};
use serde::Serialize;
use serde_json::json;

use crate::language::Words;
use crate::output::{Output, table};

/// More than any key, so that the kernel gets to say that one is too long.
const MAX_STDIN_BYTES: u64 = 16 << 10;

#[derive(Subcommand)]
pub enum ProviderCommand {
    /// Add a provider; it needs no network, and the first becomes the main one
    Add(AddArgs),
    /// Show the providers, where their keys come from, and the roles
    List,
    /// Show the presets
    Presets,
    /// Forget a provider and its stored key
    Remove { name: String },
    /// List a provider's models and ask one for a word; exits with 1 if that fails
    Test {
        /// The provider [default: the main one]
        name: Option<String>,
        /// The model to ask [default: that of a role, or its first]
        #[arg(long, value_name = "NAME")]
        model: Option<String>,
    },
    /// Ask a provider for its models, and remember them
    Models {
        /// The provider [default: the main one]
        name: Option<String>,
    },
    /// Choose the model of a role: `main` does the work, `small` writes summaries
    Role {
        #[arg(value_parser = one_of(ModelRole::ALL, ModelRole::name))]
        role: ModelRole,
        /// PROVIDER/MODEL, or a model of the main provider
        #[arg(required_unless_present = "reset")]
        model: Option<String>,
        /// Go back to the default
        #[arg(long, conflicts_with = "model")]
        reset: bool,
    },
}

#[derive(Args)]
pub struct AddArgs {
    /// What to call it. With no --base-url, a preset's name stands for that preset
    name: String,
    /// See `reins provider presets`
    #[arg(long, value_name = "ID")]
    preset: Option<String>,
    /// Chat Completions, Responses or Messages [default: the preset's, or openai]
    #[arg(long, value_parser = one_of(ProviderProtocol::ALL, ProviderProtocol::name))]
    protocol: Option<ProviderProtocol>,
    /// Its address, which usually ends in /v1
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// The environment variable that holds its key [default: the preset's usual one]
    #[arg(long, value_name = "VAR")]
    key_env: Option<String>,
    /// Read its key from stdin, or ask for it unseen in a terminal, and store it in the OS keyring
    #[arg(long, conflicts_with = "key_env")]
    key_stdin: bool,
    /// A model to offer; may be repeated, and the first is the default
    #[arg(long = "model", value_name = "NAME")]
    models: Vec<String>,
    /// Replace the provider of this name; at the same address it keeps its key
    #[arg(long)]
    replace: bool,
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    provider: &'a ProviderInfo,
    roles: Vec<ModelRole>,
}

impl ProviderCommand {
    pub fn needs_the_user(&self) -> Option<&'static str> {
        match self {
            Self::List | Self::Presets => None,
            Self::Add(_) | Self::Remove { .. } | Self::Role { .. } => Some("change providers"),
            Self::Test { .. } | Self::Models { .. } => Some("use a provider's key"),
        }
    }
}

pub async fn execute(kernel: &Kernel, command: ProviderCommand, output: &Output) -> Result<ExitCode> {
    match command {
        ProviderCommand::Add(args) => add(kernel, args, output).await?,
        ProviderCommand::List => {
            let list = kernel.provider_list().await?;
            let rows: Vec<_> = list.providers.iter().map(|provider| row(provider, &list)).collect();
            output.result(&rows, || match rows.is_empty() {
                true => output.say(NONE_YET).to_owned(),
                false => format!("{}\n{}", providers_table(&list.providers, output), roles_table(&list, output)),
            });
        }
        ProviderCommand::Presets => {
            let presets = kernel.provider_list().await?.presets;
            let rows = presets.iter().map(|preset| {
                let key = preset.key_env.as_ref().map_or(output.say(NO_KEY).to_owned(), |name| format!("${name}"));
                [preset.id.clone(), preset.protocol.name().to_owned(), preset.base_url.clone(), key]
            });
            output.result(&presets, || table(&rows.collect::<Vec<_>>()));
        }
        ProviderCommand::Remove { name } => {
            let problem = kernel.provider_remove(name.clone()).await?;
            output.result(&json!({ "name": name, "keyring_problem": problem }), || {
                let stays = output.say(("Its key may still be in the keyring: ", "其密钥可能仍在钥匙串中："));
                let note = problem.iter().map(|problem| format!("{stays}{problem}")).collect::<String>();
                format!("{} {name}\n{note}", output.say(("Removed", "已移除")))
            });
        }
        ProviderCommand::Test { name, model } => {
            let name = named_or_main(kernel, name).await?;
            let test = kernel.provider_test(name.clone(), model).await?;
            output.result(&test, || verdict(&name, &test, output));
            return Ok(if test.failure.is_none() { ExitCode::SUCCESS } else { ExitCode::FAILURE });
        }
        ProviderCommand::Models { name } => {
            let ProviderInfo { name, models, .. } =
                kernel.provider_discover(named_or_main(kernel, name).await?).await?;
            let cells = |model: &ProviderModel| {
                let window = model.context_window.map(|tokens| format!("{tokens} tokens"));
                [format!("{name}/{}", model.id), window.unwrap_or_default(), model.name.clone().unwrap_or_default()]
            };
            output.result(&models, || match models.is_empty() {
                true => output.say(("It lists no models.", "它没有列出任何模型。")).to_owned(),
                false => table(&models.iter().map(cells).collect::<Vec<_>>()),
            });
        }
        ProviderCommand::Role { role, model, reset } => {
            kernel.provider_role(role, model.filter(|_| !reset)).await?;
            let list = kernel.provider_list().await?;
            output.result(&json!({ "main": list.main, "small": list.small }), || roles_table(&list, output));
        }
    }
    Ok(ExitCode::SUCCESS)
}

async fn add(kernel: &Kernel, args: AddArgs, output: &Output) -> Result<()> {
    let AddArgs { name, preset, protocol, base_url, key_env, key_stdin, models, replace } = args;
    let key = match key_env {
        Some(variable) => KeyChoice::Environment { variable },
        None if key_stdin => KeyChoice::Keyring { key: read_key(kernel, output).await? },
        None => KeyChoice::Unchanged,
    };
    let added = kernel.provider_add(ProviderDraft { name, preset, protocol, base_url, key, models }, replace).await?;
    let list = kernel.provider_list().await?;
    output.result(&row(&added, &list), || {
        let (words, command) = match list.main {
            Some(_) => (("Try it with: ", "测试连接："), "test"),
            None => (("See its models with: ", "查看其模型："), "models"),
        };
        let line = providers_table(std::slice::from_ref(&added), output);
        format!(
            "{} {line}{}reins provider {command} {}",
            output.say(("Added", "已添加")),
            output.say(words),
            added.name
        )
    });
    Ok(())
}

async fn read_key(kernel: &Kernel, output: &Output) -> Result<String> {
    let failed = |error| ReinsError::io("read the key", &error);
    if !io::stdin().is_terminal() {
        let mut bytes = Vec::new();
        io::stdin().take(MAX_STDIN_BYTES).read_to_end(&mut bytes).map_err(failed)?;
        return Ok(String::from_utf8_lossy(&bytes).into_owned());
    }
    // Nobody should type a key only to hear that it cannot be kept.
    if let Some(problem) = kernel.keyring_problem().await? {
        return Err(ReinsError::new(ErrorCode::Keyring, problem).hint("Export the key, and use `--key-env NAME`."));
    }
    output.progress(output.say(("Key (it is not shown): ", "密钥（输入时不显示）：")));
    console::Term::stderr().read_secure_line().map_err(failed)
}

async fn named_or_main(kernel: &Kernel, name: Option<String>) -> Result<String> {
    if let Some(name) = name {
        return Ok(name);
    }
    let list = kernel.provider_list().await?;
    let main = list.providers.iter().find(|provider| row(provider, &list).roles.contains(&ModelRole::Main));
    main.or(list.providers.first()).map(|provider| provider.name.clone()).ok_or_else(|| {
        ReinsError::new(ErrorCode::NotFound, "No provider is set up").hint("Add one with `reins provider add`.")
    })
}

fn row<'a>(provider: &'a ProviderInfo, list: &ProviderList) -> Row<'a> {
    let is_its = |model: &String| model.split('/').next() == Some(provider.name.as_str());
    let roles = ModelRole::ALL.into_iter().zip([&list.main, &list.small]);
    Row {
        provider,
        roles: roles.filter(|(_, model)| model.as_ref().is_some_and(is_its)).map(|(role, _)| role).collect(),
    }
}

pub fn providers_table(providers: &[ProviderInfo], output: &Output) -> String {
    let cells = |ProviderInfo { name, protocol, base_url, key, .. }: &ProviderInfo| {
        let key = match key {
            KeySource::None => output.say(NO_KEY).to_owned(),
            KeySource::Keyring => output.say(("key from the keyring", "密钥来自钥匙串")).to_owned(),
            KeySource::Environment { variable, set } => {
                let note = if *set { "" } else { output.say((", which is not set", "（未设置）")) };
                format!("{} ${variable}{note}", output.say(("key from", "密钥来自")))
            }
        };
        [name.clone(), protocol.name().to_owned(), base_url.clone(), key]
    };
    table(&providers.iter().map(cells).collect::<Vec<_>>())
}

fn roles_table(list: &ProviderList, output: &Output) -> String {
    let cells = |role: ModelRole, model: &Option<String>, otherwise| {
        [role.name().to_owned(), model.as_deref().unwrap_or(output.say(otherwise)).to_owned()]
    };
    let choose =
        ("not chosen; use `reins provider role main MODEL`", "未选择；可用 `reins provider role main MODEL` 选择");
    table(&[
        cells(ModelRole::Main, &list.main, choose),
        cells(ModelRole::Small, &list.small, ("the session's own model", "会话自己的模型")),
    ])
}

fn verdict(
    name: &str,
    ProviderTest { failure, models, model, milliseconds }: &ProviderTest,
    output: &Output,
) -> String {
    if let Some(failure) = failure {
        let advice = match failure.class {
            FailureClass::Login => ("Check its key.", "请检查其密钥。"),
            FailureClass::Connection => ("Check its address, the network and any proxy.", "请检查其地址、网络和代理。"),
            FailureClass::Rejected | FailureClass::Unknown => (
                "Check its protocol, the model's name, and its address, which usually ends in /v1.",
                "请检查其协议、模型名称和地址（通常以 /v1 结尾）。",
            ),
            class => crate::language::next_step(class),
        };
        return format!(
            "{name} {}{}\n{}",
            output.say(("does not work: ", "不可用：")),
            failure.message,
            output.say(advice)
        );
    }
    match (model, output.is_chinese()) {
        (Some(model), false) => format!("{name} works: {model} answered in {milliseconds} ms. Models listed: {models}"),
        (Some(model), true) => {
            format!("{name} 可用：{model} 在 {milliseconds} 毫秒内作出回答。列出的模型：{models} 个")
        }
        (None, false) => format!("{name} answers. Models listed: {models}\nTo prove the key, ask one with --model."),
        (None, true) => format!("{name} 有响应。列出的模型：{models} 个\n如需验证密钥，请用 --model 询问其中一个。"),
    }
}

pub fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    all: [T; N],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let find = move |word: String| all.into_iter().find(|one| name(*one) == word).ok_or("no such value");
    PossibleValuesParser::new(all.map(name)).try_map(find)
}

const NO_KEY: Words = ("no key", "无密钥");
const NONE_YET: Words = (
    "There are no providers yet. See `reins provider presets`, and add one with `reins provider add NAME`.",
    "还没有模型服务。可用 `reins provider presets` 查看预设，再用 `reins provider add NAME` 添加。",
);
