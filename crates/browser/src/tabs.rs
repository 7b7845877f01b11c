//! What is known of a browser's tabs, from its events.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};
use tokio::time::Instant;

use crate::outline::quoted;
use crate::sites::web_url;
use crate::wire::{BROWSER, Event, Wire, text};

const MOST_TABS: usize = 8;
const MOST_NOTES: usize = 8;

#[derive(Clone)]
pub struct Tab {
    /// Also that of its main frame.
    pub id: String,
    /// Where its commands go.
    pub address: String,
    pub url: String,
    pub is_loading: bool,
}

#[derive(Default)]
pub struct Tabs {
    /// The first, then its pop-ups.
    pub open: Vec<Tab>,
    /// The addresses of the frames that run in a process of their own.
    pub remote_frames: HashMap<String, String>,
    /// For each frame, a number that changes with its document.
    documents: HashMap<String, u64>,
    last_document: u64,
    /// The requests that are under way, of the kinds that change a page.
    pub fetching: HashSet<String>,
    pub stirred_at: Option<Instant>,
    /// The model is clicking or typing, so a `confirm` is about what it chose to do.
    pub is_acting: bool,
    /// What happened that no snapshot shows, until the model is told. It may quote a page.
    pub notes: Vec<String>,
}

impl Tabs {
    /// The newest pop-up that shows a site, or else the first tab.
    pub fn current(&self) -> Option<&Tab> {
        self.open.iter().rfind(|tab| web_url(&tab.url).is_some()).or(self.open.first())
    }

    pub fn document_of(&self, frame: &str) -> u64 {
        self.documents.get(frame).copied().unwrap_or_default()
    }

    pub fn note(&mut self, note: String) {
        if self.notes.len() < MOST_NOTES && !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    pub fn stir(&mut self) {
        self.stirred_at = Some(Instant::now());
    }

    pub fn hear(&mut self, Event { from, method, params }: &Event, wire: &Wire) {
        match method.as_str() {
            "Target.attachedToTarget" => self.attach(params, wire),
            "Target.detachedFromTarget" => {
                self.open.retain(|tab| params["sessionId"] != tab.address);
                self.remote_frames.retain(|_, address| params["sessionId"] != *address);
            }
            "Inspector.targetCrashed" => {
                if let Some(tab) = self.open.iter_mut().find(|tab| tab.address == *from) {
                    (tab.url, tab.is_loading) = (String::new(), false);
                    self.note("The page crashed.".to_owned());
                }
            }
            "Page.frameStartedLoading" | "Page.frameStoppedLoading" => {
                if let Some(tab) = self.tab(&params["frameId"]) {
                    tab.is_loading = method == "Page.frameStartedLoading";
                }
            }
            "Page.frameNavigated" => self.navigated(&params["frame"]),
            "Page.navigatedWithinDocument" => {
                if let Some(tab) = self.tab(&params["frameId"]) {
                    tab.url = text(&params["url"]).to_owned();
                }
            }
            "Page.frameDetached" if params["reason"] != "swap" => drop(self.documents.remove(text(&params["frameId"]))),
            "Page.javascriptDialogOpening" => {
                let kind = text(&params["type"]);
                let accept = matches!(kind, "alert" | "beforeunload") || kind == "confirm" && self.is_acting;
                wire.tell(from, "Page.handleJavaScriptDialog", json!({"accept": accept}));
                let outcome = if accept { "accepted" } else { "dismissed" };
                self.note(format!("A dialog was {outcome}: {kind} {}", quoted(text(&params["message"]))));
            }
            "Page.fileChooserOpened" => self.note("The page asked for a file. Uploads are refused.".to_owned()),
            "Browser.downloadWillBegin" => {
                self.note(format!("Downloads are refused: {}", quoted(text(&params["suggestedFilename"]))));
            }
            "Network.requestWillBeSent" if matches!(text(&params["type"]), "XHR" | "Fetch" | "Script") => {
                self.fetching.insert(text(&params["requestId"]).to_owned());
            }
            "Network.loadingFinished" | "Network.loadingFailed" if self.fetching.remove(text(&params["requestId"])) => {
            }
            _ => return,
        }
        self.stir();
    }

    fn tab(&mut self, frame: &Value) -> Option<&mut Tab> {
        self.open.iter_mut().find(|tab| *frame == tab.id)
    }

    fn navigated(&mut self, frame: &Value) {
        self.last_document += 1;
        self.documents.insert(text(&frame["id"]).to_owned(), self.last_document);
        let Some(tab) = self.tab(&frame["id"]) else { return };
        tab.url = format!("{}{}", text(&frame["url"]), text(&frame["urlFragment"]));
        self.fetching.clear();
        if let Some(url) = frame["unreachableUrl"].as_str() {
            let why = if web_url(url).is_some() { "could not be loaded" } else { "was refused: it is not http(s)" };
            self.note(format!("{} {why}.", quoted(url)));
        }
    }

    /// A new target waits until it is told to run, so it does nothing before it is watched.
    fn attach(&mut self, params: &Value, wire: &Wire) {
        let (target, address) = (&params["targetInfo"], text(&params["sessionId"]));
        let id = text(&target["targetId"]).to_owned();
        let tell = |method, params| wire.tell(address, method, params);
        if target["type"] != "page" {
            self.remote_frames.insert(id, address.to_owned());
        } else if self.open.len() < MOST_TABS {
            self.open.push(Tab { id, address: address.to_owned(), url: String::new(), is_loading: false });
            let screen = json!({"width": 1280, "height": 800, "deviceScaleFactor": 1, "mobile": false});
            tell("Emulation.setDeviceMetricsOverride", screen);
            tell("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
        } else {
            tell("Runtime.runIfWaitingForDebugger", json!({}));
            wire.tell(BROWSER, "Target.closeTarget", json!({"targetId": id}));
            return self.note("A pop-up was closed, as there are too many.".to_owned());
        }
        tell("Page.enable", json!({}));
        tell("Page.setInterceptFileChooserDialog", json!({"enabled": true}));
        tell("Network.enable", json!({"maxTotalBufferSize": 0, "maxResourceBufferSize": 0, "maxPostDataSize": 1}));
        tell("Target.setAutoAttach", attaching_to("iframe"));
        tell("Runtime.runIfWaitingForDebugger", json!({}));
    }
}

pub fn attaching_to(kind: &str) -> Value {
    json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": [{"type": kind}]})
}
