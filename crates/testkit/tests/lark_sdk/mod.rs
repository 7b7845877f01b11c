//! The vendor's own SDK is the witness that the fake Feishu speaks Feishu.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use reins_testkit::chat::{APP_ID, FakeChat, Fault, SECRET};
use reins_testkit::install_lark_sdk;

#[tokio::test]
async fn the_vendors_sdk_connects_hears_and_replies() {
    let (fake, home) = (FakeChat::feishu().unwrap(), tempfile::tempdir().unwrap());
    let mut client = Command::new(install_lark_sdk().unwrap());
    client.args(["-c", include_str!("client.py"), fake.url(), APP_ID, SECRET]);
    client.env_clear().env("HOME", home.path()).env("NO_PROXY", "*").current_dir(home.path());
    let mut client = client.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    // Importing the SDK can take longer than the fake waits.
    let ready = BufReader::new(client.stdout.take().unwrap()).lines().next();
    assert_eq!(ready.unwrap().unwrap(), "ready");
    let exchange = async |chat: &str, text: &str| {
        let sent = fake.next().await;
        assert_eq!((sent.chat.as_str(), sent.text.as_str()), (chat, text));
        fake.delivered().await;
    };

    fake.seen("ping", 1).await;
    fake.say("oc_ann", "ou_ann", "hello");
    exchange("oc_ann", "ou_ann in p2p: hello").await;
    fake.click("oc_ann", "ou_ann", "/allow a1");
    exchange("oc_ann", "ou_ann clicked /allow a1").await;

    fake.fault(Fault::Split);
    fake.fault(Fault::Disconnect);
    fake.say_in_group("oc_team", "ou_bo", "你好");
    exchange("oc_team", "ou_bo in group: ou_bot 你好").await;
    assert_eq!(["connect", "token", "bad frame"].map(|what| fake.count(what)), [2, 1, 0]);

    drop(client.stdin.take());
    assert!(client.wait().unwrap().success());
}
