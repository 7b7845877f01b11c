//! What the window reads before it can draw, so that its host can send that along with the page.

use serde_json::{Value, json};

use crate::Kernel;

/// `PAGE` in the interface's `session/window.ts`. If they differ, the page asks again.
const PAGE: u32 = 80;

impl Kernel {
    /// Each is a command, its arguments and its result. One that fails is left for the page to call.
    pub async fn first_answers(&self) -> Vec<Value> {
        let (settings, view) = tokio::join!(self.settings_get(), self.view_state_get());
        let mut answers = Vec::from_iter(settings.map(|settings| json!(["settings_get", {}, settings])));
        let Ok(view) = view else { return answers };
        if let Some(session) = focused_session(&view)
            && let Ok(page) = self.session_page(session.as_str().into(), None, PAGE).await
        {
            answers.push(json!(["session_page", { "session": session, "before": null, "limit": PAGE }, page]));
        }
        answers.push(json!(["view_state_get", {}, view]));
        answers
    }
}

fn focused_session(view: &[(String, String)]) -> Option<String> {
    let panes: Value = serde_json::from_str(&view.iter().find(|(key, _)| key == "panes")?.1).ok()?;
    Some(panes["contents"][panes["focused"].as_str()?]["session"].as_str()?.to_owned())
}
