//! A model service on loopback that replies as the prompt's script says.
//!
//! `script` finds the step that is due, `tools` turns it into a call of a tool that the harness offered, a
//! [`Dialect`] words the reply, and `stream` paces it.

mod chat;
mod messages;
mod responses;
mod script;
mod stream;
mod tools;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use axum::{Json, Router, routing};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::{oneshot, watch};

pub use self::script::script;
use self::script::{Cue, Reply};
use self::stream::Frames;

/// What every reply claims to have used.
pub const INPUT_TOKENS: u64 = 100;
pub const OUTPUT_TOKENS: u64 = 20;

/// The server runs on a thread of its own until this is dropped, so it serves blocking and async tests alike.
pub struct Model {
    url: String,
    dead_end: String,
    shared: Arc<Shared>,
    _stop: oneshot::Sender<()>,
}

/// A harness's request for a reply.
#[derive(Clone, Debug, Serialize)]
pub struct ModelRequest {
    pub path: String,
    pub body: Value,
    /// From `Authorization` or `x-api-key`.
    #[serde(skip)]
    pub key: Option<String>,
}

#[derive(Default)]
struct Shared {
    requests: Mutex<Vec<ModelRequest>>,
    cues: Mutex<Vec<Cue>>,
    releases: watch::Sender<()>,
}

/// One service's wire format.
struct Dialect {
    path: &'static str,
    whole: fn(&Reply) -> Value,
    frames: fn(&Reply) -> Frames,
}

const DIALECTS: [Dialect; 3] = [chat::DIALECT, messages::DIALECT, responses::DIALECT];

impl Model {
    pub fn start() -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listen = || -> Result<(TcpListener, String)> {
            let listener = std::net::TcpListener::bind("127.0.0.1:0")?;
            listener.set_nonblocking(true)?;
            let url = format!("http://{}", listener.local_addr()?);
            let _entered = runtime.enter();
            Ok((TcpListener::from_std(listener)?, url))
        };
        let ((service, url), (proxy, dead_end)) = (listen()?, listen()?);

        let shared = Arc::<Shared>::default();
        let router = Router::new()
            .route("/requests", routing::get(list_requests))
            .route("/release", routing::post(release))
            .route("/cues", routing::post(add_cue))
            .fallback(answer)
            .layer(DefaultBodyLimit::disable())
            .with_state(shared.clone());
        let service = service.tap_io(|socket| drop(socket.set_nodelay(true)));
        runtime.spawn(axum::serve(service, router).into_future());
        runtime.spawn(axum::serve(proxy, Router::new().fallback(StatusCode::FORBIDDEN)).into_future());
        let (stop, stopped) = oneshot::channel();
        std::thread::spawn(move || runtime.block_on(stopped));
        Ok(Self { url, dead_end, shared, _stop: stop })
    }

    /// Without `/v1`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The URL of a proxy that refuses everything.
    pub(crate) fn dead_end(&self) -> &str {
        &self.dead_end
    }

    /// Oldest first. `GET /requests` gives the same.
    pub fn requests(&self) -> Vec<ModelRequest> {
        self.shared.requests().clone()
    }

    /// Lets every reply that has begun run past its `hold`. `POST /release` does the same.
    pub fn release(&self) {
        self.shared.releases.send_replace(());
    }

    /// Makes these words of a prompt stand for a script. Of several that it holds, the latest cue plays.
    pub fn cue(&self, words: &str, steps: Vec<Value>) {
        self.shared.cues().push(Cue { prompt: words.to_owned(), steps });
    }
}

impl ModelRequest {
    /// Whether any string in the request holds `text`.
    pub fn mentions(&self, text: &str) -> bool {
        script::strings(&self.body).any(|string| string.contains(text))
    }
}

impl Shared {
    fn requests(&self) -> MutexGuard<'_, Vec<ModelRequest>> {
        self.requests.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn cues(&self) -> MutexGuard<'_, Vec<Cue>> {
        self.cues.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

async fn list_requests(State(shared): State<Arc<Shared>>) -> Response {
    Json(&*shared.requests()).into_response()
}

async fn release(State(shared): State<Arc<Shared>>) {
    shared.releases.send_replace(());
}

async fn add_cue(State(shared): State<Arc<Shared>>, Json(cue): Json<Cue>) {
    shared.cues().push(cue);
}

/// Paths are matched by their end, as harnesses differ in what they put before it.
async fn answer(
    State(shared): State<Arc<Shared>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let path = uri.path();
    if method == Method::HEAD {
        return StatusCode::OK.into_response();
    }
    if path.ends_with("/models") {
        let models = json!([{ "id": "scripted", "object": "model", "type": "model" }]);
        return Json(json!({ "object": "list", "data": models, "models": [] })).into_response();
    }
    if path.ends_with("/count_tokens") {
        return Json(json!({ "input_tokens": INPUT_TOKENS })).into_response();
    }
    let Some(dialect) = DIALECTS.iter().find(|dialect| path.ends_with(dialect.path)) else {
        return failure(404, "no such path");
    };
    let Ok(body) = serde_json::from_slice::<Value>(&body) else {
        return failure(400, "the body is not JSON");
    };

    let reply = script::reply_to(&body, &shared.cues());
    let streaming = body["stream"] == true;
    // Before the request shows, so that a test which sees it cannot release too early.
    let released = shared.releases.subscribe();
    let key = headers.get("authorization").or(headers.get("x-api-key")).and_then(|value| value.to_str().ok());
    let key = key.map(|key| key.trim_start_matches("Bearer ").to_owned());
    shared.requests().push(ModelRequest { path: path.to_owned(), body, key });
    let reply = match reply {
        Ok(reply) => reply,
        Err(mistake) => return failure(400, &format!("the script has a mistake: {mistake}")),
    };

    let step = &reply.step;
    let mut response = match step.status {
        Some(status) if step.text.is_empty() => failure(status, "scripted failure"),
        Some(status) => failure(status, &step.text.repeat(step.repeat.unwrap_or(1))),
        None if streaming => stream::events((dialect.frames)(&reply), step, released),
        None => stream::whole(&(dialect.whole)(&reply), step, released),
    };
    for (name, value) in &step.headers {
        match (HeaderName::try_from(name), HeaderValue::try_from(value)) {
            (Ok(name), Ok(value)) => response.headers_mut().insert(name, value),
            _ => return failure(400, &format!("the script has a mistake: `{name}: {value}` is not a header")),
        };
    }
    response
}

/// A body that both OpenAI's and Anthropic's clients read.
fn failure(status: u16, message: &str) -> Response {
    let kind = match status {
        400 => "invalid_request_error",
        401 => "authentication_error",
        429 => "rate_limit_error",
        _ => "api_error",
    };
    let status = StatusCode::from_u16(status).unwrap_or(StatusCode::BAD_REQUEST);
    (status, Json(json!({ "type": "error", "error": { "type": kind, "message": message } }))).into_response()
}

fn new_id(prefix: &str) -> String {
    format!("{prefix}_{}", uuid::Uuid::new_v4().simple())
}
