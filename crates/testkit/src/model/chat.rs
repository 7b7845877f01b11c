//! OpenAI's Chat Completions.

use serde_json::{Value, json};

use super::script::Reply;
use super::stream::Frames;
use super::tools::Call;
use super::{Dialect, INPUT_TOKENS, OUTPUT_TOKENS, new_id};

pub const DIALECT: Dialect = Dialect { path: "/chat/completions", whole, frames };

fn whole(reply: &Reply) -> Value {
    let mut message = json!({ "role": "assistant", "content": reply.whole_text() });
    if !reply.step.think.is_empty() {
        message["reasoning_content"] = json!(reply.step.think);
    }
    if let Some(call) = &reply.call {
        message["tool_calls"] = tool_calls(call);
    }
    json!({
        "id": new_id("chat"), "object": "chat.completion", "created": 0, "model": reply.model, "usage": usage(),
        "choices": [{ "index": 0, "message": message, "finish_reason": finish_reason(reply) }],
    })
}

fn frames(reply: &Reply) -> Frames {
    let (id, model) = (new_id("chat"), reply.model.clone());
    let chunk = move |delta: Value| {
        json!({
            "id": id, "object": "chat.completion.chunk", "created": 0, "model": model,
            "choices": [{ "index": 0, "delta": delta, "finish_reason": null }],
        })
    };
    let mut opening = event(chunk(json!({ "role": "assistant" })));
    if !reply.step.think.is_empty() {
        opening += &event(chunk(json!({ "reasoning_content": reply.step.think })));
    }
    let call = reply.call.as_ref().map(|call| event(chunk(json!({ "tool_calls": tool_calls(call) }))));
    let mut last = chunk(json!({}));
    last["choices"][0]["finish_reason"] = json!(finish_reason(reply));
    last["usage"] = usage();
    let closing = call.unwrap_or_default() + &event(last) + "data: [DONE]\n\n";
    Frames { opening, delta: Box::new(move |text| event(chunk(json!({ "content": text })))), closing }
}

fn event(body: Value) -> String {
    format!("data: {body}\n\n")
}

fn tool_calls(call: &Call) -> Value {
    let function = json!({ "name": call.name, "arguments": call.arguments.to_string() });
    json!([{ "index": 0, "id": call.id, "type": "function", "function": function }])
}

fn finish_reason(reply: &Reply) -> &'static str {
    if reply.call.is_some() { "tool_calls" } else { "stop" }
}

fn usage() -> Value {
    let total = INPUT_TOKENS + OUTPUT_TOKENS;
    json!({ "prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS, "total_tokens": total })
}
