use std::net::Ipv4Addr;

use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use super::events::EventReader;
use super::*;

fn client(port: u16, authorization: Option<&str>) -> (Client<()>, mpsc::Receiver<Heard<()>>) {
    let (tell, inbox) = mpsc::channel(BACKLOG);
    let mut client = Client::new(tell, None).unwrap();
    client.perform(Action::Locate { port, authorization: authorization.map(str::to_owned) });
    (client, inbox)
}

async fn next(inbox: &mut mpsc::Receiver<Heard<()>>) -> String {
    match inbox.recv().await.unwrap() {
        Heard::Printed(text) | Heard::Message(text) => text,
        Heard::Connected(path) => format!("connected {path}"),
        Heard::Reply((), reply) => format!("{} {}", reply.status, reply.body),
        Heard::Closed(why) => format!("closed: {why}"),
    }
}

async fn listen() -> (tokio::net::TcpListener, u16) {
    let listener = tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
    let port = listener.local_addr().unwrap().port();
    (listener, port)
}

/// Answers one request, and returns its head.
async fn respond(listener: &tokio::net::TcpListener, response: &str) -> String {
    let mut connection = BufReader::new(listener.accept().await.unwrap().0);
    let mut head = String::new();
    while connection.read_line(&mut head).await.unwrap() > 2 {}
    connection.write_all(response.as_bytes()).await.unwrap();
    head
}

#[test]
fn events_may_be_cut_anywhere() {
    let stream = ": hello\n\nevent: x\r\ndata: 世\u{2028}界\r\n\r\ndata:a\ndata:  b\n\ndata: unfinished\n".as_bytes();
    for size in 1..=stream.len() {
        let mut reader = EventReader::default();
        let events: Vec<_> = stream.chunks(size).flat_map(|chunk| reader.read(chunk).unwrap()).collect();
        assert_eq!(events, ["世\u{2028}界", "a\n b"]);
    }
}

#[test]
fn only_a_loopback_url_is_followed() {
    assert_eq!(port_after("on", "listening on \x1b[1mhttp://127.0.0.1:4096/\x1b[0m"), Some(4096));
    for line in ["on http://example.invalid:80", "on http://127.0.0.1:99999", "at http://127.0.0.1:80"] {
        assert_eq!(port_after("on", line), None, "{line}");
    }
}

#[tokio::test]
async fn calls_and_streams_carry_the_password_and_follow_no_redirect() {
    let (listener, port) = listen().await;
    let (mut client, mut inbox) = client(port, Some("Basic word"));

    client.perform(Action::Http { call: (), method: Method::GET, path: "/a".into(), body: None });
    let head = respond(&listener, "HTTP/1.1 302 Found\r\nlocation: /b\r\ncontent-length: 2\r\n\r\nno").await;
    assert!(head.starts_with("GET /a ") && head.contains("authorization: Basic word"), "{head}");
    assert_eq!(next(&mut inbox).await, "302 no");

    client.perform(Action::Events("/event".into()));
    assert!(respond(&listener, "HTTP/1.1 200 OK\r\n\r\ndata: one\n\n").await.contains("authorization: Basic word"));
    for expected in ["connected /event", "one", "closed: it closed the stream"] {
        assert_eq!(next(&mut inbox).await, expected);
    }
}

#[tokio::test]
async fn a_reply_is_read_up_to_its_limit_and_no_further() {
    const MOST: usize = 1 << 20;
    let (listener, port) = listen().await;
    let http = reins_process::http::loopback().build().unwrap();
    for (size, expected) in [(MOST, Ok(MOST)), (MOST + 1, Err("the server's reply was longer than 1 MiB".to_owned()))] {
        let response = format!("HTTP/1.1 200 OK\r\n\r\n{}", "x".repeat(size));
        let request = http.get(format!("http://127.0.0.1:{port}/"));
        let (reply, _) = tokio::join!(fetch(request, MOST), respond(&listener, &response));
        assert_eq!(reply.map(|reply| reply.body.len()), expected);
    }
}

#[tokio::test]
async fn a_socket_waits_for_its_server_and_keeps_what_was_sent_meanwhile() {
    use futures::{SinkExt, StreamExt};
    let (listener, port) = listen().await;
    let (mut client, mut inbox) = client(port, None);
    client.perform(Action::Socket("/ws".into()));
    client.perform(Action::Send(json!("early")));

    drop(listener.accept().await.unwrap());
    respond(&listener, "HTTP/1.1 503 Starting\r\n\r\n").await;
    let mut socket = tokio_tungstenite::accept_async(listener.accept().await.unwrap().0).await.unwrap();
    let early = socket.next().await.unwrap().unwrap();
    socket.send(early).await.unwrap();
    drop(socket);

    assert_eq!([next(&mut inbox).await, next(&mut inbox).await], ["connected /ws", "\"early\""]);
    assert!(next(&mut inbox).await.starts_with("closed: "));
}
