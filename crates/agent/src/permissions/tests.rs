use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use reins_protocol::Access::{Ask, Edits, Full, ReadOnly};

use super::*;

/// A project beside a folder `outside`, with a few files and links.
struct Bench {
    _root: tempfile::TempDir,
    project: PathBuf,
    rules: PermissionSettings,
}

fn bench(allow: &[&str], ask: &[&str], deny: &[&str]) -> Bench {
    let root = tempfile::tempdir().unwrap();
    let project = root.path().join("my [项目]");
    for folder in ["src", ".git/hooks", "../outside"] {
        fs::create_dir_all(project.join(folder)).unwrap();
    }
    for file in [".env", "src/a.rs", "../outside/notes"] {
        fs::write(project.join(file), "x").unwrap();
    }
    let links = [
        ("out", "../outside"),
        ("alias", ".env"),
        ("hooks", ".git/hooks"),
        ("src/up", "../../outside/notes"),
        ("src/dangling", "../../outside/new"),
        ("circle", "circle"),
    ];
    for (link, target) in links {
        symlink(target, project.join(link)).unwrap();
    }
    let list = |rules: &[&str]| {
        rules.iter().inspect(|rule| check_rule(rule).unwrap()).map(|rule| (*rule).to_owned()).collect::<Vec<_>>()
    };
    Bench { _root: root, project, rules: PermissionSettings { allow: list(allow), ask: list(ask), deny: list(deny) } }
}

fn config(access: Access) -> SessionConfig {
    SessionConfig { access, ..SessionConfig::new("reins".into()) }
}

fn bash(line: &str) -> Need {
    Need::Command { line: line.into(), powershell: false }
}

impl Bench {
    fn decide(&self, config: &SessionConfig, need: &Need) -> Decision {
        Judge::new(&self.rules, &self.project).decide(config, need, &ToolCall::default())
    }

    #[track_caller]
    fn expect(&self, access: Access, expected: &str, needs: impl IntoIterator<Item = Need>) {
        for need in needs {
            let verdict = match self.decide(&config(access), &need) {
                Decision::Allow => "allow",
                Decision::Ask(_) => "ask",
                Decision::Refuse(_) => "refuse",
            };
            assert_eq!(verdict, expected, "{need:?} at {access:?}");
        }
    }

    fn offered(&self, need: &Need) -> Vec<String> {
        match self.decide(&config(Ask), need) {
            Decision::Ask(RequestKind::Approval { rules, .. }) => rules,
            _ => Vec::new(),
        }
    }

    fn read(&self) -> impl Fn(&str) -> Need {
        |path| Need::Read(self.project.join(path))
    }

    fn edit(&self) -> impl Fn(&str) -> Need {
        |path| Need::Edit(self.project.join(path))
    }
}

#[test]
fn only_plain_readers_in_the_project_run_by_default() {
    let b = bench(&[], &[], &[]);
    let readers = ["ls -la src", "pwd && cat src/a.rs | head -20", "grep -rn 'a|b' .", "wc -l \"新 file\"", "echo /x"];
    b.expect(Ask, "allow", readers.map(bash));
    b.expect(ReadOnly, "allow", readers.map(bash));
    let flags = ["find .", "sed -n 1p a", "sort a", "rg a", "git diff", "git status", "grep -R a .", "ls -RL", "./ls"];
    b.expect(Ask, "ask", flags.map(bash));
    b.expect(ReadOnly, "refuse", flags.map(bash));
    let leaves = ["cat ../outside/notes", "ls out", "cat src/up", "ls /", "grep -f/x a", "cat circle", "cat ~/a"];
    b.expect(Ask, "ask", leaves.map(bash));
}

#[test]
fn every_command_of_a_line_must_be_allowed() {
    let b =
        bench(&["bash(git status*)", "bash(cargo test *)", "bash(cd *)", "bash(ls*)", "bash(make -C ..)"], &[], &[]);
    let allowed = ["git status", "git  'status' -s && cargo test", "cargo test -p a | tail -5", "make -C .."];
    b.expect(Ask, "allow", allowed.map(bash));
    let others =
        ["git status; rm a", "git status\nrm a", "cargo tests", "'git status/x'", "ls/../x", "git status & ls"];
    let syntax =
        ["git status $(ls)", "git status `ls`", "git status > a", "git status 2>&1", "A=b git status", "", "ls *"];
    let leaves = ["cargo test --out=/x", "cargo test -o../x", "cd src && cat up", "cd; ls", "cd -; ls", "ls 'open"];
    b.expect(Edits, "ask", [&others[..], &syntax, &leaves].concat().into_iter().map(bash));
}

