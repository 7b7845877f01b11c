use super::{Program, Recipe};

pub const RECIPE: Recipe = Recipe {
    id: "claude",
    version: "2.1.358",
    program: Program::Real(|into| {
        into.npm("@anthropic-ai/claude-code", &[])?;
        into.npm_scripts()
    }),
    files: &[(".claude/settings.json", "{}\n")],
    environment: &[
        ("ANTHROPIC_API_KEY", "dummy"),
        ("ANTHROPIC_BASE_URL", "{model}"),
        ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
        ("CLAUDE_CODE_MAX_RETRIES", "0"),
        // It ignores TMPDIR for the output of tasks, which would outlive the lab.
        ("CLAUDE_CODE_TMPDIR", "{home}/.tmp"),
        ("DISABLE_AUTOUPDATER", "1"),
    ],
};
