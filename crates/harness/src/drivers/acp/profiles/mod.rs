//! The built-in ACP harnesses: each file has a catalog row and a profile.

pub mod antigravity;
mod claude_like;
pub mod cline;
pub mod codebuddy;
pub mod copilot;
pub mod cursor;
pub mod dsh;
#[cfg(test)]
mod from_documents_tests;
pub mod grok;
pub mod hermes;
pub mod kiro;
pub mod qoder;
pub mod qwen;
#[cfg(test)]
mod recorded_tests;
pub mod trae;

#[cfg(any(test, feature = "fuzz"))]
pub static FUZZED: &[(&str, &dyn super::profile::Profile)] = &[
    ("any", &super::profile::Standard),
    ("antigravity", &antigravity::Antigravity),
    ("cline", &cline::Cline),
    ("codebuddy", &codebuddy::CodeBuddy),
    ("copilot", &copilot::Copilot),
    ("cursor", &cursor::Cursor),
    ("dsh", &dsh::Dsh),
    ("grok", &grok::Grok),
    ("hermes", &hermes::Hermes),
    ("kiro", &kiro::Kiro),
    ("qoder", &qoder::Qoder),
    ("qwen", &qwen::Qwen),
    ("trae", &trae::Trae),
];

#[test]
fn every_profile_is_fuzzed() {
    let modules = include_str!("mod.rs").lines().filter_map(|line| line.strip_prefix("pub mod ")?.strip_suffix(';'));
    let fuzzed = FUZZED.iter().skip(1).map(|(name, _)| *name);
    assert_eq!(modules.collect::<Vec<_>>(), fuzzed.collect::<Vec<_>>());
}
