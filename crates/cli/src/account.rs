//! `reins account`.

use clap::Subcommand;
use reins_kernel::Kernel;
use reins_protocol::{Account, HarnessId, OWN_ACCOUNT, Result};
use serde::Serialize;

use crate::output::{Output, table};

#[derive(Subcommand)]
pub enum AccountCommand {
    /// Show the accounts that you have added
    List,
    /// Add an account; then sign in with `reins harness login`
    Add {
        harness: String,
        name: String,
        /// A folder that the harness already uses as its home [default: an empty one in Reins's home]
        #[arg(long, value_name = "DIR")]
        folder: Option<String>,
    },
    /// Forget an account; its folder stays
    Remove { harness: String, name: String },
}

#[derive(Serialize)]
struct Row {
    harness: HarnessId,
    #[serde(flatten)]
    account: Account,
}

pub async fn execute(kernel: &Kernel, command: AccountCommand, output: &Output) -> Result<()> {
    match command {
        AccountCommand::List => {
            let mut rows = Vec::new();
            for info in kernel.harness_list().await? {
                let accounts = info.accounts.into_iter().flatten();
                rows.extend(accounts.map(|account| Row { harness: info.id.clone(), account }));
            }
            let cells =
                |Row { harness, account }: &Row| [harness.to_string(), account.name.clone(), account.folder.clone()];
            output.result(&rows, || match rows.is_empty() {
                true => output.say(NONE_YET).to_owned(),
                false => table(&rows.iter().map(cells).collect::<Vec<_>>()),
            });
        }
        AccountCommand::Add { harness, name, folder } => {
            let account = kernel.account_add(harness.as_str().into(), name, folder).await?;
            let text = format!(
                "{} {} ({})\n{}{}",
                output.say(("Added", "已添加")),
                account.name,
                account.folder,
                output.say(("Sign in with: ", "登录方式：")),
                login_command(&harness, Some(&account.name))
            );
            output.result(&Row { harness: HarnessId(harness), account }, || text);
        }
        AccountCommand::Remove { harness, name } => {
            let account = kernel.account_remove(harness.as_str().into(), name).await?;
            let kept = output.say(("Its folder stays, with the login in it: ", "其文件夹及登录信息仍然保留："));
            let text = format!("{} {}\n{kept}{}", output.say(("Removed", "已移除")), account.name, account.folder);
            output.result(&Row { harness: HarnessId(harness), account }, || text);
        }
    }
    Ok(())
}

const NONE_YET: crate::language::Words = (
    "There are no accounts yet. Add one with `reins account add HARNESS NAME`.",
    "还没有账号。可用 `reins account add HARNESS NAME` 添加。",
);

/// The account that a command line names.
pub fn named(name: &str) -> Option<String> {
    Some(name.to_lowercase()).filter(|name| name != OWN_ACCOUNT)
}

pub fn login_command(harness: &str, account: Option<&str>) -> String {
    format!("reins harness login {harness}{}", account.map(|name| format!(" --account {name}")).unwrap_or_default())
}
