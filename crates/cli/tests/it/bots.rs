//! Chat bots in `reins serve`, between a fake chat service and the built-in harness.

use std::fs;

use reins_testkit::Lab;
use reins_testkit::chat::{APP_ID, FakeChat, SECRET, Sent};
use serde_json::{Value, json};

use crate::support::{Finished, REINS, Running, Terminal, eventually, files_holding, project_files, script};

struct Rig {
    server: Option<Running>,
    chat: FakeChat,
    lab: Lab,
}

impl Rig {
    fn new(service: &str, flags: &[&str]) -> Self {
        let mut lab = Lab::new(&["reins"]).unwrap();
        lab.environment.insert("BOT_SECRET".into(), SECRET.into());
        let chat = if service == "qq" { FakeChat::qq() } else { FakeChat::feishu() }.unwrap();
        let mut rig = Self { server: None, chat, lab };
        // Before the bot exists, which the server must notice.
        rig.serve();
        rig.add(service, flags).exited(0);
        rig
    }

    fn add(&self, service: &str, flags: &[&str]) -> Finished {
        let (url, token_url) = (self.chat.url(), self.chat.token_url());
        let app = ["--service", service, "--app-id", APP_ID, "--secret-env", "BOT_SECRET", "--harness", "reins"];
        let places = ["--base-url", url, "--token-url", &token_url];
        self.lab.reins(&[&["bot", "add", "work", "--json"], &app[..], &places, flags].concat())
    }

    /// Kills the server, if there is one, and starts another.
    fn serve(&mut self) {
        self.server = None;
        self.server.insert(self.lab.start(&["serve", "--json"])).next_json();
    }

    /// Pairs `owner`, whose private chat has the same id.
    fn paired(self, flags: &[&str]) -> Self {
        let made = self.lab.reins(&[&["bot", "pair", "work", "--json"], flags].concat()).json();
        assert!(self.ask(&format!("/pair {}", made["code"].as_str().unwrap())).starts_with("You are paired."));
        self
    }

    fn ask(&self, text: &str) -> String {
        self.ask_as("owner", text)
    }

    fn ask_as(&self, person: &str, text: &str) -> String {
        self.chat.say(person, person, text);
        self.next()
    }

    fn next(&self) -> String {
        self.chat.next_sent().text
    }

    /// The next two messages, which may come in either order.
    fn next_two(&self) -> [String; 2] {
        let mut both = [self.next(), self.next()];
        both.sort();
        both
    }

    fn bot(&self) -> Value {
        self.lab.reins(&["bot", "list", "--json"]).json()[0].take()
    }

    fn sessions(&self) -> usize {
        self.lab.reins(&["session", "list", "--json"]).json().as_array().unwrap().len()
    }

