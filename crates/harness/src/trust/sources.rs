//! The files through which a project can make a harness act. A new harness adds its rows here.

use Format::{FrontMatter, Json, Lines, Program, Toml};
use Reach::{Anywhere, Project, Repository};

pub struct Source {
    /// A path in which `*` or `*.ext` is any one name, and `**` any number of folders.
    pub pattern: &'static str,
    pub reach: Reach,
    pub format: Format,
}

/// The folders in which a harness looks for the file.
#[derive(Clone, Copy)]
pub enum Reach {
    Project,
    /// The project and its parents, up to the top of the repository if there is one.
    Repository,
    /// The project and all its parents.
    Anywhere,
}

#[derive(Clone, Copy)]
pub enum Format {
    /// Every setting counts but these. Harnesses gain settings that run commands faster than a list could follow.
    Json(Keys),
    Toml(Keys),
    /// Markdown, of whose front matter these keys count.
    FrontMatter(Keys),
    /// Every line that is not a `#` comment counts.
    Lines,
    /// The file is itself run.
    Program,
}

/// Separated by white space. Dots lead into tables, `*` is any one key, and lists are looked through.
pub type Keys = &'static str;

const fn source(pattern: &'static str, reach: Reach, format: Format) -> Source {
    Source { pattern, reach, format }
}

pub const SOURCES: &[Source] = &[
    source(".reins/**/*.toml", Project, Toml("")),
    source(".reins/**/*.json", Project, Json("")),
    // Claude Code 2.1.358
    source(".claude/settings.json", Project, Json(CLAUDE_SETTINGS)),
    source(".claude/settings.local.json", Repository, Json(CLAUDE_SETTINGS)),
    source(".claude/agents/**/*.md", Repository, FrontMatter(CLAUDE_FRONT_MATTER)),
    source(".claude/commands/**/*.md", Repository, FrontMatter(CLAUDE_FRONT_MATTER)),
    source(".claude/skills/*/SKILL.md", Repository, FrontMatter(CLAUDE_FRONT_MATTER)),
    source(".mcp.json", Anywhere, Json(MCP_SERVERS)),
    // Codex 0.177.4 reads a parent's only where the user's own settings trust it, which Reins does not look at.
    source(".codex/config.toml", Repository, Toml(CODEX_CONFIG)),
    source(".codex/agents/**/*.toml", Repository, Toml(CODEX_CONFIG)),
    source(".codex/hooks.json", Repository, Json("description")),
    source(".codex/rules/*.rules", Repository, Lines),
    // Cline 3.0.76, whose subagents never ask.
    source(".cline/agents/**/*", Repository, Program),
    source(".cline/hooks/**/*", Repository, Program),
    source(".cline/plugins/**/*", Repository, Program),
    source(".clinerules/hooks/**/*", Repository, Program),
];

/// Harmless in any file: they only label, narrow or time a command that is listed anyway.
pub const ALWAYS_HARMLESS: Keys = "$schema hooks.*.matcher hooks.*.hooks.type hooks.*.hooks.timeout
    hooks.*.hooks.statusMessage hooks.*.hooks.async";

const MCP_SERVERS: Keys = "mcpServers.*.type mcpServers.*.description mcpServers.*.timeout";

const CLAUDE_FRONT_MATTER: Keys = "hooks allowed-tools permissionMode mcpServers";

const CLAUDE_SETTINGS: Keys = "permissions.deny permissions.ask permissions.disableBypassPermissionsMode
    model fallbackModel advisorModel availableModels deniedModels effortLevel maxEffortLevel alwaysThinkingEnabled
    showThinkingSummaries fastMode outputStyle language theme verbose viewMode editorMode tui timeFormat timeZone
    attribution includeCoAuthoredBy includeGitInstructions respectGitignore claudeMdExcludes companyAnnouncements
    autoCompactEnabled autoCompactWindow autoMemoryEnabled todoFeatureEnabled fileCheckpointingEnabled
    spinnerTipsEnabled spinnerVerbs syntaxHighlightingDisabled showTurnDuration prefersReducedMotion
    preferredNotifChannel promptSuggestionEnabled bashOutputMaxChars autoUpdatesChannel cleanupPeriodDays
    disabledMcpjsonServers deniedMcpServers disableAutoMode statusLine.type statusLine.padding fileSuggestion.type";

const CODEX_CONFIG: Keys = "model review_model model_reasoning_effort model_reasoning_summary model_verbosity
    model_context_window model_auto_compact_token_limit plan_mode_reasoning_effort service_tier personality
    name description nickname_candidates instructions developer_instructions compact_prompt project_doc_max_bytes
    project_doc_fallback_filenames hide_agent_reasoning show_raw_agent_reasoning file_opener tui
    mcp_servers.*.startup_timeout_sec mcp_servers.*.tool_timeout_sec";
