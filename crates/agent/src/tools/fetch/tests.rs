use std::collections::HashMap;
use std::convert::Infallible;

use axum::Router;
use axum::body::Body;
use axum::extract::Query;
use axum::http::StatusCode;
use axum::response::{Html, Redirect};
use axum::routing::get;

use super::*;
use crate::tools::bench::{Bench, Witness, assert_has};
use crate::tools::call::Budget;

const PAGE: &str = "<html><head><style>p{}</style><script>run()</script></head>\
                    <body><h1>标题</h1><p>Fish &amp; <a href=\"/chips\">chips</a></p></body></html>";

/// Gives the server's host and port.
async fn serve() -> String {
    let endless = || futures::stream::repeat_with(|| Ok::<_, Infallible>("长".repeat(30_000)));
    let routes = Router::new()
        .route("/page", get(async || Html(PAGE)))
        .route("/go", get(async |Query(query): Query<HashMap<String, String>>| Redirect::to(&query["to"])))
        .route("/circle", get(async || Redirect::to("/circle")))
        .route("/gone", get(async || (StatusCode::GONE, "It has moved away")))
        .route("/endless", get(move || async move { Body::from_stream(endless()) }))
        .route("/silent", get(std::future::pending::<()>));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let host = listener.local_addr().unwrap().to_string();
    tokio::spawn(async move { axum::serve(listener, routes).await });
    host
}

fn at(host: &str, path: &str) -> Value {
    json!({ "url": format!("http://{host}{path}") })
}

#[tokio::test]
async fn a_page_becomes_text_with_its_links() {
    let (bench, host) = (Bench::new(), serve().await);
    let prepared = bench.prepare("web_fetch", at(&host, "/page#top")).await.unwrap();
    assert_eq!(prepared.needs, Need::Fetch(host));
    assert_eq!(bench.run(prepared).await.content.text, "# 标题\n\nFish & [chips][1]\n\n[1]: /chips\n");
}

#[tokio::test]
async fn only_a_redirect_to_a_new_host_asks() {
    let (bench, host, other) = (Bench::new(), serve().await, serve().await);
    assert_has(&bench.gives("web_fetch", at(&host, "/go?to=/page")).await, "Fish");
    assert_eq!(*bench.witness.required.lock().unwrap(), []);
    let text = bench.gives("web_fetch", at(&host, &format!("/go?to=http://{other}/page"))).await;
    assert_has(&text, &format!("[Redirected to http://{other}/page]\n# 标题"));
    assert_eq!(*bench.witness.required.lock().unwrap(), [Need::Fetch(other)]);
}

#[tokio::test]
async fn a_refused_host_is_not_contacted() {
    let (bench, host) = (Bench::new(), serve().await);
    let other = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let path = format!("/go?to=http://{}/secret", other.local_addr().unwrap());
    assert_has(&bench.fails("web_fetch", at(&host, &path)).await, "The user said no");
    other.set_nonblocking(true).unwrap();
    assert!(other.accept().is_err());
}

#[tokio::test]
async fn failures_are_explained() {
    let (bench, host) = (Bench::new(), serve().await);
    bench.put("a.txt", "local");
    for (arguments, expected) in [
        (at(&host, "/gone"), "410 Gone.\nIt has moved away"),
        (at(&host, "/circle"), "more than 10 times"),
        (at(&host, &format!("/go?to=ftp://{host}/")), "A redirect was not followed. Only http"),
        (at(&format!("name@{host}"), "/page"), "user name"),
        (json!({ "url": Url::from_file_path(bench.path("a.txt")).unwrap().as_str() }), "not file"),
        (json!({ "url": "page" }), "Give a whole"),
    ] {
        assert_has(&bench.fails("web_fetch", arguments).await, expected);
    }
}

#[tokio::test]
async fn size_and_time_are_bounded() {
    let (bench, host) = (Bench::new(), serve().await);
    let text = bench.gives("web_fetch", json!({ "url": format!("http://{host}/endless"), "offset": 4 })).await;
    assert!(text.starts_with('长') && text.ends_with("offset 26001.]\n[Only the first 5 MiB were fetched.]"));

    let hasty = WebFetch::new(bench.launch.env.clone(), Duration::from_millis(50));
    let url = Url::parse(&format!("http://{host}/silent")).unwrap();
    assert_has(&hasty.fetch(url, 0, &Witness::default()).await.err().unwrap(), "within 0.05 s");
}

#[test]
fn charsets_are_heeded_and_binary_is_explained() {
    let text = |body: &[u8], content_type| page::to_text(body, content_type, &Budget::of(PATIENCE));
    assert_eq!(text(b"\xd6\xd0\xce\xc4", "text/plain; charset=\"gbk\"").unwrap(), "中文");
    assert_eq!(text(b"<html><meta charset=GB2312><p>\xd6\xd0\xce\xc4", "").unwrap(), "中文\n");
    assert_eq!(text(b"\xef\xbb\xbf{\"a\": \"<b>\"}", "application/json").unwrap(), "{\"a\": \"<b>\"}");
    assert_has(&text(b"%PDF-1.7", "application/pdf").unwrap_err(), "binary data (application/pdf)");
    assert_has(&text(b"PK\x03\x04\0", "").unwrap_err(), "binary data");
}

#[test]
fn nesting_and_parsing_time_are_bounded() {
    let text = |html: String, time| page::to_text(html.as_bytes(), "text/html", &Budget::of(time));
    assert_has(&text("<div><b>".repeat(120) + "deep", PATIENCE).unwrap(), "deep");
    assert_has(&text("<div>".repeat(1000), PATIENCE).unwrap_err(), "nested more than 256");
    assert_has(&text(PAGE.to_owned(), Duration::ZERO).unwrap_err(), "took too long");
}
