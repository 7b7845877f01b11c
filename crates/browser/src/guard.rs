//! Holds every request until it is judged. That is done on the browser as a whole, so no pop-up, frame or worker has a
//! moment in which it is not watched, and each step of a redirect is a request of its own.

use std::sync::{Arc, Mutex};

use reins_protocol::Result;
use serde_json::{Value, json};
use url::Url;

use crate::proxy::Login;
use crate::sites::{Sites, is_local, is_web, site_of, web_url};
use crate::tabs::{Tabs, attaching_to};
use crate::wire::{BROWSER, Event, Wire, text};
use crate::{OWN_PAGE_HEADER, locked};

const NOT_WEB: &str = "An address that is not http(s) was refused.";
const OWN_PAGE: &str = "That is Reins's own page, which the browser may not open.";

#[derive(Clone)]
pub struct Guard {
    pub wire: Wire,
    pub tabs: Arc<Mutex<Tabs>>,
    pub sites: Sites,
    pub logins: Arc<[Login]>,
}

impl Guard {
    /// No tab is known until the guard stands, so nothing can be opened without it.
    pub async fn stand(&self) -> Result<()> {
        let patterns = json!([{"urlPattern": "*"}, {"resourceType": "Document", "requestStage": "Response"}]);
        self.wire.call(BROWSER, "Fetch.enable", json!({"patterns": patterns, "handleAuthRequests": true})).await?;
        self.wire
            .call(BROWSER, "Browser.setDownloadBehavior", json!({"behavior": "deny", "eventsEnabled": true}))
            .await?;
        self.wire.call(BROWSER, "Target.setAutoAttach", attaching_to("page")).await.map(drop)
    }

    pub fn hear(&self, event: &Event) {
        let params = &event.params;
        match event.method.as_str() {
            "Fetch.authRequired" => self.log_in(params),
            "Fetch.requestPaused" => match web_url(text(&params["request"]["url"])) {
                None => self.settle(&params["requestId"], Err(NOT_WEB.to_owned())),
                Some(url) if params.get("responseStatusCode").or(params.get("responseErrorReason")).is_some() => {
                    self.settle(&params["requestId"], judge_response(&url, params));
                }
                Some(url) => self.judge_request(url, params),
            },
            _ => locked(&self.tabs).hear(event, &self.wire),
        }
    }

    /// Only a tab's own page asks. A page has too many frames and parts for the user to answer for each.
    fn judge_request(&self, url: Url, params: &Value) {
        let (request, is_document) = (&params["requestId"], params["resourceType"] == "Document");
        if self.sites.allows(&url) || !is_document && !is_local(&url) {
            return self.settle(request, Ok(()));
        }
        if is_document && locked(&self.tabs).open.iter().any(|tab| params["frameId"] == tab.id) {
            let (guard, request) = (self.clone(), request.clone());
            tokio::spawn(async move {
                tokio::select! {
                    verdict = guard.sites.admit(&url) => guard.settle(&request, verdict),
                    () = guard.sites.closed() => {}
                }
            });
            return;
        }
        let (what, site) = (if is_document { "A frame from" } else { "A request to" }, site_of(&url));
        self.settle(request, Err(format!("{what} {site} was blocked. Navigate there once to ask the user.")));
    }

    fn settle(&self, request: &Value, verdict: Result<(), String>) {
        let Err(why) = verdict else {
            return self.wire.tell(BROWSER, "Fetch.continueRequest", json!({"requestId": request}));
        };
        let mut tabs = locked(&self.tabs);
        tabs.note(why);
        tabs.stir();
        // With any other reason, an error page would take the place of the one that is shown.
        self.wire.tell(BROWSER, "Fetch.failRequest", json!({"requestId": request, "errorReason": "Aborted"}));
    }

    /// The proxy's password goes to that proxy alone. A site that asks for one gets none.
    fn log_in(&self, params: &Value) {
        let challenge = &params["authChallenge"];
        let asker = web_url(text(&challenge["origin"])).filter(|_| challenge["source"] == "Proxy");
        let answer = match asker.and_then(|asker| self.logins.iter().find(|login| login.origin == asker.origin())) {
            Some(Login { user, password, .. }) => {
                json!({"response": "ProvideCredentials", "username": user, "password": password})
            }
            None => json!({"response": "CancelAuth"}),
        };
        let answer = json!({"requestId": params["requestId"], "authChallengeResponse": answer});
        self.wire.tell(BROWSER, "Fetch.continueWithAuth", answer);
    }
}

fn judge_response(url: &Url, params: &Value) -> Result<(), String> {
    let is_redirect = matches!(params["responseStatusCode"].as_u64(), Some(300..400));
    for header in params["responseHeaders"].as_array().into_iter().flatten() {
        let is = |name| text(&header["name"]).eq_ignore_ascii_case(name);
        if is(OWN_PAGE_HEADER) {
            return Err(OWN_PAGE.to_owned());
        }
        // The browser refuses every download, but may say so only after the model has had its answer.
        if is("content-disposition") && text(&header["value"]).to_lowercase().starts_with("attachment") {
            return Err("Downloads are refused.".to_owned());
        }
        if is_redirect && is("location") && url.join(text(&header["value"])).is_ok_and(|next| !is_web(&next)) {
            return Err(NOT_WEB.to_owned());
        }
    }
    Ok(())
}
