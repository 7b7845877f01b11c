//! `reins service`: schedules, chat bots and memory upkeep without the window.

use std::collections::HashSet;

use clap::Subcommand;
use reins_kernel::{Host, Kernel, ServicePlan};
use reins_process::Environment;
use reins_protocol::{Change, ReinsError, Result, Schedule, SessionState};
use serde_json::json;

use crate::language::Words;
use crate::output::Output;

#[derive(Subcommand)]
pub enum ServiceCommand {
    /// Install it for this user, and start it now and at each login
    Install {
        /// Only show the file and the commands
        #[arg(long)]
        dry_run: bool,
    },
    /// Stop it and remove it; the schedules stay
    Uninstall {
        /// Only show the file and the commands
        #[arg(long)]
        dry_run: bool,
    },
    /// Say whether it is installed, and whether it is running
    Status,
    /// Be the service, until stopped
    Run {
        /// For Task Scheduler, whose tasks have no variables of their own
        #[arg(long, hide = true, value_name = "NAME=VALUE")]
        env: Vec<String>,
    },
}

impl ServiceCommand {
    pub fn needs_the_user(&self) -> Option<&'static str> {
        match self {
            Self::Status | Self::Install { dry_run: true } | Self::Uninstall { dry_run: true } => None,
            Self::Run { .. } => Some("start unattended work"),
            _ => Some("change the service"),
        }
    }
}

pub fn with_variables(environment: Environment, flags: &[String]) -> Environment {
    let variables = flags.iter().filter_map(|flag| reins_kernel::task_variable(flag));
    variables.fold(environment, |environment, (name, value)| environment.with(name, value))
}

pub async fn execute(kernel: &Kernel, command: ServiceCommand, output: &Output) -> Result<()> {
    match command {
        ServiceCommand::Install { dry_run } => {
            let done = ("Installed and started: ", "已安装并启动：");
            report(&kernel.service_install(dry_run).await?, (!dry_run).then_some(done), output);
        }
        ServiceCommand::Uninstall { dry_run } => {
            let done = ("Stopped and removed: ", "已停止并移除：");
            report(&kernel.service_uninstall(dry_run).await?, (!dry_run).then_some(done), output);
        }
        ServiceCommand::Status => {
            let state = kernel.service_state();
            let words = match (state.installed, state.running) {
                (true, true) => ("Installed and running", "已安装，正在运行"),
                (true, false) => ("Installed, but not running", "已安装，但未在运行"),
                (false, true) => ("Running, but not installed", "正在运行，但未安装"),
                (false, false) => ("Not installed", "未安装"),
            };
            let path = if state.installed { state.path.as_str() } else { "" };
            output.result(&state, || format!("{}\n{path}", output.say(words)));
        }
        ServiceCommand::Run { .. } => run(kernel, output).await?,
    }
    Ok(())
}

fn report(plan: &ServicePlan, done: Option<Words>, output: &Output) {
    output.result(plan, || {
        let Some(done) = done else {
            let verb =
                if plan.text.is_some() { ("Would write ", "将写入 ") } else { ("Would remove ", "将删除 ") };
            let commands: String = plan.commands.iter().map(|command| format!("  {}\n", command.join(" "))).collect();
            let text = plan.text.as_ref().map(|text| format!("\n{text}\n")).unwrap_or_default();
            return format!(
                "{}{}\n{text}{}\n{commands}",
                output.say(verb),
                plan.path,
                output.say(("Would run:", "将运行："))
            );
        };
        format!("{}{}", output.say(done), plan.path)
    });
}

async fn run(kernel: &Kernel, output: &Output) -> Result<()> {
    #[cfg(unix)]
    let ending = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate());
    #[cfg(windows)]
    let ending = tokio::signal::windows::ctrl_close();
    let mut ending = ending.map_err(ReinsError::internal)?;
    let notifying = Notifier::new(kernel, output).await?.follow(kernel.changes_watch().await?);
    tokio::spawn(kernel.clone().keep_up());
    kernel.start_background(Host::Service);
    let started = ("The service is running. Ctrl-C stops it.", "服务正在运行，按 Ctrl-C 停止。");
    output.result(&json!({ "pid": std::process::id() }), || output.say(started).to_owned());
    tokio::select! {
        () = notifying => {}
        _ = ending.recv() => {}
        _ = tokio::signal::ctrl_c() => {}
    }
    Ok(())
}

/// Tells the user what a window would, while none is open. It shows titles, and nothing that a model wrote.
struct Notifier<'a> {
    kernel: &'a Kernel,
    output: &'a Output,
    /// The ids of the sessions that wait, and of the schedules that are halted.
    told: HashSet<String>,
}

impl<'a> Notifier<'a> {
    async fn new(kernel: &'a Kernel, output: &'a Output) -> Result<Self> {
        let halted = kernel.schedule_read(None).await?.schedules.into_iter().filter(|one| one.halt.is_some());
        Ok(Self { kernel, output, told: halted.map(|schedule| schedule.id).collect() })
    }

    async fn follow(mut self, mut changes: reins_kernel::Feed<Change>) {
        while let Some(change) = changes.recv().await {
            match change {
                Change::Session { session } if session.parent.is_none() => {
                    let waits = session.state == SessionState::Waiting && self.kernel.runs_here(&session.id).await;
                    let words = ("It is waiting for your answer. Open Reins.", "正在等待你的答复，请打开 Reins。");
                    self.tell(session.id.0, waits, &session.title, words).await;
                }
                Change::Schedules => {
                    let schedules = self.kernel.schedule_read(None).await.map(|all| all.schedules).unwrap_or_default();
                    for Schedule { id, draft, halt, .. } in schedules {
                        let words = ("Switched off after three failures in a row", "连续失败三次，已自动关闭");
                        self.tell(id, halt.is_some(), &draft.name, words).await;
                    }
                }
                _ => {}
            }
        }
    }

    async fn tell(&mut self, id: String, holds: bool, title: &str, words: Words) {
        if !holds {
            self.told.remove(&id);
        } else if self.told.insert(id)
            && !self.kernel.is_present(Host::Window)
            && self.kernel.settings().await.notifications.asks
        {
            self.kernel.service_notify(title, self.output.say(words)).await;
        }
    }
}
