//! The slash commands that Reins carries out itself. A new one is a row of [`COMMANDS`], from which come `/help`
//! and completion too.

use std::path::PathBuf;

use futures::future::LocalBoxFuture;
use reins_protocol::{ErrorCode, ReinsError, Result};
use serde_json::json;

use super::{Chat, plugins, sessions, settings, undo};
use crate::language::Words;
use crate::output::table;
use crate::page::{cut, one_line};

const DESCRIPTION_COLUMNS: usize = 70;

pub struct Command {
    pub name: &'static str,
    /// What may follow the name.
    takes: &'static str,
    pub about: Words,
    run: for<'a> fn(&'a mut Chat, &'a str) -> LocalBoxFuture<'a, Result<()>>,
}

macro_rules! commands {
    ($($name:literal $takes:literal => $run:path, $about:expr;)*) => {
        &[$(Command { name: $name, takes: $takes, about: $about, run: |chat, words| Box::pin($run(chat, words)) }),*]
    };
}

pub const COMMANDS: &[Command] = commands! {
    "new" "[HARNESS]" => sessions::new, ("Start a new session in this project", "在此项目中新建会话");
    "sessions" "" => sessions::list, ("List this project's latest sessions", "列出此项目最近的会话");
    "resume" "[NUMBER|ID]" => sessions::resume, ("Go on with a session, or with the latest", "继续某个会话，默认是最近的一个");
    "switch" "HARNESS [--mode MODE] [PROMPT]" => super::switch::switch, ("Hand the task to another harness", "把任务交给另一个智能体");
    "with" "HARNESS,HARNESS|none" => super::teams::with, ("Name the harnesses that this one may delegate to", "指定当前智能体可以委派的智能体");
    "delegate" "HARNESS [FLAGS] PROMPT" => super::teams::delegate, ("Give one task to another harness", "把一项任务委派给另一个智能体");
    "team" "[COMMAND]" => super::teams::team, ("Show or steer this session's team", "查看或指挥此会话的团队");
    "model" "[NAME]" => settings::model, ("Show or choose the model", "查看或选择模型");
    "effort" "[LEVEL]" => settings::effort, ("Show or choose the reasoning effort", "查看或选择思考强度");
    "access" "[LEVEL]" => settings::access, ("Show or choose what may be done without asking", "查看或选择无需询问即可执行的操作");
    "plan" "" => settings::plan, ("Switch plan mode on or off", "开启或关闭计划模式");
    "worktree" "[on|off|restore|follow]" => super::worktree::worktree, ("Isolate new sessions, or mend this one's worktree", "隔离新会话，或修复此会话的工作树");
    "image" "FILE" => image, ("Attach an image to the next prompt", "为下一条提示词附加图片");
    "reference" "ID|WORDS|none" => super::references::reference, ("Let the next prompt refer to another session", "让下一条提示词引用另一个会话");
    "ask" "[QUESTION]" => super::references::ask, ("Print the session as a question for a chat site", "将会话整理为可发给聊天网站的提问");
    "undo" "[N] [--dry-run]" => undo::undo, ("Take back the latest turns: files and conversation", "撤销最近几轮：文件和对话");
    "redo" "[--dry-run]" => undo::redo, ("Take back the latest undo", "重做最近一次撤销的内容");
    "fork" "[TURN] [FLAGS]" => super::fork::fork, ("Go on in a fork of the session", "分叉此会话并在其中继续");
    "rename" "TITLE" => sessions::rename, ("Give the session a title", "重命名会话");
    "gate" "[MODE] [--check CMD]" => super::gates::gate, ("Show the gate, or make it off, advisory or required", "查看门禁，或设为 off、advisory、required");
    "verify" "" => super::gates::verify, ("Run the gate's checks", "运行门禁的检查");
    "commit" "[MESSAGE]" => super::git::commit, ("Commit all the changes", "提交所有改动");
    "merge" "[--squash] [--resolve]" => super::git::merge, ("Merge the worktree into its base", "将工作树合并到基础分支");
    "push" "" => super::git::push, ("Push the branch", "推送分支");
    "pr" "[TITLE]" => super::git::pull_request, ("Push, and open a pull request", "推送并创建拉取请求");
    "trajectory" "[FLAGS]" => sessions::trajectory, ("Show where the time and tokens went", "查看时间和 token 的去向");
    "export" "[FILE]" => sessions::export, ("Save the session as FILE.md or FILE.zip", "将会话保存为 FILE.md 或 FILE.zip");
    "help" "" => help, ("List the commands and keys", "列出命令和按键");
    "quit" "" => quit, ("Leave", "退出");
};

