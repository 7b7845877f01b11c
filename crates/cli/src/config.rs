//! `reins config` and `reins diagnostics`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Subcommand;
use reins_kernel::Kernel;
use reins_protocol::{Result, SettingsProblem};
use serde_json::json;

use crate::output::Output;
use crate::provider::providers_table;

#[derive(Subcommand)]
pub enum ConfigCommand {
    /// Report mistakes with their lines, and where each provider's key comes from; exits with 1 on a mistake
    Check {
        /// The file to check [default: the one in force]
        file: Option<PathBuf>,
    },
    /// Show where the settings file is
    Path,
}

pub async fn execute(kernel: &Kernel, command: ConfigCommand, output: &Output) -> Result<ExitCode> {
    match command {
        ConfigCommand::Path => {
            let path = kernel.settings_get().await?.path;
            output.result(&json!({ "path": path }), || path.clone());
            Ok(ExitCode::SUCCESS)
        }
        ConfigCommand::Check { file } => {
            let state = match file {
                Some(file) => kernel.settings_check_file(&file).await?,
                None => kernel.settings_check().await?,
            };
            let (path, ok) = (&state.path, state.mistakes.is_empty());
            let providers = if ok { kernel.provider_list_of(&state.settings).await.providers } else { Vec::new() };
            let keys: BTreeMap<_, _> = providers.iter().map(|provider| (&provider.name, &provider.key)).collect();
            let report = json!({
                "ok": ok,
                "path": path,
                "mistakes": state.mistakes,
                "warnings": state.warnings,
                "keys": keys,
                "settings": ok.then_some(&state.settings),
            });
            output.result(&report, || {
                let mistakes = lines(path, output.say(("mistake", "错误")), &state.mistakes);
                let warnings = lines(path, output.say(("warning", "警告")), &state.warnings);
                let verdict =
                    if ok { format!("{path}: {}", output.say(("no mistakes", "没有错误"))) } else { String::new() };
                format!("{}{mistakes}{warnings}{verdict}", providers_table(&providers, output))
            });
            Ok(if ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
        }
    }
}

pub async fn diagnostics(kernel: &Kernel, file: Option<String>, output: &Output) -> Result<()> {
    match file {
        Some(path) => {
            kernel.diagnostics_save(path.clone()).await?;
            output.result(&json!({ "path": path }), || format!("{} {path}", output.say(("Saved", "已保存"))));
        }
        None => {
            let bundle = kernel.diagnostics_bundle().await?;
            output.result(&json!({ "bundle": bundle }), || bundle.clone());
        }
    }
    Ok(())
}

/// Takes the language from the settings, and says so if they are only the last good ones.
pub async fn adopt(kernel: &Kernel, quietly: bool, output: &mut Output) -> Result<()> {
    let state = kernel.settings_get().await?;
    output.choose_language(state.settings.language);
    // With `--json`, stderr is kept for the one line of an error.
    if !(quietly || output.json || state.mistakes.is_empty()) {
        let mistakes = lines(&state.path, output.say(("mistake", "错误")), &state.mistakes);
        let outcome = output.say(("The last good settings stay in force.", "将继续使用上一次正确的设置。"));
        output.progress(&format!("{mistakes}{outcome}\n"));
    }
    Ok(())
}

/// As compilers print them, so that a terminal can link to the line.
pub fn lines(path: &str, kind: &str, problems: &[SettingsProblem]) -> String {
    let line = |SettingsProblem { line, message }: &SettingsProblem| {
        format!("{path}{}: {kind}: {message}\n", line.map(|line| format!(":{line}")).unwrap_or_default())
    };
    problems.iter().map(line).collect()
}
