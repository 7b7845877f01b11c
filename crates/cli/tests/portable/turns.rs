//! Turns, the files that they change, and several processes in one home.

use std::fs;

use serde_json::json;

use crate::terminal::Terminal;
use crate::{answer, await_reply, eventually, lab, model_heard, start, turn};

#[test]
fn files_written_by_any_spelling_of_their_path_are_undone_and_redone() {
    let lab = lab();
    let whole = lab.project.join("新 folder").join("b.txt");
    let steps = json!([
        { "write": { "path": "src/a.txt", "content": "a\r\n" } },
        { "write": { "path": whole, "content": "b" } },
        { "write": { "path": lab.project.canonicalize().unwrap().join("c.txt"), "content": "c" } },
        { "text": "Done" },
    ]);
    let session = turn(&lab, &["--access", "edits"], steps);
    let names = ["c.txt", "src/a.txt", "新 folder/b.txt"];
    assert_eq!(answer(&lab, &["undo", &session])["restored"], json!(names));
    assert_eq!(fs::read_dir(&lab.project).unwrap().count(), 0);
    answer(&lab, &["redo", &session]);
    assert_eq!(names.map(|name| fs::read_to_string(lab.project.join(name)).unwrap()), ["c", "a\r\n", "b"]);
}

#[test]
fn a_project_has_one_name_however_it_is_given() {
    let lab = lab();
    let (plain, exact) = (lab.project.to_str().unwrap(), lab.project.canonicalize().unwrap());
    let mut spellings = vec![exact.to_str().unwrap().to_owned(), plain.replace('\\', "/") + "/"];
    let shouted = plain.replace("my ", "MY ");
    spellings.extend(std::path::Path::new(&shouted).exists().then_some(shouted));
    for spelling in spellings {
        let session = turn(&lab, &["--cwd", &spelling], json!([{ "text": "Hi" }]));
        assert_eq!(answer(&lab, &["session", "show", &session])["cwd"], plain, "{spelling}");
    }
}

#[test]
fn a_command_runs_in_the_systems_shell() {
    let lab = lab();
    turn(&lab, &["--access", "full"], json!([{ "shell": "echo \"$((6*7)) 你好\"" }, { "text": "Done" }]));
    assert!(model_heard(&lab, "42 你好"));
}

#[test]
fn another_process_reaches_the_one_that_runs_a_session() {
    let lab = lab();
    let mut running = start(&lab, &[], json!([{ "text": "Working", "hold": true }]));
    let session = running.session();
    await_reply(&mut running, "Working");
    answer(&lab, &["queue", "add", &session, &reins_testkit::script(json!([{ "text": "Next" }]))]);
    lab.model.release();
    running.finish().exited(0);
    assert_eq!(answer(&lab, &["session", "show", &session])["turns"][1]["text"], "Next");
}

#[test]
fn a_session_whose_process_was_killed_goes_on() {
    let lab = lab();
    let mut running = start(&lab, &[], json!([{ "text": "Working", "hold": true }]));
    let session = running.session();
    await_reply(&mut running, "Working");
    drop(running);
    let status = || answer(&lab, &["session", "show", &session])["turns"][0]["status"].take();
    eventually("its lock is free", || status() == "interrupted");
    assert_eq!(turn(&lab, &["--session", &session], json!([{ "text": "Back" }])), session);
}

#[test]
fn a_backup_and_an_export_are_read_back() {
    let lab = lab();
    let kept = turn(&lab, &[], json!([{ "text": "Marmalade" }]));
    let backup = lab.root.join("我的 备份.zip").into_os_string().into_string().unwrap();
    answer(&lab, &["storage", "backup", "-o", &backup]);
    turn(&lab, &[], json!([{ "text": "Later" }]));
    answer(&lab, &["storage", "restore", &backup]);
    assert_eq!(answer(&lab, &["session", "list"]).as_array().unwrap().len(), 1);
    assert_eq!(answer(&lab, &["session", "search", "marmalade"])[0]["session"], kept);

    lab.reins(&["session", "export", &kept, "-o", "会话 1.zip"]).exited(0);
    assert!(lab.reins(&["replay", "会话 1.zip"]).exited(0).stdout.contains(&kept));
}
