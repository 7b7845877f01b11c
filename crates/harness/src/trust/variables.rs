//! Picks out of a `.env` file the variables that can make a harness run something, or send its key elsewhere.
//!
//! Most projects have such a file for their own use, so unlike other settings, an unknown variable does not count.

use std::sync::LazyLock;

use regex::Regex;

use super::settings::Grant;

const STEERS_A_HARNESS: &str = r"(?ix) ^\s* (export\s+)? (
    # Programs to start, and code to load into them.
    PATH | HOME | SHELL | COMSPEC | BASH_ENV | ZDOTDIR | PROMPT_COMMAND | EDITOR | VISUAL | \w*PAGER
    | NODE_OPTIONS | NODE_PATH | PYTHONSTARTUP | PYTHONHOME | PERL5OPT | RUBYOPT | (LD | DYLD | GIT | BUN | XDG)_\w+
    # The harnesses' own switches.
    | (PI | OMP | DSH | QWEN_CODE | QWEN_SANDBOX | GEMINI_SANDBOX) (_\w+)? | QWEN_HOME | SANDBOX_FLAGS
    # Where requests go, and whose certificates pass.
    | \w+_PROXY | NODE_EXTRA_CA_CERTS | NODE_TLS_REJECT_UNAUTHORIZED | SSL_CERT_\w+
    | (ANTHROPIC | AWS | AZURE | DASHSCOPE | DEEPSEEK | FOUNDRY | GEMINI | GOOGLE | KIMI | LITELLM | LLAMA | LM_STUDIO
        | MOONSHOT | OLLAMA | OPENAI | OPENROUTER | QWEN | XAI | ZAI) \w* _ (BASE_URL | BASE | ENDPOINT \w* | HOST)
) \s* [=:]";

pub fn grants(text: &str) -> Vec<Grant> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new(STEERS_A_HARNESS).expect("the pattern is valid"));
    let grant = |line: &str| Grant {
        place: String::new(),
        shown: line.trim().to_owned(),
        command: line.split_once(['=', ':']).map(|(_, value)| value.replace(['"', '\'', '='], " ")),
    };
    text.split(['\n', '\r']).filter(|line| PATTERN.is_match(line)).map(grant).collect()
}
