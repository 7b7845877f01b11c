//! Feishu's tokens, long connection and messages.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use axum::body::Bytes;
use axum::extract::ws::Message;
use axum::extract::{Path, Query, State, WebSocketUpgrade};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router, routing};
use serde_json::{Value, json};

use super::frame::Frame;
use super::socket::{self, Dialogue};
use super::world::{Act, Event, Shared, World};
use super::{APP_ID, Fault, Sent};

pub const TOKEN_PATH: &str = "/open-apis/auth/v3/tenant_access_token/internal";
const BOT: &str = "ou_bot";
const SERVICE_ID: u64 = 33_554_678;
const TICKET: &str = "lab-ticket";

pub fn routes() -> Router<Arc<Shared>> {
    Router::new()
        .route(TOKEN_PATH, routing::post(token))
        .route("/open-apis/bot/v3/info", routing::get(bot))
        .route("/callback/ws/endpoint", routing::post(endpoint))
        .route("/ws/v2", routing::get(connect))
        .route("/open-apis/im/v1/messages", routing::post(send))
        .route("/open-apis/im/v1/messages/{id}/reply", routing::post(reply))
}

fn refuse(world: &mut World, status: StatusCode, code: u64, why: &str) -> Response {
    world.note(code);
    (status, Json(json!({ "code": code, "msg": why }))).into_response()
}

fn refuse_token(world: &mut World) -> Response {
    refuse(world, StatusCode::BAD_REQUEST, 99_991_663, "the token is not valid")
}

fn parse(body: &[u8]) -> Value {
    serde_json::from_slice(body).unwrap_or_default()
}

async fn token(State(shared): State<Arc<Shared>>, body: Bytes) -> Response {
    let body = parse(&body);
    shared.change(|world| {
        if !world.knows(&body["app_id"], &body["app_secret"]) {
            // It quotes the secret, so that a test can see that a bot does not pass it on.
            return refuse(world, StatusCode::OK, 10014, &format!("app secret invalid: {}", body["app_secret"]));
        }
        let (token, life) = (world.new_token(), world.token_life.as_secs());
        Json(json!({ "code": 0, "msg": "ok", "tenant_access_token": token, "expire": life })).into_response()
    })
}

async fn bot(State(shared): State<Arc<Shared>>, headers: HeaderMap) -> Response {
    shared.change(|world| {
        if !world.authorizes("Bearer ", &headers) {
            return refuse_token(world);
        }
        Json(json!({ "code": 0, "msg": "ok", "bot": { "open_id": BOT, "app_name": "Reins" } })).into_response()
    })
}

fn client_config(world: &World) -> Value {
    let ping = match world.heartbeat.as_secs() {
        0 => json!(world.heartbeat.as_secs_f64()),
        seconds => json!(seconds),
    };
    json!({ "PingInterval": ping, "ReconnectCount": -1, "ReconnectInterval": 120, "ReconnectNonce": 0 })
}

async fn endpoint(State(shared): State<Arc<Shared>>, body: Bytes) -> Response {
    let body = parse(&body);
    let url = format!("ws://{}/ws/v2?device_id=1&service_id={SERVICE_ID}&ticket={TICKET}", shared.address);
    shared.change(|world| {
        if !world.knows(&body["AppID"], &body["AppSecret"]) {
            return refuse(world, StatusCode::OK, 1_000_040_343, "internal error");
        }
        Json(json!({ "code": 0, "msg": "", "data": { "URL": url, "ClientConfig": client_config(world) } }))
            .into_response()
    })
}

async fn connect(
    State(shared): State<Arc<Shared>>,
    Query(query): Query<HashMap<String, String>>,
    upgrade: WebSocketUpgrade,
) -> Response {
    let refusal = |status: &'static str, why: &'static str, code: &'static str| {
        let headers = [("handshake-status", status), ("handshake-msg", why), ("handshake-autherrcode", code)];
        (StatusCode::BAD_REQUEST, headers).into_response()
    };
    let mut world = shared.world();
    if world.banned || query.get("ticket").is_none_or(|ticket| ticket != TICKET) {
        return refusal("403", "forbidden", "0");
    }
    if std::mem::take(&mut world.crowded) {
        return refusal("514", "too many connections", "1000040350");
    }
    let suffered = world.socket_faults.len();
    drop(world);
    upgrade.on_upgrade(move |socket| socket::serve(shared, socket, Connection::default(), suffered))
}

