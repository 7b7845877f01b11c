//! `reins rules`. Its commands that install are in `install`.

use std::path::Path;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use reins_kernel::Kernel;
use reins_library::rules;
use reins_protocol::{
    ReinsError, Result, RuleBook, RuleDocument, RuleOutcome, RuleQuery, RuleRoute, RuleSource, RuleVerdict, ScanLimit,
    SettingValue, TaskMode,
};
use serde_json::json;

use crate::language::Words;
use crate::output::{Output, table};

#[derive(Subcommand)]
pub enum RulesCommand {
    /// List the rules and documents: the built-in ones, yours and the project's
    List(Project),
    /// Print a document or, with no name, the rules that a new thread is given
    Show {
        name: Option<String>,
        #[command(flatten)]
        project: Project,
    },
    /// Find the documents to read for a task, in English or Chinese, or for a mode
    Route(Task),
    /// Say why each document is or is not chosen for a task
    Explain(Task),
    /// Find the lines that hold every word
    Search {
        #[arg(required = true)]
        words: Vec<String>,
        #[command(flatten)]
        project: Project,
    },
    /// Print where your own rules go
    Path,
    /// Switch the built-in rules and documents on or off
    Defaults {
        #[arg(value_parser = ["on", "off"])]
        state: String,
    },
    #[command(flatten)]
    Install(crate::install::RulesInstall),
}

#[derive(Args)]
pub struct Project {
    /// The project whose .reins/rules count too
    #[arg(long, value_name = "DIR", default_value = ".")]
    cwd: String,
}

#[derive(Args)]
pub struct Task {
    /// What is to be done
    #[arg(required_unless_present = "mode")]
    task: Vec<String>,
    /// The kind of task [default: what its words suggest]
    #[arg(long, ignore_case = true, value_parser = mode_parser())]
    mode: Option<TaskMode>,
    #[command(flatten)]
    project: Project,
}

fn mode_parser() -> impl TypedValueParser<Value = TaskMode> {
    PossibleValuesParser::new(TaskMode::ALL.map(TaskMode::name))
        .map(|name: String| TaskMode::named(&name).unwrap_or(TaskMode::Mixed))
}

impl RulesCommand {
    pub fn needs_the_user(&self) -> Option<&'static str> {
        match self {
            Self::Defaults { .. } => Some("switch the default rules"),
            Self::Install(command) => command.needs_the_user(),
            _ => None,
        }
    }
}

pub async fn execute(kernel: &Kernel, command: RulesCommand, output: &Output) -> Result<ExitCode> {
    let is_explained = matches!(command, RulesCommand::Explain(_));
    match command {
        RulesCommand::Install(command) => return crate::install::rules(kernel, command, output).await,
        RulesCommand::List(project) => {
            let book = book(kernel, project).await?;
            output.result(&book, || list(&book, output));
            warn(&book.limits, output);
        }
        RulesCommand::Show { name: Some(name), project } => {
            let book = book(kernel, project).await?;
            let document = rules::find(&book, &name)?;
            output.result(document, || rules::marked(document.source, &document.body));
        }
        RulesCommand::Show { name: None, project } => {
            let book = book(kernel, project).await?;
            rules::find(&book, &book.personal.name)?;
            let text = rules::for_thread(&book, false);
            let none = output.say(("There are no rules.", "没有任何规则。"));
            output
                .result(&json!({ "text": text, "limits": book.limits }), || text.as_deref().unwrap_or(none).to_owned());
            warn(&book.limits, output);
        }
        RulesCommand::Route(Task { task, mode, project }) | RulesCommand::Explain(Task { task, mode, project }) => {
            let mut route = rules::route(&book(kernel, project).await?, &RuleQuery { task: task.join(" "), mode });
            if !is_explained && !output.json {
                for RuleVerdict { name, problem, .. } in &route.documents {
                    problem.iter().for_each(|problem| output.progress(&format!("{name}: {problem}\n")));
                }
            }
            route.documents.retain(|verdict| is_explained || verdict.outcome == RuleOutcome::Chosen);
            output.result(&route, || if is_explained { explained(&route, output) } else { chosen(&route, output) });
            warn(&route.limits, output);
        }
        RulesCommand::Search { words, project } => {
            let found = rules::search(&book(kernel, project).await?, &words.join(" "));
            let lines: String =
                found.hits.iter().map(|hit| format!("{}:{}: {}\n", hit.name, hit.line, hit.text)).collect();
            output.result(&found, || or_else(lines, ("No line has these words.", "没有包含这些词的行。"), output));
            warn(&found.limits, output);
        }
        RulesCommand::Path => {
            let path = kernel.rules_read(None, None).await?.book.personal.path.unwrap_or_default();
            // So that an editor can save it.
            if let Some(folder) = Path::new(&path).parent() {
                std::fs::create_dir_all(folder).map_err(|error| ReinsError::io("make the folder of rules", &error))?;
            }
            output.result(&json!({ "path": path }), || path.clone());
        }
        RulesCommand::Defaults { state } => {
            let on = state == "on";
            kernel.settings_set(vec!["default_rules".into()], Some(SettingValue::Switch(on))).await?;
            let said = output.say(match on {
                true => ("New threads get the default rules.", "新线程将获得默认规则。"),
                false => ("New threads do not get the default rules.", "新线程将不再获得默认规则。"),
            });
            let next = (
                "If the rules are installed, run `reins rules install` again.",
                "如已安装规则，请重新运行 `reins rules install`。",
            );
            output.result(&json!({ "defaults_on": on }), || format!("{said}\n{}", output.say(next)));
        }
    }
    Ok(ExitCode::SUCCESS)
}

