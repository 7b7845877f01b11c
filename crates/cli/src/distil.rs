//! `reins memory compact`, and `reins hook`, which Claude Code and Codex run outside Reins.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use reins_kernel::Kernel;
use reins_process::Environment;
use reins_protocol::{Distilled, HarnessId, Result};

use crate::output::Output;

#[derive(Args)]
pub struct Compact {
    /// The project [default: the current folder]
    #[arg(long, value_name = "DIR")]
    cwd: Option<String>,
    /// Every project
    #[arg(long, conflicts_with = "cwd")]
    all: bool,
}

pub async fn compact(kernel: &Kernel, Compact { cwd, all }: Compact, output: &Output) -> Result<()> {
    let round = kernel.memory_compact((!all).then(|| cwd.unwrap_or_else(|| ".".to_owned()))).await?;
    let Distilled { turns, proposed, saved, more, model_problem } = &round;
    output.result(&round, || {
        let mut lines = vec![match output.is_chinese() {
            true => format!("读取了 {turns} 轮：{proposed} 条提议，{saved} 条已保存。"),
            false => format!("Turns read: {turns}. Proposed: {proposed}. Saved: {saved}."),
        }];
        let notes = [
            (*proposed > 0, ("`reins memory inbox` shows the proposals.", "用 `reins memory inbox` 查看提议。")),
            (*more, ("There is more to read. Run this again to go on.", "还有未读取的内容，再次运行即可继续。")),
        ];
        lines.extend(notes.into_iter().filter(|(holds, _)| *holds).map(|(_, words)| output.say(words).to_owned()));
        let label = output.say(("The small model gave nothing: ", "小模型没有给出结果："));
        lines.extend(model_problem.iter().map(|problem| format!("{label}{problem}")));
        lines.join("\n")
    });
    Ok(())
}

/// `reins hook HARNESS [--home DIR]`. It does not go through clap, whose status for wrong usage, 2, would make the
/// harness block the user's prompt. Returns whether that was the command.
pub fn hook_if_asked(environment: &Environment) -> bool {
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next().is_none_or(|command| command != "hook") {
        return false;
    }
    std::panic::set_hook(Box::new(|_| {}));
    let harness = HarnessId(arguments.next().unwrap_or_default().to_string_lossy().into_owned());
    let home = arguments.skip_while(|argument| argument != "--home").nth(1).map(PathBuf::from);
    if let Some(answer) = reins_kernel::answer_hook(harness, home, io::stdin(), environment.clone()) {
        let _ = writeln!(io::stdout(), "{answer}");
    }
    true
}