#[test]
fn a_deny_rule_sees_through_disguises_at_every_level() {
    let b = bench(&["bash"], &[], &["bash(rm *)", "bash(git push)"]);
    let lines = [
        "rm a",
        "ls && /bin/RM a",
        "'r'\"m\" a",
        r"\rm a",
        "$'rm' a",
        "rm\ta",
        "A=b rm a >log",
        ">log 2>&1 rm a",
        "env -i A=b sudo -u me rm a",
        "env -S 'rm a'",
        "ls | xargs rm",
        "find . -exec rm {} +",
        "echo \"$(rm \"a\")\"",
        "echo `rm a`",
        "cat <(rm a)",
        "(rm a) &",
        "if true; then rm a; fi",
        "f() { rm a; }; f",
        "sh -c \"bash -lc 'ls; rm a'\"",
        "echo 'rm a' | sh",
        "cat <<END\ndon't\nEND\nrm a",
        "ls # don't\nrm a",
        "git -C src push origin",
    ];
    for access in Access::ALL {
        b.expect(access, "refuse", lines.map(bash));
    }
    b.expect(Ask, "allow", ["rmdir a", "git commit -m 'rm a'", "echo rm a", "git log push"].map(bash));
}

#[test]
fn a_rule_for_a_folder_stays_in_it() {
    let b = bench(&["bash(./bin/*)"], &[], &["bash(./scripts/*)", "edit(my*)"]);
    b.expect(Full, "refuse", [bash("scripts/deploy now"), bash("sh ./scripts/deploy"), b.edit()("src/mine/../my.rs")]);
    b.expect(Ask, "ask", [bash("./bin/../other")]);
    // The project's own name begins with `my`.
    b.expect(Edits, "allow", [bash("./bin/tool"), bash("ls"), b.edit()("src/a.rs")]);
}

#[test]
fn a_rule_that_holds_back_may_be_spelt_as_in_claude_code() {
    let b = bench(&["bash(touch:*)"], &["Bash(git commit:*)"], &["Bash(rm:*)", "bash(npm run test:*)"]);
    b.expect(Full, "refuse", [bash("rm a"), bash("npm run test:unit")]);
    b.expect(Full, "ask", [bash("git commit -m x")]);
    b.expect(Full, "allow", [bash("rmdir a")]);
    b.expect(Ask, "ask", [bash("touch a")]);
}

#[test]
fn deny_beats_ask_which_beats_allow_and_full_access() {
    let b = bench(&["bash(git *)"], &["bash(git push*)"], &["bash(git push --force*)"]);
    for access in [Ask, Full] {
        b.expect(access, "allow", [bash("git log")]);
        b.expect(access, "ask", [bash("git push")]);
        b.expect(access, "refuse", [bash("git push --force")]);
    }
    assert_eq!(b.offered(&bash("git push")), [""; 0]);
}

#[test]
fn no_allow_rule_lifts_read_only_or_plan_mode() {
    let b = bench(&["bash", "edit", "mcp__lab"], &[], &[]);
    let needs = [bash("make"), b.edit()("a"), Need::Mcp("mcp__lab__echo".into())];
    b.expect(Ask, "allow", needs.clone());
    b.expect(ReadOnly, "refuse", needs.clone());
    for need in needs {
        assert_eq!(b.decide(&SessionConfig { plan: true, ..config(Full) }, &need), Decision::Refuse(PLAN_MODE.into()));
    }
}

#[test]
fn in_powershell_every_command_asks() {
    let powershell = |line: &str| Need::Command { line: line.into(), powershell: true };
    let b = bench(&["bash"], &[], &["bash(rm *)"]);
    b.expect(Edits, "ask", [powershell("ls")]);
    b.expect(Full, "ask", [powershell("ls")]);
    b.expect(Full, "refuse", [powershell(r"C:\bin\rm.exe a")]);
    bench(&[], &[], &[]).expect(Full, "allow", [powershell("ls")]);
}

#[test]
fn paths_are_matched_where_they_really_lead() {
    let b = bench(&["edit(src/**)", "edit(out/**)", "edit(*.md)"], &[], &[]);
    b.expect(Ask, "allow", ["src/a.rs", "src/新/b.rs", "new/../src/b", "docs/a.md"].map(b.edit()));
    let leaves = ["src/up", "src/dangling", "out/a", "src/../../a.md", "new/../out/../a.md", "circle"];
    b.expect(Edits, "ask", leaves.map(b.edit()));
    b.expect(ReadOnly, "ask", leaves.map(b.read()));
    b.expect(Ask, "ask", ["srcs/a", "lib/src/a"].map(b.edit()));
    b.expect(Full, "allow", leaves.map(b.edit()));

    let mut b = b;
    b.rules.allow.push(format!("read({}/outside/**)", b.project.parent().unwrap().display()));
    b.expect(Ask, "allow", ["src/up"].map(b.read()));
}

#[test]
fn files_that_name_commands_ask_unless_a_rule_spells_them_out() {
    let b = bench(&["edit(**)", "edit(.git/hooks/mine)"], &[], &[]);
    b.expect(Edits, "ask", [".git/hooks/pre-commit", "hooks/pre-commit", ".Claude/settings.json"].map(b.edit()));
    b.expect(Edits, "allow", [".git/hooks/mine"].map(b.edit()));
}

