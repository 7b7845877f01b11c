//! `reins serve`: the same interface and command table, for a browser on this machine.
//!
//! The page's files are public. The socket needs the token, and a page from any other origin is turned away,
//! including one whose name was pointed at 127.0.0.1.

use std::future::ready;
use std::io::IsTerminal;
use std::net::Ipv4Addr;

use axum::Router;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::extract::{Path, Request, State};
use axum::http::header::{self, HeaderMap, HeaderName, HeaderValue};
use axum::http::uri::Authority;
use axum::http::{StatusCode, Uri};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use axum::serve::ListenerExt;
use futures::{SinkExt, StreamExt};
use reins_kernel::{FirstFrame, Kernel, OWN_PAGE_HEADER, wire};
use reins_protocol::{ReinsError, Result};
use serde_json::json;
use tokio::net::TcpListener;

use crate::output::Output;

const CONTENT_SECURITY_POLICY: &str = "default-src 'self'; img-src 'self' data: blob:; \
    style-src 'self' 'unsafe-inline'; font-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

// `struct Interface`, the page's files. The build script knows their folder.
include!(concat!(env!("OUT_DIR"), "/interface.rs"));

#[derive(Clone)]
struct Server {
    kernel: Kernel,
    token: String,
}

pub async fn serve(kernel: &Kernel, port: Option<u16>, output: &Output) -> Result<()> {
    let port = port.unwrap_or(0);
    let failed = |error| {
        ReinsError::invalid(format!("Could not listen on port {port}: {error}")).hint("Choose another with --port.")
    };
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(failed)?;
    let server = Server { kernel: kernel.clone(), token: wire::new_token() };
    // In the fragment, which a browser sends to nobody.
    let url = format!("http://{}/#token={}", listener.local_addr().map_err(failed)?, server.token);
    match output.json || !std::io::stdout().is_terminal() {
        true => output.json_line(&json!({ "url": url })),
        false => output.print(&format!("{url}\n")),
    }

    crate::storage::warn_if_damaged(kernel, output).await;
    tokio::spawn(kernel.clone().keep_up());
    kernel.start_background(reins_kernel::Host::Serve);

    let routes = Router::new()
        .route("/ws", get(upgrade))
        .route("/download/{id}", get(download))
        .route("/health", get(StatusCode::OK))
        .fallback(get(file))
        .layer(middleware::from_fn(guard))
        .with_state(server);
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    tokio::select! {
        served = axum::serve(listener, routes) => served.map_err(failed),
        _ = tokio::signal::ctrl_c() => Ok(()),
    }
}

async fn guard(request: Request, next: Next) -> Response {
    if !is_own_origin(request.headers()) {
        return (StatusCode::FORBIDDEN, "Reins answers only its own page, on localhost.").into_response();
    }
    let mut response = next.run(request).await;
    response.headers_mut().extend([
        (header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(CONTENT_SECURITY_POLICY)),
        (header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff")),
        (header::REFERRER_POLICY, HeaderValue::from_static("no-referrer")),
        // So that no model can drive this page with the browser tools, even with the token.
        (HeaderName::from_static(OWN_PAGE_HEADER), HeaderValue::from_static("1")),
    ]);
    response
}

/// Any port will do, since an SSH tunnel may change it.
fn is_own_origin(headers: &HeaderMap) -> bool {
    let host = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    host.is_some_and(|host| {
        matches!(host.host(), "127.0.0.1" | "localhost" | "[::1]")
            && headers.get(header::ORIGIN).is_none_or(|origin| *origin == format!("http://{host}"))
    })
}

async fn download(State(server): State<Server>, Path(id): Path<String>) -> Response {
    crate::download::download(&server.kernel, &id).await
}

async fn file(State(server): State<Server>, uri: Uri) -> Response {
    let path = if uri.path() == "/" { "index.html" } else { uri.path().trim_start_matches('/') };
    match Interface::get(path) {
        Some(page) if path == "index.html" => {
            Html(dressed(&String::from_utf8_lossy(&page.data), &server.kernel.first_frame().await)).into_response()
        }
        Some(file) => ([(header::CONTENT_TYPE, file.metadata.mimetype().to_owned())], file.data).into_response(),
        None if path == "index.html" => (
            StatusCode::NOT_FOUND,
            "This reins was built without its interface. Run `npm run build`, then build again.",
        )
            .into_response(),
        None => StatusCode::NOT_FOUND.into_response(),
    }
}

/// The first frame is drawn before the page can ask for the settings.
fn dressed(page: &str, frame: &FirstFrame) -> String {
    let attribute = |(name, value): &(&str, String)| {
        format!(r#" {name}="{}""#, value.replace('&', "&amp;").replace('"', "&quot;").replace('<', "&lt;"))
    };
    let attributes: String = frame.attributes().iter().map(attribute).collect();
    let style = frame.style().map(|css| format!(r#"<style id="{}">{css}</style>"#, FirstFrame::STYLE_ID));
    let page = page.replacen("</head>", &(style.unwrap_or_default() + "</head>"), 1);
    page.replacen("<html", &format!("<html{attributes}"), 1)
}

/// A browser cannot add headers to a WebSocket, so the token comes as a subprotocol.
async fn upgrade(State(server): State<Server>, headers: HeaderMap, socket: WebSocketUpgrade) -> Response {
    let offered = headers.get(header::SEC_WEBSOCKET_PROTOCOL).and_then(|value| value.to_str().ok()).unwrap_or_default();
    if !offered.split(',').any(|protocol| wire::is_token(&server.token, protocol.trim())) {
        return (StatusCode::UNAUTHORIZED, "Open the address that `reins serve` printed, with its token.")
            .into_response();
    }
    let socket =
        socket.protocols(["reins"]).max_message_size(wire::MAX_FRAME_BYTES).max_frame_size(wire::MAX_FRAME_BYTES);
    socket.on_upgrade(move |socket| converse(server.kernel, socket))
}

async fn converse(kernel: Kernel, socket: WebSocket) {
    let (outgoing, incoming) = socket.split();
    let incoming = incoming
        .take_while(|message| ready(message.is_ok()))
        .filter_map(|message| ready(if let Ok(Message::Text(text)) = message { Some(text.to_string()) } else { None }));
    let outgoing = outgoing.with(|frame: String| ready(Ok::<_, axum::Error>(Message::text(frame))));
    wire::serve(kernel, incoming, outgoing).await;
}