#[derive(Default)]
struct Connection {
    /// Events, by the `message_id` of their frames.
    unacknowledged: HashMap<String, usize>,
}

impl Dialogue for Connection {
    fn greet(&mut self, _: &mut World) -> Vec<Message> {
        Vec::new()
    }

    fn hear(&mut self, world: &mut World, message: Message) -> Vec<Message> {
        let Message::Binary(bytes) = message else { return Vec::new() };
        let frame = Frame::read(&bytes).unwrap_or_default();
        let header = |name: &str| frame.headers.get(name).map_or("", String::as_str);
        match (frame.numbers, header("type")) {
            ([0, 0, SERVICE_ID, 0], "ping") => {
                world.note("ping");
                let headers = BTreeMap::from([("type".to_owned(), "pong".to_owned())]);
                let payload = client_config(world).to_string().into_bytes();
                return vec![Message::binary(Frame { headers, payload, ..frame }.write())];
            }
            ([_, u64::MAX, SERVICE_ID, 1], "event")
                if header("biz_rt").parse::<u64>().is_ok()
                    && frame.log_id_new == b"log"
                    && parse(&frame.payload)["code"] == 200 =>
            {
                match self.unacknowledged.remove(header("message_id")) {
                    Some(at) => world.events[at].delivered = true,
                    None => world.note("bad frame"),
                }
            }
            _ => world.note("bad frame"),
        }
        Vec::new()
    }

    fn deliver(&mut self, world: &mut World, _lost: bool) -> Vec<Message> {
        let mut out = Vec::new();
        for at in world.take_events() {
            let id = uuid::Uuid::new_v4().to_string();
            let payload = envelope(&world.events[at], &id).to_string().into_bytes();
            let parts = if world.split { split(&payload) } else { vec![payload.as_slice()] };
            for (seq, part) in parts.iter().enumerate().rev() {
                let (sum, seq) = (parts.len().to_string(), seq.to_string());
                let headers: [(&str, &str); 5] =
                    [("type", "event"), ("message_id", &id), ("trace_id", &id), ("sum", &sum), ("seq", &seq)];
                let frame = Frame {
                    numbers: [at as u64, u64::MAX, SERVICE_ID, 1],
                    headers: headers.map(|(key, value)| (key.to_owned(), value.to_owned())).into(),
                    payload: part.to_vec(),
                    log_id_new: b"log".to_vec(),
                };
                out.push(Message::binary(frame.write()));
            }
            self.unacknowledged.insert(id, at);
        }
        out
    }

    fn end(&mut self, world: &mut World) {
        for at in self.unacknowledged.values() {
            world.events[*at].taken = false;
        }
    }
}

fn split(payload: &[u8]) -> Vec<&[u8]> {
    let inside = payload.iter().position(|byte| !byte.is_ascii()).map_or(payload.len() / 2, |at| at + 1);
    vec![&payload[..1], &payload[1..inside], &payload[inside..]]
}

/// A message that comes again has a new `event_id`.
fn envelope(event: &Event, delivery: &str) -> Value {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis().to_string();
    let (kind, id, body) = if event.act == Act::Click {
        let click = json!({
            "operator": { "open_id": event.sender },
            "token": "c-card",
            "action": { "tag": "button", "value": { "reply": event.text } },
            "context": { "open_message_id": "om_card", "open_chat_id": event.chat },
        });
        ("card.action.trigger", event.id.as_str(), click)
    } else {
        let mut message = json!({
            "message_id": event.id,
            "chat_id": event.chat,
            "chat_type": "p2p",
            "message_type": "text",
            "create_time": now,
            "content": json!({ "text": event.text }).to_string(),
        });
        if event.act == Act::Group {
            message["chat_type"] = json!("group");
            message["content"] = json!(json!({ "text": format!("@_user_1 {}", event.text) }).to_string());
            message["mentions"] = json!([{ "key": "@_user_1", "id": { "open_id": BOT }, "name": "Reins" }]);
        }
        let sender = json!({ "sender_id": { "open_id": event.sender }, "sender_type": "user" });
        ("im.message.receive_v1", delivery, json!({ "sender": sender, "message": message }))
    };
    let header =
        json!({ "event_id": id, "event_type": kind, "create_time": now, "app_id": APP_ID, "tenant_key": "lab" });
    json!({ "schema": "2.0", "header": header, "event": body })
}

