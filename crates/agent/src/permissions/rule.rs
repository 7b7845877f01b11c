//! One rule: how it is written, and what it matches.

use reins_harness::shell;

use super::paths::{PathPattern, Place, Project};

const MAX_LENGTH: usize = 1000;
const FORMS: &str = "write bash(COMMAND), read(PATH), edit(PATH), fetch(HOST) or mcp__SERVER__TOOL";
/// Stands between a command's words, since a space may be part of one. No argument can hold it.
const BETWEEN_WORDS: &str = "\0";

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// For allow rules: only what was surely meant.
    Strict,
    /// For deny and ask rules: all that may have been meant.
    Generous,
}

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// The words of a simple command, for an allow rule.
    Command(&'a [String]),
    /// What a command may amount to, in lower case with spaces between its words, for a deny or ask rule.
    Disguised(&'a str),
    Read(&'a Place),
    Edit(&'a Place),
    Fetch(&'a str),
    Mcp(&'a str),
}

pub enum Rule {
    Command(Vec<String>),
    Read(PathPattern),
    Edit(PathPattern),
    Fetch(String),
    Mcp(String),
}

impl Rule {
    /// With no project, it is only checked.
    pub fn parse(text: &str, project: Option<&Project>, reach: Reach) -> Result<Self, String> {
        let text = text.replace(['\u{A0}', '\u{3000}'], " ");
        let text = text.trim();
        if text.len() > MAX_LENGTH {
            return Err(format!("it is over {MAX_LENGTH} bytes long"));
        }
        if text.contains(char::is_control) {
            return Err("it has a control character; put a path with backslashes in 'single quotes'".into());
        }
        if let Some(name) = text.get(..5).filter(|start| start.eq_ignore_ascii_case("mcp__")).map(|_| &text[5..]) {
            return mcp(name);
        }
        let (tool, pattern) = match text.split_once('(') {
            Some((tool, rest)) => (tool, Some(rest.strip_suffix(')').ok_or("it must end with `)`")?.trim())),
            None => (text, None),
        };
        if pattern == Some("") {
            return Err("its brackets are empty; leave them out to mean everything".into());
        }
        let path = || PathPattern::new(pattern.unwrap_or("**"), project, reach);
        match tool.trim().to_lowercase().as_str() {
            "bash" => command(pattern.unwrap_or("*"), reach),
            "read" => path().map(Self::Read),
            "edit" => path().map(Self::Edit),
            "fetch" => host(pattern.unwrap_or("*")),
            _ => Err(FORMS.into()),
        }
    }

    fn matches(&self, subject: Subject, reach: Reach) -> bool {
        match (self, subject) {
            (Self::Command(pattern), Subject::Command(words)) => allows(pattern, words),
            (Self::Command(pattern), Subject::Disguised(line)) => {
                let pattern = pattern.join(" ");
                let pattern = pattern.strip_suffix(" *").unwrap_or(&pattern);
                // Claude Code's rules are written `rm:*`, and `npm run test:*` means what it says.
                let mut readings = [pattern].into_iter().chain(pattern.strip_suffix(":*"));
                readings.any(|pattern| wildcard(pattern, line) || wildcard(&format!("{pattern} *"), line))
            }
            (Self::Read(pattern), Subject::Read(place)) | (Self::Edit(pattern), Subject::Edit(place)) => {
                pattern.matches(place)
            }
            (Self::Fetch(pattern), Subject::Fetch(host)) => {
                let host = host.to_lowercase();
                let name = host.rsplit_once(':').filter(|_| !host.ends_with(']')).map_or(&*host, |(name, _)| name);
                wildcard(pattern, &host) || reach == Reach::Generous && wildcard(pattern, name.trim_end_matches('.'))
            }
            (Self::Mcp(pattern), Subject::Mcp(name)) => match reach {
                Reach::Strict => wildcard(pattern, name),
                Reach::Generous => wildcard(&pattern.to_lowercase(), &name.to_lowercase()),
            },
            _ => false,
        }
    }

    fn is_exact(&self, subject: Subject) -> bool {
        match (self, subject) {
            (Self::Command(pattern), Subject::Command(words)) => pattern == words,
            (Self::Edit(pattern), Subject::Edit(place)) => pattern.names(place),
            _ => false,
        }
    }
}

fn command(pattern: &str, reach: Reach) -> Result<Rule, String> {
    let script = shell::parse(pattern);
    match <[_; 1]>::try_from(script.commands) {
        Ok([shell::Simple { mut words, reads, writes, .. }])
            if !words.is_empty() && reads.is_empty() && writes.is_empty() && !script.redirects_harmlessly =>
        {
            if reach == Reach::Generous {
                // Without its folder, `./scripts/*` would be every program.
                let name = Some(super::disguises::program_name(&words[0])).filter(|name| !name.starts_with('*'));
                words[0] = name.unwrap_or_else(|| words[0].trim_start_matches("./").to_owned());
                words.iter_mut().for_each(|word| *word = word.to_lowercase());
            }
            Ok(Rule::Command(words))
        }
        _ => Err("it must be one command, with no `;`, `|`, `&`, brackets or redirection".into()),
    }
}

fn allows(pattern: &[String], words: &[String]) -> bool {
    // `ls*` does not mean the program `ls/anything`, nor `scripts/*` the program `scripts/../anything`.
    let has = |words: &[String], part: &str| words.first().is_some_and(|program| program.contains(part));
    if pattern != ["*"] && ["/", "../"].iter().any(|part| has(words, part) && !has(pattern, part)) {
        return false;
    }
    let line = words.join(BETWEEN_WORDS);
    // `cargo test *` means `cargo test` too.
    let bare = pattern.split_last().filter(|(last, _)| *last == "*").map(|(_, rest)| rest);
    [Some(pattern), bare].into_iter().flatten().any(|pattern| wildcard(&pattern.join(BETWEEN_WORDS), &line))
}

fn host(pattern: &str) -> Result<Rule, String> {
    if pattern.contains(['/', ' ', '@']) {
        return Err("it must name only a host, as in fetch(docs.rs)".into());
    }
    // A name in another script is compared as it is sent.
    Ok(Rule::Fetch(url::Host::parse(pattern).map_or_else(|_| pattern.to_lowercase(), |host| host.to_string())))
}

fn mcp(name: &str) -> Result<Rule, String> {
    if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || "_-*".contains(c)) {
        return Err("it must be a tool's name as `reins mcp test` shows it, or mcp__SERVER".into());
    }
    let (server, tool) = name.split_once("__").unwrap_or((name, "*"));
    Ok(Rule::Mcp(format!("mcp__{}__{tool}", server.to_lowercase())))
}

/// `*` stands for any text.
fn wildcard(pattern: &str, text: &str) -> bool {
    let Some((start, pattern)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = pattern.rsplit_once('*').unwrap_or(("", pattern));
    let inner = text.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
    let after = |rest: &'_ str, piece: &str| rest.find(piece).map(|at| at + piece.len());
    inner
        .and_then(|inner| middle.split('*').try_fold(inner, |rest, piece| Some(&rest[after(rest, piece)?..])))
        .is_some()
}

/// One of the three lists.
pub struct Rules {
    rules: Vec<(String, Rule)>,
    reach: Reach,
}

impl Rules {
    /// Settings with a rule that does not parse are never in force.
    pub fn new(texts: &[String], project: &Project, reach: Reach) -> Self {
        let parse = |text: &String| Some((text.clone(), Rule::parse(text, Some(project), reach).ok()?));
        Self { rules: texts.iter().filter_map(parse).collect(), reach }
    }

    pub fn find(&self, subject: Subject) -> Option<&str> {
        self.first(|rule| rule.matches(subject, self.reach))
    }

    /// Whether a rule spells out this very subject.
    pub fn has_exact(&self, subject: Subject) -> bool {
        self.first(|rule| rule.is_exact(subject)).is_some()
    }

    pub fn about_reading(&self) -> Option<&str> {
        self.first(|rule| matches!(rule, Rule::Read(_)))
    }

    pub fn about_editing(&self) -> Option<&str> {
        self.first(|rule| matches!(rule, Rule::Edit(_)))
    }

    pub fn about_commands(&self) -> Option<&str> {
        self.first(|rule| matches!(rule, Rule::Command(_)))
    }

    fn first(&self, fits: impl Fn(&Rule) -> bool) -> Option<&str> {
        self.rules.iter().find(|(_, rule)| fits(rule)).map(|(text, _)| text.as_str())
    }
}
