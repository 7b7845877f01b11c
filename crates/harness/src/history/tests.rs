use std::fs;
use std::path::Path;

use reins_protocol::{ItemKind, Settings, SkipReason, Timestamp};
use serde_json::json;

use super::samples::*;
use super::typed::typed;
use super::*;
use crate::catalog;

/// What a sink heard, a line for each turn.
#[derive(Debug, Default, PartialEq)]
struct Heard {
    cwd: String,
    title: String,
    turns: Vec<String>,
    skips: Vec<(SkipReason, String)>,
}

impl Sink for Heard {
    fn open(&mut self, cwd: &str, _: Timestamp) -> Result<(), Halt> {
        self.cwd = cwd.to_owned();
        Ok(())
    }

    fn title(&mut self, title: &str) {
        self.title = title.to_owned();
    }

    fn turn(&mut self, turn: PastTurn) -> Result<(), Halt> {
        let item = |item: &PastItem| {
            let what = match &item.kind {
                ItemKind::Prompt { .. } => "> ".to_owned(),
                ItemKind::Tool { call } => format!("{} {:?} ", call.target, item.status),
                ItemKind::Notice { notice } => format!("{notice:?}"),
                _ => String::new(),
            };
            format!("{}{what}{}", item.parent.map(|parent| format!("in {parent}: ")).unwrap_or_default(), item.text)
        };
        let items: Vec<_> = turn.items.iter().map(item).collect();
        let output: u64 = turn.usage.iter().map(|(_, usage)| usage.output_tokens).sum();
        let copied = if turn.copied { " copied" } else { "" };
        self.turns.push(format!("{} ({:?} {output}{copied})", items.join(" | "), turn.status));
        Ok(())
    }

    fn skip(&mut self, reason: SkipReason, detail: &str) {
        self.skips.push((reason, detail.to_owned()));
    }

    fn advance(&mut self, _: u64) -> Result<(), Halt> {
        Ok(())
    }
}

fn source(harness: &str, env: &Environment) -> Box<dyn Source> {
    files(catalog::all(&Settings::default()).iter().find(|row| row.id.as_str() == harness).unwrap(), env).unwrap()
}