    /// A message that was sent, but not yet struck off when the server is killed, would be sent again.
    fn await_empty_outbox(&self) {
        let record = self.lab.reins_home.join("bots/work.json");
        eventually("all is sent", || fs::read_to_string(&record).unwrap().contains(r#""outbox":[],"in_hand":null"#));
    }
}

fn tag_of(card: &str) -> &str {
    card.rsplit_once("/deny ").expect(card).1
}

#[test]
fn only_a_paired_persons_answer_counts_and_only_for_its_own_request() {
    let rig = Rig::new("feishu", &["--groups", "off"]).paired(&[]);
    // A reply to this would come before the stranger's.
    rig.chat.say_in_group("team", "owner", "/status");
    assert!(rig.ask_as("stranger", "hello").contains("only paired people"));
    let write = |path| json!({ "write": { "path": path, "content": "x" } });
    rig.chat.say("owner", "owner", script![write("first"), write("second"), { "text": "Finished" }]);
    let Sent { text, buttons, .. } = rig.chat.next_sent();
    let first = tag_of(&text);
    assert_eq!(buttons, [("Allow".into(), format!("/allow {first}")), ("Deny".into(), format!("/deny {first}"))]);

    rig.chat.click("owner", "stranger", &buttons[1].1);
    rig.chat.say("owner", "stranger", &buttons[1].1);
    assert!(rig.ask("/status").contains("Waiting for an answer"));
    rig.chat.click("owner", "owner", &buttons[0].1);
    let [allowed, card] = rig.next_two();
    assert_eq!(allowed, format!("Allowed: {first}"));
    assert!(rig.ask(&buttons[0].1).starts_with("No request with that tag"));

    rig.chat.say("owner", "owner", &format!("/deny {} not that one", tag_of(&card)));
    assert_eq!(rig.next_two()[1], "Finished");
    assert_eq!(project_files(&rig.lab), ["first"]);
    assert!(rig.lab.model.requests().last().unwrap().mentions("not that one"));

    rig.lab.reins(&["bot", "people", "work", "--remove", "owner"]).exited(0);
    assert!(rig.ask("/status").contains("only paired people"));
}

#[test]
fn a_command_whose_end_was_not_shown_cannot_be_allowed() {
    let rig = Rig::new("feishu", &[]).paired(&[]);
    rig.chat.say("owner", "owner", script![{ "shell": format!("echo {}; touch hidden", "pad ".repeat(13_000)) }]);
    let card = std::iter::repeat_with(|| rig.chat.next_sent()).find(|sent| !sent.buttons.is_empty()).unwrap();
    assert_eq!(card.buttons.len(), 1);
    assert!(rig.ask(&format!("/allow {}", tag_of(&card.text))).starts_with("Not all of it"));
    assert_eq!(project_files(&rig.lab), [""; 0]);
}

#[test]
fn a_chat_keeps_its_session_across_a_restart_and_no_message_runs_twice() {
    let mut rig = Rig::new("feishu", &[]).paired(&[]);
    assert_eq!(rig.ask("marmalade"), "ok");
    rig.await_empty_outbox();
    assert_eq!(rig.bot()["status"], "connected");
    rig.server = None;
    assert_eq!(rig.bot()["status"], "stopped");
    rig.serve();
    rig.chat.repeat();
    assert_eq!(rig.ask("quince"), "ok");
    let requests = rig.lab.model.requests();
    assert!(requests.len() == 2 && requests[1].mentions("marmalade") && requests[1].mentions("quince"));

    assert!(rig.ask("/new").contains("new session"));
    assert_eq!((rig.ask("damson"), rig.sessions()), ("ok".to_owned(), 2));
    assert!(rig.ask("/switch").starts_with("1. damson (reins) ←\n2. marmalade (reins)"));
    assert_eq!(rig.ask("/switch 2"), "Switched to marmalade");
    rig.lab.add_bad_harness(&[]);
    assert!(rig.ask("/switch bad /mode full").starts_with("Write what you want done"));
    rig.chat.say("owner", "owner", "/switch bad go on");
    let [switched, reply] = rig.next_two();
    assert!(switched == "Switched to bad" && reply.contains("heard: "), "{switched} {reply}");
}

#[test]
fn a_chat_is_told_once_of_a_prompt_that_a_kill_cut_off() {
    let mut rig = Rig::new("feishu", &[]).paired(&[]);
    rig.await_empty_outbox();
    let guard = r#"if grep -q marmalade; then touch "$REINS_HOME/../held"; sleep 600; fi"#;
    rig.lab.reins(&["hooks", "add", "slow", "--event", "prompt", "--timeout", "600", guard]).exited(0);
    rig.chat.say("owner", "owner", "marmalade");
    eventually("the guard has it", || rig.lab.reins_home.join("../held").exists());
    rig.serve();
    assert!(rig.next().starts_with("Reins stopped while it was taking your last message."));
    rig.await_empty_outbox();
    rig.serve();
    assert_eq!(rig.ask("quince"), "ok");
    assert!(!rig.lab.model.requests().iter().any(|request| request.mentions("marmalade")));
}

#[test]
fn on_qq_messages_queue_behind_a_question_and_stop_drops_them() {
    let rig = Rig::new("qq", &[]).paired(&[]);
    let question = json!({ "ask": { "question": "Which?", "options": ["Plum", "Sloe"] } });
    let card = rig.ask(script![question, { "text": "Noted" }]);
    assert!(card.contains("2. Sloe"), "{card}");
    assert!(rig.ask(script![question]).starts_with("Queued."));
    assert!(rig.ask("/new").contains("at work"));
    assert!(rig.ask(&format!("/allow {}", tag_of(&card))).starts_with("Reply /answer"));
    rig.chat.say("owner", "owner", &format!("/answer {} 2", tag_of(&card)));
    let said = [rig.next(), rig.next(), rig.next()];
    assert!(said.contains(&"Noted".to_owned()) && said.iter().any(|text| text.contains("Which?")), "{said:?}");

    assert!(rig.ask("never sent").starts_with("Queued."));
    assert_eq!(rig.ask("/stop"), "Stopped.");
    assert!(rig.ask("/status").ends_with("Idle · Queued: 0"));
    assert!(!rig.lab.model.requests().iter().any(|request| request.mentions("never sent")));
}

#[test]
fn a_chats_work_stops_when_the_leave_for_it_is_taken_back() {
    let question = json!({ "ask": { "question": "Which?", "options": ["Plum", "Sloe"] } });
    for change in ["unpair", "lower", "disable", "by hand", "remove"] {
        let rig = Rig::new("feishu", &["--access", "edits"]).paired(&[]);
        assert!(rig.ask(script![question]).contains("Which?"));
        assert!(rig.ask("never sent").starts_with("Queued."));
        let id = rig.bot()["chats"][0]["session"].as_str().unwrap().to_owned();
        let changed = match change {
            "unpair" => rig.lab.reins(&["bot", "people", "work", "--remove", "owner"]),
            "lower" => rig.add("feishu", &["--replace", "--access", "ask"]),
            "by hand" => {
                let path = rig.lab.reins_home.join("settings.toml");
                let off = fs::read_to_string(&path).unwrap().replace("[bot.work]", "[bot.work]\nenabled = false");
                fs::write(path, off).unwrap();
                rig.lab.reins(&["bot", "list"])
            }
            _ => rig.lab.reins(&["bot", change, "work"]),
        };
        changed.exited(0);
        eventually(change, || rig.lab.reins(&["queue", "list", id.as_str(), "--json"]).json()["paused"] == true);
        assert!(!rig.lab.model.requests().iter().any(|request| request.mentions("never sent")));
    }
}

#[test]
fn a_title_that_was_cut_in_a_secret_shows_none_of_it() {
    let rig = Rig::new("feishu", &[]).paired(&[]);
    let key = concat!("sk-", "proj-zq81mn4vb7xlw02kdy5ths63rfj9");
    assert_eq!(rig.ask(&format!("{}{key}", "word ".repeat(13))), "ok");
    let status = rig.ask("/status");
    assert!(status.starts_with("word") && !status.contains("zq81"), "{status}");
}

#[test]
fn a_reply_is_redacted_split_and_held_until_qq_takes_more() {
    let rig = Rig::new("qq", &["--access", "full"]).paired(&[]);
    let key = concat!("sk-", "proj-zq81mn4vb7xlw02kdy5ths63rfj9");
    let reply = rig
        .ask(script![{ "shell": "echo ${BOT_SECRET-unset} > seen" }, { "text": format!("@everyone {key} {SECRET}") }]);
    assert_eq!(reply, "＠everyone [redacted] [redacted]");
    assert_eq!(fs::read_to_string(rig.lab.project.join("seen")).unwrap(), "unset\n");

    // Five pieces, and QQ takes four replies to a message.
    let first = [rig.ask(script![{ "text": "长", "repeat": 6000 }]), rig.next(), rig.next(), rig.next()];
    assert_eq!(first.concat() + &rig.ask("/status"), "长".repeat(6000));
}

#[test]
fn a_guests_model_is_given_no_tool_rule_memory_project_or_other_conversation() {
    let rig = Rig::new("feishu", &["--groups", "open", "--access", "full"]).paired(&[]);
    fs::create_dir_all(rig.lab.reins_home.join("rules")).unwrap();
    fs::write(rig.lab.reins_home.join("rules/personal.md"), "Rule of medlar").unwrap();
    fs::write(rig.lab.project.join("AGENTS.md"), "Project of loquat").unwrap();
    rig.lab.reins(&["memory", "add", "--kind", "constraint", "Always keep the jujube"]).exited(0);
    let ask = |person, text: &str| {
        rig.chat.say_in_group("team", person, text);
        rig.next()
    };
    let private = ["medlar", "loquat", "jujube", "marmalade", "my 项目"];
    assert_eq!(ask("owner", "marmalade"), "ok");
    let owners = rig.lab.model.requests().pop().unwrap();
    assert_eq!(private.map(|word| owners.mentions(word)), [true; 5]);

    assert_eq!([ask("guest", "quince"), ask("other", "damson")], ["ok", "ok"]);
    ask("guest", script![{ "shell": "touch made" }]);
    let guests = rig.lab.model.requests().pop().unwrap();
    assert!(guests.mentions("quince") && !guests.mentions("damson"));
    assert_eq!(private.map(|word| guests.mentions(word)), [false; 5]);
    assert!(guests.body["tools"].as_array().is_none_or(Vec::is_empty), "{}", guests.body);
    assert_eq!((project_files(&rig.lab), rig.sessions()), (vec!["AGENTS.md".to_owned()], 1));
    assert_eq!(files_holding("quince", &rig.lab.reins_home), "");

    assert_eq!(ask("guest", "/status"), "Only paired people can do that.");
    let answers: Vec<_> = (0..4).map(|_| ask("guest", "again")).collect();
    assert_eq!(answers.iter().map(|text| text.contains("too many")).collect::<Vec<_>>(), [false, false, false, true]);
    assert!(rig.ask_as("guest", "hello").contains("only paired people"));
}

#[test]
fn the_request_of_a_scheduled_run_goes_to_the_owner_chat_and_no_other_sessions_does() {
    let rig = Rig::new("feishu", &[]).paired(&["--owner"]);
    let prompt = script![{ "write": { "path": "nightly", "content": "x" } }, { "text": "Done" }];
    rig.lab.reins(&["cron", "add", "daily 03:00", prompt, "--name", "night", "--harness", "reins"]).exited(0);
    rig.lab.reins(&["run", "--approve", "no", prompt]).exited(0);
    let run = rig.lab.start(&["cron", "run", "night", "--approve", "wait"]);
    let card = rig.next();
    assert!(card.starts_with("Approval needed · night"), "{card}");
    assert!(rig.ask(&format!("/allow {}", tag_of(&card))).starts_with("Allowed"));
    run.finish().exited(0);
    assert_eq!(project_files(&rig.lab), ["nightly"]);
}

#[test]
fn a_bot_follows_its_settings_and_says_why_it_cannot_run() {
    let rig = Rig::new("feishu", &["--access", "edits"]).paired(&[]);
    assert_eq!(rig.ask("hello"), "ok");
    rig.await_empty_outbox();
    assert_eq!(rig.add("feishu", &[]).exited(1).error_code(), "exists");
    let file = rig.lab.reins_home.join("settings.toml");
    let settings = fs::read_to_string(&file).unwrap();
    fs::write(&file, settings.replace("BOT_SECRET", "NOT_SET")).unwrap();
    eventually("it fails", || rig.bot()["status"] == "failed");
    assert!(rig.bot()["last_error"]["message"].as_str().unwrap().contains("$NOT_SET"));

    fs::write(&file, format!("language = 'zh'\n{}", settings.replace("\"edits\"", "\"read-only\""))).unwrap();
    assert!(rig.ask("hello").starts_with("这是一个新会话"));
    assert_eq!(rig.next(), "ok");
    assert!(rig.ask("/status").contains("read-only"));

    let mut inside = rig.lab.command(REINS);
    let refused = Running::spawn(inside.env("REINS_SESSION", "s").args(["bot", "pair", "work", "--json"]), "").finish();
    assert_eq!(refused.error_code(), "inside_session");
    rig.lab.reins(&["bot", "remove", "work"]).exited(0);
    assert_eq!(rig.lab.reins(&["bot", "list", "--json"]).json(), json!([]));
}

#[test]
fn an_open_chat_is_refused_where_only_a_harness_could_answer() {
    let lab = Lab::new(&[]).unwrap();
    lab.add_bad_harness(&[]);
    let app = ["--service", "qq", "--app-id", "1", "--secret-env", "BOT_SECRET", "--private", "open"];
    let refused = lab.reins(&[&["bot", "add", "work", "--json"], &app[..]].concat()).exited(1);
    assert_eq!(refused.error_code(), "unsupported");
}

#[test]
fn with_no_keyring_a_secret_is_refused_and_written_nowhere() {
    let lab = Lab::new(&["reins"]).unwrap();
    let add = ["bot", "add", "work", "--json", "--service", "qq", "--app-id", "1", "--secret-stdin"];
    assert_eq!(Running::spawn(lab.command(REINS).args(add), SECRET).finish().error_code(), "keyring");
    assert_eq!(lab.reins(&["bot", "list", "--json"]).json(), json!([]));
    assert_eq!(files_holding(SECRET, &lab.reins_home), "");
}
