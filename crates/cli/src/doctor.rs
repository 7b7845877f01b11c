//! `reins doctor`: starts each harness, and says how to fix what is wrong.

use std::process::ExitCode;

use futures::StreamExt;
use reins_kernel::Kernel;
use reins_protocol::*;
use serde::Serialize;
use serde_json::json;

use crate::account::login_command;
use crate::language::{self, Words};
use crate::output::Output;

/// The kernel starts fewer at once; this only keeps it busy while a slow one holds up the printing.
const AHEAD: usize = 4;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Ok,
    SignedOut,
    Failed,
    NotInstalled,
}

/// One login of one harness.
#[derive(Serialize)]
struct Finding {
    harness: HarnessId,
    name: String,
    account: Option<String>,
    version: Option<String>,
    path: Option<String>,
    proof: Option<Proof>,
    hazard: Option<Hazard>,
    status: Status,
    login: LoginState,
    failure: Option<Failure>,
    fix: Option<String>,
}

pub async fn doctor(kernel: &Kernel, ids: Vec<String>, output: &Output) -> Result<ExitCode> {
    let by_name = !ids.is_empty();
    let mut harnesses = if by_name { Vec::new() } else { kernel.harness_list().await? };
    for id in ids {
        harnesses.push(kernel.harness_info(&HarnessId(id)).await?);
    }
    let logins = harnesses.iter().flat_map(|info| {
        let named = info.accounts.iter().flatten().filter(|_| info.installed);
        [None].into_iter().chain(named.map(|account| Some(account.name.clone()))).map(move |account| (info, account))
    });
    let settings = kernel.settings_check().await?;
    // Nobody needs all of the catalog, but one that the user has set up or named should be there.
    let is_wanted = |id: &HarnessId| {
        let chosen = settings.settings.harness.get(id);
        by_name || chosen.is_some_and(|chosen| chosen.path.is_some() || chosen.command.is_some())
    };

    let examined = logins.map(|(info, account)| examine(kernel, info, account, output));
    let mut examined = futures::stream::iter(examined).buffered(AHEAD);
    let (mut findings, mut absent, mut ok) = (Vec::new(), Vec::new(), settings.mistakes.is_empty());
    while let Some(finding) = examined.next().await {
        if finding.status == Status::NotInstalled && !is_wanted(&finding.harness) {
            absent.push(finding.harness.to_string());
        } else {
            ok &= matches!(finding.status, Status::Ok);
            if !output.json {
                output.print(&describe(&finding, output));
            }
        }
        findings.push(finding);
    }
    ok &= absent.len() < findings.len();

    let SettingsState { mistakes, warnings, .. } = &settings;
    if output.json {
        output.json_line(&json!({ "ok": ok, "harnesses": findings, "mistakes": mistakes, "warnings": warnings }));
    } else {
        output.print(&crate::config::lines(&settings.path, output.say(("warning", "警告")), warnings));
        if !absent.is_empty() {
            let how = output.say(("`reins doctor ID` says how to install one.", "`reins doctor ID` 会给出安装方法。"));
            output.print(&format!("\n{}{}\n{how}\n", output.say(("Not installed: ", "未安装：")), absent.join(", ")));
        }
    }
    Ok(if ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

async fn examine(kernel: &Kernel, info: &HarnessInfo, account: Option<String>, output: &Output) -> Finding {
    let (id, hazard) = (&info.id, info.capabilities.hazard);
    let version = match &info.version {
        None if info.installed => kernel.harness_version(id.clone()).await.ok().flatten(),
        known => known.clone(),
    };
    let (status, login, failure) = if !info.installed {
        (Status::NotInstalled, LoginState::Unknown, None)
    } else {
        match kernel.harness_check(id.clone(), account.clone()).await {
            Ok(HarnessCheck { login: login @ LoginState::SignedOut, failure, .. }) => {
                (Status::SignedOut, login, failure)
            }
            Ok(HarnessCheck { login, failure: None, .. }) => (Status::Ok, login, None),
            Ok(HarnessCheck { login, failure, .. }) => (Status::Failed, login, failure),
            Err(error) => {
                (Status::Failed, LoginState::Unknown, Some(Failure::new(FailureClass::Unknown, error.to_string())))
            }
        }
    };
    let (harness, name, path, proof) = (id.clone(), info.name.clone(), info.path.clone(), info.proof.clone());
    let mut finding =
        Finding { harness, name, account, version, path, proof, hazard, status, login, failure, fix: None };
    finding.fix = fix(&finding, info, &kernel.settings().await, output);
    finding
}

fn fix(finding: &Finding, info: &HarnessInfo, settings: &Settings, output: &Output) -> Option<String> {
    let id = &info.id;
    let say = |words: Words, rest: &str| format!("{}{rest}", output.say(words));
    let chosen = settings.harness.get(id).cloned().unwrap_or_default();
    let correct = |keys: &str| say(("Check this in settings.toml: ", "请检查 settings.toml 中的："), keys);
    let download = info.homepage.as_deref().map(|page| say(("Get it from ", "下载地址："), page));
    let class = finding.failure.as_ref().map(|failure| failure.class);
    match finding.status {
        Status::Ok => None,
        Status::NotInstalled if info.proof == Some(Proof::BuiltIn) => {
            Some(say(("Add a provider: ", "请添加模型服务："), "reins provider add"))
        }
        _ if info.proof == Some(Proof::BuiltIn) => Some(say(
            ("See its providers and where their keys come from: ", "请查看模型服务及其密钥来源："),
            "reins config check",
        )),
        Status::SignedOut if info.verified => {
            Some(say(("Sign in: ", "请登录："), &login_command(id.as_str(), finding.account.as_deref())))
        }
        Status::SignedOut => Some(say(("Sign in with the agent's own command.", "请用该智能体自己的命令登录。"), "")),
        _ if !info.verified => Some(correct(&format!("harness.{id}.command"))),
        Status::NotInstalled if chosen.path.is_some() => Some(correct(&format!("harness.{id}.path"))),
        Status::NotInstalled => {
            info.install.as_deref().map(|line| say(("Install it: ", "请安装："), line)).or(download)
        }
        Status::Failed => match class {
            Some(class @ (FailureClass::Connection | FailureClass::Quota | FailureClass::Service)) => {
                Some(say(language::next_step(class), ""))
            }
            _ if !(chosen.args.is_empty() && chosen.env.is_empty()) => {
                Some(correct(&format!("harness.{id}.args, harness.{id}.env")))
            }
            _ => {
                let words = ("See that it starts in a terminal, or update it: ", "请确认它能在终端中启动，或更新它：");
                info.update.as_ref().or(info.install.as_ref()).map(|line| say(words, line)).or(download)
            }
        },
    }
}

fn describe(finding: &Finding, output: &Output) -> String {
    let is_own = finding.proof == Some(Proof::BuiltIn);
    let (mark, verdict) = match (finding.status, finding.login) {
        (Status::Ok, _) if is_own => ('✓', ("has a provider and a model", "已有模型服务和模型")),
        (Status::SignedOut, _) if is_own => ('✗', ("has no key", "没有密钥")),
        (Status::Failed, _) if is_own => ('✗', ("has no model that it can use", "没有可用的模型")),
        (Status::NotInstalled, _) if is_own => ('✗', ("has no provider", "没有模型服务")),
        (Status::Ok, LoginState::SignedIn) => ('✓', ("answers, and is signed in", "握手成功，已登录")),
        (Status::Ok, LoginState::NotNeeded) => ('✓', ("answers, and needs no login", "握手成功，无需登录")),
        (Status::Ok, _) => {
            ('✓', ("answers; only a turn shows if it is signed in", "握手成功，是否登录要运行一轮才知道"))
        }
        (Status::SignedOut, _) => ('✗', ("is signed out", "未登录")),
        (Status::Failed, _) => ('✗', ("failed the handshake", "握手失败")),
        (Status::NotInstalled, _) => ('✗', ("was not found", "未找到")),
    };
    let account = finding.account.as_ref().map(|name| format!("({name})"));
    let title: Vec<_> = [Some(finding.name.clone()), finding.version.clone(), account].into_iter().flatten().collect();
    let said = finding.failure.iter().flat_map(|failure| {
        failure.message.lines().chain(failure.stderr.as_deref().and_then(|stderr| stderr.lines().next_back()))
    });
    let hazard = finding.hazard.map(|hazard| language::hazard(hazard, output));
    let notes = said.map(str::to_owned).chain(hazard).chain(proof_note(finding, output)).chain(finding.fix.clone());
    let notes: String = notes.map(|note| format!("    {note}\n")).collect();
    format!("{mark} {} {}\n{notes}", title.join(" "), output.say(verdict))
}

/// Nothing for the very version that the scenario suite runs.
fn proof_note(finding: &Finding, output: &Output) -> Option<String> {
    let (words, version) =
        match finding.proof.as_ref().filter(|_| finding.path.is_some() && finding.account.is_none())? {
            Proof::Real { version } if finding.version.as_ref() == Some(version) => return None,
            Proof::Real { version } => (("Reins is tested with ", "Reins 测试过的版本："), version.as_str()),
            Proof::Handshake { version } => {
                (("Only its handshake is tested for real, with ", "仅握手经过实测，版本："), version.as_str())
            }
            Proof::BuiltIn => return None,
            Proof::Documents => {
                (("Reins has not been run with the real program", "Reins 尚未与真实程序一起运行过"), "")
            }
        };
    Some(format!("{}{version}", output.say(words)))
}
