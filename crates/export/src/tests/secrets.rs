use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use reins_protocol::{
    Answer, ChangeKind, Chip, ChipSource, Failure, FailureClass, FileChange, Paste, PlanStep, Question, Queue,
    QueuedPrompt, Request, RequestKind, StepStatus, title_of,
};
use reins_redact::redact;

use super::*;

/// Every file of both exports, as one text.
fn all_exported(rig: &Rig, redact: bool) -> String {
    let files = unzip(&rig.export("out.zip", redact));
    files.values().map(|bytes| String::from_utf8_lossy(bytes)).collect::<String>() + &rig.markdown(redact)
}

fn chip_over(text: &str, words: &str) -> Chip {
    let start = text_units(&text[..text.rfind(words).unwrap()]);
    Chip { start, end: start + text_units(words), label: "chip".into(), source: ChipSource::Terminal }
}

fn under_chip(text: &str, chip: &Chip) -> String {
    let units: Vec<_> = text.encode_utf16().collect();
    String::from_utf16(&units[chip.start as usize..chip.end as usize]).unwrap()
}

/// Puts the text in every place that a log has for one.
fn plant(rig: &Rig, text: &str, parts: &[&str]) {
    let say = || text.to_owned();
    let typed = format!("{text} @文件.rs");
    let paste = Paste { name: title_of(text), lines: 1, blob: rig.blob(text) };
    let chips = vec![chip_over(&typed, text), chip_over(&typed, "@文件.rs")];
    let typed = Prompt { text: typed, images: vec![], pastes: vec![paste], chips };
    let queued = QueuedPrompt { id: "q".into(), prompt: typed.clone(), editing: false };
    let full_diff = Some(rig.blob(format!("+{text}")));
    let change = FileChange { path: say(), kind: ChangeKind::Add, diff: say(), full_diff, added: 1, removed: 0 };
    let call = ToolCall { input: Some(json!({ "a": text }).to_string()), changes: vec![change], ..command(text) };
    let ask = |id, kind| Event::RequestOpened {
        request: Box::new(Request { id, item: None, subagent: Some(say()), origin: None, kind }),
    };
    let question = Question { text: say(), header: Some(say()), options: vec![], multiple: false };
    let failure = Failure { stderr: Some(say()), ..Failure::new(FailureClass::Login, text) };

    rig.add([Event::Titled { title: title_of(text) }]);
    rig.add(prompt(1, &typed));
    // Two items stream at once, and one is then written afresh.
    let (first, second) = (message(2, parts), message(3, parts));
    rig.add(first.into_iter().zip(second).flat_map(<[Event; 2]>::from));
    rig.add(streamed(3, &["other words"]));
    rig.add([message(4, parts), vec![Event::Retracted { item: 4 }]].concat());
    rig.add(tool(5, call.clone(), text, Some(rig.blob(format!("log\n{text}")))));
    rig.add([
        item(6, ItemKind::Plan { steps: vec![PlanStep { text: say(), status: StepStatus::Done }] }, None),
        Event::Queue { queue: Queue { prompts: vec![queued], paused: None } },
        ask(1, RequestKind::Approval { call, reason: Some(say()), scope: Some(say()), rules: Vec::new() }),
        Event::RequestSettled { request: 1, answer: Some(Answer::Refuse { reason: Some(say()) }) },
        ask(2, RequestKind::Questions { questions: vec![question] }),
        Event::RequestSettled { request: 2, answer: Some(Answer::Reply { answers: vec![vec![say()]] }) },
        ask(3, RequestKind::Plan { plan: say() }),
        Event::TurnEnded { turn: 1, status: TurnStatus::Failed, failure: Some(failure) },
    ]);
    rig.create("child", Some("root"));
    rig.add_to("child", [json!({ "type": "new", "deep": [{ text: text }], "blob": rig.blob(format!("{text}\n")) })]);
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_planted_secret_leaves_and_all_else_stays_in_place(
        core in "([A-Z][0-9][a-z]){12}",
        form in prop::sample::select(&["ghp_{}", "sk-ant-{}", "DB_PASSWORD={}", "Bearer {}", "pg://me:{}@db"][..]),
        before in "[a-z 中😀]{0,70}",
        after in "[a-z 中😀\n]{0,20}",
        cuts in prop::collection::vec(any::<prop::sample::Index>(), 0..8),
    ) {
        let text = format!("x{before} {} {after}", form.replace("{}", &core));
        let mut edges: Vec<_> = cuts.iter().map(|cut| text.floor_char_boundary(cut.index(text.len()))).collect();
        edges.extend([0, text.len()]);
        edges.sort_unstable();
        edges.dedup();
        let rig = Rig::new();
        plant(&rig, &text, &edges.windows(2).map(|edge| &text[edge[0]..edge[1]]).collect::<Vec<_>>());

        prop_assert!(all_exported(&rig, false).contains(&core));
        let exported = all_exported(&rig, true);
        for start in 0..=core.len() - 6 {
            let piece = &core[start..start + 6];
            prop_assert!(!exported.contains(piece), "{:?}", exported.lines().find(|line| line.contains(piece)));
        }

        let (replay, page) = rig.load(&rig.path("out.zip"));
        let redacted = redact(&text);
        prop_assert_eq!(replay.problems, vec![]);
        prop_assert_eq!([&page.items[1].text, &page.items[2].text], [&*redacted, "other words"]);
        for prompt in [&Prompt::from_item(page.items[0].clone()).unwrap(), &page.queue.prompts[0].prompt] {
            let chips: Vec<_> = prompt.chips.iter().map(|chip| under_chip(&prompt.text, chip)).collect();
            prop_assert_eq!(chips, [&*redacted, "@文件.rs"]);
            prop_assert_eq!(&prompt.pastes[0].blob, &reins_store::blob_of(redacted.as_bytes()));
        }
    }
}

