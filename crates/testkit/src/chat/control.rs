//! A fake's controls over HTTP, for tests that are not written in Rust.

use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Json, Router, routing};
use serde::Deserialize;

use super::Sent;
use super::world::{Act, Shared, World};

#[derive(Deserialize)]
struct Raised {
    act: Act,
    chat: String,
    sender: String,
    text: String,
}

pub fn routes() -> Router<Arc<Shared>> {
    Router::new()
        .route("/fake/raise", routing::post(raise))
        .route("/fake/next", routing::post(next))
        .route("/fake/sent", routing::post(sent))
}

async fn raise(State(shared): State<Arc<Shared>>, Json(raised): Json<Raised>) -> Result<Json<String>, StatusCode> {
    let id = shared.change(|world| world.raise(raised.act, &raised.chat, &raised.sender, &raised.text));
    shared.delivered().await.map(|()| Json(id)).ok_or(StatusCode::GATEWAY_TIMEOUT)
}

async fn next(State(shared): State<Arc<Shared>>) -> Result<Json<Sent>, StatusCode> {
    shared.until(World::next_sent).await.map(Json).ok_or(StatusCode::GATEWAY_TIMEOUT)
}

async fn sent(State(shared): State<Arc<Shared>>) -> Json<Vec<Sent>> {
    Json(shared.world().sent.clone())
}
