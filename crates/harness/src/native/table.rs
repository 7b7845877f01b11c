//! Each harness's own files. A new harness adds its row here.
//!
//! A path that starts with `./` is in the project, with `~` in the user's home, with `$NAME` under that variable, and
//! otherwise in the harness's home. Of paths joined by `|`, the first whose variable is set counts.

use super::Holder::{Ours, Seeded, User};
use super::Limit::{Bytes, Characters};
use super::{HookEvent, RuleKind, Scope};

type Paths = &'static [&'static str];

pub struct Row {
    pub id: &'static str,
    /// The first whose variable is set.
    pub home: Paths,
    /// Each hides those after it.
    pub rules: Paths,
    /// The index of the one to make.
    pub usual_rules: usize,
    pub rule_kind: RuleKind,
    pub skills: Paths,
    pub shared_skills: Paths,
    pub mcp: Paths,
    /// For JSON and YAML. Every TOML file has `mcp_servers`.
    pub mcp_key: Paths,
    pub hooks: Option<Hooks>,
}

#[derive(Clone, Copy)]
pub struct Hooks {
    pub file: &'static str,
    pub approvals: Option<&'static str>,
    pub events: &'static [HookEvent],
    pub runs_in_cmd: bool,
}

const START: HookEvent = HookEvent { name: "SessionStart", matcher: None };
const PROMPT: HookEvent = HookEvent { name: "UserPromptSubmit", matcher: None };
const STOP: HookEvent = HookEvent { name: "Stop", matcher: None };
const TOOL: HookEvent =
    HookEvent { name: "PostToolUse", matcher: Some("Bash|Edit|Write|MultiEdit|NotebookEdit|apply_patch") };
const FAILED_TOOL: HookEvent = HookEvent { name: "PostToolUseFailure", matcher: Some("Bash") };

const BLOCK: RuleKind =
    RuleKind { scope: Scope::Global, holder: User, limit: None, skips_empty: false, read_in_reins: true };
const AGENTS: Paths = &["./.agents/skills", "~/.agents/skills"];

const USUAL: Row = Row {
    id: "",
    home: &[],
    rules: &["AGENTS.md"],
    usual_rules: 0,
    rule_kind: BLOCK,
    skills: &[],
    shared_skills: &[],
    mcp: &[],
    mcp_key: &["mcpServers"],
    hooks: None,
};

