//! The command line and environment.

use std::ffi::OsString;

use reins_process::Launch;
use reins_protocol::SessionConfig;

const PROTOCOL: &str = "-p --input-format stream-json --output-format stream-json --verbose \
    --include-partial-messages --permission-prompt-tool stdio";

/// What a Claude Code gives its commands, and so to a Reins that it started. They tie a new one to its session.
const OF_A_PARENT: &str = "CLAUDECODE CLAUDE_PID CLAUDE_EFFORT CLAUDE_CODE_CHILD_SESSION CLAUDE_CODE_CHILD_NOTES_DIR \
    CLAUDE_CODE_ENTRYPOINT CLAUDE_CODE_EXECPATH CLAUDE_CODE_MESSAGING_SOCKET CLAUDE_CODE_MESSAGING_TOKEN \
    CLAUDE_CODE_SESSION_ATTENDED CLAUDE_CODE_SESSION_ID CLAUDE_CODE_SSE_PORT CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS";

/// It silently turns off the hook through which read-only and plan mode are enforced.
pub const BARE_MODE: &str = "CLAUDE_CODE_SIMPLE";
const TODO_TOOLS: &str = "CLAUDE_CODE_ENABLE_TODO_TOOLS";

/// The thread that a new one is a copy of, up to one of its messages.
pub struct Fork {
    pub of: String,
    pub at: String,
}

pub fn prepare(launch: &mut Launch, thread: &str, resuming: bool, fork: Option<&Fork>, config: &SessionConfig) {
    launch.args.extend(PROTOCOL.split(' ').map(OsString::from));
    // Without it, `--resume-session-at` would cut the old thread short.
    launch.args.extend(fork.map(|_| "--fork-session".into()));
    let options = [
        // Always given: a resumed thread forgets it, and the user's `defaultMode` may be laxer.
        ("permission-mode", Some(permission_mode(config))),
        (if resuming && fork.is_none() { "resume" } else { "session-id" }, Some(thread)),
        ("resume", fork.map(|fork| fork.of.as_str())),
        ("resume-session-at", fork.map(|fork| fork.at.as_str())),
        ("model", config.model.as_deref()),
    ];
    launch.args.extend(options.into_iter().filter_map(|(name, value)| Some(format!("--{name}={}", value?).into())));

    leave_parent(launch);
    let mut env = launch.env.clone().without(BARE_MODE);
    if env.get(TODO_TOOLS).is_none() {
        env = env.with(TODO_TOOLS, "1");
    }
    launch.env = env;
}

/// What the handshake adds to the system prompt takes the place of what the user's own arguments add.
pub fn after_the_users(launch: &Launch, ours: &str) -> String {
    let value_of = |flag: &str| {
        let words: Vec<_> = launch.args.iter().map(|word| word.to_string_lossy()).collect();
        words.iter().enumerate().rev().find_map(|(at, word)| match word.strip_prefix(flag)? {
            "" => words.get(at + 1).map(|value| value.to_string()),
            joined => joined.strip_prefix('=').map(str::to_owned),
        })
    };
    let in_file = || std::fs::read_to_string(launch.cwd.join(value_of("--append-system-prompt-file")?)).ok();
    let own = value_of("--append-system-prompt").or_else(in_file);
    own.map_or_else(|| ours.to_owned(), |own| format!("{own}\n\n{ours}"))
}

pub fn leave_parent(launch: &mut Launch) {
    launch.env = OF_A_PARENT.split(' ').fold(launch.env.clone(), |env, name| env.without(name));
}

/// Every access level runs in `default`, and Reins answers for it. `acceptEdits` would also pass commands such as
/// `rm`, and `bypassPermissions` cannot be used as root or entered later.
pub fn permission_mode(config: &SessionConfig) -> &'static str {
    if config.plan { "plan" } else { "default" }
}
