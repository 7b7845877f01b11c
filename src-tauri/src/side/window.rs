//! The side window's own process. It has no commands and no plugins of ours, and serves nothing.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use reins_kernel::is_chat_address;
use serde_json::json;
use tauri::http::{Response, StatusCode};
use tauri::webview::{NewWindowResponse, PermissionResponse};
use tauri::{AppHandle, Context, Manager, Url, WebviewUrl, WebviewWindow, WebviewWindowBuilder};

use super::{SHOWN, Visit};
use crate::package::Package;

const FILL: &str = include_str!("fill.js");
const BETWEEN_TRIES: Duration = Duration::from_millis(400);
/// Long enough to sign in first.
const KEEP_TRYING: Duration = Duration::from_secs(300);

pub fn run(package: Package, context: Context) -> tauri::Result<()> {
    crate::webkit::tune_painting();
    let mut builder = tauri::Builder::default().manage(package);
    // Tauri adds its own handler for each of these, unless there is one already.
    for scheme in ["tauri", "ipc"] {
        builder = builder.register_uri_scheme_protocol(scheme, |_, _| {
            let mut refusal = Response::new(Vec::<u8>::new());
            *refusal.status_mut() = StatusCode::FORBIDDEN;
            refusal
        });
    }
    let builder = builder.setup(|app| {
        let (app, (sender, visits)) = (app.handle().clone(), mpsc::channel());
        std::thread::spawn(move || {
            let lines = io::stdin().lines().map_while(Result::ok);
            lines.map_while(|line| serde_json::from_str(&line).ok()).try_for_each(|visit| sender.send(visit))
        });
        std::thread::spawn(move || app.exit(i32::from(serve(&app, &visits).is_err())));
        Ok(())
    });
    builder.build(context)?.run(|_, _| {});
    Ok(())
}

/// Returns when the app has gone.
fn serve(app: &AppHandle, visits: &Receiver<Visit>) -> tauri::Result<()> {
    let Ok(mut visit) = visits.recv() else { return Ok(()) };
    let page = Page::default();
    let window = open(app, site_of(&visit)?, page.clone())?;
    loop {
        let _ = (window.unminimize(), window.set_focus());
        writeln!(io::stdout(), "{SHOWN}")?;
        let Some(next) = offer(&window, &page, &visit, visits)? else { return Ok(()) };
        visit = next;
        // On the same site, the conversation stays for a follow-up.
        let site = site_of(&visit)?;
        if !page.is_on(&site) {
            window.navigate(site)?;
        }
    }
}

fn site_of(visit: &Visit) -> io::Result<Url> {
    Url::parse(&visit.site).ok().filter(is_chat_address).ok_or_else(|| io::ErrorKind::InvalidInput.into())
}

/// The address of the page that is shown.
#[derive(Clone, Default)]
struct Page(Arc<Mutex<Option<Url>>>);

impl Page {
    fn url(&self) -> MutexGuard<'_, Option<Url>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn is_on(&self, site: &Url) -> bool {
        self.url().as_ref().is_some_and(|url| url.origin() == site.origin())
    }
}

fn open(app: &AppHandle, site: Url, page: Page) -> tauri::Result<WebviewWindow> {
    let package = app.state::<Package>().inner().clone();
    let home = package.home().map_err(|error| io::Error::other(error.message))?;
    // No capability names this label.
    WebviewWindowBuilder::new(app, "side", WebviewUrl::External(site.clone()))
        .title(site.origin().ascii_serialization())
        .inner_size(560.0, 860.0)
        .min_inner_size(360.0, 400.0)
        .prevent_overflow()
        .disable_drag_drop_handler()
        .data_directory(std::path::absolute(home.join("chat-sites"))?)
        .on_navigation(may_load)
        // There is no address bar, so the title says whose page asks for a password.
        .on_page_load(move |window, load| {
            *page.url() = Some(load.url().clone());
            let _ = window.set_title(&load.url().origin().ascii_serialization());
        })
        .on_new_window(move |url, _| {
            if is_chat_address(&url) {
                let environment = package.user_environment.clone();
                std::thread::spawn(move || crate::links::open(&url, &environment));
            }
            NewWindowResponse::Deny
        })
        .on_download(|_, _| false)
        .on_permission_request(|_, _| PermissionResponse::Deny)
        .build()
}

/// Frames are asked about too, and sites make theirs from blank pages.
fn may_load(url: &Url) -> bool {
    is_chat_address(url) || url.scheme() == "about" && matches!(url.path(), "blank" | "srcdoc")
}

/// Tries to put the draft in the site's input box, until that is done or the next visit comes, which it returns.
fn offer(window: &WebviewWindow, page: &Page, visit: &Visit, next: &Receiver<Visit>) -> io::Result<Option<Visit>> {
    let site = site_of(visit)?;
    // The page may change while the script is on its way, so it looks again. No page can forge `location`.
    let (origin, draft) = (json!(site.origin().ascii_serialization()), json!(visit.draft));
    let script = format!("location.origin === {origin} && (() => {{ {FILL}; return fill({draft}); }})()");
    let (began, filled) = (Instant::now(), Arc::new(AtomicBool::new(false)));
    while !filled.load(Ordering::Relaxed) && began.elapsed() < KEEP_TRYING {
        if page.is_on(&site) {
            let filled = filled.clone();
            let _ = window.eval_with_callback(&script, move |answer| {
                filled.fetch_or(answer == "true", Ordering::Relaxed);
            });
        }
        match next.recv_timeout(BETWEEN_TRIES) {
            Err(RecvTimeoutError::Timeout) => {}
            received => return Ok(received.ok()),
        }
    }
    Ok(next.recv().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_window_goes_to_web_sites_and_never_to_the_app() {
        let loads = |url| may_load(&Url::parse(url).unwrap());
        for url in ["https://sign-in.example/?next=1", "http://127.0.0.1:3000/", "about:blank"] {
            assert!(loads(url), "{url}");
        }
        let ours = ["tauri://localhost/", "ipc://localhost/x", "http://tauri.localhost/", "https://ipc.localhost./"];
        for url in ours.into_iter().chain(["file:///tmp/a", "http://chat.example/", "data:text/html,a"]) {
            assert!(!loads(url), "{url}");
        }
    }
}
