//! Several accounts of the real Codex and Claude Code.

use std::fs;
use std::path::{Path, PathBuf};

use reins_protocol::{Access, FailureClass, LoginState, Notice, TurnStatus};
use reins_testkit::Lab;
use serde_json::{Value, json};

use crate::support::{App, Running, Terminal, model_heard, script};

/// What only the account's own instructions say.
const MOTTO: &str = "the-motto-of-work";

struct Vendor {
    id: &'static str,
    /// Points the account at the scripted model, with no key.
    prepare: fn(&Lab, &Path),
    sign_in: fn(&Lab, &Path),
}

const CODEX: Vendor = Vendor {
    id: "codex",
    prepare: |lab, folder| {
        let config = fs::read_to_string(lab.home.join(".codex/config.toml")).unwrap();
        let config = config.replace(r#"env_key = "CODEX_LAB_KEY""#, "requires_openai_auth = true");
        fs::write(folder.join("config.toml"), config).unwrap();
        fs::write(folder.join("AGENTS.md"), MOTTO).unwrap();
    },
    sign_in: |lab, folder| {
        let mut login = lab.command("codex");
        Running::spawn(login.args(["login", "--with-api-key"]).env("CODEX_HOME", folder), "dummy").finish().exited(0);
    },
};

const CLAUDE: Vendor = Vendor {
    id: "claude",
    prepare: |lab, folder| {
        claude_settings(folder, &json!({ "ANTHROPIC_BASE_URL": lab.model.url() }));
        fs::write(folder.join("CLAUDE.md"), MOTTO).unwrap();
    },
    sign_in: |lab, folder| {
        claude_settings(folder, &json!({ "ANTHROPIC_BASE_URL": lab.model.url(), "ANTHROPIC_API_KEY": "dummy" }));
    },
};

fn claude_settings(folder: &Path, env: &Value) {
    fs::write(folder.join("settings.json"), json!({ "env": env }).to_string()).unwrap();
}

impl Vendor {
    fn add_work(&self, lab: &Lab) -> PathBuf {
        let added = lab.reins(&["account", "add", self.id, "Work", "--json"]).json();
        let folder = PathBuf::from(added["folder"].as_str().unwrap());
        (self.prepare)(lab, &folder);
        folder
    }

    fn a_session_passes_between_accounts(&self) {
        let app = App::new(&[self.id]);
        let (lab, login) = (&app.lab, || app.call(app.kernel.harness_check(self.id.into(), Some("work".into()))).login);
        let folder = self.add_work(lab);
        // Although the user's environment has a key.
        assert_eq!(login(), LoginState::SignedOut);
        (self.sign_in)(lab, &folder);
        assert_eq!(login(), LoginState::SignedIn);

        let mut session = app.session(self.id, Access::Ask);
        session.turn("The first word is apricot").replied("ok");
        assert!(!model_heard(lab, MOTTO));

        session.configure(|config| config.account = Some("work".into()));
        let second = session.turn("The second word is biscuit").replied("ok");
        assert_eq!(second.turn.account.as_deref(), Some("work"));
        assert_eq!(second.notices(Notice::AccountSwitched), ["work"]);
        assert!(model_heard(lab, MOTTO) && model_heard(lab, "User: The first word is apricot"));

        session.configure(|config| config.account = None);
        let third = session.turn("Which words?").replied("ok");
        assert_eq!((third.turn.account.as_deref(), third.notices(Notice::ThreadReplaced)), (None, vec![]));
        assert!(!model_heard(lab, MOTTO) && model_heard(lab, "User: The second word is biscuit"));
        // From its own thread, and not from a packet.
        assert!(model_heard(lab, "apricot") && !model_heard(lab, "User: The first word"));
    }

    fn a_quota_failure_offers_another_account(&self) {
        let lab = Lab::new(&[self.id]).unwrap();
        (self.sign_in)(&lab, &self.add_work(&lab));
        let prompt = format!("apricot {}", script![{ "status": 429, "text": "Rate limit reached" }]);
        let failed = lab.reins(&["run", "--harness", self.id, &prompt]).exited(1);
        let offer = failed.stderr.lines().find(|line| line.ends_with("--account work PROMPT"));
        let mut offer: Vec<_> = offer.expect(&failed.stderr).split_whitespace().skip(1).collect();
        offer.pop();
        let next = script![{ "text": "Carried on" }];
        offer.push(next);
        assert_eq!(lab.reins(&offer).exited(0).stdout.trim(), "Carried on");
        assert!(model_heard(&lab, MOTTO) && model_heard(&lab, "apricot"));
    }
}

#[test]
fn a_codex_session_passes_between_accounts() {
    CODEX.a_session_passes_between_accounts();
}

#[test]
fn a_claude_session_passes_between_accounts() {
    CLAUDE.a_session_passes_between_accounts();
}

#[test]
fn codex_offers_another_account_after_a_quota_failure() {
    CODEX.a_quota_failure_offers_another_account();
}

#[test]
fn claude_offers_another_account_after_a_quota_failure() {
    CLAUDE.a_quota_failure_offers_another_account();
}

#[test]
fn the_conversation_still_carries_over_to_an_account_that_had_to_sign_in_first() {
    let app = App::new(&["claude"]);
    let folder = CLAUDE.add_work(&app.lab);
    let mut session = app.session("claude", Access::Ask);
    session.turn("The word is apricot").replied("ok");
    session.configure(|config| config.account = Some("work".into()));
    let failure = session.turn("Which word?").ended(TurnStatus::Failed).turn.failure;
    assert_eq!(failure.unwrap().class, FailureClass::Login);

    (CLAUDE.sign_in)(&app.lab, &folder);
    session.turn("Which word?").replied("ok");
    assert!(model_heard(&app.lab, MOTTO) && model_heard(&app.lab, "apricot"));
}

#[test]
fn accounts_are_added_and_removed_and_a_folder_is_never_deleted() {
    let lab = Lab::new(&[]).unwrap();
    let account = |arguments: &[&str]| lab.reins(&[&["account", "--json"], arguments].concat());
    let folder = account(&["add", "codex", "工作"]).json()["folder"].clone();
    assert_eq!(folder, json!(lab.reins_home.join("accounts/codex/工作")));
    assert_eq!(account(&["add", "claude", "mine", "--folder", "."]).json()["folder"], json!(lab.project));

    let refused: [(&[&str], _); 7] = [
        (&["add", "codex", "工作"], "invalid"),
        (&["add", "codex", "Default"], "invalid"),
        (&["add", "codex", "../up"], "invalid"),
        (&["add", "codex", ""], "invalid"),
        (&["add", "codex", "other", "--folder", "nowhere"], "not_found"),
        (&["add", "cline", "other"], "unsupported"),
        (&["remove", "codex", "mine"], "not_found"),
    ];
    for (arguments, code) in refused {
        assert_eq!(account(arguments).exited(1).error_code(), code, "{arguments:?}");
    }

    account(&["remove", "codex", "工作"]).exited(0);
    assert!(Path::new(folder.as_str().unwrap()).is_dir());
    let left = account(&["list"]).json();
    assert_eq!((left.as_array().unwrap().len(), &left[0]["name"]), (1, &json!("mine")));
    let run = lab.reins(&["run", "--json", "--harness", "codex", "--account", "工作", "hello"]);
    assert_eq!(run.exited(1).error_code(), "not_found");
}
