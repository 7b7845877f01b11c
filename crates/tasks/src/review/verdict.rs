//! The form of a verdict, and reading one. Whatever is in doubt is no verdict.

use reins_protocol::{ReviewFinding, ReviewOutcome, Severity};
use reins_session::packet::shorten;
use serde::Deserialize;

const MAX_BYTES: usize = 256 << 10;
const MOST_FINDINGS: usize = 30;
const TEXT_BYTES: usize = 1500;
const PATH_BYTES: usize = 300;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Given {
    verdict: Word,
    summary: String,
    findings: Vec<ReviewFinding>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Word {
    Pass,
    Fail,
}

/// It is itself no verdict, so a harness that only repeats its prompt gives none.
pub(super) fn form(key: &str) -> String {
    format!(
        "End your final message with exactly one verdict, as JSON between these two tags:\n\n<verdict-{key}>\n\
         {{\"verdict\": \"pass\" or \"fail\", \"summary\": \"a sentence or two\", \"findings\": [{{\"file\": \"path\" or \
         null, \"line\": number or null, \"severity\": \"blocker\" or \"major\" or \"minor\", \"message\": \"what is \
         wrong, and what would fix it\"}}]}}\n</verdict-{key}>\n\n\
         A fail needs at least one finding. A pass may have only minor ones."
    )
}

pub(super) fn parse(reply: &str, key: &str) -> Result<ReviewOutcome, String> {
    let (open, close) = (format!("<verdict-{key}>"), format!("</verdict-{key}>"));
    let (_, rest) = reply.split_once(&open).ok_or("it lacks the verdict's opening tag")?;
    if rest.contains(&open) {
        return Err("it has more than one verdict".into());
    }
    let (body, _) = rest.split_once(&close).ok_or("it lacks the verdict's closing tag")?;
    if body.len() > MAX_BYTES {
        return Err("the verdict is over 256 KB".into());
    }
    let json = body.trim().trim_start_matches("```json").trim_matches('`');
    let Given { verdict, summary, mut findings } = serde_json::from_str(json)
        .map_err(|error| format!("its JSON does not fit the form ({})", on_one_line(&error.to_string(), PATH_BYTES)))?;
    let passed = verdict == Word::Pass;
    if summary.trim().is_empty() || findings.iter().any(|finding| finding.message.trim().is_empty()) {
        return Err("its summary, or a finding's message, is empty".into());
    }
    if passed && findings.iter().any(|finding| finding.severity != Severity::Minor) {
        return Err("it passes, and yet has a finding that is not minor".into());
    }
    if !passed && findings.is_empty() {
        return Err("it fails, and yet has no finding".into());
    }
    findings.sort_by_key(|finding| finding.severity);
    findings.truncate(MOST_FINDINGS);
    for finding in &mut findings {
        finding.message = shorten(&finding.message, TEXT_BYTES);
        finding.file = finding.file.take().map(|file| on_one_line(&file, PATH_BYTES)).filter(|file| !file.is_empty());
        finding.line = finding.line.filter(|line| *line > 0 && finding.file.is_some());
    }
    Ok(ReviewOutcome::Verdict { passed, summary: shorten(&summary, TEXT_BYTES), findings })
}

pub(super) fn on_one_line(text: &str, bytes: usize) -> String {
    shorten(text, bytes).replace('\n', " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    const PASS: &str = r#"{"verdict":"pass","summary":"ok","findings":[]}"#;

    fn tagged(json: &str) -> String {
        format!("<verdict-k>\n{json}\n</verdict-k>")
    }

    #[test]
    fn findings_are_ordered_redacted_and_plain() {
        let json = r#"```json
            {"verdict":"fail","summary":"No","findings":[{"severity":"minor","line":3,"message":"a\u001b[2Jb"},
            {"file":"a\n.rs","line":7,"severity":"blocker","message":"TOKEN=swordfish"}]}
            ```"#;
        let finding = |file: Option<&str>, line, severity, message: &str| ReviewFinding {
            file: file.map(str::to_owned),
            line,
            severity,
            message: message.into(),
        };
        let findings = vec![
            finding(Some("a .rs"), Some(7), Severity::Blocker, "TOKEN=[redacted]"),
            finding(None, None, Severity::Minor, "ab"),
        ];
        let expected = ReviewOutcome::Verdict { passed: false, summary: "No".into(), findings };
        assert_eq!(parse(&format!("I looked.\n{}", tagged(json)), "k"), Ok(expected));
    }

    #[test]
    fn whatever_is_in_doubt_is_no_verdict() {
        assert!(parse(&tagged(PASS), "k").is_ok());
        for reply in [
            PASS.to_owned(),
            form("k"),
            tagged(PASS).repeat(2),
            format!("<verdict-k>{PASS}"),
            tagged(&PASS.replace("pass", "maybe")),
            tagged(&PASS.replace("pass", "fail")),
            tagged(&PASS.replace("ok", " ")),
            tagged(&PASS.replace("[]", r#"[{"severity":"major","message":"m"}]"#)),
            tagged(&PASS.replace("[]", r#"[],"verdict":"pass""#)),
            tagged(&PASS.replace("[]", r#"[],"unless":"x""#)),
            tagged(&"[".repeat(100_000)),
        ] {
            assert!(parse(&reply, "k").is_err(), "{reply:.200}");
        }
    }
}