#[test]
fn a_secret_is_found_across_the_parts_in_which_a_blob_or_a_long_event_is_read() {
    let rig = Rig::new();
    // Parts and windows end at multiples of 32 KiB, and a key lies across each of those.
    let block = format!("aB3aB3aB3aB3aB3aB3\n{}\nghp_aB3aB3aB3aB3aB3aB3", " ".repeat((32 << 10) - 42));
    let text = format!("{}aB3aB3aB3aB3aB3aB3", block.repeat(18)).replacen("aB3", "   ", 6);
    rig.add(tool(1, command("ls"), "", Some(rig.blob(text.clone()))));
    rig.add(message(2, &[&text]));
    assert!(!all_exported(&rig, true).contains("aB3"));
    let (replay, page) = rig.load(&rig.path("out.zip"));
    assert_eq!((replay.problems, page.items[1].text.matches("[redacted]").count()), (vec![], 18));
}

#[test]
fn the_end_of_a_long_output_does_not_show_the_rest_of_a_private_key() {
    let rig = Rig::new();
    let line = format!("{}\n", "Qm9keU9mVGhlS2V5".repeat(4));
    let (begin, end) = ("-----BEGIN PRIVATE KEY-----\n", "-----END PRIVATE KEY-----\ndone");
    let whole = rig.blob(format!("log\n{begin}{}{end}", line.repeat(3)));
    rig.add(tool(1, command("cat key"), &line, None));
    rig.add(streamed(1, &[&format!("{line}{end}")]));
    rig.add([item(1, ItemKind::Tool { call: command("cat key") }, Some(whole.clone()))]);
    rig.add(prompt(
        2,
        &Prompt { pastes: vec![Paste { name: "log".into(), lines: 7, blob: whole }], ..Prompt::default() },
    ));

    assert!(!all_exported(&rig, true).contains("Qm9ke"));
    let page = rig.load(&rig.path("out.zip")).1;
    assert_eq!(page.items[0].text, format!("{begin}[redacted]\n{end}"));
    assert_eq!(Prompt::from_item(page.items[1].clone()).unwrap().pastes[0].lines, 5);
}

#[test]
fn a_field_of_an_unknown_event_is_known_by_its_name() {
    let rig = Rig::new();
    rig.add_to("root", [json!({ "type": "new", "env": { "DB_PASSWORD": "swordfish", "DB_USER": "marlin" } })]);
    assert!(all_exported(&rig, true).contains(r#"{"DB_PASSWORD":"[redacted]","DB_USER":"marlin"}"#));
}

#[test]
fn the_users_rules_and_memory_are_left_out_unless_nothing_is_redacted() {
    let rig = Rig::new();
    let given = json!({
        "harness": "h", "thread": "t", "turn": 1, "route": "first_prompt", "text": "Lives in Cork", "summarised": false,
    });
    rig.add_to("root", [json!({ "type": "instructed", "instructions": given })]);
    assert_eq!([true, false].map(|redact| all_exported(&rig, redact).contains("Cork")), [false, true]);
}

#[test]
fn a_call_on_a_private_file_is_left_out_with_its_output() {
    let rig = Rig::new();
    let change = FileChange {
        path: "/project/.env".into(),
        kind: ChangeKind::Add,
        diff: "+walrus".into(),
        full_diff: Some(rig.blob("+walrus and more")),
        added: 1,
        removed: 0,
    };
    let edit = ToolCall { action: ToolAction::Edit, changes: vec![change], ..ToolCall::default() };
    let kind = RequestKind::Approval { call: command("echo walrus >> .env"), reason: None, scope: None, rules: vec![] };
    rig.add(tool(1, command("cat .env"), "walrus", Some(rig.blob("a long walrus"))));
    rig.add(tool(2, edit, "", None));
    rig.add(tool(3, command("cat README"), "seal", None));
    rig.add([
        Event::RequestOpened { request: Box::new(Request { id: 1, item: None, subagent: None, origin: None, kind }) },
        ended(1),
    ]);

    let all = all_exported(&rig, true);
    assert!(all.contains("seal") && !all.contains("walrus"), "{all}");
    assert_eq!(check(&rig.path("out.zip")).problems, []);
    assert!(rig.markdown(false).contains("walrus"));
}
