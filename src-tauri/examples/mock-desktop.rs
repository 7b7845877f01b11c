//! Stands in for a Linux desktop's notifications, tray and sleep inhibitor, for the tests in `tests/window`.
//!
//! It serves the bus whose address is its argument, and prints a line for each thing that it is asked. The line
//! `click` on stdin clicks the latest notification, `tray` starts a tray, and `no tray` ends it.

#[cfg(not(target_os = "linux"))]
fn main() {}

#[cfg(target_os = "linux")]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    services::serve(&std::env::args().nth(1).ok_or("Give the address of a private bus")?)
}

#[cfg(target_os = "linux")]
mod services {
    use std::collections::HashMap;
    use std::io;

    use zbus::blocking::connection::Builder;
    use zbus::zvariant::{OwnedFd, OwnedValue};
    use zbus::{fdo, interface};

    const NOTIFICATIONS: &str = "org.freedesktop.Notifications";
    const NOTIFICATIONS_PATH: &str = "/org/freedesktop/Notifications";
    const WATCHER: &str = "org.kde.StatusNotifierWatcher";
    const NOTIFICATION_ID: u32 = 1;

    pub fn serve(address: &str) -> Result<(), Box<dyn std::error::Error>> {
        let bus = Builder::address(address)?
            .serve_at("/org/freedesktop/login1", Login)?
            .serve_at(NOTIFICATIONS_PATH, Notifications)?
            .serve_at("/StatusNotifierWatcher", Tray)?
            .name("org.freedesktop.login1")?
            .name(NOTIFICATIONS)?
            .build()?;
        println!("ready");
        for line in io::stdin().lines() {
            let line = line?;
            match line.as_str() {
                "click" => {
                    let click = (NOTIFICATION_ID, "default");
                    bus.emit_signal(None::<&str>, NOTIFICATIONS_PATH, NOTIFICATIONS, "ActionInvoked", &click)?;
                }
                "tray" => bus.request_name(WATCHER)?,
                "no tray" => _ = bus.release_name(WATCHER)?,
                _ => return Err(format!("Unknown command: {line}").into()),
            }
            println!("{line}");
        }
        Ok(())
    }

    struct Login;

    #[interface(name = "org.freedesktop.login1.Manager")]
    impl Login {
        /// The inhibitor lasts for as long as the caller keeps the pipe open.
        fn inhibit(&self, what: &str, who: &str, _why: &str, _mode: &str) -> fdo::Result<OwnedFd> {
            let (mut reader, writer) = io::pipe().map_err(|error| fdo::Error::IOError(error.to_string()))?;
            println!("inhibit {what} for {who}");
            std::thread::spawn(move || io::copy(&mut reader, &mut io::sink()).map(|_| println!("release")));
            Ok(std::os::fd::OwnedFd::from(writer).into())
        }
    }

    struct Notifications;

    #[interface(name = "org.freedesktop.Notifications")]
    impl Notifications {
        #[allow(clippy::too_many_arguments, reason = "the specification's")]
        fn notify(
            &self,
            _app: &str,
            _replaces: u32,
            _icon: &str,
            summary: &str,
            body: &str,
            _actions: Vec<String>,
            _hints: HashMap<String, OwnedValue>,
            _timeout: i32,
        ) -> u32 {
            println!("notify {summary}: {body}");
            NOTIFICATION_ID
        }
    }

    struct Tray;

    #[interface(name = "org.kde.StatusNotifierWatcher")]
    impl Tray {
        fn register_status_notifier_item(&self, service: &str) {
            println!("icon {service}");
        }

        #[zbus(property)]
        fn is_status_notifier_host_registered(&self) -> bool {
            true
        }
    }
}