pub static ROWS: &[Row] = &[
    Row {
        id: "codex",
        home: &["$CODEX_HOME", "~/.codex"],
        rules: &["AGENTS.override.md", "AGENTS.md"],
        usual_rules: 1,
        rule_kind: RuleKind { limit: Some(Bytes(32 << 10)), skips_empty: true, ..BLOCK },
        skills: &["./.codex/skills", "skills"],
        shared_skills: AGENTS,
        mcp: &["config.toml", "./.codex/config.toml"],
        hooks: Some(Hooks {
            file: "hooks.json",
            approvals: Some("config.toml"),
            events: &[START, PROMPT, TOOL, STOP],
            runs_in_cmd: true,
        }),
        ..USUAL
    },
    Row {
        id: "claude",
        home: &["$CLAUDE_CONFIG_DIR", "~/.claude"],
        rules: &["CLAUDE.md"],
        skills: &["./.claude/skills", "skills"],
        mcp: &["$CLAUDE_CONFIG_DIR/.claude.json|~/.claude.json", "./.mcp.json"],
        hooks: Some(Hooks {
            file: "settings.json",
            approvals: None,
            events: &[START, PROMPT, TOOL, FAILED_TOOL, STOP],
            runs_in_cmd: false,
        }),
        ..USUAL
    },
    Row {
        id: "antigravity",
        home: &["~/.gemini"],
        rules: &["GEMINI.md"],
        rule_kind: RuleKind { limit: Some(Bytes(24_000)), ..BLOCK },
        skills: &["antigravity-cli/skills", "config/skills"],
        shared_skills: &["./.agents/skills"],
        mcp: &["config/mcp_config.json", "./.agents/mcp_config.json"],
        ..USUAL
    },
    Row {
        id: "cline",
        home: &["$CLINE_DIR", "~/.cline"],
        rules: &["rules/reins.md"],
        rule_kind: RuleKind { holder: Ours(""), ..BLOCK },
        skills: &["./.cline/skills", "./.clinerules/skills", "skills"],
        shared_skills: &["./.claude/skills", "./.agents/skills", "~/.agents/skills"],
        mcp: &["data/settings/cline_mcp_settings.json"],
        ..USUAL
    },
    Row {
        id: "codebuddy",
        home: &["$CODEBUDDY_CONFIG_DIR", "~/.codebuddy"],
        rules: &["CODEBUDDY.md"],
        skills: &["./.codebuddy/skills", "skills"],
        mcp: &[".mcp.json", "mcp.json", "~/.codebuddy.json", "./.mcp.json"],
        ..USUAL
    },
    Row {
        id: "copilot",
        home: &["$COPILOT_HOME", "~/.copilot"],
        rules: &["copilot-instructions.md"],
        skills: &["./.github/skills", "skills"],
        shared_skills: &["./.agents/skills", "./.claude/skills", "~/.agents/skills"],
        mcp: &["mcp-config.json", "./.mcp.json"],
        ..USUAL
    },
    // Its variable moves only settings and sessions, and a user's rules live in the account.
    Row {
        id: "cursor",
        home: &["~/.cursor"],
        rules: &["./.cursor/rules/reins.mdc"],
        rule_kind: RuleKind { scope: Scope::Project, holder: Ours("---\nalwaysApply: true\n---\n"), ..BLOCK },
        skills: &["./.cursor/skills", "skills"],
        shared_skills: AGENTS,
        mcp: &["mcp.json", "./.cursor/mcp.json"],
        ..USUAL
    },
    Row {
        id: "dsh",
        home: &["$DSH_HOME", "~/.dsh"],
        rule_kind: RuleKind { limit: Some(Bytes(64 << 10)), ..BLOCK },
        skills: &["./.dsh/skills", "skills"],
        shared_skills: &["./.agents/skills", "$DSH_AGENTS_HOME/skills|~/.agents/skills"],
        mcp: &["cordis.patch.yml"],
        mcp_key: &[],
        ..USUAL
    },
    Row {
        id: "grok",
        home: &["$GROK_HOME", "~/.grok"],
        skills: &["./.grok/skills", "skills"],
        shared_skills: &["./.claude/skills", "~/.agents/skills", "~/.claude/skills"],
        mcp: &["config.toml", "./.grok/config.toml"],
        ..USUAL
    },
    // Its only global file is its persona.
    Row {
        id: "hermes",
        home: if cfg!(windows) { &["$HERMES_HOME", "$LOCALAPPDATA/hermes"] } else { &["$HERMES_HOME", "~/.hermes"] },
        rules: &["SOUL.md"],
        rule_kind: RuleKind { holder: Seeded, limit: Some(Characters(20_000)), skips_empty: true, ..BLOCK },
        skills: &["skills"],
        mcp: &["config.yaml"],
        mcp_key: &["mcp_servers"],
        ..USUAL
    },
    Row {
        id: "kiro",
        home: &["$KIRO_HOME", "~/.kiro"],
        rules: &["steering/reins.md"],
        rule_kind: RuleKind { holder: Ours("---\ninclusion: always\n---\n"), ..BLOCK },
        skills: &["./.kiro/skills", "skills"],
        mcp: &["settings/mcp.json", "./.kiro/settings/mcp.json"],
        ..USUAL
    },
    // `RULES.md` reaches its subagents, and hides no other harness's file that it reads, as `AGENTS.md` could.
    Row {
        id: "omp",
        home: &["$PI_CODING_AGENT_DIR", "~/.omp/agent"],
        rules: &["RULES.md"],
        skills: &["./.omp/skills", "skills"],
        shared_skills: AGENTS,
        mcp: &["mcp.json", "./.omp/mcp.json"],
        ..USUAL
    },
    // Reins gives it a state folder and a workspace of its own.
    Row {
        id: "openclaw",
        home: &["$OPENCLAW_STATE_DIR", "$OPENCLAW_HOME/.openclaw", "~/.openclaw"],
        rules: &["$OPENCLAW_WORKSPACE_DIR/AGENTS.md|workspace/AGENTS.md"],
        rule_kind: RuleKind { holder: Seeded, limit: Some(Characters(20_000)), read_in_reins: false, ..BLOCK },
        skills: &["./skills", "skills"],
        shared_skills: AGENTS,
        mcp: &["$OPENCLAW_CONFIG_PATH|openclaw.json"],
        mcp_key: &["mcp", "servers"],
        ..USUAL
    },
    Row {
        id: "opencode",
        home: &["$XDG_CONFIG_HOME/opencode", "~/.config/opencode"],
        rules: &["$OPENCODE_CONFIG_DIR/AGENTS.md|AGENTS.md", "~/.claude/CLAUDE.md"],
        skills: &["./.opencode/skills", "skills", "$OPENCODE_CONFIG_DIR/skills"],
        shared_skills: &["./.agents/skills", "./.claude/skills", "~/.agents/skills", "~/.claude/skills"],
        mcp: &[
            "opencode.json",
            "opencode.jsonc",
            "$OPENCODE_CONFIG",
            "./opencode.json",
            "./opencode.jsonc",
            "./.opencode/opencode.json",
            "./.opencode/opencode.jsonc",
        ],
        mcp_key: &["mcp"],
        ..USUAL
    },
    Row {
        id: "pi",
        home: &["$PI_CODING_AGENT_DIR", "~/.pi/agent"],
        rules: &["AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"],
        usual_rules: 1,
        skills: &["./.pi/skills", "skills"],
        shared_skills: AGENTS,
        mcp: &["mcp.json", "./.pi/mcp.json"],
        ..USUAL
    },
    Row {
        id: "qoder",
        home: &["$QODER_CONFIG_DIR", "$QODER_CLI_HOME/.qoder", "~/.qoder"],
        skills: &["./.qoder/skills", "skills"],
        mcp: &["settings.json", "./.mcp.json"],
        ..USUAL
    },
    Row {
        id: "qwen",
        home: &["$QWEN_HOME", "~/.qwen"],
        rules: &["QWEN.md"],
        skills: &["./.qwen/skills", "skills"],
        shared_skills: AGENTS,
        mcp: &["settings.json", "./.qwen/settings.json"],
        ..USUAL
    },
    // The rule and skill folders are those of its editor.
    Row {
        id: "trae",
        home: &["$TRAE_HOME", "~/.trae"],
        rules: &["./.trae/rules/reins.md"],
        rule_kind: RuleKind { scope: Scope::Project, holder: Ours(""), read_in_reins: false, ..BLOCK },
        skills: &["./.trae/skills", "skills", "~/.trae-cn/skills"],
        mcp: &["traecli.toml", "traecli.yaml", "./.trae/traecli.toml", "./.trae/mcp.json"],
        ..USUAL
    },
    // Its variable does not move its rules.
    Row {
        id: "zcode",
        home: &["$ZCODE_DATA_BASE_DIR/.zcode", "~/.zcode"],
        rules: &["~/.zcode/AGENTS.md"],
        rule_kind: RuleKind { limit: Some(Bytes(100 << 10)), ..BLOCK },
        skills: &["./.zcode/skills", "skills"],
        mcp: &["cli/config.json", "./.zcode/config.json", "./.agents/mcp.json"],
        mcp_key: &["mcp", "servers"],
        ..USUAL
    },
];

/// Variables that keep a harness from reading a rule file: its id, the variable, and the file.
pub const SWITCHES: &[(&str, &str, &str)] = &[
    ("opencode", "OPENCODE_DISABLE_CLAUDE_CODE", "~/.claude/CLAUDE.md"),
    ("opencode", "OPENCODE_DISABLE_CLAUDE_CODE_PROMPT", "~/.claude/CLAUDE.md"),
];
