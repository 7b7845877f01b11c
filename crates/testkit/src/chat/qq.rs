//! QQ's tokens, gateway and messages.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::Message;
use axum::extract::{Path, State, WebSocketUpgrade};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router, routing};
use serde_json::{Value, json};

use super::socket::{self, Dialogue, close};
use super::world::{Act, Event, Shared, World};
use super::{Fault, Sent};

pub const TOKEN_PATH: &str = "/app/getAppAccessToken";
const SCHEME: &str = "QQBot ";
/// Private and group messages, which is all that this app may ask for.
const INTENTS: u64 = 1 << 25;

pub fn routes() -> Router<Arc<Shared>> {
    Router::new()
        .route(TOKEN_PATH, routing::post(token))
        .route("/gateway", routing::get(gateway))
        .route("/websocket", routing::get(connect))
        .route("/v2/{kind}/{chat}/messages", routing::post(send))
}

fn refuse(world: &mut World, status: StatusCode, code: u64, why: &str) -> Response {
    world.note(code);
    (status, Json(json!({ "code": code, "message": why }))).into_response()
}

fn refuse_token(world: &mut World) -> Response {
    refuse(world, StatusCode::UNAUTHORIZED, 11244, "the token is not valid")
}

async fn token(State(shared): State<Arc<Shared>>, Json(body): Json<Value>) -> Response {
    shared.change(|world| {
        if !world.knows(&body["appId"], &body["clientSecret"]) {
            // It quotes the secret, so that a test can see that a bot does not pass it on.
            return refuse(world, StatusCode::OK, 100_016, &format!("invalid secret: {}", body["clientSecret"]));
        }
        let (token, life) = (world.new_token(), world.token_life.as_secs().to_string());
        Json(json!({ "access_token": token, "expires_in": life })).into_response()
    })
}

async fn gateway(State(shared): State<Arc<Shared>>, headers: HeaderMap) -> Response {
    shared.change(|world| {
        if !world.authorizes(SCHEME, &headers) {
            return refuse_token(world);
        }
        Json(json!({ "url": format!("ws://{}/websocket", shared.address) })).into_response()
    })
}

async fn connect(State(shared): State<Arc<Shared>>, upgrade: WebSocketUpgrade) -> Response {
    let suffered = shared.world().socket_faults.len();
    upgrade.on_upgrade(move |socket| socket::serve(shared, socket, Connection::default(), suffered))
}

#[derive(Default)]
struct Connection {
    /// The session that it serves.
    session: Option<String>,
}

fn frame(value: Value) -> Message {
    Message::text(value.to_string())
}

impl Connection {
    fn identify(&mut self, world: &mut World, data: &Value) -> Vec<Message> {
        world.note("identify");
        if data["intents"] != INTENTS {
            return vec![close(4014)];
        }
        let id = uuid::Uuid::new_v4().to_string();
        self.session = Some(id.clone());
        world.session = Some((id.clone(), Vec::new()));
        let ready = json!({ "version": 1, "session_id": id, "user": { "id": "1", "bot": true }, "shard": [0, 1] });
        vec![frame(json!({ "op": 0, "s": 1, "t": "READY", "d": ready }))]
    }

    fn resume(&mut self, world: &mut World, data: &Value) -> Vec<Message> {
        world.note("resume");
        let Some((id, history)) = world.session.clone().filter(|(id, _)| data["session_id"] == *id) else {
            return vec![frame(json!({ "op": 9, "d": false }))];
        };
        let Some(heard) = data["seq"].as_u64().and_then(|seq| seq.checked_sub(1)) else { return vec![close(4007)] };
        self.session = Some(id);
        let mut out = Vec::new();
        for (position, at) in history.iter().enumerate().skip(heard as usize) {
            world.events[*at].delivered = true;
            out.push(dispatch(&world.events[*at], position));
        }
        out.push(frame(json!({ "op": 0, "s": history.len() + 1, "t": "RESUMED", "d": "" })));
        out
    }
}

impl Dialogue for Connection {
    fn greet(&mut self, world: &mut World) -> Vec<Message> {
        vec![frame(json!({ "op": 10, "d": { "heartbeat_interval": world.heartbeat.as_millis() as u64 } }))]
    }

    fn hear(&mut self, world: &mut World, message: Message) -> Vec<Message> {
        let Message::Text(text) = message else { return Vec::new() };
        let heard: Value = serde_json::from_str(text.as_str()).unwrap_or_default();
        let data = &heard["d"];
        match heard["op"].as_u64() {
            Some(1) if data.is_null() || data.is_u64() => {
                world.note("ping");
                vec![frame(json!({ "op": 11 }))]
            }
            Some(2 | 6) if world.banned => vec![close(4915)],
            Some(2 | 6) if !world.accepts(SCHEME, data["token"].as_str()) => vec![close(4004)],
            Some(2) => self.identify(world, data),
            Some(6) => self.resume(world, data),
            _ => {
                world.note("bad frame");
                vec![close(4002)]
            }
        }
    }

