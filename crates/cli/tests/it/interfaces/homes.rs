//! Each zip in `tests/homes` is a home that a released version wrote, with its projects and what that version read
//! from it. `docs/storage.md` says how to add one.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use reins_protocol::{Answer, Event, UsageBy};
use reins_testkit::Lab;
use serde_json::Value;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::shape::first_loss;
use super::tour;
use super::visitor::{self, Visitor};
use crate::support::{App, Terminal, model_heard, script};

const ZIPS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/homes");
/// A home holds paths and their hashes, so it is opened where it was written.
const PLACE: &str = "/var/tmp/reins-old-home";
/// In a zip, it stands for the address of the scripted model.
const MODEL: &str = "http://model.invalid";
const AGENT: &str = "bad-harness.mjs";
/// What a run leaves that is of that run alone, and what the next one is given afresh.
const LEFT_OUT: [&str; 4] = ["given", "reins/logs", "reins/run", AGENT];
const YEAR_3000: i64 = 32_503_680_000_000;

/// The sole use of [`PLACE`], which is empty before and gone after.
struct Place {
    _lock: File,
}

impl Place {
    fn take() -> (Self, Lab) {
        let (place, lock) = (Path::new(PLACE), File::open("/var/tmp").unwrap());
        lock.lock().unwrap();
        let _ = fs::remove_dir_all(place);
        let mut lab = Lab::new(&["reins"]).unwrap();
        let (settings, git) = (lab.reins_home.join("settings.toml"), lab.home.join(".gitconfig"));
        (lab.home, lab.reins_home, lab.project) = (place.join("home"), place.join("reins"), place.join("my 项目"));
        for folder in [place, &lab.home, &lab.reins_home, &lab.project] {
            fs::create_dir(folder).unwrap();
        }
        fs::copy(settings, lab.reins_home.join("settings.toml")).unwrap();
        fs::copy(git, lab.home.join(".gitconfig")).unwrap();
        fs::copy(lab.root.join(AGENT), place.join(AGENT)).unwrap();
        for (name, folder) in [("HOME", &lab.home), ("REINS_HOME", &lab.reins_home)] {
            lab.environment.insert(name.to_owned(), folder.to_str().unwrap().to_owned());
        }
        (Self { _lock: lock }, lab)
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(PLACE);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "a home names folders by their real paths, and /var/tmp is a link here")]
fn every_earlier_home_opens_whole() {
    let zips: Vec<_> = fs::read_dir(ZIPS).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!zips.is_empty());
    for zip in zips {
        println!("opening {}", zip.display());
        let (_place, lab) = Place::take();
        ZipArchive::new(File::open(zip).unwrap()).unwrap().extract(PLACE).unwrap();
        let settings = lab.reins_home.join("settings.toml");
        fs::write(&settings, fs::read_to_string(&settings).unwrap().replace(MODEL, lab.model.url())).unwrap();

        gives_the_same_answers(&lab);
        // It compares each projection with its log played afresh, and each blob with its hash.
        let check = lab.reins(&["--json", "storage", "check"]).json();
        assert!(check["ok"] == true && check["blobs"].as_u64() > Some(0), "{check}");
        let config = lab.reins(&["--json", "config", "check"]).json();
        assert_eq!(config["mistakes"], Value::Array(Vec::new()));
        can_be_worked_in(&App::open(lab));
    }
}

fn gives_the_same_answers(lab: &Lab) {
    let answers = fs::read_to_string(Path::new(PLACE).join("answers.json")).unwrap().replace(MODEL, lab.model.url());
    let answers: Vec<visitor::Answer> = serde_json::from_str(&answers).unwrap();
    assert!(!answers.is_empty());
    for visitor::Answer { arguments, printed } in answers {
        let now = lab.reins(&arguments.iter().map(String::as_str).collect::<Vec<_>>()).json();
        assert_eq!(first_loss(&printed, &now), None, "reins {}", arguments.join(" "));
    }
}

