//! OpenAI's Responses.

use serde_json::{Value, json};

use super::script::Reply;
use super::stream::{Frames, named_event};
use super::tools::{Call, CallKind};
use super::{Dialect, INPUT_TOKENS, OUTPUT_TOKENS, new_id};

pub const DIALECT: Dialect = Dialect { path: "/responses", whole, frames };

fn whole(reply: &Reply) -> Value {
    let mut output = Vec::new();
    if !reply.step.think.is_empty() {
        let summary = json!([{ "type": "summary_text", "text": reply.step.think }]);
        output.push(json!({ "type": "reasoning", "id": new_id("rs"), "summary": summary }));
    }
    if !reply.step.text.is_empty() {
        let content = json!([{ "type": "output_text", "text": reply.whole_text(), "annotations": [] }]);
        output.push(json!({
            "type": "message", "id": new_id("msg"), "role": "assistant", "status": "completed", "content": content,
        }));
    }
    output.extend(reply.call.as_ref().map(call_item));
    json!({
        "id": new_id("resp"), "object": "response", "created_at": 0, "model": reply.model, "status": "completed",
        "output": output,
        "usage": {
            "input_tokens": INPUT_TOKENS, "input_tokens_details": { "cached_tokens": 0 },
            "output_tokens": OUTPUT_TOKENS, "output_tokens_details": { "reasoning_tokens": 0 },
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        },
    })
}

fn call_item(call: &Call) -> Value {
    let Call { name, arguments, .. } = call;
    let mut item = match call.kind {
        CallKind::Function => json!({ "type": "function_call", "name": name, "arguments": arguments.to_string() }),
        CallKind::FreeForm => json!({ "type": "custom_tool_call", "name": name, "input": arguments["input"] }),
        CallKind::ToolSearch => json!({ "type": "tool_search_call", "execution": "client", "arguments": arguments }),
    };
    if let Some(namespace) = &call.namespace {
        item["namespace"] = json!(namespace);
    }
    let id = new_id(if call.kind == CallKind::FreeForm { "ctc" } else { "fc" });
    with(&item, json!({ "id": id, "call_id": call.id, "status": "completed" }))
}

fn frames(reply: &Reply) -> Frames {
    let response = whole(reply);
    let begun = with(&response, json!({ "status": "in_progress", "output": [], "usage": null }));
    let mut opening = named_event(json!({ "type": "response.created", "response": begun }));
    let mut closing = String::new();
    let mut text_delta = Value::Null;
    for (index, item) in response["output"].as_array().into_iter().flatten().enumerate() {
        let place = json!({ "output_index": index, "item_id": item["id"] });
        let event = |fields| named_event(with(&place, fields));
        let added = |blank| event(json!({ "type": "response.output_item.added", "item": with(item, blank) }));
        let done = event(json!({ "type": "response.output_item.done", "item": item }));
        match item["type"].as_str() {
            Some("reasoning") => {
                let part = json!({ "type": "summary_text", "text": "" });
                opening += &added(json!({ "summary": [] }));
                opening += &event(
                    json!({ "type": "response.reasoning_summary_part.added", "summary_index": 0, "part": part }),
                );
                opening += &event(json!({
                    "type": "response.reasoning_summary_text.delta", "summary_index": 0, "delta": reply.step.think,
                }));
                opening += &done;
            }
            Some("message") => {
                let part = json!({ "type": "output_text", "text": "", "annotations": [] });
                opening += &added(json!({ "content": [], "status": "in_progress" }));
                opening += &event(json!({ "type": "response.content_part.added", "content_index": 0, "part": part }));
                text_delta = with(&place, json!({ "type": "response.output_text.delta", "content_index": 0 }));
                closing += &done;
            }
            Some("function_call") => {
                closing += &added(json!({ "arguments": "" }));
                closing +=
                    &event(json!({ "type": "response.function_call_arguments.delta", "delta": item["arguments"] }));
                closing += &done;
            }
            _ => closing += &(added(json!({})) + &done),
        }
    }
    closing += &named_event(json!({ "type": "response.completed", "response": response }));
    Frames { opening, delta: Box::new(move |text| named_event(with(&text_delta, json!({ "delta": text })))), closing }
}

/// A copy of `object` with `fields` set.
fn with(object: &Value, fields: Value) -> Value {
    [object, &fields].into_iter().filter_map(Value::as_object).flat_map(Clone::clone).collect()
}
