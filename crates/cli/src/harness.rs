//! `reins harness`.

use std::process::Stdio;

use clap::Subcommand;
use reins_kernel::Kernel;
use reins_protocol::{ErrorCode, HarnessId, HarnessInfo, Proof, ReinsError, Result};
use serde_json::json;

use crate::output::{Output, table};

#[derive(Subcommand)]
pub enum HarnessCommand {
    /// Show which harnesses are installed
    List,
    /// Register any ACP agent
    Add {
        id: String,
        /// The program and arguments that start it in ACP mode
        #[arg(last = true, required = true)]
        command: Vec<String>,
    },
    /// Forget an agent that you added
    Remove { id: String },
    /// Run the harness's own command for signing in
    Login {
        id: String,
        /// One of its accounts [default: its own login]
        #[arg(long, value_name = "NAME")]
        account: Option<String>,
    },
}

pub async fn execute(kernel: &Kernel, command: HarnessCommand, output: &Output) -> Result<()> {
    match command {
        HarnessCommand::List => {
            let harnesses = kernel.harness_list_with_versions().await?;
            output.result(&harnesses, || {
                table(&harnesses.iter().map(|harness| row(harness, output)).collect::<Vec<_>>())
            });
        }
        HarnessCommand::Add { id, command } => {
            let harness = kernel.harness_add(HarnessId(id), command).await?;
            output.result(&harness, || table(&[row(&harness, output)]));
        }
        HarnessCommand::Remove { id } => {
            kernel.harness_remove(id.as_str().into()).await?;
            output.result(&json!({ "id": id }), || format!("{} {id}", output.say(("Removed", "已移除"))));
        }
        HarnessCommand::Login { id, account } => {
            login(kernel, HarnessId(id), account.as_deref().and_then(crate::account::named), output).await?;
        }
    }
    Ok(())
}

async fn login(kernel: &Kernel, id: HarnessId, account: Option<String>, output: &Output) -> Result<()> {
    let (command, launch) = kernel.login_launch(&id, account.as_deref()).await?;
    if !output.json {
        output.progress(&format!("$ {command}\n"));
    }
    let stdout = if output.json { std::io::stderr().into() } else { Stdio::inherit() };
    let ran = launch.run_attached(stdout).await;
    let status = ran.map_err(|error| ReinsError::io(format_args!("start `{command}`"), &error))?;
    if !status.success() {
        return Err(ReinsError::new(ErrorCode::Harness, format!("`{command}` failed ({status})"))
            .hint("Its own words, above, say why."));
    }
    if output.json {
        output.json_line(&json!({ "id": id, "account": account }));
    }
    Ok(())
}

fn row(harness: &HarnessInfo, output: &Output) -> [String; 4] {
    let is_own = harness.proof == Some(Proof::BuiltIn);
    let state = match &harness.version {
        _ if is_own && !harness.installed => output.say(("no provider", "没有模型服务")),
        _ if !harness.installed => output.say(("not installed", "未安装")),
        _ if !harness.verified => output.say(("unverified", "未验证")),
        Some(version) => version,
        None => output.say(("installed", "已安装")),
    };
    let whereabouts = harness.path.as_ref().or(harness.install.as_ref()).or(harness.homepage.as_ref());
    let whereabouts = match (is_own, harness.installed) {
        (true, true) => output.say(("built in", "内置")),
        (true, false) => "reins provider add",
        (false, _) => whereabouts.map_or("", String::as_str),
    };
    [harness.id.as_str(), &harness.name, state, whereabouts].map(String::from)
}