async fn send(
    State(shared): State<Arc<Shared>>,
    Query(query): Query<HashMap<String, String>>,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let by_chat = query.get("receive_id_type").is_some_and(|kind| kind == "chat_id");
    let chat = parse(&body)["receive_id"].as_str().filter(|_| by_chat).map(str::to_owned);
    shared.change(|world| take(world, &headers, chat, &body))
}

async fn reply(State(shared): State<Arc<Shared>>, Path(id): Path<String>, headers: HeaderMap, body: Bytes) -> Response {
    shared.change(|world| {
        let chat = world.events.iter().find(|event| event.id == id).map(|event| event.chat.clone());
        take(world, &headers, chat, &body)
    })
}

fn take(world: &mut World, headers: &HeaderMap, chat: Option<String>, bytes: &[u8]) -> Response {
    if !world.authorizes("Bearer ", headers) {
        return refuse_token(world);
    }
    let fault = world.send_faults.pop_front();
    match fault {
        Some(Fault::RateLimit) => {
            let refusal = refuse(world, StatusCode::TOO_MANY_REQUESTS, 99_991_400, "too many requests");
            return ([("x-ogw-ratelimit-reset", "0")], refusal).into_response();
        }
        Some(Fault::Refuse(code)) => return refuse(world, StatusCode::BAD_REQUEST, code, "refused"),
        _ => {}
    }
    let body = parse(bytes);
    if bytes.len() > if body["msg_type"] == "text" { 150_000 } else { 30_000 } {
        return refuse(world, StatusCode::BAD_REQUEST, 230_025, "the message is too long");
    }
    let Some(sent) = chat.and_then(|chat| read_message(chat, body)) else {
        return refuse(world, StatusCode::BAD_REQUEST, 230_001, "a parameter is not valid");
    };
    let uuid = &sent.body["uuid"];
    let data = json!({ "message_id": format!("om_sent_{}", world.sent.len()), "chat_id": sent.chat });
    if uuid.is_null() || world.sent.iter().all(|earlier| earlier.body["uuid"] != *uuid) {
        world.sent.push(sent);
    }
    match fault {
        Some(Fault::LoseAnswer) => StatusCode::BAD_GATEWAY.into_response(),
        _ => Json(json!({ "code": 0, "msg": "success", "data": data })).into_response(),
    }
}

/// Of posts and cards it knows only the elements that hold no markup, and refuses the rest.
fn read_message(chat: String, body: Value) -> Option<Sent> {
    let content = parse(body["content"].as_str()?.as_bytes());
    let plain = |text: &Value| text["content"].as_str().filter(|_| text["tag"] == "plain_text").map(str::to_owned);
    let (mut lines, mut buttons) = (Vec::new(), Vec::new());
    match body["msg_type"].as_str()? {
        "text" => lines.push(content["text"].as_str()?.to_owned()),
        "post" => {
            for paragraph in content["zh_cn"]["content"].as_array()? {
                let runs =
                    paragraph.as_array()?.iter().map(|run| run["text"].as_str().filter(|_| run["tag"] == "text"));
                lines.push(runs.collect::<Option<String>>()?);
            }
        }
        "interactive" if content["schema"] == "2.0" => {
            for element in content["body"]["elements"].as_array()? {
                match element["tag"].as_str()? {
                    "div" => lines.push(plain(&element["text"])?),
                    "button" if element["behaviors"][0]["type"] == "callback" => {
                        let value = element["behaviors"][0]["value"]["reply"].as_str()?;
                        buttons.push((plain(&element["text"])?, value.to_owned()));
                    }
                    _ => return None,
                }
            }
        }
        _ => return None,
    }
    Some(Sent { chat, text: lines.join("\n"), buttons, body })
}
