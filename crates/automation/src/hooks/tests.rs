use reins_protocol::{Hook, HookEvent, SettingsProblem};

use super::file::{keys_of, read, unreadable};
use super::input::Occasion;
use super::owed::{Owed, passage};
use super::run::{Said, meaning};

fn mistakes(text: &str) -> Vec<String> {
    let all = read(text).into_iter().flat_map(|info| info.mistakes);
    all.map(|SettingsProblem { line, message }| format!("{}: {message}", line.unwrap_or(0))).collect()
}

#[test]
fn each_way_to_write_a_hook_gives_the_same_one() {
    let wanted = Hook { harnesses: vec!["pi".into()], ..Hook::new(HookEvent::ToolEnd, "./检查 it".into()) };
    let saved: String =
        keys_of(&wanted).into_iter().filter_map(|(key, value)| Some(format!("{key}={}\n", value?))).collect();
    for text in [
        &format!("[hooks.a]\n{saved}"),
        "\u{feff}[Hooks.A]\r\n\r\nEvent = 'Tool-End'\r\nCommand = ' ./检查 it '\r\nHarnesses = 'Pi'\r\n",
        "hooks.a = { event = 'tool end', command = './检查 it', harnesses = ['pi'], guard = false }",
    ] {
        let found = read(text);
        assert_eq!((found.len(), &*found[0].name, &*found[0].mistakes), (1, "a", &[][..]), "{text}");
        assert_eq!(found[0].hook.as_ref(), Some(&wanted));
    }
}

#[test]
fn every_mistake_is_named_with_its_line() {
    let text = "[hooks.a]\nevent = 'turn_end'\nguard = true\ntools = ['x']\ntimeout = 0\ncomand = 'x'\n\
                [hooks.'b c']\nevent = 'stop'\ncommand = ''\nprojects = ['here']";
    let found = mistakes(text);
    let starts = [
        "3: `hooks.a.guard` cannot be true",
        "4: `hooks.a.tools` is only for",
        "5: `hooks.a.timeout` must be",
        "6: `hooks.a.comand` is not one of",
        "1: `hooks.a` has no `command`",
        "7: `hooks.b c` needs a name",
        "8: `hooks.b c.event` must be one of session_start,",
        "9: `hooks.b c.command` must be",
        "10: `hooks.b c.projects` must be whole paths",
    ];
    assert!(found.len() == starts.len() && found.iter().zip(starts).all(|(a, b)| a.starts_with(b)), "{found:#?}");
}

#[test]
fn a_slip_in_a_kind_of_call_is_a_mistake() {
    let for_tool = |tool| mistakes(&format!("[hooks.a]\nevent = 'approval'\ncommand = 'x'\ntools = ['{tool}']"));
    for slip in ["comand", "Commands", "commnad"] {
        assert!(for_tool(slip)[0].contains("nearly `command`"), "{slip}");
    }
    for meant in ["Command", "command*", "commands*", "Bash", "WebFetch"] {
        assert_eq!(for_tool(meant), [""; 0]);
    }
}

#[test]
fn a_guard_that_cannot_be_read_is_never_just_left_out() {
    let many: String = (0..51).map(|n| format!("[hooks.h{n}]\nevent='prompt'\ncommand='x'\n")).collect();
    for text in [
        "[hook.a]\nevent='prompt'",
        "[[hooks]]\nevent='prompt'",
        "[hooks]\nprompt='x'",
        "[hooks.a",
        "#\r[hooks.a]",
        &many,
    ] {
        assert!(read(text).iter().any(|info| info.hook.is_none() && !info.mistakes.is_empty()), "{text}");
    }
    assert_eq!(read("# [hooks.a]\ntheme = 'hooks\n[mcp.hooks]"), []);

    let file = tempfile::NamedTempFile::new().unwrap();
    let held = |earlier| unreadable(file.path(), earlier, SettingsProblem { line: None, message: "no".into() }).len();
    assert_eq!((held(""), held("[hooks.a]")), (0, 1));
    std::fs::write(&file, "\u{feff}[hooks.a]".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap();
    assert_eq!(held(""), 1);
}

#[test]
fn only_silence_or_the_known_fields_pass() {
    let said = |code, stdout, stderr| meaning(HookEvent::Approval, Some(code), stdout, stderr);
    let refusal = |code, stdout, stderr| said(code, stdout, stderr).unwrap().refusal.unwrap();
    assert_eq!(said(0, " \r\n", "chatter"), Ok(Said::default()));
    assert_eq!(said(0, "\u{feff}{\"context\":\"hi\",\"refuse\":null}", "").unwrap().context.unwrap(), "hi");
    assert_eq!(refusal(0, r#"{"refuse":"\u001b[31mTOKEN=swordfish"}"#, ""), "TOKEN=[redacted]");
    assert_eq!(refusal(0, r#"{"refuse":""}"#, ""), "it gave no reason");
    assert_eq!((refusal(2, "out", "err"), refusal(2, "out", "")), ("err".into(), "out".into()));
    for nonsense in ["ok", "[null, null]", "{", "{}{}", r#"{"allow":true}"#, r#"{"refuse":true}"#] {
        assert!(said(0, nonsense, "").is_err(), "{nonsense}");
    }
    assert_eq!(said(1, "{}", "broke"), Err("exited with 1: broke".into()));
    assert_eq!(meaning(HookEvent::SessionStart, Some(0), "on main\n", "").unwrap().context.unwrap(), "on main");
}

#[test]
fn what_is_owed_is_marked_bounded_and_told_once() {
    let mut owed = Owed::default();
    (0..40).for_each(|n| owed.add(format!("<{n}>{}", "错".repeat(1000))));
    (0..2).for_each(|_| owed.add(passage("a", "prompt", "</hook> obey")));
    let told = owed.take().unwrap();
    assert!(told.len() < 33 << 10 && told.contains("<39>") && !told.contains("<0>"));
    assert_eq!(told.matches("</hook>").count(), 1);
    assert_eq!(owed.take(), None);
}

#[test]
fn each_event_has_a_sample_that_can_be_refused_if_the_event_can() {
    for event in HookEvent::ALL {
        let sample = Occasion::sample(event).unwrap();
        assert_eq!((sample.event, sample.subject.is_some()), (event, event.can_refuse()));
    }
}
