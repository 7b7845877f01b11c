//! `[gate.review]` and `[gate.plan]` in a project's file.

use reins_protocol::{DEFAULT_REVIEW_SECONDS, DEFAULT_RISK_MODULES, ReinsError, Result, ReviewCheck, Risk};
use reins_workspace::project_file::{self, PATH};
use serde::Deserialize;
use toml_edit::{Array, TableLike, Value};

#[derive(Default, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields, expecting = "a table, as in [gate.review] or [gate.plan]")]
pub struct WrittenReview {
    when: Option<String>,
    harness: Option<String>,
    model: Option<String>,
    timeout: Option<u32>,
    paths: Option<Vec<String>>,
    modules: Option<u32>,
}

impl WrittenReview {
    /// None if it is switched off.
    pub fn check(self) -> Result<Option<ReviewCheck>> {
        let Self { when, harness, model, timeout, paths, modules } = self;
        let on_risk = match when.map(|when| when.trim().to_lowercase()).as_deref() {
            None => paths.is_some() || modules.is_some(),
            Some("always") => false,
            Some("risk") => true,
            Some("off") => return Ok(None),
            Some(other) => {
                return Err(ReinsError::invalid(format!("{PATH} gives a review the `when` {other:?}"))
                    .hint("Choose always, risk or off."));
            }
        };
        Ok(Some(ReviewCheck {
            harness: harness.map(|harness| harness.trim().to_lowercase().as_str().into()),
            model: model.map(|model| model.trim().to_owned()),
            timeout: timeout.unwrap_or(DEFAULT_REVIEW_SECONDS),
            risk: on_risk.then(|| Risk { paths, modules: modules.unwrap_or(DEFAULT_RISK_MODULES) }),
        }))
    }
}

/// Key by key, so that comments stay.
pub fn save_review(gate: &mut dyn TableLike, name: &str, review: Option<&ReviewCheck>) {
    let key = gate.iter().map(|(key, _)| key).find(|key| key.eq_ignore_ascii_case(name)).unwrap_or(name).to_owned();
    if !gate.contains_key(&key) {
        gate.insert(&key, toml_edit::table());
    }
    let Some(table) = gate.get_mut(&key).and_then(|item| item.as_table_like_mut()) else { return };
    let mut set = |key: &str, value: Option<Value>| project_file::set(table, key, value);
    let Some(ReviewCheck { harness, model, timeout, risk }) = review else { return set("when", Some("off".into())) };
    let number = |value: u32, usual: u32| (value != usual).then(|| Value::from(i64::from(value)));
    set("when", Some(if risk.is_some() { "risk" } else { "always" }.into()));
    set("harness", harness.as_ref().map(|harness| harness.as_str().into()));
    set("model", model.as_deref().map(Value::from));
    set("timeout", number(*timeout, DEFAULT_REVIEW_SECONDS));
    if let Some(Risk { paths, modules }) = risk {
        set("paths", paths.as_ref().map(|paths| Array::from_iter(paths).into()));
        set("modules", number(*modules, DEFAULT_RISK_MODULES));
    }
}
