//! `reins hooks`.

use std::io::Read;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use reins_kernel::Kernel;
use reins_protocol::*;
use serde_json::json;

use crate::language::Words;
use crate::output::{Output, table};

const MAX_INPUT_BYTES: u64 = 4 << 20;

#[derive(Subcommand)]
pub enum HooksCommand {
    /// List your hooks, and those of a project
    List {
        /// The project
        #[arg(long, value_name = "DIR", default_value = ".")]
        cwd: String,
    },
    /// Add a hook to the settings
    Add(AddArgs),
    /// Take a hook out of the settings
    Remove { name: String },
    /// Run a hook on a sample of its event; exits with 0 only if it passes
    Test {
        name: String,
        /// Where it runs, and the project whose hooks count
        #[arg(long, value_name = "DIR", default_value = ".")]
        cwd: String,
        /// JSON to give it in place of the sample; - reads it from stdin
        #[arg(long, value_name = "FILE")]
        input: Option<PathBuf>,
    },
}

#[derive(Args)]
pub struct AddArgs {
    name: String,
    /// When it runs
    #[arg(long, value_parser = event_parser())]
    event: HookEvent,
    /// A line for the shell, in quotes. It gets the event as JSON on stdin
    command: String,
    /// How long it may take
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_HOOK_SECONDS)]
    timeout: u32,
    /// It only observes: it cannot refuse, even by failing
    #[arg(long)]
    observe: bool,
    /// Only for this harness; may be repeated
    #[arg(long, value_name = "ID")]
    harness: Vec<String>,
    /// Only for the projects in this folder; may be repeated
    #[arg(long, value_name = "DIR")]
    project: Vec<String>,
    /// Only for this kind of call (command, edit, read...) or this tool's name; may be repeated
    #[arg(long, value_name = "NAME")]
    tool: Vec<String>,
    /// Take the place of a hook with this name
    #[arg(long)]
    replace: bool,
}

const NONE_YET: Words = (
    "There are no hooks yet. Add one with `reins hooks add NAME --event EVENT COMMAND`.",
    "还没有钩子。可用 `reins hooks add NAME --event EVENT COMMAND` 添加。",
);

impl HooksCommand {
    pub fn needs_the_user(&self) -> Option<&'static str> {
        (!matches!(self, Self::List { .. })).then_some("change or run hooks")
    }
}

pub async fn execute(kernel: &Kernel, command: HooksCommand, output: &Output) -> Result<ExitCode> {
    match command {
        HooksCommand::List { cwd } => {
            let all = kernel.hook_list(Some(cwd)).await?;
            output.result(&all, || match all.is_empty() {
                true => output.say(NONE_YET).to_owned(),
                false => table(&all.iter().map(|info| cells(info, output)).collect::<Vec<_>>()),
            });
        }
        HooksCommand::Add(args) => {
            let AddArgs { name, event, command, timeout, observe, harness, project, tool, replace } = args;
            let (name, guard) = (name.trim().to_lowercase(), event.can_refuse() && !observe);
            let hook = Hook {
                timeout,
                guard,
                harnesses: harness,
                projects: project,
                tools: tool,
                ..Hook::new(event, command)
            };
            kernel.hook_change(HookChange::Save { name: name.clone(), hook, replace }).await?;
            let saved = kernel.hook_list(None).await?.into_iter().find(|info| info.name == name);
            let (added, next) = (output.say(("Added", "已添加")), output.say(("Try it with:", "可用以下命令测试：")));
            output.result(&saved, || format!("{added} {name}\n{next} reins hooks test {name}"));
        }
        HooksCommand::Remove { name } => {
            kernel.hook_change(HookChange::Remove { name: name.clone() }).await?;
            output.result(&json!({ "name": name }), || format!("{} {name}", output.say(("Removed", "已移除"))));
        }
        HooksCommand::Test { name, cwd, input } => return test(kernel, name, cwd, input, output).await,
    }
    Ok(ExitCode::SUCCESS)
}

async fn test(kernel: &Kernel, name: String, cwd: String, file: Option<PathBuf>, output: &Output) -> Result<ExitCode> {
    let input = file.map(read_input).transpose()?;
    let in_project = !kernel.hook_list(None).await?.iter().any(|info| info.name == name.trim().to_lowercase());
    let trial = kernel.hook_test(HookTest { name, in_project, cwd: Some(cwd), input }).await?;
    output.result(&trial, || {
        let outcome = output.say(match trial.outcome {
            HookOutcome::Passed => ("It passed.", "已通过。"),
            HookOutcome::Refused => ("It refused.", "已拒绝。"),
            HookOutcome::Failed => ("It failed. A guard that fails refuses.", "运行失败。守卫失败即视为拒绝。"),
        });
        let context = trial.context.iter().map(|text| format!("{}{text}", output.say(("Context: ", "上下文："))));
        let given = format!("{}\n{}\n", output.say(("Input:", "输入：")), trial.input);
        [given, outcome.to_owned()]
            .into_iter()
            .chain(trial.reason.clone())
            .chain(context)
            .collect::<Vec<_>>()
            .join("\n")
    });
    Ok(if trial.outcome == HookOutcome::Passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn read_input(path: PathBuf) -> Result<String> {
    let failed = |error| ReinsError::io(format_args!("read {}", path.display()), &error);
    let source: Box<dyn Read> = match path.as_os_str() == "-" {
        true => Box::new(std::io::stdin()),
        false => Box::new(std::fs::File::open(&path).map_err(failed)?),
    };
    let text = std::io::read_to_string(source.take(MAX_INPUT_BYTES + 1)).map_err(failed)?;
    if text.len() as u64 > MAX_INPUT_BYTES {
        return Err(ReinsError::invalid("The input is over 4 MB").hint("Test with a smaller one."));
    }
    Ok(text)
}

fn event_parser() -> impl TypedValueParser<Value = HookEvent> {
    PossibleValuesParser::new(HookEvent::ALL.map(HookEvent::name))
        .try_map(|name| HookEvent::named(&name).ok_or("there is no such event"))
}

fn cells(HookInfo { name, in_project, hook, mistakes }: &HookInfo, output: &Output) -> [String; 5] {
    let role = output.say(match hook {
        Some(Hook { enabled: false, .. }) => ("off", "已关闭"),
        _ if !mistakes.is_empty() => ("mistake", "有错误"),
        Some(Hook { guard: true, .. }) => ("guard", "守卫"),
        _ => ("observer", "观察"),
    });
    let what = match (mistakes.first(), hook) {
        (Some(SettingsProblem { line: Some(line), message }), _) => format!("{line}: {message}"),
        (Some(mistake), _) => mistake.message.clone(),
        (None, Some(Hook { command, harnesses, projects, tools, .. })) => {
            let limits = [harnesses.as_slice(), projects, tools].concat();
            let command = command.replace('\n', " ↵ ");
            if limits.is_empty() { command } else { format!("{command}  ({})", limits.join(", ")) }
        }
        (None, None) => String::new(),
    };
    let file = output.say(if *in_project { ("project", "项目") } else { ("settings", "设置") });
    let event = hook.as_ref().map_or("?", |hook| hook.event.name());
    [name.clone(), event.to_owned(), role.to_owned(), file.to_owned(), what]
}
