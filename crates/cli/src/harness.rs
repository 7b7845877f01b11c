//! `reins harness`.

use reins_kernel::Kernel;
use reins_protocol::{HarnessId, HarnessInfo, Result};
use serde_json::json;

use crate::args::HarnessCommand;
use crate::output::{Output, table};

pub async fn execute(kernel: &Kernel, command: HarnessCommand, output: &Output) -> Result<()> {
    match command {
        HarnessCommand::List => {
            let harnesses = kernel.harness_list().await?;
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
    }
    Ok(())
}

fn row(harness: &HarnessInfo, output: &Output) -> [String; 4] {
    let state = match &harness.version {
        _ if !harness.installed => output.say(("not installed", "未安装")),
        _ if !harness.verified => output.say(("unverified", "未验证")),
        Some(version) => version,
        None => output.say(("installed", "已安装")),
    };
    let whereabouts = harness.path.as_ref().or(harness.install.as_ref());
    [harness.id.to_string(), harness.name.clone(), state.to_owned(), whereabouts.cloned().unwrap_or_default()]
}