#[test]
fn nothing_that_runs_by_default_gets_round_a_read_rule() {
    let b = bench(&[], &[], &["read(.env)", "edit(src)"]);
    let files = [".env", "alias", "src/../.ENV", "deep/er/.env", "out/.env"];
    b.expect(Full, "refuse", files.map(b.read()));
    let lines = ["cat .env", "head alias", "cd src; cat ../alias", "wc <.env", "grep -f.env a", "echo a >src/b"];
    b.expect(Full, "refuse", lines.map(bash));
    b.expect(Ask, "ask", ["grep -r a .", "grep -d recurse a .", "cat .en?"].map(bash));
    b.expect(Ask, "allow", [bash("grep a src/a.rs"), b.read()(".env.example")]);

    let judge = Judge::new(&b.rules, &b.project);
    let may_read = |path| judge.may_read(&config(Ask), &b.project.join(path));
    assert_eq!([".env", "alias", "src/up", "src/a.rs"].map(may_read), [false, false, false, true]);
}

#[test]
fn each_host_and_tool_asks() {
    let b = bench(&["fetch(Docs.rs)", "fetch(*.example.com)", "mcp__lab__echo"], &[], &["fetch(bad.test)", "mcp__bad"]);
    let (fetch, mcp) = (|host: &str| Need::Fetch(host.into()), |name: &str| Need::Mcp(name.into()));
    b.expect(Ask, "allow", [fetch("docs.rs"), fetch("a.example.com"), mcp("mcp__lab__echo")]);
    b.expect(Edits, "ask", ["docs.rs:81", "docs.rs.test", "badexample.com"].map(fetch));
    b.expect(Edits, "ask", ["mcp__lab__echo2", "mcp__badge__a"].map(mcp));
    b.expect(Full, "refuse", [fetch("bad.test:81"), fetch("bad.test."), mcp("mcp__bad__a")]);
}

#[test]
fn always_offers_only_what_was_asked() {
    let b = bench(&[], &[], &[]);
    for (need, rules) in [
        (bash("python a.py && ls && npm test | head"), &["bash(python a.py)", "bash(npm test)"][..]),
        (bash("git commit -m 'a b'"), &["bash(git commit -m 'a b')"]),
        (b.edit()("a.txt"), &["edit(./a.txt)"]),
        (b.edit()("src/*.rs"), &["edit(src/[*].rs)"]),
        (Need::Fetch("docs.rs".into()), &["fetch(docs.rs)"]),
        (Need::Mcp("mcp__lab__echo".into()), &["mcp__lab__echo"]),
    ] {
        assert_eq!(b.offered(&need), rules);
    }
    let wide = ["python3", "env sh", "echo a | tee b", "rm '*'", "make > a", "rm ../a", "make '\u{202E}'"].map(bash);
    for need in wide.into_iter().chain(["../a", ".git/config"].map(b.edit())) {
        b.expect(Ask, "ask", [need.clone()]);
        assert_eq!(b.offered(&need), [""; 0], "{need:?}");
    }
}

#[test]
fn a_rule_that_cannot_work_is_refused() {
    for rule in
        ["", "write(a)", "bash(", "bash()", "bash(a && b)", "bash(a > b)", "edit([)", "fetch(https://a)", "mcp__"]
    {
        assert!(check_rule(rule).is_err(), "{rule}");
    }
    assert!(check_rule(&format!("edit({}a{})", "{a,".repeat(200), "}".repeat(200))).is_err());
    bench(&[" Bash( git\u{A0}status ) "], &[], &[]).expect(Ask, "allow", [bash("git status")]);
}

fn lines() -> impl Strategy<Value = String> {
    let pieces = "make|ls|cat| | | |a|src|..|*|'|\"|\\|$|(|)|`|;|&&|\n|>|<<|=|#|新|sh|-c|env".split('|');
    prop::collection::vec(select(pieces.chain(["|"]).collect::<Vec<_>>()), 0..10).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn a_denied_command_is_refused_whatever_follows_and_is_never_allowed_by_what_precedes(line in lines()) {
        let b = bench(&["bash(make *)"], &[], &["bash(rm *)"]);
        b.expect(Full, "refuse", [bash(&format!("rm a; {line}"))]);
        prop_assert_ne!(b.decide(&config(Ask), &bash(&format!("{line}\nrm a"))), Decision::Allow);
    }

    #[test]
    fn the_offered_rules_allow_the_line_and_no_longer_one(line in lines()) {
        let (mut b, line) = (bench(&[], &[], &[]), format!("make {line}"));
        b.rules.allow = b.offered(&bash(&line));
        if !b.rules.allow.is_empty() {
            b.expect(Ask, "allow", [bash(&line)]);
            b.expect(Ask, "ask", [bash(&line.replacen("make", "make more", 1))]);
        }
    }
}
