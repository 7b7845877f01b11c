//! Reads `[permissions]`. An error is what follows the key's name in the message.

use reins_agent::permissions;
use reins_redact::redact;
use toml_edit::Item;

use super::read::{Fault, list};

pub fn rules(item: &Item) -> Result<Vec<String>, Fault> {
    let rules = list(item)?;
    for rule in &rules {
        let wrong = |why| Fault::Wrong(format!("has `{}`, which is not a rule: {why}", redact(rule).escape_debug()));
        permissions::check_rule(rule).map_err(wrong)?;
    }
    Ok(rules)
}
