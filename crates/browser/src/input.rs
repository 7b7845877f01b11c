//! Clicking and typing, with events that a page cannot tell from a person's.

use reins_protocol::{ReinsError, Result};
use serde_json::{Value, json};

use crate::snapshot::{Target, stale};
use crate::wire::{Wire, text};

const PREPARE: &str = include_str!("element.js");

/// An element that a reference stands for.
pub struct Input<'a> {
    pub wire: &'a Wire,
    /// The tab's address.
    pub tab: &'a str,
    pub number: u32,
    pub target: Target,
}

impl Input<'_> {
    pub async fn show(&self) -> Result<()> {
        self.prepare("show", "").await.map(drop)
    }

    pub async fn click(&self) -> Result<()> {
        if !self.prepare("click", "").await? {
            return Ok(());
        }
        let (x, y) = self.middle().await?;
        for (kind, button) in [("mouseMoved", "none"), ("mousePressed", "left"), ("mouseReleased", "left")] {
            let event = json!({"type": kind, "x": x, "y": y, "button": button, "clickCount": 1});
            self.send("Input.dispatchMouseEvent", event).await;
        }
        Ok(())
    }

    pub async fn fill(&self, words: &str, submit: bool) -> Result<()> {
        if self.prepare("type", words).await? {
            match words {
                "" => self.press("Delete", 46, "").await,
                _ => self.send("Input.insertText", json!({"text": words})).await,
            }
        }
        if submit {
            self.press("Enter", 13, "\r").await;
        }
        Ok(())
    }

    async fn press(&self, key: &str, code: u8, typed: &str) {
        for (kind, typed) in [("keyDown", typed), ("keyUp", "")] {
            let event = json!({"type": kind, "key": key, "code": key, "windowsVirtualKeyCode": code, "text": typed});
            self.send("Input.dispatchKeyEvent", event).await;
        }
    }

    /// An event that closes its own tab gets an error, though it has worked. The next snapshot shows what came of it.
    async fn send(&self, method: &str, event: Value) {
        let _ = self.wire.call(self.tab, method, event).await;
    }

    /// Says whether the input is still to be given.
    async fn prepare(&self, action: &str, words: &str) -> Result<bool> {
        let address = &self.target.frame.address;
        let found = self.wire.call(address, "DOM.resolveNode", json!({"backendNodeId": self.target.element})).await;
        let object = found.map_err(|_| stale(self.number))?["object"]["objectId"].take();
        let arguments = json!([{"value": action}, {"value": words}]);
        let call =
            json!({"objectId": object, "functionDeclaration": PREPARE, "arguments": arguments, "userGesture": true});
        let outcome = self.wire.call(address, "Runtime.callFunctionOn", call).await?;
        self.wire.tell(address, "Runtime.releaseObject", json!({"objectId": object}));
        let why = match text(&outcome["result"]["value"]) {
            "ready" => return Ok(true),
            "done" => return Ok(false),
            "stale" => return Err(stale(self.number)),
            "disabled" => "is disabled or read-only",
            "covered" => "is covered by something else, such as a dialog; deal with that first",
            "no option" => "has no such option; give one's text exactly",
            "malformed" => "does not take that value; write a date as 2030-01-31, and a time as 09:00",
            "no field" => "takes no text; click it instead",
            _ => "cannot be used in this way",
        };
        Err(ReinsError::invalid(format!("e{} {why}", self.number)))
    }

    async fn measure(&self, method: &str, Target { frame, element }: &Target) -> Result<Value> {
        self.wire.call(&frame.address, method, json!({"backendNodeId": element})).await
    }

    /// In the tab's viewport. A frame in another process knows only its own.
    async fn middle(&self) -> Result<(f64, f64)> {
        let corner = |quad: &Value, number: usize| {
            let at = |index: usize| quad[2 * number + index].as_f64().unwrap_or_default();
            (at(0), at(1))
        };
        let quads = self.measure("DOM.getContentQuads", &self.target).await?;
        let mut boxes = quads["quads"].as_array().into_iter().flatten().map(|quad| (corner(quad, 0), corner(quad, 2)));
        let (from, to) = boxes
            .find(|(from, to)| (to.0 - from.0).abs() > 1.0 && (to.1 - from.1).abs() > 1.0)
            .ok_or_else(|| stale(self.number))?;
        let (mut x, mut y) = (f64::midpoint(from.0, to.0), f64::midpoint(from.1, to.1));
        let mut frame = &self.target.frame;
        while let Some(host) = &frame.host {
            let (left, top) = corner(&self.measure("DOM.getBoxModel", host).await?["model"]["content"], 0);
            (x, y, frame) = (x + left, y + top, &host.frame);
        }
        Ok((x, y))
    }
}
