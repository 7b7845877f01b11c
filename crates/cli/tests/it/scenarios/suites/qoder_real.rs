//! The real Qoder, as far as it goes without an account.

use reins_protocol::{Access, FailureClass, LoginState, Proof, TurnStatus};
use reins_testkit::recipe;

use crate::scenarios::suite::row;
use crate::support::{App, await_no_processes};

const REAL: &str = "qoder-real";

#[test]
fn is_the_version_that_the_catalog_names() {
    let app = App::new(&[REAL]);
    let version = app.call(app.kernel.harness_version("qoder".into())).unwrap();
    assert_eq!(version, recipe(REAL).unwrap().version);
    assert_eq!(row("qoder").vendor.unwrap().proof, Proof::Handshake { version });
}

#[test]
fn shakes_hands_and_asks_for_a_login() {
    let app = App::new(&[REAL]);
    assert_eq!(app.call(app.kernel.harness_check("qoder".into(), None)).login, LoginState::SignedOut);

    let failure = app.session("qoder", Access::Ask).turn("Hello").ended(TurnStatus::Failed).turn.failure.unwrap();
    // Only `session/new` says this, so `initialize` was answered.
    let message = "Authentication required: Authentication is required.";
    assert_eq!((failure.class, failure.message.as_str()), (FailureClass::Login, message));
    await_no_processes(&app.lab);
}