/// Each listed thread but subagents', by its id.
fn read(harness: &str, written: &[(impl AsRef<Path>, String)]) -> Vec<(String, Heard)> {
    let home = tempfile::tempdir().unwrap();
    for (path, text) in written {
        let path = home.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let mut source = source(harness, &Environment::from_vars([("HOME", home.path()), ("USERPROFILE", home.path())]));
    let mut all = Vec::new();
    for listed in source.list().unwrap() {
        let mut heard = Heard::default();
        match source.read(&listed, &mut heard) {
            Err(Halt::Subagent) => continue,
            outcome => outcome.unwrap(),
        }
        all.push((listed.thread, heard));
    }
    all.sort_by(|one, other| one.0.cmp(&other.0));
    all
}

fn two_turns() -> String {
    lines(&[
        user("1", None, json!("one")),
        reply("2", "1", "a", text("uno")),
        user("3", Some("2"), json!("two")),
        reply("4", "3", "b", text("dos")),
    ])
}

#[test]
fn claude_gives_its_live_branch_across_a_compaction_and_counts_a_split_reply_once() {
    let turns = [
        "> one | x Completed out x | y Completed out y | uno | Compaction (Completed 20)",
        "> two | dos (Completed 10)",
    ];
    let heard =
        Heard { cwd: "/my 项目".into(), title: "Mine".into(), turns: turns.map(Into::into).into(), skips: vec![] };
    assert_eq!(read("claude", &claude_branches()), [("s".to_owned(), heard)]);
}

#[test]
fn a_subagent_comes_under_its_call_and_a_forks_copies_use_nothing() {
    let all = read("claude", &claude_subagent());
    assert_eq!(all.len(), 1);
    assert_eq!(
        all[0].1.turns,
        ["> copied | again (Completed 0 copied)", "> own | Look Completed out t | in 1: found (Completed 20)"]
    );
}

#[test]
fn a_bad_line_costs_only_itself() {
    let huge = reply("4", "3", "b", text(&"x".repeat(16_000_000)));
    let file = [
        lines(&[user("1", None, json!("one")), json!({"type": "novel"})]),
        "{\"uuid\": \"2\", broken\n".to_owned(),
        lines(&[user("3", Some("2"), json!("two")), huge, reply("5", "4", "c", text("half LONE"))])
            .replace("LONE", "\\ud83d"),
        "{\"type\": \"user\", \"mess".to_owned(),
    ];
    let heard = read("claude", &[(CLAUDE, file.concat())]).remove(0).1;
    assert_eq!(heard.turns, ["> one (Completed 0)", "> two | half \u{fffd} (Completed 10)"]);
    use SkipReason::*;
    let skips = [(UnknownRecord, "novel"), (Malformed, "3"), (LineTooLong, "5"), (CutOff, "7")];
    assert_eq!(heard.skips, skips.map(|(reason, detail)| (reason, detail.to_owned())));
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let saved = format!("\u{feff}{}", two_turns().replace('\n', "\r\n\r\n").trim_end());
    assert_eq!(read("claude", &[(CLAUDE, saved)]), read("claude", &[(CLAUDE, two_turns())]));
}

#[test]
fn only_what_was_typed_is_a_prompt() {
    for (written, wanted) in [
        ("<system-reminder>a</system-reminder>\nFix it\n<system-reminder>b</system-reminder>", "Fix it"),
        (
            "<command-message>r</command-message>\n<command-name>/review</command-name><command-args>12</command-args>",
            "/review 12",
        ),
        ("<skill name=\"s\">Rules</skill>\n\nGo", "Go"),
        ("# Context from my IDE setup:\nTabs\n## My request for Codex:\nGo", "Go"),
        ("<local-command-stdout>Done</local-command-stdout>", ""),
        ("Why is <system-reminder>x</system-reminder> here?", "Why is <system-reminder>x</system-reminder> here?"),
        ("<div>mine</div>", "<div>mine</div>"),
    ] {
        assert_eq!(typed(&[written.to_owned()]), wanted);
    }
}

#[test]
fn home_variables_move_the_folders() {
    for (harness, variable, wanted) in [
        ("claude", "CLAUDE_CONFIG_DIR", "moved/projects"),
        ("codebuddy", "CODEBUDDY_CONFIG_DIR", "moved/projects"),
        ("codex", "CODEX_HOME", "moved/sessions"),
        ("pi", "PI_CODING_AGENT_DIR", "moved/sessions"),
        ("pi", "PI_CODING_AGENT_SESSION_DIR", "moved"),
    ] {
        let env = Environment::from_vars([("HOME", "/h"), ("USERPROFILE", "/h"), (variable, "~/moved")]);
        assert_eq!(Path::new(&source(harness, &env).folder().unwrap()), Path::new("/h").join(wanted));
    }
}

#[test]
fn codex_follows_a_revert_a_fork_and_a_subagent() {
    let all = read("codex", &codex_family());
    assert_eq!(
        all.iter().map(|(id, heard)| (&**id, &*heard.title)).collect::<Vec<_>>(),
        [(THREAD, ""), (FORK, "Named")]
    );
    assert_eq!(all[0].1.turns, ["> one | uno (Completed 10)", "> two | Look Completed  | in 1: found (Completed 20)"]);
    assert_eq!(all[1].1.turns, ["> one | uno (Completed 0 copied)", "> three | tres (Completed 10)"]);
}

#[test]
fn codexs_older_format_is_read_without_what_was_rolled_back() {
    let turns = read("codex", &codex_older()).remove(0).1.turns;
    assert_eq!(turns, ["> one | ls Failed no (Completed 10)", "> two | a Running  (Cancelled 0)"]);
}

#[test]
fn pi_gives_its_live_branch_and_knows_a_forks_copies_by_their_times() {
    let (thread, heard) = read("pi", &pi_fork()).remove(0);
    assert_eq!((&*thread, &*heard.title), (THREAD, "Named"));
    assert_eq!(heard.turns, ["> one | uno (Completed 10 copied)", "> two | dos (Completed 10)"]);
}

#[test]
fn codebuddy_joins_a_result_that_comes_before_its_call() {
    let heard = read("codebuddy", &codebuddy_early_result()).remove(0).1;
    assert_eq!(heard.title, "Listing");
    assert_eq!(heard.turns, ["> one | ls Failed no | uno | more (Completed 10)"]);
}

#[test]
fn files_that_name_each_other_in_a_circle_are_read_once() {
    assert_eq!(read("codex", &codex_circle()).remove(0).1.turns, ["> one | Look Completed  (Completed 10)"]);
    let turns = read("codebuddy", &codebuddy_circle()).remove(0).1.turns;
    assert_eq!(turns.concat().matches("in ").count(), 1, "{turns:?}");
}
