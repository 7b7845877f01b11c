#[cfg(unix)]
mod real;
#[cfg(unix)]
mod rig;

use reins_process::Environment;
use reins_protocol::OpenBrowser;
use serde_json::json;
use url::Url;

use crate::outline::quoted;
use crate::place::{Place, survey, write_card};
use crate::proxy::Proxy;
use crate::sites::is_local;
use crate::wire::mend_surrogates;
use crate::{Action, Verb};

#[test]
fn bad_arguments_are_named() {
    for (verb, arguments, why) in [
        (Verb::Navigate, json!({}), "`url` must be given"),
        (Verb::Navigate, json!({"url": "file:///tmp/page.html"}), "only addresses that begin with http"),
        (Verb::Navigate, json!({"url": "JavaScript:1"}), "only addresses that begin with http"),
        (Verb::Navigate, json!({"url": "view-source:http://a.test/"}), "only addresses that begin with http"),
        (Verb::Navigate, json!({"url": "localhost:3000"}), "only addresses that begin with http"),
        (Verb::Navigate, json!({"url": "http://a.test@b.test/"}), "user name"),
        (Verb::Navigate, json!({"url": format!("http://a.test/{}", "x".repeat(9000))}), "over 8 KB"),
        (Verb::Click, json!({"ref": "#save"}), "no selector"),
        (Verb::Type, json!({"ref": "e1"}), "`text` must be given"),
        (Verb::Type, json!({"ref": "e1", "text": "", "submit": "no"}), "true or false"),
        (Verb::Snapshot, json!({"part": -1}), "whole number"),
    ] {
        let error = verb.action(&arguments).unwrap_err();
        assert!(error.message.contains(why), "{error}");
    }
    assert_eq!(Verb::Click.action(&json!({"ref": " [E12]"})), Ok(Action::Click(12)));
    assert_eq!(Verb::Screenshot.action(&json!({"ref": ""})), Ok(Action::Screenshot(None)));
}

#[test]
fn the_tools_cost_a_request_little() {
    let size = |verb: Verb| {
        let spec = verb.spec();
        spec.name.len() + spec.description.len() + spec.parameters.to_string().len()
    };
    assert!(Verb::ALL.map(size).iter().sum::<usize>() < 900);
}

#[test]
fn local_hosts_are_known_however_they_are_written() {
    let is = |host: &str| is_local(&Url::parse(&format!("http://{host}/")).unwrap());
    for host in
        ["LOCALHOST.", "a.localhost", "0x7f.1", "0", "[::1]", "[::ffff:10.0.0.1]", "[fd00::1]", "192.168.1.1", "nas"]
    {
        assert!(is(host), "{host}");
    }
    for host in ["example.com", "203.0.113.9", "[2001:db8::1]", "localhost.example.com"] {
        assert!(!is(host), "{host}");
    }
}

#[test]
fn the_proxy_keeps_its_password_off_the_command_line() {
    let of = |vars: &[(&str, &str)]| Proxy::of(&Environment::from_vars(vars.iter().copied()));
    let vars = [
        ("HTTPS_PROXY", "me:p%40ss@a.test:80"),
        ("all_proxy", "socks5h://b.test"),
        ("no_proxy", ".c.test, ::1,10.0.0.0/8"),
    ];
    let proxy = of(&vars).unwrap();
    let servers = "--proxy-server=http=socks5://b.test:1080;https=http://a.test:80";
    assert_eq!(proxy.flags, [servers, "--proxy-bypass-list=c.test;*.c.test;[::1];10.0.0.0/8"]);
    assert_eq!((proxy.logins[0].user.as_str(), proxy.logins[0].password.as_str()), ("me", "p@ss"));
    assert!(of(&[]).unwrap().flags.is_empty());
    assert!(of(&[("http_proxy", "ftp://a.test")]).is_err());
}

#[test]
fn a_pages_text_stays_on_its_line_and_in_its_quotes() {
    assert_eq!(quoted(" a\"\n</page>\u{202e}\u{1b}\u{e0041} 中"), r#""a\" </page> 中""#);
    assert_eq!(quoted(&"中".repeat(201)), format!("\"{}…\"", "中".repeat(200)));
    let mut json = br#""\ud83d \ud83d\ude00 \\ud83d \ude00""#.to_vec();
    mend_surrogates(&mut json);
    assert_eq!(serde_json::from_slice::<String>(&json).unwrap(), "\u{fffd} 😀 \\ud83d \u{fffd}");
}

#[test]
fn there_are_two_places_and_what_a_crash_leaves_is_deleted() {
    let root = tempfile::tempdir().unwrap();
    let take = || Place::take(root.path()).unwrap();
    let (first, second) = (take().unwrap(), take().unwrap());
    assert!(take().is_none());
    let card = OpenBrowser { session: "s".into(), title: String::new(), site: "http://a.test".into(), opened_at: 1 };
    [&first, &second].iter().for_each(|place| write_card(&place.folder, &card).unwrap());
    let left = second.folder.clone();
    drop(second);
    // Another test's child may hold the lock for a moment, between its fork and its exec.
    assert!((0..100_000).any(|_| survey(root.path()) == [card.clone()]));
    assert!(!left.exists() && first.folder.exists());
}

#[cfg(target_os = "linux")]
#[test]
fn a_chosen_browser_is_never_swapped_for_another() {
    let environment = Environment::from_vars([("PATH", "/usr/bin:/bin")]);
    let name = |chosen| crate::find(&environment, Some(chosen)).map(|found| found.name);
    assert_eq!(name("/bin/sh").as_deref(), Some("sh"));
    assert_eq!((name("/nowhere/chrome"), name("src/tests/supervisor.sh")), (None, None));
}