const KEYS: [(&str, Words); 6] = [
    ("Alt-Enter, \\ Enter", ("A new line", "换行")),
    ("↑ ↓, Ctrl-R", ("Earlier prompts", "之前的提示词")),
    ("Tab", ("Complete a command", "补全命令")),
    ("Space /", ("Send a line that starts with a slash as it is", "原样发送以斜杠开头的内容")),
    ("Ctrl-C", ("Stop the turn, or clear the line", "停止本轮，或清空当前行")),
    ("Ctrl-D", ("Leave", "退出")),
];

/// A command's name, and the words after it. A path such as `/etc/hosts` is no command.
pub fn parse(line: &str) -> Option<(&str, &str)> {
    let rest = line.strip_prefix('/')?;
    let (name, words) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
    (!name.contains('/')).then_some((name, words.trim()))
}

pub async fn run(chat: &mut Chat, name: &str, words: &str) -> Result<()> {
    if let Some(command) = COMMANDS.iter().find(|command| command.name.eq_ignore_ascii_case(name)) {
        if command.takes.is_empty() != words.is_empty() && !command.takes.starts_with('[') {
            let usage = format!("/{} {}", command.name, command.takes);
            return Err(ReinsError::new(ErrorCode::Usage, format!("The command is written `{}`", usage.trim_end())));
        }
        return (command.run)(chat, words).await;
    }
    if plugins::commands(&chat.kernel).await.iter().any(|command| command.name.eq_ignore_ascii_case(name)) {
        return plugins::run(chat, name, words).await;
    }
    // A harness that cannot say what it knows is left to judge for itself.
    if chat.options().await.is_ok_and(|options| options.commands.iter().all(|command| command.name != name)) {
        return Err(ReinsError::new(ErrorCode::Usage, format!("There is no command /{name}"))
            .hint("/help lists them. To send the line as it is, put a space before it."));
    }
    chat.send(format!("/{name} {words}").trim_end()).await
}

async fn help(chat: &mut Chat, _: &str) -> Result<()> {
    let output = chat.output;
    let row = |name: &str, takes: &str, about: &str| {
        [one_line(&format!("/{name} {takes}")), cut(&one_line(about), DESCRIPTION_COLUMNS)]
    };
    let mut rows: Vec<_> = COMMANDS.iter().map(|own| row(own.name, own.takes, output.say(own.about))).collect();
    let mut theirs = plugins::commands(&chat.kernel).await;
    theirs.extend(chat.options().await.map(|options| options.commands).unwrap_or_default());
    theirs.retain(|command| COMMANDS.iter().all(|own| own.name != command.name));
    rows.extend(theirs.iter().map(|command| row(&command.name, "", &command.description)));
    let commands: Vec<_> =
        rows.iter().map(|[usage, about]| json!({ "usage": usage.trim_end(), "description": about })).collect();
    output.result(&json!({ "type": "help", "commands": commands }), || {
        rows.push(Default::default());
        rows.extend(KEYS.map(|(keys, about)| [keys.to_owned(), output.say(about).to_owned()]));
        table(&rows)
    });
    Ok(())
}

async fn image(chat: &mut Chat, path: &str) -> Result<()> {
    let image = chat.kernel.image_add_file(&path_of(path)).await?;
    let images = [chat.images.as_slice(), std::slice::from_ref(&image)].concat();
    // Once attached, an image that the harness cannot take would block every prompt.
    chat.kernel
        .check_prompt(&chat.config, &reins_protocol::Prompt { images: images.clone(), ..Default::default() })
        .await?;
    chat.images = images;
    chat.view.screen.note(&format!("{} {}", chat.output.say(("Attached", "已附加")), image.name));
    Ok(())
}

async fn quit(chat: &mut Chat, _: &str) -> Result<()> {
    chat.leaving = true;
    Ok(())
}

/// Terminals quote a file that is dropped on them.
pub fn path_of(typed: &str) -> PathBuf {
    let quoted = ['"', '\''].into_iter().find_map(|quote| typed.strip_prefix(quote)?.strip_suffix(quote));
    let path = PathBuf::from(quoted.map_or_else(|| typed.replace("\\ ", " "), str::to_owned));
    let in_home = path.strip_prefix("~").ok().zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
    in_home.unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_read_as_a_shell_would() {
        let wanted = std::env::home_dir().unwrap().join("my shot.png");
        for typed in ["~/my shot.png", r"~/my\ shot.png", "'~/my shot.png'"] {
            assert_eq!(path_of(typed), wanted);
        }
        assert_eq!(path_of("~draft.md"), PathBuf::from("~draft.md"));
    }

    #[test]
    fn only_a_slash_and_a_name_at_the_start_make_a_command() {
        assert_eq!(parse("/rename  我的 title "), Some(("rename", "我的 title")));
        assert_eq!(parse("/compact\nkeep the tests"), Some(("compact", "keep the tests")));
        for prompt in ["/etc/hosts is empty", " /help", "help"] {
            assert_eq!(parse(prompt), None);
        }
    }
}