    fn deliver(&mut self, world: &mut World, lost: bool) -> Vec<Message> {
        let Some((id, mut history)) = world.session.take_if(|(id, _)| self.session.as_ref() == Some(&*id)) else {
            return Vec::new();
        };
        let mut out = Vec::new();
        for at in world.take_events() {
            world.events[at].delivered = !lost;
            out.push(dispatch(&world.events[at], history.len()));
            history.push(at);
        }
        world.session = Some((id, history));
        out
    }

    fn suffer(&mut self, fault: Fault) -> Vec<Message> {
        match fault {
            Fault::Reconnect => vec![frame(json!({ "op": 7 }))],
            Fault::InvalidSession => vec![frame(json!({ "op": 9, "d": false }))],
            _ => Vec::new(),
        }
    }
}

/// `position` counts the session's events, which follow `READY`.
fn dispatch(event: &Event, position: usize) -> Message {
    let Event { id, chat, sender, text, .. } = event;
    let (kind, data) = match event.act {
        Act::Private => {
            ("C2C_MESSAGE_CREATE", json!({ "id": id, "author": { "user_openid": sender }, "content": text }))
        }
        Act::Group => (
            "GROUP_AT_MESSAGE_CREATE",
            json!({ "id": id, "group_openid": chat, "author": { "member_openid": sender }, "content": format!(" {text}") }),
        ),
        Act::Click => (
            "INTERACTION_CREATE",
            json!({ "id": id, "type": 11, "user_openid": sender, "data": { "resolved": { "button_data": text } } }),
        ),
    };
    frame(json!({ "op": 0, "s": position + 2, "t": kind, "id": format!("{kind}:{id}"), "d": data }))
}

async fn send(
    State(shared): State<Arc<Shared>>,
    Path((kind, chat)): Path<(String, String)>,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Response {
    shared.change(|world| {
        if !world.authorizes(SCHEME, &headers) {
            return refuse_token(world);
        }
        let fault = world.send_faults.pop_front();
        let text = match fault {
            Some(Fault::RateLimit) => return refuse(world, StatusCode::TOO_MANY_REQUESTS, 40_034_100, "too often"),
            Some(Fault::Refuse(code)) => Err((code, "refused")),
            _ => admit(world, &kind, &chat, &body),
        };
        match text {
            Ok(text) => world.sent.push(Sent { chat, text, buttons: Vec::new(), body }),
            Err((code, why)) => return refuse(world, StatusCode::BAD_REQUEST, code, why),
        }
        match fault {
            Some(Fault::LoseAnswer) => StatusCode::BAD_GATEWAY.into_response(),
            _ => Json(json!({ "id": format!("sent_{}", world.sent.len()), "timestamp": 0 })).into_response(),
        }
    })
}

fn admit(world: &World, kind: &str, chat: &str, body: &Value) -> Result<String, (u64, &'static str)> {
    let text = body["content"].as_str().filter(|_| body["msg_type"] == 0).ok_or((40_011_000, "not plain text"))?;
    let has_link = text.split("://").skip(1).any(|rest| {
        rest.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '.')
            .next()
            .is_some_and(|host| host.contains('.'))
    });
    if has_link {
        return Err((40_054_010, "the link is not registered"));
    }
    if body["msg_id"].is_null() {
        return if world.unprompted { Ok(text.to_owned()) } else { Err((40_034_105, "no unprompted messages")) };
    }
    let asked = world.events.iter().find(|event| body["msg_id"] == event.id);
    let (asked, minutes, most) = match (asked, kind) {
        (Some(asked), "users") if asked.act == Act::Private && asked.sender == chat => (asked, 60, 4),
        (Some(asked), "groups") if asked.act == Act::Group && asked.chat == chat => (asked, 5, 5),
        _ => return Err((40_034_024, "no such message in this chat")),
    };
    let seq = |body: &Value| body["msg_seq"].as_u64().unwrap_or(1);
    let replies = world.sent.iter().filter(|sent| sent.body["msg_id"] == asked.id);
    let used: Vec<u64> = replies.map(|sent| seq(&sent.body)).collect();
    if used.contains(&seq(body)) {
        Err((40_054_005, "msg_seq was used"))
    } else if world.now > asked.at + Duration::from_secs(minutes * 60) {
        Err((40_034_005, "the message is too old"))
    } else if used.len() >= most {
        Err((40_034_128, "the message has all its replies"))
    } else {
        Ok(text.to_owned())
    }
}