async fn book(kernel: &Kernel, project: Project) -> Result<RuleBook> {
    Ok(kernel.rules_read(Some(project.cwd), None).await?.book)
}

/// The JSON has them itself.
pub fn warn(limits: &[ScanLimit], output: &Output) {
    for limit in limits.iter().filter(|_| !output.json) {
        output.progress(&format!("{}: {}\n", output.say(("limit", "已达上限")), limit.describe()));
    }
}

pub fn or_else(text: String, empty: Words, output: &Output) -> String {
    if text.is_empty() { output.say(empty).to_owned() } else { text }
}

fn source(source: RuleSource, output: &Output) -> String {
    let words = match source {
        RuleSource::BuiltIn => ("built in", "内置"),
        RuleSource::User => ("yours", "你的"),
        RuleSource::Project => ("the project's", "项目的"),
    };
    output.say(words).to_owned()
}

fn list(book: &RuleBook, output: &Output) -> String {
    let row = |document: &RuleDocument, when: &str| {
        let mut state = match &document.problem {
            Some(problem) => format!("{}: {problem}", output.say(("not used", "未使用"))),
            None if document.body.is_empty() => output.say(("empty", "为空")).to_owned(),
            None => when.to_owned(),
        };
        if !document.ignored.is_empty() {
            state += &format!(" ({}: {})", output.say(("ignored", "已忽略")), document.ignored.join(", "));
        }
        [document.name.clone(), source(document.source, output), state]
    };
    let always = output.say(("always", "始终生效"));
    let mut rows = vec![row(&book.defaults, if book.defaults_on { always } else { output.say(("off", "已关闭")) })];
    rows.extend([&book.personal].into_iter().chain(&book.project).map(|document| row(document, always)));
    rows.extend(book.documents.iter().map(|document| row(document, &document.when)));
    table(&rows)
}

fn chosen(route: &RuleRoute, output: &Output) -> String {
    let row = |verdict: &RuleVerdict| [verdict.name.clone(), source(verdict.source, output), verdict.when.clone()];
    let rows: Vec<_> = route.documents.iter().map(row).collect();
    let none = (
        "No document suits this task. `reins rules explain` says why.",
        "没有适合此任务的文档。`reins rules explain` 会说明原因。",
    );
    or_else(table(&rows), none, output)
}

fn explained(route: &RuleRoute, output: &Output) -> String {
    let row = |verdict: &RuleVerdict| {
        let modes: Vec<_> = verdict.modes.iter().map(|mode| mode.name()).collect();
        let reasons = [(("keywords", "关键词"), verdict.keywords.join(", ")), (("mode", "模式"), modes.join(", "))];
        let reasons = reasons.into_iter().filter(|(_, found)| !found.is_empty());
        let reasons: Vec<_> = reasons.map(|(label, found)| format!("{}: {found}", output.say(label))).collect();
        let left_out = ("left out", "未选中");
        let (outcome, why) = match verdict.outcome {
            RuleOutcome::Chosen => (("chosen", "已选中"), reasons.join("; ")),
            RuleOutcome::Outranked => {
                (left_out, format!("{}; {}", output.say(("others match better", "其他文档更匹配")), reasons.join("; ")))
            }
            RuleOutcome::NoMatch => {
                (left_out, output.say(("none of its keywords or modes matches", "关键词和模式均不匹配")).to_owned())
            }
            RuleOutcome::Off => (left_out, output.say(("it is empty", "内容为空")).to_owned()),
            RuleOutcome::Unreadable => (left_out, verdict.problem.clone().unwrap_or_default()),
        };
        [verdict.name.clone(), source(verdict.source, output), output.say(outcome).to_owned(), why]
    };
    let mode = route.mode.map_or(output.say(("none", "无")), TaskMode::name);
    let words = match route.mode_words.is_empty() {
        true => String::new(),
        false => format!(" ({} {})", output.say(("from", "依据")), route.mode_words.join(", ")),
    };
    let rows: Vec<_> = route.documents.iter().map(row).collect();
    format!("{}: {mode}{words}\n\n{}", output.say(("Mode", "模式")), table(&rows))
}