fn can_be_worked_in(app: &App) {
    let lab = &app.lab;
    let main = app.call(app.kernel.session_search("Noted".into(), 1)).remove(0).session.id;
    let usage = app.call(app.kernel.usage_report(vec![0, YEAR_3000], UsageBy::Harness));
    assert!(usage.total.tokens.value.unwrap().output > 0 && usage.total.cost_usd.value > Some(0.0), "{usage:?}");

    // A kind of event that is no longer known would be passed over in silence.
    let mut session = app.watch(main.clone());
    (0..3).for_each(|_| session.pass_turn());
    let allowed = |event: &&Event| matches!(event, Event::RequestSettled { answer: Some(Answer::Allow), .. });
    assert_eq!(session.events().iter().filter(allowed).count(), 3);

    let notes = || fs::read_to_string(lab.project.join("notes.txt")).unwrap();
    lab.reins(&["storage", "prune"]).exited(0);
    lab.reins(&["undo", main.as_str()]).exited(0);
    assert_eq!(notes(), "one\n");
    lab.reins(&["redo", main.as_str()]).exited(0);
    assert_eq!(notes(), "one\ntwo\n");

    lab.reins(&["run", "--session", main.as_str(), script![{ "text": "Again" }]]).exited(0);
    for words in ["Started with 榅桲", "Noted", "Answer in few words", "Jars are glass", "How to make jam"] {
        assert!(model_heard(lab, words), "{words}");
    }
    assert!(!model_heard(lab, "<record>"), "its thread was replaced by a packet");
    lab.reins(&["rules", "uninstall", "--harness", "codex"]).exited(0);
    assert!(!lab.home.join(".codex/AGENTS.md").exists());
}

#[test]
#[ignore = "it writes this version's home into tests/homes, for a release"]
fn write_this_versions_home() {
    let (_place, lab) = Place::take();
    let mut user = Visitor::new(lab);
    tour::set_up(&mut user);
    tour::work(&mut user);
    tour::read(&mut user);
    user.write("../answers.json", serde_json::to_vec_pretty(&user.answers).unwrap());
    // Snapshots expire 30 days after their last use, and the undo must work in any year.
    let snapshots = rusqlite::Connection::open(user.lab.reins_home.join("snapshots/1.db")).unwrap();
    assert_ne!(snapshots.execute("UPDATE snapshots SET used = ?", [YEAR_3000]).unwrap(), 0);
    drop(snapshots);

    let mut zip = ZipWriter::new(std::io::Cursor::new(Vec::new()));
    pack(&user.lab, &mut zip, Path::new(PLACE));
    fs::create_dir_all(ZIPS).unwrap();
    let path = PathBuf::from(ZIPS).join(concat!(env!("CARGO_PKG_VERSION"), ".zip"));
    let mut file = File::create_new(path).expect("a version's home is written once, and never changed");
    file.write_all(zip.finish().unwrap().get_ref()).unwrap();
}

fn pack(lab: &Lab, zip: &mut ZipWriter<std::io::Cursor<Vec<u8>>>, folder: &Path) {
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let path = entry.path();
        let name = path.strip_prefix(PLACE).unwrap().to_str().unwrap();
        if LEFT_OUT.contains(&name) {
            continue;
        }
        assert!(!path.is_symlink(), "{name} is a link");
        if path.is_dir() {
            zip.add_directory(name, SimpleFileOptions::default()).unwrap();
            pack(lab, zip, &path);
            continue;
        }
        let text = String::from_utf8(fs::read(&path).unwrap());
        let bytes = text.map_or_else(|error| error.into_bytes(), |text| text.replace(lab.model.url(), MODEL).into());
        for of_this_machine in
            [lab.root.to_str().unwrap(), env!("CARGO_BIN_EXE_reins"), &lab.environment["REINS_LAB_KEY"]]
        {
            assert!(!String::from_utf8_lossy(&bytes).contains(of_this_machine), "{name} holds {of_this_machine}");
        }
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(&bytes).unwrap();
    }
}
