//! A real Claude Code lead, with real Codex, Pi and OpenCode members, on a diamond of four tasks.
//!
//! ```text
//!        ┌─ 2 left (Pi) ────────┐
//! 1 base (Codex)                4 top (Codex)
//!        └─ 3 right (OpenCode) ─┘
//! ```
//!
//! `base` fails its check once. `left` and `right` both rewrite one line. `right` does not end before `left` has begun,
//! and `left` waits for an answer that `right` gives only after it has merged. So `left` always gets the conflict.

use reins_protocol::{Party, TaskState, Team, TeamPause};
use reins_testkit::{Lab, script};
use serde_json::{Value, json};

use crate::support::{Running, Terminal, await_no_processes, eventually};

const QUESTION: &str = "Which word did you write?";
const ANSWER: &str = "I wrote the word right.";
/// Words of Reins's own prompts.
const CONFLICT: &str = "These files conflict";
const CUT_OFF: &str = "Your last turn did not finish";
const ALL_ENDED: &str = "All tasks have ended";

#[track_caller]
fn sh(lab: &Lab, script: &str) -> String {
    Running::spawn(lab.command("sh").args(["-ec", script]), "").finish().exited(0).stdout
}

fn lab() -> Lab {
    let lab = Lab::new(&["claude", "codex", "pi", "opencode"]).unwrap();
    sh(&lab, "git init -q; echo first > shared.txt; git add -A; git commit -qm First");
    lab
}

/// A command that also signs a ledger outside the repository, where work that was done twice would show.
fn work(lab: &Lab, name: &str, command: &str) -> Value {
    json!({ "shell": format!("echo {name} >> {}/ledger; {command}", lab.home.display()) })
}

/// Only a task's own prompt has these words.
fn brief(task: &str) -> String {
    format!("This is the brief for {task}.")
}

/// With `holds`, Pi's model never ends the turn in which it gets the answer.
fn start_lead(lab: &Lab, holds: bool) -> Running {
    let task = |name: &str, owner: &str, needs: &[&str], check: &str, steps: Value| {
        let prompt = format!("{} {}", brief(name), script(steps));
        json!({ "name": name, "owner": owner, "needs": needs, "checks": [check], "prompt": prompt })
    };
    let left_has_begun = format!("until grep -q left {}/ledger; do sleep 0.05; done", lab.home.display());
    let base = json!([
        work(lab, "base", "echo unsound > base.txt"), { "text": "Laid" },
        { "when": "base.txt says unsound", "then": [work(lab, "repair", "echo sound > base.txt"), { "text": "Repaired" }] },
    ]);
    let left = json!([
        work(lab, "left", "echo left > shared.txt"),
        { "tool": "team_message", "args": { "to": "opal", "text": QUESTION, "await_reply": true } },
        { "text": "Asked" },
        { "when": ANSWER, "then": [{ "text": "Thanks", "hold": holds }] },
        { "when": CUT_OFF, "then": [{ "text": "It was all written already" }] },
        { "when": CONFLICT, "then": [
            work(lab, "resolve", "grep -q '^<<<<<<<' shared.txt && echo left and right > shared.txt"),
            { "text": "Kept both" },
        ] },
    ]);
    let right = json!([
        work(lab, "right", &format!("echo right > shared.txt; {left_has_begun}")), { "text": "Written" },
        { "when": QUESTION, "then": [
            { "tool": "team_message", "args": { "to": "pia", "text": ANSWER } },
            { "text": "Answered" },
        ] },
    ]);
    let top = json!([work(lab, "top", "cat base.txt shared.txt > top.txt"), { "text": "Joined" }]);
    let member = |name, harness| json!({ "name": name, "harness": harness, "role": "implementer" });
    let team = json!({
        "members": [member("cody", "codex"), member("pia", "pi"), member("opal", "opencode")],
        "tasks": [
            task("base", "cody", &[], "grep -qx sound base.txt || { echo base.txt says $(cat base.txt); exit 1; }", base),
            task("left", "pia", &["base"], "grep -q left shared.txt && grep -qx sound base.txt", left),
            task("right", "opal", &["base"], "grep -q right shared.txt && grep -qx sound base.txt", right),
            task("top", "cody", &["left", "right"], "grep -q 'left and right' top.txt", top),
        ],
    });
    let prompt = script(json!([
        { "tool": "team_add", "args": team }, { "text": "The team is at work" },
        { "when": ALL_ENDED, "then": [{ "text": "The diamond is done" }] },
    ]));
    lab.start(&["run", "--json", "--harness", "claude", "--access", "full", "--with", "codex,pi,opencode", &prompt])
}

#[track_caller]
fn team_of(lab: &Lab, lead: &str) -> Team {
    serde_json::from_value(lab.reins(&["team", "show", "--json", lead]).json()).unwrap()
}

fn states(team: &Team) -> Vec<TaskState> {
    team.tasks.iter().map(|task| task.progress.state).collect()
}

#[track_caller]
fn turns(lab: &Lab, session: &str) -> Vec<Value> {
    lab.reins(&["session", "show", "--json", session]).json()["turns"].as_array().unwrap().clone()
}

/// The bodies of the members' requests. Only Claude Code speaks Messages.
fn members_requests(lab: &Lab) -> Vec<String> {
    let requests = lab.model.requests().into_iter().filter(|request| !request.path.ends_with("/messages"));
    requests.map(|request| request.body.to_string()).collect()
}

