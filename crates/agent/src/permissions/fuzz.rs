//! The fuzz target for rules and command lines. An input's first line is a rule, and the rest is what is judged.

use std::path::Path;

use reins_protocol::{Access, PermissionSettings, RequestKind, SessionConfig, ToolCall};

use super::paths::Project;
use super::rule::{Reach, Rule};
use super::{Decision, Judge, check_rule};
use crate::tools::Need;

/// Nothing is run, and `project` may be empty.
pub fn run(input: &[u8], project: &Path) {
    let input = String::from_utf8_lossy(input);
    let (rule, line) = input.split_once('\n').unwrap_or(("", &input));
    let decide = |allow: &[&str], deny: &[&str], access, need: &Need| {
        let list = |rules: &[&str]| rules.iter().map(|rule| (*rule).to_owned()).collect();
        let settings = PermissionSettings { allow: list(allow), ask: Vec::new(), deny: list(deny) };
        let config = SessionConfig { access, ..SessionConfig::new("reins".into()) };
        Judge::new(&settings, project).decide(&config, need, &ToolCall::default())
    };
    let bash = |line: String| Need::Command { line, powershell: false };
    let is_refused = |decision| matches!(decision, Decision::Refuse(_));

    assert!(is_refused(decide(&[], &["bash(rm *)"], Access::Full, &bash(format!("rm a; {line}")))));
    let after = decide(&["bash(make *)"], &[], Access::Ask, &bash(format!("{line}\nrm a")));
    assert_ne!(after, Decision::Allow, "a line hid the command after it");

    let is_rule = check_rule(rule).is_ok();
    for reach in [Reach::Strict, Reach::Generous].into_iter().filter(|_| is_rule) {
        let in_force = Rule::parse(rule, Some(&Project::new(project)), reach);
        assert_eq!(in_force.err(), None, "a rule was accepted, and would then be dropped");
    }

    let path = project.join(line);
    let need = match rule.bytes().next() {
        Some(b'e') => Need::Edit(path),
        Some(b'r') => Need::Read(path),
        _ => bash(line.to_owned()),
    };
    let Decision::Ask(RequestKind::Approval { rules: offered, .. }) = decide(&[], &[], Access::Ask, &need) else {
        return;
    };
    if !offered.is_empty() {
        let offered: Vec<_> = offered.iter().map(String::as_str).collect();
        assert_eq!(decide(&offered, &[], Access::Ask, &need), Decision::Allow, "{offered:?} do not allow it");
    }
    if is_rule {
        let denied = decide(&[], &[rule], Access::Full, &need);
        if decide(&[rule], &[], Access::Ask, &need) == Decision::Allow {
            assert!(is_refused(denied), "a rule allows what it would not deny");
        }
    }
}

/// Every string in the tests, each with one of their rules.
pub fn seeds() -> Vec<Vec<u8>> {
    let texts = include_str!("tests.rs").lines().flat_map(|line| line.split('"').skip(1).step_by(2));
    let (rules, lines): (Vec<_>, Vec<_>) = texts.partition(|text| check_rule(text).is_ok());
    let pairs = rules.iter().cycle().zip(lines).map(|(rule, line)| format!("{rule}\n{}", line.replace("\\n", "\n")));
    let own_words = |rule: &&str| Some(format!("{rule}\n{}", rule.split_once('(')?.1.strip_suffix(')')?));
    pairs.chain(rules.iter().filter_map(own_words)).map(String::into_bytes).collect()
}

#[test]
fn the_seeds_pass() {
    let project = tempfile::tempdir().unwrap();
    seeds().iter().for_each(|seed| run(seed, project.path()));
}
