//! `reins browser`.

use clap::Subcommand;
use reins_kernel::Kernel;
use reins_protocol::{BrowserStatus, ErrorCode, OpenBrowser, ReinsError, Result, SessionId, SettingValue};

use crate::output::{Output, table};

#[derive(Subcommand)]
pub enum BrowserCommand {
    /// Show whether the tools are on, the browser that they use, and those that are open
    Status,
    /// Close a session's browser, and delete its profile
    Close {
        /// [default: every session's]
        session: Option<String>,
    },
    /// Offer the tools to every harness
    Enable,
    /// Offer them to none, and close every browser
    Disable,
}

impl BrowserCommand {
    pub fn needs_the_user(&self) -> Option<&'static str> {
        match self {
            Self::Status => None,
            Self::Close { .. } => Some("close browsers with this command"),
            Self::Enable | Self::Disable => Some("switch the browser tools"),
        }
    }
}

pub async fn execute(kernel: &Kernel, command: BrowserCommand, output: &Output) -> Result<()> {
    let switch = |on| kernel.settings_set(vec!["browser".into(), "enabled".into()], Some(SettingValue::Switch(on)));
    match command {
        BrowserCommand::Status => {}
        BrowserCommand::Close { session } => {
            let (session, open) = (session.map(SessionId), kernel.browser_status().await?.open);
            if session.as_ref().is_some_and(|session| open.iter().all(|browser| browser.session != *session)) {
                return Err(ReinsError::new(ErrorCode::NotFound, "No session with that id has a browser open")
                    .hint("`reins browser status` lists those that have."));
            }
            kernel.browser_close(session).await?;
        }
        BrowserCommand::Enable => drop(switch(true).await?),
        BrowserCommand::Disable => {
            switch(false).await?;
            kernel.browser_close(None).await?;
        }
    }
    let status = kernel.browser_status().await?;
    output.result(&status, || describe(&status, output));
    Ok(())
}

fn describe(BrowserStatus { enabled, installed, open }: &BrowserStatus, output: &Output) -> String {
    let mut lines = vec![output.say(match enabled {
        true => ("The browser tools are on.", "浏览器工具已开启。"),
        false => (
            "The browser tools are off; `reins browser enable` switches them on.",
            "浏览器工具已关闭；可用 `reins browser enable` 开启。",
        ),
    })];
    let found = installed.as_ref().map(|browser| format!("{}  {}", browser.name, browser.path));
    lines.push(found.as_deref().unwrap_or(output.say((
        "No browser was found. Install Chrome, Edge or Chromium, or check `browser.path` in the settings.",
        "未找到浏览器。请安装 Chrome、Edge 或 Chromium，或检查设置中的 `browser.path`。",
    ))));
    if installed.as_ref().is_some_and(|browser| !browser.sandboxed) {
        lines.push(output.say(("As root, it runs without its sandbox.", "以 root 身份运行时，浏览器的沙箱不可用。")));
    }
    let row =
        |OpenBrowser { session, site, title, .. }: &OpenBrowser| [session.to_string(), site.clone(), title.clone()];
    let rows = table(&open.iter().map(row).collect::<Vec<_>>());
    lines.push(if open.is_empty() {
        output.say(("No browser is open.", "没有打开的浏览器。"))
    } else {
        &rows
    });
    lines.join("\n")
}
