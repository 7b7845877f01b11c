//! Secrets that can be told by their own shape. No match holds a double quote, which is what keeps JSON valid.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::names::is_stand_in;
use crate::pattern;

/// Keys and tokens that their issuers mark with a prefix.
const KEYS: &[&str] = &[
    r"sk-[\w-]{20,}",                                  // OpenAI, Anthropic, OpenRouter, DeepSeek and others
    r"(?:[sr]k_(?:live|test)|whsec)_[[:alnum:]]{16,}", // Stripe
    r"gh[pousr]_[[:alnum:]]{30,}|github_pat_\w{40,}",  // GitHub
    r"gl(?:pat|dt|rt|ptt|oas)-[\w-]{20,}",             // GitLab
    r"(?:xox[abeprs]|xapp)-[[:alnum:]-]{16,}",         // Slack
    r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",                    // AWS
    r"LTAI[[:alnum:]]{16,20}\b|AKID[[:alnum:]]{32}\b", // Alibaba Cloud, Tencent Cloud
    r"AIza[\w-]{35,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}", // Google
    r"(?:npm|hf|gsk|r8|sbp|lin_api|ntn)_[[:alnum:]]{30,}", // npm, Hugging Face, Groq, Replicate, Supabase, Linear, Notion
    r"(?:xai|pplx|nvapi|tvly)-[\w-]{30,}",                 // xAI, Perplexity, NVIDIA, Tavily
    r"pypi-AgE[\w-]{30,}|dckr_pat_[\w-]{20,}",             // PyPI, Docker Hub
    r"(?:do[opr]_v1|shp(?:at|ca|ss))_[a-f0-9]{32,}",       // DigitalOcean, Shopify
    r"hv[sb]\.[\w-]{24,}|AGE-SECRET-KEY-1[A-Z0-9]{50,}",   // Vault, age
    r"SG\.[\w-]{22}\.[\w-]{40,}",                          // SendGrid
    r"(?:bot)?\d{8,10}:AA[\w-]{30,}",                      // Telegram
    r"[a-f0-9]{32}\.[[:alnum:]]{16}\b",                    // Zhipu
    r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*",                 // JSON Web Tokens
];

const BEGIN_PRIVATE_KEY: &str = r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----";

static KEY: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"\b(?:{})", KEYS.join("|"))));

/// Places that hold a secret, which is each pattern's one group.
static PLACES: LazyLock<[Regex; 5]> = LazyLock::new(|| {
    [
        // A password in a URL may hold an `@`; the last one ends it.
        r#"://+[^\s/:"'\x02?#\[]*:([^\s/"\x02?#]+)@"#,
        r#"\bcurl [^\n"]{0,80}?(?:-u|--user) (?:\x02*"|')?[\w.@-]+:([^\s"'\x02]+)"#,
        r"\b[Bb]earer +([\w.~+/-]{7,}[0-9][\w.~+/=-]*|[\w.~+/-]{0,6}[0-9][\w.~+/=-]{12,})",
        r"(?:hooks\.slack\.com/+services|discord(?:app)?\.com/+api/+webhooks|/bot/+v2/+hook)/+([\w/-]{20,})",
        &format!(r#"{BEGIN_PRIVATE_KEY}\s*([[:alnum:]+/](?:-?[[:alnum:]+/=:,.\s])*?)\s*-----END"#),
    ]
    .map(pattern)
});

static PRIVATE_KEY: LazyLock<Regex> = LazyLock::new(|| pattern(BEGIN_PRIVATE_KEY));

pub(crate) fn find(view: &[u8]) -> Vec<Range<usize>> {
    // A slug such as `sk-fading-circle-spinner` has a key's prefix, but no digit or capital after it.
    let keys = KEY.find_iter(view).filter(|key| key.as_bytes()[4..].iter().any(is_digit_or_capital));
    let placed = PLACES.iter().flat_map(|place| place.captures_iter(view).filter_map(|found| found.get(1)));
    let placed = placed.filter(|secret| !is_stand_in(&String::from_utf8_lossy(secret.as_bytes())));
    let mut secrets: Vec<_> = keys.chain(placed).map(|secret| secret.range()).collect();
    let mut searched = 0;
    while let Some(begin) = PRIVATE_KEY.find_at(view, searched) {
        searched = key_lines(view, begin.end(), &mut secrets);
    }
    secrets
}

fn is_digit_or_capital(byte: &u8) -> bool {
    byte.is_ascii_digit() || byte.is_ascii_uppercase()
}

/// Collects the lines of a private key that is cut short, numbered, in a diff, or quoted line by line.
/// Returns where the last one ends.
fn key_lines(view: &[u8], mut end: usize, secrets: &mut Vec<Range<usize>>) -> usize {
    const SHORTEST_LINE: usize = 40;
    const HEADERS: usize = 160;
    const GUTTER: usize = 40;
    let is_base64 = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+/=".contains(byte);
    let (mut at, mut gap) = (end, HEADERS);
    while at < view.len() && at - end <= gap {
        let run = &view[at..at + view[at..].iter().take_while(is_base64).count()];
        let is_full_line = run.len() >= SHORTEST_LINE && !run.iter().all(u8::is_ascii_hexdigit);
        let is_last_line = gap == GUTTER && run.len() >= 4 && run.ends_with(b"=");
        if is_full_line || is_last_line {
            (end, gap) = (at + run.len(), GUTTER);
            secrets.push(at..end);
        }
        at += run.len().max(1);
    }
    end
}