#[track_caller]
fn assert_each_task_was_done_once(lab: &Lab, lead: &str) {
    let team = team_of(lab, lead);
    assert_eq!(states(&team), [TaskState::Done; 5], "{team:#?}");
    assert_eq!((team.pause, &team.troubles), (None, &Vec::new()));
    let facts: Vec<_> = team.tasks.iter().map(|task| (task.progress.round, task.resolves)).collect();
    assert_eq!(facts, [(1, None), (0, None), (0, None), (0, None), (0, Some(2))], "one repair, and one conflict");

    for (member, harness) in team.members.iter().zip(["codex", "pi", "opencode"]) {
        assert!(turns(lab, member.session.as_str()).iter().all(|turn| turn["harness"] == harness));
    }
    let between_members = team.messages.iter().filter_map(|message| match (message.from, message.to) {
        (Party::Member { member: from }, Party::Member { member: to }) => Some((from, to, message.text.as_str())),
        _ => None,
    });
    assert_eq!(between_members.collect::<Vec<_>>(), [(2, 3, QUESTION), (3, 2, ANSWER)]);
    for (member, text) in [(&team.members[2], QUESTION), (&team.members[1], ANSWER)] {
        // A task's script quotes the message that it reacts to.
        let prompts = turns(lab, member.session.as_str()).into_iter().map(|turn| turn["prompt"].to_string());
        let unscripted = |prompt: &String| prompt.matches(text).count() - prompt.matches("@script").count();
        assert_eq!(prompts.map(|prompt| unscripted(&prompt)).sum::<usize>(), 1, "{text}");
    }

    // A request holds the whole conversation, so a task that was handed out again would be in one twice.
    let requests = members_requests(lab);
    for task in ["base", "right", "top"] {
        assert_eq!(requests.iter().map(|body| body.matches(&brief(task)).count()).max(), Some(1), "{task}");
    }
    assert_eq!(sh(lab, "sort ~/ledger | xargs"), "base left repair resolve right top\n");

    let branch = team.branch.unwrap().name;
    assert_eq!(sh(lab, &format!("git show {branch}:top.txt")), "sound\nleft and right\n");
    let commits = sh(lab, &format!("git log --format=%b {branch} | grep '^Task' | sort"));
    let expected = (1..).zip(["cody", "pia", "opal", "cody", "pia"]);
    assert_eq!(commits, expected.map(|(task, by)| format!("Task {task} of a team, by {by}.\n")).collect::<String>());
    assert_eq!(sh(lab, "git status --porcelain; git log --format=%s"), "First\n", "the user's checkout is untouched");
    assert_eq!(turns(lab, lead).last().unwrap()["text"], "The diamond is done");
}

#[test]
fn a_lead_and_three_harnesses_complete_a_diamond() {
    let lab = lab();
    let run = start_lead(&lab, false).finish().exited(0);
    let (result, lead) = (run.result(), run.session());
    assert_each_task_was_done_once(&lab, &lead);
    assert_eq!((&result["text"], &result["team"]["active"]), (&json!("The diamond is done"), &json!(false)));
    assert_eq!(turns(&lab, &lead).len(), 2, "the lead is woken once");

    let branch = team_of(&lab, &lead).branch.unwrap().session;
    lab.reins(&["merge", branch.as_str()]).exited(0);
    assert_eq!(sh(&lab, "cat top.txt"), "sound\nleft and right\n");
    await_no_processes(&lab);
}

#[test]
fn the_diamond_is_killed_in_the_middle_and_finishes_with_no_task_done_twice() {
    let lab = lab();
    let mut run = start_lead(&lab, true);
    let lead = run.session();
    let mut answering = None;
    loop {
        let change = run.await_event("team")["change"].take();
        let delivery = &change["delivery"];
        if change["type"] == "sending" && delivery["to"]["member"] == 3 && delivery["messages"] != json!([]) {
            answering = Some(delivery["id"].clone());
        } else if change["type"] == "settled" && answering.as_ref() == Some(delivery) {
            break;
        }
    }
    // Once in its script, and once as the message.
    let pi_has_the_answer = |body: &String| body.contains(&brief("left")) && body.matches(ANSWER).count() > 1;
    eventually("Pi's turn is held", || members_requests(&lab).iter().any(pi_has_the_answer));
    let before = team_of(&lab, &lead);
    run.signal("KILL");
    assert_eq!(run.finish().code, None);
    await_no_processes(&lab);
    let asked = members_requests(&lab).len();

    let after = team_of(&lab, &lead);
    assert_eq!(after.pause, Some(TeamPause::Restarted));
    assert_eq!(states(&before), [TaskState::Done, TaskState::Working, TaskState::Done, TaskState::Pending]);
    assert_eq!([&after.tasks[0], &after.tasks[2]], [&before.tasks[0], &before.tasks[2]]);
    let whole = |team: &Team| {
        let members: Vec<_> = team.members.iter().map(|member| (member.spec.clone(), member.session.clone())).collect();
        let tasks: Vec<_> = team.tasks.iter().map(|task| (task.spec.clone(), task.progress.owner)).collect();
        (members, tasks, team.branch.clone())
    };
    assert_eq!(whole(&after), whole(&before));
    let listed = lab.reins(&["team", "list", "--json"]).json();
    assert_eq!((&listed[0]["active"], &listed[0]["needs_user"]), (&json!(false), &json!(true)));
    assert_eq!(members_requests(&lab).len(), asked, "nothing runs until the user says so");
    let branch = after.branch.unwrap().name;
    let merged = sh(&lab, &format!("git rev-parse {branch}"));

    lab.reins(&["team", "resume", "--json", &lead]).exited(0);
    assert_each_task_was_done_once(&lab, &lead);
    assert!(members_requests(&lab)[asked..].iter().all(|body| !body.contains(&brief("right"))), "OpenCode was done");
    sh(&lab, &format!("git merge-base --is-ancestor {} {branch}", merged.trim()));
}
