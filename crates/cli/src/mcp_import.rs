//! `reins mcp import`.

use std::fs::File;
use std::io::{self, Read};

use clap::Args;
use reins_kernel::{Kernel, MAX_PASTED, pasted_text};
use reins_protocol::{ErrorCode, HarnessId, McpCandidate, McpImport, McpPreview, McpState, ReinsError, Result};

use crate::language::Words;
use crate::output::Output;

#[derive(Args)]
pub struct ImportArgs {
    /// A file with `mcpServers` JSON, or - for stdin [default: the harnesses' own files]
    file: Option<String>,
    /// Read only this harness's files; may be repeated
    #[arg(long, value_name = "ID", conflicts_with = "file")]
    from: Vec<String>,
    /// The project whose files are read too
    #[arg(long, value_name = "DIR", default_value = ".", conflicts_with = "file")]
    cwd: String,
    /// Give them only to this harness; may be repeated
    #[arg(long, value_name = "ID")]
    harness: Vec<String>,
    /// Import only the server that is shown with this name, also one that clashes; may be repeated
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Show what was found, and change nothing
    #[arg(long)]
    dry_run: bool,
}

const NO_KEYRING: Words = (
    "There is no keyring, so secrets are not copied: a variable takes the place of each.",
    "没有可用的钥匙串，因此不会复制密钥：每个密钥都改由环境变量提供。",
);

pub async fn execute(kernel: &Kernel, args: ImportArgs, output: &Output) -> Result<()> {
    let mut request = McpImport {
        text: args.file.as_deref().map(read).transpose()?,
        cwd: Some(args.cwd),
        from: args.from.into_iter().map(HarnessId).collect(),
        harnesses: args.harness,
        picks: Vec::new(),
    };
    let mut preview = kernel.mcp_import(request.clone()).await?;
    for name in &args.only {
        let server = preview.servers.iter().find(|server| server.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            ReinsError::new(ErrorCode::NotFound, format!("No server `{name}` was found"))
                .hint("`--dry-run` shows them.")
        })?;
        request.picks.push(server.id.clone());
    }
    if args.only.is_empty() {
        let fresh = preview.servers.iter().filter(|server| server.state == McpState::New);
        request.picks = fresh.map(|server| server.id.clone()).collect();
    }
    if !args.dry_run && !request.picks.is_empty() {
        preview = kernel.mcp_import(request).await?;
    }
    output.result(&preview, || describe(&preview, output));
    Ok(())
}

fn read(file: &str) -> Result<String> {
    let failed = |error| ReinsError::io(format_args!("read {file}"), &error);
    let source: Box<dyn Read> =
        if file == "-" { Box::new(io::stdin()) } else { Box::new(File::open(file).map_err(failed)?) };
    let mut bytes = Vec::new();
    source.take(MAX_PASTED as u64 + 1).read_to_end(&mut bytes).map_err(failed)?;
    pasted_text(&bytes)
}

fn describe(preview: &McpPreview, output: &Output) -> String {
    let mut lines = Vec::new();
    for server in &preview.servers {
        lines.push(format!("{}: {}", server.name, state(server, output)));
        let sources: Vec<_> =
            server.sources.iter().map(|source| format!("{} ({})", source.harness, source.path)).collect();
        let secrets = if preview.keyring { server.secrets.join(", ") } else { String::new() };
        let notes = [
            (("", ""), server.target.replace('\n', " ")),
            (("from: ", "来源："), sources.join(", ")),
            (("only in: ", "仅用于："), server.project.clone().unwrap_or_default()),
            (("in the keyring: ", "存入钥匙串："), secrets),
            (("export in your shell's profile: ", "请在 shell 配置文件中导出："), server.unset.join(", ")),
            (("not carried over: ", "未导入的设置："), server.left_out.join(", ")),
        ];
        let notes = notes.into_iter().filter(|(_, text)| !text.is_empty());
        lines.extend(notes.map(|(label, text)| format!("  {}{text}", output.say(label))));
        let remarks = [
            (!server.enabled, ("switched off, as it was there", "与来源一样处于关闭状态")),
            (server.variable_in_arguments, ("variables in its arguments are not filled in", "参数中的变量不会被替换")),
        ];
        lines.extend(remarks.iter().filter(|(holds, _)| *holds).map(|(_, words)| format!("  {}", output.say(*words))));
    }
    if preview.servers.is_empty() {
        lines.push(output.say(("No MCP servers were found.", "没有找到 MCP 服务器。")).to_owned());
    }
    let skipped = output.say(("Skipped", "已跳过"));
    lines.extend(preview.unreadable.iter().map(|file| format!("{skipped} {}: {}", file.path, file.why)));
    if !preview.keyring && preview.servers.iter().any(|server| !server.secrets.is_empty()) {
        lines.push(output.say(NO_KEYRING).to_owned());
    }
    lines.join("\n")
}

fn state(server: &McpCandidate, output: &Output) -> String {
    let (words, detail) = match &server.state {
        McpState::New => (("new", "新的"), String::new()),
        McpState::Imported => (("imported", "已导入"), String::new()),
        McpState::Present => (("already here", "已存在"), String::new()),
        McpState::Clash { .. } => (
            ("its own name is taken; import it with ", "原名已被占用；如需导入请加上 "),
            format!("--only {}", server.name),
        ),
        McpState::Untrusted => {
            (("its project is not trusted; see ", "其项目尚未受信任；请参见 "), "reins project trust".into())
        }
        McpState::Unusable { why } => (("cannot be imported: ", "无法导入："), why.clone()),
    };
    format!("{}{detail}", output.say(words))
}
