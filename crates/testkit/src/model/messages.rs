//! Anthropic's Messages.

use serde_json::{Value, json};

use super::script::Reply;
use super::stream::{Frames, named_event};
use super::{Dialect, INPUT_TOKENS, OUTPUT_TOKENS, new_id};

pub const DIALECT: Dialect = Dialect { path: "/messages", whole, frames };

const SIGNATURE: &str = "c2NyaXB0ZWQ=";

fn whole(reply: &Reply) -> Value {
    let mut content = Vec::new();
    if !reply.step.think.is_empty() {
        content.push(json!({ "type": "thinking", "thinking": reply.step.think, "signature": SIGNATURE }));
    }
    if !reply.step.text.is_empty() {
        content.push(json!({ "type": "text", "text": reply.whole_text() }));
    }
    if let Some(call) = &reply.call {
        content.push(json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments }));
    }
    message(reply, content, Some(stop_reason(reply)))
}

fn frames(reply: &Reply) -> Frames {
    let mut opening = named_event(json!({ "type": "message_start", "message": message(reply, Vec::new(), None) }));
    let mut closing = String::new();
    let mut index = 0;
    if !reply.step.think.is_empty() {
        opening += &start(index, json!({ "type": "thinking", "thinking": "", "signature": "" }));
        opening += &delta(index, json!({ "type": "thinking_delta", "thinking": reply.step.think }));
        opening += &delta(index, json!({ "type": "signature_delta", "signature": SIGNATURE }));
        opening += &stop(index);
        index += 1;
    }
    let text_index = index;
    if !reply.step.text.is_empty() {
        opening += &start(index, json!({ "type": "text", "text": "" }));
        closing += &stop(index);
        index += 1;
    }
    if let Some(call) = &reply.call {
        closing += &start(index, json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": {} }));
        closing += &delta(index, json!({ "type": "input_json_delta", "partial_json": call.arguments.to_string() }));
        closing += &stop(index);
    }
    let ending = json!({ "stop_reason": stop_reason(reply), "stop_sequence": null });
    closing += &named_event(json!({ "type": "message_delta", "delta": ending, "usage": usage() }));
    closing += &named_event(json!({ "type": "message_stop" }));
    let text_delta = move |text: &str| delta(text_index, json!({ "type": "text_delta", "text": text }));
    Frames { opening, delta: Box::new(text_delta), closing }
}

fn message(reply: &Reply, content: Vec<Value>, stop_reason: Option<&str>) -> Value {
    json!({
        "id": new_id("msg"), "type": "message", "role": "assistant", "model": reply.model, "content": content,
        "stop_reason": stop_reason, "stop_sequence": null, "usage": usage(),
    })
}

fn start(index: usize, block: Value) -> String {
    named_event(json!({ "type": "content_block_start", "index": index, "content_block": block }))
}

fn delta(index: usize, delta: Value) -> String {
    named_event(json!({ "type": "content_block_delta", "index": index, "delta": delta }))
}

fn stop(index: usize) -> String {
    named_event(json!({ "type": "content_block_stop", "index": index }))
}

fn stop_reason(reply: &Reply) -> &'static str {
    if reply.call.is_some() { "tool_use" } else { "end_turn" }
}

fn usage() -> Value {
    json!({ "input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS })
}
